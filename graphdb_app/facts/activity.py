"""What people did and when, as opposed to what was done to them."""

import time

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.times import DAY
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON, Graph

SILENT_DAYS = 180
RECEIVED = ("EMAILED", "TO", "CC", "BCC", "MESSAGED", "MENTIONED", "REPLIED", "REPLIED_TO")
PASSIVE = (*RECEIVED, "REACTED", "REVIEWED", "REPORTS_TO")
"""Mail keeps arriving after someone has gone, so being the target of these is no sign of life."""
BUILT_ON = "BUILT_ON"
"""Its target wrote a file that the source has now edited, perhaps long after."""
ASKED = "ASKED_TO_REVIEW"
"""Its source is the one who was asked."""
RARELY = 0.1
"""A silence is taken for final once a smaller share than this of those who reached it came back."""
DOUBTERS = 10
"""Counted as never having returned, so that one or two returns in a short history prove nothing."""


def acts(work: Work) -> tuple[Ints, Floats]:
    """Who did something, and when: their events and the tasks that they finished. Nothing after today counts."""
    graph = work.graph
    did, met = ~graph.typed(ASKED), ~graph.typed(*PASSIVE, BUILT_ON)
    people, tasks = work.assigned.nonzero()
    who = np.concatenate([graph.source[did], graph.target[met], people])
    when = np.concatenate([graph.time[did], graph.time[met], work.finished_at[tasks]])
    real = (when <= time.time()) & work.labelled(PERSON)[who]
    if (credited := _credited(graph)).any():
        rows = np.flatnonzero(np.isin(who, graph.target[credited]))
        real[rows[_among(who[rows], when[rows], graph.target[credited], graph.time[credited])]] = False
    return who[real], when[real]


def _credited(graph: Graph) -> Bools:
    """The events in which a commit's author names a co-author, who may have done their part years before."""
    credited = graph.typed("COAUTHORED").copy()
    if credited.any():  # without such a task it is a plain tie, in which both ends take part
        assigned = graph.typed("ASSIGNED_TO")
        credited[credited] = _among(
            graph.target[credited], graph.time[credited], graph.source[assigned], graph.time[assigned]
        )
    return credited


def _among(who: Ints, when: Floats, others: Ints, their_times: Floats) -> Bools:
    return np.asarray(
        pd.MultiIndex.from_arrays([who, when]).isin(pd.MultiIndex.from_arrays([others, their_times]))
    )


def last_active(work: Work) -> Floats:
    """When each person last did something; NaN if never at a known time.

    Where the sources cannot show what someone did, as when their own mailbox was not loaded, what reached them
    counts instead. So does an open task that is not yet due, for someone who has finished none.
    """
    graph = work.graph
    last, reached = np.full(graph.size, np.nan), np.full(graph.size, np.nan)
    np.fmax.at(last, *acts(work))
    for ends, types in ((graph.target, (*PASSIVE, "COAUTHORED")), (graph.source, (ASKED,))):
        passive = graph.typed(*types) & (graph.time <= time.time())
        np.fmax.at(reached, ends[passive], graph.time[passive])
    planned = work.open & (work.due >= work.recency.now)
    last[(work.assigned @ planned > 0) & (work.assigned @ work.finished == 0)] = work.recency.now
    return np.where(np.isnan(last), reached, last)


def final_silence(work: Work) -> float:
    """In seconds, the silence that almost nobody in this history has come back from; at least `SILENT_DAYS`."""
    return work.graph.once("final silence", lambda: _final_silence(work))


def _final_silence(work: Work) -> float:
    who, when = acts(work)
    least = SILENT_DAYS * DAY
    if not len(who) or work.recency.now - when.min() <= least:
        return least
    order = np.lexsort((when, who))
    who, when = who[order], when[order]
    is_last = np.append(who[1:] != who[:-1], True)
    silences = np.where(is_last, work.recency.now, np.roll(when, -1)) - when
    ended, lasting = (np.sort(silences[(silences > least) & part]) for part in (~is_last, is_last))
    lengths = np.append(least, ended)
    returned, stayed_away = (len(each) - np.searchsorted(each, lengths, "right") for each in (ended, lasting))
    return float(lengths[np.argmax(returned < RARELY * (returned + stayed_away + DOUBTERS))])
