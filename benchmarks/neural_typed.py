"""Quality of Decagon and of the whole-graph networks, for docs/evidence/methods.md.

    python benchmarks/neural_typed.py DATA [--only umls|signs|types|backtest|mutag|scale] [--seeds 5]

DATA holds a folder per data set, with edges.csv.gz.
"""

import argparse
import resource
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from graphdb_app.algorithms.links import METHODS
from graphdb_app.algorithms.links.pairs import ties
from graphdb_app.algorithms.neural.relational import NEGATIVE, read_signs
from graphdb_app.catalogue.links import EvaluateLinks
from graphdb_app.evaluation.relations import MEAN, SIGN, evaluate_relations, sign_examples, typed_split
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_links = on_graph("evaluate-links")
evaluate_subgraphs = on_graph("evaluate-subgraphs")
subgraphs_embed = on_graph("subgraphs-embed")


def table(data: Path, name: str, file: str = "edges") -> pd.DataFrame:
    return pd.read_csv(
        data / name / f"{file}.csv.gz", dtype=dict.fromkeys(("source", "target", "id", "graph", "label"), str)
    )


def umls(data: Path, seed: int) -> pd.Series:
    """Each test triple's head and tail are ranked among all other concepts, less those that are true too."""
    edges = table(data, "umls")
    taught = edges[edges["split"] == "train"].drop(columns="split")
    graph = Graph.from_edges(taught, directed=True)
    ids, size = pd.Index(graph.nodes["id"]), graph.size
    edges = edges.assign(source=ids.get_indexer(edges["source"]), target=ids.get_indexer(edges["target"]))

    def mrr(scores_of) -> float:
        ranks = []
        for type, true in edges.groupby("type"):
            scores, test = scores_of(type).reshape(size, size), true[true["split"] == "test"]
            others = np.where(np.eye(size), -np.inf, scores)
            others[true["source"], true["target"]] = -np.inf
            right = scores[test["source"], test["target"]][:, None]
            for rivals in (others[test["source"]], others.T[test["target"]]):
                ranks.append(1 + (rivals > right).sum(axis=1) + (rivals == right).sum(axis=1) / 2)
        return float((1 / np.concatenate(ranks)).mean())

    def blind(method: str) -> float:
        predictor = METHODS.bind(method, seed=seed)(
            Graph.from_edges(taught.drop(columns="type"), directed=True)
        )
        scores = predictor.score(np.arange(size), sparse.csr_array(np.ones((size, size))))
        return mrr(lambda type: scores)

    scorer, pairs = METHODS.bind("decagon", seed=seed)(graph).scorer, np.divmod(np.arange(size * size), size)
    typed = mrr(lambda type: scorer.scores(*pairs, [type]))
    return pd.Series({"decagon": typed, "decagon, types erased": blind("decagon"), "prone": blind("prone")})


def signs(data: Path, seed: int) -> pd.Series:
    """Beside the backtest's own baselines, the regressions of Leskovec, Huttenlocher and Kleinberg (WWW 2010)."""
    graph = Graph.from_edges(table(data, "bitcoin-otc"), directed=True)
    rows = evaluate_relations(Facts(graph), EvaluateLinks(signed=True, seed=seed))
    found = rows[rows["relation"] == SIGN].set_index("method")["value"]
    split = typed_split(read_signs(graph, True), None, None, seed)
    before, bad = split.before, split.before.typed(NEGATIVE)
    by_sign = [ties(before.with_events(each)) for each in (~bad, bad)]
    steps = [*by_sign, *(each.T.tocsr() for each in by_sign)]

    def counts(source, target, own) -> np.ndarray:
        """The 16 kinds of signed triad; then signed degrees, less the rating itself where it is among them."""
        triads = [one[source].multiply(other[target]).sum(axis=1) for one, other in product(steps, steps)]
        degrees = [
            each.sum(axis=axis)[end] - mine
            for each, mine in zip(by_sign, own, strict=True)
            for axis, end in ((1, source), (0, target))
        ]
        return np.log1p(np.column_stack([*triads, *degrees]))

    source, target, truth = sign_examples(split, [NEGATIVE])
    taught, tested = counts(before.source, before.target, (~bad, bad)), counts(source, target, (0, 0))
    for name, columns in (("fitted triads", slice(16)), ("fitted triads and degrees", slice(None))):
        model = LogisticRegression(max_iter=1000).fit(taught[:, columns], bad)
        found[name] = roc_auc_score(truth, model.decision_function(tested[:, columns]))
    return found


def types(data: Path, seed: int) -> pd.Series:
    found = {}
    for name, directed in (
        ("umls", True),
        ("aucs", False),
        ("krackhardt-hightech", True),
        ("enron-employees", True),
    ):
        rows = evaluate_relations(
            Facts(Graph.from_edges(table(data, name), directed=directed)), EvaluateLinks(seed=seed)
        )
        found[name] = rows[rows["relation"] == MEAN].set_index(["method", "metric"])["value"]
    return pd.concat(found)


def backtest(data: Path, seed: int) -> pd.Series:
    found = {}
    for name in ("collegemsg", "enron-employees", "workplace-invs15"):
        rows = evaluate_links(Graph.from_edges(table(data, name)), methods=["decagon", "auto"], seed=seed)
        found[name] = rows[rows["metric"] == "ndcg@10"].set_index("method")["value"]
    return pd.concat(found)


def mutag(data: Path, seed: int) -> pd.Series:
    nodes, edges = table(data, "mutag", "nodes").assign(label="Atom"), table(data, "mutag")
    ends = {end: pd.Index(nodes["id"]).get_indexer(edges[end]) for end in ("source", "target")}
    graph, known = (
        Graph.build(nodes, edges.assign(**ends)),
        dict(table(data, "mutag", "graph_labels").to_numpy()),
    )
    rows = evaluate_subgraphs(graph, of="graph", known=known, readouts=["sum", "topk", "diffpool"], seed=seed)
    found = rows[rows["metric"] == "accuracy"].set_index("method")["value"]
    vectors = subgraphs_embed(graph, of="graph", seed=seed).rows
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000))
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    found["regression on embed"] = cross_val_score(
        model, vectors.iloc[:, 2:], vectors["id"].map(known), cv=folds
    ).mean()
    return found


def scale() -> pd.DataFrame:
    """Random graphs with ten ties a node, of five types; the smaller first, since peak memory only rises."""
    rows = []
    for nodes in (1000, 10_000, 100_000):
        source, target, type = np.random.default_rng(0).integers([nodes, nodes, 5], size=(10 * nodes, 3)).T
        graph = Graph.from_edges(pd.DataFrame({"source": source, "target": target, "type": type.astype(str)}))
        seconds = []
        for epochs in (1, 1, 6):  # the first warms up
            began = time.perf_counter()
            METHODS.bind("decagon", {"epochs": epochs})(graph)
            seconds.append(time.perf_counter() - began)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        rows.append({"nodes": nodes, "seconds per epoch": (seconds[2] - seconds[1]) / 5, "peak GB": peak})
    return pd.DataFrame(rows)


def main() -> None:
    parts = {each.__name__: each for each in (umls, signs, types, backtest, mutag)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=[*parts, "scale"], action="append")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    for name in options.only or parts:
        print(f"\n{name}", flush=True)
        if name == "scale":
            print(scale().round(3).to_string(index=False))
        else:
            runs = pd.concat([parts[name](options.data, seed) for seed in range(options.seeds)], axis=1)
            print(runs.agg(["mean", "min", "max"], axis=1).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
