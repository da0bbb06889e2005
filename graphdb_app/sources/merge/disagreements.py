"""Tables of people that say different things about one person."""

from collections.abc import Mapping, Sequence

import pandas as pd

from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge.edges import as_text
from graphdb_app.sources.merge.identity import LISTED
from graphdb_app.sources.merge.names import short_key
from graphdb_app.sources.merge.records import ends_of
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.values import among

TIES = {"MEMBER_OF": "team", "REPORTS_TO": "manager"}
POSITION = ("team", "manager", "role")
"""A row that is wrong about one of these describes another job, so none of its ties hold."""
NOT_COMPARED = (
    "id",
    "email",
    "emails",
    "team",
    "_origin",
    "_rank",
    "_person",
    "_current",
    "_last_seen",
    "_coauthor",
)


def settled(
    nodes: Mapping[str, pd.DataFrame], edges: pd.DataFrame, order: Sequence[str]
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame, dict[str, pd.Series]]:
    """The nodes and edges without the losing rows' ties, and what to report. The first in `order` wins.

    `nodes` has a row for each time a source gives a node, and those of people say which `_person` they are.
    """
    nodes, accounts = dict(nodes), nodes[PERSON]
    rows = accounts[(accounts["_rank"] == LISTED) & accounts["_origin"].notna()]
    rows = rows.drop_duplicates(["_person", "_origin"])
    rows = rows[rows["_person"].duplicated(keep=False)]
    if rows.empty:
        return nodes, edges, {}
    own = (edges[REFERENCE] == "target") & (edges["source_label"] == PERSON)
    claims = _claims(rows, as_text(edges[own & edges["type"].isin(list(TIES))]))
    claims = claims.sort_values("_origin", key=lambda names: names.map(order.index), kind="stable")
    claims["winner"] = claims.groupby(["_person", "field"])["_origin"].transform("first")
    # A person may be in several teams, so one value in common is agreement.
    claims["agrees"] = (
        claims.groupby(["_person", "field", "value"])["_origin"].transform("first") == claims["winner"]
    )
    lost = claims[~claims.groupby(["_person", "field", "_origin"])["agrees"].transform("any")]
    doubts = {}
    for (winner, loser), each in lost.groupby(["winner", "_origin"]):
        fields = ", ".join(sorted(each["field"].unique()))
        what = f"people on whom {winner} and {loser} disagree ({fields}): {winner} counts"
        doubts[what] = pd.Series(1, each["_person"].unique())
    losers = pd.MultiIndex.from_frame(lost[lost["field"].isin(POSITION)][["_person", "_origin"]])
    ties = as_text(edges.loc[own, ["source", "origin"]])
    dropped = edges.loc[ties.index[pd.MultiIndex.from_frame(ties).isin(losers)]]
    edges = edges.drop(dropped.index)
    if "team" in accounts:
        losing = pd.MultiIndex.from_frame(accounts[["_person", "_origin"]]).isin(losers)
        nodes[PERSON] = accounts.assign(team=accounts["team"].mask(losing))
    for label in dropped["target_label"].unique():  # a team or skill that only a losing row mentioned
        ids = nodes[label]["id"]
        unused = among(ids, dropped["target"]) & ~among(ids, ends_of(edges, label))
        nodes[label] = nodes[label][~(unused & nodes[label]["_origin"].isna())]
    return nodes, edges, doubts


def _claims(rows: pd.DataFrame, ties: pd.DataFrame) -> pd.DataFrame:
    """Each `value` that each `_origin` gives for each `field` of each `_person`."""
    who = ["_person", "_origin"]
    ties = ties.rename(columns={"source": "_person", "origin": "_origin"}).merge(rows[who])
    stated = [ties[who].assign(field=ties["type"].map(TIES), value=ties["target"])]
    for name in rows.columns.difference(NOT_COMPARED):
        if rows[name].dtype != object:
            known = rows[rows[name].notna()]
            text = known[name].astype("str")
            value = text.map(short_key) if name == "name" else text.str.lower()
            stated.append(known[who].assign(field=name, value=value))
    return pd.concat(stated, ignore_index=True)
