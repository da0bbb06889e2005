"""The `files` column of a table of tasks: the paths that each task changed."""

import pandas as pd

from graphdb_app.facts.work import is_open
from graphdb_app.sources.changed_files import MOST_FILES, SWEEPING, is_foreign
from graphdb_app.sources.tables import lists, values
from graphdb_app.sources.tables.table import Table


def changed_files(table: Table, tasks: pd.DataFrame) -> pd.DataFrame:
    """A `File` node for each path, under the row number of its cell. `tasks` has a row for each of the table's."""
    cells = lists.unbracketed(table["files"]).str.replace("\n", ";", regex=False)
    paths = values.given(values.items(cells, ";" if cells.str.contains(";").any() else ","))
    paths = paths.str.replace("\\", "/", regex=False).str.replace(r"^(\.?/)+", "", regex=True)
    unwanted = [path for path in paths.unique() if not path or "://" in path or is_foreign(path)]
    paths = paths[~values.among(paths, unwanted)]

    # A task may have several rows. An open one keeps its files however many they are, for it needs a reviewer.
    task = tasks["id"].loc[paths.index].to_numpy()
    is_sweeping = (paths.groupby(task).transform("nunique") > MOST_FILES).to_numpy()
    is_sweeping = is_sweeping & ~is_open(tasks).loc[paths.index].to_numpy()
    table.skipped[SWEEPING] += int(is_sweeping.sum())
    paths = paths[~is_sweeping]

    projects = values.given(values.items(table["project"])).groupby(level=0).first().reindex(paths.index)
    ids = (projects + ":").fillna("") + paths
    return pd.DataFrame({"id": ids, "path": paths, "name": paths, "project": projects})
