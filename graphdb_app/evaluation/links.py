"""How link methods would have done: on the ties that came after a cut in time, or on ties hidden at random."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.algorithms.links import METHODS
from graphdb_app.algorithms.links.adverse import kept_apart, peaceful
from graphdb_app.algorithms.links.embedded import embedded
from graphdb_app.algorithms.links.pairs import (
    Pairs,
    Predictor,
    Rules,
    best_allowed,
    in_batches,
    look_up,
    suggestions,
    ties,
)
from graphdb_app.algorithms.links.splits import Split, cut_at, first_meetings, hide_ties, strangers, time_when
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints, pooled
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.matrices import with_values
from graphdb_app.base.methods import checked
from graphdb_app.base.times import Moment, day, to_seconds
from graphdb_app.catalogue.links import EvaluateLinks
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.contenders import Contenders, Outside
from graphdb_app.evaluation.grid import variants
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph

Contender = Callable[..., Callable[[Graph], Predictor]]
"""From a `seed` to a method."""

BASELINES = ("adamic-adar", "rwr", "popularity")
MET = 0.8
"""By default the cut falls where this share of the pairs have first met."""
HIDDEN = 0.2
DEPTH = 100
"""MRR and MAP look this far down each person's list."""
PEOPLE = 5000
"""A larger graph is judged on a random sample of this many people."""
NEARBY = 300
"""The two-hop AUC takes a random sample of this many people, and of this many contacts of their contacts."""


def evaluate_links(facts: Facts, asked: EvaluateLinks) -> pd.DataFrame:
    """`method,metric,value,low,high` for the methods, any outside `vectors`, and the baselines.

    A setting with several values tries each. The baselines always also run with their defaults.
    As in `links`, a pair with a tie of an `adverse` type is no tie to learn from or to find, and is not suggested.
    """
    graph, settings, seed = facts.graph, asked.settings, asked.seed
    if graph.weighted:
        graph.check_weights()
    settings, contenders = dict(settings or {}), dict[str, Contender]()
    if asked.vectors:
        graph, contenders = _outside(graph, asked.vectors, settings.get("operator", "hadamard"))
        if not any(map(METHODS.embeds, asked.methods)):
            settings.pop("operator", None)
    ours = variants(METHODS, asked.methods or (() if asked.vectors else (METHODS.default, "srw")), settings)
    ours += [each for each in variants(METHODS, BASELINES) if each not in ours]
    contenders |= {each.name: partial(METHODS.bind, each.method, each.settings) for each in ours}
    latest: dict[int, _Exam] = {}

    def exam(turn: int) -> _Exam:
        """Only one is held at a time, here and on each worker."""
        if (found := latest.get(turn)) is None:
            latest.clear()
            split = _split(peaceful(graph, facts.adverse), asked.cut, asked.hide, turn)
            then = graph.until(split.time) if facts.adverse and split.time is not None else graph
            found = latest[turn] = _Exam(split, kept_apart(split.rules, then, facts.adverse), turn)
        return found

    def marks(fold: tuple[int, str]) -> dict[str, Floats]:
        turn, name = fold
        sat = exam(turn)
        return sat.marks(contenders[name](seed=turn)(sat.split.before))

    notes.note(tested_on := _described(exam(seed).split))
    results = list(cluster_map(marks, product(range(seed, seed + asked.repeats), contenders), map))
    by_method = {name: pooled(results[at :: len(contenders)]) for at, name in enumerate(contenders)}
    table = metrics.summary(by_method, seed)
    used = {each.name: METHODS.options(each.method) | each.settings for each in ours}
    table.attrs = {"tested_on": tested_on, "repeats": asked.repeats, "seed": seed, "settings": used}
    return table


def _outside(graph: Graph, vectors: Outside, operators: Any) -> tuple[Graph, dict[str, Contender]]:
    """The graph over the nodes that every set has a vector for, and a method for each set and operator."""
    notes.warn("Outside vectors are judged fairly only if they were made without the ties that are tested.")
    given, methods = Contenders.of(graph, (), None, vectors, 0), dict[str, Contender]()
    for operator in operators.split(",") if isinstance(operators, str) else operators:
        chosen = checked(embedded, {"operator": operator.strip()}, "vectors")
        for name, placed in given.outside.items():
            embed = partial(lambda kept, graph: kept, placed[given.shared])
            methods[f"{name} operator={chosen['operator']}"] = partial(
                partial, embedded, embed=embed, **chosen
            )
    return graph.with_nodes(given.shared), methods


def check_split(graph: Graph, cut: Moment | None, hide: float | None) -> None:
    if cut is not None and hide is not None:
        raise InputError("Give either --cut or --hide, not both.")
    if cut is not None and graph.span is None:
        raise InputError("Nothing in this graph is dated, so it cannot be cut in time. Use --hide instead.")


def _split(graph: Graph, cut: Moment | None, hide: float | None, seed: int) -> Split:
    check_split(graph, cut, hide)
    if hide is None:
        time = time_when(first_meetings(graph), MET) if cut is None else to_seconds(cut, end_of_day=True)
        if time is not None and (split := cut_at(graph, time)).new.nnz:
            return split
        if cut is not None:
            raise Unanswerable(
                f"No two people who were known by {cut} met after it. The graph has {graph.summary()}."
            )
        notes.note("The timestamps are too few for a cut in time.")
    split = hide_ties(graph, hide or HIDDEN, seed)
    if not split.new.nnz:
        raise Unanswerable("There is nothing to test on: no tie can be hidden without cutting someone off.")
    return split


def _described(split: Split) -> str:
    count = split.new.nnz // (1 if split.before.directed else 2)
    if split.time is None:
        return f"Ties to find: {count:,} hidden at random, which are easier to find than future ones."
    return f"Ties to find: {count:,} that began after {day(split.time)} between people known by then."


class _Exam:
    """The same people and pairs for every method. Sets of pairs hold 1 for a new tie and -1 for no tie."""

    def __init__(self, split: Split, rules: Rules, seed: int) -> None:
        self.split, self.rules, self.sources = split, rules, split.sources(PEOPLE, seed)
        random, everyone = np.random.default_rng(seed), np.flatnonzero(rules.open)
        self.sample = np.sort(random.permutation(everyone)[:PEOPLE])
        new = split.new[self.sample]
        self.balanced = new - strangers(
            self.sample, everyone, rules.barred[self.sample] + new, new.nnz, random
        )
        self.few, tied = split.sources(NEARBY, seed), ties(split.before)
        nearby = (tied[self.few] @ tied).sorted_indices()
        nearby = best_allowed(with_values(nearby, random.random(nearby.nnz)), self.few, rules, NEARBY)
        self.nearby = with_values(nearby, 2 * look_up(split.new[self.few], nearby) - 1)

    def marks(self, predictor: Predictor) -> dict[str, Floats]:
        ranked = suggestions(predictor, self.sources, self.rules, DEPTH)
        hits, relevant = self.split.hits(self.sources, ranked, DEPTH)
        by_person = zip(
            *(
                np.split(values, self.nearby.indptr[1:-1])
                for values in (scores_of(predictor, self.few, self.nearby), self.nearby.data)
            ),
            strict=True,
        )
        marks = {
            "ndcg@10": metrics.ndcg(hits, relevant, 10),
            "recall@10": metrics.recall(hits, relevant, 10),
            "mrr": metrics.reciprocal_rank(hits),
            "precision@10": metrics.precision(hits, 10),
            "precision@20": metrics.precision(hits, 20),
            "map": metrics.average_precision(hits, relevant),
            "auc": _outranked(scores_of(predictor, self.sample, self.balanced), self.balanced.data),
            "two-hop-auc": np.array(
                [each.mean() for person in by_person if len(each := _outranked(*person))]
            ),
        }
        return {metric: values for metric, values in marks.items() if len(values)}


def scores_of(predictor: Predictor, sources: Ints, pairs: Pairs) -> Floats:
    return np.concatenate(
        in_batches(lambda part: predictor.score(sources[part], pairs[part]), len(sources), "Scoring pairs")
    )


def _outranked(scores: Floats, truth: Floats) -> Floats:
    return metrics.share_outranked(scores[truth > 0], scores[truth < 0]) if (truth < 0).any() else np.empty(0)
