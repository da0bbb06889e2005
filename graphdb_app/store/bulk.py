"""A statement over many rows, and the order in which several writers can send them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdb_app.base.arrays import Ints
from graphdb_app.base.parallel import chunks

NEIGHBOURING_IDS = 256
"""Nodes this close are stored together, so one writer takes them all."""


@dataclass(frozen=True)
class Bulk:
    """A statement over `length` rows, which can be sent in any number of pieces."""

    statement: str
    length: int
    parameters: Callable[[Ints], Mapping[str, Any]]
    batch: int = 20_000
    independent: bool = False
    """No two rows touch the same node."""
    ends: tuple[Ints, Ints] | None = None
    """Or else, for relationships: the internal ids of the two nodes that each row touches."""

    @classmethod
    def of(cls, statement: str, batch: int = 20_000, **columns: Any) -> "Bulk":
        """Each column, a NumPy array, becomes a list parameter."""
        length = len(next(iter(columns.values())))
        return cls(statement, length, lambda rows: {k: v[rows].tolist() for k, v in columns.items()}, batch)

    def batches(self, rows: Ints | None = None) -> list[Ints]:
        rows = np.arange(self.length) if rows is None else rows
        return [rows[part] for part in chunks(len(rows), self.batch)]

    def rounds(self) -> Iterator[list[list[Ints]]]:
        """Rounds of lanes of batches. The lanes of a round share no node, so they need not wait for locks."""
        if self.independent:
            yield [[batch] for batch in self.batches()]
        elif self.ends is None or self.length <= self.batch:
            yield [self.batches()]
        else:
            # The nodes fall into four quarters, which can be paired off in three ways.
            one, other = ((end // NEIGHBOURING_IDS % 4).astype(np.int8) for end in self.ends)
            apart = one ^ other
            for rows, lane in ((apart < 2, one > 1), (apart == 2, one % 2 > 0), (apart == 3, one % 3 > 0)):
                yield [self.batches(np.flatnonzero(rows & each)) for each in (lane, ~lane)]
