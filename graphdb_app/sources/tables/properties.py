"""Further columns as properties: their types and their names."""

from collections.abc import Collection, Sequence

import pandas as pd

from graphdb_app.sources.tables.values import given

EXACT_DIGITS = 15
"""A float holds every decimal number of this many digits."""


def typed(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Numbers or booleans where that loses nothing; so `007`, `1e5` and `+44` stay text."""
    text = given(column)
    if text.empty:
        return column
    if text.str.lower().isin(["true", "false"]).all():
        return text.str.lower().eq("true").astype("boolean").reindex(column.index)
    if text.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all():
        return text.astype("int64[pyarrow]").astype("Int64").reindex(column.index)
    # Unless told, 1,500 may be fifteen hundred and 1,2 a list, so commas leave a column as text.
    if decimal == "," and not text.str.contains(".", regex=False).any():
        text = text.str.replace(",", ".")
    plain = text.str.fullmatch(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-][0-9]{1,2})?")
    long_integer = text.str.fullmatch(rf"-?[0-9]{{{EXACT_DIGITS + 1},}}")
    if plain.all() and not long_integer.any():
        floats = text.astype("float64[pyarrow]").astype(float)
        if floats.nunique() == text.nunique() or not _versions(text):
            return floats.reindex(column.index)
    return column


def _versions(text: pd.Series) -> bool:
    """Whether 3.1 and 3.10 both occur, as they do among versions and outline numbers."""
    fractions = text[text.str.contains(r"\.[0-9]*[1-9]")]
    return bool(fractions.str.rstrip("0").nunique() < fractions.nunique())


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, less the leading underscores that mark the store's own; numbered if it is in use."""
    name = name.lstrip("_") or "column"
    return next(
        each for n in range(1, len(taken) + 2) if (each := f"{name}_{n}" if n > 1 else name) not in taken
    )


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table under another. A property that has several types becomes text, or lists if some are."""
    frames = [frame for frame in frames if len(frame)] or frames[:1]
    kinds: dict[str, set[str]] = {}
    for frame in frames:
        for name, column in frame.items():
            kinds.setdefault(name, set()).add(_kind(column))
    mixed = [name for name, found in kinds.items() if len(found - {"list"}) > 1]
    as_text = [
        frame.astype({name: "str" for name in mixed if name in frame and frame[name].dtype != object})
        for frame in frames
    ]
    return pd.concat(as_text, ignore_index=True)


def _kind(column: pd.Series) -> str:
    if column.dtype == object:
        return "list"
    return "number" if column.dtype.kind in "iuf" else str(column.dtype.kind)
