"""Link prediction by supervised random walks."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.embeddings.common import LIST
from graphdb_app.algorithms.links.candidates import SHORTLIST, Candidates, Reach, best_shortlisted
from graphdb_app.algorithms.links.edge_features import check_columns, edge_features, weighted_sum
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.losses import Loss
from graphdb_app.algorithms.links.pairs import Pairs, Predictor, Rules, Score, look_up
from graphdb_app.algorithms.links.push import each_alone, transitions, walks_from
from graphdb_app.algorithms.links.simple import RESTART, Count, Restart
from graphdb_app.algorithms.links.splits import Split, cut_at, first_meetings, hide_ties, time_when
from graphdb_app.algorithms.links.supervised import EFFORT, Lesson, Strength, Walk, strengths, train
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.base.models import Model, learned
from graphdb_app.graph.core import Graph

Columns = Annotated[tuple[str, ...], LIST]
FEWEST_SOURCES = 10
"""With fewer people who gain a tie, a split has too little to teach."""
HIDDEN = 0.2


def srw(
    graph: Graph,
    *,
    restart: Restart = RESTART,
    strength: Strength = "exponential",
    loss: Loss = "listwise",
    penalty: Annotated[float, Field(ge=0, allow_inf_nan=False)] = Walk.penalty,
    columns: Columns = (),
    candidates: Reach = "walk",
    shortlist: Count = SHORTLIST,
    sources: Count = 256,
    seed: int = 0,
) -> Predictor:
    """A restart walk whose edge strengths are learned from who linked to whom (Backstrom and Leskovec 2011)."""
    check_columns(graph, columns)
    walk = Walk(restart, strength, loss, penalty)

    def learn() -> Model:
        split = training_split(graph, seed)
        teaching = split.sources(sources, seed)
        if len(teaching) < FEWEST_SOURCES:
            return as_model({})
        earlier = History(split.before)
        features = edge_features(earlier, columns, near_end=strength == "logistic")
        lesson = lesson_of(split, earlier, Candidates(earlier, shortlist, candidates), teaching, features)
        return as_model(train([lesson], walk)) | {"by_hiding": np.array(split.time is None)}

    settings = walk, columns, candidates, shortlist, sources, seed
    model = learned("links-srw", settings, graph, learn, lambda old: "by_hiding" in old)
    if "by_hiding" not in model:
        notes.note("There are too few ties to learn from, so this is a plain restart walk.")
    elif model["by_hiding"]:
        notes.note("There are too few timestamps, so the walk learned from ties hidden at random.")
    weights = weights_of(model)

    def prepared() -> tuple[Pairs, Candidates]:
        history = History(graph)
        steps = walk_steps(history, columns, weights, strength).copy()
        steps.eliminate_zeros()
        return steps, Candidates(history, shortlist, candidates)

    steps, shortlisted = graph.once(
        ("srw", *weights.items(), columns, strength, shortlist, candidates), prepared
    )
    score = partial(_walked, steps, restart)
    suggest = partial(_reached, shortlisted, score)
    return Predictor(suggest, score, _rests_on(weights), details={"weights": weights})


def _walked(steps: Pairs, restart: float, sources: Ints, pairs: Pairs) -> Floats:
    return look_up(walks_from(steps, restart, EFFORT, sources), pairs)


def _reached(candidates: Candidates, score: Score, sources: Ints, rules: Rules, top: int) -> Pairs:
    best = best_shortlisted(candidates, score, sources, rules, top)
    best.eliminate_zeros()
    return best


def _rests_on(weights: Mapping[str, float]) -> tuple[str, ...]:
    """Paths first, then whatever else the walk has learned to prefer."""
    signs = {"their latest new ties": 1, "their recent new ties": 1, "their time since last active": -1}
    preferred = {
        "active": sum(sign * weights.get(name, 0) for name, sign in signs.items()),
        "team": weights.get("same team", 0),
    }
    return (
        "shared",
        *sorted((kind for kind in preferred if preferred[kind] > 0.1), key=lambda kind: -preferred[kind]),
    )


def training_split(graph: Graph, seed: int) -> Split:
    """The last fifth of the first meetings or, if those are too few, a fifth of the ties at random."""
    time = time_when(first_meetings(graph), 1 - HIDDEN)
    if (
        time is not None
        and len((split := cut_at(graph, time)).sources(FEWEST_SOURCES, seed)) == FEWEST_SOURCES
    ):
        return split
    return hide_ties(graph, HIDDEN, seed)


def lesson_of(
    split: Split, history: History, candidates: Candidates, sources: Ints, features: Mapping[str, Floats]
) -> Lesson:
    pairs = candidates(sources, split.rules)
    answers = with_values(pairs, 2 * look_up(split.new[sources], pairs) - 1)
    edges = history.ties
    if not history.walkable.all():
        edges = sparse.csr_array(with_values(edges, history.walkable), copy=True)
        edges.eliminate_zeros()
        features = {name: values[history.walkable] for name, values in features.items()}
    return Lesson(edges, features, each_alone(sources, history.size), answers)


def walk_steps(history: History, columns: Columns, weights: Mapping[str, float], strength: Strength) -> Pairs:
    """The learned walk's transitions, for each of `history.ties`: 0 for one that leads only the other way."""
    strong = strengths(weighted_sum(history, columns, weights, near_end=strength == "logistic"), strength)
    strong *= history.walkable
    return transitions(with_values(history.ties, strong))


def as_model(weights: Mapping[str, float]) -> Model:
    return {"names": np.array(list(weights), str), "weights": np.array(list(weights.values()))}


def weights_of(model: Model) -> dict[str, float]:
    """The weights by name, the strongest first."""
    order: Sequence[int] = np.argsort(-np.abs(model["weights"]), kind="stable").tolist()
    return {str(model["names"][at]): float(model["weights"][at]) for at in order}
