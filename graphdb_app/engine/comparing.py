"""The two graphs that `changes` compares: those of the last syncs, or of two periods."""

from datetime import UTC, datetime

from graphdb_app.base import notes
from graphdb_app.base.times import to_seconds
from graphdb_app.catalogue import Needs
from graphdb_app.catalogue.structure import Changes
from graphdb_app.engine import sizing, snapshots
from graphdb_app.engine.asking import Common
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import Selection
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.changes import changes


def compare(session: Session, asked: Changes, common: Common) -> Answer:
    """A period is `START..END`. A single date is the end of `before`, or the start of `after`."""
    if periods := [each for each in (asked.before, asked.after) if each is not None]:
        graphs = _periods(session, common, periods[0], periods[-1])
    elif common.selection:
        raise InputError("The selection options go with --before and --after.")
    else:
        graphs = _last_two_syncs(session)
    sizing.make_room(
        "changes", max(graphs, key=lambda graph: len(graph.events)), asked.declared.bytes_per_item
    )
    history = session.facts(common, Needs("people")).graph
    return changes(*graphs, top=asked.top, seed=asked.seed, history=history)


def _last_two_syncs(session: Session) -> list[Graph]:
    kept = snapshots.kept(session.files.snapshots)
    if len(kept) < 2:
        raise Unanswerable(
            "No sync has yet found the graph changed since an earlier one. To compare two periods of the "
            "loaded history, give --before DATE, the day that divides them."
        )
    first, second = (f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC" for time, _ in kept)
    notes.note(f"From the sync of {first} to that of {second}, the last to find a change.")
    session.warn_if_outdated()
    return [graph for _, graph in kept]


def _periods(session: Session, selection: Selection, before: object, after: object) -> list[Graph]:
    earlier, later = (str(period).split("..", 1) for period in (before, after))
    # The day itself belongs to the later period.
    earlier = earlier if len(earlier) == 2 else ["", str(to_seconds(earlier[0]) - 1e-3)]
    graphs = []
    session.share_pull()
    for name, (since, until) in {"Before": earlier, "After": [*later, ""][:2]}.items():
        limits = {"since": since or selection.since, "until": until or selection.until}
        graphs.append(session.facts(selection.model_copy(update=limits), Needs("people")).graph)
        if graphs[-1].span is None:
            raise Unanswerable(
                f"{name}: no dated event falls in this period. Give another date; `graphdb-app status` shows "
                "when each source ends."
            )
        notes.log.debug(f"{name}: {graphs[-1].summary()}.")
    return graphs
