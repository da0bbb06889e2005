"""graphdb.toml: the sources, the analyses and the schedule of a workspace, and the database's own names."""

import re
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.options import SourceOptions
from graphdb_app.store.schema import Schema, Section

M = TypeVar("M", bound=BaseModel)

FILE = "graphdb.toml"
_SECONDS = {
    "s": 1,
    "m": 60,
    "min": 60,
    "h": 3_600,
    "d": 86_400,
    "w": 604_800,
    "mo": 2_629_800,
    "y": 31_557_600,
}
_WORDS = {"second": "s", "minute": "m", "hour": "h", "day": "d", "week": "w", "month": "mo", "year": "y"}


def period(text: Any) -> timedelta:
    """`90s`, `15m`, `1h`, `30 days`, `18mo`, `2y`."""
    if isinstance(text, timedelta):
        return text
    match = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) *([a-z]+)", str(text).strip().lower())
    unit = match and _WORDS.get(match[2].removesuffix("s"), match[2])
    if not match or unit not in _SECONDS or not float(match[1]):
        raise ValueError(f"{text!r} is not a period such as 90s, 15m, 1h, 30d, 18mo or 2y")
    return timedelta(seconds=float(match[1]) * _SECONDS[str(unit)])


def _retention(text: Any) -> timedelta:
    if (length := period(text)) < timedelta(days=30):
        raise ValueError(
            f"{str(text)!r} is under 30 days, and retention destroys what is older for good. "
            "Note that 6m is six minutes; six months is 6mo"
        )
    return length


Period = Annotated[timedelta, BeforeValidator(period)]


class Schedule(Section):
    every: Period | None = None
    cron: str | None = None
    timezone: ZoneInfo | None = None
    """Of `cron`; the machine's by default."""

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.every and self.cron:
            raise ValueError("give `every` or `cron`, not both")
        if self.cron is not None:
            from datetime import datetime

            from cronsim import CronSim, CronSimError

            try:
                next(CronSim(self.cron, datetime.now()))
            except (CronSimError, StopIteration) as error:
                raise ValueError(
                    f"{self.cron!r} is not a cron expression such as '0 6 * * MON': {error}"
                ) from None
        return self


class Analysis(BaseModel):
    """A command to run with `--write`. Its other keys are that command's options, checked against it."""

    model_config = ConfigDict(extra="allow", frozen=True)
    run: str


class Config(Section):
    source: list[SourceOptions] = Field(default_factory=list)
    analysis: list[Analysis] | None = None
    """None means the default analyses."""
    schedule: Schedule = Schedule()
    own_server: bool = False
    """Use the workspace's own Neo4j, whatever NEO4J_URI says."""
    retention: Annotated[timedelta, BeforeValidator(_retention)] | None = None
    stale_after: Period | None = None
    """For `status --check`: how old the last sync may be."""
    silent_after: Period | None = None
    """For `status --check`: how old a source's newest event may be."""
    retrain_after: Period = timedelta(days=30)
    """How long a sync goes on using a saved network for a graph that has changed."""
    report: str | None = None
    """A file that each sync rewrites."""
    digest: str | None = None
    """A Markdown file that each sync rewrites."""
    digest_period: Literal["week", "quarter"] = "week"
    longest_wait: Period = timedelta(minutes=5)
    """How long a fetch waits for a rate limit to lift. Beyond that it stops, and the next one goes on."""
    find_deletions_after: Period = timedelta(days=7)
    """How often a sync compares all ids with the tracker's."""
    adverse: list[str] = Field(default_factory=list)
    """Relationship types that mean friction, not closeness."""
    mapping: Schema = Schema()


def read_config(folder: Path) -> Config:
    file = folder / FILE
    try:
        return validated(
            Config, tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}, f"{file}: "
        )
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not valid TOML: {error}") from None


def validated(model: type[M], values: dict[str, Any], where: str = "") -> M:
    """The model, or an error that gives each mistake with its key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        mistakes = (_mistake(model, each["loc"], each["type"], each["msg"]) for each in error.errors())
        raise InputError("\n".join(where + mistake for mistake in mistakes)) from None


def _mistake(model: type[BaseModel], location: tuple[int | str, ...], kind: str, message: str) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    if kind != "extra_forbidden":
        return f"{key}: {message.removeprefix('Value error, ')}.".removeprefix(": ")
    section: Any = model
    for part in location[:-1]:  # through models by field, and through lists and tables by item type
        is_model = isinstance(section, type) and issubclass(section, BaseModel)
        section = section.model_fields[str(part)].annotation if is_model else get_args(section)[-1]
    return f"{key}: {unknown('key', str(location[-1]), section.model_fields)}"
