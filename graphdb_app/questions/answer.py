"""What a question returns: rows to show, and what `--write` would store."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import SIGNIFICANT_DIGITS, Floats, highest


@dataclass(frozen=True)
class NodeValues:
    """Properties to store. `rows` has `label` and `id`, then a column per property."""

    rows: pd.DataFrame
    are_groups: bool = False
    """The values number groups, so the store may renumber them to match the last run's."""
    tolerance: float = 0
    """A sync may leave stored numbers as they are, while their differences from these sum to no more than this."""


@dataclass(frozen=True)
class NodeVectors:
    """A vector property, with its index. `rows` has `label` and `id`, one for each vector."""

    name: str
    rows: pd.DataFrame
    vectors: Floats
    turnable: bool = True
    """Whether only lengths and angles matter, so that the store may rotate them onto the last run's."""


@dataclass(frozen=True)
class Ties:
    """Relationships to store. `rows` has `source` and `target` (ids), then a column per property."""

    type: str
    source_label: str
    target_label: str
    rows: pd.DataFrame
    only_from: tuple[str, ...] | None = None
    """The ids of the sources that were asked about, if not all were. The stored ties of the others stay."""
    about: tuple[str, str] | None = None
    """The property and the text that tell this answer's ties from others', such as a topic. The others stay."""
    continues: bool = False
    """With `only_from`: the other ties of the last run that asked the same are part of this answer."""


Stored = NodeValues | NodeVectors | Ties


@dataclass(frozen=True)
class Answer:
    rows: pd.DataFrame
    stored: tuple[Stored, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    """Plain JSON values, such as learned weights or a backtest. They go to the `Run` and to `rows.attrs`."""


def best(rows: pd.DataFrame, top: int, by: str = "score") -> pd.DataFrame:
    """The `top` highest rows (0 means all). Tied rows keep their order."""
    mantissa, exponent = np.frexp(rows[by].to_numpy(float))
    scores = np.fmax(np.ldexp(mantissa.round(SIGNIFICANT_DIGITS), exponent), -np.inf)  # NaN comes last
    return rows.iloc[highest(scores, top or len(rows))].reset_index(drop=True)
