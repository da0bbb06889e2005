"""People in groups: teams and communities, and the ties between them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.graph.core import Graph

SMALLEST_SHOWN = 5
"""With `groups_only`, nothing is said of fewer people than this."""


@dataclass(frozen=True)
class Groups:
    noun: str
    plural: str
    names: list[str]
    """The largest first."""
    of: Ints
    """Each person's group; -1 for none."""

    @classmethod
    def named(cls, noun: str, plural: str, names: pd.Series, smallest: int) -> "Groups":
        """From each person's group. Those in one that is too small are in none."""
        sizes = names.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        kept = sizes.index[sizes >= smallest]
        return cls(noun, plural, kept.tolist(), kept.get_indexer(names))

    def __len__(self) -> int:
        return len(self.names)

    def largest(self, most: int) -> "Groups":
        return Groups(self.noun, self.plural, self.names[:most], np.where(self.of < most, self.of, -1))

    @property
    def members(self) -> sparse.csr_array:
        """Group by person."""
        placed = np.flatnonzero(self.of >= 0)
        entries = (np.ones(len(placed)), (self.of[placed], placed))
        return sparse.csr_array(entries, shape=(len(self), len(self.of)))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.of[self.of >= 0], minlength=len(self))

    def between(self, ties: sparse.csr_array) -> Floats:
        """Group by group: the share of the first one's weight that goes to the second."""
        sent = self.members @ ties
        return np.asarray((sent @ self.members.T).toarray() / np.maximum(sent.sum(axis=1), 1e-300)[:, None])

    def overlap(self, other: "Groups") -> Ints:
        return np.asarray((self.members @ other.members.T).toarray(), int)


def formal_teams(whole: Graph, people: Graph, smallest: int, anonymous: bool) -> Groups:
    """By `team`, else by `department`, else by manager. `anonymous` keeps managers' names out."""
    for name in ("team", "department"):
        if name in people.nodes:
            teams = whole.nodes[whole.labelled("Team")].set_index("id")["name"]
            given = people.nodes[name].explode().astype("str").groupby(level=0).first()
            return Groups.named("team", "teams", given.map(teams).astype("str").fillna(given), smallest)
    lines = people.events[people.typed("REPORTS_TO")].drop_duplicates("source").set_index("source")["target"]
    number = pd.Series(pd.factorize(lines)[0] + 1, lines.index).astype("str")
    names = "Team " + number if anonymous else "Under " + lines.map(people.nodes["name"]).astype("str")
    return Groups.named("team", "teams", names.reindex(people.nodes.index), smallest)
