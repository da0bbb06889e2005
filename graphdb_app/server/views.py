"""The page's views: for each kind of subject, the questions that are asked about it and the columns that are shown.

A view's address is `?KIND=SUBJECT`, repeated if it takes several.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

MOST_SUBJECTS = 50


class Column(NamedTuple):
    heading: str
    source: str
    holds: Literal["text", "number", "people", "thing", "path", "task"] = "text"
    """Ids of people become their names. A `thing` is the row's own subject, of the kind that the row gives."""


@dataclass(frozen=True)
class Table:
    title: str
    question: str
    options: Callable[[Sequence[str]], Mapping[str, Any]]
    """From the view's subjects."""
    columns: Sequence[Column]


@dataclass(frozen=True)
class View:
    heading: str
    """Empty if it is the subject's name."""
    tables: Mapping[str, Table]
    label: str | None = None
    """Of the nodes that its subjects are; None if they are text."""
    adds: str | None = None
    """If it takes several subjects: the kind of search result that can be added."""
    leads_to: Sequence[tuple[str, str]] = ()
    """The text and kind of each view that is offered for the same subjects."""


def address(kind: str, *subjects: str) -> str:
    return "?" + urlencode([(kind, each) for each in subjects] or [(kind, "")], safe="/:")


def _people(
    title: str, question: str, option: str, id: str = "id", several: bool = False, **more: int
) -> Table:
    columns = (Column("Who", id, "people"), WHY, Column("Open tasks", "load", "number"))
    return Table(
        title, question, lambda given: {option: list(given) if several else given[0], **more}, columns
    )


WHY = Column("Why", "reason")
THING = (Column("What", "name", "thing"), Column("Kind", "kind"))
PLAN = (*THING, Column("Who", "people", "people"), WHY)
CODE = (
    Column("Path", "path", "path"),
    Column("State", "state"),
    Column("Owner", "owner", "people"),
    Column("Backup", "backup", "people"),
    WHY,
)
LEAVING = Table(
    "What would be left uncovered",
    "what-if",
    lambda people: {"leaves": list(people)},
    (*THING, Column("Who could take over", "successor", "people"), WHY),
)
EXPERTS = _people("Who knows it", "experts", "text")
JOIN = _people("Who fits the team", "team", "join")
TASKS = (Column("Task", "task", "task"), Column("Who", "person", "people"), WHY)

VIEWS = {
    "person": View(
        "",
        {
            "leaving": Table("What rests on them", "what-if", LEAVING.options, LEAVING.columns),
            "replace": _people("Who could take their place", "team", "replace", top=5),
            "meet": Table(
                "Whom they could meet",
                "links",
                lambda person: {"person": person[0], "top": 5},
                (Column("Who", "target", "people"), WHY),
            ),
        },
        "Person",
        leads_to=[("What if they leave, with others?", "leaves"), ("Who fits a team with them?", "with")],
    ),
    "leaves": View("What if they leave?", {"leaving": LEAVING}, "Person", adds="person"),
    "with": View(
        "Who fits a team with them?",
        {"fit": _people("Who fits", "team", "members", several=True)},
        "Person",
        adds="person",
    ),
    "path": View(
        "",
        {
            "experts": EXPERTS,
            "reviewers": _people("Who should review a change", "reviewers", "files", "person", several=True),
            "ownership": Table("Who owns it", "ownership", lambda path: {"path": path[0], "top": 0}, CODE),
        },
    ),
    "topic": View(
        "",
        {
            "experts": EXPERTS,
            "assign": _people("Who should take a task about it", "assign", "title", "person"),
        },
    ),
    "skill": View(
        "",
        {"experts": EXPERTS, "join": JOIN},
        "Skill",
        leads_to=[("Form a team with this and other skills", "skills")],
    ),
    "skills": View(
        "Who would cover these skills?",
        {"team": _people("Who covers it", "team", "skills", several=True)},
        "Skill",
        adds="skill",
    ),
    "project": View(
        "",
        {
            "stakeholders": Table(
                "Who matters to it",
                "stakeholders",
                lambda project: {"project": project[0]},
                (Column("Who", "id", "people"), WHY),
            ),
            "join": JOIN,
            "plan": Table("How its plan stands", "plan", lambda project: {"project": project[0]}, PLAN),
            "backlog": Table(
                "Who should take its open tasks",
                "assign",
                lambda project: {"project": project[0], "top": 1},
                TASKS,
            ),
        },
        "Project",
    ),
    "task": View(
        "",
        {
            "assign": _people("Who should take it", "assign", "task", "person"),
            "reviewers": _people("Who should review it", "reviewers", "task", "person"),
        },
        "Task",
    ),
    "tables": View(
        "Tables to download",
        {
            "people": Table("Key people", "stakeholders", lambda _: {}, (Column("Who", "id", "people"), WHY)),
            "projects": Table(
                "Bus factors",
                "what-if",
                lambda _: {},
                (THING[0], Column("Bus factor", "bus_factor", "number"), WHY),
            ),
            "code": Table("Who owns the code", "ownership", lambda _: {"top": 0}, CODE),
            "reviews": Table("Who should review the open changes", "reviewers", lambda _: {"top": 1}, TASKS),
        },
    ),
    "roster": View(
        "The roster",
        {
            "duplicates": Table(
                "Probably the same person",
                "people-duplicates",
                lambda text: {},
                (Column("Who", "id", "people"), Column("And", "alias", "people"), Column("Why", "evidence")),
            ),
            "people": Table(
                "Everyone",
                "people-list",
                lambda text: {},
                (
                    Column("Who", "id", "people"),
                    Column("Status", "status"),
                    Column("Last active", "last_active"),
                    Column("Also known as", "aliases"),
                    WHY,
                ),
            ),
        },
    ),
}
GROUP_VIEWS = {
    "tables": View(
        "Tables to download",
        {
            **{
                name: Table(
                    name.capitalize(),
                    name,
                    lambda _: {},
                    (
                        Column("Name", "name"),
                        Column("People", "people", "number"),
                        Column("Share of contact inside", "share_inside", "number"),
                    ),
                )
                for name in ("teams", "communities")
            },
            "projects": Table(
                "Projects",
                "what-if",
                lambda _: {},
                (Column("Name", "name"), Column("Bus factor", "bus_factor", "number")),
            ),
        },
    )
}
