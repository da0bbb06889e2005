"""A graph as distinct typed ties, which Decagon learns from and is tested on. This file needs no torch."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.algorithms.links.history import History, fading
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.graph.core import Graph, pair_keys

NEGATIVE = "NEGATIVE"
"""The adverse type that `read_signs` gives to events of negative weight."""


def type_named(graph: Graph, name: str) -> str:
    """The type as the graph spells it."""
    known = list(graph.events["type"][(graph.source != graph.target) & (graph.weight != 0)].unique())
    for type in sorted(known, key=lambda type: type != name):
        if type.casefold() == name.strip().casefold():
            return str(type)
    raise Unanswerable(
        f"{unknown('relationship type', name, known)} It takes ties of a type to learn it from."
    )


def read_signs(graph: Graph, wanted: bool) -> Graph:
    """With each negative event as one of the type `NEGATIVE` and the opposite weight, if that is `wanted`."""
    if wanted and not graph.weighted:
        raise InputError("--signed reads the weights that --unweighted ignores. Give one of them.")
    negative = graph.weight < 0
    if wanted and negative.any():
        types = graph.events["type"].astype("str").mask(negative, NEGATIVE).astype("category")
        graph = replace(graph, events=graph.events.assign(type=types, weight=np.abs(graph.weight)))
    try:
        if graph.weighted:
            graph.check_weights()
    except InputError as error:
        hint = f" With --signed, a negative one is an adverse tie of the type {NEGATIVE}."
        raise InputError(f"{error}{hint if (graph.weight < 0).any() else ''}") from None
    return graph


@dataclass(frozen=True, eq=False)
class Triples:
    """A triple is a source, a relation and a target. Undirected, its source is the node that sorts first.

    A relation is a type between two labels, read one way: PART_OF from tasks to projects. Each has an inverse,
    which is itself when it joins like with like in an undirected graph.
    """

    relations: pd.DataFrame
    """`type`, `near` and `far` (labels), `inverse`, and `forward`: whether triples are written with it."""
    labels: pd.Categorical
    """Of the nodes."""
    relation: Ints
    source: Ints
    target: Ints
    of_event: Ints
    """The triple of each event; -1 for a loop or a weight of zero."""

    @classmethod
    def of(cls, graph: Graph) -> "Triples":
        real = (graph.source != graph.target) & (graph.weight != 0)
        source, target = graph.source[real].astype(np.int64), graph.target[real].astype(np.int64)
        if not graph.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        labels, types = pd.Categorical(graph.nodes["label"]), graph.events["type"].cat
        shape = len(types.categories), *[len(labels.categories)] * 2
        codes = np.asarray(types.codes)[real], labels.codes[source], labels.codes[target]
        relation, kinds = pd.factorize(np.ravel_multi_index(codes, shape), sort=True)
        type, near, far = np.unravel_index(kinds, shape)
        keys, found = np.unique((relation * graph.size + source) * graph.size + target, return_inverse=True)
        of_event = np.full(len(real), -1)
        of_event[real] = found
        forward = pd.DataFrame(
            {"type": types.categories[type], "near": labels.categories[near], "far": labels.categories[far]}
        )
        turns = np.flatnonzero((near != far) | graph.directed)
        inverse = np.arange(len(forward))
        inverse[turns] = len(forward) + np.arange(len(turns))
        backward = forward.iloc[turns].rename(columns={"near": "far", "far": "near"})
        relations = pd.concat(
            [forward.assign(inverse=inverse, forward=True), backward.assign(inverse=turns, forward=False)],
            ignore_index=True,
        )
        relation, source, target = np.unravel_index(keys, (max(len(forward), 1), graph.size, graph.size))
        return cls(relations, labels, relation, source, target, of_event)

    def __len__(self) -> int:
        return len(self.relation)

    @cached_property
    def both_ways(self) -> tuple[Ints, Ints, Ints]:
        """Relation, near end and far end: of every triple, and then of every triple read backwards."""
        inverse = self.relations["inverse"].to_numpy()[self.relation]
        ends = np.append(self.source, self.target), np.append(self.target, self.source)
        return np.append(self.relation, inverse), *ends

    @cached_property
    def types(self) -> pd.Categorical:
        """Of each triple."""
        return pd.Categorical(self.relations["type"])[self.relation]

    @cached_property
    def bond(self) -> Ints:
        """A number that a triple shares only with its mirror image: the same type and ends, the other way.

        Either gives the other away, so they are hidden together.
        """
        pair, pairs = pd.factorize(pair_keys(self.source, self.target, directed=False))
        return np.asarray(pd.factorize(self.types.codes.astype(np.int64) * len(pairs) + pair)[0])

    def holds(self, relation: Ints, source: Ints, target: Ints) -> Bools:
        """Which of these, written as triples are, are among them."""
        keys, wanted = self._keys, self._key(relation, source, target)
        return np.asarray(keys[np.searchsorted(keys, wanted).clip(max=len(keys) - 1)] == wanted)

    def least(self, values: Floats) -> Floats:
        """The least of each triple's values, given one for each event that has a triple."""
        least = np.full(len(self), np.inf)
        np.minimum.at(least, self.of_event[self.of_event >= 0], values)
        return least

    def strength_and_age(self, graph: Graph, half_life: float) -> tuple[Floats, Floats]:
        """The weight of each triple's events, fading with their age; and the age of its first one."""
        history = History(graph)
        if graph.weighted:
            amounts = history.amount * fading(history.age, half_life)
            strength: Any = np.bincount(self.of_event[self.of_event >= 0], amounts, len(self))
        else:
            strength = fading(self.least(history.age), half_life)
        return np.asarray(strength, float), -self.least(-history.age)

    @cached_property
    def _keys(self) -> Ints:
        return self._key(self.relation, self.source, self.target)

    def _key(self, relation: Ints, source: Ints, target: Ints) -> Ints:
        return (relation * len(self.labels) + source) * len(self.labels) + target
