"""Who will, or should, work together next."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.links import METHODS, TYPED
from graphdb_app.algorithms.links.adverse import kept_apart, peaceful
from graphdb_app.algorithms.links.pairs import Pairs, Predictor, Rules, in_batches, rules_of, takes_part
from graphdb_app.algorithms.neural.relational import NEGATIVE
from graphdb_app.base import memory, notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import places, row_numbers
from graphdb_app.base.parallel import chunks
from graphdb_app.base.wording import listing
from graphdb_app.catalogue.links import Links
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.evaluation.metrics import summary
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import has_left, listed, suggestible
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import Names, find
from graphdb_app.questions.answer import Answer, Ties
from graphdb_app.questions.links.reasons import Reasons, TypedReasons
from graphdb_app.questions.links.relations import Relation

WORDED_AT_ONCE = 500_000
"""Every clause is written for each pair before the strongest are kept, which takes about 600 bytes a pair."""
LONG_LIST = 50
"""Beyond this many suggestions each, the size of the answer is first estimated from as many people."""
BYTES_PER_ROW = 800


def links(facts: Facts, asked: Links) -> Answer:
    """The `top` likeliest new ties of one person, or of everyone.

    `across` names a property, such as `team`, in which the two must differ. `among` limits who is suggested.
    Pairs with a relationship of an `adverse` type are not close, and are never suggested.
    With a `relation`, the ties are of that type, which may be an adverse one; `signed` makes one of negative weights.
    """
    graph, method = facts.graph, asked.method or METHODS.default
    bound = METHODS.bind(method, asked.settings, seed=asked.seed)
    typed = _relation(graph, asked.relation, method, facts.adverse, asked.signed)
    graph, rules = (typed.graph, typed.rules()) if typed else _rules(graph, facts.adverse)
    if asked.across is not None:
        rules = _across(graph, rules, asked.across)
    if typed:
        sources, rules = _starting(typed, rules, asked.person), replace(rules, open=rules.open & typed.ends)
    else:
        sources = _sources(graph, rules, asked.person)
    around = suggestible(facts.work) | ~graph.labelled(PERSON)
    rules = replace(rules, open=rules.open & around)
    if asked.person is None:
        sources = sources[around[sources]]
    if asked.among:
        rules = replace(rules, open=rules.open & listed(graph, asked.among))
    predictor = bound(graph).scorer.predictor(typed.type) if typed else bound(graph)
    reasons = TypedReasons(typed) if typed else Reasons(graph)
    answer = partial(_explained, predictor, reasons, sources, rules, asked.top or graph.size)
    if not 0 < asked.top <= LONG_LIST and len(sources) > LONG_LIST:
        every = len(sources) // LONG_LIST
        size = BYTES_PER_ROW * every * answer(slice(None, None, every))[0].nnz
        memory.require(size, "A list that long for everyone", "Lower --top, or name one person.")
    parts = in_batches(answer, len(sources), "Suggesting ties")
    pairs = sparse.vstack([pairs for pairs, _ in parts], format="csr")
    ends = sources[row_numbers(pairs)], pairs.indices
    evidence = np.concatenate([each for _, each in parts])
    details = {"method": method, **predictor.details}
    if predictor.check:
        details["backtest"] = summary(predictor.check, asked.seed).to_dict("records")
    del parts, predictor, answer  # gigabytes on a large graph, and the words need the room
    pieces = chunks(pairs.nnz, WORDED_AT_ONCE) or [slice(0)]
    words = pd.concat(
        [reasons.words(ends[0][at], ends[1][at], evidence[at]) for at in pieces], ignore_index=True
    )
    del reasons, evidence
    source, target = map(graph.describe, ends)
    rows = pd.DataFrame(
        {
            "source": source["id"],
            "target": target["id"],
            "rank": places(pairs),
            "score": pairs.data,
            "reason": words,
        }
    )
    if len(sources) and rows.empty:
        notes.note(
            f"There is no one to suggest: everyone whom {method} can reach is a contact already or ruled out."
        )

    _report(details)
    if typed:
        rows = rows.assign(relation=typed.type, adverse=typed.is_adverse)
    stored = _stored(
        typed.stored_as if typed else "SUGGESTED",
        graph,
        asked.person,
        rows,
        [source["label"], target["label"]],
    )
    named = rows.assign(source_name=source["name"], target_name=target["name"])
    return Answer(named, stored, details)


def _explained(
    predictor: Predictor, reasons: Reasons | TypedReasons, sources: Ints, rules: Rules, top: int, part: slice
) -> tuple[Pairs, Floats]:
    pairs, drivers = predictor.explained(sources[part], rules, top)
    return pairs, reasons.facts(sources[part][row_numbers(pairs)], pairs.indices, drivers)


def _relation(graph: Graph, name: str | None, method: str, adverse: Names, signed: bool) -> Relation | None:
    if name is None:
        if signed:
            raise InputError(f"--signed goes with --relation, such as --relation {NEGATIVE}.")
        return None
    if method != TYPED:
        raise InputError(
            f"Only {TYPED} predicts a --relation. To run {method} on one type alone, use --type."
        )
    relation = Relation.of(graph, name, adverse, signed)
    if relation.is_adverse:
        notes.note(
            f"{relation.type} is adverse: these pairs are at risk of friction. They are no introductions."
        )
    return relation


def _starting(relation: Relation, rules: Rules, person: str | None) -> Ints:
    graph = relation.graph
    if person is not None and not relation.starts[one := find(graph, person)]:
        name, label = graph.nodes.iloc[one][["name", "label"]]
        labels = listing(graph.nodes["label"][relation.starts].unique())
        raise InputError(f"{relation.type} leads from {labels} nodes, and {name} has the label {label}.")
    return _sources(graph, replace(rules, open=rules.open & relation.starts), person)


def _rules(graph: Graph, adverse: Names) -> tuple[Graph, Rules]:
    """The graph to learn from, in which an adverse pair has no tie, and who may be suggested to whom."""
    if graph.weighted:
        graph.check_weights()
    rules, graph = kept_apart(rules_of(graph), graph, adverse), peaceful(graph, adverse)
    return graph, replace(rules, open=takes_part(graph) & ~has_left(graph))


def _stored(
    type: str, graph: Graph, person: str | None, rows: pd.DataFrame, labels: list[pd.Series]
) -> tuple[Ties, ...]:
    """A part for each pair of labels. An answer for one person replaces only that person's ties."""
    asked = None if person is None else graph.nodes.iloc[find(graph, person)]
    label, only = (PERSON, None) if asked is None else (asked["label"], (asked["id"],))
    parts = tuple(Ties(type, one, other, part, only) for (one, other), part in rows.groupby(labels))
    return parts or (Ties(type, label, label, rows, only),)


def _across(graph: Graph, rules: Rules, across: str) -> Rules:
    if across not in graph.nodes:
        raise unknown("property", across, graph.nodes.columns)
    values = graph.nodes[across].explode().dropna().astype("str").str.casefold()
    values = values[rules.open[values.index]]
    codes, names = pd.factorize(values)
    if len(names) < 2:
        raise Unanswerable(f"No two people differ in {across!r}, so there is nothing to bridge.")
    groups = sparse.csr_array((np.ones(len(codes)), (values.index, codes)), shape=(graph.size, len(names)))
    placed = np.diff(groups.indptr) > 0
    if unplaced := int((rules.open & ~placed).sum()):
        notes.note(f"People with no {across} are left out: {unplaced:,}.")
    return replace(rules, open=rules.open & placed, groups=groups)


def _sources(graph: Graph, rules: Rules, person: str | None) -> Ints:
    if person is None:
        if loners := int((~graph.connected).sum()):
            notes.note(f"Nodes without edges are left out: {loners:,} of {graph.size:,}.")
        return np.flatnonzero(rules.open)
    one = find(graph, person)
    if not rules.open[one]:
        why = "has no ties to start from" if not graph.connected[one] else "is not among the people compared"
        why = "has left" if has_left(graph)[one] else why
        notes.note(f"{graph.nodes['name'].iloc[one]} {why}, so there are no suggestions.")
    return np.array([one])[: int(rules.open[one])]


def _report(details: Mapping[str, Any]) -> None:
    if weights := details.get("weights"):
        shown = ", ".join(f"{name} {weight:+.2f}" for name, weight in weights.items())
        notes.note(f"What makes a tie lead to new ones here, per standard deviation: {shown}.")
    if checked := [row for row in details.get("backtest", ()) if row["metric"] == "ndcg@10"]:
        shown = ", ".join(f"{row['method']} {row['value']:.3f}" for row in checked)
        notes.note(f"NDCG@10 on the latest part of this history: {shown}.")
