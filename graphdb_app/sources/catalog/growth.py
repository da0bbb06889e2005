"""A catalog that differs from an earlier one only by more events between people.

Its graph differs only in the pairs that those events tie, and in newcomers. So only that part is built.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from graphdb_app.base.tables import ENDS, Tables
from graphdb_app.errors import GraphdbError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.catalog import saved
from graphdb_app.sources.catalog.overview import Overview
from graphdb_app.sources.catalog.saved import Draft, Source
from graphdb_app.sources.merge import history
from graphdb_app.sources.merge.aliases import Rows
from graphdb_app.sources.merge.edges import between, counted, distinct_ends, stacked_edges, tidied
from graphdb_app.sources.merge.settled import Settled, is_edge_list, sole_origins
from graphdb_app.sources.tables.values import among

ADDED = "_added"


@dataclass(frozen=True)
class Basis:
    """What is kept of a catalog's graph, for the next one to build on."""

    digest: str
    rules: str
    """All that the digest is of, except the sources."""
    sources: dict[str, Source]
    settled: Settled
    overview: Overview
    duplicates: int


@dataclass(frozen=True)
class Growth:
    since: str
    """The digest of the earlier graph."""
    before: Tables
    after: Tables
    """The same part of the two graphs: every event of some pairs, and the ids of their people."""
    basis: Basis
    """Of the later graph."""


def growth(basis: Basis, draft: Draft, marks: Rows) -> Growth | None:
    """From `basis` to the sources of `draft`, under the same rules. None if more than events may have changed."""
    settled = basis.settled
    if (added := _added_events(basis, draft)) is None:
        return None
    new = stacked_edges(added)
    ends, _ = distinct_ends(new, added)
    if (ends["label"] != PERSON).any() or not settled.other_types.isdisjoint(new["type"].unique()):
        return None
    if (spellings := settled.spellings.including(ends["given"], marks)) is None:
        return None

    edge_lists = list(dict.fromkeys([*settled.edge_lists, *added]))
    wanted = {end: _every_spelling(new[end], spellings.people) for end in ENDS} | {
        "type": new["type"].cat.categories.to_series()
    }
    rows = stacked_edges(
        {name: _events_among(draft, name, wanted, len(added.get(name, ()))) for name in edge_lists}
    )
    column_types = rows.drop(columns=ADDED, errors="ignore").dtypes.astype("str").to_dict()
    if any(settled.column_types.get(name, kind) != kind for name, kind in column_types.items()):
        return None
    before, after = _parts(
        rows, edge_lists, spellings.people, spellings.people["id"][len(settled.spellings.people) :]
    )

    origins = _origins(settled.origins, ends.join(_found(ends, spellings.people)["id"], how="inner"))
    overview = replace(
        basis.overview,
        counts=basis.overview.counts.replacing(before, after),
        matched=basis.overview.matched
        | ({PERSON: several} if (several := int(origins.isna().sum())) else {}),
        doubts=_doubts(basis.overview.doubts, spellings.doubted, ends),
    )
    settled = Settled(
        spellings, origins, edge_lists, settled.other_types, settled.column_types | column_types
    )
    return Growth(
        basis.digest, before, after, replace(basis, sources=draft.sources, settled=settled, overview=overview)
    )


def _added_events(basis: Basis, draft: Draft) -> dict[str, pd.DataFrame] | None:
    """By source. None if a source is gone, or changed in any other way than by further rows of an edge list."""
    if not basis.sources.keys() <= draft.sources.keys():
        return None
    added = {}
    for name, source in draft.sources.items():
        old = basis.sources.get(name)
        if old and (old.plain, old.content) == (source.plain, source.content):
            continue
        if source.nodes or (old and name not in basis.settled.edge_lists):
            return None
        full_parts = len(old.edges) - 1 if old else 0
        if old and (len(source.edges) <= full_parts or old.edges[:-1] != source.edges[:full_parts]):
            return None
        rest = saved.edges_of(draft.workspace, source, draft.fresh, slice(full_parts, None))
        earlier = _last_part(draft.workspace, old) if old else rest[:0]
        if earlier is None or not is_edge_list(Tables(edges=rest), source.plain):
            return None
        if not rest[: len(earlier)].equals(earlier):
            return None
        added[name] = history.unmarked(Tables(edges=rest[len(earlier) :])).edges
    return added


def _last_part(workspace: Path, source: Source) -> pd.DataFrame | None:
    try:
        return saved.edges_of(workspace, source, {}, slice(-1, None))
    except GraphdbError:  # a later version has been saved since
        return None


def _every_spelling(given: pd.Series, people: pd.DataFrame) -> pd.Series:
    ids = people["id"][among(people["given"], given)].dropna()
    return pd.concat([given, people["given"][among(people["id"], ids)]]).drop_duplicates()


def _events_among(draft: Draft, name: str, wanted: Mapping[str, pd.Series], added: int) -> pd.DataFrame:
    """The `added` ones are all among them, and come last."""
    rows = saved.edges_among(draft.workspace, draft.sources[name], draft.fresh, wanted)
    rows = history.unmarked(Tables(edges=rows)).edges.assign(**{ADDED: rows.index >= len(rows) - added})
    return rows[(rows["source_label"] == PERSON) & (rows["target_label"] == PERSON)]


def _found(ends: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """As `Resolver.resolve` gives them."""
    ids = people[among(people["given"], ends["given"])].set_index("given")["id"]
    return ends[["label"]].assign(id=ids.reindex(ends["given"]).array).dropna()


def _parts(
    rows: pd.DataFrame, plain: list[str], people: pd.DataFrame, newcomers: pd.Series
) -> tuple[Tables, Tables]:
    ends, codes = distinct_ends(rows, plain)
    found = _found(ends, people)
    edges, ids = between(rows, codes, found), found[["id"]].drop_duplicates()
    is_added = edges.pop(ADDED).to_numpy(bool) if ADDED in edges else edges.index < 0
    return (
        Tables({PERSON: ids[~among(ids["id"], newcomers)]}, tidied(counted(edges[~is_added]))),
        Tables({PERSON: ids}, tidied(counted(edges))),
    )


def _origins(origins: pd.Series, mentions: pd.DataFrame) -> pd.Series:
    is_mentioned = among(origins.index.to_series(), mentions["id"]).to_numpy()
    both = pd.concat([origins[is_mentioned], mentions["origin"].astype("str").set_axis(mentions["id"])])
    return pd.concat([origins[~is_mentioned], sole_origins(both.index.to_series(), both)])


def _doubts(
    doubts: dict[str, pd.Series], doubted: Mapping[str, pd.Series], ends: pd.DataFrame
) -> dict[str, pd.Series]:
    uses = ends["uses"].set_axis(ends["given"])
    more = {what: uses[among(ends["given"], given).to_numpy()] for what, given in doubted.items()}
    return doubts | {what: pd.concat([doubts.get(what), each]) for what, each in more.items() if len(each)}
