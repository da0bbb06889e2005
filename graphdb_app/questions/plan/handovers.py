"""Open tasks that wait for each other, while their owners have never been in contact."""

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.base.wording import sentence
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import Schedule
from graphdb_app.graph.core import pair_keys

DEEPEST_CHART = 15


def silent_handovers(org: Organisation, schedule: Schedule) -> pd.DataFrame:
    """`person` has `task`, which waits for `awaited` of `other`; with a `reason`, and least slack first.

    Contact is any direct tie, a reporting line included, or a part in the same task. A shared project is not
    enough. If any owner of one task has had contact with any owner of the other, the handover is not listed.
    """
    owners = pd.DataFrame(dict(zip(("task", "person"), org.owners_here.nonzero(), strict=True)))
    links = schedule.links[["source", "target"]].set_axis(["task", "awaited"], axis=1).drop_duplicates()
    pairs = links.merge(owners).merge(owners.set_axis(["awaited", "other"], axis=1))
    if len(pairs):
        pairs = pairs[~_in_contact(org, pairs).groupby([pairs["task"], pairs["awaited"]]).transform("any")]
    pairs = pairs.assign(slack=schedule.slack[pairs["awaited"]]).sort_values(["slack", "task", "awaited"])
    pairs = pairs.drop_duplicates(["task", "awaited"]).reset_index(drop=True)
    names, bosses = org.names, _common_managers(org, pairs["person"].to_numpy(), pairs["other"].to_numpy())
    reasons = [
        sentence(
            [
                f"{names[each.task]} ({names[each.person]}) waits for {names[each.awaited]} ({names[each.other]})",
                "the two have no contact on record",
                "there is no slack" if each.slack == 0 else "",
                f"their nearest common manager is {names[boss]}" if boss >= 0 else "",
            ]
        )
        for each, boss in zip(pairs.itertuples(), bosses, strict=True)
    ]
    return pairs.assign(reason=pd.array(reasons, "str"))


def _in_contact(org: Organisation, pairs: pd.DataFrame) -> pd.Series:
    graph = org.people_graph
    if (
        graph.typed("REPORTS_TO", "SHARED_PROJECT", "SHARED_TASK").all()
        and not graph.typed("SHARED_TASK").any()
    ):
        notes.note("No messages, meetings or reviews are loaded, so who has never talked is not known.")
        return pd.Series(True, pairs.index)
    met = ~graph.typed("SHARED_PROJECT")
    wanted = pair_keys(pairs["person"].to_numpy(), pairs["other"].to_numpy(), directed=False)
    known = pd.Series(wanted, pairs.index).isin(
        pair_keys(graph.source[met], graph.target[met], directed=False)
    )
    return known | (pairs["person"] == pairs["other"])


def _common_managers(org: Organisation, one: Ints, other: Ints) -> Ints:
    """The lowest person who is still here and above both; -1 if there is none."""
    manager, here = np.append(org.manager, -1), np.append(org.here, False)
    chain = [other]
    for _ in range(DEEPEST_CHART):
        chain.append(manager[chain[-1]])
    above_other, found = np.array(chain), np.full(len(one), -1)
    for _ in range(DEEPEST_CHART):
        found = np.where((found < 0) & here[one] & (above_other == one).any(axis=0), one, found)
        one = manager[one]
    return found
