"""The terms of a title, as numbers that do not depend on any other title."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphdb_app.base.arrays import Ints

LONGEST = 300
"""Characters of a title that are read."""
MIXER = np.uint64(0x9E3779B97F4A7C15)


def words(titles: pd.Series) -> tuple[Ints, Ints, pd.Index]:
    """Each word in order: the position of its title, and its place in the vocabulary that comes with them."""
    return _split(titles.str.lower(), r"[^\pL\pN\pM]+")


def terms(titles: pd.Series) -> tuple[Ints, Ints]:
    """The position of a title and a hash, for each word, pair of words, and piece between spaces as typed."""
    rows, codes, vocabulary = words(titles)
    plain, paired = _hashes(vocabulary)[codes], rows[1:] == rows[:-1]
    typed_rows, codes, vocabulary = _split(_numberless(titles), r"\s+")
    return (
        np.concatenate([rows, rows[1:][paired], typed_rows]),
        np.concatenate([plain, (plain[:-1] * MIXER + plain[1:])[paired], _hashes(vocabulary)[codes] + MIXER]),
    )


def styles(titles: pd.Series) -> tuple[Ints, Ints]:
    """The same for how a title begins and ends, how long it is, and what is left when its words are blanked out.

    These catch the tags and habits that mark a line of work.
    """
    rows = np.flatnonzero(titles.str.len() > 0)
    titles = _numberless(titles.iloc[rows])
    blanked = titles.str.replace(r"[A-Z]", "A", regex=True).str.replace(r"[a-z]+", "a", regex=True)
    outline = blanked.str.replace(r"a[aA0_ ]*", "a", regex=True).str.replace(r"A+", "A", regex=True)
    ends = [titles.str.slice(0, 3), titles.str.slice(0, 8), titles.str.slice(-2)]
    forms = [*ends, (titles.str.len() // 10).astype("str"), blanked.str.slice(0, 9), outline]
    hashes = [_hashes(pd.Index(form)) + np.uint64(kind) for kind, form in enumerate(forms)]
    return np.tile(rows, len(forms)), np.concatenate(hashes)


def _numberless(titles: pd.Series) -> pd.Series:
    return titles.str.slice(0, LONGEST).str.replace(r"[0-9]+", "0", regex=True)


def mentions(titles: pd.Series, names: pd.Series) -> tuple[Ints, Ints]:
    """The position of a title and of a name, wherever the title has every word of the name."""
    rows, codes, vocabulary = words(pd.concat([titles, names]))
    shape = (len(titles) + len(names), len(vocabulary))
    holds = sparse.csr_array((np.ones(len(rows)), (rows, codes)), shape=shape).sign()
    named = holds[len(titles) :]
    shared = sparse.coo_array(holds[: len(titles)] @ named.T)
    whole = shared.data == np.diff(named.indptr)[shared.col]
    return shared.row[whole], shared.col[whole]


def _split(titles: pd.Series, separator: str) -> tuple[Ints, Ints, pd.Index]:
    text = pa.array(titles.fillna("").str.slice(0, LONGEST).to_numpy(object), pa.large_string())
    lists = pc.split_pattern_regex(text, separator)
    pieces = pc.list_flatten(lists)
    real = pc.not_equal(pieces, "")
    encoded = pc.dictionary_encode(pieces.filter(real))
    rows = pc.list_parent_indices(lists).filter(real).to_numpy()
    return rows, encoded.indices.to_numpy(), pd.Index(encoded.dictionary.to_pandas(), dtype="str")


def _hashes(texts: pd.Index) -> Ints:
    return np.asarray(pd.util.hash_array(texts.to_numpy(object)))
