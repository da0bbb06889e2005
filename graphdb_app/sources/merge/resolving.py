"""Settles which node each end of each edge is."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge.aliases import APART, Rows
from graphdb_app.sources.merge.identity import EXPORTED, LISTED, NAMED, canonical_ids
from graphdb_app.sources.merge.names import NOBODY, addresses
from graphdb_app.sources.merge.references import SPELLINGS, Directory, is_machine, is_placeholder
from graphdb_app.sources.tables.layouts import THREATENED
from graphdb_app.sources.tables.properties import stack
from graphdb_app.sources.tables.values import among

EXACT, LINKED, END, CELL = range(4)
"""How an end was given: as an id; as an export's link, whose other side may be absent; as the end of a plain
edge list, which may be a name or an address; or in a table's cell, which may also be sloppy or empty."""
NAME_COLUMNS = ("name", "title")


@dataclass
class Resolver:
    """`nodes` has, by label, a row for each time a source gives a node, with its `_origin` and `_rank`.

    Resolving adds rows for the nodes that are only mentioned.
    """

    nodes: dict[str, pd.DataFrame]
    aliases: Rows
    marks: Rows = ()
    canonical: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))
    """For each id of a person, the one that they go by."""
    certain: pd.Series = field(default_factory=lambda: pd.Series(dtype=int))
    """For each id of a person, a number that it shares with those which more than a name ties it to."""
    bots: list[str] = field(default_factory=list)
    """The ends of edges that were left out as machines."""
    doubts: dict[str, pd.Series] = field(default_factory=dict)
    """By what happened: how often each reference was made."""
    doubted: dict[str, pd.Index] = field(default_factory=dict)
    """By what happened: the ends that it happened to."""
    shared_addresses: list[str] = field(default_factory=list)

    def resolve(self, ends: pd.DataFrame) -> pd.DataFrame:
        """From distinct ends (`label`, `given`, `how`, `uses`) to their nodes (`label`, `id`), under the
        same index: no row for one that is left out, and several for a list of them.
        """
        found = [pd.DataFrame({"label": [], "id": []}, pd.RangeIndex(0), dtype="str")]
        for label in sorted({*ends["label"].unique(), PERSON} - {THREATENED}):
            ids = self._resolve(label, ends[ends["label"] == label])
            found.append(pd.DataFrame({"label": label, "id": ids}, dtype="str"))
        return pd.concat([*found, self._threatened(ends[ends["label"] == THREATENED])])

    def known_as(self, people: pd.Series) -> pd.Series:
        merged = self.canonical[self.canonical != self.canonical.index]
        return people.map(merged).astype("str").fillna(people) if len(merged) else people

    def _resolve(self, label: str, ends: pd.DataFrame) -> pd.Series:
        listed = label in self.nodes and bool((self.nodes[label]["_rank"] == LISTED).any())
        self._add(label, ends["given"][ends["how"] == EXACT], EXPORTED)
        if label == PERSON:
            ends = self._join_people(ends)
        known = among(ends["given"], self.nodes[label]["id"])
        found, rest = [ends["given"][known]], ends[~known]
        for how in (END, CELL):
            some = rest[rest["how"] == how]
            if how == CELL:
                known = among(some["given"], self.nodes[label]["id"])
                found.append(some["given"][known])
                some = some[~known]
                some = self._without(some, is_placeholder(some["given"], label == PERSON), "placeholders")
            ids, some = self._look_up(label, some, how)
            if how == CELL and label == "Task":  # a bare task would pass for one that is open and unassigned
                some = self._without(some, some["uses"] > 0, _not_loaded(label))
            bare = _one_spelling(some) if how == CELL else some["given"]
            if how == END:
                self._doubt("ids that differ only in letter case, kept apart", _case_twins(some))
            if listed:
                self._doubt(
                    f"mentions of a {label.lower()} that no table lists; added with only that id", some
                )
            self._add(label, bare, NAMED)
            found += [ids, bare]
        links = rest[rest["how"] == LINKED]
        known = among(links["given"], self.nodes[label]["id"])
        self._without(links, ~known, _not_loaded(label))
        ids = pd.concat([*found, links["given"][known]]).astype("str")
        return self.known_as(ids) if label == PERSON else ids

    def _join_people(self, ends: pd.DataFrame) -> pd.DataFrame:
        """Drop those who are no people, and merge the rest; an address or an alias counts as an id."""
        people = self.nodes[PERSON]
        called = people.get("name", people["id"]).astype("str").fillna(people["id"])
        vacant = (people["_rank"] == LISTED) & called.str.fullmatch(f"(?i:{NOBODY}|tb[adh])")
        vacant &= (called != people["id"]) | (called.str.len() > 3)
        vacant &= ~among(people["id"], self._vouched)
        self._doubt(
            "rows of placeholders and bots, left out", pd.DataFrame({"given": called[vacant], "uses": 1})
        )
        self.nodes[PERSON] = people[~vacant]
        unknown = ends[~among(ends["given"], self.nodes[PERSON]["id"]) & (ends["how"] >= END)]
        nobody = among(ends["given"], people["id"][vacant]) & ~among(ends["given"], self.nodes[PERSON]["id"])
        machines = unknown["given"][is_machine(unknown["given"]) & ~among(unknown["given"], self._vouched)]
        self.bots = sorted(set(machines[machines.str.contains(r"@|\[bot\]")]))
        nobody |= ends.index.isin(machines.index)
        ends = self._without(ends, nobody, "placeholders")
        unknown = unknown["given"][unknown.index.isin(ends.index)]
        bracketed = addresses(unknown[unknown.str.contains("<", regex=False)])
        ends = ends.assign(given=bracketed.reindex(ends.index).fillna(ends["given"]))
        unknown = ends["given"][unknown.index]
        aliased = among(unknown, [*self._vouched, *(each for pair in self.aliases for each in pair)])
        self._add(PERSON, unknown[aliased | unknown.index.isin(addresses(unknown).index)], NAMED)
        apart = [id for id, mark in self.marks if mark == APART]
        ids, self.shared_addresses = canonical_ids(self.nodes[PERSON], self.aliases, apart)
        self.canonical, self.certain = ids["person"], ids["certain"]
        return ends

    @property
    def _vouched(self) -> list[str]:
        return [id for id, mark in self.marks if mark == "person"]

    def _look_up(self, label: str, ends: pd.DataFrame, how: int) -> tuple[pd.Series, pd.DataFrame]:
        """The ids of the ends that name a node in some other way, and the ends that do not."""
        if ends.empty or (directory := self._directory(label, with_ids=how == CELL)).rows.empty:
            return ends["given"][:0], ends
        find = directory.by_name if how == END else directory.by_anything
        rows, ids, several = [], [], []
        for at, text in zip(ends.index.tolist(), ends["given"].tolist(), strict=True):
            matches = [find(text)]
            if not matches[0] and how == CELL and "," in text:
                matches = [find(part.strip()) for part in text.split(",")]
            if all(len(each) == 1 for each in matches):
                rows += [at] * len(matches)
                ids += [id for each in matches for id in each]
            elif all(matches):
                several.append(at)
        if how == CELL:
            ends = self._without(ends, ends.index.isin(several), f"references that fit more than one {label}")
        return pd.Series(ids, rows, dtype="str"), ends[~ends.index.isin(rows)]

    def _directory(self, label: str, with_ids: bool) -> Directory:
        nodes = self.nodes[label]
        ids = self.known_as(nodes["id"]) if label == PERSON else nodes["id"]
        rows = [pd.DataFrame({"id": ids, "known": nodes["id"], "is_name": False})[: None if with_ids else 0]]
        # An equal name in an export is no proof, but a table's cell that names a row of a table is.
        named = nodes[nodes["_rank"] == LISTED] if label == PERSON else nodes
        for column in named.columns.intersection(NAME_COLUMNS[: 2 if label == "Task" else 1]):
            rows.append(
                pd.DataFrame({"id": ids[named.index], "known": named[column].astype("str"), "is_name": True})
            )
        return Directory(pd.concat(rows), label == PERSON)

    def _threatened(self, ends: pd.DataFrame) -> pd.DataFrame:
        """A risk names tasks, projects and processes alike. `Project:7` settles an id that several have."""
        labels = [label for label in THREATENED.split("|") if label in self.nodes and len(ends)]
        ids = {label: set(self.nodes[label]["id"]) for label in labels}
        directories = {label: self._directory(label, with_ids=True) for label in labels}
        ends = self._without(ends, is_placeholder(ends["given"], False), "placeholders")
        found = {}
        for at, text in ends["given"].items():
            matches = [(each, id) for each in labels if (id := text.removeprefix(f"{each}:")) in ids[each]]
            matches = matches or [(each, id) for each in labels for id in directories[each].by_anything(text)]
            if len(matches) == 1:
                found[at] = matches[0]
        self._without(ends, ~ends.index.isin(list(found)), "threats to what is in no file, or in several")
        return pd.DataFrame(list(found.values()), np.array(list(found), int), ["label", "id"], dtype="str")

    def _add(self, label: str, ids: pd.Series, rank: int) -> None:
        held = [self.nodes[label]] if label in self.nodes else []
        ids = ids[~among(ids, held[0]["id"])] if held else ids
        if held and ids.empty:
            return
        rows = (
            ids.drop_duplicates().to_frame("id").assign(_origin=None, _rank=rank).astype({"_origin": "str"})
        )
        self.nodes[label] = stack([*held, rows])

    def _without(self, ends: pd.DataFrame, unwanted: "pd.Series | np.ndarray", what: str) -> pd.DataFrame:
        self._doubt(f"{what}, left out", ends[unwanted])
        return ends[~unwanted]

    def _doubt(self, what: str, ends: pd.DataFrame) -> None:
        if len(ends):
            self.doubts[what] = pd.concat([self.doubts.get(what), ends["uses"].set_axis(ends["given"])])
            if "how" in ends:
                self.doubted[what] = ends.index.append(self.doubted.get(what, ends.index[:0]))


def _not_loaded(label: str) -> str:
    what = "issues or tasks that are" if label == "Task" else f"a {label.lower()} that is"
    return f"references to {what} not loaded"


def _case_twins(ends: pd.DataFrame) -> pd.DataFrame:
    distinct = ends["given"].drop_duplicates()
    return ends[among(ends["given"], distinct[distinct.str.lower().duplicated(keep=False)])]


def _one_spelling(ends: pd.DataFrame) -> pd.Series:
    """`python` and `Python` are one skill, spelled as it mostly is."""
    ends = ends.assign(uses=ends.groupby("given")["uses"].transform("sum"))
    ranked = ends.sort_values(["uses", "given"], ascending=[False, True])["given"]
    return ranked.groupby(ranked.map(SPELLINGS[0])).transform("first")
