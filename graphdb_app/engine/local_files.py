"""The options of a question that concern the workspace's files: vectors, known classes and left-out columns."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.catalogue.declaring import Q, Question
from graphdb_app.engine.folder import Folder
from graphdb_app.errors import InputError
from graphdb_app.sources.catalog.saved import read_index


def opened(asked: Q, files: Folder) -> Q:
    """With each file to read replaced by its content. One to write is checked now, since the work may take minutes."""
    options, read = vars(asked), dict[str, Any]()
    for each in asked.parameters():
        if not each.option.is_local or each.option.form == "input" or (given := options[each.name]) is None:
            continue
        from graphdb_app.engine import vector_files

        if each.option.form == "output":
            vector_files.check_ending(Path(given))
            read[each.name] = files.destination(given, "vectors.csv")
            files.check_sources_spared([read[each.name]])
        elif each.option.form == "git-range":
            from graphdb_app.engine.repositories import change_in

            read |= change_in(files, given, options)
        elif each.option.form == "known-file":
            read[each.name] = _known(given, options["of"], options["target"])
        elif isinstance(given, pd.DataFrame):
            read[each.name] = {"vectors": given}
        else:
            paths = [given] if isinstance(given, str | os.PathLike) else given
            read[each.name] = {str(path): vector_files.load(Path(path)) for path in paths}
    return replace(asked, **read)


def save(asked: Question, rows: pd.DataFrame, files: Folder) -> None:
    if (out := getattr(asked, "out", None)) and len(rows):
        from graphdb_app.engine import vector_files

        vector_files.save(rows, out)
        files.record_written(out)


def how_to_keep(asked: Question, error: str, files: Folder) -> str:
    """The command that stores each left-out column that both the options and the error name."""
    named = {_plain(text) for text in re.findall(r"'([^']+)'", error)}
    named &= {_plain(text) for text in re.findall(r"[^'\",;]+", repr(list(vars(asked).values())))}
    return "\n".join(
        f"The column {header!r} of {name} was not stored. To store it: "
        + (
            f"graphdb-app load {shlex.quote(source.path)} --keep {shlex.quote(header)}"
            if source.path
            else f"load it again with keep=[{header!r}]"
        )
        for name, source in read_index(files.path).sources.items()
        for header in source.left_out
        if _plain(header) in named
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _known(given: Any, of: str, target: str) -> dict[str, str]:
    from graphdb_app.sources.io.grid import read_grid
    from graphdb_app.sources.options import SourceOptions

    if not isinstance(given, str | os.PathLike):
        return {str(id): str(value) for id, value in given.items() if pd.notna(value)}
    if not Path(given).is_file():
        raise InputError(f"There is no file {given}.")
    ids, values = ("id", of, "name"), (target, "class", "label", "value")
    grid, _ = read_grid(Path(given), SourceOptions(), known=(*ids, *values)).data_rows()
    for names in (ids, values):
        if not grid.columns(*names):
            raise InputError(f"{grid.where} needs a column called one of: {', '.join(dict.fromkeys(names))}.")
    rows = pd.DataFrame({"id": grid.column(*ids), "value": grid.column(*values)}).dropna()
    rows = rows[~rows.assign(value=rows["value"].str.casefold()).duplicated()]
    if len(twice := rows[rows["id"].duplicated()]):
        raise InputError(
            f"{grid.where}, row {twice.index[0]}: {twice['id'].iloc[0]} already has another value."
        )
    return dict(sorted(zip(rows["id"], rows["value"], strict=True)))
