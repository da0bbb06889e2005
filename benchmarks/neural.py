"""Quality, speed and memory of the neural methods for nodes, for docs/evidence/methods.md.

    python benchmarks/neural.py DATA PART... [--seeds 5]

A PART is one of cora, newcomers, samplers, people, groups, links, epochs, million-classify and million-embed.
DATA holds a folder per data set, with edges.csv.gz and labels.csv.gz.
"""

import argparse
import resource
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from generated import DEPARTMENT, ties
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from graphdb_app.algorithms import classifiers, embeddings
from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.algorithms.neural import ENCODERS, runtime
from graphdb_app.base import models, progress
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_labels = on_graph("evaluate-labels")
evaluate_links = on_graph("evaluate-links")
classify = on_graph("classify")
evaluate_classify = on_graph("evaluate-classify")
embed = on_graph("embed")


def dataset(folder: Path) -> Graph:
    """As `load` would read the folder."""
    tables = {file.name.split(".")[0]: pd.read_csv(file, dtype=str) for file in folder.glob("*.csv.gz")}
    edges = tables["edges"]
    graph = Graph.from_edges(edges.astype({name: float for name in ("time", "weight") if name in edges}))
    ids, properties = graph.nodes["id"], {}
    if "labels" in tables:
        properties["class"] = ids.map(tables["labels"].groupby("node")["label"].agg(list))
    if "features" in tables:
        lists = tables["features"].astype({"value": float}).groupby("node").agg(list)
        properties |= {"feature_names": ids.map(lists["feature"]), "feature_values": ids.map(lists["value"])}
    if "split" in tables:
        properties["split"] = ids.map(tables["split"].set_index("node")["split"])
    return replace(graph, nodes=graph.nodes.assign(**properties))


def show(name: str, values: object) -> None:
    """The mean and the standard deviation over the seeds, in percent."""
    table = 100 * np.array(values, float).reshape(len(values), -1)
    cells = (f"{mean:.1f} ± {spread:.1f}" for mean, spread in zip(table.mean(0), table.std(0), strict=True))
    print("|", " | ".join([name, *cells]), "|", flush=True)


def show_rows(name: str, rows: pd.DataFrame, *metrics: str) -> None:
    print(f"\n{name}\n{rows[rows['metric'].isin(metrics)].round(3).to_string(index=False)}", flush=True)


def on_split(graph: Graph, method: str, seed: int, **settings: object) -> float:
    rows = evaluate_classify(
        graph, target="class", methods=[method], split=True, settings=settings, seed=seed
    )
    return rows["value"][0]


def link_auc(graph: Graph, method: str, seed: int) -> float:
    """Kipf and Welling's protocol: a tenth of the edges against as many other pairs, by dot product.

    The method keeps a further twentieth back itself, to stop by.
    """
    random = np.random.default_rng(seed)
    hidden = random.permutation(len(graph.events)) < len(graph.events) / 10
    vectors = embeddings.METHODS.bind(method, seed=seed)(graph.with_events(~hidden))
    one, other = random.integers(graph.size, size=(2, 2 * hidden.sum()))
    apart = np.flatnonzero((graph.adjacency[one, other] == 0) & (one != other))[: hidden.sum()]
    one, other = np.append(graph.source[hidden], one[apart]), np.append(graph.target[hidden], other[apart])
    return roc_auc_score(np.arange(len(one)) < hidden.sum(), (vectors[one] * vectors[other]).sum(axis=1))


def cora(data: Path, seeds: range) -> None:
    graph = dataset(data / "cora")
    for method in ("gcn", "gat", "appnp", "auto"):
        show(method, [on_split(graph, method, seed) for seed in seeds])
    show(
        "dgi", [evaluate_labels(graph, methods=["dgi"], split=True, seed=seed)["value"][0] for seed in seeds]
    )
    for method in ("gae", "vgae"):
        show(f"{method}, link AUC", [link_auc(graph, method, seed) for seed in seeds])


def samplers(data: Path, seeds: range) -> None:
    graph = dataset(data / "cora")
    for sampler in ("none", "neighbours", "layers", "clusters"):
        show(sampler, [on_split(graph, "gcn", seed, sampler=sampler, batch=64, fanout=5) for seed in seeds])
    for method in ("gcn", "gin"):
        for pretrain in ("none", "mask", "context"):
            show(f"{method} {pretrain}", [on_split(graph, method, seed, pretrain=pretrain) for seed in seeds])


@contextmanager
def trained_once():
    """As in a sync: whatever is trained first serves from then on."""
    kept = []
    token = models.shelf.set(lambda wanted, suits, train: (kept or kept.append(train()) or kept)[0])
    yield
    models.shelf.reset(token)


def newcomers(data: Path, seeds: range) -> None:
    """A fifth of the nodes arrive after training. Half of the others have a known class."""

    def accuracy(graph: Graph, by: str, seed: int, present: bool) -> float:
        lot, truth = np.random.default_rng(seed).random(graph.size), graph.nodes["class"].str[0]
        new, known = lot < 0.2, lot > 0.6
        graph = replace(graph, nodes=graph.nodes.assign(**{"class": truth.where(known)}))
        graphs = [graph] if present else [graph.with_nodes(~new), graph]
        with trained_once():
            if by == "classify":
                return classified(graphs, truth[new], seed)
            vectors = [embeddings.METHODS.bind("graphsage", seed=seed)(each) for each in graphs][-1]
        return LogisticRegression().fit(vectors[known], truth[known]).score(vectors[new], truth[new])

    def classified(graphs: list[Graph], truth: pd.Series, seed: int) -> float:
        rows = [classify(each, target="class", method="graphsage", top=0, seed=seed).rows for each in graphs][
            -1
        ]
        return (graphs[-1].nodes["id"][truth.index].map(rows.set_index("id")["value"]) == truth).mean()

    print("| Data | Present | Hidden |")
    for name in ("cora", "email-eu-core"):
        graph = dataset(data / name)
        for by in ("classify", "embed"):
            show(
                f"{name}, {by}",
                [[accuracy(graph, by, seed, there) for there in (True, False)] for seed in seeds],
            )


def people(data: Path, seeds: range) -> None:
    for name in ("email-eu-core", "workplace-invs15", "enron-employees"):
        graph = dataset(data / name)
        rows = evaluate_classify(graph, target="class", methods=["auto", *ENCODERS])
        residual = evaluate_classify(graph, target="class", methods=["gcn"], settings={"residual": True})
        show_rows(f"evaluate classify, {name}", pd.concat([rows, residual[:1]]), "accuracy")
    methods = ["prone", "graphsage", "gcn", "gae", "vgae", "dgi", "sdne"]
    for name in ("email-eu-core", "cora"):
        show_rows(
            f"evaluate labels, {name}", evaluate_labels(dataset(data / name), methods=methods), "micro-f1"
        )


def groups(data: Path, seeds: range) -> None:
    """No data set here has roles within projects, so communities stand in for projects."""
    methods = ["auto", "graphsage"]
    for name in ("ppi", "cora"):
        graph = dataset(data / name)
        graph = replace(graph, nodes=graph.nodes.assign(community=leiden(graph)))
        rows = evaluate_classify(graph, target="class", methods=methods, per="community", labelled=0.8)
        show_rows(f"unseen communities of {name}", rows, "accuracy", "micro-f1")
    show_rows(
        "ppi as a whole",
        evaluate_classify(dataset(data / "ppi"), target="class", methods=methods),
        "micro-f1",
    )


def links(data: Path, seeds: range) -> None:
    for name in ("workplace-invs15", "email-eu-core-temporal"):
        rows = evaluate_links(dataset(data / name), methods=["auto", "prone", "graphsage", "gae", "vgae"])
        show_rows(f"evaluate links, {name}", rows, "ndcg@10")


def epochs(data: Path, seeds: range) -> None:
    """Median milliseconds for an epoch, with its validation pass, at the sizes of PyG's examples."""
    from pyg_examples import EXAMPLES, median_epoch

    graph = dataset(data / "cora")
    known = np.where(graph.nodes["split"].isin(["train", "val"]), graph.nodes["class"].str[0].astype(int), -1)

    def ours(method: str, settings: dict[str, object]) -> float:
        stamps, settings = [], settings | {"epochs": 30}

        @contextmanager
        def stamping(description: str, total: float | None):
            yield lambda amount: stamps.append(time.perf_counter())

        token = progress.reporter.set(stamping)
        if method in ENCODERS:
            checked = graph.nodes.assign(_checked=graph.nodes["split"] == "val")
            classifiers.METHODS.bind(method, settings)(replace(graph, nodes=checked), known)
        else:
            embeddings.METHODS.bind(method, settings)(graph)
        progress.reporter.reset(token)
        return 1000 * float(np.median(np.diff(stamps)))

    print("| Model | PyG's example | Ours, at its sizes | Ratio | Ours, by default |")
    for method, (example, sizes) in EXAMPLES.items():
        theirs, same = 1000 * median_epoch(example, graph), ours(method, sizes)
        print(
            f"| {method} | {theirs:.1f} | {same:.1f} | {theirs / same:.1f} | {ours(method, {}):.1f} |",
            flush=True,
        )


def million() -> tuple[Graph, pd.Series]:
    """Ten million ties. Each department has one of 20 roles, and a person's `field` hints at it a third of the time."""
    people, random = 1_000_000, np.random.default_rng(0)
    role = random.integers(20, size=people // DEPARTMENT).repeat(DEPARTMENT)
    field = np.where(random.random(people) < 1 / 3, role, random.integers(20, size=people))
    nodes = pd.DataFrame({"id": np.arange(people), "role": role, "field": field}).astype("str")
    truth = nodes.set_index("id")["role"]
    nodes = nodes.assign(label="Person", role=nodes["role"].mask(random.random(people) < 0.05))
    return Graph.build(nodes, ties(people, 10 * people)), truth


def at_scale(question: str) -> None:
    graph, truth = million()
    began = time.process_time()
    if question == "classify":
        rows = classify(graph, target="role", method="graphsage", top=0).rows
        right = (rows["value"] == rows["id"].map(truth)).mean()
    else:
        graph = replace(graph, nodes=graph.nodes.drop(columns="role"))
        rows = (
            embed(graph, method="graphsage", settings={"epochs": 30})
            .rows[::50]
            .set_index("id")
            .drop(columns="label")
        )
        model = LogisticRegression().fit(rows[::2], truth[rows.index[::2]])
        right = model.score(rows[1::2], truth[rows.index[1::2]])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(
        f"{question}: {time.process_time() - began:.0f} s of CPU, {peak:.1f} GB at most, {right:.1%} of roles right"
    )


PARTS = {each.__name__: each for each in (cora, newcomers, samplers, people, groups, links, epochs)}
PARTS |= {f"million-{name}": lambda *_, name=name: at_scale(name) for name in ("classify", "embed")}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    runtime.require()
    for part in arguments.parts:
        PARTS[part](arguments.data, range(arguments.seeds))
