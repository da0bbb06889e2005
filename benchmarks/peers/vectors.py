"""Embeddings of `blogcatalog`, judged as `evaluate labels` judges them."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.embeddings import organisation, with_classes
from benchmarks.peers import gds
from benchmarks.peers.contest import OURS, Contender, Result, kept, peer, run_outside
from benchmarks.peers.outside import BIAS, DIM, LENGTH, WALKS, WINDOW, timed
from graphdb_app import Workspace
from graphdb_app.algorithms.embeddings.walks import Walks
from graphdb_app.base.parallel import thread_count
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_labels = on_graph("evaluate-labels")
embed = on_graph("embed")

DATA_SET = "blogcatalog"
NODE2VEC = {"p": BIAS, "q": BIAS, "walks": WALKS, "length": LENGTH, "window": WINDOW}
GDS_NODE2VEC = {
    "returnFactor": BIAS,
    "inOutFactor": BIAS,
    "walksPerNode": WALKS,
    "walkLength": LENGTH,
    "windowSize": WINDOW,
}
GDS_FASTRP = {"iterationWeights": [0.0, 0.0, 1.0, 4.0], "normalizationStrength": -0.6}


def node2vec(data: Path) -> list[Contender]:
    graph = with_classes(data / DATA_SET)
    return [
        Contender(OURS, partial(_ours, graph, "node2vec", NODE2VEC, 2)),
        Contender(f"{OURS}, the whole `embed --out` command", partial(_command, graph, data)),
        *(peer(key, partial(_outside, graph)) for key in ("gensim", "fastnode2vec", "pecanpy")),
        Contender(gds.NAME, partial(_gds, graph, "node2vec", GDS_NODE2VEC, {"walksPerNode": 1}, "")),
    ]


def default(data: Path) -> list[Contender]:
    graph = with_classes(data / DATA_SET)
    gensim = peer("gensim", partial(_outside, graph))
    tuned = "weights {iterationWeights}, normalisation {normalizationStrength}".format_map(GDS_FASTRP)
    return [
        Contender(f"{OURS} `prone`", partial(_ours, graph, "prone", {}, 3)),
        Contender(f"{OURS} `fastrp`", partial(_ours, graph, "fastrp", {}, 3)),
        Contender(gensim.name, lambda: kept("node2vec", gensim, False) or gensim.run()),
        Contender(f"{gds.NAME} FastRP", partial(_gds, graph, "fastRP", GDS_FASTRP, {}, tuned, 3)),
    ]


def _judged(graph: Graph, seconds: float, vectors: np.ndarray, setting: str = "") -> Result:
    table = pd.DataFrame(vectors).rename(columns=str).assign(id=graph.nodes["id"])
    rows = evaluate_labels(graph, vectors={"timed": table})
    micro, macro = rows["value"][rows["method"] == "timed"]
    return Result(seconds, f"{micro:.3f} / {macro:.3f}", setting)


def _ours(graph: Graph, method: str, settings: dict[str, float], repeats: int = 1) -> Result:
    run = partial(embed, method=method, dim=DIM, settings=settings)
    run(organisation(100))  # compiles and imports
    seconds, answer = timed(lambda: run(graph), repeats)
    return _judged(graph, seconds, answer.rows.iloc[:, 2:].to_numpy())


def _command(graph: Graph, data: Path) -> Result:
    with tempfile.TemporaryDirectory() as folder, Workspace(folder, environment={}) as workspace:
        try:
            workspace.load(data / DATA_SET / "edges.csv.gz")
            login = workspace.server.start()
            variables = {"NEO4J_URI": login.uri, "NEO4J_PASSWORD": login.password}
            out = Path(folder, "vectors.csv")
            command = [sys.executable, "-m", "graphdb_app", "-C", folder, "--quiet", "embed", "--out", out]
            command += ["--method", "node2vec", "--threads", str(thread_count.get())]

            def run(settings: dict[str, float]) -> None:
                options = [f"--set={name}={value}" for name, value in settings.items()]
                subprocess.run(
                    command + options, check=True, env=os.environ | variables, stdout=subprocess.DEVNULL
                )

            seconds, _ = timed(lambda: run(NODE2VEC), 3)  # the first run warms the server
        finally:
            workspace.db_stop()
        rows = pd.read_csv(out, dtype={"id": str}).drop(columns="label").set_index("id")
    return _judged(graph, seconds, rows.loc[graph.nodes["id"]].to_numpy(), "start-up, pull and CSV included")


def _outside(graph: Graph, key: str) -> Result:
    walks = Walks.on(graph.adjacency, WALKS, LENGTH, 0, p=BIAS, q=BIAS)[:]
    return _judged(graph, *run_outside(key, "node2vec", graph.adjacency, walks=walks))


def _gds(graph: Graph, algorithm: str, settings: dict, warm_up: dict, note: str, repeats: int = 1) -> Result:
    """The vectors are left in the server's memory, and fetched after the clock has stopped."""
    settings = settings | {"embeddingDimension": DIM, "randomSeed": 0, "concurrency": thread_count.get()}
    names = (f"vector{number}" for number in range(repeats + 1))
    with gds.projected(graph) as call:

        def run(**changed: object) -> str:
            chosen = settings | changed | {"mutateProperty": next(names)}
            call(f"CALL gds.{algorithm}.mutate('graph', $settings)", settings=chosen)
            return chosen["mutateProperty"]

        run(**warm_up)
        seconds, name = timed(run, repeats)
        rows = call(
            "CALL gds.graph.nodeProperty.stream('graph', $name) YIELD nodeId, propertyValue "
            "RETURN propertyValue ORDER BY nodeId",
            name=name,
        )
    return _judged(graph, seconds, np.array(rows["propertyValue"].tolist()), note)
