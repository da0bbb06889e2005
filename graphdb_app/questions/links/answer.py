"""Who will, or should, work together next."""

import hashlib
import json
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
from graphdb_app.base.models import remembered
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.base.wording import listing
from graphdb_app.catalogue.links import Links
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.evaluation.metrics import summary
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import has_left, listed, suggestible
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import Names, find
from graphdb_app.questions import checks
from graphdb_app.questions.answer import Answer, Ties
from graphdb_app.questions.links.reasons import Reasons, TypedReasons
from graphdb_app.questions.links.relations import Relation
from graphdb_app.questions.links.updating import Lists, Update

WORDED_AT_ONCE = 100_000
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
    details = {"method": method, **predictor.details}
    if predictor.check:
        details["backtest"] = _backtest(predictor.check, asked.seed)
    _report(details)

    top, changed = asked.top or graph.size, None
    if asked.person is not None or typed or not facts.storing:
        lists = _lists(predictor, reasons, rules, top, sources)
    else:
        update = Update(graph, rules, sources, details)
        lists, changed = update.apply(_lists(predictor, reasons, rules, top, update.due(predictor, top)))
    rows = _rows(graph, lists, reasons)
    if len(sources) and rows.empty and changed is None:
        notes.note(
            f"There is no one to suggest: everyone whom {method} can reach is a contact already or ruled out."
        )
    if typed:
        rows = rows.assign(relation=typed.type, adverse=typed.is_adverse)
    only = changed if asked.person is None else np.array([find(graph, asked.person)])
    stored = _stored(typed.stored_as if typed else "SUGGESTED", graph, lists, rows, only, changed is not None)
    source, target = (graph.nodes["name"].array.take(end) for end in lists.ends)
    return Answer(rows.assign(source_name=source, target_name=target), stored, details)


def prepare(facts: Facts) -> None:
    """Derive all that `links ID` reads."""
    graph, _ = _rules(facts.graph, facts.adverse)
    suggestible(facts.work)
    Reasons(graph)
    if check := METHODS.function(METHODS.default)(graph).check:
        _backtest(check, Links.seed)


def _lists(
    predictor: Predictor, reasons: Reasons | TypedReasons, rules: Rules, top: int, sources: Ints
) -> Lists:
    answer = partial(_explained, predictor, reasons, sources, rules, top)
    if min(top, len(sources)) > LONG_LIST:
        every = len(sources) // LONG_LIST
        size = BYTES_PER_ROW * every * answer(slice(None, None, every))[0].nnz
        memory.require(size, "A list that long for everyone", "Lower --top, or name one person.")
    pairs, evidence = zip(*in_batches(answer, len(sources), "Suggesting ties"), strict=True)
    return Lists(sources, sparse.vstack(pairs, format="csr"), np.concatenate(evidence))


def _explained(
    predictor: Predictor, reasons: Reasons | TypedReasons, sources: Ints, rules: Rules, top: int, part: slice
) -> tuple[Pairs, Ints]:
    pairs, drivers = predictor.explained(sources[part], rules, top)
    return pairs, reasons.facts(sources[part][row_numbers(pairs)], pairs.indices, drivers)


def _rows(graph: Graph, lists: Lists, reasons: Reasons | TypedReasons) -> pd.DataFrame:
    (source, target), ids = lists.ends, graph.nodes["id"].array
    words = parallel_map(
        lambda at: reasons.words(source[at], target[at], lists.evidence[at]),
        chunks(len(source), WORDED_AT_ONCE) or [slice(0)],
    )
    columns = {
        "source": ids.take(source),
        "target": ids.take(target),
        "rank": places(lists.pairs),
        "score": lists.pairs.data,
        "reason": pd.concat(words, ignore_index=True),
    }
    return pd.DataFrame(columns, copy=False)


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

    def derive() -> Rules:
        if graph.weighted:
            graph.check_weights()
        rules = kept_apart(rules_of(graph), graph, adverse)
        return replace(rules, open=takes_part(peaceful(graph, adverse)))

    rules = graph.once(("link rules", *adverse), derive)
    return peaceful(graph, adverse), replace(rules, open=rules.open & ~has_left(graph))


def _stored(
    type: str, graph: Graph, lists: Lists, rows: pd.DataFrame, only: Ints | None, continues: bool
) -> tuple[Ties, ...]:
    """A part for each pair of labels. With `only`, just the ties of those nodes are replaced."""
    codes, labels = graph.once("label codes", lambda: pd.factorize(graph.nodes["label"]))
    kinds = codes[lists.ends[0]] * len(labels) + codes[lists.ends[1]]
    # A source that has no rows now must still lose its old ones.
    present = np.flatnonzero(np.bincount(kinds))
    without = () if only is None else np.setdiff1d(codes[only], present // len(labels)) * (len(labels) + 1)
    parts = []
    for kind in (*present, *without):
        one, other = divmod(kind, len(labels))
        ids = None if only is None else tuple(graph.nodes["id"].iloc[only[codes[only] == one]].tolist())
        theirs = rows if (kinds == kind).all() else rows[kinds == kind]
        parts.append(Ties(type, labels[one], labels[other], theirs, ids, continues=continues))
    return tuple(parts) or (Ties(type, PERSON, PERSON, rows, () if continues else None, continues=continues),)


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
            kind = "people" if graph.labelled(PERSON).all() else "nodes"
            notes.note(f"No ties yet, so no suggestions: {loners:,} of {graph.size:,} {kind}.")
        return np.flatnonzero(rules.open)
    one = find(graph, person)
    if not rules.open[one]:
        why = "has no ties to start from" if not graph.connected[one] else "is not among the people compared"
        why = "has left" if has_left(graph)[one] else why
        notes.note(f"{graph.nodes['name'].iloc[one]} {why}, so there are no suggestions.")
    return np.array([one])[: int(rules.open[one])]


def _backtest(check: Mapping[str, Mapping[str, Floats]], seed: int) -> checks.Backtest:
    """The intervals take longer than the rest of an answer for one person, so they are kept like a model."""
    marks = hashlib.sha256(np.array([list(each.values()) for each in check.values()]).tobytes()).hexdigest()
    kept = remembered("links-backtest", (*check, marks, seed), lambda: checks.packed(summary(check, seed)))
    rows: checks.Backtest = json.loads(str(kept["backtest"]))
    return rows


def _report(details: Mapping[str, Any]) -> None:
    if weights := details.get("weights"):
        shown = ", ".join(f"{name} {weight:+.2f}" for name, weight in weights.items())
        notes.log.debug(f"What makes a tie lead to new ones here, per standard deviation: {shown}.")
    backtest = details.get("backtest", ())
    if checked := [row for row in backtest if row["metric"] == "ndcg@10"]:
        shown = ", ".join(f"{row['method']} {row['value']:.3f}" for row in checked)
        notes.log.debug(f"NDCG@10 on the latest part of this history: {shown}.")
    # Where a simple method won, the ranker is no "simple rule" to compare it with.
    told = [row for row in backtest if details["chosen"] in ("auto", row["method"])]
    checks.tell_trust(
        told, "{share} of a person's next new contacts were among their ten suggestions", "recall@10"
    )
