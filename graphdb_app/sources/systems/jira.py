"""Jira's issues, and its CSV export: from Cloud or Data Center, with any choice of columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import Grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import BOT
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node
from graphdb_app.sources.systems.columns import by_row, cells, newest_rows, read_records, time_columns
from graphdb_app.sources.systems.jira_headers import in_english, translations
from graphdb_app.sources.systems.signatures import JIRA_KEY
from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.states import is_dropped, is_resolved, status_of

Account = dict[str, Any]
"""A `login`, which is the account id or the user name, and perhaps a `name`, an `email` and `is_bot`."""
_FORMATS = ("%d/%b/%y %I:%M %p", "%d/%b/%y %H:%M", "%d/%b/%y")
_TIMES = {
    "created": ["Created"],
    "updated": ["Updated"],
    "resolved": ["Resolved"],
    "moved": ["Status Category Changed"],
    "due": ["Due date", "Due"],
    "start": ["Custom field (Start date)", "Start date"],
}
_TEXTS = {
    "title": ["Summary"],
    "kind": ["Issue Type"],
    "priority": ["Priority"],
    "state": ["Status"],
    "resolution": ["Resolution"],
    "project": ["Project name", "Project"],
}
_PARENTS = ("Custom field (Epic Link)", "Epic Link", "Parent", "Parent id", "Parent key")
PARTS = {"Assignee": "ASSIGNED_TO", "Reporter": "REPORTED", "Creator": "CREATED", "Watchers": "WATCHES"}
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

    export = _Export(grid, builder)
    issues = export.issues(times, by_row(estimates))
    export.add_comments(issues, options, problems)
    problems.check()
    site = Site(builder)
    for account in export.accounts:
        site.introduce(account)
    for issue in issues.values():
        site.add(issue)
    return site.reading()


@dataclass
class Issue:
    """As an export or the API gives it, without its text."""

    key: str
    title: str | None = None
    kind: str | None = None
    priority: str | None = None
    state: str | None = None
    category: str | None = None
    """Our word for the category of its state, if that is given."""
    resolution: str | None = None
    estimate: float | None = None
    times: dict[str, float] = field(default_factory=dict)
    """By the keys of `_TIMES`."""
    people: dict[str, list[Account]] = field(default_factory=dict)
    """By the values of `PARTS`."""
    mentions: list[Account] = field(default_factory=list)
    comments: list[dict[str, Any]] = field(default_factory=list)
    """Each has who it is `by`, its `time` and its `mentions`."""
    parent: str | None = None
    links: list[tuple[str, bool, str]] = field(default_factory=list)
    """The name of each link, whether it points outward, and the other issue's key."""
    skills: list[str] = field(default_factory=list)
    sprints: list[str] = field(default_factory=list)
    project: str | None = None
    lead: Account | None = None


def _task(key: str) -> Node:
    return "Task", f"jira:{key.upper()}"


class Site:
    """Turns issues into tables."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.people: dict[str, Node | None] = {}
        self.logins: dict[str, set[str]] = defaultdict(set)
        """By name."""
        self.created: dict[Node, float] = {}
        self.leads: dict[Node, Node | None] = {}
        self.links: dict[tuple[Node, str, Node], Node] = {}

    def introduce(self, account: Account | None) -> None:
        """Before the issues: an account that comes with its name, which a mention or a comment may lack."""
        if account and (login := account["login"]) not in self.people:
            if account.get("is_bot"):
                self.builder.exclude(f"jira:{login}", BOT)
            name = account["name"] or ""
            self.people[login] = self.builder.person(f"jira:{login}", name, account.get("email") or "")
            self.logins[name].add(login)

    def person(self, account: Account | None) -> Node | None:
        """Data Center has no account ids. Its user names are unique, and may be addresses."""
        if not account:
            return None
        login, name = account["login"], account.get("name") or ""
        if not login and len(self.logins[name]) == 1:
            (login,) = self.logins[name]
        key = login if login in self.people else (login or name).lower()
        if key not in self.people:
            name = name or ("" if _CLOUD_ID.fullmatch(login) else login)
            self.people[key] = self.builder.person(f"jira:{key}", name, key if "@" in key else "")
        return self.people[key]

    def add(self, issue: Issue) -> None:
        task = self.add_task(issue)
        created = self.created[task] = issue.times.get("created", UNDATED)
        link = partial(self.builder.link, time=created, record=task[1])
        people = {type: list(map(self.person, accounts)) for type, accounts in issue.people.items()}
        reporter = [None, *people.get("REPORTED", ())][-1]
        for type, persons in people.items():
            for person in persons:
                if type != "CREATED" or person != reporter:
                    link(person, type, task)
        self.add_mentions(task, reporter, issue.mentions, created)
        for comment in issue.comments:
            if writer := self.person(comment["by"]):
                self.builder.link(writer, "COMMENTED", task, comment["time"], task[1])
                self.add_mentions(task, writer, comment["mentions"], comment["time"])
            else:
                self.builder.skipped["comments by bots"] += 1

        lead = self.person(issue.lead)
        project = self.builder.node(
            "Project", task[1].rpartition("-")[0], name=issue.project, lead=lead and lead[1]
        )
        self.leads.setdefault(project, lead)
        link(task, "PART_OF", project)
        if issue.parent:
            link(task, "PART_OF", _task(issue.parent))
        for kind, outward, key in issue.links:
            blocks = bool(_BLOCKS.fullmatch(kind))
            type = "DEPENDS_ON" if blocks or _DEPENDS.fullmatch(kind) else "RELATES_TO"
            self.links[(task, type, _task(key)) if outward != blocks else (_task(key), type, task)] = task
        self.builder.requires(task, issue.skills, created)
        for name in dict.fromkeys(issue.sprints):
            # A board may span projects, so a name is one sprint. But every project has a "Sprint 1".
            scope = f"{project[1]}/" if _NUMBERED_SPRINT.fullmatch(name) else "jira:"
            link(task, "IN_SPRINT", self.builder.node("Sprint", scope + name, name=name))

    def add_task(self, issue: Issue) -> Node:
        time = issue.times.get
        resolved, said = is_resolved(issue.resolution or ""), status_of(issue.state or "")
        finished = resolved or time("resolved") or said in ("done", "cancelled")
        status = issue.category or ("done" if finished else "open")
        if status == "done" and (said == "cancelled" or is_dropped(issue.resolution or "")):
            status = "cancelled"
        done = time("resolved") or time("moved") or time("updated") or time("created")
        return self.builder.node(
            *_task(issue.key),
            title=issue.title,
            kind=issue.kind,
            priority=issue.priority,
            status=status,
            state=issue.state,
            resolution=issue.resolution if resolved else None,
            estimate=issue.estimate,
            done=done if status in ("done", "cancelled") else None,
            **{name: time(name) for name in ("created", "updated", "due", "start")},
        )

    def add_mentions(self, task: Node, writer: Node | None, accounts: list[Account], time: float) -> None:
        if writer and accounts:
            self.builder.address(writer, "MENTIONED", map(self.person, accounts), time, task[1])

    def reading(self) -> Reading:
        for project, lead in self.leads.items():
            self.builder.link(lead, "WORKS_ON", project, UNDATED, project[1])
        # A link is listed on both of its issues, and dates from the one that waits or links outward.
        for (source, type, target), listed_on in self.links.items():
            task = source if source in self.created else listed_on
            self.builder.link(source, type, target, self.created[task], task[1])
        return self.builder.reading()


def mentioned(text: str | None) -> list[Account]:
    return [{"login": each} for each in _MENTION.findall(text or "")]


class _Export:
    def __init__(self, grid: Grid, builder: Builder) -> None:
        self.grid, self.builder = grid, builder
        self.named = {header: list(self._named(header)) for header in (*PARTS, "Project lead")}
        self.accounts = [each for named in self.named.values() for _, each in named if each["login"]]

    def issues(self, times: dict[str, dict[int, float]], estimates: dict[int, float]) -> dict[int, Issue]:
        """By row."""
        grid = self.grid
        issues = {
            row: Issue(key, estimate=estimates.get(row))
            for row, key in cells([grid.column("Issue key", "Key")])
        }
        for name, headers in _TEXTS.items():
            for row, text in cells([grid.column(*headers)]):
                setattr(issues[row], name, text)
        for row, text in cells([grid.column("Status Category")]):
            issues[row].category = status_of(text) or "open"
        for row, issue in issues.items():
            issue.times = {name: column[row] for name, column in times.items() if row in column}
        for header, type in PARTS.items():
            for row, account in self.named[header]:
                issues[row].people.setdefault(type, []).append(account)
        for row, account in self.named["Project lead"]:
            issues[row].lead = account
        for row, text in cells(grid.columns("Description")):
            issues[row].mentions += mentioned(text)
        by_number = {number: issues[row].key for row, number in cells([grid.column("Issue id")])}
        for row, parent in cells(grid.columns(*_PARENTS)):  # the later columns win
            issues[row].parent = by_number.get(parent, parent)
        for position, header in enumerate(grid.header):
            if found := _LINK.fullmatch(normalize("NFKC", header)):
                for row, key in cells([grid.at(position)]):
                    issues[row].links.append((found[2], found[1].lower() == "outward", key))
        for row, skill in cells(grid.columns("Labels", "Components", "Component")):
            issues[row].skills += re.split(r", |;", skill)
        for row, name in cells(grid.columns("Sprint")):
            issues[row].sprints.append(name)
        return issues

    def add_comments(
        self, issues: dict[int, Issue], options: SourceOptions, problems: values.Problems
    ) -> None:
        """A comment is `date;account;text`. An attachment's author is of another kind, and is not read."""
        found, places = [], []
        for position, column in enumerate(self.grid.columns("Comment"), 1):
            for row, cell in cells([column]):
                date, account, text = [*cell.split(";", 2), "", ""][:3]
                if re.match(r"\d\S+ \d+:\d\d", date) and len(date) < 40 and account:
                    found.append((row, date, account.strip(), mentioned(text)))
                    places.append(f"{row}, comment {position}")
                else:
                    self.builder.skipped["comments without a date and an author"] += 1
        dates = pd.Series([date for _, date, _, _ in found], index=places, dtype="str", name="Comment")
        times = values.seconds(values.dates(dates, problems, options.date_order, _FORMATS))
        for (row, _, account, mentions), time in zip(found, times.tolist(), strict=True):
            issues[row].comments.append({"by": {"login": account}, "time": time, "mentions": mentions})

    def _named(self, header: str) -> Iterator[tuple[int, Account]]:
        """By row. The n-th column of names goes with the n-th column of ids."""
        for names, ids in zip_longest(self.grid.columns(header), self.grid.columns(f"{header} Id")):
            name, login = (by_row(each) if each is not None else {} for each in (names, ids))
            for row in name | login:
                yield row, {"login": login.get(row, ""), "name": name.get(row, "")}
