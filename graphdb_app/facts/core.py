"""A selected graph, and what is derived from it. Questions that share a graph derive each thing once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import as_people

if TYPE_CHECKING:
    from graphdb_app.algorithms.staffing.scenes import Timeline
    from graphdb_app.facts.organisation import Organisation
    from graphdb_app.facts.ownership.knowledge import Knowledge
    from graphdb_app.facts.work import Work

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Facts:
    """Each kind of fact is imported on first use, so that `rank` does not pay for what `team` needs."""

    graph: Graph
    adverse: Sequence[str] = ()
    """The relationship types that mean friction, not closeness."""
    unweighted: bool = False
    """For a question that reads signs, whose graph still has its weights."""
    fixed_view: bool = False
    """The user chose between the people graph and the whole one."""
    storing: bool = False
    """The answer will be stored, so it is worth working out what only the store needs."""

    @property
    def work(self) -> "Work":
        from graphdb_app.facts.work import Work

        return Work(self.graph)

    @property
    def knowledge(self) -> "Knowledge":
        """Empty unless the question's `Needs` has `files`."""
        from graphdb_app.facts.ownership.knowledge import Knowledge

        return Knowledge(self.work)

    def organisation(self, *, silence: bool = True) -> "Organisation":
        """With `silence`, people who have long been silent count as gone."""
        from graphdb_app.facts.organisation import Organisation

        return Organisation(self.work, self.adverse, silence=silence)

    @property
    def timeline(self) -> "Timeline":
        from graphdb_app.facts.closeness import timeline

        return timeline(self.graph, self.adverse, self.unweighted)

    @property
    def of_people(self) -> "Facts":
        """Those of the people graph, unless the user chose a view."""
        return self if self.fixed_view else replace(self, graph=as_people(self.graph))

    def once(self, key: Hashable, derive: Callable[[], T]) -> T:
        return self.graph.once(key, derive)
