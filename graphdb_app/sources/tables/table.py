"""A recognised table being read: its columns by our names, and what has been found wrong with it."""

from functools import cached_property

import pandas as pd

from graphdb_app.graph.core import PERSON
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.options import DateOrder
from graphdb_app.sources.reading import Line
from graphdb_app.sources.tables import layouts, privacy, values
from graphdb_app.sources.tables.properties import free_name, typed
from graphdb_app.sources.tables.recognition.evidence import is_date
from graphdb_app.sources.tables.recognition.kinds import Recognised
from graphdb_app.sources.tables.storable import check_keys, checked_lists


class Table:
    def __init__(self, recognised: Recognised) -> None:
        self.grid, self.assigned, self.tracker = recognised.grid, recognised.assigned, recognised.tracker
        self.kind, self.found, self.options = self.assigned.kind, self.assigned.found, self.assigned.options
        self.label = self.assigned.layout.label or self.options.label or PERSON
        self.problems = values.Problems(self.grid.where)
        self.skipped = recognised.skipped.copy()
        self.notes: list[str] = []
        self.lines: list[Line] = []
        self.left_out: list[str] = []
        self.unused: list[str] = []
        """The headers of the columns that are stored, and mean nothing to us."""

    def __getitem__(self, name: str) -> pd.Series:
        if name in self.found:
            return self.grid.at(self.found[name][0])
        return pd.Series(index=self.grid.cells.index, dtype="str", name=name)

    def keys(self, column: pd.Series) -> pd.Series:
        self.problems.add(column[column.isna()], "is empty, and every row needs it")
        check_keys(column, self.problems)
        return column

    @cached_property
    def date_order(self) -> DateOrder | None:
        """One column can prove the order of day and month for all."""
        return self.options.date_order or values.date_order(
            self[each] for each in layouts.DATES if each in self.found
        )

    def dates(self, name: str) -> pd.Series:
        if name not in self.found:
            return pd.Series(pd.NaT, self.grid.cells.index, values.UTC_TIMES)
        column = self[name]
        if name in self.assigned.hinted:  # such as "ongoing" under End date
            words = column[~column.str.match(r"[0-9]{4}-")].dropna()
            words = words[values.among(words, [each for each in words.unique() if not is_date(each)])]
            self.skipped[f"cells of {column.name!r} that are no dates"] += len(values.given(words))
            column = column.mask(column.index.isin(words.index))
        if self.kind == "edges":
            return values.dates(column, self.problems, self.date_order)
        # Many rows share a day, so each is parsed once, in its first row.
        codes, _ = pd.factorize(column, use_na_sentinel=False)
        days = values.calendar_days(column[~pd.Series(codes).duplicated().to_numpy()])
        return values.dates(days, self.problems, self.date_order).iloc[codes].set_axis(column.index)

    def numbers(self, name: str, column: pd.Series | None = None) -> pd.Series:
        column = self[name] if column is None else column
        if name not in self.found:
            return pd.Series(float("nan"), column.index)
        if self.grid.semicolons and not self.options.decimal:
            marked = column[column.str.contains("[.,]")]
            if marked.str.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}").all():
                self.problems.add(marked[:1], "could be thousands: give --decimal ',' or --decimal '.'")
        return values.numbers(column, self.problems, self.options.decimal)

    def names(self) -> pd.Series:
        """Beside `Prénom`, `Nom` is the surname; beside `Apellidos`, `Nombre` is the first name."""
        first, last, name = self["first_name"], self["last_name"], self["name"]
        if ("first_name" in self.found) != ("last_name" in self.found) and "name" in self.found:
            pairs = pd.DataFrame({"name": name, "part": first.fillna(last)}).dropna().head(200).to_numpy()
            if 2 * sum(part.casefold() in whole.casefold() for whole, part in pairs) < len(pairs):
                first, last = (first, name) if "first_name" in self.found else (name, last)
                name = name[:0].reindex(name.index)
        name = name.fillna((first.fillna("") + " " + last.fillna("")).str.strip())
        if name.str.contains(r"\s\s|[\t\n\r\f]").any():
            name = name.str.replace(r"\s+", " ", regex=True)
        return name.where(name != "")

    def extras(self, taken: tuple[str, ...]) -> dict[str, pd.Series]:
        """The columns that the layout has no place for, under their own headers, if they may be stored."""
        known = {*layouts.columns(self.kind), *(self.tracker.columns if self.tracker else ())}
        renamed = {at[0]: name for name, at in self.found.items() if name not in known}
        used = {at for name, positions in self.found.items() if name != "progress" for at in positions} - set(
            renamed
        )
        used_headers = {self.grid.header[at] for at in used if self.tracker}
        ignored = set(map(folded, (*self.options.ignore, *self.options.links)))
        names = {*taken, *("done" if name == "progress" else name for name in self.found.keys() & known)}
        extras: dict[str, pd.Series] = {}
        for at, header in enumerate(self.grid.header):
            name = free_name(renamed.get(at, header), names)
            chosen = at in renamed or privacy.is_kept(self.options.keep, header, name)
            if not header:
                self.skipped["columns without a header"] += 1
            elif at in used or header in used_headers or at in self.assigned.passed_over:
                # `keep` stores a column that is read in another form as it is, too.
                if chosen and folded(header) not in map(folded, (*names, *self.found)):
                    extras[name] = self._typed(at)
                    names.add(name)
            elif folded(header) not in ignored and self.grid.cells[at].count():
                names.add(name)
                if (column := self._typed(at) if chosen else self._unless_private(at)) is None:
                    self.left_out.append(header)
                else:
                    extras[name] = column
                    self.unused += [header] * (at in self.assigned.free)
        return extras

    def _unless_private(self, at: int) -> pd.Series | None:
        header = self.grid.header[at]
        if self.kind == "people" and not privacy.is_organisational(header):
            return None  # whatever is wrong with its cells
        # As of any system's export, titles are stored, but no descriptions or comments.
        if self.tracker and privacy.is_written(header, self.grid.at(at)):
            return None
        column = self._typed(at)
        return None if privacy.is_private(self.kind, self.label, header, column) else column

    def _typed(self, at: int) -> pd.Series:
        if at in self.grid.lists:
            return checked_lists(self.grid.lists[at], self.problems)
        column = self.grid.at(at)
        commas = self.grid.semicolons and column.str.contains(r",(?:[0-9]{1,2}|[0-9]{4,})$").any()
        return typed(column, self.options.decimal or ("," if commas else None))
