"""In a sync, only some people's stored suggestions are worked out and written anew.

New events move nearly every score a little, so no list is ever known to stand. Instead a random sample of the stored
lists is compared with fresh ones, and those that are likeliest to be stale are redone until the rest are close enough.
That is measured at each sync against what is stored, so small errors cannot add up.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.links.pairs import Pairs, Predictor, Rules, best_allowed, positions, suggestions
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, places, row_numbers, with_values
from graphdb_app.base.models import LastRun, keep_for_next_sync, last_run
from graphdb_app.graph.core import Graph
from graphdb_app.questions.links.reasons import team_names

STALE = 0.045
"""The share of top-ten places that may hold someone else than in a fresh run. A twentieth is promised."""
SAMPLE = 2000
"""People. The share that they give has a standard error of about 0.001."""


@dataclass(frozen=True)
class Lists:
    sources: Ints
    pairs: Pairs
    """A row for each source, best first."""
    evidence: Ints
    """`Reasons.facts`, for each entry of `pairs`."""

    @property
    def ends(self) -> tuple[Ints, Ints]:
        return self.sources[row_numbers(self.pairs)], self.pairs.indices

    def of(self, rows: Ints) -> "Lists":
        numbered = with_values(self.pairs, np.arange(self.pairs.nnz))[rows]
        at = numbered.data
        return Lists(self.sources[rows], with_values(numbered, self.pairs.data[at]), self.evidence[at])


class Update:
    """`due` says whose lists to work out, and `apply` takes them and says which to store."""

    def __init__(self, graph: Graph, rules: Rules, sources: Ints, details: Mapping[str, Any]) -> None:
        self.graph, self.rules, self.sources = graph, rules, sources
        named = pd.DataFrame({"name": graph.nodes["name"], "team": team_names(graph)})
        self.state = {
            "model": np.array(repr(details)),
            "named": pd.util.hash_pandas_object(named, index=False, categorize=False).to_numpy(),
            "open": rules.open,
            "is_source": np.bincount(sources, minlength=graph.size) > 0,
            "events": sum(np.bincount(end, minlength=graph.size) for end in (graph.source, graph.target)),
            "barred_starts": rules.barred.indptr,
            "barred": rules.barred.indices,
        }
        self.stored: Lists | None = None
        """A row for each node. None if all lists are made anew."""
        self.wear, self.broken = np.zeros(graph.size, np.float32), np.zeros(graph.size, bool)
        """For each node, how much has happened around its list since it was made, and whether it is now wrong."""
        last = last_run("links", graph.nodes) if len(sources) > 2 * SAMPLE else None
        if last and (last.now >= 0).all() and last.arrays["model"] == self.state["model"]:
            self.stored = _stored_lists(last)
            self.broken, self.wear = self._broken(last, self.stored), self._wear(last)

    def due(self, predictor: Predictor, top: int) -> Ints:
        if self.stored is None:
            return self.sources
        random = np.random.default_rng(int(self.graph.digest, 16))
        rest = random.permutation(self.sources[~self.broken[self.sources]])
        rest = rest[np.argsort(self.wear[rest], kind="stable")]
        sampled = np.sort(random.permutation(len(rest))[:SAMPLE])
        fresh = _first_ten(suggestions(predictor, rest[sampled], self.rules, top))
        stale = _missing(fresh, self.stored.pairs[rest[sampled]]).cumsum()
        # The least worn may stand, as far as the sample shows that their stale places are few enough.
        too_many = np.append(sampled[stale > STALE * fresh.nnz], len(rest))[0]
        return np.setdiff1d(self.sources, rest[:too_many], assume_unique=True)

    def apply(self, fresh: Lists) -> tuple[Lists, Ints | None]:
        """The lists to store, and whose stored ones they replace; None for everyone's."""
        self.wear[fresh.sources] = 0
        if self.stored is None:
            self._keep(fresh)
            return fresh, None
        moved = _missing(_first_ten(fresh.pairs), self.stored.pairs[fresh.sources]) > 0
        fresh = fresh.of(np.flatnonzero(moved | self.broken[fresh.sources]))
        replaced = self.broken.copy()
        replaced[fresh.sources] = True
        self._keep(fresh, self.stored.of(np.flatnonzero(~replaced)))
        return fresh, np.flatnonzero(replaced)

    def _broken(self, last: LastRun, stored: Lists) -> Bools:
        """Whose list names someone who has left, was renamed or has lost a tie, or has a pair that is ruled out."""
        size, (source, target) = self.graph.size, stored.ends
        changed = np.zeros(size, bool)
        for name in ("named", "open", "is_source"):
            changed |= last.of_nodes(name) != self.state[name]
        barred = _renumbered(last, "barred")
        lost = positions(self.rules.barred, barred) < 0
        changed[row_numbers(barred)[lost]] = changed[barred.indices[lost]] = True
        go_betweens = np.append(changed, False)[stored.evidence]
        allowed = best_allowed(stored.pairs, stored.sources, self.rules, size)
        broken = changed | (counts(allowed) < counts(stored.pairs))
        broken[source[changed[target] | go_betweens.any(axis=1)]] = True
        return np.asarray(broken & (self.state["is_source"] | last.of_nodes("is_source")))

    def _wear(self, last: LastRun) -> Floats:
        """A list wears with each sync, and more with its person's own new events."""
        events = self.state["events"]
        stirred = np.abs(events - last.of_nodes("events")) / np.sqrt(events + 1)
        return np.asarray(last.of_nodes("wear") + stirred + stirred.mean(), np.float32)

    def _keep(self, fresh: Lists, standing: Lists | None = None) -> None:
        ends, go_betweens = np.array(fresh.ends, np.int32), fresh.evidence[:, 1:3]
        if standing:
            ends, go_betweens = np.hstack([ends, standing.ends]), np.vstack([go_betweens, standing.evidence])
            order = np.argsort(ends[0], kind="stable")
            ends, go_betweens = ends[:, order], go_betweens[order]
        starts = np.append(0, np.bincount(ends[0], minlength=self.graph.size).cumsum())
        lists = {
            "suggested_starts": starts,
            "suggested": ends[1],
            "go_betweens": go_betweens,
            "wear": self.wear,
        }
        keep_for_next_sync("links", self.graph.nodes, self.state | lists)


def _stored_lists(last: LastRun) -> Lists:
    """Their evidence is only the two go-betweens."""
    pairs = _renumbered(last, "suggested")
    return Lists(np.arange(len(last.then)), pairs, np.append(last.now, -1)[last.arrays["go_betweens"]])


def _renumbered(last: LastRun, name: str) -> Pairs:
    """A kept matrix over today's nodes. None has gone, so the entries keep their order."""
    size, lengths = len(last.then), np.diff(last.arrays[f"{name}_starts"])
    starts = np.append(0, np.where(last.then >= 0, lengths[last.then], 0).cumsum()).astype(np.int32)
    nodes = last.now.astype(np.int32)[last.arrays[name]]
    return sparse.csr_array((np.ones(len(nodes), bool), nodes, starts), shape=(size, size))


def _first_ten(pairs: Pairs) -> Pairs:
    first = sparse.csr_array(with_values(pairs, places(pairs) <= 10), copy=True)
    first.eliminate_zeros()
    return first


def _missing(fresh: Pairs, stored: Pairs) -> Ints:
    """For each row, how many of its fresh entries are not among the first ten stored."""
    absent = positions(_first_ten(stored), fresh) < 0
    return np.bincount(row_numbers(fresh)[absent], minlength=fresh.shape[0])
