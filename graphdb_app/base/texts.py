"""Long columns of text, and finding things in them. They stay in Arrow: a Python string for each row would be slow."""

from bisect import bisect_left
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import flipped, from_entries

Texts = Any
"""A pandas array of `str`, which is indexed and compared as a NumPy array is."""
LAST_CHARACTER = chr(0x10FFFF)


def texts(values: Any) -> Texts:
    """In one piece, since picking rows from several pieces would first join them."""
    return pd.array(pa.chunked_array([_arrow(values)]), "str")


def replaced(column: Texts, positions: Ints, values: Any) -> Texts:
    """A copy with other values at some positions."""
    rows = np.arange(len(column))
    rows[positions] = len(column) + np.arange(len(positions))
    return texts(pa.concat_arrays([_arrow(column), _arrow(values)]).take(rows))


def starting_with(ordered: Texts, prefix: str, *, exactly: bool = False) -> slice:
    """The rows of some sorted texts that begin with the prefix, or that are nothing more."""
    return slice(
        bisect_left(ordered, prefix), bisect_left(ordered, prefix + ("\0" if exactly else LAST_CHARACTER))
    )


class Words(NamedTuple):
    """Which texts hold which word, in any letter case."""

    vocabulary: Texts
    """Sorted."""
    holders: sparse.csr_array
    """Word by text."""

    @classmethod
    def of(cls, column: Texts, gap: str) -> Self:
        """`gap` is the regular expression for what parts words. Spaces and slashes always do."""
        # A regular expression is slow, so it sees each distinct piece between spaces and slashes only once.
        pieces, in_text = _parts(pc.ascii_split_whitespace(pc.replace_substring(_arrow(column), "/", " ")))
        words, in_piece = _parts(pc.split_pattern_regex(_folded(pieces), gap))
        order = pc.sort_indices(words).to_numpy()
        return cls(texts(words.take(order)), flipped(in_text @ in_piece)[order].sign())

    def holding(self, word: str, *, exactly: bool) -> Ints:
        """The texts that have this word or, unless `exactly`, one that begins with it. Some may be given twice."""
        rows = starting_with(self.vocabulary, word, exactly=exactly)
        return np.asarray(
            self.holders.indices[self.holders.indptr[rows.start] : self.holders.indptr[rows.stop]]
        )


def words_of(text: str, gap: str) -> list[str]:
    """In order, and spelled as `Words` spells them."""
    return list(filter(None, pc.split_pattern_regex(_folded(_arrow([text])), gap)[0].as_py()))


def _arrow(values: Any) -> pa.Array:
    held = values if isinstance(values, pa.Array) else pa.array(pd.array(values, "str"), pa.large_string())
    return held.combine_chunks() if isinstance(held, pa.ChunkedArray) else held


def _folded(column: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_upper(column))  # a letter may have two small forms, as sigma has


def _parts(lists: pa.Array) -> tuple[pa.Array, sparse.csr_array]:
    """The distinct parts that are not empty, and list by part."""
    parts = pc.list_flatten(lists)
    real = pc.not_equal(parts, "")
    rows, encoded = pc.list_parent_indices(lists).filter(real), pc.dictionary_encode(parts.filter(real))
    shape = len(lists), len(encoded.dictionary)
    return encoded.dictionary, from_entries(rows.to_numpy(), encoded.indices.to_numpy(), shape)
