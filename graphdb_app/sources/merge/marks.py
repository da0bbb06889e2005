"""What is known of each person beyond their accounts' own properties: the roster's marks, and who vouches."""

import pandas as pd

from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge.aliases import APART, Rows
from graphdb_app.sources.merge.edges import as_text
from graphdb_app.sources.merge.identity import emails, rows_named
from graphdb_app.sources.systems.accounts import wildcards
from graphdb_app.sources.tables.values import among


def marks_by_person(accounts: pd.DataFrame, marks: Rows) -> dict[str, str]:
    """A `bot` row may also give a name or a login, with `*` for any characters."""
    found = {}
    if bots := [id for id, mark in marks if mark == "bot"]:
        columns = [
            accounts[name].dropna().astype("str") for name in ("id", "name", "login") if name in accounts
        ]
        texts = pd.concat([*columns, emails(accounts)])
        matches = texts.index[[bool(each) for each in map(wildcards(bots).fullmatch, texts.str.casefold())]]
        found = dict.fromkeys(accounts["_person"][matches], "bot")
    named = rows_named(accounts, [id for id, _ in marks])
    for id, mark in marks:
        if mark != APART:
            found |= dict.fromkeys(accounts["_person"][named.index[named == id]], mark)
    return found


def with_standing(
    people: pd.DataFrame, accounts: pd.DataFrame, edges: pd.DataFrame, marked: dict[str, str]
) -> pd.DataFrame:
    """Sets the properties that presence reads, each from all of a person's accounts."""
    marks, person = people["id"].map(marked).astype("str"), accounts["_person"]
    people = people.assign(roster=marks.where(marks != "person")) if marks.notna().any() else people.copy()
    if "_coauthor" in accounts:
        only = accounts["_coauthor"].notna().groupby(person).all()
        people["only_coauthor"] = _flag(people["id"].map(only) & marks.isna())
    if "_current" in accounts:
        current = (
            people["id"].isin(person[accounts["_current"].notna()])
            & people.reindex(columns=["left"])["left"].isna()
        )
        stated = people.reindex(columns=["employment"])["employment"].astype("str")
        people["employment"] = stated.mask(stated.isna() & current, "active")
    if "deactivated" in accounts and accounts["deactivated"].dtype == "boolean":
        people["deactivated"] = _flag(people["id"].isin(_deactivated(accounts, edges)))
    return people.dropna(axis=1, how="all")


def _flag(holds: pd.Series) -> pd.Series:
    return holds.astype("boolean").where(holds)


def _deactivated(accounts: pd.DataFrame, edges: pd.DataFrame) -> pd.Series:
    """Those who did nothing elsewhere after they were last seen in the system that closed their account."""
    closed = accounts["deactivated"].fillna(False).groupby([accounts["_person"], accounts["_origin"]]).any()
    # Someone may have a second account there, and use that one.
    others = accounts[accounts["deactivated"].isna()]
    reopened = pd.MultiIndex.from_frame(others[["_person", "_origin"]])
    places = closed.index[closed & ~closed.index.isin(reopened)].to_frame(
        index=False, name=["source", "origin"]
    )
    own = as_text(edges[(edges["source_label"] == PERSON) & among(edges["source"], places["source"])])
    last = own.groupby(["source", "origin"], as_index=False)["time"].max()
    places = places.merge(last, how="left")
    places["time"] = places["time"].fillna(
        places["origin"].map(edges.groupby("origin")["time"].min().to_dict())
    )
    since = places.groupby("source")["time"].max()
    return since.index[~(last.groupby("source")["time"].max().reindex(since.index) > since)].to_series()
