"""The property that `classify` fills in: its known values as numbers, and a graph that does not give them away."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.classifiers.evidence import peers
from graphdb_app.algorithms.classifiers.stacking import Known
from graphdb_app.algorithms.embeddings.validation import MOST_CLASSES, without_answers
from graphdb_app.algorithms.staffing.vectors import PROPERTY
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.times import DAY
from graphdb_app.base.wording import count
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import Graph
from graphdb_app.graph.dates import dates

Kind = Literal["category", "number"]
DURATION = "duration"
IDENTIFIERS = ("id", "name", "email", "emails", "aliases")
CODES = ("class", "team", "role", "department", "group", "category", "community")
"""Numbers under these names, or a name that ends in `id` or `code`, stand for categories."""


@dataclass(frozen=True)
class Target:
    name: str
    graph: Graph
    values: Floats
    """Each node's class number or value; NaN where it is not known."""
    missing: Bools
    classes: list[str] | None
    """None for a number."""
    unit: float = 0
    """If not 0, the numbers have a long tail, and `values` holds log(1 + number / unit)."""
    sets: sparse.csr_array | None = None
    """Node by class, if several are to be predicted for a node. `values` then holds the commonest of each."""
    original: Ints | None = None
    """If the nodes are copies that share their value, what each is a copy of."""

    def known(self, values: Floats) -> Known:
        """The classes as a method takes them, less those of the nodes that are NaN here."""
        if self.sets is None:
            return np.nan_to_num(values, nan=-1).astype(np.int64)
        return sparse.csr_array(sparse.diags_array(~np.isnan(values) * 1.0) @ self.sets)

    def numbers(self, values: Floats) -> Floats:
        """Never negative, unless some known value is."""
        numbers = np.expm1(values) * self.unit if self.unit else values
        return numbers if self._is_signed else np.maximum(numbers, 0)

    @cached_property
    def _is_signed(self) -> bool:
        return bool(np.nanmin(self.values) < 0)


def target_of(graph: Graph, name: str, kind: Kind | None, several: bool = False) -> Target:
    """With `several`, a node may be given more than one class, if any known node has that."""
    name = (
        name
        if name in graph.nodes
        else {each.casefold(): each for each in graph.nodes}.get(name.casefold(), name)
    )
    asked = np.ones(graph.size, bool)
    if name.casefold() == DURATION and name not in graph.nodes:
        name, (graph, asked) = DURATION, _with_durations(graph)
    if name not in graph.nodes:
        raise Unanswerable(f"{unknown('property', name, [*graph.nodes, DURATION])} Name one with --target.")
    column = graph.nodes[name]
    if column.dtype.kind == "M":
        raise InputError(f"{name} is a date. For how long a task will take, use --target {DURATION}.")
    if name in IDENTIFIERS:
        raise InputError(f"{name} tells nodes apart, so it cannot be learned from other nodes.")
    is_code = name.casefold() in CODES or name.casefold().replace(" ", "_").endswith(("_id", "_code"))
    is_number = kind == "number" if kind else column.dtype.kind in "iuf" and not is_code
    classes, unit, sets = None, 0.0, None
    if is_number:
        values, unit = _numbers(column)
    else:
        values, classes, sets = _classes(column, several)
    known = ~np.isnan(values)
    if len(np.unique(values[known])) < 2 and sets is None:
        raise Unanswerable(
            f"There is nothing to learn {name} from: it takes nodes with two different values."
        )
    missing = peers(graph, known) & ~known & asked
    return Target(name, _without_giveaways(graph, name, known, missing), values, missing, classes, unit, sets)


def _with_durations(graph: Graph) -> tuple[Graph, Bools]:
    """Days from `start`, or else `created`, to `done`; and the open tasks, for which that is to be predicted."""
    work, start = Work(graph), dates(graph, "start")
    start = np.where(np.isnan(start), dates(graph, "created"), start)
    days = (dates(graph, "done") - start) / DAY
    days = np.where(work.finished & (days >= 0), days, np.nan)
    if np.isnan(days).all():
        raise Unanswerable(
            "No finished task has a `done` date after a `start` or `created` date. Load those."
        )
    notes.note("Durations are in days, from a task's start or else its creation.")
    allowed = np.where(work.tasks, np.ceil((dates(graph, "due") - start) / DAY), np.nan)
    nodes = graph.nodes.drop(columns="status", errors="ignore").assign(
        **{DURATION: days, "days allowed": allowed}
    )
    return replace(graph, nodes=nodes), work.open


def _numbers(column: pd.Series) -> tuple[Floats, float]:
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(text := column[column.notna() & np.isnan(values)]):
        raise InputError(f"{column.name} holds {text.iloc[0]!r}, which is not a number.")
    values = np.where(np.abs(values) < 1e100, values, np.nan)
    known = pd.Series(values).dropna()
    if not (known.min() >= 0 and known.skew() > 0.5):
        return values, 0
    unit = float(known[known > 0].quantile(0.1))
    return np.log1p(values / unit), unit


def _classes(column: pd.Series, several: bool) -> tuple[Floats, list[str], sparse.csr_array | None]:
    """Spellings that differ only in case are one class. Of a node's several classes, the commonest is used."""
    items = column.explode().dropna().astype("str").str.strip()
    items = items.str.removesuffix(".0") if column.dtype.kind == "f" else items[items != ""]
    codes, folded = pd.factorize(items.str.casefold(), sort=True)
    if len(folded) > MOST_CLASSES or len(folded) == len(items) > 10:
        raise Unanswerable(
            f"{column.name} has {count(len(folded), 'different value')} on {count(len(items), 'node')}. It takes "
            f"values that several nodes share, and at most {MOST_CLASSES:,}."
        )
    table = pd.DataFrame(
        {"node": items.index, "code": codes, "text": items.array, "size": np.bincount(codes)[codes]}
    )
    sets = sparse.csr_array((np.ones(len(codes)), (table["node"], codes)), (len(column), len(folded))).sign()
    if (mixed := int((np.diff(sets.indptr) > 1).sum())) and not several:
        notes.note(f"{count(mixed, 'node')} with several values of {column.name} count under the commonest.")
    chosen = table.sort_values(["size", "code"], ascending=[False, True]).drop_duplicates("node")
    values = np.full(len(column), np.nan)
    values[chosen["node"]] = chosen["code"]
    spellings = (
        table.groupby(["code", "text"]).size().sort_values(ascending=False, kind="stable").reset_index()
    )
    names = spellings.drop_duplicates("code").sort_values("code")["text"].tolist()
    return values, names, sets if mixed and several else None


def _without_giveaways(graph: Graph, name: str, known: Bools, missing: Bools) -> Graph:
    """A property that mostly goes missing along with the target would flatter the test and help nobody."""
    hidden = without_answers(graph, name)
    filled = hidden.nodes.notna()
    useless = (
        list(filled.columns[filled[missing].mean() < filled[known].mean() / 2]) if missing.sum() >= 5 else []
    )
    if len(hidden.events) < len(graph.events):
        useless.append(PROPERTY)  # it was made from the ties that give the answer away
    return replace(graph, nodes=hidden.nodes.drop(columns=useless, errors="ignore"), events=hidden.events)
