"""The keywords that many methods share, and the types of those that name files, for editors and type checkers."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import pandas as pd

from graphdb_app.base.times import Moment
from graphdb_app.catalogue.options import File

Vectors: TypeAlias = File | Sequence[File] | pd.DataFrame
Known: TypeAlias = File | Mapping[Any, Any] | None


class Selecting(TypedDict, total=False):
    graph: Literal["people", "all"] | None
    labels: Sequence[str]
    types: Sequence[str]
    sources: Sequence[str]
    since: Moment | None
    until: Moment | None
    around: Sequence[str]
    hops: int
    unweighted: bool
    directed: bool


class Common(Selecting, total=False):
    write: bool
    threads: int | None
    cluster: str | None
