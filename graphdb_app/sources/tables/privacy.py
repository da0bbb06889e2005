"""Personal data is stored by choice: which further columns are stored, and which only when `keep` names them."""

import re
from collections.abc import Collection, Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.reading import Line
from graphdb_app.sources.tables.words import pattern, plain_words

KEEP = "keep"
"""In `Reading.lines`: whether a name given to `keep` matched. The summary adds these up over all files."""
LONGEST_LABEL = 200
_CODE = r"^[!-~\p{Latin}\p{Greek}\p{Cyrillic}]{1,64}$"
"""One word, in a script that puts spaces between words."""


def is_kept(keep: Collection[str], *names: str) -> bool:
    """Whether `keep` has one of a column's names: its header, or that of its property."""
    return not set(map(folded, keep)).isdisjoint(map(folded, names))


def keep_lines(keep: Collection[str], columns: Iterable[str]) -> list[Line]:
    present = set(map(folded, columns))
    return [(KEEP, int(folded(name) in present), name) for name in keep]


def is_private(kind: str, label: str, header: str, column: pd.Series) -> bool:
    """Whether a further column of a table of this kind is stored only by choice."""
    if kind == "people":
        return not is_organisational(header)
    return is_private_on_events(header, column) if kind == "edges" else is_sensitive(header, label)


def is_organisational(header: str) -> bool:
    return _is("organisational", header)


def is_sensitive(header: str, label: str = "Person") -> bool:
    """`label` says what the rows are. `Age` is sensitive of people, and `Assignee age` of anything."""
    if _has("sensitive", header):
        return True
    of_people = _has("people", label) or _has("people", header)
    return of_people and (_has("sensitive_of_people", header) or _is("address", header))


def is_private_on_events(header: str, column: pd.Series) -> bool:
    """Free text, or something sensitive. Numbers, dates, codes and the names of channels are neither."""
    if is_sensitive(header, label=""):
        return True
    if column.dtype.kind != "O" or _is("category", header):
        return False
    if _has("free_text", header) and not plain_words(header).endswith((" id", " type")):
        return True
    texts = pa.array(column.dropna().explode().astype("str"), pa.large_string())
    codes = pc.match_substring_regex(texts, _CODE)
    return not pc.all(
        pc.or_(codes, pc.match_substring_regex(texts, r"^[0-9][0-9 :./,TZ+-]*$")), min_count=0
    ).as_py()


def is_written(header: str, column: pd.Series) -> bool:
    """Whether a column of a tracker's export holds descriptions or comments."""
    is_named = _has("free_text", header) and not plain_words(header).endswith((" id", " type", " count"))
    return (
        is_named or folded(header) in ("task", "checklists") or bool(column.str.len().max() > LONGEST_LABEL)
    )


def employment(header: str, column: pd.Series) -> pd.Series | None:
    """`active` or `left`, if this column says which. "Dismissed for cause" is `left`, and no more."""
    if not _is("employment_headers", header):
        return None
    asks = _has("active", header)

    def state(cell: str) -> str | None:
        if _has("left", cell) or (
            asks and plain_words(cell) in ("no", "n", "false", "0", "nein", "non", "nao")
        ):
            return "left"
        return "active" if asks or _has("active", cell) else None

    states = column.map({cell: state(cell) for cell in column.dropna().unique()}).astype("str")
    # Else a gap would single out those who are on leave.
    return states.mask(states.isna() & column.notna(), "active") if states.count() else None


def _has(words: str, text: str) -> bool:
    return bool(pattern("personal", words).search(plain_words(text)))


def _is(words: str, header: str) -> bool:
    """A number at the end does not count: `Address 1`, `team_2`."""
    return bool(pattern("personal", words).fullmatch(re.sub(r" \d+$", "", plain_words(header))))
