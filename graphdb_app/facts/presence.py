"""Who is still here, and so may be suggested or count as cover."""

import time

import numpy as np

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.times import DAY, day
from graphdb_app.facts.recency import Recency
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.dates import dates, left_by
from graphdb_app.graph.lookup import Names, find_all

SILENT_DAYS = 180
RECEIVED = ("EMAILED", "TO", "CC", "BCC", "MESSAGED", "MENTIONED", "REPLIED", "REPLIED_TO")
"""Mail keeps arriving after someone has gone, so being the target of these is no sign of life."""


def has_left(graph: Graph) -> Bools:
    """Whose `left` date has passed: by the time asked about or else by today, however old the last event is."""
    if "left" not in graph.nodes:
        return np.zeros(graph.size, bool)
    return left_by(graph, np.fmax(time.time(), Recency.of(graph).now) if graph.as_of is None else graph.as_of)


def present(work: Work, *, silence: bool = True, note: bool = True) -> Bools:
    """The people who have not left. If nobody has a `left` date, `silence` counts 180 silent days as gone.

    Someone known from undated facts alone, such as the org chart, has given no sign of leaving and stays.
    """
    graph = work.graph
    people = work.labelled(PERSON)
    if not np.isnan(dates(graph, "left")[people]).all():
        return people & ~has_left(graph)
    if not (silence and work.recency.dated):
        return people
    last, undated = last_active(work), np.isnan(graph.time)
    known = np.zeros(graph.size, bool)
    known[graph.source[undated]] = known[graph.target[undated]] = True
    here = people & np.where(np.isnan(last), known, last >= work.recency.now - SILENT_DAYS * DAY)
    if note and (gone := int((people & ~here).sum())):
        notes.note(
            f"Nobody has a `left` date, so the {gone:,} of {people.sum():,} people with no activity in the "
            f"{SILENT_DAYS} days up to {day(work.recency.now)} count as gone."
        )
    return here


def last_active(work: Work) -> Floats:
    """When each node last took part in an event or finished a task; NaN if never at a known time.

    Having an open task that is not yet due counts as being active now.
    """
    graph = work.graph
    last, received = np.full(graph.size, np.nan), np.full(graph.size, np.nan)
    passive = graph.typed(*RECEIVED)
    np.fmax.at(last, graph.source, graph.time)
    np.fmax.at(last, graph.target[~passive], graph.time[~passive])
    np.fmax.at(received, graph.target[passive], graph.time[passive])
    planned = work.open & (dates(graph, "due") >= work.recency.now)
    people, tasks = work.assigned.nonzero()
    np.fmax.at(last, people, np.where(planned, work.recency.now, work.finished_at)[tasks])
    return np.where(np.isnan(last), received, last)  # someone whose own mailbox was not loaded


def listed(graph: Graph, among: Names) -> Bools:
    """The people named in `among`; everyone if it is empty."""
    people = graph.labelled(PERSON)
    if not among:
        return people
    # A long list is nearly always of ids, which can all be found at once.
    chosen: Bools = people & graph.nodes["id"].isin(among).to_numpy()
    chosen[find_all(graph, sorted(set(among) - set(graph.nodes["id"][chosen])), PERSON)] = True
    return chosen
