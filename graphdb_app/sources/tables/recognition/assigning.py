"""Which column of a table is which, if the table is of a given kind."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import pandas as pd

from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables import layouts, privacy
from graphdb_app.sources.tables.layouts import DATES, LAYOUTS
from graphdb_app.sources.tables.recognition import pointers
from graphdb_app.sources.tables.recognition.evidence import MOST, Column, truth
from graphdb_app.sources.tables.words import pattern, plain_words, word_list

OWN_ROWS = {"people": ("manager",), "tasks": ("parent", "depends_on", "blocks")}
"""The columns that name other rows of the same table."""
NUMBERED = ("assignee", "reviewers", "skills", "depends_on", "members")
"""These may go on in further columns: `Skill 1`, `Skill 2`."""
NAMING = ("id", "name", "title", "email")
MOST_REPORTS = 200
"""A column whose values each stand in more rows than this, on average, holds categories."""
_TWINS = (("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("from", "to"), ("source", "target"))


class Assignment:
    """`found` has the positions under each of our names; several where a header repeats."""

    def __init__(
        self,
        kind: str,
        columns: Sequence[Column],
        options: SourceOptions,
        preset: Mapping[str, list[int]] | None = None,
    ) -> None:
        """`preset` is what a tracker's layout says. With it, no hint is followed."""
        self.kind, self.columns, self.options, self.layout = kind, columns, options, LAYOUTS[kind]
        self.found: dict[str, list[int]] = {}
        self.hinted: set[str] = set()
        """The names that were found by a hint and the values, not by a header that we know."""
        self.passed_over: list[int] = []
        ignored = set(map(folded, options.ignore))
        self.free = {each.at: each for each in columns if each.header and folded(each.header) not in ignored}
        for name, header in options.columns.items():
            self._take(name, [each for each in self.free.values() if folded(each.header) == folded(header)])
        linked = set(map(folded, options.links))
        self.free = {at: each for at, each in self.free.items() if folded(each.header) not in linked}
        for name, positions in (preset or {}).items():
            self._take(name, [self.free[at] for at in positions if at in self.free])
        self._by_headers()
        if kind == "edges":
            self._twins()
        self._follows_hints = preset is None

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.found[name][0]]

    def __contains__(self, name: str) -> bool:
        return name in self.found

    @property
    def missing(self) -> list[str]:
        """The needed columns that it lacks. A task with people, dates or ties can go by its title."""
        if (
            self.kind == "tasks"
            and "title" in self
            and self.found.keys() & {"assignee", "parent", "depends_on", *DATES}
        ):
            return []
        choices = (each.split("|") for each in self.layout.required)
        return [names[0] for names in choices if not self.found.keys() & names]

    def by_values(self) -> "Assignment":
        """Go on to the columns whose headers are not known."""
        if self._follows_hints and self.layout.label:
            self._find_id()
            self._by_compounds()
        if self._follows_hints:
            self._by_hints()
        if self.kind == "people" and "manager" not in self.options.columns:
            self._best_manager()
        return self

    def take_ends(self, source: Column, target: Column) -> None:
        self._take("source", [source])
        self._take("target", [target])

    @cached_property
    def numberings(self) -> list[Column]:
        return [each for each in self.columns if _is_numbering(each)]

    def points_at(self, column: Column) -> tuple[float, list[pd.Series]]:
        """The share of a column's values that name other rows, and the cells by which they do so."""
        rows, people = column.grid.cells.index.to_series(), self.kind == "people"
        naming = [self[name] for name in NAMING if name in self]
        named = [each.cells for each in naming]
        if "last_name" in self and "first_name" in self:
            named.append(self["first_name"].cells + " " + self["last_name"].cells)
        numberings = [[each.cells] for each in self.numberings if each is not column and each not in naming]
        if not people and all(each.shape in ("names", "text") for each in naming):
            numberings.append([rows.rank().astype(int).astype("str")])  # as planning tools count their rows
        best = 0.0, named
        for cells in (named, *numberings):
            share = pointers.share(column.sample, cells, people) if best[0] < 1 else 0
            if share > best[0] and (cells is named or share > 0.9):
                best = share, cells
        return best

    def pointing(self) -> Iterator[Column]:
        """The unused columns that name other rows of the table."""
        for column in self.free.values():
            if (
                self._may_point(column)
                and self.points_at(column)[0] >= MOST
                and self._is_no_coincidence(column)
            ):
                yield column

    def _take(self, name: str, columns: Sequence[Column]) -> None:
        if columns and name not in self.found:
            self.found[name] = [each.at for each in columns[: None if name in self.layout.links else 1]]
            for at in self.found[name]:
                del self.free[at]

    def _by_headers(self) -> None:
        """Our own names lead, then their synonyms, then those with a remark, and empty columns come last."""
        spellings = layouts.columns(self.kind)
        exact, loose = defaultdict(list), defaultdict(list)
        for column in self.free.values():
            exact[folded(column.header)].append(column)
            loose[folded(re.sub(r"\s*(\([^()]*\)|\[[^][]*\]|#)$", "", column.header))].append(column)
        rounds = [(exact, 1, False), (exact, None, False), (loose, None, False), (exact, None, True)]
        for headers, first, if_empty in rounds:
            for name, words in spellings.items():
                for word in words[:first] if name not in self else ():
                    columns = [each for each in headers.get(word, ()) if each.at in self.free]
                    if any(self._fits(name, each) and (if_empty or len(each.cells)) for each in columns):
                        self._take(name, columns)
        for name in NUMBERED:
            for at, column in list(self.free.items()) if name in self.layout.links else ():
                stem = folded(re.sub(r"[ ._]*\d{1,2}$", "", column.header))
                if (
                    stem != folded(column.header)
                    and stem in spellings[name]
                    and name not in self.options.columns
                ):
                    self.found.setdefault(name, []).append(self.free.pop(at).at)

    def _fits(self, name: str, column: Column) -> bool:
        """Whether the values allow what the header says. Our own name for a column is taken at its word."""
        if name == "id":  # some programs leave it empty, or NULL, for the database to fill in
            return bool(column.sample) or column.header == name or len(column.grid.cells) < 2
        if not column.sample or name == "type":
            return True
        if name == "files":  # as often, it is how many there are
            return column.shape not in ("numbers", "flags", "dates")
        if name == "progress":
            return column.shape == "numbers" or all(truth(cell) is not None for cell in column.sample)
        if name == "done" and all(truth(cell) is not None for cell in column.sample):
            return False
        if column.header == name:
            return True
        if name in DATES:
            counted = column.shape == "numbers" and (name == "time" or column.dated_share > 0)
            return counted or (column.shape not in ("numbers", "flags") and _has_digits(column))
        if name in ("estimate", "weight"):
            return column.shape != "dates" and _has_digits(column)
        if name == "title" and folded(column.header) == "name" and column.shape == "names":
            return not any(folded(each.header) == "task" for each in self.columns)
        if name in ("name", "title", "first_name", "last_name") and folded(column.header) != name:
            return column.shape not in ("flags", "dates")
        return name not in ("source", "target", *self.layout.links) or column.shape not in ("flags", "dates")

    def _twins(self) -> None:
        """`Id1` and `Id2`, or `user_a` and `user_b`, are the ends of an edge."""
        named = {plain_words(each.header): each for each in self.free.values()}
        for header, column in named.items() if not self.found.keys() & {"source", "target"} else ():
            for first, second in _TWINS:
                twin = named.get(re.sub(rf"^{first}\b|\b{first}$", second, header), column)
                # Unlike `Address 1` and `Address 2`, they come first, and there is little else.
                if twin is not column and twin.at < 4 and len(named) < 8 and self._fits("source", column):
                    self.take_ends(column, twin)
                    self.hinted |= {"source", "target"}
                    return

    def _find_id(self) -> None:
        """A column of codes that differ in every row. A row's number changes with the sorting, so it comes last."""
        if "id" in self and (folded(self["id"].header) != "task" or self["id"].is_key):
            return
        numberings = [each for each in self.numberings if each.at in self.free]
        counts = [each for each in numberings if folded(each.header) in layouts.words("any", "row_numbers")]
        own = [each for each in numberings if each not in counts and not self._hint_for(each)]
        named = next((self[name] for name in ("email", "name", "last_name") if name in self), None)
        if (
            named and named.is_key
        ):  # that will do, unless the table starts with a code; a desk number is no id
            own, counts = [each for each in own if each.at <= len(counts)], []
        if chosen := (own + counts)[:1]:
            if "id" in self:  # the names of tasks, which repeat
                self.found.setdefault("title", self.found["id"])
                del self.found["id"]
            self._take("id", chosen)
            self.hinted.add("id")

    def _hint_for(self, column: Column) -> list[str]:
        hints = word_list("headers")[self.kind].get("hints", {})
        if self.kind == "tasks" and folded(column.header) == "name" and column.shape == "names":
            return ["assignee"]  # as it was not taken for the title
        words = plain_words(column.header)
        return [
            name.removesuffix("_too")
            for name in hints
            if pattern("headers", self.kind, "hints", name).search(words)
        ]

    def _by_compounds(self) -> None:
        """`Task status` and `StatutTache` are the status, and `departamento_id` is the team."""
        nouns = pattern("headers", self.kind, "nouns")
        for column in list(self.free.values()):
            words = [word for word in plain_words(column.header).split() if not nouns.fullmatch(word)]
            bare = "".join(word for word in words if word not in layouts.words("any", "fillers"))
            for name, spellings in layouts.columns(self.kind).items():
                is_it = "".join(words) in spellings or (name in self.layout.links and bare in spellings)
                if is_it and name != "id" and name not in self and column.sample and self._fits(name, column):
                    self._take(name, [column])
                    self.hinted.add(name)
                    break

    def _by_hints(self) -> None:
        for column in list(self.free.values()):
            if column.sample and not privacy.is_sensitive(column.header, self.layout.label or ""):
                name = next((each for each in self._hint_for(column) if self._shows(each, column)), None)
                if name and name not in self:
                    self._take(name, [column])
                    self.hinted.add(name)

    def _shows(self, name: str, column: Column) -> bool:
        """Whether the values bear out a mere hint."""
        if name in DATES:
            return column.dated_share >= (MOST if column.shape == "numbers" else 0.5)
        if name in OWN_ROWS.get(self.kind, ()):
            return self._may_point(column) and self.points_at(column)[0] >= 0.5
        if name == "email":
            return (
                column.shape == "addresses"
                and column.distinct_share > MOST
                and ("id" in self or not self.found.keys() & {"name", "last_name"})
            )
        if name in ("assignee", "reporter"):
            return _holds_people(column)
        has_title = name == "title" and "id" in self and self["id"].shape in ("names", "text")
        return column.shape in ("names", "text") and not has_title

    def _may_point(self, column: Column) -> bool:
        """A copy of the id or of the name points at no other row."""
        if column.shape in ("empty", "flags", "dates") or not self.found.keys() & {*NAMING, "last_name"}:
            return False
        if column.distinct_share < 1 / MOST_REPORTS or (
            column.is_key and len(column.cells) == len(column.grid.cells)
        ):
            return False
        own = [self[name].cells.reindex(column.cells.index) for name in NAMING if name in self]
        return not any((cells == column.cells).mean() > 0.5 and len(cells) > 2 for cells in own)

    def _is_no_coincidence(self, column: Column) -> bool:
        """Levels, hours and department codes are small numbers too, as ids often are.

        But a hierarchy has a top that points at nothing, and no row points at itself. A plan points backwards.
        """
        if column.shape != "numbers" or all(len(cell) > 3 for cell in column.sample):
            return True
        if (
            "id" not in self
            or privacy.is_organisational(column.header)
            or privacy.is_sensitive(column.header)
        ):
            return False
        named, own = (pd.to_numeric(each.cells, errors="coerce") for each in (column, self["id"]))
        named = named[named > 0]
        own = own.reindex(named.index)
        is_ordered = self.kind == "people" or (named < own).mean() >= MOST
        return bool(len(named) < len(column.grid.cells) and (named != own).all() and is_ordered)

    def _best_manager(self) -> None:
        """HR exports name the manager twice, and the ids may be of another numbering."""
        words = layouts.columns("people")["manager"]
        others = [each for each in self.free.values() if folded(each.header) in words]
        if others and "manager" in self:
            choices = [self.found["manager"], *([self.free.pop(each.at).at] for each in others)]
            choices.sort(key=lambda positions: self.points_at(self.columns[positions[0]])[0], reverse=True)
            self.found["manager"], self.passed_over = choices[0], [at for each in choices[1:] for at in each]


def _holds_people(column: Column) -> bool:
    """Short names, addresses or ids, under a header that does not say that they are something else."""
    words = plain_words(column.header)
    if pattern("headers", "any", "not_people").search(words) or column.shape in ("flags", "dates"):
        return False
    if column.shape == "numbers":
        return words.endswith(" id")
    return all(len(part.split()) < 5 for cell in column.sample for part in pointers.parts(cell))


def _has_digits(column: Column) -> bool:
    return any(map(str.isdigit, "".join(column.sample)))


def _is_numbering(column: Column) -> bool:
    """Whether a column could be the table's id."""
    header = column.header
    said = folded(header) in layouts.words("any", "row_numbers") or header.endswith("#")
    said = said or bool(pattern("headers", "any", "id_hints").search(plain_words(header)))
    if not (said or column.at == 0) or privacy.is_sensitive(header):
        return False
    return column.shape in (("codes", "numbers") if said or not header else ("codes",)) and column.is_key
