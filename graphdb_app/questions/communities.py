"""Which groups the graph falls into."""

import numpy as np
import pandas as pd

from graphdb_app.algorithms.centrality.ties import mutual
from graphdb_app.algorithms.communities import METHODS
from graphdb_app.algorithms.communities.partitions import Cover, modularity, numbered
from graphdb_app.base import notes
from graphdb_app.catalogue.structure import Communities
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import mark_absent
from graphdb_app.questions.answer import Answer, NodeValues
from graphdb_app.questions.rank import note_loners


def communities(facts: Facts, asked: Communities) -> Answer:
    """Rows of `id`, `label`, `name` and `community`, which is 0 for the largest. A loner is a group of one.

    Overlapping groups have a row, with a `share`, for each membership, and are stored as a list.
    """
    graph, property = facts.graph, asked.property
    found = METHODS.bind(asked.method, asked.settings, seed=asked.seed)(graph)
    overlap = isinstance(found, Cover)
    groups = found.main if overlap else numbered(found)
    count, quality = len(np.unique(groups[graph.connected])), modularity(mutual(graph), groups)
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
