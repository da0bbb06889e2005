"""Whether each row of an edge list means the same whatever the other rows hold."""

import pandas as pd

from graphdb_app.base.tables import EDGE_COLUMNS
from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.ratings import rating_column
from graphdb_app.sources.tables.recognition.kinds import Recognised
from graphdb_app.sources.tables.table import Table


def is_row_by_row(recognised: Recognised, table: Table, edges: pd.DataFrame) -> bool:
    """No row settled what a column is, the order of day and month, or the decimal mark."""
    grid, options, rating = table.grid, table.options, rating_column(edges)
    has_plain_header = len(grid.cells) and grid.cells.index[0] == 2 and not recognised.is_matrix
    return bool(
        has_plain_header
        and not (table.assigned.hinted or +table.skipped or grid.ends_like_a_footer())
        and (options.date_order or _all_match(table["time"], "(?:[0-9]{4}|[0-9]+$)"))
        and (options.decimal or _all_match(table["weight"], f"(?:{values.NUMBER})$"))
        # 3.1 is a number, until another row has 3.10.
        and not any(edges[name].dtype.kind == "f" for name in edges.columns.difference(EDGE_COLUMNS))
        and (rating is None or edges[rating].dtype.kind == "i")
    )


def _all_match(column: pd.Series, start: str) -> bool:
    return bool(column.dropna().str.match(start).all())
