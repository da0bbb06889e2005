"""Quality and speed of the embedding methods.

    python benchmarks/embeddings.py DATA            the quality table of docs/evidence/methods.md
    python benchmarks/embeddings.py --speed         every method on generated graphs

DATA holds a folder per data set, with edges.csv.gz and labels.csv.gz.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from graphdb_app.algorithms.embeddings import METHODS, common, linear
from graphdb_app.algorithms.embeddings.align import align
from graphdb_app.algorithms.embeddings.validation import retrieval, sides
from graphdb_app.algorithms.links.splits import hide_ties
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph, pair_keys
from graphdb_app.questions.dispatch import on_graph

evaluate_labels = on_graph("evaluate-labels")
embed = on_graph("embed")

PAPER = {"blogcatalog": {"p": 0.25, "q": 0.25}, "ppi": {"p": 4, "q": 1}}
"""The settings that the node2vec paper reports for each."""


def table(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.csv.gz", dtype=str)


def with_classes(folder: Path) -> Graph:
    graph = Graph.from_edges(table(folder, "edges"))
    classes = table(folder, "labels").groupby("node")["label"].agg(list)
    return Graph(graph.nodes.assign(**{"class": graph.nodes["id"].map(classes)}), graph.events)


def show(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def classify(
    name: str, graph: Graph, method: str, labelled: float, repeats: int = 10, **settings: object
) -> None:
    rows = evaluate_labels(graph, methods=[method], settings=settings, labelled=labelled, repeats=repeats)
    show(name, f"{labelled:.0%}", rows["method"][0], *rows["value"][:2])


def labels(data: Path) -> None:
    show("Data", "Labelled", "Method", "Micro-F1", "Macro-F1")
    for name, settings in PAPER.items():
        graph = with_classes(data / name)
        classify(name, graph, "prone", 0.5)
        classify(name, graph, "node2vec", 0.5, **settings)
        classify(name, graph, "netmf-filtered", 0.5)
        classify(name, graph, "netmf", 0.1)


def trainers(data: Path) -> None:
    """Our skip-gram and gensim's, on the same walks."""
    show("Data", "Labelled", "Method", "Micro-F1", "Macro-F1")
    for name, settings in (PAPER | {"wikipedia-pos": {"p": 4, "q": 0.5}}).items():
        graph = with_classes(data / name)
        for trainer in ("numba", "gensim"):
            classify(name, graph, "node2vec", 0.5, trainer=trainer, **settings)


def roles(data: Path) -> None:
    show("Data", "Labelled", "Method", "Accuracy", "Macro-F1")
    for name in ("airports-usa", "airports-brazil"):
        graph = with_classes(data / name)
        for method in ("graphlets", "struc2vec", "wl", "node2vec"):
            classify(name, graph, method, 0.8, repeats=50)


def layers(data: Path) -> None:
    """Hide a fifth of one layer's ties, and rank by cosine: mean MAP over the first layers by name.

    Other layers may hold the same pairs, which is much of what OhmNet uses. The last column hides those too.
    """
    show("Data", "Layers tested", "That layer alone", "OhmNet", "OhmNet, pairs hidden in every layer")
    for name, count in (("aucs", 5), ("ohmnet-brain", 2)):
        graph, tree = Graph.from_edges(table(data / name, "edges")), []
        if (data / name / "hierarchy.csv.gz").exists():
            tree = [f"{parent}>{child}" for parent, child in table(data / name, "hierarchy").to_numpy()]
        scores = []
        for layer in sorted(graph.events["type"].unique())[:count]:
            split = hide_ties(graph.with_events(graph.typed(layer)), 0.2, seed=0)
            kept = common.ties(split.before).sign()
            hidden = common.ties(split.after).sign() - kept
            gone = np.isin(pair_keys(graph.source, graph.target, False), pair_keys(*hidden.nonzero(), False))
            ohmnet = METHODS.bind("ohmnet", {"layer": layer, "hierarchy": tree})
            found = (
                METHODS.bind("node2vec")(split.before),
                ohmnet(graph.with_events(~(gone & graph.typed(layer)))),
                ohmnet(graph.with_events(~gone)),
            )
            marks = (
                retrieval(*sides(each, "cosine"), hidden, kept, split.before.connected, 0) for each in found
            )
            scores.append([each["map"].mean() for each in marks])
        show(name, count, *np.mean(scores, axis=0))


def stability(data: Path) -> None:
    """The median cosine between a node's default vector and its aligned one after a change to 1% of the edges."""
    show("Data", "Edges removed", "Edges added", "Nodes removed", "Nodes added")
    tasks = table(data / "scientific-python", "tasks")
    tasks = tasks.assign(skills=tasks["skills"].str.split(";"))
    work = [
        tasks[["id", end]].explode(end).set_axis(["source", "target"], axis=1)
        for end in ("assignee", "project", "skills")
    ]
    graphs = {name: table(data / name, "edges") for name in ("blogcatalog", "vis-coauthors")}
    graphs["scientific-python"] = pd.concat(
        [*work, table(data / "scientific-python", "interactions")], ignore_index=True
    )
    for name, edges in graphs.items():
        edges, random = edges[["source", "target"]].dropna(), np.random.default_rng(0)
        old = embed(Graph.from_edges(edges)).rows.drop(columns="label").set_index("id")
        ends = pd.DataFrame(random.choice(old.index, (len(edges) // 100, 2)), columns=edges.columns)
        changes = (
            edges.sample(frac=0.99, random_state=0),
            pd.concat([edges, ends]),
            edges[~edges.isin(random.choice(old.index, len(old) // 200)).any(axis=1)],
            pd.concat([edges, ends.assign(source=[f"new {k // 3}" for k in range(len(ends))])]),
        )
        medians = []
        for changed in changes:
            new = embed(Graph.from_edges(changed)).rows.drop(columns="label").set_index("id")
            after, before = (linear.unit_rows(each.to_numpy()) for each in new.align(old, join="inner"))
            medians.append(float(np.median(np.sum(after @ align(after, before) * before, axis=1))))
        show(name, *medians)


def organisation(size: int) -> Graph:
    """Five ties per node, of two types, with heavy-tailed degrees; four in five stay within a team of 50."""
    random = np.random.default_rng(0)
    source = np.repeat(np.arange(size), 5)
    anyone = random.permutation(size)[(size * random.random(len(source)) ** 3).astype(int)]
    mate = np.minimum(source // 50 * 50 + random.integers(50, size=len(source)), size - 1)
    target = np.where(random.random(len(source)) < 0.8, mate, anyone)
    events = pd.DataFrame(
        {"source": source, "target": target, "type": random.choice(["EMAILED", "MET"], len(source))}
    )
    return Graph.build(pd.DataFrame({"label": "Person", "id": np.arange(size).astype(str)}), events)


def time_one(method: str, sizes: list[int], walks: int, ready: Path) -> None:
    """In a process of its own. It prints a line per size, so that a cap loses only the last."""
    run = METHODS.bind(method, walks=walks, **PAPER["blogcatalog"] if method == "node2vec" else {})
    run(organisation(100))
    graphs = [organisation(size) for size in sizes]
    ready.touch()
    for graph in graphs:
        began = time.perf_counter()
        try:
            run(graph)
            print(json.dumps(f"{time.perf_counter() - began:.2f} s"), flush=True)
        except InputError as refusal:
            print(json.dumps(f"refused: {refusal}"), flush=True)


def speed(methods: list[str], sizes: list[int], walks: int, cap: float) -> None:
    """Time is proportional to the walks per node, and fewer than the default keep the whole table short."""
    show("Method", *(f"{size:,} nodes" for size in sizes))
    for method in methods:
        with tempfile.TemporaryDirectory() as folder:
            ready = Path(folder) / "ready"
            command = [sys.executable, __file__, "--ready", ready, "--method", method]
            command += ["--walks", str(walks), "--sizes", *map(str, sizes)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
                while not ready.exists() and child.poll() is None:  # compiling does not count
                    time.sleep(0.1)
                try:
                    rest = "failed" if child.wait(cap) else ""
                except subprocess.TimeoutExpired:
                    child.kill()
                    rest = f"stopped at {cap:g} s"
                cells = [json.loads(line) for line in child.stdout]
        usual = METHODS.options(method).get("walks")
        show(
            f"{method}, {walks} of {usual} walks" if usual else method,
            *cells,
            *[rest] * (len(sizes) - len(cells)),
        )


def main() -> None:
    parts = {part.__name__: part for part in (labels, trainers, roles, layers, stability)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--method", nargs="+", default=[name for name in METHODS.methods if name != "auto"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--walks", type=int, default=2, help="per node, for the walk methods under --speed")
    parser.add_argument("--cap", type=float, default=45, help="seconds for one method, over all sizes")
    parser.add_argument("--ready", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.ready:
        time_one(given.method[0], given.sizes, given.walks, given.ready)
    elif given.speed:
        speed(given.method, given.sizes, given.walks, given.cap)
    elif not given.data:
        parser.error("give the data folder, or --speed")
    else:
        for part in map(parts.get, given.only):
            part(given.data)
            print()


if __name__ == "__main__":
    main()
