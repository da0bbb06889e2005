"""What a table holds. Its columns and their values outrank the name of its file."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations

from graphdb_app.errors import unknown
from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables import layouts
from graphdb_app.sources.tables.layouts import BESIDE_EDGES, DATES, LAYOUTS
from graphdb_app.sources.tables.recognition import shapes, weighing
from graphdb_app.sources.tables.recognition.assigning import Assignment
from graphdb_app.sources.tables.recognition.evidence import MOST, Column, overlap
from graphdb_app.sources.tables.recognition.trackers import Tracker, tracker_of
from graphdb_app.sources.tables.words import plain_words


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
    if options.table in (None, "tasks") and (tracker := tracker_of(grid.header)):
        _check_mapping(grid, options)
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
        _check_mapping(grid, options)
    return Recognised(grid, assigned, skipped=skipped) if assigned else None


def columns_of(grid: Grid) -> list[Column]:
    return [Column(grid, at) for at in range(len(grid.header))]


def likely_ends(columns: list[Column]) -> tuple[Column, Column] | None:
    """Two columns near the start that hold the same names."""
    usable = [each for each in columns[:4] if each.header and each.shape not in ("empty", "flags", "dates")]
    pairs = (pair for pair in combinations(usable, 2) if pair[0].shape != "numbers" or pair[1].at == 1)
    return next((pair for pair in pairs if overlap(*pair) >= 0.5 and pair[0].cells.nunique() > 1), None)


def _check_mapping(grid: Grid, options: SourceOptions) -> None:
    present = set(map(folded, grid.header))
    for name in (*options.columns.values(), *options.links):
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
    telling = [each for each in possible.values() if each.kind != "edges" and weighing.tells(each)]
    if named:
        return weighing.against_name(named, telling, title)
    if telling:
        return weighing.best(telling)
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
