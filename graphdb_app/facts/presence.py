"""Who is still here, and so may be suggested or count as cover. It is decided for each person."""

import hashlib
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import listing
from graphdb_app.facts.activity import SILENT_DAYS, final_silence, last_active
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.dates import dates
from graphdb_app.graph.lookup import Names, find_all
from graphdb_app.graph.people import unfolded

MARKS = {"roster": ("left", "present"), "employment": ("left", "active")}
FLAGS = ("deactivated", "only_coauthor")
PROPERTIES = ("left", *MARKS, *FLAGS, "status", "created", "done", "due")
"""What presence reads of people and of their tasks."""
LONG_LIST = 20
_EXPORTED = r"[a-z]+:."
"""How the id of an export's account starts."""


@dataclass(frozen=True)
class Roster:
    """By node. What is no person has the status and the rule ``."""

    status: pd.Categorical
    """`present`, `gone` (silent) or `left` (recorded)."""
    rule: pd.Categorical
    """The name of the rule that decided."""
    last_active: Floats
    only_coauthor: Bools
    """Seen only beside the authors of commits, as coding agents are, and vouched for by nobody."""
    now: float


def roster(work: Work) -> Roster:
    """Each person's status, by the first rule that applies."""
    return work.graph.once("roster", lambda: _decided(work))


def present(work: Work, *, silence: bool = True, note: bool = True) -> Bools:
    """The people who may be named. Without `silence`, that includes those who are merely silent."""
    found = roster(work)
    here = (found.status == "present") | ((found.status == "gone") & (not silence))
    if note and silence and (gone := int((found.status == "gone").sum())) and work.recency.dated:
        notes.note(
            f"{gone:,} of {work.labelled(PERSON).sum():,} people with no activity in the {SILENT_DAYS} days "
            f"up to {day(found.now)} count as gone."
        )
    if note and (doubted := here & found.only_coauthor).any():
        names = listing(work.names[doubted], 3)
        notes.note(f"Not named, as they appear only as co-authors, like coding agents: {names}.")
    return np.asarray(here & ~found.only_coauthor)


def suggestible(work: Work) -> Bools:
    """Whom `links` and `assign` may suggest: those present, and the silent who may well come back."""
    whole, position = _unfolded(work)
    found = roster(whole)
    may_return = found.status == "gone"
    if may_return.any():
        limit = final_silence(whole)
        may_return &= found.last_active >= found.now - limit
        if silent := int(((found.status == "gone") & ~may_return & ~np.isnan(found.last_active)).sum()):
            notes.note(
                f"Not suggested: the {silent:,} silent for over {limit / DAY:,.0f} days, which almost nobody in "
                "this history has come back from."
            )
    return np.asarray((((found.status == "present") | may_return) & ~found.only_coauthor)[position])


def absences(work: Work) -> pd.Series:
    """By id, the word that marks each person who is shown only for history's sake. The graph may be folded."""
    whole, position = _unfolded(work)
    found = roster(whole)
    never_seen = (found.status == "gone") & np.isnan(found.last_active)
    marked = (found.only_coauthor | (found.status.isin(("gone", "left")) & ~never_seen))[position]
    words = np.where(found.only_coauthor[position[marked]], "co-author only", found.status[position[marked]])
    return pd.Series(words, work.graph.nodes["id"][marked], dtype="str")


def mark_absent(work: Work, rows: pd.DataFrame) -> dict[str, str]:
    """Note which of the people in these rows are shown only for history's sake, and give their marks by id."""
    people = rows[rows["label"] == PERSON].drop_duplicates("id")
    words = people["id"].map(absences(work)).dropna().astype("str")
    if words.empty:
        return {}
    notes.note(f"Not here now: {listing(people['name'][words.index] + ' (' + words + ')', 10)}.")
    return dict(zip(people["id"][words.index], words, strict=True))


def has_left(graph: Graph) -> Bools:
    """Who is on record as having left: by the time asked about, or else by today."""

    def recorded() -> Bools:
        departed = np.any([applies for _, applies in _departures(graph)], axis=0)
        return np.asarray(departed & ~_is(graph, "roster", "present"))

    return graph.once("has left", recorded).copy()


def fingerprint(work: Work) -> str:
    """Changes when presence may have. A date that passes does that, though nothing in the graph changes."""
    found = roster(_unfolded(work)[0])
    parts = found.status == "present", found.status == "left", found.only_coauthor, found.last_active
    return hashlib.sha256(b"".join(each.tobytes() for each in (*parts, np.array(found.now)))).hexdigest()


def listed(graph: Graph, among: Names) -> Bools:
    """The people named in `among`; everyone if it is empty."""
    people = Work(graph).labelled(PERSON)
    if not among:
        return people
    chosen, rest = np.zeros(graph.size, bool), set(among)
    if len(rest) > LONG_LIST:  # it is nearly always of ids, which can all be found at once
        chosen = people & graph.nodes["id"].isin(among).to_numpy()
        rest -= set(graph.nodes["id"][chosen])
    chosen[find_all(graph, sorted(rest), PERSON)] = True
    return chosen


def _decided(work: Work) -> Roster:
    graph, last, now = work.graph, last_active(work), work.recency.now
    undated = ~(graph.time <= time.time())
    known = np.zeros(graph.size, bool)
    known[graph.source[undated]] = known[graph.target[undated]] = True
    if not work.recency.dated:
        known[:] = True
    elif not graph.narrowed and graph.as_of is None:  # a table's row is such a fact too
        loners = np.flatnonzero(~graph.connected)
        known[loners] |= ~graph.nodes["id"].iloc[loners].str.match(_EXPORTED).to_numpy()
    rules = [
        ("", "", ~work.labelled(PERSON)),
        ("present", "marked present", _is(graph, "roster", "present")),
        *(("left", rule, applies) for rule, applies in _departures(graph)),
        ("present", "active", last >= now - SILENT_DAYS * DAY),
        ("present", "listed", _is(graph, "employment", "active") | ~np.isnan(dates(graph, "left"))),
        ("present", "undated", np.isnan(last) & known),
        ("gone", "silent", np.ones(graph.size, bool)),
    ]
    first = np.argmax([applies for _, _, applies in rules], axis=0)
    status, rule = (pd.Categorical([each[at] for each in rules])[first] for at in (0, 1))
    return Roster(status, rule, last, _is(graph, "only_coauthor", True), now)


def _departures(graph: Graph) -> list[tuple[str, Bools]]:
    """A status has no date, so it says nothing about an earlier time."""
    moment = time.time() if graph.as_of is None else graph.as_of
    is_today = moment >= time.time() - DAY
    left = dates(graph, "left")
    return [
        ("marked left", _is(graph, "roster", "left") & is_today),
        ("date", left <= moment),
        ("status", _is(graph, "employment", "left") & np.isnan(left) & is_today),
        ("deactivated", _is(graph, "deactivated", True) & is_today),
    ]


def _is(graph: Graph, property: str, value: str | bool) -> Bools:
    if property not in graph.nodes:
        return np.zeros(graph.size, bool)
    return np.asarray(graph.nodes[property].isin([value]), bool)


def _unfolded(work: Work) -> tuple[Work, Ints]:
    """The work that a people graph was folded from, and each node's position there.

    A folded tie is dated when the second person joined a project, which says nothing about the first.
    """
    graph = work.graph
    if (whole := unfolded(graph)) is graph:
        return work, np.arange(graph.size)

    def positions() -> Ints:
        people = np.flatnonzero(whole.labelled(PERSON))
        if len(people) == graph.size:
            return people
        return np.asarray(people[pd.Index(whole.nodes["id"].iloc[people]).get_indexer(graph.nodes["id"])])

    return Work(whole), graph.once("positions before folding", positions)
