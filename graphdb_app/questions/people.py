"""The roster as rows: everyone, with their status and the reason for it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphdb_app.base.times import day
from graphdb_app.facts.activity import SILENT_DAYS
from graphdb_app.facts.presence import roster
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.dates import dates

COLUMNS = ["id", "name", "status", "last_active", "aliases", "reason"]
ORDER = ("present", "gone", "left", "bot")
REASONS = {
    "marked left": "marked as left",
    "marked present": "marked as present",
    "date": "left on {left}",
    "status": "a staff list gives them as having left",
    "deactivated": "their account is deactivated, with no later activity elsewhere",
    "active": "active in the {days} days up to {now}",
    "listed": "a staff list gives them as current",
    "undated": "known only from undated facts",
    "silent": "no activity in the {days} days up to {now}",
}
ONLY_COAUTHOR = "; only ever a co-author, so no answer names them until they are marked as a person"


def people(graph: Graph, bots: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """By status, and within it the most recently active first. `bots` has each one's name and reason, by id."""
    found, left = roster(Work(graph)), dates(graph, "left")
    nodes = graph.nodes.reindex(columns=["id", "name", "aliases"])
    ids, names, aliases = (nodes[name].tolist() for name in nodes)
    rows = [
        (
            ids[at],
            names[at],
            found.status[at],
            _day(found.last_active[at]),
            aliases[at] if isinstance(aliases[at], list) else [],
            REASONS[found.rule[at]].format(left=_day(left[at]), days=SILENT_DAYS, now=_day(found.now))
            + ONLY_COAUTHOR * bool(found.only_coauthor[at]),
        )
        for at in np.flatnonzero(graph.labelled(PERSON))
    ]
    rows += [(id, name or id, "bot", None, [], why) for id, (name, why) in sorted(bots.items())]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"last_active": "str"})
    table = table.sort_values("last_active", ascending=False, kind="stable")
    return table.sort_values(
        "status", key=lambda each: each.map(ORDER.index), kind="stable", ignore_index=True
    )


def _day(seconds: float) -> str | None:
    return None if np.isnan(seconds) else day(seconds)
