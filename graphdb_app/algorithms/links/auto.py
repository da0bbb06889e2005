"""The default method: a ranker trained on several earlier cuts, which must first beat the simple methods."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from graphdb_app.algorithms.links import METHODS, ranker, srw
from graphdb_app.algorithms.links.candidates import SHORTLIST, Candidates
from graphdb_app.algorithms.links.edge_features import check_columns, edge_features
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.pair_features import PairFeatures
from graphdb_app.algorithms.links.pairs import (
    Pairs,
    Predictor,
    Rules,
    best_allowed,
    in_batches,
    look_up,
    suggestions,
)
from graphdb_app.algorithms.links.simple import Count
from graphdb_app.algorithms.links.splits import Split, cut_at, first_meetings, hide_ties, time_when
from graphdb_app.algorithms.links.supervised import train
from graphdb_app.algorithms.ranking import ndcg, recall, reciprocal_rank
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers, with_values
from graphdb_app.base.models import Model, learned
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.progress import track
from graphdb_app.base.times import day
from graphdb_app.graph.core import Graph

SIMPLE = ("rwr", "adamic-adar", "resource-allocation", "common-neighbours", "jaccard", "popularity")
"""The first is used when nothing can be checked, since it reaches furthest."""
METRICS = ("ndcg@10", "recall@10", "mrr@10")
EARLIER, CHECKED, LATER = ((0.5, 0.62), (0.6, 0.73), (0.7, 0.8)), 0.8, (0.87, 0.94)
"""Cuts, as the share of pairs that had met. Those before the check learn from ties up to a second share only."""
HIDDEN = 0.15
WALKS = 96
FEWEST_EXAMPLES = 50
"""Of each kind, right and wrong."""


def auto(
    graph: Graph,
    *,
    columns: srw.Columns = (),
    shortlist: Count = SHORTLIST,
    sources: Count = 500,
    seed: int = 0,
) -> Predictor:
    """Boosted trees over paths, walks, activity and attributes; the best simple method if that does better."""
    check_columns(graph, columns)
    settings = _Settings(columns, shortlist, sources, seed)
    model = learned("links-auto", settings, graph, lambda: _learn(graph, settings))
    notes.note(str(model["note"]))
    chosen, weights = str(model["chosen"]), srw.weights_of(model)
    if chosen == "auto":
        predictor = _Ranking(_features(graph, weights, settings), model).predictor
    else:
        predictor = METHODS.function(chosen)(graph)
    check = {
        str(name): dict(zip(METRICS, marks, strict=True))
        for name, marks in zip(model["checked"], model["marks"], strict=True)
    }
    return replace(predictor, details={"chosen": chosen, "weights": weights}, check=check)


@dataclass(frozen=True)
class _Settings:
    columns: tuple[str, ...]
    shortlist: int
    sources: int
    seed: int


def _features(graph: Graph, weights: Mapping[str, float], settings: _Settings) -> PairFeatures:
    history = History(graph)
    steps = srw.walk_steps(history, settings.columns, weights, "exponential")
    return PairFeatures(history, Candidates(history, settings.shortlist), steps)


def _shortlists(features: PairFeatures, sources: Ints, rules: Rules) -> tuple[Pairs, list[str], Floats]:
    walks = features.candidates.walks(sources)
    pairs = features.candidates(sources, rules, walks)
    return pairs, *features(sources, pairs, walks)


@dataclass(frozen=True)
class _Ranking:
    features: PairFeatures
    model: Model

    @property
    def predictor(self) -> Predictor:
        return Predictor(self.suggest, self.score, explain=self.explain)

    def suggest(self, sources: Ints, rules: Rules, top: int) -> Pairs:
        return self._ranked(sources, rules, top)[0]

    def score(self, sources: Ints, pairs: Pairs) -> Floats:
        walks = self.features.candidates.walks(sources)
        return ranker.predict(self.model, self.features(sources, pairs, walks)[1])

    def explain(self, sources: Ints, rules: Rules, top: int) -> tuple[Pairs, dict[str, Floats]]:
        best, names, values = self._ranked(sources, rules, top)
        moved = ranker.contributions(self.model, values)
        kinds = np.array([name.partition(":")[0] for name in names])
        return best, {str(kind): moved[kinds == kind].sum(axis=0) for kind in np.unique(kinds)}

    def _ranked(self, sources: Ints, rules: Rules, top: int) -> tuple[Pairs, list[str], Floats]:
        pairs, names, values = _shortlists(self.features, sources, rules)
        best = best_allowed(with_values(pairs, ranker.predict(self.model, values)), sources, rules, top)
        chosen = look_up(with_values(pairs, np.arange(pairs.nnz, dtype=float)), best).astype(int)
        return best, names, values[:, chosen]


def _learn(graph: Graph, settings: _Settings) -> Model:
    """A ranker trained on what came before the check must win it. The one that is kept has seen everything."""
    seed = settings.seed
    check = srw.training_split(graph, seed)
    sources = check.sources(settings.sources, seed)
    if len(sources) < srw.FEWEST_SOURCES:
        return _outcome(SIMPLE[0], {}, {}, "There are too few ties to learn from or to test on")
    marks = {name: _marks(METHODS.function(name)(check.before), check, sources) for name in SIMPLE}
    weights = _walk_weights(check.before, settings)
    examples = _learned(_earlier_splits(check, seed), weights, settings, "earlier", len(EARLIER))
    right = np.concatenate([np.empty(0, bool), *(part.right for part in examples)])
    tested = (
        "ties hidden at random, as there are too few timestamps"
        if check.time is None
        else f"the ties that began after {day(check.time)}"
    )
    if min(right.sum(), (~right).sum()) < FEWEST_EXAMPLES:
        return _outcome(
            _best(marks),
            marks,
            {},
            f"There is too little to train a ranker on; others were tested on {tested}",
        )
    # The later cuts come first, since a large graph leaves room for the features of only one cut at a time.
    later = _learned(_later_splits(graph, check.time), weights, settings, "the latest", len(LATER))
    features = _features(check.before, weights, settings)
    everything = [*examples, _examples(check, features, settings), *later]
    # A fit has one thread, so the two run side by side.
    final, tried = parallel_map(partial(ranker.fit, seed=seed), [everything, examples])
    marks = {"auto": _marks(_Ranking(features, tried).predictor, check, sources), **marks}
    if _best(marks) != "auto":
        return _outcome(_best(marks), marks, weights, f"A simple method beat the ranker on {tested}")
    return final | _outcome("auto", marks, weights, f"The ranker did best on {tested}")


def _outcome(chosen: str, marks: Mapping[str, Floats], weights: Mapping[str, float], why: str) -> Model:
    return srw.as_model(weights) | {
        "chosen": np.array(chosen),
        "note": np.array(f"{why}, so {'it' if chosen == 'auto' else chosen} is used."),
        "checked": np.array(list(marks), str),
        "marks": np.array(list(marks.values())),
    }


def _marks(predictor: Predictor, split: Split, sources: Ints) -> Floats:
    hits, relevant = split.hits(sources, suggestions(predictor, sources, split.rules, 10), 10)
    return np.array([ndcg(hits, relevant, 10), recall(hits, relevant, 10), reciprocal_rank(hits)])


def _best(marks: Mapping[str, Floats]) -> str:
    return max(marks, key=lambda name: marks[name][0].mean())


def _earlier_splits(check: Split, seed: int) -> Iterator[Split]:
    known = check.before
    if check.time is None:
        yield from (hide_ties(known, HIDDEN, seed + 1 + at) for at in range(len(EARLIER)))
        return
    meetings = first_meetings(known)
    cuts = {time_when(meetings, start / CHECKED): end / CHECKED for start, end in EARLIER}
    for time, end in cuts.items():
        if time is not None:
            until = max(
                meetings[min(int(end * len(meetings)), len(meetings) - 1)], meetings[meetings > time][0]
            )
            yield Split(known.until(time), known.until(until), time)


def _later_splits(graph: Graph, checked: float | None) -> Iterator[Split]:
    if checked is not None:
        meetings = first_meetings(graph)
        for time in sorted({time_when(meetings, share) or checked for share in LATER} - {checked}):
            yield cut_at(graph, time)


def _walk_weights(graph: Graph, settings: _Settings) -> dict[str, float]:
    split = srw.training_split(graph, settings.seed)
    history, sources = History(split.before), split.sources(WALKS, settings.seed)
    features = edge_features(history, settings.columns)
    return train(
        [srw.lesson_of(split, history, Candidates(history, settings.shortlist), sources, features)],
        tolerance=1e-3,
    )


def _learned(
    splits: Iterator[Split], weights: Mapping[str, float], settings: _Settings, which: str, count: int
) -> list[ranker.Examples]:
    def learn(split: Split) -> ranker.Examples:
        _ = split.new  # now, while the features do not yet take up memory
        return _examples(split, _features(split.before, weights, settings), settings)

    return list(track(map(learn, splits), f"Learning from {which} cuts", count))


def _examples(split: Split, features: PairFeatures, settings: _Settings) -> ranker.Examples:
    sources = split.sources(settings.sources, settings.seed + len(split.before.events))

    def batch(part: slice) -> tuple[Floats, Floats, Ints]:
        pairs, _, values = _shortlists(features, sources[part], split.rules)
        return values, look_up(split.new[sources[part]], pairs), part.start + row_numbers(pairs)

    values, right, person = (
        np.concatenate(parts, axis=-1)
        for parts in zip(*in_batches(batch, len(sources), "Describing candidates"), strict=True)
    )
    return ranker.Examples(values, right > 0, person).sampled(settings.seed + len(right))
