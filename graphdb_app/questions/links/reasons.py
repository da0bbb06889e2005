"""Why a tie is suggested, in plain words.

A method says which kinds of fact drove each score: `shared` contacts or longer chains, how `active` the other
person has been lately, how well `known` they are, being in the same `team`, a tie the other way that awaits a
`reply`, and being `placed` alike by an embedding. A reason gives the strongest.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.adverse import peaceful
from graphdb_app.algorithms.links.history import LASTING, History, alike
from graphdb_app.algorithms.links.pairs import structure
from graphdb_app.algorithms.links.push import transitions
from graphdb_app.base import wording
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.base.times import DAY, day
from graphdb_app.graph.core import PERSON, Graph, pair_keys
from graphdb_app.questions.links.relations import Relation

KINDS = ("shared", "active", "known", "team", "reply", "placed")
CLAUSES = 2
WORTH_ADDING = 0.15
"""A further fact is told only if it raised the score this much, in log-odds."""
LATELY = 0.15
"""As a share of the history."""
CHAINS_TRIED = 30
"""A chain of three steps is looked for from this many of a person's strongest contacts."""


class Reasons:
    """`facts` is numeric work for a batch of pairs; `words` then writes out many batches at once."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.history = graph, History(graph)
        history = self.history
        closeness = np.log1p(history.contact(LASTING))
        self.steps = transitions(with_values(history.ties, closeness))
        self.closest = history.far[np.argsort(history.near - self.steps.data / 2, kind="stable")].astype(
            np.int32
        )
        """Each person's contacts, the closest first."""
        self.one_way = pair_keys(history.near, history.far, True)[~history.walkable]
        self.noun, self.verb = (
            ("contact", "know") if graph.labelled(PERSON).all() else ("neighbour", "are tied to")
        )
        self.team = history.codes("team")

    def facts(self, source: Ints, target: Ints, drivers: Mapping[str, Floats]) -> Floats:
        """A row per pair: the number of shared contacts, two go-betweens (or -1), and the drivers."""
        ends = (source.astype(np.int32), target.astype(np.int32))
        between = _go_betweens(*structure(self.steps), self.steps.data, self.closest, *ends)
        return np.column_stack([between, *(drivers.get(kind, np.zeros(len(source))) for kind in KINDS)])

    def words(self, source: Ints, target: Ints, facts: Floats) -> pd.Series:
        names = self.graph.nodes["name"]
        clauses = [
            self._shared(*facts[:, :3].astype(np.int64).T),
            _take(self._active, target),
            _take(names + " has " + _counted(self.history.degree, self.noun), target),
            _only(alike(self.team, source, target), "both are in " + _take(self._team_names, target)),
            _only(
                np.isin(pair_keys(source, target, True), self.one_way),
                _take(names + " has already been in touch", target),
            ),
            _only(facts[:, -1] > 0, _take(names + " has a matching place in the network", target)),
        ]
        told = np.column_stack([clause != "" for clause in clauses])
        force = np.where(told, facts[:, 3:], -np.inf)
        # Where nothing raised the score, the first fact that there is to tell stands in.
        order = np.argsort(-np.where(force > 0, force, np.where(told, 0, -1)), axis=1, kind="stable")
        everything, rows = pd.concat(clauses, ignore_index=True), np.arange(len(source))
        reason = _take(everything, order[:, 0] * len(rows) + rows)
        for kind in order.T[1:CLAUSES]:
            reason += _only(
                force[rows, kind] > WORTH_ADDING, "; " + _take(everything, kind * len(rows) + rows)
            )
        return reason

    @cached_property
    def _active(self) -> pd.Series:
        history, names = self.history, self.graph.nodes["name"]
        if not history.dated:
            return _only(np.zeros(history.size, bool), names)
        first = history.time[(history.age <= LATELY) & np.isfinite(history.time)].min()
        # From the start of that day, so that the counts are true of the date that is shown.
        since = day(first)
        earlier = history.by_tie((history.time < first - first % DAY).astype(float)) > 0
        lately = history.by_tie((history.time >= first - first % DAY).astype(float)) > 0
        new, seen = (history.by_node(ties.astype(float)).astype(int) for ties in (~earlier, lately))
        did = (" has made " + _counted(new, "new tie")).where(
            new > 0, " has dealt with " + _counted(seen, self.noun)
        )
        return _only(seen > 0, names + did + f" since {since}")

    @cached_property
    def _team_names(self) -> pd.Series:
        team = self.graph.nodes.get("team", self.graph.nodes["name"])
        return (
            team.explode().dropna().astype("str").groupby(level=0).first().reindex(team.index, fill_value="")
        )

    def _shared(self, count: Ints, first: Ints, second: Ints) -> pd.Series:
        one, other = _take(self.graph.nodes["name"], first), _take(self.graph.nodes["name"], second)
        few = f"both {self.verb} " + one + _only(count == 2, " and " + other)
        many = _counted(count, f"shared {self.noun}") + ", above all " + one + " and " + other
        chain = _only(first >= 0, "connected through " + one + ", then " + other)
        return many.where(count > 2, few).where(count > 0, chain)


class TypedReasons:
    """The facts about a pair that bear on one type of tie. They are evidence, not a reading of the network."""

    def __init__(self, relation: Relation) -> None:
        self.relation, self.graph = relation, relation.graph
        self.received = relation.ties.T.tocsr()
        contacts = History(peaceful(self.graph, relation.adverse)).ties
        self.lists = sparse.vstack([contacts, self.received], format="csr").sorted_indices()
        """Each node's contacts, and then for each node those who have such a tie with it."""

    def facts(self, source: Ints, target: Ints, drivers: Mapping[str, Floats]) -> Floats:
        """A row per pair: how many contacts of the source have such a tie with the target, and one of them."""
        return np.asarray(
            _shared_by(*structure(self.lists), self.lists.data, source, target + self.graph.size)
        )

    def words(self, source: Ints, target: Ints, facts: Floats) -> pd.Series:
        graph, (count, via) = self.graph, facts.astype(np.int64).T
        one, other, contact = (_take(graph.nodes["name"], nodes) for nodes in (source, target, via))
        noun = "contact" if graph.labelled(PERSON)[self.relation.starts].all() else "neighbour"
        several = _counted(count, noun) + " of " + one + " have one with " + other + ", such as " + contact
        single = contact + f", a {noun} of " + one + ", has one with " + other
        received = np.diff(self.received.indptr)[target]
        clauses = [
            _only(count > 0, several.where(count > 1, single)),
            self._already(source, target),
            _only(received > count, other + " has " + _counted(received, "such tie")),
        ]
        first, second, third = (_only(clause != "", "; " + clause) for clause in clauses)
        told = (first + second + third).str.removeprefix("; ")
        kind = ("risk of an adverse " if self.relation.is_adverse else "likely ") + self.relation.type
        return f"{kind} tie: " + told.where(told != "", other + " has a matching place in the network")

    def _already(self, source: Ints, target: Ints) -> pd.Series:
        """The type of the heaviest event that the pair has, either way."""
        events = self.graph.events.assign(pair=pair_keys(self.graph.source, self.graph.target, False))
        pairs = pair_keys(source, target, False)
        theirs = events[events["pair"].isin(pairs) & (events["weight"] != 0)]
        heaviest = theirs.sort_values(["weight", "type"], ascending=False).drop_duplicates("pair")
        types = heaviest.set_index("pair")["type"].astype("str").reindex(pairs).reset_index(drop=True)
        return ("already tied by " + types).fillna("")


def _counted(counts: Ints, noun: str) -> pd.Series:
    distinct, which = np.unique(counts, return_inverse=True)
    return _take(pd.Series([wording.count(n, noun) for n in distinct], dtype="str"), which)


def _take(texts: pd.Series, positions: Ints) -> pd.Series:
    return pd.Series(texts.array.take(positions), dtype="str")


def _only(where: Bools, texts: pd.Series) -> pd.Series:
    return texts.where(where, "")


@njit(cache=True, nogil=True)
def _go_betweens(starts: Any, contacts: Any, steps: Any, closest: Any, sources: Any, targets: Any) -> Any:
    found = np.zeros((len(sources), 3))
    for row in range(len(sources)):
        source, target = sources[row], targets[row]
        count, first, second = _in_common(starts, contacts, steps, source, target)
        for at in range(starts[source], min(starts[source + 1], starts[source] + CHAINS_TRIED)):
            if first < 0 and closest[at] != target:
                second = _in_common(starts, contacts, steps, closest[at], target)[1]
                first = closest[at] if second >= 0 else -1
        found[row, 0], found[row, 1], found[row, 2] = count, first, second
    return found


@njit(cache=True, nogil=True)
def _shared_by(starts: Any, members: Any, values: Any, ones: Any, others: Any) -> Any:
    found = np.zeros((len(ones), 2))
    for row in range(len(ones)):
        found[row, 0], found[row, 1], _ = _in_common(starts, members, values, ones[row], others[row])
    return found


@njit(cache=True, nogil=True)
def _in_common(starts: Any, contacts: Any, steps: Any, one: Any, other: Any) -> Any:
    """How many contacts the two share, and the two of those who matter most to both."""
    if starts[one + 1] - starts[one] > starts[other + 1] - starts[other]:
        one, other = other, one
    count, first, second, best, next_best = 0, -1, -1, -1.0, -1.0
    for at in range(starts[one], starts[one + 1]):
        place, beyond = starts[other], starts[other + 1]
        while beyond - place > 1:
            middle = (place + beyond) // 2
            place, beyond = (middle, beyond) if contacts[middle] <= contacts[at] else (place, middle)
        if contacts[place] == contacts[at]:
            count += 1
            strength = steps[at] * steps[place]
            if strength > best:
                first, second, best, next_best = contacts[at], first, strength, best
            elif strength > next_best:
                second, next_best = contacts[at], strength
    return count, first, second
