"""Columns of text as dates, numbers and lists. A column's name is its header and its index the row number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.errors import InputError
from graphdb_app.sources.options import DateOrder
from graphdb_app.sources.tables.date_words import respelled

PROBLEMS_SHOWN, SHOWN_PER_CAUSE = 12, 4
NOTHING = {"null", "none", "nil", "n/a", "#n/a", "na", "nan", "nat", "-", "--", "–", "—", "?", "tbd", "\\n"}
"""What people and programs write in a cell that has no value."""
UTC_TIMES = "datetime64[us, UTC]"
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # the years 1 to 9999
LATEST_COUNTED = 7e9  # about 2190, so that 20240312140500 is not taken for milliseconds
SPREADSHEET_EPOCH = 25_569  # 1970, in a spreadsheet's count of days

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
NOT_FINITE = r"(?i)[+-]?(?:inf|infinity|nan)"
WRITTEN_WITH = {
    ".": r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]*)?|" + NUMBER,
    ",": r"[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?|" + NUMBER.replace(r"\.", ","),
}
SHORT_DATE = r"^([0-9]{1,2})([./-]) ?([0-9]{1,2})[./-] ?([0-9]{4}|[0-9]{2})(?:[ ,T]+(.*))?$"
MONTH = r"(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"

_USUAL_FORMATS = ("%d %b %y %I:%M %p", "%d %b %y %H:%M", "%d %b %y")


@dataclass
class Problems:
    """What is wrong with one table, gathered so that the user hears of several things at a time."""

    where: str
    found: list[str] = field(default_factory=list)
    count: int = 0

    def add(self, cells: pd.Series, complaint: str) -> None:
        """Each of these cells has this fault: `add(column[bad], "is not a date")`."""
        self.count += len(cells)
        for row, value in cells.head(SHOWN_PER_CAUSE).items():
            shown = "the cell" if pd.isna(value) is True else repr(f"{value!s:.60}")
            self.found.append(f"{self.where}, row {row}, column {cells.name!r}: {shown} {complaint}.")

    def check(self) -> None:
        """Raise them all, if there are any."""
        shown = self.found[:PROBLEMS_SHOWN]
        if more := self.count - len(shown):
            shown.append(f"... and {more:,} more.")
        if shown:
            raise InputError("\n".join(shown))


def given(column: pd.Series, except_for: str = "") -> pd.Series:
    """The cells that hold something other than a word for nothing."""
    return column[column.notna() & ~column.str.lower().isin(NOTHING - {except_for})]


def among(cells: pd.Series, others: pd.Series | pd.Index | list[str]) -> pd.Series:
    """`cells.isin(others)` for text, without the Python loop over `others` that pandas has."""
    if not isinstance(others, list) and isinstance(others.dtype, pd.CategoricalDtype):
        others = others.drop_duplicates().astype("str")
    if isinstance(cells.dtype, pd.CategoricalDtype):
        holds = np.append(among(cells.cat.categories.to_series(), others), False)
        return pd.Series(holds[cells.cat.codes], cells.index)
    found = pc.is_in(pa.array(cells, pa.large_string()), pa.array(others, pa.large_string()), skip_nulls=True)
    return pd.Series(np.array(found, bool), cells.index)


def items(column: pd.Series, separator: str = ";") -> pd.Series:
    """A row for each item of each list, stripped, under the row number of its list."""
    column = column.dropna()
    if not column.str.contains(separator, regex=False).any():
        return column
    lists = pc.split_pattern(pa.array(column, pa.large_string()), separator)
    rows = column.index[pc.list_parent_indices(lists).to_numpy()]
    split = pd.Series(pc.list_flatten(lists), dtype="str", name=column.name).set_axis(rows).str.strip()
    return split[split != ""]


def numbers(column: pd.Series, problems: Problems, decimal: str | None = None) -> pd.Series:
    """Floats, NaN where empty. The decimal mark is the one that fits the whole column."""
    text = column.dropna()
    plain = text.str.fullmatch(NUMBER)
    if plain.all() and decimal != ",":
        return _floats(text).reindex(column.index)
    endless = text[text.str.fullmatch(NOT_FINITE)]
    text = (
        given(text.drop(endless.index)).str.replace("−", "-").str.replace("[ \u00a0\u202f'’]", "", regex=True)
    )
    percent = text.str.endswith("%")
    text = text.str.removesuffix("%")
    fits = {mark: text.str.fullmatch(f"(?:{pattern})") for mark, pattern in WRITTEN_WITH.items()}
    if decimal is None and fits["."].equals(fits[","]):
        doubtful = text[fits["."] & text.str.contains(",", regex=False)]
        problems.add(
            column[doubtful.index[:1]], "could have a decimal comma: give --decimal ',' or --decimal '.'"
        )
    mark = decimal or max(fits, key=lambda each: fits[each].sum())
    problems.add(column[text.index[~fits[mark]]], "is not a number")
    text = text[fits[mark]].str.replace("," if mark == "." else ".", "", regex=False).str.replace(",", ".")
    parsed = _floats(text) / np.where(percent[text.index], 100, 1)
    return pd.concat([parsed, endless.astype(object).astype(float)]).reindex(column.index)


def date_order(columns: Iterable[pd.Series]) -> DateOrder | None:
    """The order that a file's dates prove, since a day over 12 is no month."""
    for column in columns:
        short = column[column.str.match(r"(?:[^0-9]{2,10} )?[0-9]{1,2}[./-] ?[0-9]")].drop_duplicates()
        parts = short.str.replace(r"^[^0-9]+", "", regex=True).str.extract(SHORT_DATE).dropna(subset=0)
        parts = parts[(parts[1] != "-") | (parts[3].str.len() == 4)]  # 24-03-12 may start with the year
        day_first, month_first = (parts[0].astype(int) > 12).sum(), (parts[2].astype(int) > 12).sum()
        if day_first or month_first:
            return "dmy" if day_first >= month_first else "mdy"
    return None


def dates(
    column: pd.Series, problems: Problems, order: DateOrder | None = None, formats: Sequence[str] = ()
) -> pd.Series:
    """UTC datetimes, NaT where empty. A number is Unix seconds, or else milliseconds or finer, and no zone means UTC.

    `formats` are the `strptime` formats that the source is known to use, which are tried first.
    """
    text = given(column)
    numeric = text.str.fullmatch(NUMBER)
    count = _floats(text[numeric])
    for parts_of_a_second in (1e3, 1e6, 1e9):
        is_finer = count.between(LAST_SECOND * parts_of_a_second / 1e3, LATEST_COUNTED * parts_of_a_second)
        count = count.mask(is_finer & (count > LAST_SECOND), count / parts_of_a_second)
    in_range = count.between(FIRST_SECOND, LAST_SECOND)
    problems.add(text[count.index[~in_range]], "is out of range: a number is read as Unix seconds")
    found = [from_seconds(count[in_range])]
    text = text[~numeric]

    def take(candidates: pd.Series, format: str) -> None:
        nonlocal text
        if len(candidates):
            parsed = pd.to_datetime(candidates, format=format, utc=True, errors="coerce").dropna()
            found.append(parsed[parsed.dt.year.between(1, 9999)].astype(UTC_TIMES))
            text = text.drop(found[-1].index)

    for each in formats:
        take(text, each)
    take(text[text.str.match(r"[0-9]{4}[-/.]?[0-9]")], "ISO8601")
    if len(text):
        text = respelled(text)
        text = _year_first(text, problems, order or date_order([text]))
        take(text[text.str.match(r"[0-9]{4}[-/.][0-9]")], "ISO8601")
        take(text[text.str.match(r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]")], "mixed")
        for each in _USUAL_FORMATS:  # far quicker than the parser that takes anything
            take(text[text.str.match(r"[0-9]{1,2} [A-Za-z]{3} ")], each)
        # Without both a day and a year, the parser would make one up.
        complete = text.str.replace(r"[0-9]+(?::[0-9]+)+.*?(?: |$)", "", regex=True).str.count("[0-9]+") >= 2
        take(text[complete & text.str.contains(MONTH)], "mixed")
        problems.add(column[text.index], "is not a date; 2024-03-12 and 2024-03-12 14:05 are")
    return pd.concat(found).reindex(column.index).rename(column.name)


def calendar_days(column: pd.Series) -> pd.Series:
    """In a task's or a person's dates, 20240312 and a spreadsheet's 45363 are days, not moments in 1970."""
    column = column.str.replace(r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])$", r"\1-\2-\3", regex=True)
    days = column[column.str.fullmatch(r"[2-7][0-9]{4}(?:[.,][0-9]+)?")]
    if days.empty:
        return column
    counted = ((_floats(days.str.replace(",", ".")) - SPREADSHEET_EPOCH) * 86_400).round().astype("int64")
    return counted.astype("str").reindex(column.index).fillna(column).rename(column.name)


def seconds(times: pd.Series) -> pd.Series:
    """UTC datetimes as Unix seconds, NaN where missing."""
    micros = times.astype(UTC_TIMES).dt.tz_localize(None).to_numpy().view(np.int64)
    return pd.Series(micros / 1e6, index=times.index).where(times.notna())


def from_seconds(counts: pd.Series) -> pd.Series:
    micros = (counts * 1e6).round().to_numpy(float).astype("datetime64[us]")
    return pd.Series(micros, index=counts.index).dt.tz_localize("UTC")


def _floats(text: pd.Series) -> pd.Series:
    return text.str.removeprefix("+").astype("float64[pyarrow]").astype(float)


def _year_first(text: pd.Series, problems: Problems, order: DateOrder | None) -> pd.Series:
    """Rewrite 12/3/24 as 2024-3-12. Dates that could be read two ways are reported and left out."""
    parts = text.str.extract(SHORT_DATE).dropna(subset=0)
    if parts.empty:
        return text
    if order is None and (parts[1] == ".").all() and (parts[3].str.len() == 4).all():
        order = "dmy"  # as all who write dates with dots have it
    if order is None and len(doubtful := parts.index[parts[0].astype(int) != parts[2].astype(int)]):
        complaint = "could be day-first or month-first: give --date-order dmy or --date-order mdy"
        problems.add(text[doubtful[:1]], complaint)
        return text.drop(parts.index)
    written = dict(zip(order or "dmy", (parts[0], parts[2], parts[3]), strict=True))
    year = written["y"].astype(int)
    year += np.select([year < 69, year < 100], [2000, 1900], 0)
    rewritten = year.astype("str") + "-" + written["m"] + "-" + written["d"] + " " + parts[4].fillna("")
    return rewritten.str.strip().reindex(text.index).fillna(text).rename(text.name)
