"""An answer as a person reads it: names for ids, headings in words, and nothing that says nothing.

Only tables on a screen go through this. CSV, JSON, Python and `--verbose` have the documented columns.
"""

from collections.abc import Callable, Mapping

import pandas as pd

from graphdb_app.base.wording import count, listing, percent

HEADINGS = {
    "reason": "Why",
    "beyond_chart": "Informal leader",
    "load": "Open tasks",
    "adverse": "Friction",
    "share": "Owner's share",
    "source_name": "Name",
    "target_name": "New tie with",
    "successor_name": "Could take over",
    "other_name": "With",
    "leavers": "Leaving",
    "label": "Type",
    "community": "Group",
    "communities": "Groups",
    "low": "Range from",
    "high": "Range to",
}
OWN_HEADINGS = {
    "what-if": {"people": "Rests on"},
    "stakeholders": {"kind": "Matters as"},
    "reviewers": {"task": "Change", "name": "Reviewer"},
    "assign": {"name": "Who"},
    "classify": {"value": "Likeliest value"},
}
"""By command, where a column means something of its own."""
NAME_COLUMNS = {
    "id": "name",
    "person": "name",
    "source": "source_name",
    "target": "target_name",
    "successor": "successor_name",
    "other_id": "other_name",
}
"""Each column of ids, and that of their names."""
TASK_KINDS = ("Task", "task", "critical", "late", "cycle", "handover")
"""In the columns `label` and `kind`. People know an issue by its key, so that stays beside its title."""
RANKED = ("task", "title", "source_name", "rank", "target_name", "name")
"""The first columns of a ranking: what is asked about, the place, and who has it."""
USUAL = {"label": "Person", "task": "new", "beyond_chart": False, "adverse": False, "load": 0}
"""A column that holds nothing else is left out."""
SHARES = ("share", "probability")
MOST_NAMES = 3
STORED_ROWS = ("nodes", "relationships", "matched")
PLURALS = {"person": "people", "process": "processes"}


def readable(rows: pd.DataFrame, command: str) -> pd.DataFrame:
    """`command` is as it is typed, such as `people list`. A sentence to print below is in `attrs["ending"]`."""
    if command == "query":  # the user chose these columns
        return rows
    names, rows = rows.attrs.get("names", {}), rows.copy(deep=False)
    rows.attrs = {}  # pandas would copy them at each step
    ending = holdings(rows) if command in ("load", "unload") else ""
    rewrite = _REWRITES.get(command.split()[0])
    rows = rewrite(rows) if rewrite else _named(rows, names)
    for name in list(rows):
        rows[name] = _in_words(rows[name])
    if len(rows):
        rows = rows[[name for name in rows if not _is_blank(rows[name])]]
    own = OWN_HEADINGS.get(command, {})
    rows = rows.rename(columns=lambda name: own.get(name) or heading(name))
    rows.attrs = {"ending": ending}
    return rows


def heading(column: str) -> str:
    return HEADINGS.get(column) or column.replace("_", " ").capitalize()


def _named(rows: pd.DataFrame, names_by_column: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    for column, known in names_by_column.items():
        names = dict(zip(known, _told_apart(pd.Series(known.keys()), pd.Series(known.values())), strict=True))
        rows[column] = rows[column].map(lambda ids, names=names: _names_of(ids, names))
    kinds = rows.reindex(columns=["label", "kind"])
    for id_column, name_column in NAME_COLUMNS.items():
        if id_column in rows and name_column in rows and len(rows):
            ids = rows.pop(id_column).astype("str")
            names = rows[name_column].astype("str")
            keyed = kinds.isin(TASK_KINDS).any(axis=1) & (id_column == "id") & (ids != names)
            rows[name_column] = _told_apart(ids, names.mask(keyed, ids + " " + names))
    if "kind" in rows and "name" in rows:
        folder = rows["name"].astype("str").str.contains(r"/(?: \(|$)", na=False)
        rows["kind"] = rows["kind"].mask(rows["kind"] == "area", folder.map({True: "folder", False: "file"}))
    for column, usual in USUAL.items():
        if column in rows and (rows[column] == usual).all():
            del rows[column]
    first = [name for name in RANKED if name in rows and "rank" in rows]
    return rows[list(dict.fromkeys([*first, *rows]))]


def _told_apart(ids: pd.Series, names: pd.Series) -> pd.Series:
    """Namesakes get their ids."""
    distinct = pd.DataFrame({"id": ids, "name": names}).drop_duplicates()["name"].dropna()
    shared = names.isin(distinct[distinct.duplicated()])
    return names.mask(shared, names + " (" + ids + ")") if shared.any() else names


def _names_of(ids: object, names: Mapping[object, str]) -> object:
    if isinstance(ids, list):
        return listing((names.get(id, id) for id in ids), MOST_NAMES)
    return names.get(ids, ids)


def _in_words(column: pd.Series) -> pd.Series:
    if pd.api.types.is_bool_dtype(column):
        return column.map({True: "yes", False: "no"})
    return column.map(percent, na_action="ignore") if column.name in SHARES else column


def _is_blank(column: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(column):
        return bool(column.isna().all())
    return not any(len(value) if hasattr(value, "__len__") else True for value in column.dropna())


def _as_it_is(rows: pd.DataFrame) -> pd.DataFrame:
    """Correcting the roster takes ids."""
    return rows


def _sources(rows: pd.DataFrame) -> pd.DataFrame:
    """What was read and what was left out. A source's own count is of stored rows, not of the user's."""
    rows = rows[~rows["what"].isin(STORED_ROWS)]
    return rows.assign(count=rows["count"].mask(rows["what"] == "source"))


def holdings(summary: pd.DataFrame) -> str:
    """What the graph holds after a load, as a sentence."""
    nodes = summary[summary["what"] == "nodes"].sort_values(
        "name", key=lambda names: names != "Person", kind="stable"
    )
    parts = [
        detail or count(number, label.lower(), PLURALS.get(label.lower(), ""))
        for label, number, detail in zip(nodes["name"], nodes["count"], nodes["detail"], strict=True)
    ]
    parts = [each for part in parts for each in part.split(", ")]
    return f"In all: {listing(parts, len(parts)) or 'nothing'}."


def _steps(rows: pd.DataFrame) -> pd.DataFrame:
    """The detail of a step that went well is a count of stored rows, or else the file that it wrote."""
    counted = rows["state"].isin(("done", "unchanged")) & ~rows["step"].isin(("report", "digest"))
    return rows.assign(detail=rows["detail"].mask(counted, ""))


def _status(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["section"] != "relationships"]


_REWRITES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "load": _sources,
    "unload": _sources,
    "sync": _steps,
    "status": _status,
    "runs": _as_it_is,
    "people": _as_it_is,
}
