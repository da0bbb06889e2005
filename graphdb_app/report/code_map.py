"""Each repository as tiles: a folder's size is its share of the work, and folders of one parent lie together."""

from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts
from graphdb_app.report.folders import Folders
from graphdb_app.report.network import PALETTE, colour
from graphdb_app.report.study import Study

REPOSITORIES, TILES = 12, 60
WIDE = 2.0
"""A map's width, over its height."""
STATES = ("orphaned", "one-person", "shared")


def mapped(study: Study) -> list[Ints]:
    """The largest folders of each repository, those with the most at risk first."""
    folders = study.standing.folders
    if study.groups_only or not len(folders):
        return []
    rows = pd.DataFrame({"share": folders.share.round(9), "repository": folders.areas.project_ids})
    rows["risk"] = rows["share"] * folders.at_risk * (2 - folders.held)
    risk = rows.groupby("repository")["risk"].sum().sort_values(ascending=False, kind="stable")
    rows = rows[rows["share"] > 0].sort_values("share", ascending=False, kind="stable")
    found = (rows.index[rows["repository"] == each][:TILES].to_numpy() for each in risk.index[:REPOSITORIES])
    return [areas for areas in found if len(areas)]


def code_map(study: Study) -> dict[str, Any]:
    folders = study.standing.folders
    shown = [_repository(folders, areas) for areas in mapped(study)]
    return {"repositories": shown, "more": len(set(folders.areas.project_ids)) - len(shown)}


def _repository(folders: Folders, areas: Ints) -> dict[str, Any]:
    org, paths, share = folders.org, folders.areas.paths, folders.share
    owners = pd.Series(share[areas]).groupby(folders.owner[areas]).sum().drop(-1, errors="ignore")
    owners = owners.sort_values(ascending=False, kind="stable").index[: len(PALETTE)]
    tops = pd.Series(areas).groupby([path.partition("/")[0] for path in paths[areas]], sort=False)
    groups = sorted((own.to_numpy() for _, own in tops), key=lambda own: -share[own].sum())
    outer = squarified(np.array([share[own].sum() for own in groups]), np.array([0, 0, WIDE, 1]))
    tiles = [
        {
            "area": area,
            "path": paths[area],
            "box": (100 * box / [WIDE, 1, WIDE, 1]).round(2).tolist(),
            "state": STATES[min(folders.held[area], 2)],
            "share": share[area],
            "files": folders.files[area],
            "commits": counts(folders.commits)[area],
            "owners": [(org.ids[each], org.names[each]) for each in folders.holding(area)],
            "colour": colour(owners.get_indexer([folders.owner[area]])[0]),
        }
        for own, around in zip(groups, outer, strict=True)
        for area, box in zip(own, squarified(share[own], around), strict=True)
    ]
    return {
        "name": folders.repository(areas[0]),
        "noun": folders.cover.record.noun(areas[0]),
        "tiles": tiles,
        "rows": sorted(tiles, key=lambda tile: (STATES.index(tile["state"]), -tile["share"])),
        "owners": org.names[owners].tolist(),
        "shares": {state: sum(tile["share"] for tile in tiles if tile["state"] == state) for state in STATES},
        "more": int((folders.areas.project_ids == folders.areas.project_ids[areas[0]]).sum()) - len(tiles),
    }


def squarified(sizes: Floats, box: Floats) -> Floats:
    """Left, top, width and height of a tile for each size, largest first (Bruls, Huizing and van Wijk 2000).

    Tiles join a strip along the shorter side for as long as that makes the worst of them more square.
    """
    corner, extent = box[:2].astype(float), box[2:].astype(float)
    areas, tiles, start = sizes / sizes.sum() * extent.prod(), np.zeros((len(sizes), 4)), 0
    while start < len(areas):
        along, rest = int(extent.argmin()), areas[start:]
        depth = rest.cumsum() / extent[along]
        worst = np.maximum(rest[0] / depth**2, depth**2 / rest)
        taken = 1 + int(np.argmax(np.append(np.diff(worst) > 0, True)))
        strip, lengths = tiles[start : start + taken], rest[:taken] / depth[taken - 1]
        strip[:, :2], strip[:, 2 + along], strip[:, 3 - along] = corner, lengths, depth[taken - 1]
        strip[:, along] += lengths.cumsum() - lengths
        corner[1 - along] += depth[taken - 1]
        extent[1 - along] -= depth[taken - 1]
        start += taken
    return tiles
