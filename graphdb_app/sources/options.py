"""How to read a source: a `[[source]]` entry of graphdb.toml, or the options of `load`."""

import codecs
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from graphdb_app.base.times import EPOCH, Moment, to_seconds
from graphdb_app.errors import InputError

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]+$")]
TableKind = Literal[
    "people", "projects", "tasks", "processes", "risks", "nodes", "edges", "labels", "features", "split"
]
DateOrder = Literal["dmy", "mdy", "ymd"]


class Link(BaseModel):
    """A column whose cells name other nodes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    type: Name
    to: Name = "Person"
    """The label of the nodes that the cells name."""
    reverse: bool = False
    """The relationship points at the row, not away from it."""


class SourceOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str = ""
    """A file, a folder or a glob, relative to the workspace; or an address."""
    since: str | None = None
    """For a tracker's or a feed's address: leave out what last changed before this date."""
    format: str | None = None
    """The name of an export format, or "table", where recognising it would go wrong."""
    name: Name | None = None
    """What to call a repository, instead of its remote's path or its folder's name."""
    label: Name | None = None
    """The label of an edge list's ends, and of the `nodes` beside it. `Person` if not given."""
    encoding: str | None = None
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    accumulate: bool | None = None
    """Whether to keep what the file's earlier versions gave. By default, that depends on what the file holds."""

    sheet: str | None = None
    """Read only this sheet of a workbook."""
    table: TableKind | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    """Our name for a column, and its header in the file: {"id": "Badge"}. A column that is named is stored."""
    keep: tuple[str, ...] = ()
    """Further columns to store, by header or by the name of the property that they become."""
    ignore: tuple[str, ...] = ()
    """Headers of columns to leave out."""
    links: dict[str, Link] = Field(default_factory=dict)
    """Further columns to turn into relationships, by header."""
    type: Name | None = None
    """The relationship type of an edge list's rows that give none."""
    target_label: Name | None = None
    """The label of an edge list's targets, where it differs from that of its sources."""

    @field_validator("since", mode="before")
    @classmethod
    def _moment(cls, since: Moment | None) -> str | None:
        try:
            return None if since is None else (EPOCH + timedelta(seconds=to_seconds(since))).isoformat()
        except (InputError, OverflowError):
            raise ValueError(f"{since!r} is not a date such as 2024-03-12") from None

    @field_validator("encoding")
    @classmethod
    def _text_encoding(cls, encoding: str | None) -> str | None:
        try:
            codecs.encode("", encoding or "utf-8").decode(encoding or "utf-8")
        except (LookupError, TypeError, AttributeError):
            raise ValueError(f"{encoding!r} is not an encoding; try cp1252, latin-1 or shift_jis") from None
        return encoding
