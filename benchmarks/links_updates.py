"""`links` on a graph in memory: the first run, one person's answer, and a sync after the latest 1% of the events.

    python -m benchmarks.links_updates 100000       two generated shapes of that many people
    python -m benchmarks.links_updates --data DATA  the public histories

Storing is not timed. `Same` is the share of top-ten places that hold the same people as in a fresh run: with the
model that the sync kept, and with one trained anew.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.embeddings import show
from benchmarks.generated import edge_list
from benchmarks.links import TIMED, generated, links, read
from graphdb_app.base import models
from graphdb_app.graph.core import Graph


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def same(stored: pd.DataFrame, fresh: pd.DataFrame) -> str:
    return f"{len(fresh.merge(stored, on=['source', 'target'])) / len(fresh):.1%}"


def measure(name: str, graph: Graph) -> None:
    place = np.argsort(np.argsort(graph.time, kind="stable"))
    earlier = graph.with_events(place < 0.99 * len(place))
    with models.kept_in(models.InMemory()):
        first, first_seconds = timed(partial(links, earlier, storing=True))
        update, seconds = timed(partial(links, graph, storing=True))
        people = graph.nodes["id"].sample(100, replace=True, random_state=0)
        each = [timed(partial(links, graph, person=person))[1] for person in people]
        fresh = links(graph).rows
    stored, [ties] = update.rows, update.stored
    if ties.continues:
        stored = pd.concat([first.rows[~first.rows["source"].isin(ties.only_from)], stored])
    agreement = same(stored, fresh), same(stored, links(replace(graph)).rows)
    times = first_seconds, f"{1000 * np.quantile(each, 0.95):.0f}", seconds
    show(name, f"{graph.size:,}", *times, f"{len(update.rows) / len(fresh):.0%}", *agreement)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("people", type=int, nargs="?", default=20_000)
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    links(generated(1000))  # compiles the kernels and imports scikit-learn
    show(
        "Data", "People", "First, s", "One, ms (95%)", "Sync, s", "Rows stored", "Same", "Same, trained anew"
    )
    if arguments.data:
        for name in TIMED:
            measure(name, read(arguments.data, name))
    else:
        measure("departments", Graph.from_edges(edge_list(arguments.people, 10 * arguments.people)))
        measure("teams and hubs", generated(arguments.people))
