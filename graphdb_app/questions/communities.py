"""Which groups the graph falls into."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.centrality.ties import mutual, rescaled
from graphdb_app.algorithms.communities import METHODS
from graphdb_app.algorithms.communities.partitions import Cover, modularity, numbered
from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.base.models import keep_for_next_sync, last_run
from graphdb_app.catalogue.structure import Communities
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import mark_absent
from graphdb_app.graph.core import Graph
from graphdb_app.questions.answer import Answer, NodeValues
from graphdb_app.questions.rank import note_loners

MUCH_CHANGE = 0.05
"""A sync starts afresh once this share of the ties' weight has come or gone since it last did."""
LOST_MODULARITY = 0.01
"""It does so too once the groups fit this much worse than they did then."""


def communities(facts: Facts, asked: Communities) -> Answer:
    """Rows of `id`, `label`, `name` and `community`, which is 0 for the largest. A loner is a group of one.

    Overlapping groups have a row, with a `share`, for each membership, and are stored as a list.
    """
    graph, property = facts.graph, asked.property
    method, ties = METHODS.bind(asked.method, asked.settings, seed=asked.seed), mutual(graph)
    found: Any = _leiden(graph, ties, method) if asked.method == "leiden" and facts.storing else method(graph)
    overlap = isinstance(found, Cover)
    groups = found.main if overlap else numbered(found)
    count, quality = len(np.unique(groups[graph.connected])), modularity(ties, groups)
    note_loners(graph)
    notes.note("Found 1 group." if count == 1 else f"Found {count:,} groups.")
    notes.log.debug(f"Their modularity is {quality:.3f}.")
    details = {"method": asked.method, "communities": count, "modularity": quality}

    property = property or ("communities" if overlap else "community")
    if overlap:
        rows = graph.describe(found.node, community=found.group, share=found.share)
        values = pd.Series(np.split(found.group, np.flatnonzero(np.diff(found.node)) + 1), dtype=object)
        details["in_several"] = int((np.bincount(found.node) > 1).sum())
        notes.note(f"{details['in_several']:,} members are in more than one group.")
    else:
        rows, values = graph.describe(community=groups), groups
    stored = NodeValues(graph.nodes[["label", "id"]].assign(**{property: values}), are_groups=True)
    rows = rows.sort_values("community", kind="stable", ignore_index=True)
    rows.attrs["absent"] = mark_absent(facts.work, rows)
    return Answer(rows, (stored,), details)


def _leiden(graph: Graph, ties: sparse.csr_array, afresh: "partial[Ints]") -> Ints:
    """A sync starts from the last one's groups, unless a node has gone or much has changed."""
    resolution, degrees = afresh.keywords.get("resolution", 1.0), ties.sum(axis=1)
    last = last_run("communities", graph.nodes)
    if last and (last.now >= 0).all():
        kept = {"degrees": last.of_nodes("degrees"), "modularity": last.arrays["modularity"]}
        if np.abs(degrees - kept["degrees"]).sum() < MUCH_CHANGE * degrees.sum():
            from graphdb_app.algorithms.communities.updating import updated

            groups = updated(rescaled(ties), last.of_nodes("groups", missing=-1), resolution)
            if modularity(ties, groups, resolution) > kept["modularity"] - LOST_MODULARITY:
                keep_for_next_sync("communities", graph.nodes, {**kept, "groups": groups})
                return groups
    groups = afresh(graph)
    quality = np.array(modularity(ties, groups, resolution))
    keep_for_next_sync(
        "communities", graph.nodes, {"degrees": degrees, "modularity": quality, "groups": groups}
    )
    return groups
