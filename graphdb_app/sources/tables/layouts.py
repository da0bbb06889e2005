"""The tables that load with no configuration. The words for their columns are in words/headers.toml."""

from dataclasses import dataclass, field
from functools import cache

from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.options import Link, SourceOptions
from graphdb_app.sources.tables.words import phrases, word_list

THREATENED = "Task|Project|Process"
"""A reference with this label names a node of any of the three."""


@dataclass(frozen=True)
class Layout:
    required: tuple[str, ...]
    """Each of these columns must be there; `a|b` means either."""
    telling: tuple[str, ...] = ()
    """Any of these marks the table out, whatever it is called."""
    decisive: tuple[str, ...] = ()
    """These speak even against the name of the file."""
    label: str | None = None
    links: dict[str, Link] = field(default_factory=dict)


_OWNER = {"owner": Link(type="OWNS", reverse=True)}
LAYOUTS = {
    "edges": Layout(("source", "target"), telling=("source",)),
    "tasks": Layout(
        ("id",),
        telling=("assignee", "depends_on", "due", "estimate", "reviewers"),
        decisive=("assignee", "depends_on"),
        label="Task",
        links={
            "project": Link(type="PART_OF", to="Project"),
            "parent": Link(type="PART_OF", to="Task"),
            "assignee": Link(type="ASSIGNED_TO", reverse=True),
            "reporter": Link(type="REPORTED", reverse=True),
            "reviewers": Link(type="REVIEWED", reverse=True),
            "files": Link(type="CHANGED", to="File"),
            "depends_on": Link(type="DEPENDS_ON", to="Task"),
            "blocks": Link(type="DEPENDS_ON", to="Task", reverse=True),
            "skills": Link(type="REQUIRES", to="Skill"),
            "processes": Link(type="AFFECTS", to="Process"),
        },
    ),
    "risks": Layout(
        ("id|name",),
        telling=("threatens", "probability"),
        decisive=("threatens", "probability"),
        label="Risk",
        links={**_OWNER, "threatens": Link(type="THREATENS", to=THREATENED)},
    ),
    "projects": Layout(
        ("id|name",),
        telling=("members", "lead"),
        decisive=("members", "lead"),
        label="Project",
        links=dict.fromkeys(("lead", "members"), Link(type="WORKS_ON", reverse=True)),
    ),
    "people": Layout(
        ("id|email|name|last_name",),
        telling=("manager", "team", "role", "skills"),
        decisive=("manager", "role", "email", "last_name"),
        label="Person",
        links={
            "team": Link(type="MEMBER_OF", to="Team"),
            "manager": Link(type="REPORTS_TO"),
            "skills": Link(type="HAS_SKILL", to="Skill"),
        },
    ),
    "processes": Layout(("id|name",), label="Process", links=_OWNER),
    "features": Layout(("node", "feature")),
    "labels": Layout(("node", "label")),
    "split": Layout(("node", "split")),
    "nodes": Layout(("id",)),
}
BESIDE_EDGES = ("features", "labels", "split")
DATES = ("created", "done", "due", "start", "left", "time", "updated", "cancelled")


@cache
def columns(kind: str) -> dict[str, list[str]]:
    """Our name for each column, and all the headers that it goes by, folded, best first."""
    listed = word_list("headers")[kind]["columns"]
    return {name: list(map(folded, [name, *phrases(words)])) for name, words in listed.items()}


@cache
def words(section: str, name: str) -> frozenset[str]:
    return frozenset(map(folded, phrases(word_list("headers")[section].get(name, ""))))


def known_headers(options: SourceOptions) -> set[str]:
    usual = {header for kind in LAYOUTS for headers in columns(kind).values() for header in headers}
    return usual | {*options.columns.values(), *options.links}
