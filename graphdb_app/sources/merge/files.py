"""One node for each repository and file, though an export or a table may know it by another id or path."""

from collections.abc import Mapping

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.graph.core import CHANGED, FILE
from graphdb_app.sources.tables.values import among


def joined(tables: Tables) -> Tables:
    """Where a project's repository is loaded, it says what each file is called and whether it exists."""
    if not {"path", "project"} <= set(tables.nodes.get(FILE, ())):
        return tables
    files = tables.nodes[FILE]
    known = files.reindex(columns=["exists", "former_paths"])
    from_git = known["exists"].notna()
    named = files[~from_git & files["path"].notna() & files["project"].notna()]
    if named.empty:
        return tables

    # A table's cell may give the project by its name, and `project` is the id that this was taken for.
    ids = named["project"] + ":" + named["path"]
    former = files[["id", "project"]].assign(path=known["former_paths"])[from_git].explode("path").dropna()
    today = former["id"].set_axis(former["project"] + ":" + former["path"].astype("str"))
    today = today[~today.index.duplicated()]
    ids = ids.where(among(ids, files["id"][from_git]), ids.map(today).astype("str").fillna(ids))
    new_ids = ids.set_axis(named["id"])[lambda each: each != each.index]

    files = files.assign(id=ids.reindex(files.index).fillna(files["id"]))
    if from_git.any():  # what the branch never had, or does not count as its own, is no living code
        unknown = ~from_git & among(files["project"], files["project"][from_git])
        files = files.assign(exists=files["exists"].mask(unknown, False))
    files = pd.concat([files[from_git], files[~from_git]]).drop_duplicates("id")
    # A change that moved a file may list it under both paths.
    edges = _renamed(tables.edges, FILE, new_ids)
    changes = edges[(edges["type"] == CHANGED) & among(edges["target"], new_ids)]
    edges = edges.drop(changes.index[changes.duplicated(["source", "target"])]).reset_index(drop=True)
    return Tables(tables.nodes | {FILE: files.sort_values("id", ignore_index=True)}, edges)


def with_repositories(sources: Mapping[str, Tables]) -> dict[str, Tables]:
    """An export that leaves out the host is of the one loaded repository that has its path."""
    repositories = {
        name: tables.nodes["Project"].reindex(columns=["id", "exported_as"]).astype("str")
        for name, tables in sources.items()
        if "Project" in tables.nodes and "exists" in tables.nodes.get(FILE, ())
    }
    if not repositories:
        return dict(sources)
    claims = pd.concat(repositories.values()).drop_duplicates()
    claims = claims[~among(claims["exported_as"], claims["id"])].dropna()
    claims = claims.drop_duplicates("exported_as", keep=False)
    new_ids = claims["id"].set_axis(claims["exported_as"])

    def moved(tables: Tables) -> Tables:
        nodes = dict(tables.nodes)
        if (
            "Project" not in nodes
            or not (is_repository := among(nodes["Project"]["id"], new_ids.index)).any()
        ):
            return tables
        nodes["Project"] = nodes["Project"][~is_repository]
        if "project" in nodes.get(FILE, ()):
            nodes[FILE] = nodes[FILE].assign(project=nodes[FILE]["project"].replace(new_ids.to_dict()))
        return Tables(nodes, _renamed(tables.edges, "Project", new_ids))

    return {name: moved(tables) if "record" in tables.edges else tables for name, tables in sources.items()}


def _renamed(edges: pd.DataFrame, label: str, new_ids: pd.Series) -> pd.DataFrame:
    for end in ("source", "target"):
        moved = (edges[f"{end}_label"] == label) & among(edges[end], new_ids.index)
        if moved.any():
            ids = edges[end].astype("str")
            edges = edges.assign(**{end: ids.mask(moved, ids[moved].map(new_ids).astype("str"))})
    return edges
