"""Vectors as files, in the format that the name's ending says."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base.files import replacing
from graphdb_app.base.spreadsheets import csv_pieces, unguarded
from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import read_grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables.values import Problems, numbers

FORMATS = {".csv": "CSV", ".parquet": "Parquet", ".kv": "gensim KeyedVectors"}
WORD2VEC = (".emb", ".vec", ".w2v")
"""word2vec's text format, which most embedding tools write."""
ID_HEADERS = ("id", "node")


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        endings = ", ".join(f"{ending} ({name})" for ending, name in FORMATS.items())
        raise InputError(f"Vectors cannot be saved as {path.name!r}. The name must end in one of {endings}.")


def save(rows: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        match path.suffix.lower():
            case ".csv":
                file.writelines(csv_pieces(rows))
            case ".parquet":
                rows.to_parquet(file, index=False)
            case _:
                _keyed(rows).save(file)  # given a name, gensim would put large arrays in files of their own


def _keyed(rows: pd.DataFrame) -> Any:
    """Keys are ids, or `Label:id` where nodes of two labels share one."""
    from gensim.models import KeyedVectors

    keys = rows["id"].mask(rows["id"].duplicated(keep=False), rows["label"] + ":" + rows["id"])
    vectors = KeyedVectors(rows.shape[1] - 2)
    vectors.add_vectors(keys.tolist(), rows.iloc[:, 2:].to_numpy(np.float32))
    return vectors


def load(path: Path) -> pd.DataFrame:
    """`id`, perhaps `label`, and a column for each dimension."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    ending = path.suffix.lower()
    if ending == ".kv":
        raise InputError(f"{path.name} is a pickle, and reading one can run code. Save it as CSV or Parquet.")
    try:
        return (
            pd.read_parquet(path)
            if ending == ".parquet"
            else _word2vec(path)
            if ending in WORD2VEC
            else _table(path)
        )
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path.name} cannot be read as vectors: {error}") from None


def _word2vec(path: Path) -> pd.DataFrame:
    table = pd.read_csv(
        path, sep=r"\s+", skiprows=1, header=None, dtype={0: "str"}, na_filter=False, quoting=3
    )
    with path.open(encoding="utf-8-sig") as file:
        if file.readline().split() != [str(len(table)), str(table.shape[1] - 1)]:
            raise ValueError(
                f"its first line should count its rows and dimensions: {len(table)} {table.shape[1] - 1}."
            )
    return table.rename(columns={0: "id"})


def _table(path: Path) -> pd.DataFrame:
    grid = read_grid(path, SourceOptions(), known=ID_HEADERS)
    if not grid.columns(*ID_HEADERS):
        raise InputError(
            f"{grid.where} needs a header with the column `id`, then a column for each dimension."
        )
    keys = {"id": grid.column(*ID_HEADERS)} | (
        {"label": grid.column("label")} if grid.columns("label") else {}
    )
    taken = {column.name for column in (*keys.values(), *grid.columns("name"))}
    problems = Problems(grid.where)
    # A column without a header is the row number that pandas and R write.
    columns = {
        str(at): numbers(grid.at(at), problems)
        for at, name in enumerate(grid.header)
        if name and name not in taken
    }
    problems.check()
    return pd.DataFrame({**{name: unguarded(column) for name, column in keys.items()}, **columns})
