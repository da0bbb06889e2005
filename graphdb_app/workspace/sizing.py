"""How much memory an analysis takes beside its graph, so that one that cannot fit is refused before it starts."""

from graphdb_app.base import memory
from graphdb_app.graph.core import Graph

BYTES = {
    "changes": 300,
    "communities": 300,
    "links": 500,
    "evaluate-links": 500,
    "export": 400,
    "report": 400,
    "team": 300,
    "evaluate-team": 600,
}
"""For each node and each event, as measured on generated organisations."""
USUAL_BYTES = 120
LARGE = 1_000_000
"""Nodes and events. From here on, freed memory is worth the time that it takes to hand it back."""
NARROW = "Narrow the selection with --since, --type or --around, or use a machine with more memory."


def make_room(analysis: str, graph: Graph) -> None:
    items = graph.size + len(graph.events)
    if items >= LARGE:
        memory.release()
    needed = BYTES.get(analysis, USUAL_BYTES) * items
    memory.require(needed, f"{analysis} on {graph.size:,} nodes and {len(graph.events):,} events", NARROW)
