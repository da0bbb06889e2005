"""Why someone is suggested as a reviewer, in counts that can be checked against the history."""

import numpy as np

from graphdb_app.algorithms.staffing.changes import Wanted
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import row
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, sentence
from graphdb_app.questions.reviewers.history import History

RECENT = 100
"""Changes."""


class Reasons:
    def __init__(self, history: History, known: Bools) -> None:
        self.changes, self.known, self.times = history.changes, known, history.times
        self.did = {
            "reviewed or merged": self.changes.filed["reviewed by author"],
            "wrote": self.changes.filed["author"],
        }
        self.recent = np.zeros(len(known), bool)
        self.recent[np.flatnonzero(known)[-RECENT:]] = True

    def sharing(self, name: str, keys: Ints) -> Bools:
        """The earlier changes that have one of these keys."""
        filed, found = self.changes.filed[name], np.zeros(len(self.known), bool)
        found[filed[keys[keys < filed.shape[0]]].indices] = True
        return found & self.known

    def of(self, wanted: Wanted, change: int, people: list[int]) -> list[str]:
        files, folders, authors = (row(wanted.keys[name], change) for name in ("file", "folder", "author"))
        scopes = {
            "to this file" if len(files) == 1 else "to these files": self.sharing("file", files),
            "in the same folder" if len(files) == 1 else "in the same folders": self.sharing(
                "folder", folders
            ),
        }
        by_author = self.sharing("author", authors)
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
