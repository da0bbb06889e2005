"""Who rose, who fell, who moved group and which ties are new, between two graphs."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.centrality.pagerank import pagerank
from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.graph.core import Graph
from graphdb_app.questions.answer import Answer, best

COLUMNS = ["change", "id", "name", "other_id", "other_name", "before", "after", "reason"]
NOTICEABLE = 0.02
"""A smaller relative change of influence is not worth a row."""


def changes(before: Graph, after: Graph, *, top: int = 10, seed: int = 0) -> Answer:
    """At most `top` rows for each kind of change. Influence is PageRank, as a multiple of the average."""
    before, after = before.with_nodes(before.connected), after.with_nodes(after.connected)
    was = _keys(before).get_indexer(_keys(after))  # each node's position before, or -1
    old, new = _standing(before), _standing(after)
    both = new.join(old.reindex(was).set_axis(new.index).add_prefix("old_"))
    stayed = both.assign(before=both["old_influence"], after=both["influence"])[was >= 0]
    ranks = "from no. " + _whole(stayed["old_place"]) + " to no. " + _whole(stayed["place"])
    contacts = _whole(stayed["contacts"]) + " contacts, from " + _whole(stayed["old_contacts"])
    stayed = stayed.assign(score=(stayed["after"] - stayed["before"]).abs(), reason=ranks + "; " + contacts)
    noticeable = stayed["score"] > NOTICEABLE * stayed["before"]
    arrived, gone = new[was < 0], old.drop(was[was >= 0])
    parts = {
        "rose": stayed[noticeable & (stayed["after"] > stayed["before"])],
        "fell": stayed[noticeable & (stayed["after"] < stayed["before"])],
        "moved": _moved(before, after, was, old, seed),
        "new tie": _new_ties(before, after, was),
        "arrived": arrived.assign(
            score=arrived["influence"], after=arrived["influence"], reason="had no ties before"
        ),
        "gone": gone.assign(score=gone["influence"], before=gone["influence"], reason="has no ties any more"),
    }
    counts = {change: len(rows) for change, rows in parts.items()}
    notes.note(", ".join(f"{change}: {count:,}" for change, count in counts.items()) + ".")
    rows = pd.concat(
        [best(rows, top).assign(change=change) for change, rows in parts.items()], ignore_index=True
    )
    return Answer(rows.reindex(columns=COLUMNS), details={"counts": counts})


def _keys(graph: Graph) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(graph.nodes[["label", "id"]])


def _whole(numbers: pd.Series) -> pd.Series:
    return numbers.astype(int).astype("str")


def _standing(graph: Graph) -> pd.DataFrame:
    influence = pd.Series(pagerank(graph) * graph.size if graph.size else [], dtype=float)
    place = influence.round(8).rank(ascending=False, method="min")
    contacts = np.diff(graph.adjacency.indptr) - (graph.adjacency.diagonal() != 0)
    return graph.describe(influence=influence, place=place, contacts=contacts)


def _moved(before: Graph, after: Graph, was: Ints, old: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Whose ties now go mostly to another of the earlier groups.

    Searching for groups twice would report moves that are only the search's whim.
    """
    groups = leiden(before, seed=seed)
    then = _main_groups(before, groups).reindex(was).set_axis(range(after.size))
    now = _main_groups(after, np.append(groups, -1)[was])
    rows = after.describe(before=then["group"], after=now["group"], score=now["share"])
    rows = rows[(rows["before"] != rows["after"]) & rows["before"].notna() & (rows["score"] > 0.5)]
    known_as = (
        best(old.assign(group=groups), 0, by="influence").drop_duplicates("group").set_index("group")["name"]
    )
    to, away = (rows[when].map(known_as).astype("str") for when in ("after", "before"))
    share = _whole((100 * rows["score"]).round())
    return rows.assign(
        reason=share + "% of their contact is with the group around " + to + "; before, that around " + away
    )


def _main_groups(graph: Graph, groups: Ints) -> pd.DataFrame:
    """By node: the group that has the largest share of its ties' weight. A node in group -1 counts for none."""
    ties = (graph.adjacency + graph.adjacency.T).tocoo()
    rows = pd.DataFrame({"node": ties.row, "group": groups[ties.col], "share": ties.data})
    rows = (
        rows[(ties.row != ties.col) & (rows["group"] >= 0)].groupby(["node", "group"], as_index=False).sum()
    )
    rows["share"] /= ties.sum(axis=1)[rows["node"]]
    return best(rows, 0, by="share").drop_duplicates("node").set_index("node")


def _carried(before: Graph, after: Graph, was: Ints) -> sparse.csr_array:
    """The earlier ties, between the later graph's positions."""
    rows = np.flatnonzero(was >= 0)
    pick = sparse.csr_array((np.ones(len(rows)), (rows, was[rows])), shape=(after.size, before.size))
    return pick @ before.adjacency @ pick.T


def _new_ties(before: Graph, after: Graph, was: Ints) -> pd.DataFrame:
    fresh = after.adjacency - after.adjacency.multiply(_carried(before, after, was).sign())
    fresh.eliminate_zeros()
    fresh = fresh.tocoo()
    keep = fresh.row != fresh.col if after.directed else fresh.row < fresh.col
    others, weight = after.describe(fresh.col[keep]), fresh.data[keep]
    rows = after.describe(
        fresh.row[keep], other_id=others["id"], other_name=others["name"], after=weight, score=weight
    )
    return rows.assign(reason="no tie with " + rows["other_name"] + " before")
