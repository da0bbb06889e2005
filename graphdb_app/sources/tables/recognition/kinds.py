"""What a table holds. Its columns and their values outrank the name of its file."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations

from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables import layouts
from graphdb_app.sources.tables.layouts import BESIDE_EDGES, DATES, LAYOUTS
from graphdb_app.sources.tables.recognition import shapes
from graphdb_app.sources.tables.recognition.assigning import Assignment
from graphdb_app.sources.tables.recognition.evidence import MOST, Column, overlap
from graphdb_app.sources.tables.recognition.trackers import Tracker, tracker_of
from graphdb_app.sources.tables.words import pattern, plain_words

_ANYWHERE = {"status", "progress", "resolution", "reporter", *DATES}
"""Columns that a table of any kind may have."""


@dataclass(frozen=True)
class Recognised:
    grid: Grid
    """The rows that are data, in the shape that `assigned` speaks of."""
    assigned: Assignment
    tracker: Tracker | None = None
    is_matrix: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    beside_matrix: tuple[str, ...] = ()
    """The headers of a matrix's columns that are about no one."""

    @property
    def format(self) -> str:
        if self.tracker:
            return f"{self.tracker.name} export"
        if self.assigned.kind == "edges":
            return "adjacency matrix" if self.is_matrix else "edge list"
        return f"{self.assigned.kind} table"


def data_of(grid: Grid, options: SourceOptions) -> tuple[Grid, SourceOptions, int]:
    """The rows that are data, the options in terms of their header, and how many other rows there were."""
    known = set(map(folded, layouts.known_headers(SourceOptions())))
    if whole := shapes.with_header_as_row(grid, known):
        # A mapping may name a column by its first cell.
        names = dict(zip(grid.header[::-1], whole.header[::-1], strict=True))
        columns = {name: names.get(header, header) for name, header in options.columns.items()}
        grid, options = whole, options.model_copy(update={"columns": columns})
    grid, others = grid.data_rows()
    return grid, options, others


def recognise(grid: Grid, title: str, options: SourceOptions, alone: bool = True) -> Recognised | None:
    """`title` is the file's name. It says what a table holds if that is `alone`, or has ids."""
    if (
        options.table in (None, "edges")
        and not options.columns
        and (matrix := shapes.matrix_as_edges(grid, options))
    ):
        edges, others = matrix
        return Recognised(
            edges,
            Assignment("edges", columns_of(edges), options),
            is_matrix=True,
            beside_matrix=tuple(others),
        )
    header = grid.header
    grid, options, rows = data_of(grid, options)
    skipped = Counter({"footers and repeats of the header": rows})
    if options.table or options.links or options.columns:
        _check_mapping(grid, options, strictly=bool(options.table))
    if options.table in (None, "tasks") and (tracker := tracker_of(grid.header)):
        grid, preset = tracker.prepared(grid)
        return Recognised(
            grid, Assignment("tasks", columns_of(grid), options, preset), tracker, skipped=skipped
        )
    columns = columns_of(grid)
    if grid.sheet and _named_kinds(grid.sheet):
        title, alone = grid.sheet, True
    if grid.header != header and not options.columns:
        assigned = _without_header(columns, title, options)
    else:
        assigned = _choose(columns, title, options)
        if assigned and not alone and not options.table and "id" not in assigned:
            assigned = _choose(columns, "", options)
    if assigned:
        _check_mapping(grid, options, strictly=True)
    return Recognised(grid, assigned, skipped=skipped) if assigned else None


def columns_of(grid: Grid) -> list[Column]:
    return [Column(grid, at) for at in range(len(grid.header))]


def likely_ends(columns: list[Column]) -> tuple[Column, Column] | None:
    """Two columns near the start that hold the same names."""
    usable = [each for each in columns[:4] if each.header and each.shape not in ("empty", "flags", "dates")]
    pairs = (pair for pair in combinations(usable, 2) if pair[0].shape != "numbers" or pair[1].at == 1)
    return next((pair for pair in pairs if overlap(*pair) >= 0.5 and pair[0].cells.nunique() > 1), None)


def _check_mapping(grid: Grid, options: SourceOptions, strictly: bool) -> None:
    present = set(map(folded, grid.header))
    for name in (*options.columns.values(), *options.links) if strictly else ():
        if folded(name) not in present:
            raise unknown(f"column of {grid.where}:", name, grid.header)


def _named_kinds(title: str, likely: Collection[str] = ()) -> list[str]:
    """What a file or sheet of this name should hold. `project_tasks` holds tasks, so the last word leads."""
    words = reversed(plain_words(title).split())
    return [
        kind
        for word in words
        for kind in LAYOUTS
        if word in layouts.words(kind, "names")
        or (kind in likely and word in layouts.words(kind, "may_be_named"))
    ]


def _choose(columns: list[Column], title: str, options: SourceOptions) -> Assignment | None:
    def read_as(kind: str) -> Assignment:
        return Assignment(kind, columns, options).by_values()

    edges = read_as("edges")
    if options.table and options.table != "edges":
        return read_as(options.table)
    if not edges.missing and {"source", "target"} <= {folded(each.header) for each in columns} | set(
        options.columns
    ):
        return edges
    if options.table:
        return _with_ends(edges, columns, told=True)
    possible = {
        kind: each for kind in LAYOUTS if not (each := edges if kind == "edges" else read_as(kind)).missing
    }
    likely = [kind for kind, each in possible.items() if each.found.keys() & {*each.layout.telling, *DATES}]
    names = _named_kinds(title, likely)
    named = next((possible[kind] for kind in names if kind in possible and kind != "edges"), None)
    # `project_members` with the columns project and member lists projects; `staff_mail` with from and to does not.
    if (
        "edges" in possible
        and "source" not in edges.hinted
        and not (named and "id" in named and "id" not in named.hinted)
    ):
        return edges
    telling = [each for each in possible.values() if each.kind != "edges" and _tells(each)]
    if named:
        return _against_name(named, telling, title)
    if telling:
        return _best(telling)
    if "edges" in possible and (overlap(edges["source"], edges["target"]) > 0 or len(columns) <= 3):
        return edges
    if "edges" in names and not (edges := _with_ends(edges, columns, told=False)).missing:
        return edges
    if options.label and "nodes" in possible:
        return possible["nodes"]
    # A table that is plainly called `tasks` is one, even without an id: that is an error to report.
    plainly = title.lower().replace("interactions", "edges")
    return read_as(plainly) if plainly in LAYOUTS else None


def _with_ends(edges: Assignment, columns: list[Column], told: bool) -> Assignment:
    """An edge list under any headers: its ends are the columns that hold the same names, or the only two."""
    if len(edges.missing) == 2:
        free = list(edges.free.values())
        if ends := likely_ends(free) or (free if told and len(free) == 2 else None):
            edges.take_ends(*ends)
    return edges


def _without_header(columns: list[Column], title: str, options: SourceOptions) -> Assignment | None:
    """Two ids and up to two numbers or dates are an edge list; ids, names and addresses are people."""
    names, rest = _named_kinds(title), columns[2:]
    told = options.table == "edges" or (not options.table and "edges" in names)
    if (
        options.table in (None, "edges")
        and len(rest) <= 2
        and all(each.shape in ("numbers", "dates") for each in rest)
    ):
        whole = all(
            "." not in cell for each in columns[:2] if each.shape == "numbers" for cell in each.sample
        )
        is_pairs = (
            whole
            and not {"dates", "flags"} & {each.shape for each in columns[:2]}
            and overlap(*columns[:2]) > 0
        )
        if told or (is_pairs and not set(names) & set(BESIDE_EDGES) and _recur(columns[0], columns[1])):
            preset = {"source": [0], "target": [1]}
            for each in rest:
                is_time = each.shape == "dates" or all(
                    len(cell.partition(".")[0]) >= 9 for cell in each.sample
                )
                preset.setdefault("time" if is_time else "weight", [each.at])
            return Assignment("edges", columns, options, preset)
    shown = {"id": ("codes", "numbers"), "email": ("addresses",), "name": ("names",)}
    preset = {}
    for name, fitting in shown.items():
        among = columns[:1] if name == "id" else columns
        preset[name] = [each.at for each in among if each.shape in fitting and each.distinct_share > MOST][:1]
    if options.table in (None, "people") and (
        preset["email"] or ("people" in (options.table, *names) and preset["name"])
    ):
        people = Assignment("people", columns, options, preset)
        if len(pointing := list(people.pointing())) == 1:
            return Assignment("people", columns, options, preset | {"manager": [pointing[0].at]})
        return people
    return Assignment(options.table, columns, options) if options.table else None


def _recur(first: Column, second: Column) -> bool:
    """A node and its class are two small numbers too, but there each node has one row and the classes are few."""
    return not (first.is_key and len(first.cells) > 10 and second.distinct_share < 0.2)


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


def _tells(assigned: Assignment) -> bool:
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


def _best(readings: list[Assignment]) -> Assignment:
    if len(readings) == 1:
        return readings[0]
    first, *others = sorted(readings, key=_strength, reverse=True)
    if others and _strength(others[0]) == _strength(first) and _strength(first)[1]:
        raise _two_readings(first, others[0])
    return first


def _against_name(named: Assignment, telling: list[Assignment], title: str) -> Assignment:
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
