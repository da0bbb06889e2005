"""How strongly a table's columns speak for one kind of table, against others and against its name."""

from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.tables import layouts
from graphdb_app.sources.tables.layouts import BESIDE_EDGES, DATES
from graphdb_app.sources.tables.recognition.assigning import Assignment
from graphdb_app.sources.tables.recognition.evidence import MOST
from graphdb_app.sources.tables.words import pattern, plain_words

_ANYWHERE = {"status", "progress", "resolution", "reporter", *DATES}
"""Columns that a table of any kind may have."""


def _known(assigned: Assignment, names: tuple[str, ...]) -> list[str]:
    """Those of these columns that it has under a header that is no mere hint, and does not suit any table."""
    vague = layouts.words("any", "vague") | ({"manager"} if assigned.kind == "projects" else set())
    return [
        name
        for name in names
        if name in assigned and name not in assigned.hinted and folded(assigned[name].header) not in vague
    ]


def _is_about(assigned: Assignment) -> bool:
    """Whether a header such as `Task name` says what a row is, and the values differ from row to row."""
    if not assigned.layout.label:
        return False
    nouns = pattern("headers", assigned.kind, "nouns")
    # In a staff list, `Project` comes after the people's names.
    first = next(
        (
            each.at
            for each in assigned.columns
            if each.shape in ("names", "addresses", "text") and each.is_key
        ),
        None,
    )
    return any(
        nouns.search(plain_words(assigned[name].header))
        and (name == "last_name" or assigned[name].distinct_share > MOST)
        and (first is None or assigned[name].at <= first or assigned.kind == "people")
        for name in ("id", "name", "title", "last_name")
        if name in assigned
    )


def tells(assigned: Assignment) -> bool:
    """Whether the columns alone say that the table is of this kind."""
    kind, layout, found = assigned.kind, assigned.layout, assigned.found.keys()
    headers = [folded(each.header) for each in assigned.columns]
    if kind in BESIDE_EDGES:
        return "node" in headers and len(found) == len(headers)
    if not layout.label:
        return False
    sure = found - (assigned.hinted - {"id", *DATES})  # people under a hint could as well be suggested ones
    if folded(f"{layout.label} id") == headers[0] or (len(sure) > 2 and _is_about(assigned)):
        return True
    telling = _known(assigned, layout.telling)
    if "id" in assigned.hinted and not found & {"title", "name", "last_name"}:
        return False  # invoices have a number and a due date too
    if "id" in assigned.hinted and telling == ["due"] and not found & {"assignee", "status", "start"}:
        return False
    if kind == "people":
        return {"name", "email"} <= found or "manager" in telling or bool(telling and len(found) > 2)
    if kind == "tasks" and "id" not in found:
        return (
            "assignee" in found
            and (bool(telling) or "status" in found)
            and assigned["title"].distinct_share > MOST
        )
    if kind == "tasks" and {"title", "status"} <= found:
        return "project" in found or "created" in found or "assignee" in found or bool(telling)
    return bool(telling)


def _names_people(assigned: Assignment) -> bool:
    return "last_name" in assigned or ("name" in assigned and assigned["name"].shape == "names")


def _decisive(assigned: Assignment) -> list[str]:
    """A project has a manager and a contact address too. Only people report to other rows of their own table."""
    found = _known(assigned, assigned.layout.decisive)
    if assigned.kind != "people":
        return found
    is_said = "manager" in found or ("manager" in assigned and _names_people(assigned))
    reports = is_said and assigned.points_at(assigned["manager"])[0] >= 0.5
    return [name for name in found if name != "manager" and _names_people(assigned)] + ["manager"] * reports


def _strength(assigned: Assignment) -> tuple[bool, bool, int]:
    """Whether a header says what a row is; whether a column suits only this kind; and how many are used."""
    is_about, is_decided = _is_about(assigned), bool(_decisive(assigned))
    is_doubtful = assigned.kind == "people" and not (is_about or is_decided or _names_people(assigned))
    return is_about, is_decided, 0 if is_doubtful else len(assigned.found.keys() - _ANYWHERE)


def best(readings: list[Assignment]) -> Assignment:
    if len(readings) == 1:
        return readings[0]
    first, *others = sorted(readings, key=_strength, reverse=True)
    if others and _strength(others[0]) == _strength(first) and _strength(first)[1]:
        raise _two_readings(first, others[0])
    return first


def against_name(named: Assignment, telling: list[Assignment], title: str) -> Assignment:
    """The file's name holds unless the columns speak plainly for another kind, and less for this one."""
    is_about, is_decided, covered = _strength(named)
    rivals = [
        each for each in telling if each is not named and each.layout.label and any(_strength(each)[:2])
    ]
    if not rivals or not named.layout.label:
        return named
    rival = max(rivals, key=_strength)
    if _is_about(rival) != is_about:
        is_finer = _is_about(rival) and (_strength(rival)[2] >= covered or not is_decided)
        return rival if is_finer else named
    lead = _strength(rival)[2] - covered
    if lead <= 0 or (is_decided and lead < 3):
        return named
    is_plain = plain_words(title).split()[-1] == named.kind and named.found.keys() & {"name", "email"}
    if is_plain and len(_decisive(rival)) < 2 and lead < 3:
        raise _two_readings(named, rival)
    return rival


def _two_readings(first: Assignment, second: Assignment) -> InputError:
    def reading(assigned: Assignment) -> str:
        shown = ", ".join(f"{assigned[name].header!r:.40} as {name}" for name in assigned.found)
        return f"{assigned.kind} ({shown})"

    return InputError(
        f"{first.columns[0].grid.where} could be a table of {reading(first)} or of {reading(second)}. "
        f"Load it on its own with --table {first.kind} or --table {second.kind}."
    )
