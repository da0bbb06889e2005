"""The default method: a ranker trained on earlier cuts of the history, which must first beat the simple methods."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from graphdb_app.algorithms.links import METHODS, ranker, srw
from graphdb_app.algorithms.links.candidates import SHORTLIST
from graphdb_app.algorithms.links.edge_features import check_columns
from graphdb_app.algorithms.links.forecast import forecast, is_borne_out
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.lessons import EARLIER, LATER, Teacher, earlier_splits, later_splits
from graphdb_app.algorithms.links.pair_features import PairFeatures
from graphdb_app.algorithms.links.pairs import Pairs, Predictor, Rules, best_allowed, positions, suggestions
from graphdb_app.algorithms.links.simple import Count
from graphdb_app.algorithms.links.splits import Split
from graphdb_app.algorithms.ranking import ndcg, recall, reciprocal_rank
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.base.models import Model, learned
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.times import day
from graphdb_app.graph.core import Graph

SIMPLE = ("rwr", "adamic-adar", "resource-allocation", "common-neighbours", "jaccard", "popularity")
"""The first is used when nothing can be checked, since it reaches furthest."""
METRICS = ("ndcg@10", "recall@10", "mrr@10")
EXPLAINED = ("shared", "active", "known", "team", "reply")
"""The kinds of feature that a reason can tell of."""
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

    def train() -> Model:
        model = _learn(graph, settings)
        if "auto" not in model["checked"]:
            return model
        reached = model["marks"][0, METRICS.index("recall@10")].mean()
        return model | forecast(graph, _chosen(graph, model, settings), reached)

    # A model that had too little to learn from has no forecast, and tries again whenever the data changes.
    model = learned(
        "links-auto", settings, graph, train, lambda old: "forecast" in old and is_borne_out(old, graph)
    )
    if caveat := str(model["caveat"]):
        notes.note(caveat)
    check = {
        str(name): dict(zip(METRICS, marks, strict=True))
        for name, marks in zip(model["checked"], model["marks"], strict=True)
    }
    details = {"chosen": str(model["chosen"]), "weights": srw.weights_of(model)}
    return replace(_chosen(graph, model, settings), details=details, check=check)


@dataclass(frozen=True)
class _Settings:
    columns: tuple[str, ...]
    shortlist: int
    sources: int
    seed: int


def _chosen(graph: Graph, model: Model, settings: _Settings) -> Predictor:
    """What takes work in proportion to the graph is kept with it."""
    chosen, weights, columns = str(model["chosen"]), srw.weights_of(model), settings.columns
    if chosen != "auto":
        simple: Predictor = graph.once(("link method", chosen), lambda: METHODS.function(chosen)(graph))
        return simple
    key = "link features", *weights.items(), columns
    features = graph.once(key, lambda: PairFeatures(History(graph), columns, weights))
    return _Ranking(features, model, settings.shortlist).predictor


@dataclass(frozen=True)
class _Ranking:
    features: PairFeatures
    model: Model
    shortlist: int

    @property
    def predictor(self) -> Predictor:
        return Predictor(self.suggest, self.score, explain=self.explain)

    def suggest(self, sources: Ints, rules: Rules, top: int) -> Pairs:
        return self._ranked(sources, rules, top)[0]

    def score(self, sources: Ints, pairs: Pairs) -> Floats:
        return ranker.predict(self.model, self.features.of(sources, pairs))

    def explain(self, sources: Ints, rules: Rules, top: int) -> tuple[Pairs, dict[str, Floats]]:
        best, names, values = self._ranked(sources, rules, top)
        groups = np.array([name.partition(":")[0] for name in names]) == np.array(EXPLAINED)[:, None]
        return best, dict(zip(EXPLAINED, ranker.contributions(self.model, values, groups), strict=True))

    def _ranked(self, sources: Ints, rules: Rules, top: int) -> tuple[Pairs, list[str], Floats]:
        pairs, names, values = self.features.shortlisted(sources, rules, self.shortlist)
        best = best_allowed(with_values(pairs, ranker.predict(self.model, values)), sources, rules, top)
        return best, names, values.take(positions(pairs, best), axis=1)


def _learn(graph: Graph, settings: _Settings) -> Model:
    """A ranker trained on what came before the check must win it. The one that is kept has seen everything."""
    seed = settings.seed
    check = srw.training_split(graph, seed)
    sources = check.sources(settings.sources, seed)
    if len(sources) < srw.FEWEST_SOURCES:
        return _outcome(
            {}, {}, f"There are too few ties to learn from or to test on, so {SIMPLE[0]} is used."
        )
    marks = {name: _marks(METHODS.function(name)(check.before), check, sources) for name in SIMPLE}
    teacher = Teacher(graph, settings.columns, settings.shortlist, seed)
    earlier = teacher.examples(earlier_splits(check, seed), settings.sources * len(EARLIER))
    right = np.concatenate([np.empty(0, bool), *(part.right for part in earlier)])
    if min(right.sum(), (~right).sum()) < FEWEST_EXAMPLES:
        return _outcome(marks, {}, f"There is too little history to learn from, so {_best(marks)} is used.")
    # The later cuts come first, since a large graph leaves room for the features of only one cut at a time.
    people = teacher.draw(check, wanted := settings.sources * (1 + len(LATER)))
    later = teacher.examples(later_splits(graph, check.time), wanted - len(people))
    features = teacher.features(History(check.before))
    everything = [*earlier, teacher.describe(check, features, people), *later]
    # A fit has one thread, so the two run side by side.
    final, tried = parallel_map(lambda parts: ranker.fit(parts, seed), [everything, earlier])
    ranking = _Ranking(features, tried, settings.shortlist)
    marks = {"auto": _marks(ranking.predictor, check, sources), **marks}
    caveat = (
        "There are too few timestamps, so it was tried on ties hidden at random, which are easier to find."
    )
    if check.time is not None:
        caveat = ""
        notes.log.debug(f"{_best(marks)} did best on the ties that began after {day(check.time)}.")
    return (final if _best(marks) == "auto" else {}) | _outcome(marks, teacher.weights or {}, caveat)


def _outcome(marks: Mapping[str, Floats], weights: Mapping[str, float], caveat: str) -> Model:
    """The method that is chosen comes first among those checked."""
    chosen = _best(marks) if marks else SIMPLE[0]
    checked = sorted(marks, key=lambda name: name != chosen)
    return srw.as_model(weights) | {
        "chosen": np.array(chosen),
        "caveat": np.array(caveat),
        "checked": np.array(checked, str),
        "marks": np.array([marks[name] for name in checked]),
    }


def _marks(predictor: Predictor, split: Split, sources: Ints) -> Floats:
    hits, relevant = split.hits(sources, suggestions(predictor, sources, split.rules, 10), 10)
    return np.array([ndcg(hits, relevant, 10), recall(hits, relevant, 10), reciprocal_rank(hits)])


def _best(marks: Mapping[str, Floats]) -> str:
    return max(marks, key=lambda name: marks[name][0].mean())
