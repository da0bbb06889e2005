"""The wanted graph: one pure function of the sources' tables, the corrections and the retention period."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from graphdb_app.base.tables import FORMER_IDS, Tables
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge import clashes, disagreements, files, records, retention
from graphdb_app.sources.merge.aliases import MARKS, Rows
from graphdb_app.sources.merge.edges import between, counted, distinct_ends, stacked_edges, tidied
from graphdb_app.sources.merge.identity import EXPORTED, LISTED, by_preference, emails, rows_named
from graphdb_app.sources.merge.marks import marks_by_person, with_standing
from graphdb_app.sources.merge.names import addresses, is_full_name
from graphdb_app.sources.merge.resolving import Resolver
from graphdb_app.sources.merge.settled import Settled, Spellings, is_edge_list, sole_origins
from graphdb_app.sources.tables.properties import stack
from graphdb_app.sources.tables.values import among

REFERRING_PROPERTIES = {("Project", "lead"): PERSON, (PERSON, "team"): "Team", ("File", "project"): "Project"}
HINTS = {"names": "_names", "last_seen": "_last_seen", "only_coauthor": "_coauthor", "former_ids": FORMER_IDS}
"""What the reader of an export says of a node in order to settle who it is. None of that is stored as it is."""


@dataclass(frozen=True)
class Wanted:
    tables: Tables
    accounts: pd.DataFrame
    """A row for each time a source gives a person: its properties, its `_origin`, and the `_person` it is."""
    references: pd.DataFrame
    """Each thing `given` for a person at the end of an edge, and the `id` that it was taken for."""
    doubts: dict[str, pd.Series]
    """By what happened to them: how often each unsettled reference was made."""
    shared_addresses: list[str]
    matched: dict[str, int]
    """By label: how many nodes more than one source gives or mentions."""
    bots: dict[str, str]
    """By id, the names of those who were left out here as bots, and not already by a reader."""
    settled: Settled
    """What it takes to add events without building all this again."""


def build(
    sources: Mapping[str, Tables],
    plain: Collection[str],
    aliases: Rows = (),
    since: float | None = None,
    marks: Rows = (),
) -> Wanted:
    """`plain` names the sources that are plain tables, and `since` is when the retention period starts."""
    sources = files.with_repositories(records.newest(sources))
    if since is not None:
        sources = {name: retention.retained(tables, since) for name, tables in sources.items()}
    apart, doubts = clashes.kept_apart({name: sources[name] for name in plain})
    sources |= apart
    names = sorted(sources, key=records.by_age, reverse=True)  # the later name wins a disagreement
    given: dict[str, list[pd.DataFrame]] = {}
    for name in names:
        for label, table in sources[name].nodes.items():
            if name not in plain and "record" in sources[name].edges:
                table = _with_hints(table, label, sources[name].edges)
            elif label == PERSON and "left" in table:  # a list that records leavers vouches for the rest
                table = table.assign(_current=True)
            given.setdefault(label, []).append(
                table.assign(_origin=name, _rank=LISTED if name in plain else EXPORTED)
            )
    edges = stacked_edges({name: tables.edges for name, tables in sources.items()})
    column_types = edges.dtypes.astype("str").to_dict()

    stacked = {label: stack(tables) for label, tables in given.items()}
    today = _todays_ids(stacked.get(PERSON))
    aliases = tuple((today.get(alias, alias), today.get(id, id)) for alias, id in aliases)
    marks = tuple((today.get(id, id), mark) for id, mark in marks)
    resolver = Resolver(dict(stacked), aliases, marks)
    ends, codes = distinct_ends(edges, plain)
    found = resolver.resolve(ends)
    people = resolver.nodes[PERSON].assign(_person=resolver.known_as(resolver.nodes[PERSON]["id"]))
    listed, edges, disputes = disagreements.settled(
        resolver.nodes | {PERSON: people}, between(edges, codes, found), names
    )
    accounts = listed[PERSON].assign(_certain=listed[PERSON]["id"].map(resolver.certain).fillna(-1))
    marked = marks_by_person(accounts, marks)
    statuses = [id for id, mark in marks if mark in ("left", "present")]
    if unmatched := sorted(set(statuses) - set(rows_named(accounts, statuses))):
        doubts[f"rows of {MARKS.name} with an id or address that nobody has"] = pd.Series(1, unmatched)
    if bots := [person for person, mark in marked.items() if mark == "bot"]:
        listed[PERSON] = listed[PERSON][~among(accounts["_person"], bots)]
        for end in ("source", "target"):
            edges = edges[~((edges[f"{end}_label"] == PERSON) & among(edges[end], bots))]
    edges = counted(edges)

    meant = ends[["label", "given"]].assign(id=found["id"][~found.index.duplicated()])
    nodes = {
        label: _referring(label, _merged_people(rows) if label == PERSON else _one_row_each(rows), meant)
        for label, rows in sorted(listed.items())
        if len(rows)
    }
    if PERSON in nodes:
        nodes[PERSON] = with_standing(nodes[PERSON], listed[PERSON], edges, marked)
    names_of = (
        accounts.reindex(columns=["name"])["name"].groupby(accounts["_person"]).first()[bots].fillna("")
        if bots
        else {}
    )
    references = meant[meant["label"] == PERSON][["given", "id"]]
    origins = _origins(resolver.nodes | {PERSON: accounts.assign(id=accounts["_person"])}, ends, found)
    other_types = {
        type
        for name in names
        if not is_edge_list(sources[name], name in plain)
        for type in sources[name].edges["type"].unique()
    }
    settled = Settled(
        Spellings.of(stacked.get(PERSON), accounts, ends, found, resolver, bots),
        origins.get(PERSON, pd.Series(index=pd.Index([], "str"), dtype="str")),
        [name for name in names if is_edge_list(sources[name], name in plain)],
        other_types,
        column_types,
    )
    return Wanted(
        files.joined(Tables(nodes, tidied(edges))),
        accounts,
        references,
        doubts | disputes | resolver.doubts,
        resolver.shared_addresses,
        {label: several for label, each in origins.items() if (several := int(each.isna().sum()))},
        dict.fromkeys(resolver.bots, "") | dict(names_of),
        settled,
    )


def _with_hints(table: pd.DataFrame, label: str, edges: pd.DataFrame) -> pd.DataFrame:
    if label == PERSON and "last_seen" not in table:
        sent = edges[edges["source_label"] == PERSON]
        table = table.assign(last_seen=table["id"].map(sent.groupby("source")["time"].max()).astype(float))
    return table.rename(columns=HINTS)


def _todays_ids(people: pd.DataFrame | None) -> dict[str, str]:
    """For the corrections that were written when someone had another id."""
    if people is None or FORMER_IDS not in people:
        return {}
    former = people[FORMER_IDS].set_axis(people["id"]).explode().dropna()
    former = former[~former.isin(people["id"]) & ~former.duplicated(keep=False)]
    return dict(zip(former, former.index, strict=True))


def _origins(
    nodes: Mapping[str, pd.DataFrame], ends: pd.DataFrame, found: pd.DataFrame
) -> dict[str, pd.Series]:
    """By label and id: the source that gives or mentions the node, or nothing if several do."""
    mentioned = found.assign(_origin=ends["origin"].array.take(found.index.to_numpy(int)))
    origins = {}
    for label, rows in nodes.items():
        seen = pd.concat(
            each[["id", "_origin"]] for each in (rows, mentioned[mentioned["label"] == label])
        ).dropna()
        origins[label] = sole_origins(seen["id"], seen["_origin"])
    return origins


def _one_row_each(rows: pd.DataFrame) -> pd.DataFrame:
    """Each property comes from the first source to have it: tables before exports."""
    table = (
        rows.sort_values("_rank", kind="stable").drop(columns=["_origin", "_rank"]).dropna(axis=1, how="all")
    )
    if len(table.columns) > 1 and table["id"].duplicated().any():
        table = table.groupby("id", as_index=False).first()
    if "class" in table and table["class"].dtype == object:
        table["class"] = (
            table["class"]
            .map(lambda each: each[0] if isinstance(each, list) and len(each) == 1 else each)
            .astype(object)
        )
    table = table.drop_duplicates("id").sort_values("id", ignore_index=True)
    return table[["id", *sorted(table.columns.drop("id"))]]


def _merged_people(accounts: pd.DataFrame) -> pd.DataFrame:
    """`aliases` lists a person's other ids, and `emails` all their addresses if there are several.

    `former_ids` are those that earlier versions gave them.
    """
    renamed = accounts["id"] != accounts["_person"]
    ordered = (
        by_preference(accounts.assign(_renamed=renamed), "_renamed")
        if renamed.any() or "_last_seen" in accounts
        else accounts
    )
    if "name" in ordered and renamed.any():
        ordered = ordered.assign(name=_best_names(ordered))
    hints = ["_person", "_renamed", "_current", "emails", *HINTS.values()]
    people = _one_row_each(ordered.assign(id=ordered["_person"]).drop(columns=hints, errors="ignore"))
    others = accounts[renamed]
    others = others[others["_origin"].notna() | ~others.index.isin(addresses(others["id"]).index)]
    found = emails(accounts)
    former = accounts.get(FORMER_IDS, accounts["id"][:0]).explode().dropna().astype("str")
    for name, owners, items, least in (
        ("former_ids", accounts["_person"].loc[former.index], former, 1),
        ("aliases", others["_person"], others["id"], 1),
        ("emails", accounts["_person"].loc[found.index], found, 2),
    ):
        pairs = pd.DataFrame({"id": owners.array, name: items.array}).drop_duplicates().sort_values(name)
        pairs = pairs[pairs.groupby("id")[name].transform("size") >= least]
        if len(pairs):
            people[name] = people["id"].map(pairs.astype({name: object}).groupby("id")[name].agg(list))
    return people


def _best_names(accounts: pd.DataFrame) -> pd.Series:
    """Of an export's "aquill", "Quill, Ada" and "Ada Quill", only the last."""
    names = accounts["name"].astype("str")
    rivals = names[accounts["_person"].duplicated(keep=False)].dropna()
    merit = rivals.map(is_full_name).astype(int) * 2 + ~rivals.str.contains(",")
    worse = merit.index[merit < merit.groupby(accounts["_person"]).transform("max")]
    return accounts["name"].mask(accounts.index.isin(worse) & (accounts["_rank"] == EXPORTED))


def _referring(label: str, nodes: pd.DataFrame, meant: pd.DataFrame) -> pd.DataFrame:
    """A project's `lead` and a person's `team` hold the id that the cell was taken for."""
    for (owner, name), other in REFERRING_PROPERTIES.items():
        if owner == label and name in nodes and nodes[name].dtype == "str":
            ids = (
                meant[meant["label"] == other].drop_duplicates("given", keep="last").set_index("given")["id"]
            )
            nodes[name] = nodes[name].mask(among(nodes[name], ids.index), nodes[name].map(ids).astype("str"))
    return nodes
