"""The graph without its adverse ties, and the scenes that `team` scores people in."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing.scenes import Staging, Timeline
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.ownership.files import Files
from graphdb_app.facts.presence import present
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON, Graph, pair_keys
from graphdb_app.graph.lookup import Names
from graphdb_app.graph.people import memberships
from graphdb_app.graph.selection import as_people


def is_adverse(graph: Graph, adverse: Names) -> Bools:
    """Which events have a negative weight or one of the types, in any letter case."""
    wanted = {name.casefold() for name in adverse}
    types = [name for name in graph.events["type"].cat.categories if name.casefold() in wanted]
    return graph.typed(*types) | (graph.weight < 0)


def check_adverse(graph: Graph, adverse: Names) -> None:
    """A type may be declared before there is any such tie, so an unknown one is only a doubt."""
    known = graph.once("types", lambda: {name.casefold() for name in graph.events["type"].unique()})
    for name in adverse:
        if name.casefold() not in known:
            notes.warn(f"No relationship has the type {name!r}, which is declared adverse.")


def friendly(graph: Graph, bad: Bools, unweighted: bool = False) -> Graph:
    """Undirected, and with no event at all between two nodes that have a `bad` one."""
    graph = (
        replace(graph, directed=False) if graph.directed else graph
    )  # a copy would lose what is kept with it
    graph = _apart(graph, pair_keys(graph.source[bad], graph.target[bad], directed=False))
    if unweighted:
        return replace(graph, events=graph.events.assign(weight=1.0), weighted=False)
    graph.check_weights()
    return graph


def timeline(graph: Graph, adverse: Names = (), unweighted: bool = False) -> Timeline:
    if not (work := Work(graph)).labelled(PERSON).any():
        raise Unanswerable("The graph has no people. Load a table of people or tasks, or an edge list.")
    check_adverse(graph, adverse)
    return Timeline(
        graph,
        lambda then, is_now: _staging(then, adverse, unweighted, note=is_now),
        (unweighted, *adverse),
        ignored=Files(work).all,  # they would outweigh all else in a walk or an embedding
    )


def quarrels_among(graph: Graph, adverse: Names) -> sparse.csr_array:
    """Person by person, numbered as in a scene: who has an adverse tie, either way."""

    def found() -> sparse.csr_array:
        bad, people = (
            is_adverse(graph, adverse) & (graph.source != graph.target),
            np.flatnonzero(graph.labelled(PERSON)),
        )
        ties = Work(graph).matrix(graph.source[bad], graph.target[bad])[people][:, people]
        return sparse.csr_array(ties + ties.T)

    return graph.once(("quarrels", *adverse), found)


def _staging(graph: Graph, adverse: Names, unweighted: bool, note: bool) -> Staging:
    bad, work = is_adverse(graph, adverse), Work(graph)
    whole, people = friendly(graph, bad, unweighted), np.flatnonzero(work.labelled(PERSON))
    number = np.full(graph.size, -1)
    number[people] = np.arange(len(people))
    source, target = number[graph.source[bad]], number[graph.target[bad]]
    quarrels = pair_keys(source, target, False)[(source >= 0) & (target >= 0)]
    parts = _parts(whole, work)
    declared = work.declared + work.ties("MEMBER_OF", (PERSON,), ("Team",))
    return Staging(
        whole,
        _apart(as_people(whole), quarrels),  # nor does a shared project bring such a pair closer
        # At an earlier cut, someone who has not yet appeared in any record is no candidate.
        (present(work, note=note) & (graph.connected | (graph.as_of is None)))[people],
        parts.assign(person=number[parts["person"]]),
        sparse.csr_array(declared[people]),
        work.recency.weight,
    )


def _parts(graph: Graph, work: Work) -> pd.DataFrame:
    parts = memberships(graph)
    needs = graph.events[graph.typed("REQUIRES") & work.labelled("Skill")[graph.target]]
    needs = needs.groupby(["source", "target"], as_index=False)["time"].min()
    areas = parts.merge(needs.set_axis(["group", "skill", "since"], axis=1), on="group")
    areas = areas.assign(group=areas["skill"], time=np.fmax(areas["time"], areas["since"]))
    projects = parts[work.labelled("Project")[parts["group"].to_numpy(int)]]
    return pd.concat([projects, areas[parts.columns]], ignore_index=True).astype(
        {"person": int, "group": int}
    )


def _pairs(graph: Graph) -> Ints:
    return pair_keys(graph.source, graph.target, directed=False)


def _apart(graph: Graph, pairs: Ints) -> Graph:
    return graph.with_events(~np.isin(_pairs(graph), pairs)) if len(pairs) else graph
