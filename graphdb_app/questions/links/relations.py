"""One type of tie to predict: whom it can join, and whether it is one to hope for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphdb_app.algorithms.links.adverse import hostile, kept_apart
from graphdb_app.algorithms.links.pairs import Pairs, Rules, rules_of, ties
from graphdb_app.algorithms.neural.relational import NEGATIVE, read_signs, type_named
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.facts.presence import has_left
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import Graph
from graphdb_app.graph.lookup import Names


@dataclass(frozen=True)
class Relation:
    graph: Graph
    type: str
    adverse: Names
    """Every adverse type."""

    @classmethod
    def of(cls, graph: Graph, name: str, adverse: Names, signed: bool) -> "Relation":
        graph = read_signs(graph, signed)
        return cls(graph, type_named(graph, name), [*adverse, *[NEGATIVE] * signed])

    @cached_property
    def is_adverse(self) -> bool:
        return bool(hostile(self.graph, self.adverse)[self.graph.typed(self.type)].any())

    @property
    def stored_as(self) -> str:
        """Never SUGGESTED, whether or not anyone has declared the type adverse."""
        return f"LIKELY_{self.type}"

    @cached_property
    def ties(self) -> Pairs:
        return ties(self.graph.with_events(self.graph.typed(self.type)))

    @cached_property
    def starts(self) -> Bools:
        """The nodes of the labels that such ties lead from."""
        return self._labelled_like(self.graph.source)

    @cached_property
    def ends(self) -> Bools:
        return self._labelled_like(self.graph.target)

    def rules(self) -> Rules:
        """A pair with ties of other types may gain this one, unless it is friendly and one of those is adverse."""
        graph, work = self.graph, Work(self.graph)
        current = graph.connected & ~has_left(graph) & ~(work.tasks & work.closed)
        rules = replace(rules_of(graph), open=current & (self.starts | self.ends), barred=self.ties)
        return rules if self.is_adverse else kept_apart(rules, graph, self.adverse)

    def _labelled_like(self, end: Ints) -> Bools:
        nodes = np.unique(end[self.graph.typed(self.type)])
        return self.graph.labelled(*self.graph.nodes["label"].iloc[nodes].unique())
