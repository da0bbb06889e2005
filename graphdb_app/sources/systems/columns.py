"""What the readers of CSV exports share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.sources.io.grid import Grid, read_grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems.builder import Builder
from graphdb_app.sources.tables import values


def cells(columns: Iterable[pd.Series]) -> Iterator[tuple[int, Any]]:
    """Row number and value of each cell that has one."""
    for column in columns:
        filled = column.dropna()
        yield from zip(filled.index.tolist(), filled.tolist(), strict=True)


def by_row(column: pd.Series) -> dict[int, Any]:
    return dict(cells([column]))


def time_columns(
    grid: Grid,
    headers: dict[str, list[str]],
    options: SourceOptions,
    problems: values.Problems,
    formats: Sequence[str] = (),
) -> dict[str, dict[int, float]]:
    """Unix seconds by our name and row. One column can prove the order of day and month for all."""
    columns = {name: grid.column(*spellings) for name, spellings in headers.items()}
    order = options.date_order or values.date_order(column.dropna() for column in columns.values())
    return {
        name: by_row(values.seconds(values.dates(values.calendar_days(column), problems, order, formats)))
        for name, column in columns.items()
    }


def newest_rows(grid: Grid, ids: pd.Series, updated: dict[int, float], builder: Builder) -> Grid:
    """One row for each id, where pieces of an export were pasted together."""
    if not ids.duplicated().any():
        return grid
    age = pd.Series(updated, dtype=float).reindex(ids.index).sort_values(na_position="first", kind="stable")
    keep = ids[age.index].drop_duplicates(keep="last").index.sort_values()
    builder.skipped["records listed twice"] += len(ids) - len(keep)
    return replace(grid, cells=grid.cells.loc[keep])


def read_records(path: Path, options: SourceOptions, known: Sequence[str], builder: Builder) -> Grid:
    """The rows that are records: not a repeated header, a total, or a footer of one cell."""
    grid, repeats = read_grid(path, options, known).data_rows()
    prose = grid.cells.count(axis=1) == 1
    builder.skipped["repeated headers, totals and footers"] += repeats + int(prose.sum())
    return replace(grid, cells=grid.cells[~prose])
