"""Train on a history up to where 80% of its pairs had met, and give everyone ten suggestions."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.links import cut, read
from benchmarks.peers import gds
from benchmarks.peers.contest import OURS, Contender, Result
from benchmarks.peers.outside import TOP, timed
from graphdb_app.algorithms.links.splits import Split
from graphdb_app.algorithms.ranking import hit_matrix, ndcg
from graphdb_app.base.parallel import thread_count
from graphdb_app.questions.dispatch import on_graph

DATA_SETS = ("collegemsg", "bitcoin-otc", "vis-coauthors")
PIPELINE = (
    "create('pipeline')",
    "addNodeProperty('pipeline', 'fastRP', {mutateProperty: 'vector', embeddingDimension: 128, randomSeed: 0})",
    "addNodeProperty('pipeline', 'degree', {mutateProperty: 'degree'})",
    "addFeature('pipeline', 'hadamard', {nodeProperties: ['vector', 'degree']})",
    "addFeature('pipeline', 'cosine', {nodeProperties: ['vector']})",
    "addLogisticRegression('pipeline')",
)


def links(name: str, data: Path) -> list[Contender]:
    split = cut(read(data, name), 0.8)
    return [Contender(OURS, partial(_ours, split)), Contender(gds.NAME, partial(_gds, split))]


def _judged(split: Split, seconds: float, rows: pd.DataFrame, setting: str) -> Result:
    """NDCG@10 over everyone who gained a tie, from `source` and `target` as positions, the best first."""
    rank, source, target = (
        (rows.groupby("source").cumcount() + 1).to_numpy(),
        rows["source"].to_numpy(),
        rows["target"].to_numpy(),
    )
    hits = hit_matrix(split.before.size, source, rank, split.new[source, target] > 0, TOP)
    gained = split.new.sum(axis=1).astype(int)
    return Result(seconds, f"{ndcg(hits, gained, TOP)[gained > 0].mean():.3f}", setting)


def _ours(split: Split) -> Result:
    # A copy has nothing cached. The first run compiles and imports.
    seconds, answer = timed(lambda: on_graph("links")(replace(split.before), top=TOP), 2)
    ids = pd.Index(split.before.nodes["id"])
    return _judged(
        split, seconds, answer.rows[["source", "target"]].apply(ids.get_indexer), "`auto`, with reasons"
    )


def _gds(split: Split) -> Result:
    procedure, common = (
        "CALL gds.beta.pipeline.linkPrediction",
        {"modelName": "model", "concurrency": thread_count.get()},
    )
    with gds.projected(split.before) as call:
        for step in PIPELINE:
            call(f"{procedure}.{step}")

        def run() -> pd.DataFrame:
            training = {"pipeline": "pipeline", "targetRelationshipType": "TIE", "randomSeed": 0}
            call(
                f"{procedure}.train('graph', $settings) YIELD trainMillis RETURN *",
                settings=common | training,
            )
            found = call(
                f"{procedure}.predict.stream('graph', $settings)",
                settings=common | {"sampleRate": 0.5, "topK": TOP},
            )
            call("CALL gds.model.drop('model') YIELD modelName RETURN *")
            return found

        seconds, found = timed(run, 2)  # the first run warms the server
    both = pd.concat([found, found.rename(columns={"node1": "node2", "node2": "node1"})])
    rows = both.rename(columns={"node1": "source", "node2": "target"}).sort_values(
        "probability", ascending=False
    )
    return _judged(
        split,
        seconds,
        rows.drop_duplicates(["source", "target"]),
        "FastRP and degree, logistic regression",
    )
