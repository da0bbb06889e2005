"""The backtest of `experts PATH`: freeze the history at a cut, and see who changed each file next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints, pooled
from graphdb_app.base.matrices import entries, ranked
from graphdb_app.base.parallel import chunks
from graphdb_app.base.times import DAY
from graphdb_app.evaluation import metrics
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.nearness import FOCUSED, Nearness
from graphdb_app.facts.presence import present
from graphdb_app.facts.work import Work

DEPTH = 10
LATELY = 90 * DAY
"""The half-life of a change, for the busiest person."""
FILES_AT_ONCE = 1000


def backtest(knowledge: Knowledge, periods: Sequence[tuple[float, float]], seed: int = 0) -> pd.DataFrame:
    """MRR@10 and hit rates over the files of each (cut, end). Each period counts alike, however busy it was.

    Empty if no known person changed a known file after a cut.
    """
    found = [hits for period in periods if (hits := _hits(knowledge, *period))]
    sizes = np.array([len(hits["experts"]) for hits in found], int)
    measured = {name: _measures(hits) for name, hits in pooled(found).items()}
    rows = [
        (name, metric, *_interval(np.split(values, sizes.cumsum()[:-1]), seed))
        for name, measures in measured.items()
        for metric, values in measures.items()
    ]
    table = pd.DataFrame(rows, columns=metrics.COLUMNS)
    table.attrs = {"files": int(sizes.sum()), "periods": len(found)}
    return table


def next_changers(today: Knowledge, then: Knowledge, cut: float, end: float) -> sparse.csr_array:
    """File by person: who changed it in the period, in a focused change, where both were known at the cut."""
    later, before = (each.parts[each.parts["wrote"]] for each in (today, then))
    later = later[(later["time"] > cut) & (later["time"] <= end) & (later["size"] <= FOCUSED)]
    later = later[later["file"].isin(before["file"]) & later["person"].isin(before["person"])]
    return today.summed(later.assign(worth=1.0), "file", "person")


def _hits(today: Knowledge, cut: float, end: float) -> dict[str, Bools]:
    """For each method, file by place: whether that person changed the file."""
    then = Knowledge(Work(today.work.graph.until(cut)))
    changers = next_changers(today, then, cut, end)
    files = np.flatnonzero(changers.sum(axis=1))
    if not len(files):
        return {}
    nearness, baselines = Nearness(then, present(then.work, note=False)), _baselines(then, files)

    def hits(part: Ints) -> dict[str, Bools]:
        asked = then.work.matrix(np.arange(len(part)), part)[: len(part)]
        signals = nearness.signals(asked)
        scores = sparse.coo_array(signals.scores)
        listed = then.work.matrix(scores.row, signals.people[scores.col], scores.data)[: len(part)]
        rankings = {"experts": listed} | {name: scores[part] for name, scores in baselines.items()}
        found = {}
        for name, ranking in rankings.items():
            query, person, _, rank = ranked(ranking, DEPTH)
            right = entries(changers, part[query], person) > 0
            found[name] = metrics.hit_matrix(len(part), query, rank, right, DEPTH)
        return found

    return pooled(hits(files[part]) for part in chunks(len(files), FILES_AT_ONCE))


def _baselines(then: Knowledge, files: Ints) -> dict[str, sparse.csr_array]:
    """Each is file by person."""
    work, tree, written = then.work, then.files.tree, then.parts[then.parts["wrote"]]
    pairs = written.groupby(["file", "person"], as_index=False).size()
    others = pairs.groupby("file")["size"].transform("sum") - pairs["size"]
    created = pairs["person"] == pairs["file"].map(written.groupby("file")["person"].first())
    # Fritz, Ou, Murphy and Murphy-Hill (2010). Only the order matters, so it is shifted to stay above 0.
    degree = 1.098 * created + 0.164 * pairs["size"] - 0.321 * np.log1p(others)
    tasks = written.drop_duplicates(["task", "person"])
    tasks = tasks.assign(root=tree.root[tree.folder_of[tasks["file"]]])
    tasks = tasks.assign(worth=np.exp2(-(tasks["age"] / LATELY).clip(upper=60)))
    busiest = tasks.groupby(["root", "person"], as_index=False)["worth"].sum()
    busiest = busiest.sort_values("worth", ascending=False, kind="stable").groupby("root").head(DEPTH)
    roots = work.matrix(files, tree.root[tree.folder_of[files]])
    return {
        "degree-of-authorship": then.summed(pairs.assign(worth=degree - degree.min() + 1), "file", "person"),
        "most-commits": then.summed(pairs.assign(worth=pairs["size"]), "file", "person"),
        "busiest-lately": roots @ then.summed(busiest, "root", "person"),
    }


def _measures(hits: Bools) -> dict[str, Floats]:
    return {
        f"mrr@{DEPTH}": metrics.reciprocal_rank(hits, DEPTH),
        "hit@1": hits[:, :1].any(axis=1).astype(float),
        "hit@5": hits[:, :5].any(axis=1).astype(float),
    }


def _interval(periods: list[Floats], seed: int) -> tuple[float, float, float]:
    """The mean of the periods' means, and its 95% interval from drawing each period's files again."""
    random = np.random.default_rng(seed)
    means = np.zeros(metrics.RESAMPLES)
    for values in periods:
        distinct, times = np.unique(values, return_counts=True)
        means += random.multinomial(len(values), times / len(values), len(means)) @ distinct / len(values)
    low, high = np.quantile(means / len(periods), [0.025, 0.975])
    return float(np.mean([values.mean() for values in periods])), float(low), float(high)
