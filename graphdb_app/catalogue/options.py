"""Options that several questions share."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from graphdb_app.base.methods import Family
from graphdb_app.base.times import Moment
from graphdb_app.catalogue.declaring import Option

File = str | os.PathLike[str]
Names = Sequence[str]


def rows(help: str = "How many rows") -> Option:
    return Option(f"{help}; 0 means all.", least=0)


def method_of(family: Family) -> Option:
    return Option(f"One of: {', '.join(family.methods)}.", "--method", "METHOD")


def stored_as(default: str) -> Option:
    return Option(f"Where --write stores it.  [default: {default}]")


def vector_files(help: str) -> Option:
    return Option(help, metavar="FILE", form="vector-files")


def repeat_count(help: str) -> Option:
    return Option(help, least=1, most=1000)


def share(help: str) -> Option:
    return Option(help, metavar="SHARE", least=0, most=1, exclusive=True)


def days_after_cut(default: int) -> Option:
    return Option(f"How many days after each cut.  [default: {default}]", least=0, exclusive=True)


Top = Annotated[int, rows()]
Seed = Annotated[int, Option("The same seed gives the same result.", least=0, most=2**31 - 1)]
Settings = Annotated[
    Mapping[str, Any] | None, Option("An option of the method; repeatable.", "--set", "KEY=VALUE")
]
Among = Annotated[Names, Option("Only these people: one on each line, or a table.", form="people-file")]
Exclude = Annotated[Names, Option("Never suggest this person; repeatable.", metavar="ID")]
Adverse = Annotated[Names, Option("A relationship type that means friction; repeatable.", metavar="TYPE")]
Layer = Annotated[str | None, Option("OhmNet's vectors for this relationship type, org unit or inner level.")]
Device = Annotated[str, Option("Where a neural method runs: cpu, cuda or cuda:N.")]
Split = Annotated[bool, Option("Train and test as the nodes' property `split` says.")]
Dim = Annotated[int, Option("The length of each vector.", least=1, most=4096)]
VectorsOut = Annotated[
    File | None, Option("Save the vectors as .csv, .parquet or .kv, and print none.", form="output")
]
Cuts = Annotated[
    Sequence[Moment],
    Option("Predict what came after; repeatable.  [default: the latest periods]", "--cut", "DATE"),
]
