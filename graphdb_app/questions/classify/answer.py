"""Fill in a missing property: a class with its probability, or a number with its range."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.algorithms.classifiers import METHODS
from graphdb_app.algorithms.classifiers.evidence import ESTIMATORS
from graphdb_app.algorithms.classifiers.stacking import as_rows
from graphdb_app.algorithms.neural import ENCODERS
from graphdb_app.algorithms.staffing.vectors import has_stored
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.models import Model, NetworkRequest, remembered, saved_network
from graphdb_app.base.wording import count
from graphdb_app.catalogue.staffing import Classify, EvaluateClassify
from graphdb_app.errors import InputError
from graphdb_app.evaluation import classify as testing
from graphdb_app.evaluation.grid import variants
from graphdb_app.evaluation.labels import Split
from graphdb_app.facts.closeness import check_adverse, friendly, is_adverse
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.graph.lookup import Names, find_all
from graphdb_app.questions import checks
from graphdb_app.questions.answer import Answer, NodeValues, Stored, best
from graphdb_app.questions.classify.methods import (
    BASELINE,
    BLIND,
    Predict,
    compared,
    on_split,
    predictor,
    rounds_of,
)
from graphdb_app.questions.classify.per_group import Memberships
from graphdb_app.questions.classify.reasons import reasons
from graphdb_app.questions.classify.targets import Kind, Target, target_of

FEW = 20
ENOUGH_FOR_A_NETWORK = 200
"""Hidden values to calibrate it on. Every further round would be a whole training."""


def classify(facts: Facts, asked: Classify) -> Answer:
    graph, method, per, seed = facts.graph, asked.method, asked.per, asked.seed
    aim, members = _aim(
        graph, asked.target, asked.kind, per, facts.adverse, facts.unweighted, method in ENCODERS
    )
    predict = predictor(aim, method, asked.settings, seed)
    if method == "embedding" and not has_stored(aim.graph):
        notes.note("No stored embedding can be used, so one is made for this answer.")

    def learn() -> Model:
        """What is kept is the outcome, since a model of this kind serves only the graph that it was made for."""
        return _outcome(
            aim, method, predict(aim.values), _tested(aim, method, predict, seed, testing.ENOUGH_TESTED)
        )

    if method in ENCODERS:
        model = _by_network(
            aim,
            method,
            asked.settings,
            seed,
            predict,
            (per and per.casefold(), sorted(facts.adverse), facts.unweighted),
        )
    else:
        inputs = (
            graph.digest,
            aim.graph.digest,
            graph.as_of,
            aim.name,
            asked.kind,
            per,
            method,
            asked.settings,
            seed,
        )
        model = remembered("classify", inputs, learn)
    details = {"method": method, **_reported(aim, model, members)}

    nodes = model["node"]
    rows = aim.graph.describe(nodes, **_columns(aim, model), reason=pd.array(model["reason"], "str"))
    if members:
        rows[members.column] = members.group_of(nodes)
    if asked.among:
        named = graph.nodes.iloc[_named(graph, asked.among)]
        rows = rows.merge(named[["label", "id"]])
    stored, total = _stored(aim, rows, members, asked.property), len(rows)
    rows = best(rows, asked.top, by="probability" if aim.classes else "value")
    if len(rows) < total:
        notes.note(f"Showing {len(rows):,} of {total:,}; --top 0 gives them all.")
    first = ["id", "name", "value", "probability"]
    return Answer(rows[[*first, *rows.columns.drop(first)]], (stored,), details)


def evaluate_classify(facts: Facts, asked: EvaluateClassify) -> pd.DataFrame:
    """Each method on the same splits: all but a `labelled` share hidden, or as the data's own `split` says."""
    graph, seed = facts.graph, asked.seed
    if asked.per and asked.split:
        raise InputError("Give either --per or --split, not both.")
    ours = {
        each.name: (each.method, each.settings)
        for each in variants(METHODS, asked.methods or ESTIMATORS, asked.settings)
    }
    ours.setdefault(BASELINE, (BASELINE, {}))
    aim, members = _aim(
        graph,
        asked.target,
        asked.kind,
        asked.per,
        facts.adverse,
        facts.unweighted,
        bool({*asked.methods} & {*ENCODERS}),
    )
    if asked.split:
        given = Split.of(graph, ~np.isnan(aim.values))
        rounds = [np.random.default_rng(seed).permutation(np.flatnonzero(given.test))]
        ours[BLIND] = BLIND, {}
        predictors = {
            name: on_split(aim, given, method, chosen, seed) for name, (method, chosen) in ours.items()
        }
        notes.note(
            f"Predicting {aim.name} for the test nodes, from {count(given.train.sum(), 'training node')}."
        )
    else:
        rounds = rounds_of(aim, seed, asked.labelled)
        predictors = {name: predictor(aim, *how, seed) for name, how in ours.items()}
        shown = "the groups" if members else "its known values"
        notes.note(
            f"Predicting {aim.name} from {asked.labelled:.0%} of {shown}, in {count(len(rounds), 'split')}."
        )
    return compared(aim, predictors, rounds, seed)[0]


def _aim(
    graph: Graph,
    target: str,
    kind: Kind | None,
    per: str | None,
    adverse: Names,
    unweighted: bool,
    several: bool,
) -> tuple[Target, Memberships | None]:
    check_adverse(graph, adverse)
    graph = friendly(graph, is_adverse(graph, adverse), unweighted)
    if per is None:
        return target_of(graph, target, kind, several), None
    members = Memberships.of(graph, per, target)
    return replace(target_of(members.graph, target, kind, several=True), original=members.original), members


def _tested(aim: Target, method: str, predict: Predict, seed: int, enough: int) -> Model:
    """The backtest, and the `rule` that it gives for how sure to be."""
    predictors = {method: predict, BASELINE: predictor(aim, BASELINE, None, seed)}
    rows, tested = compared(aim, predictors, rounds_of(aim, seed, enough=enough), seed)
    fit = (
        testing.margins if not aim.classes else testing.temperature if aim.sets is None else testing.set_rule
    )
    return {"rule": np.array(fit(tested[method])), **checks.packed(rows)}


def _outcome(aim: Target, method: str, said: Floats, tested: Model) -> Model:
    nodes, said, rule = np.flatnonzero(aim.missing), said[aim.missing], tested["rule"]
    outcome: Model
    if not aim.classes:
        outcome = {"value": said, "low": said + rule[0], "high": said + rule[1]}
    elif aim.sets is None:
        said = testing.tempered(float(rule), said)
        outcome = {"value": said.argmax(axis=1), "probability": said.max(axis=1)}
    else:
        said, given = testing.chosen(rule, said)
        rows, classes = given.nonzero()
        nodes, outcome = nodes[rows], {"value": classes, "probability": said[given]}
    told = np.array(reasons(aim, method, nodes, outcome["value"]), str)
    return {**outcome, "node": nodes, "reason": told, "backtest": tested["backtest"]}


def _by_network(
    aim: Target, method: str, settings: Mapping[str, Any] | None, seed: int, predict: Predict, context: object
) -> Model:
    """What is saved is the network with its backtest, so that a sync can apply it to newcomers."""
    from graphdb_app.algorithms.classifiers.neural import options_for
    from graphdb_app.algorithms.neural import saving, supervised

    options = options_for(method, METHODS.bind(method, settings, seed=seed).keywords)
    known, names = aim.known(aim.values), json.dumps([aim.classes, aim.sets is None])

    def data() -> str:
        classes = np.concatenate(as_rows(known).nonzero()).astype(np.int64)
        return hashlib.sha256(f"{aim.graph.digest} {names}".encode() + classes.tobytes()).hexdigest()

    def train() -> Model:
        tested = _tested(aim, method, predict, seed, ENOUGH_FOR_A_NETWORK)
        return {**supervised.fit(aim.graph, known, options), **tested, "names": np.array(names)}

    def suits(model: Model) -> bool:
        return str(model["names"]) == names and saving.encoding_of(model).applies_to(aim.graph)

    key = repr((aim.name, context, replace(options, device="cpu")))
    model = saved_network(
        NetworkRequest("classify", key, data, int((~np.isnan(aim.values)).sum()), suits), train
    )
    notes.note(model["training"].item())
    return _outcome(aim, method, supervised.probabilities(model, aim.graph, options), model)


def _reported(aim: Target, model: Model, members: Memberships | None) -> dict[str, Any]:
    known, hidden = (
        int((~np.isnan(aim.values)).sum()),
        "values in unseen groups" if members else "hidden values",
    )
    if not aim.classes:
        metric, what = "absolute-error", f"Mean error on {hidden}"
    elif aim.sets is None:
        metric, what = "accuracy", f"Share of {hidden} guessed right"
    else:
        metric, what = "micro-f1", f"Micro-F1 on {hidden}"
    backtest = checks.reported(model, metric, f"{what}, with {aim.name} known for {count(known, 'node')}")
    if known < FEW:
        notes.warn(f"{aim.name} is known for only {known} nodes, so these are rough guesses.")
    if not aim.missing.any():
        notes.note(f"No node lacks its {aim.name}, so there is nothing to fill in.")
    return {"known": known, "backtest": backtest}


def _stored(aim: Target, rows: pd.DataFrame, members: Memberships | None, property: str | None) -> Stored:
    if members and members.groups.are_nodes:
        return members.as_ties(property or f"PREDICTED_{aim.name.upper()}", rows)
    name, extras = property or f"predicted_{aim.name}", ["probability"] if aim.classes else ["low", "high"]
    stored = rows[["label", "id", "value", *extras]]
    if aim.sets is not None:  # lists, the likeliest first
        stored = best(stored, 0, "probability").groupby(["label", "id"], as_index=False).agg(list)
    return NodeValues(stored.set_axis(["label", "id", name, *(f"{name}_{each}" for each in extras)], axis=1))


def _columns(aim: Target, model: Model) -> dict[str, Any]:
    if aim.classes:
        return {"value": pd.array(aim.classes, "str")[model["value"]], "probability": model["probability"]}
    return {"probability": testing.COVERAGE} | {
        name: aim.numbers(model[name]) for name in ("value", "low", "high")
    }


def _named(graph: Graph, among: Sequence[str]) -> Ints:
    by_id = graph.nodes.index[graph.nodes["id"].isin(among)]
    return np.union1d(by_id, find_all(graph, sorted(set(among) - set(graph.nodes["id"][by_id]))))
