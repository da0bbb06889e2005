"""The tables that load with no configuration, and how one is recognised by its name or its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from graphdb_app.errors import unknown
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.options import Link, SourceOptions

THREATENED = "Task|Project|Process"
"""A reference with this label names a node of any of the three."""


@dataclass(frozen=True)
class Layout:
    names: str
    """Words in the name of a file or sheet that holds such a table."""
    columns: dict[str, str]
    """Our name for each column, and the other headers that it goes by, best first."""
    required: tuple[str, ...]
    """Each of these must be there; `a|b` means either."""
    telling: tuple[str, ...] = ()
    """Any of these marks the table out, whatever it is called."""
    label: str | None = None
    links: dict[str, Link] = field(default_factory=dict)


_OWNER = {"owner": Link(type="OWNS", reverse=True)}
_NODE = "id node_id person person_id vertex"
LAYOUTS = {
    "edges": Layout(
        "",
        {
            "source": "from src source_id from_id sender from_email source_node node1 person1 person_a",
            "target": "to dst target_id to_id recipient recipients receiver to_email destination "
            "target_node node2 person2 person_b",
            "type": "relationship_type relationship relation edge_type interaction_type interaction kind",
            "weight": "count strength",
            "time": "timestamp date_time date when sent sent_at created_at ts",
            "source_label": "",
            "target_label": "",
        },
        required=("source", "target"),
        telling=("source",),
    ),
    "tasks": Layout(
        "tasks task issues tickets backlog todo todos actions",
        {
            "id": "task_id issue_key key ticket_id ticket issue_id task_number task",
            "title": "summary task_name task_title name subject task",
            "project": "project_id project_key project_name projects",
            "assignee": "assignee_id assignee_email assignees assigned_to assigned owner responsible",
            "status": "state",
            "created": "created_at created_on created_date date_created creation_date opened",
            "done": "done_at done_date completed completed_at completed_on completed_date completion_date "
            "resolved closed closed_at finished",
            "due": "due_date due_on due_at deadline",
            "start": "start_date started",
            "estimate": "estimated_hours estimate_hours estimate_h effort story_points points",
            "depends_on": "dependencies depends blocked_by predecessors",
            "parent": "parent_id parent_task",
            "skills": "skill required_skills skills_required skills_needed",
            "processes": "process",
        },
        required=("id",),
        telling=("assignee", "depends_on", "due", "estimate"),
        label="Task",
        links={
            "project": Link(type="PART_OF", to="Project"),
            "parent": Link(type="PART_OF", to="Task"),
            "assignee": Link(type="ASSIGNED_TO", reverse=True),
            "depends_on": Link(type="DEPENDS_ON", to="Task"),
            "skills": Link(type="REQUIRES", to="Skill"),
            "processes": Link(type="AFFECTS", to="Process"),
        },
    ),
    "risks": Layout(
        "risks risk",
        {
            "id": "risk_id risk",
            "name": "risk_name title risk",
            "owner": "risk_owner owner_id owner_email",
            "probability": "likelihood",
            "impact": "severity",
            "threatens": "affects",
        },
        required=("id|name",),
        telling=("threatens", "probability"),
        label="Risk",
        links={**_OWNER, "threatens": Link(type="THREATENS", to=THREATENED)},
    ),
    "projects": Layout(
        "projects project portfolio",
        {
            "id": "project_id project_key project_code key code project",
            "name": "project_name title project",
            "lead": "project_lead lead_id lead_email project_manager manager owner",
            "members": "member team_members member_ids people",
        },
        required=("id|name",),
        telling=("members", "lead"),
        label="Project",
        links=dict.fromkeys(("lead", "members"), Link(type="WORKS_ON", reverse=True)),
    ),
    "people": Layout(
        "people persons person employees employee staff roster hr headcount workforce directory users "
        "org orgchart",
        {
            "id": "employee_id emp_id person_id staff_id worker_id user_id employee_number employee_no "
            "emp_no staff_number personnel_number username",
            "name": "full_name employee_name display_name person_name employee person",
            "email": "email_address work_email business_email mail",
            "team": "team_name teams department department_name dept",
            "role": "job_title title position job",
            "manager": "manager_id reports_to reports_to_id manager_email manager_name line_manager "
            "supervisor_id supervisor supervisor_name boss",
            "skills": "skill expertise competencies",
            "left": "left_on leave_date leaving_date termination_date date_of_termination exit_date",
            "first_name": "given_name forename",
            "last_name": "family_name surname",
        },
        required=("id|email|name|last_name",),
        telling=("manager", "team", "role", "skills"),
        label="Person",
        links={
            "team": Link(type="MEMBER_OF", to="Team"),
            "manager": Link(type="REPORTS_TO"),
            "skills": Link(type="HAS_SKILL", to="Skill"),
        },
    ),
    "processes": Layout(
        "processes process",
        {
            "id": "process_id process",
            "name": "process_name title process",
            "owner": "process_owner owner_id owner_email",
        },
        required=("id|name",),
        label="Process",
        links=_OWNER,
    ),
    "features": Layout("features", {"node": _NODE, "feature": "", "value": ""}, required=("node", "feature")),
    "labels": Layout("labels classes", {"node": _NODE, "label": "class labels"}, required=("node", "label")),
    "split": Layout("split splits", {"node": _NODE, "split": ""}, required=("node", "split")),
    "nodes": Layout("nodes vertices", {"id": "node node_id", "name": "", "email": ""}, required=("id",)),
}
BESIDE_EDGES = ("features", "labels", "split")


def known_headers(options: SourceOptions) -> set[str]:
    usual = {
        header for layout in LAYOUTS.values() for name in layout.columns for header in spellings(layout, name)
    }
    return usual | {*options.columns.values(), *options.links}


def spellings(layout: Layout, name: str) -> list[str]:
    return [name, *layout.columns[name].split()]


def assign_columns(kind: str, header: Sequence[str], options: SourceOptions) -> dict[str, list[int]]:
    """The positions under each of our names; several where a header repeats."""
    layout = LAYOUTS[kind]
    ignored = set(map(folded, options.ignore))
    free = {at: folded(name) for at, name in enumerate(header) if folded(name) not in ignored}
    tried = [(name, [theirs]) for name, theirs in options.columns.items()]
    tried += [(name, [name]) for name in layout.columns] + [
        (name, spellings(layout, name)) for name in layout.columns
    ]
    linked = set(map(folded, options.links))
    found: dict[str, list[int]] = {}
    for name, headers in tried:
        for wanted in map(folded, headers):
            if name in found or (wanted in linked and name not in options.columns):
                continue
            if positions := [at for at, each in free.items() if each == wanted]:
                found[name] = positions if name in layout.links else positions[:1]
                free = {at: each for at, each in free.items() if at not in found[name]}
    return found


def missing_columns(kind: str, header: Sequence[str], options: SourceOptions) -> list[str]:
    found = assign_columns(kind, header, options)
    choices = (each.split("|") for each in LAYOUTS[kind].required)
    return [names[0] for names in choices if not found.keys() & names]


def check_mapping(where: str, header: Sequence[str], options: SourceOptions) -> None:
    present = set(map(folded, header))
    for name in (*options.columns.values(), *options.links):
        if folded(name) not in present:
            raise unknown(f"column of {where}:", name, header)


def named_kinds(title: str) -> list[str]:
    """What a file or sheet of this name should hold. `project_tasks` holds tasks, so the last word leads."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())
    return [
        kind for word in reversed(words) for kind, layout in LAYOUTS.items() if word in layout.names.split()
    ]


def recognise(title: str, header: Sequence[str], options: SourceOptions) -> str | None:
    """The kind of table under this header, in a file or sheet called `title`."""
    if options.table:
        return options.table
    headers = set(map(folded, header))
    possible = [kind for kind in LAYOUTS if not missing_columns(kind, header, options)]
    if {"source", "target"} <= headers | set(options.columns):
        return "edges"
    named = [kind for kind in named_kinds(title) if kind in possible]
    # `project_members` with the columns project and member lists projects; `staff_mail` with from and to does not.
    if named and ("edges" not in possible or "id" in assign_columns(named[0], header, options)):
        return named[0]
    for kind in possible:
        layout, found = LAYOUTS[kind], assign_columns(kind, header, options)
        if kind in BESIDE_EDGES and "node" in headers and len(found) == len(header):
            return kind
        own_id = layout.label and folded(f"{layout.label} id") == folded(header[0])
        if own_id or (layout.telling and _tells(kind, header, found)):
            return kind
    return "nodes" if options.label and "nodes" in possible else None


def _tells(kind: str, header: Sequence[str], found: dict[str, list[int]]) -> bool:
    """Headers such as `owner` and `title` suit any table, so they do not count."""
    vague = {"owner", "title", "people", "points", "position", "job", "responsible"}
    if kind == "projects":
        vague.add("manager")
    telling = [
        name
        for name in LAYOUTS[kind].telling
        if name in found and folded(header[found[name][0]]) not in vague
    ]
    if kind == "people":
        return {"name", "email"} <= found.keys() or "manager" in telling or bool(telling and len(found) > 2)
    if kind == "tasks" and {"title", "status"} <= found.keys():
        return "project" in found or "created" in found or bool(telling)
    return bool(telling)
