"""`changes`."""

import logging
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from graphdb_app.base.methods import checked
from graphdb_app.base.parallel import threads
from graphdb_app.base.times import Moment, to_seconds
from graphdb_app.config import validated
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import Selection
from graphdb_app.sync import snapshots
from graphdb_app.workspace import sizing
from graphdb_app.workspace.asking import Asking, Common

log = logging.getLogger(__name__)


class Comparing(Asking):
    def changes(
        self,
        *,
        before: Moment | None = None,
        after: Moment | None = None,
        top: int = 10,
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """What differs between the last two syncs that saw different graphs, or between two periods.

        A period is `START..END`. A single date is the end of `before`, or the start of `after`.
        """
        from graphdb_app.questions.changes import changes

        chosen = validated(Common, common)
        options = checked(changes, {"top": top, "seed": seed}, "changes")
        if before is None and after is None:
            if chosen.model_dump(exclude={"threads"}, exclude_defaults=True):
                raise InputError("The selection options go with --before and --after.")
            graphs = self._last_two_graphs()
        else:
            graphs = self._periods(
                chosen, after if before is None else before, before if after is None else after
            )
        sizing.make_room("changes", max(graphs, key=lambda graph: len(graph.events)))
        with threads(chosen.threads):
            answer = changes(*graphs, **options)
        answer.rows.attrs = answer.details
        return answer.rows

    def _last_two_graphs(self) -> list[Graph]:
        kept = snapshots.kept(self._state / "snapshots")
        if len(kept) < 2:
            raise Unanswerable(
                "No sync has yet found the graph changed since an earlier one. To compare two periods of the "
                "loaded history, give --before and --after."
            )
        first, second = (f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC" for time, _ in kept)
        log.info(f"From the sync of {first} to that of {second}, the last to find a change.")
        return [graph for _, graph in kept]

    def _periods(self, selection: Selection, before: object, after: object) -> list[Graph]:
        earlier, later = (str(period).split("..", 1) for period in (before, after))
        # The day itself belongs to the later period.
        earlier = earlier if len(earlier) == 2 else ["", str(to_seconds(earlier[0]) - 1e-3)]
        graphs = []
        with self._in_batch():
            for name, (since, until) in {"Before": earlier, "After": [*later, ""][:2]}.items():
                limits = {"since": since or selection.since, "until": until or selection.until}
                graphs.append(self._select(selection.model_copy(update=limits), "people"))
                if graphs[-1].span is None:
                    raise Unanswerable(f"{name}: no dated event falls in this period.")
                log.info(f"{name}: {graphs[-1].summary()}.")
        return graphs
