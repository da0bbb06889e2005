"""A rating on an edge is its signed weight, so that a negative one is never taken for closeness."""

import pandas as pd

from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.words import plain_words

RATINGS = ("rating", "score", "bewertung")


def rating_column(edges: pd.DataFrame) -> str | None:
    headers = {plain_words(name.partition("(")[0]): name for name in edges}
    return next((headers[each] for each in RATINGS if each in headers), None)


def with_ratings(edges: pd.DataFrame, weighted: bool, decimal: str | None) -> pd.DataFrame:
    """Edges that are `weighted` by a column of their own take only the sign of a negative rating."""
    name = rating_column(edges)
    if name is None or edges[name].dtype == object:
        return edges
    # A rating in words, such as "good", leaves the weight as it is.
    rating = values.numbers(edges[name].astype("str"), values.Problems(""), decimal)
    weight = edges["weight"]
    return edges.assign(weight=weight.mask(rating < 0, -weight.abs()) if weighted else rating.fillna(weight))
