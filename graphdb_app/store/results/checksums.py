"""Hashes of results. A value has the same one in an answer's table as when it is read back from the database."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from graphdb_app.base.arrays import Ints
from graphdb_app.base.parallel import chunks

Hashes = NDArray[np.uint64]
AT_ONCE = 100_000
"""Text is hashed as Python strings, which take several times its memory."""


def read_back(values: list[Any]) -> pd.Series:
    """A list from the driver, with NaN for what is missing. Another client may have stored values of any type."""
    return pd.Series(np.fromiter(values, object, len(values)), dtype=object, copy=False)


def place_hashes(*internal_ids: Ints) -> Hashes:
    """Of the node that holds a value, or of the two ends of a tie."""
    hashes = np.zeros(len(internal_ids[0]), np.uint64)
    for ids in internal_ids:
        hashes = _mixed(hashes + ids.astype(np.uint64) + np.uint64(1))
    return hashes


def content_hashes(places: Hashes, columns: Mapping[str, pd.Series]) -> Hashes:
    """Of each row's place and values. Neither the order of the columns nor an empty one changes it."""
    hashes = places.copy()
    for name, column in columns.items():
        salt = _mixed(np.array([name], object))
        for rows in chunks(len(column), AT_ONCE):
            values = column.iloc[rows]
            present = values.notna().to_numpy()
            hashes[rows][present] += _mixed(_hashes(values[present]) ^ salt)
    return _mixed(hashes)


def checksum(hashes: Hashes) -> int:
    """A sum, so that it can follow the rows that come and go."""
    return int(hashes.sum(dtype=np.uint64))


def _mixed(values: NDArray[Any]) -> Hashes:
    return np.asarray(pd.util.hash_array(values, categorize=False))


def _hashes(values: pd.Series) -> Hashes:
    kind = infer_dtype(values)
    if kind in ("floating", "integer", "boolean"):
        numbers = values.to_numpy(float) + 0.0  # to the server, -0.0 is 0.0
        return _mixed(numbers) + np.uint64(len(kind))
    if kind == "string":
        return _mixed(values.to_numpy(object))
    items = values.to_numpy(object)
    types, distinct = pd.factorize(np.fromiter(map(type, items), object, len(items)))
    if len(distinct) <= 1 and values.dtype != "category":
        return _mixed(np.array([json.dumps(each, default=_plain) for each in items], object))
    hashes = np.empty(len(items), np.uint64)
    for code in range(len(distinct)):
        hashes[types == code] = _hashes(pd.Series(items[types == code], dtype=object))
    return hashes


def _plain(value: Any) -> Any:
    value = value.to_native() if hasattr(value, "to_native") else value
    if isinstance(value, datetime):
        return pd.Timestamp(value).as_unit("us").asm8.astype(str).item()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)
