"""What every link method gives (a `Predictor`), and the rules on who may be suggested to whom.

Scored pairs travel as a sparse matrix with a row for each source of a batch and a column for each node.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.matrices import with_values
from graphdb_app.base.parallel import chunks
from graphdb_app.base.progress import step
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.dates import left_by

Pairs: TypeAlias = sparse.csr_array
Score: TypeAlias = Callable[[Ints, Pairs], Floats]
BATCH, MOST_BATCHES = 128, 1024
"""Each batch clears arrays as long as the graph, so a large graph gets larger batches rather than more."""
NOBODY = np.empty(0, np.int32)


@dataclass(frozen=True)
class Rules:
    open: Bools
    """Who may be suggested at all."""
    barred: Pairs
    """For each node, who is never suggested to it."""
    groups: Pairs
    """The groups that each node is in. Two nodes that share one are not suggested to each other."""


@dataclass(frozen=True)
class Predictor:
    """Its functions are methods or partials, never closures, so that it can be sent to another process."""

    suggest: Callable[[Ints, Rules, int], Pairs]
    """(sources, rules, top): the best allowed targets of each source, best first."""
    score: Score
    """(sources, pairs): the score of each pair, in the order of `pairs.indices`."""
    rests_on: tuple[str, ...] = ("shared",)
    """The kinds of fact behind every score, the strongest first. `questions.link_reasons` lists the kinds."""
    explain: Callable[[Ints, Rules, int], tuple[Pairs, dict[str, Floats]]] | None = None
    """`explained`, for a method whose scores each rest on facts of their own."""
    details: dict[str, Any] = field(default_factory=dict)
    check: dict[str, dict[str, Floats]] = field(default_factory=dict)
    """A backtest that the method ran on itself: by method and metric, a value per person."""

    def explained(self, sources: Ints, rules: Rules, top: int) -> tuple[Pairs, dict[str, Floats]]:
        """What `suggest` gives, and how much each kind of fact raised each score."""
        if self.explain:
            return self.explain(sources, rules, top)
        pairs = self.suggest(sources, rules, top)
        return pairs, {kind: np.full(pairs.nnz, 1 / place) for place, kind in enumerate(self.rests_on, 1)}


def ties(graph: Graph) -> Pairs:
    """Ones for the pairs of different nodes that have a tie; symmetric unless the graph is directed."""
    tied = _tied(graph)
    return with_values(tied, np.ones(tied.nnz))


def _tied(graph: Graph) -> Pairs:
    return graph.once("tied", lambda: graph.matrix((graph.weight != 0) & (graph.source != graph.target)))


def takes_part(graph: Graph) -> Bools:
    """Who gives and gets suggestions: people (any node, if there are none) with a tie.

    In a graph as of some time, those who had left by then do not.
    """
    people = graph.connected & graph.labelled(PERSON)
    present = people if people.any() else graph.connected
    return present if graph.as_of is None else present & ~left_by(graph, graph.as_of)


def rules_of(graph: Graph) -> Rules:
    """The rules that always hold: no existing tie, and no pair in which either rated the other below zero."""
    barred = _tied(graph)
    if (graph.weight < 0).any():
        negative = graph.matrix((graph.weight < 0).astype(float))
        barred = (barred + negative.T).sign()
    return Rules(takes_part(graph), barred, sparse.csr_array((graph.size, 0)))


def structure(pairs: Pairs) -> tuple[Ints, Ints]:
    """`indptr` and `indices` in one type, so that each kernel is compiled only once."""
    return np.asarray(pairs.indptr, np.int32), np.asarray(pairs.indices, np.int32)


def look_up(values: Pairs, pairs: Pairs) -> Floats:
    """The entries of `values` at those of `pairs`; 0 where there is none."""
    return np.append(values.data, 0.0)[positions(values, pairs)]


def positions(held: Pairs, pairs: Pairs) -> Ints:
    """Where among the entries of `held` each entry of `pairs` is; -1 where it is not."""
    return np.asarray(_positions(*structure(held), *structure(pairs), pairs.shape[1]))


def best_allowed(
    scores: Pairs, sources: Ints, rules: Rules, top: int, extra: Ints = NOBODY, extras: int = 0
) -> Pairs:
    """Each row's `top` best allowed entries, best first, then the first `extras` allowed nodes of `extra`.

    Equal scores are ordered by node. The extra nodes have a score of 0.
    """
    size = scores.shape[1]
    top, extras = min(top, size), min(extras, size)
    room = np.minimum(np.diff(scores.indptr), top).sum() + extras * len(sources)
    kept = (np.zeros(room), np.empty(room, np.int32), np.zeros(len(sources) + 1, np.int32))
    limits = (rules.open, *structure(rules.barred), *structure(rules.groups))
    given = (*structure(scores), np.asarray(scores.data, float), sources.astype(np.int64))
    _choose(*given, limits, top, np.asarray(extra, np.int32), extras, kept)
    values, nodes, starts = kept
    return sparse.csr_array((values[: starts[-1]], nodes[: starts[-1]], starts), shape=scores.shape)


def from_rows(rows: Callable[[Ints], Pairs]) -> Predictor:
    """The predictor of a method that can give, for some sources, every score that is not zero."""
    return Predictor(partial(_best_in, rows), partial(_looked_up_in, rows))


def _best_in(rows: Callable[[Ints], Pairs], sources: Ints, rules: Rules, top: int) -> Pairs:
    return best_allowed(rows(sources), sources, rules, top)


def _looked_up_in(rows: Callable[[Ints], Pairs], sources: Ints, pairs: Pairs) -> Floats:
    return look_up(rows(sources), pairs)


def in_batches(work: Callable[[slice], Any], count: int, description: str) -> list[Any]:
    """`work` for each batch of `range(count)`, on threads or on the cluster."""
    batches, results = chunks(count, max(BATCH, count // MOST_BATCHES)) or [slice(0, 0)], []
    with step(description, len(batches)) as advance:
        for result in cluster_map(work, batches):
            results.append(result)
            advance(1)
    return results


def suggestions(predictor: Predictor, sources: Ints, rules: Rules, top: int) -> Pairs:
    """`predictor.suggest` for any number of sources."""
    parts = in_batches(partial(_suggested, predictor, sources, rules, top), len(sources), "Ranking")
    return sparse.vstack(parts, format="csr")


def _suggested(predictor: Predictor, sources: Ints, rules: Rules, top: int, part: slice) -> Pairs:
    return predictor.suggest(sources[part], rules, top)


@njit(cache=True, nogil=True)
def _positions(starts: Any, nodes: Any, wanted_starts: Any, wanted: Any, size: int) -> Any:
    found, after = np.empty(len(wanted), np.int32), np.zeros(size, np.int32)
    for row in range(len(starts) - 1):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            after[np.uint32(nodes[at])] = at + 1
        for at in range(wanted_starts[row], wanted_starts[row + 1]):
            found[at] = after[wanted[at]] - 1 if after[wanted[at]] > starts[row] else -1
    return found


@njit(cache=True, nogil=True)
def _choose(
    starts: Any,
    nodes: Any,
    scores: Any,
    sources: Any,
    limits: Any,
    top: int,
    extra: Any,
    extras: int,
    kept: Any,
) -> None:
    is_open, barred_starts, barred, group_starts, groups = limits
    kept_scores, kept_nodes, kept_starts = kept
    closed_for = np.zeros(len(is_open), np.int32)
    for row in range(len(sources)):
        source, mark, first, count = sources[row], row + 1, kept_starts[row], 0
        closed_for[source] = mark
        for at in range(barred_starts[source], barred_starts[source + 1]):
            closed_for[barred[at]] = mark
        # A heap of the best so far, with the worst of them at its root.
        values, chosen = kept_scores[first:], kept_nodes[first:]
        for at in range(starts[row], starts[row + 1] if top else 0):
            node, score = nodes[at], scores[at]
            if count == top and _worse(score, node, values[0], chosen[0]):
                continue
            if is_open[node] and closed_for[node] != mark and _apart(group_starts, groups, source, node):
                if count < top:
                    _rise(values, chosen, count, score, node)
                    count += 1
                else:
                    _sink(values, chosen, count, score, node)
        for last in range(count - 1, -1, -1):
            score, node = values[0], chosen[0]
            _sink(values, chosen, last, values[last], chosen[last])
            values[last], chosen[last], closed_for[node] = score, node, mark
        full = count + extras
        for node in extra:
            if count == full:
                break
            if is_open[node] and closed_for[node] != mark and _apart(group_starts, groups, source, node):
                chosen[count] = node
                count += 1
        kept_starts[row + 1] = first + count


@njit(cache=True, nogil=True)
def _apart(starts: Any, groups: Any, one: Any, other: Any) -> bool:
    for mine in range(starts[one], starts[one + 1]):
        for theirs in range(starts[other], starts[other + 1]):
            if groups[mine] == groups[theirs]:
                return False
    return True


@njit(cache=True, nogil=True)
def _worse(score: Any, node: Any, other_score: Any, other: Any) -> Any:
    return (score < other_score) | ((score == other_score) & (node > other))


@njit(cache=True, nogil=True)
def _rise(values: Any, chosen: Any, at: int, score: Any, node: Any) -> None:
    while at and _worse(score, node, values[(at - 1) // 2], chosen[(at - 1) // 2]):
        values[at], chosen[at] = values[(at - 1) // 2], chosen[(at - 1) // 2]
        at = (at - 1) // 2
    values[at], chosen[at] = score, node


@njit(cache=True, nogil=True)
def _sink(values: Any, chosen: Any, count: int, score: Any, node: Any) -> None:
    at = 0
    while 2 * at + 1 < count:
        child = 2 * at + 1
        if child + 1 < count and _worse(values[child + 1], chosen[child + 1], values[child], chosen[child]):
            child += 1
        if _worse(score, node, values[child], chosen[child]):
            break
        values[at], chosen[at] = values[child], chosen[child]
        at = child
    values[at], chosen[at] = score, node
