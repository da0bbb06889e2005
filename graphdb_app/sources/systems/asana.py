"""An Asana project as CSV, in which tasks refer to each other by name."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from graphdb_app.sources.io.grid import Grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node
from graphdb_app.sources.systems.columns import by_row, cells, newest_rows, read_records, time_columns
from graphdb_app.sources.systems.signatures import ASANA_HEADERS
from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.states import is_dropped

_TIMES = {
    "created": ["Created At"],
    "done": ["Completed At"],
    "updated": ["Last Modified"],
    "start": ["Start Date"],
    "due": ["Due Date"],
}
_MOST_COMMAS = 20


def read(path: Path, options: SourceOptions) -> Reading:
    builder = Builder("Asana CSV")
    grid = read_records(path, options, ASANA_HEADERS, builder)
    problems, ids = values.Problems(grid.where), grid.column("Task ID")
    problems.add(ids[ids.isna()], "is empty")
    problems.add(
        ids[ids.str.fullmatch(r"[0-9][.,][0-9]*[eE]\+?[0-9]+")],
        "has lost its digits in a spreadsheet: export it again, and load it without saving it from there",
    )
    times = time_columns(grid, _TIMES, options, problems)
    problems.check()
    export = _Export(builder, newest_rows(grid, ids, times["updated"], builder), times["created"])
    export.add_tasks(times)
    export.add_projects()
    export.add_parents()
    export.add_dependencies()
    export.add_doubts()
    return builder.reading()


def _task(id: str) -> Node:
    return "Task", f"asana:{id.removesuffix('.0')}"


def _plain(name: str) -> str:
    return ",".join(part.strip() for part in normalize("NFC", name).split(","))


class _Export:
    def __init__(self, builder: Builder, grid: Grid, created: dict[int, float]) -> None:
        self.builder, self.grid, self.created = builder, grid, created
        self.tasks = {row: _task(id) for row, id in cells([grid.column("Task ID")])}
        self.titles = by_row(grid.column("Name"))
        self.rows: dict[str, list[int]] = defaultdict(list)
        for row, name in cells([grid.column("Name"), grid.column("Task ID")]):
            self.rows[_plain(name)].append(row)
        self.ambiguous: dict[str, None] = {}
        self.outside: dict[str, None] = {}

    def link(self, row: int, type: str, target: Node | None) -> None:
        task = self.tasks[row]
        self.builder.link(task, type, target, self.created.get(row, UNDATED), task[1])

    def add_tasks(self, times: dict[str, dict[int, float]]) -> None:
        headers = ("Section/Column", "Priority", "Assignee", "Assignee Email", "Tags")
        sections, priorities, names, emails, tags = (by_row(self.grid.column(each)) for each in headers)
        for row, task in self.tasks.items():
            self.builder.node(
                *task,
                title=self.titles.get(row),
                status="cancelled"
                if is_dropped(sections.get(row, ""))
                else "done"
                if row in times["done"]
                else "open",
                state=sections.get(row),
                priority=priorities.get(row),
                **{name: column.get(row) for name, column in times.items()},
            )
            time, name = self.created.get(row, UNDATED), names.get(row, "")
            self.builder.requires(task, tags.get(row, "").split(","), time)
            if email := emails.get(row, name if "@" in name else "").lower():
                person = self.builder.person(f"mail:{email}", "" if "@" in name else name, email)
            else:
                person = self.builder.person(f"asana:{name}", name) if name else None
            self.builder.link(person, "ASSIGNED_TO", task, time, task[1])

    def add_projects(self) -> None:
        """Asana joins with a bare comma. One before a space is part of a name, unless a part stands alone."""
        listed = {row: re.split(r",(?! )", cell) for row, cell in cells([self.grid.column("Projects")])}
        alone = {name for names in listed.values() for name in names}
        for row, names in listed.items():
            parts = (name.split(", ") if alone.intersection(name.split(", ")) else [name] for name in names)
            for name in dict.fromkeys(each.strip() for part in parts for each in part if each.strip()):
                self.link(row, "PART_OF", self.builder.node("Project", f"asana:{name}", name=name))

    def add_parents(self) -> None:
        for row, name in cells([self.grid.column("Parent task")]):
            self.link(row, "PART_OF", self.find(_plain(name), row, self.rows.get(_plain(name), [])))

    def add_dependencies(self) -> None:
        """A link is listed on both rows, which tells tasks of one name apart."""
        waits, blocks = (
            [(row, name) for row, cell in cells(self.grid.columns(*headers)) for name in self.names(cell)]
            for headers in (
                ("Blocked By (Dependencies)", "Blocked By", "Dependencies"),
                ("Blocking (Dependencies)", "Blocking", "Dependents"),
            )
        )
        links = {}
        for listed, mirrored in ((blocks, waits), (waits, blocks)):
            answering = defaultdict(list)
            for row, name in sorted(mirrored):
                answering[_plain(self.titles.get(row, "")), name].append(row)
            for row, name in listed:
                candidates = answering[name, _plain(self.titles.get(row, ""))] or self.rows.get(name, [])
                if other := self.find(name, row, candidates):
                    links[(self.tasks[row], other) if listed is waits else (other, self.tasks[row])] = row
        for (waiting, awaited), row in links.items():
            self.builder.link(waiting, "DEPENDS_ON", awaited, self.created.get(row, UNDATED), waiting[1])

    def names(self, cell: str) -> Iterator[str]:
        """Split at commas, but keep together the longest run that is a task's name."""
        parts, start = _plain(cell).split(","), 0
        while start < len(parts):
            ends = range(min(len(parts), start + _MOST_COMMAS), start, -1)
            end = next((end for end in ends if ",".join(parts[start:end]) in self.rows), start + 1)
            if name := ",".join(parts[start:end]):
                yield name
            start = end

    def find(self, name: str, row: int, candidates: list[int]) -> Node | None:
        """The nearest candidate above the row, else the nearest below."""
        at = bisect_left(candidates, row)
        near = [each for each in candidates[max(at - 1, 0) : at + 2] if each != row]
        if not near:
            if name.isdigit():
                return _task(name)
            self.outside[name] = None
            self.builder.skipped["links to tasks that are not in the file"] += 1
            return None
        if len(near) > 1 or at > 1:
            self.ambiguous[name] = None
        return self.tasks[near[0]]

    def add_doubts(self) -> None:
        for names, doubt in (
            (self.ambiguous, "several tasks have these names, and the nearest above was taken to be meant"),
            (self.outside, "these tasks are named but are not in the file"),
        ):
            if names:
                shown = ", ".join(map(repr, list(names)[:5])) + (", ..." if len(names) > 5 else "")
                self.builder.notes.append(f"In {self.grid.where}, {doubt}: {shown}.")
