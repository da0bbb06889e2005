import numpy as np
import pandas as pd
import pytest

from graphdb_app.base.times import DAY
from graphdb_app.graph.core import Graph


@pytest.fixture(scope="session")
def events():
    """A year in which 120 people mostly meet contacts of their latest contacts, and a few are very outgoing."""
    random, people = np.random.default_rng(0), 120
    outgoing = random.pareto(2, people) + 0.3
    contacts, rows = [[(person + 1) % people] for person in range(people)], []
    for step, one in enumerate(random.choice(people, 2400, p=outgoing / outgoing.sum())):
        other = random.choice(contacts[one][-3:])
        if random.random() < 0.5:
            other = random.choice(contacts[other][-3:])
        if random.random() < 0.08:
            other = random.integers(people)
        if one != other:
            contacts[one].append(other)
            contacts[other].append(one)
            rows.append((f"p{one:03}", f"p{other:03}", random.choice(["EMAILED", "MET"]), step * DAY / 7))
    return pd.DataFrame(rows, columns=["source", "target", "type", "time"])


@pytest.fixture(scope="session")
def company(events):
    graph = Graph.from_edges(events)
    number = np.arange(graph.size)
    nodes = graph.nodes.assign(name=[f"Name {n}" for n in number], team=[f"Team {n // 20}" for n in number])
    return Graph.build(nodes, graph.events)


@pytest.fixture(scope="session")
def graph_of():
    def build(pairs, **options):
        columns = ["source", "target", "weight"][: len(pairs[0])]
        return Graph.from_edges(pd.DataFrame(pairs, columns=columns), **options)

    return build
