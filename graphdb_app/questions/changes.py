"""Who rose, who fell, who moved group and which ties are new, between two graphs."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.centrality.pagerank import pagerank
from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.facts.activity import acts
from graphdb_app.facts.presence import absences
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import Graph
from graphdb_app.graph.people import SHARED_TYPES, unfolded, with_ids_of
from graphdb_app.questions.answer import Answer, best

COLUMNS = ["change", "id", "name", "other_id", "other_name", "before", "after", "reason"]
NOTICEABLE = 0.02
"""A smaller relative change of influence is not worth a row."""
ABSENT = {"left": "has left", "gone": "is no longer active", "co-author only": "is only ever a co-author"}


def changes(
    before: Graph, after: Graph, *, top: int = 10, seed: int = 0, history: Graph | None = None
) -> Answer:
    """At most `top` rows for each kind of change. Influence is PageRank, as a multiple of the average.

    `history` is the graph of all periods, if there is one. It tells who is new, who is back and who is here.
    """
    absent = absences(Work(history or after))
    active_before, active_after = _active(before), _active(after)
    seen_earlier = _active(history.until(before.as_of)) if history and before.as_of else active_before
    # Others may write to someone, or edit their files, in a period in which they do nothing themselves.
    ever = _active(history) if history and after.span else active_after[:0]
    idle_before, idle_after = (ever[~ever.isin(each)] for each in (active_before, active_after))
    before, after = (
        each.with_nodes(each.connected) for each in _comparable(with_ids_of(before, after), after)
    )
    was = _keys(before).get_indexer(_keys(after))  # each node's position before, or -1
    old, new = _standing(before), _standing(after)
    both = new.join(old.reindex(was).set_axis(new.index).add_prefix("old_"))
    stayed = both.assign(before=both["old_influence"], after=both["influence"])[was >= 0]
    ranks = "from no. " + _whole(stayed["old_place"]) + " to no. " + _whole(stayed["place"])
    contacts = _whole(stayed["contacts"]) + " contacts, from " + _whole(stayed["old_contacts"])
    stayed = stayed.assign(score=(stayed["after"] - stayed["before"]).abs(), reason=ranks + "; " + contacts)
    noticeable = stayed["score"] > NOTICEABLE * stayed["before"]
    # Someone who worked alone in the other period has neither come nor gone.
    came = new[(was < 0) & ~new["id"].isin([*active_before, *idle_after])]
    came = came.assign(score=came["influence"], after=came["influence"])
    is_back, gone = came["id"].isin(seen_earlier), old.drop(was[was >= 0])
    gone = gone[~gone["id"].isin([*active_after, *idle_before])]
    moved = _moved(before, after, was, old, seed)
    climbed = stayed["old_place"] - stayed["place"]
    parts = {
        "rose": stayed[
            noticeable & (stayed["after"] > stayed["before"]) & (climbed > 0) & ~stayed["id"].isin(idle_after)
        ],
        "fell": stayed[noticeable & (stayed["after"] < stayed["before"]) & (climbed < 0)],
        "moved": moved[~moved["id"].isin([*idle_before, *idle_after])],
        "new tie": _new_ties(before, after, was),
        "arrived": came[~is_back].assign(reason="had no ties before"),
        "returned": came[is_back].assign(reason="is back after a pause"),
        "gone": gone.assign(score=gone["influence"], before=gone["influence"], reason="has no ties any more"),
    }
    counts = {change: len(rows) for change, rows in parts.items()}
    notes.note(", ".join(f"{change}: {count:,}" for change, count in counts.items()) + ".")
    rows = pd.concat(
        [best(rows, top).assign(change=change) for change, rows in parts.items()], ignore_index=True
    )
    rows = rows.reindex(columns=COLUMNS)
    for id, name in (("id", "name"), ("other_id", "other_name")):
        marks = rows[id].astype("str").map(absent.map(ABSENT)).astype("str")
        rows["reason"] = rows["reason"].astype("str") + (
            "; " + rows[name].astype("str") + " " + marks
        ).fillna("")
    return Answer(rows, details={"counts": counts})


def _active(graph: Graph) -> pd.Series:
    """The ids of those who did anything, with others or alone."""
    whole = unfolded(graph)
    return whole.nodes["id"].iloc[np.unique(acts(Work(whole))[0])]


def _comparable(before: Graph, after: Graph) -> list[Graph]:
    """Without the ties that only a shared project implies, unless there are no others.

    Those all appear or vanish at once, as the project's size in a period passes the limit for folding.
    """
    direct = [each.with_events(~each.typed(SHARED_TYPES["Project"])) for each in (before, after)]
    can_tell = not (before.summed or after.summed) and any(each.connected.any() for each in direct)
    return direct if can_tell else [before, after]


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
