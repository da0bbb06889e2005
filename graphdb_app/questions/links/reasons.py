"""Why a tie is suggested, in plain words.

A method says which kinds of fact drove each score: `shared` contacts or longer chains, how `active` the other
person has been lately, how well `known` they are, being in the same `team`, a tie the other way that awaits a
`reply`, and being `placed` alike by an embedding. A reason gives the strongest.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.adverse import peaceful
from graphdb_app.algorithms.links.history import LASTING, History, alike
from graphdb_app.algorithms.links.pairs import structure
from graphdb_app.base import wording
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.base.times import DAY, day
from graphdb_app.graph.core import PERSON, Graph, pair_keys
from graphdb_app.graph.people import unfolded
from graphdb_app.questions.links.relations import Relation

KINDS = ("shared", "active", "known", "team", "reply", "placed")
WORTH_ADDING = 0.15
"""A second fact is told only if it raised the score this much, in log-odds."""
LATELY = 0.15
"""As a share of the history."""
CHAINS_TRIED = 30
"""A chain of three steps is looked for from this many of a person's strongest contacts."""


class _Known:
    """What reasons can tell of each node and tie. It is kept with the graph."""

    def __init__(self, graph: Graph) -> None:
        history = History(graph)
        self.ties = with_values(history.ties, history.steps(np.log1p(history.contact(LASTING))))
        """How much each tie matters to its near end."""
        self.one_way = pair_keys(history.near[~history.walkable], history.far[~history.walkable], True)
        self.are_people = bool(graph.labelled(PERSON).all())
        self.team, self.team_names = history.codes("team"), team_names(graph)
        self.since, self.new, self.seen = "", np.zeros(graph.size, np.int32), np.zeros(graph.size, np.int32)
        """A date, and for each node the ties that it has made and the contacts that it has dealt with since."""
        if history.dated:
            first = history.time[(history.age <= LATELY) & np.isfinite(history.time)].min()
            # From the start of that day, so that the counts are true of the date that is shown.
            self.since, lately = day(first), history.time >= first - first % DAY
            self.new[:] = history.by_node(history.by_pair(~lately) == 0)
            self.seen[:] = history.by_node(history.by_pair(lately) > 0)


class Reasons:
    """`facts` is numeric work for a batch of pairs; `words` then writes out many batches at once."""

    def __init__(self, graph: Graph) -> None:
        self.nodes, self.known = graph.nodes, graph.once("link reasons", lambda: _Known(graph))
        self.noun, self.verb = ("contact", "know") if self.known.are_people else ("neighbour", "are tied to")

    def facts(self, source: Ints, target: Ints, drivers: Mapping[str, Floats]) -> Ints:
        """A row per pair: the number of shared contacts, two go-betweens, and the kinds to tell; -1 for none."""
        known, rows = self.known, np.arange(len(source))
        between = _go_betweens(
            *structure(known.ties), known.ties.data, source.astype(np.int32), target.astype(np.int32)
        )
        force = np.column_stack([drivers.get(kind, np.zeros(len(rows))) for kind in KINDS])
        asked = pair_keys(source, target, True)
        true = {
            "shared": between[:, 1] >= 0,
            "active": known.seen[target] > 0,
            "known": np.ones(len(rows), bool),
            "team": alike(known.team, source, target),
            "reply": np.searchsorted(known.one_way, asked) < np.searchsorted(known.one_way, asked, "right"),
            "placed": force[:, KINDS.index("placed")] > 0,
        }
        # Where nothing raised the score, the first fact that there is to tell stands in.
        force = np.where(np.column_stack([true[kind] for kind in KINDS]), np.maximum(force, 0), -1)
        first = force.argmax(axis=1)
        force[rows, first] = -1
        second = np.where(force.max(axis=1) > WORTH_ADDING, force.argmax(axis=1), -1)
        return np.column_stack([between, first, second]).astype(np.int32)

    def words(self, source: Ints, target: Ints, facts: Ints) -> pd.Series:
        """Only the clauses that are told are written."""
        clauses, places, written = [pd.Series([""], dtype="str")], np.zeros((len(target), 2), int), 1
        for number, kind in enumerate(KINDS):
            rows, columns = np.nonzero(facts[:, 3:] == number)
            if len(rows):
                clauses.append(self._clause(kind, target[rows], facts[rows]))
                places[rows, columns] = written + np.arange(len(rows))
                written += len(rows)
        every = pd.concat(clauses, ignore_index=True)
        first, second = (_take(every, at) for at in places.T)
        return _joined(first, _take(pd.Series(["", "; "], dtype="str"), np.sign(places[:, 1])), second)

    def _clause(self, kind: str, target: Ints, facts: Ints) -> pd.Series:
        known = self.known
        if kind == "shared":
            return self._shared(*facts[:, :3].T)
        if kind == "team":
            return _joined("both are in ", _take(known.team_names, target))
        name = _take(self.nodes["name"], target)
        if kind == "active":
            new, seen = known.new[target], known.seen[target]
            made = _counted(new, "new tie", " has made {} since " + known.since)
            dealt = _counted(seen, self.noun, " has dealt with {} since " + known.since)
            return _joined(name, made.where(new > 0, dealt))
        if kind == "known":
            starts = known.ties.indptr
            return _joined(name, _counted(starts[target + 1] - starts[target], self.noun, " has {}"))
        return _joined(
            name, " has already been in touch" if kind == "reply" else " has a matching place in the network"
        )

    def _shared(self, count: Ints, first: Ints, second: Ints) -> pd.Series:
        distinct, which = np.unique(count, return_inverse=True)
        few = ["connected through ", f"both {self.verb} ", f"both {self.verb} "]
        openings = [
            few[n] if n < 3 else f"{wording.count(n, f'shared {self.noun}')}, such as " for n in distinct
        ]
        return _joined(
            _take(pd.Series(openings, dtype="str"), which),
            _take(self.nodes["name"], first),
            _take(pd.Series([", then ", "", " and "], dtype="str"), np.minimum(count, 2)),
            _only(count != 1, _take(self.nodes["name"], second)),
        )


class TypedReasons:
    """The facts about a pair that bear on one type of tie. They are evidence, not a reading of the network."""

    def __init__(self, relation: Relation) -> None:
        self.relation, self.graph = relation, relation.graph
        self.received = relation.ties.T.tocsr()
        contacts = History(peaceful(self.graph, relation.adverse)).ties
        self.lists = sparse.vstack([contacts, self.received], format="csr").sorted_indices()
        """Each node's contacts, and then for each node those who have such a tie with it."""

    def facts(self, source: Ints, target: Ints, drivers: Mapping[str, Floats]) -> Ints:
        """A row per pair: how many contacts of the source have such a tie with the target, and one of them."""
        return np.asarray(
            _shared_by(*structure(self.lists), self.lists.data, source, target + self.graph.size)
        )

    def words(self, source: Ints, target: Ints, facts: Ints) -> pd.Series:
        graph, (count, via) = self.graph, facts.T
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


def team_names(graph: Graph) -> pd.Series:
    """Each node's first team, by its name if the property holds the id of a Team node."""
    given = graph.nodes.get("team", pd.Series(index=graph.nodes.index, dtype="str"))
    given = given.explode().dropna().astype("str")
    given, whole = given[~given.index.duplicated()], unfolded(graph)
    names = whole.nodes[whole.labelled("Team")].set_index("id")["name"]
    return given.map(names).astype("str").fillna(given).reindex(graph.nodes.index, fill_value="")


def _counted(counts: Ints, noun: str, form: str = "{}") -> pd.Series:
    distinct, which = np.unique(counts, return_inverse=True)
    return _take(pd.Series([form.format(wording.count(n, noun)) for n in distinct], dtype="str"), which)


def _joined(*parts: pd.Series | str) -> pd.Series:
    """In one pass, where `+` would copy the text once for each part."""
    text = pa.large_string()
    columns = [
        pa.scalar(each, text) if isinstance(each, str) else pa.array(each, text) for each in (*parts, "")
    ]
    return pd.Series(pc.binary_join_element_wise(*columns), dtype="str")


def _take(texts: pd.Series, positions: Ints) -> pd.Series:
    return pd.Series(texts.array.take(positions), dtype="str")


def _only(where: Bools, texts: pd.Series) -> pd.Series:
    return texts.where(where, "")


@njit(cache=True, nogil=True)
def _go_betweens(starts: Any, contacts: Any, steps: Any, sources: Any, targets: Any) -> Any:
    found = np.zeros((len(sources), 3), np.int32)
    closest, closest_of = contacts[:0].copy(), -1
    for row in range(len(sources)):
        source, target = sources[row], targets[row]
        count, first, second = _in_common(starts, contacts, steps, source, target)
        if not count and closest_of != source:
            order = np.argsort(-steps[starts[source] : starts[source + 1]], kind="mergesort")
            closest, closest_of = contacts[starts[source] + order[:CHAINS_TRIED]], source
        for contact in closest:
            if first >= 0:
                break
            if contact != target:
                second = _in_common(starts, contacts, steps, contact, target)[1]
                first = contact if second >= 0 else -1
        found[row, 0], found[row, 1], found[row, 2] = count, first, second
    return found


@njit(cache=True, nogil=True)
def _shared_by(starts: Any, members: Any, values: Any, ones: Any, others: Any) -> Any:
    found = np.zeros((len(ones), 2), np.int32)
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
