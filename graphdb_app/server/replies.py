"""An answer's rows as JSON or CSV, cut to a size that a client can take."""

from typing import Literal

import pandas as pd
from pydantic_core import to_json

from graphdb_app.base.spreadsheets import csv_pieces
from graphdb_app.server.refusals import Refusal

Format = Literal["json", "csv"]
MOST_ROWS, MOST_CELLS = 10_000, 1_000_000
ALL_OF_THEM = "Ask about less, or use the command line, which gives them all."


def as_json(rows: pd.DataFrame, most_rows: int = MOST_ROWS) -> bytes:
    notes, most = list(rows.attrs.get("notes", ())), _most(rows, most_rows)
    if len(rows) > most:
        notes.append(f"These are the first {most:,} of {len(rows):,} rows. {ALL_OF_THEM}")
    names, cells = list(map(str, rows.columns)), rows.head(most).to_numpy(object, copy=True)
    cells[pd.isna(cells)] = None
    records = [dict(zip(names, each, strict=True)) for each in cells.tolist()]
    return to_json(
        {"rows": records, "notes": notes}, inf_nan_mode="null", fallback=lambda array: array.tolist()
    )


def as_csv(rows: pd.DataFrame) -> bytes:
    """A file has no place for a note, so one that would lack rows is refused."""
    if len(rows) > (most := _most(rows, MOST_ROWS)):
        raise Refusal(400, f"There are {len(rows):,} rows, and a file may have {most:,}. {ALL_OF_THEM}")
    return b"".join(csv_pieces(rows))


def _most(rows: pd.DataFrame, most_rows: int) -> int:
    return min(most_rows, MOST_CELLS // max(1, len(rows.columns)))
