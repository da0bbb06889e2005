"""Quality and speed of link prediction.

    python benchmarks/links.py DATA          the figures of docs/evidence/backtests.md
    python benchmarks/links.py DATA --only timed|other|hidden
    python benchmarks/links.py DATA --speed  training plus ten suggestions each

DATA holds a folder per data set, with edges.csv.gz (scientific-python: interactions.csv.gz).
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.embeddings import show
from graphdb_app.algorithms.links import METHODS
from graphdb_app.algorithms.links.auto import SIMPLE
from graphdb_app.algorithms.links.pairs import suggestions
from graphdb_app.algorithms.links.splits import Split, cut_at, first_meetings, time_when
from graphdb_app.evaluation import metrics
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_links = on_graph("evaluate-links")
links = on_graph("links")

TIMED = (
    "collegemsg",
    "email-eu-core-temporal",
    "enron-employees",
    "vis-coauthors",
    "bitcoin-otc",
    "workplace-invs15",
)
UNSEEN = ("workplace-invs13", "scientific-python")


def read(data: Path, name: str) -> Graph:
    file = "interactions" if name == "scientific-python" else "edges"
    edges = pd.read_csv(data / name / f"{file}.csv.gz", dtype={"source": str, "target": str})
    if name == "scientific-python":
        edges["time"] = (pd.to_datetime(edges["time"]) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return Graph.from_edges(edges.drop(columns="weight") if name == "bitcoin-otc" else edges)


def cut(graph: Graph, share: float) -> Split:
    """The graph when that share of its pairs had met, and when a quarter more had."""
    meetings = first_meetings(graph)
    return cut_at(
        graph if share >= 0.8 else graph.until(time_when(meetings, 1.25 * share)), time_when(meetings, share)
    )


def undated(split: Split) -> Split:
    return replace(split, before=Graph.build(split.before.nodes, split.before.events.drop(columns="time")))


def ndcg(split: Split, method: str) -> np.ndarray:
    """As `evaluate links` measures it."""
    sources = split.sources(5000, seed=0)
    ranked = suggestions(METHODS.bind(method)(split.before), sources, split.rules, 10)
    return metrics.ndcg(*split.hits(sources, ranked, 10), 10)


def compare(title: str, splits: dict[str, Split]) -> None:
    print(f"\n{title}")
    show("Data", "adamic-adar", "rwr", "Best simple", "srw", "auto (95% interval)", "auto / adamic-adar")
    ratios = []
    for name, split in splits.items():
        found = {method: ndcg(split, method).mean() for method in (*SIMPLE, "srw")}
        auto, low, high = metrics.interval(ndcg(split, "auto"))
        best, base = max(SIMPLE, key=found.get), found["adamic-adar"]
        ratios.append((auto / base, found["srw"] / found["rwr"], auto / found[best]))
        cells = f"{found[best]:.3f} {best}", found["srw"], f"{auto:.3f} ({low:.3f}–{high:.3f})"
        show(name, base, found["rwr"], *cells, f"{auto / base:.2f}")
    mean, least = np.exp(np.log(ratios).mean(axis=0)), np.min(ratios, axis=0)
    print(f"Geometric means: auto / adamic-adar {mean[0]:.2f}, srw / rwr {mean[1]:.2f}.", end=" ")
    print(f"Lowest auto / best simple: {least[2]:.2f}.")


def timed(data: Path) -> None:
    compare("NDCG@10, cut where 80% of pairs had met", {name: cut(read(data, name), 0.8) for name in TIMED})


def other(data: Path) -> None:
    compare("Other data", {name: cut(read(data, name), 0.8) for name in UNSEEN})
    compare("Cut at 50%", {name: cut(read(data, name), 0.5) for name in TIMED})
    compare("Cut at 80%, timestamps withheld", {name: undated(cut(read(data, name), 0.8)) for name in TIMED})


def hidden(data: Path) -> None:
    print("\nego-facebook, half the ties hidden")
    methods = ["auto", "resource-allocation", "node2vec"]
    table = evaluate_links(
        read(data, "ego-facebook"), methods=methods, hide=0.5, settings={"operator": "hadamard"}
    )
    show("Method", *(shown := ["auc", "map", "precision@10"]))
    for method, row in table.pivot(index="method", columns="metric", values="value").iterrows():
        show(method, *(f"{row[metric]:.4f}" for metric in shown))


def generated(people: int) -> Graph:
    """Ten timed ties a person, with heavy-tailed degrees; most stay within a team of 50."""
    random, count = np.random.default_rng(0), 10 * people
    outgoing = random.pareto(1.8, people) + 1
    source, far = random.choice(people, (2, count), p=outgoing / outgoing.sum())
    near = (source // 50 * 50 + random.integers(50, size=count)) % people
    events = {
        "source": source,
        "target": np.where(random.random(count) < 0.6, near, far),
        "time": random.random(count) * 6e7,
    }
    return Graph.build(pd.DataFrame({"label": "Person", "id": np.arange(people)}), pd.DataFrame(events))


def speed(data: Path) -> None:
    links(generated(1000))  # compiles the kernels and imports scikit-learn
    show("Data", "People", "Seconds", "CPU seconds")
    graphs = {
        name: read(data, name) for name in ("collegemsg", "bitcoin-otc", "vis-coauthors", "scientific-python")
    }
    for name, graph in (graphs | {f"generated {n:,}": generated(n) for n in (10_000, 100_000)}).items():
        wall, cpu = time.perf_counter(), time.process_time()
        links(graph)
        show(name, graph.size, time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["timed", "other", "hidden"])
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    for part in [speed] if arguments.speed else [timed, other, hidden]:
        if arguments.only in (None, part.__name__):
            part(arguments.data)
