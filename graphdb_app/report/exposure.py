"""Each project's bus factor, beside how much is going on in it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import counts, flipped, keep_columns, row, row_max
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.record import YEAR
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.what_if.departure import Gap
from graphdb_app.report.cover import last_on, running, successors


def exposure(org: Organisation, bus_factors: pd.DataFrame) -> pd.DataFrame:
    """The projects among the rows of `what-if`, by node: the lowest bus factor first, then the busiest.

    One is `dormant` if it is closed, or has no code, no open task and none finished in the last year.
    """
    rows = bus_factors.reindex(columns=["kind", "id", "name", "people", "bus_factor", "reason"])
    rows, projects = rows[rows["kind"] == "project"], np.flatnonzero(org.labelled("Project"))
    nodes = projects[pd.Index(org.ids[projects]).get_indexer(rows["id"])]
    tasks = flipped(org.in_project)[nodes]
    here, ever = counts(org.involvement)[nodes], counts(tasks @ org.owners)
    latest = row_max(keep_columns(tasks, np.nan_to_num(org.finished_at)))
    is_old = (latest > 0) & (latest < org.recency.now - YEAR)
    has_code, still_open = np.isin(nodes, org.areas.project), tasks @ org.open.astype(int)
    rows = rows.set_axis(nodes).assign(
        tasks=counts(tasks),
        open=still_open.astype(int),
        effort=tasks @ org.effort,
        size=np.where(here > 0, here, ever),
        has_code=has_code,
        dormant=(org.closed[nodes] | is_old & ~has_code) & (still_open == 0),
    )
    return rows.sort_values(["bus_factor", "open", "effort"], ascending=[True, False, False], kind="stable")


def with_successors(org: Organisation, projects: pd.DataFrame) -> Iterator[tuple[Any, Ints, Gap, int, str]]:
    """Each of these rows of `exposure` with its tasks, what it takes, and who could take it over (or -1) and why."""
    persons, tasks_of = np.flatnonzero(org.labelled(PERSON)), flipped(org.in_project)
    ids, rows = pd.Index(org.graph.nodes["id"].iloc[persons]), list(projects.itertuples())
    tasks = [row(tasks_of, each.Index) for each in rows]
    gaps = [
        running(
            org,
            each.Index,
            own,
            persons[ids.get_indexer(each.people)] if each.bus_factor else last_on(org, own)[0],
        )
        for each, own in zip(rows, tasks, strict=True)
    ]
    for project, own, gap, heir in zip(rows, tasks, gaps, successors(org, gaps), strict=True):
        yield project, own, gap, *heir
