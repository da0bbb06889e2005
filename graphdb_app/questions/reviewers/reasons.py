"""Why someone is suggested as a reviewer, in counts that can be checked against the history."""

import numpy as np

from graphdb_app.algorithms.staffing.reviewing import Changes
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.matrices import flipped, row
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, sentence

RECENT = 100
"""Changes."""


class Reasons:
    def __init__(self, changes: Changes, known: Bools, times: Floats) -> None:
        self.changes, self.known, self.times = changes, known, times
        self.did = {"reviewed or merged": flipped(changes.reviewers), "wrote": flipped(changes.authors)}
        self.recent = known & (np.cumsum(known[::-1])[::-1] <= RECENT)

    def sharing(self, key: str, change: int) -> Bools:
        """The earlier changes that have such a key in common with this one."""
        keys = self.changes.keys[key]
        return np.asarray((keys @ keys[[change]].toarray()[0] > 0) & self.known)

    def of(self, change: int, people: list[int]) -> list[str]:
        one = self.changes.keys["file"][[change]].nnz == 1
        scopes = {
            "to this file" if one else "to these files": self.sharing("file", change),
            "in the same folder" if one else "in the same folders": self.sharing("folder", change),
        }
        by_author = self.sharing("author", change)
        return [self._told(person, scopes, by_author) for person in people]

    def _told(self, person: int, scopes: dict[str, Bools], by_author: Bools) -> str:
        clauses = []
        for verb, did in self.did.items():
            own = row(did, person)
            for where, among in scopes.items():
                if len(found := own[among[own]]):
                    latest = np.fmax.reduce(self.times[found])
                    when = (
                        ""
                        if np.isnan(latest)
                        else f"{', the latest' if len(found) > 1 else ''} on {day(latest)}"
                    )
                    clauses.append(
                        f"{verb} {len(found):,} of the {count(among.sum(), 'change')} {where}{when}"
                    )
                    break
        nearby, (reviewed, wrote) = bool(clauses), (row(did, person) for did in self.did.values())
        if theirs := by_author[reviewed].sum():
            clauses.append(
                f"reviewed or merged {theirs:,} of the author's {count(by_author.sum(), 'change')}"
            )
        if nearby:
            return sentence(clauses)
        verb, lately = ("reviewed or merged", reviewed) if self.recent[reviewed].any() else ("wrote", wrote)
        if busy := self.recent[lately].sum():
            clauses.append(f"{verb} {busy:,} of the last {count(self.recent.sum(), 'change')}")
        return sentence(["has not worked on this code", *clauses])
