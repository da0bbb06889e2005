"""The options that say which part of the graph an analysis sees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, PositiveInt

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools
from graphdb_app.base.times import Moment, to_seconds
from graphdb_app.errors import Unanswerable, unknown
from graphdb_app.graph.core import PERSON, Graph, pair_keys
from graphdb_app.graph.lookup import Names, find_all
from graphdb_app.graph.people import fold_people

View = Literal["people", "all"]
NO_GRAPH = (
    "This workspace has no graph yet. Load one with `graphdb-app load PATH`, or try `graphdb-app demo`."
)


class Selection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    graph: View | None = None
    """The people graph or the whole graph; by default, whichever suits the analysis."""
    labels: Names = ()
    types: Names = ()
    sources: Names = ()
    since: Moment | None = None
    until: Moment | None = None
    """A date includes its whole day."""
    around: Names = ()
    hops: PositiveInt = 2
    """How far from `around` to go."""
    unweighted: bool = False
    directed: bool = False

    def apply(self, whole: Graph, default: View) -> Graph:
        return self.view(self.narrow(whole), whole, default)

    def view(self, narrowed: Graph, whole: Graph, default: View) -> Graph:
        graph = as_people(narrowed) if (self.graph or default) == "people" else narrowed
        if not graph.connected.any():
            raise Unanswerable(_no_edges(whole, graph))
        return graph

    def narrow(self, whole: Graph) -> Graph:
        graph = whole  # a copy would lose all that has been worked out about it
        if (whole.directed, whole.weighted) != (self.directed, not self.unweighted):
            graph = replace(whole, directed=self.directed, weighted=not self.unweighted)
        if self.labels:
            graph = graph.with_nodes(graph.labelled(*_named("label", self.labels, graph.nodes["label"])))
        keep = graph.weight != 0
        if self.types:
            keep &= graph.typed(*_named("relationship type", self.types, graph.events["type"]))
        if self.sources:
            keep &= graph.events["origin"].isin(self._origins(graph)).to_numpy()
        if self.since is not None:
            keep &= ~(graph.time < to_seconds(self.since))
        if self.until is not None:
            until = to_seconds(self.until, end_of_day=True)
            graph = replace(graph, as_of=until)
            keep &= ~(graph.time > until)
        if not keep.all():
            graph = replace(graph.with_events(keep), narrowed=True)
        if self.sources:  # the work of other sources must not dilute that of these
            graph = graph.with_nodes(graph.connected | ~graph.labelled("Task", "File"))
        if self.around:
            graph = graph.with_nodes(self._neighbourhood(graph))
        return _without_weights(graph) if self.unweighted else graph

    def _origins(self, graph: Graph) -> list[str]:
        """A source may be named by its folder, or by its file with or without the endings."""
        origins = graph.events["origin"].dropna().unique()
        chosen = []
        for name in self.sources:
            found = [each for each in origins if name in (each, *each.split("/"), _stem(each))]
            if not found:
                raise unknown("source", name, origins)
            chosen += found
        return chosen

    def _neighbourhood(self, graph: Graph) -> Bools:
        near = np.zeros(graph.size, bool)
        near[find_all(graph, self.around)] = True
        for _ in range(self.hops):
            touching = near[graph.source] | near[graph.target]
            near[graph.source[touching]] = near[graph.target[touching]] = True
        return near


def as_people(graph: Graph) -> Graph:
    """The people graph, if there are people."""
    if not graph.labelled(PERSON).any():
        return graph

    def folded() -> Graph:
        graph.check_weights()  # now, since folding would hide a bad weight on the way to a task
        return fold_people(graph)

    return graph.once("people", folded)


def _without_weights(graph: Graph) -> Graph:
    """A negative rating is never closeness, so a pair that has one has no tie."""
    if (negative := graph.weight < 0).any():
        pairs = pair_keys(graph.source, graph.target, graph.directed)
        notes.note(f"Pairs with a negative weight have no tie here: {len(np.unique(pairs[negative])):,}.")
        graph = graph.with_events(~np.isin(pairs, pairs[negative]))
    return replace(graph, events=graph.events.assign(weight=1.0))


def _stem(origin: str) -> str:
    return origin.rpartition("/")[2].partition(".")[0]


def _named(kind: str, given: Sequence[str], column: pd.Series) -> list[str]:
    """The names in the column that were given, exactly or else in another case."""
    known = list(column.unique())
    chosen = []
    for name in given:
        found = [name] if name in known else [each for each in known if each.casefold() == name.casefold()]
        if not found:
            raise unknown(kind, name, known)
        chosen += found
    return chosen


def _no_edges(whole: Graph, selected: Graph) -> str:
    if not whole.size:
        return NO_GRAPH
    if not whole.connected.any() and whole.size == selected.size:
        return (
            "The graph has no edges: nothing that is loaded says who works with whom, or on what. Add a "
            "repository, tasks, mail or an edge list with `graphdb-app load PATH`."
        )
    return (
        f"The selection has {selected.size:,} nodes and no edges, out of {whole.summary()}. "
        "Leave out --since, --until, --type and the like, or add --graph all to include what is not a person."
    )
