"""Jira's CSV export, from Cloud or Data Center, with any choice of columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import Grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node
from graphdb_app.sources.systems.columns import by_row, cells, newest_rows, read_records, time_columns
from graphdb_app.sources.systems.jira_headers import in_english, translations
from graphdb_app.sources.systems.signatures import JIRA_KEY
from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.states import is_dropped, is_resolved, status_of

_FORMATS = ("%d/%b/%y %I:%M %p", "%d/%b/%y %H:%M", "%d/%b/%y")
_TIMES = {
    "created": ["Created"],
    "updated": ["Updated"],
    "resolved": ["Resolved"],
    "moved": ["Status Category Changed"],
    "due": ["Due date", "Due"],
    "start": ["Custom field (Start date)", "Start date"],
}
_PARTS = {"Assignee": "ASSIGNED_TO", "Reporter": "REPORTED", "Creator": "CREATED", "Watchers": "WATCHES"}
_NUMBERED_SPRINT = re.compile(r"(sprint|iteration|iteración|iteração)?[\W_]*[\d\W]+", re.IGNORECASE)
_LINK = re.compile(r"(inward|outward)[ _]issue[ _]link[ _]?\((.+)\)", re.IGNORECASE)
_BLOCKS = re.compile(
    r"block(s|er|ing|iert|ierung)?|bloqu(e|ea|eia|eo)|.*(end|finish).to.start.*|precede.*|predecessor",
    re.IGNORECASE,
)
_DEPENDS = re.compile(r"d[eé]pend.*|abhängig.*|require.*|blocked.*", re.IGNORECASE)
_CLOUD_ID = re.compile(r"[0-9a-f]{24}|.+:.+")
_MENTION = re.compile(r"\[~(?:accountid:)?([^\[\]\s]{1,128})\]")


def read(path: Path, options: SourceOptions) -> Reading:
    builder = Builder("Jira CSV")
    grid = read_records(path, options, list(translations()), builder)
    grid = replace(grid, header=list(map(in_english, grid.header)))
    if not grid.columns("Issue key", "Key"):
        raise InputError(
            f"{grid.where} has no column 'Issue key'. Jira translates its headers: set the "
            "language in your Jira profile to English, and export again."
        )
    problems, keys = values.Problems(grid.where), grid.column("Issue key", "Key")
    problems.add(keys[~keys.str.upper().str.fullmatch(JIRA_KEY)], "is not an issue key, such as HARB-2")
    times = time_columns(grid, _TIMES, options, problems, _FORMATS)
    grid = newest_rows(grid, keys.str.upper(), times["updated"], builder)
    # Estimates are whole seconds, so a mark before three digits can only group them.
    seconds = grid.column("Original estimate").str.replace(r"[.,]([0-9]{3})\b", r"\1", regex=True)
    estimates = values.numbers(seconds, problems, options.decimal) / 3600
    problems.check()

    export = _Export(builder, grid, times["created"])
    export.add_issues(times, by_row(estimates))
    export.add_people()
    export.add_comments(options, problems)
    export.add_projects()
    export.add_parents()
    export.add_links()
    export.add_tags()
    problems.check()
    return builder.reading()


def _issue(key: str) -> Node:
    return "Task", f"jira:{key.upper()}"


class _Export:
    def __init__(self, builder: Builder, grid: Grid, created: dict[int, float]) -> None:
        self.builder, self.grid, self.created = builder, grid, created
        self.issues = {row: _issue(key) for row, key in cells([grid.column("Issue key", "Key")])}
        self.people: dict[str, Node | None] = {}
        self.accounts: dict[str, set[str]] = defaultdict(set)
        for field in (*_PARTS, "Project lead"):
            for _, name, account in self.named(field):
                if account and account not in self.people:
                    self.people[account] = self.builder.person(f"jira:{account}", name)
                    self.accounts[name].add(account)

    def text(self, *headers: str) -> dict[int, str]:
        return by_row(self.grid.column(*headers))

    def named(self, field: str) -> Iterator[tuple[int, str, str]]:
        """Row, name and account id. The n-th column of names goes with the n-th column of ids."""
        for names, ids in zip_longest(self.grid.columns(field), self.grid.columns(f"{field} Id")):
            name, account = (by_row(each) if each is not None else {} for each in (names, ids))
            for row in name | account:
                yield row, name.get(row, ""), account.get(row, "")

    def person(self, account: str, name: str = "") -> Node | None:
        """Data Center has no account ids. Its user names are unique, and may be addresses."""
        if not account and len(self.accounts[name]) == 1:
            (account,) = self.accounts[name]
        key = account if account in self.people else (account or name).lower()
        if key not in self.people:
            name = name or ("" if _CLOUD_ID.fullmatch(account) else account)
            self.people[key] = self.builder.person(f"jira:{key}", name, key if "@" in key else "")
        return self.people[key]

    def link(self, row: int, source: Node | None, type: str, target: Node | None) -> None:
        self.builder.link(source, type, target, self.created.get(row, UNDATED), self.issues[row][1])

    def add_issues(self, times: dict[str, dict[int, float]], estimates: dict[int, float]) -> None:
        title, kind, priority, state, category, resolution = map(
            self.text, ("Summary", "Issue Type", "Priority", "Status", "Status Category", "Resolution")
        )
        for row, issue in self.issues.items():
            time = {name: column.get(row) for name, column in times.items()}
            resolved = is_resolved(resolution.get(row, ""))
            said = status_of(state.get(row, ""))
            if row in category:
                status = status_of(category[row]) or "open"
            else:
                finished = resolved or time["resolved"] or said in ("done", "cancelled")
                status = "done" if finished else "open"
            if status == "done" and (said == "cancelled" or is_dropped(resolution.get(row, ""))):
                status = "cancelled"
            done = time["resolved"] or time["moved"] or time["updated"] or time["created"]
            self.builder.node(
                *issue,
                title=title.get(row),
                kind=kind.get(row),
                priority=priority.get(row),
                status=status,
                state=state.get(row),
                resolution=resolution[row] if resolved else None,
                estimate=estimates.get(row),
                done=done if status in ("done", "cancelled") else None,
                **{name: time[name] for name in ("created", "updated", "due", "start")},
            )

    def add_people(self) -> None:
        reporters = {}
        for field, type in _PARTS.items():
            for row, name, account in self.named(field):
                person = self.person(account, name)
                if field == "Reporter":
                    reporters[row] = person
                if field != "Creator" or person != reporters.get(row):
                    self.link(row, person, type, self.issues[row])
        for row, text in cells(self.grid.columns("Description")):
            self.add_mentions(row, reporters.get(row), text, self.created.get(row, UNDATED))

    def add_comments(self, options: SourceOptions, problems: values.Problems) -> None:
        """A comment is `date;account;text`. An attachment's author is of another kind, and is not read."""
        found, places = [], []
        for position, column in enumerate(self.grid.columns("Comment"), 1):
            for row, cell in cells([column]):
                date, account, text = [*cell.split(";", 2), "", ""][:3]
                if re.match(r"\d\S+ \d+:\d\d", date) and len(date) < 40 and account:
                    found.append((row, date, account.strip(), text))
                    places.append(f"{row}, comment {position}")
                else:
                    self.builder.skipped["comments without a date and an author"] += 1
        dates = pd.Series([date for _, date, _, _ in found], index=places, dtype="str", name="Comment")
        times = values.seconds(values.dates(dates, problems, options.date_order, _FORMATS))
        for (row, _, account, text), time in zip(found, times.tolist(), strict=True):
            if writer := self.person(account):
                self.builder.link(writer, "COMMENTED", self.issues[row], time, self.issues[row][1])
                self.add_mentions(row, writer, text, time)
            else:
                self.builder.skipped["comments by bots"] += 1

    def add_mentions(self, row: int, writer: Node | None, text: str, time: float) -> None:
        if writer and "[~" in text:
            people = map(self.person, _MENTION.findall(text))
            self.builder.address(writer, "MENTIONED", people, time, self.issues[row][1])

    def add_projects(self) -> None:
        names = self.text("Project name", "Project")
        leads = {row: self.person(account, name) for row, name, account in self.named("Project lead")}
        led: dict[Node, Node | None] = {}
        for row, issue in self.issues.items():
            lead = leads.get(row)
            project = self.builder.node(
                "Project", issue[1].rpartition("-")[0], name=names.get(row), lead=lead and lead[1]
            )
            self.link(row, issue, "PART_OF", project)
            led.setdefault(project, lead)
        for project, lead in led.items():
            self.builder.link(lead, "WORKS_ON", project, UNDATED, project[1])

    def add_parents(self) -> None:
        by_number = {number: self.issues[row] for row, number in self.text("Issue id").items()}
        named = self.grid.columns(
            "Custom field (Epic Link)", "Epic Link", "Parent", "Parent id", "Parent key"
        )
        for row, parent in dict(cells(named)).items():  # the later columns win
            self.link(row, self.issues[row], "PART_OF", by_number.get(parent) or _issue(parent))

    def add_links(self) -> None:
        """A link is listed on both of its issues, and dates from the one that waits or links outward."""
        links = {}
        for position, header in enumerate(self.grid.header):
            if not (found := _LINK.fullmatch(normalize("NFKC", header))):
                continue
            kind, outward = found[2], found[1].lower() == "outward"
            blocks = bool(_BLOCKS.fullmatch(kind))
            type = "DEPENDS_ON" if blocks or _DEPENDS.fullmatch(kind) else "RELATES_TO"
            for row, key in cells([self.grid.at(position)]):
                here, there = self.issues[row], _issue(key)
                links[(here, type, there) if outward != blocks else (there, type, here)] = row
        rows = {issue: row for row, issue in self.issues.items()}
        for (source, type, target), row in links.items():
            self.link(rows.get(source, row), source, type, target)

    def add_tags(self) -> None:
        skills: dict[int, list[str]] = defaultdict(list)
        for row, skill in cells(self.grid.columns("Labels", "Components", "Component")):
            skills[row] += re.split(r", |;", skill)
        for row, names in skills.items():
            self.builder.requires(self.issues[row], names, self.created.get(row, UNDATED))
        for row, name in dict.fromkeys(cells(self.grid.columns("Sprint"))):
            # A board may span projects, so a name is one sprint. But every project has a "Sprint 1".
            scope = (
                self.issues[row][1].rpartition("-")[0] + "/" if _NUMBERED_SPRINT.fullmatch(name) else "jira:"
            )
            sprint = self.builder.node("Sprint", scope + name, name=name)
            self.link(row, self.issues[row], "IN_SPRINT", sprint)
