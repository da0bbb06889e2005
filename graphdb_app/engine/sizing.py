"""How much memory an analysis takes beside its graph, so that one that cannot fit is refused before it starts."""

from graphdb_app.base import memory
from graphdb_app.graph.core import Graph

LARGE = 1_000_000
"""Events. From here on, freed memory is worth the time that it takes to hand it back."""
HUGE = 5_000_000
"""Events. From here on memory is scarcer than time, so what is on disk is not also held for long."""
NARROW = "Narrow the selection with --since, --type or --around, or use a machine with more memory."


def make_room(analysis: str, graph: Graph, bytes_per_item: float) -> None:
    needed = bytes_per_item * (graph.size + len(graph.events))
    memory.require(needed, f"{analysis} on {graph.size:,} nodes and {len(graph.events):,} events", NARROW)
