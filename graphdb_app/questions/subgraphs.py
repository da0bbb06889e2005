"""Each project's or team's subgraph as a whole: which class it falls in, and a vector for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, get_args

import numpy as np
import pandas as pd

from graphdb_app.algorithms.embeddings.validation import without_answers
from graphdb_app.algorithms.neural import ENCODERS, runtime
from graphdb_app.algorithms.neural.options import not_for
from graphdb_app.algorithms.neural.whole_graphs import Collection, Options, Readout
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.methods import checked, with_options
from graphdb_app.base.models import remembered
from graphdb_app.base.wording import count, listing
from graphdb_app.catalogue.subgraphs import EvaluateSubgraphs, SubgraphsClassify, SubgraphsEmbed
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation import subgraphs as testing
from graphdb_app.evaluation.classify import HeldOut, calibration, class_measures
from graphdb_app.facts.core import Facts
from graphdb_app.facts.groups import Groups, spelled
from graphdb_app.graph.core import Graph
from graphdb_app.questions import checks
from graphdb_app.questions.answer import Answer, NodeValues, NodeVectors, best
from graphdb_app.questions.classify.answer import FEW
from graphdb_app.questions.classify.targets import target_of

FEWEST = 4
"""With fewer known, some fold would have nothing to train on or to choose its epoch by."""


def subgraphs_classify(facts: Facts, asked: SubgraphsClassify) -> Answer:
    """A class for each group, those without one first. `known` gives classes by id or name, in place of the graph's."""
    target = asked.target
    options, groups = (
        _options(asked.method, asked.readout, asked.settings),
        Groups.find(_discreet(facts.graph, target), asked.of),
    )
    target, names, classes = _classes(groups, target, asked.known)
    graphs, is_known = groups.collection(target), classes >= 0
    said, backtest = _compared(graphs, classes, [options], asked.folds, asked.seed)
    what = f"Share guessed right of the {count(is_known.sum(), 'known subgraph')}, each by a model that never saw it"
    details = {
        "known": int(is_known.sum()),
        "backtest": checks.reported(checks.packed(backtest), "accuracy", what),
    }
    said = calibration(HeldOut(classes[is_known], said[is_known]))(said)
    rows = groups.table[["id", "name"]].assign(
        value=names[said.argmax(axis=1)],
        probability=said.max(axis=1),
        known=names.take(classes, allow_fill=True),
        nodes=graphs.sizes,
    )
    name, holders = asked.property or f"predicted_{groups.of.lower()}_{target}", groups.holders()
    stored = holders.join(rows[["value", "probability"]].set_axis([name, f"{name}_probability"], axis=1))
    shown = pd.concat(
        [best(rows[part], 0, "probability") for part in (~is_known, is_known)], ignore_index=True
    )
    if 0 < asked.top < len(rows):
        notes.note(f"Showing {asked.top:,} of {len(rows):,}; --top 0 gives them all.")
    return Answer(shown[: asked.top or None], (NodeValues(stored.reset_index(drop=True)),), details)


def evaluate_subgraphs(facts: Facts, asked: EvaluateSubgraphs) -> pd.DataFrame:
    """Each method with each read-out, and the baselines, on the same folds."""
    target = asked.target
    chosen = [
        _options(*each, asked.settings)
        for each in product(asked.methods or ["gin"], asked.readouts or ["sum"])
    ]
    groups = Groups.find(_discreet(facts.graph, target), asked.of)
    target, _, classes = _classes(groups, target, asked.known)
    return _compared(groups.collection(target), classes, chosen, asked.folds, asked.seed)[1]


def subgraphs_embed(facts: Facts, asked: SubgraphsEmbed) -> Answer:
    """Rows of `id`, `label`, `v0`, `v1`, ... Groups of like members, tied in like ways, lie close together."""
    options, groups = (
        _options(asked.method, asked.readout, asked.settings),
        Groups.find(facts.graph, asked.of),
    )
    graphs = groups.collection()
    graphs.require_memory(options)
    from graphdb_app.algorithms.neural.whole_graphs_training import vectors

    found, holders = vectors(graphs, asked.dim, options, asked.seed), groups.holders()
    rows = groups.table[["id", "label"]].join(
        pd.DataFrame(found, columns=[f"v{k}" for k in range(asked.dim)])
    )
    name = asked.property or f"{groups.of.lower()}_embedding"
    return Answer(rows, (NodeVectors(name, holders.reset_index(drop=True), found[holders.index]),))


def _options(method: str, readout: str, settings: Mapping[str, Any] | None) -> Options:
    if method not in ENCODERS:
        raise unknown("method", method, ENCODERS)
    if readout not in get_args(Readout):
        raise unknown("read-out", readout, get_args(Readout))
    runtime.require()
    make = with_options(
        lambda options: options, Options, {*not_for(method), "readout"}, encoder=method, readout=readout
    )
    options: Options = make(**checked(make, settings or {}, method))
    return options


def _discreet(graph: Graph, target: str) -> Graph:
    """Without the ties that restate the target, which would bring the answer into the subgraph as a member."""
    name = spelled(target, graph.nodes.columns)
    return replace(graph, events=without_answers(graph, name).events) if name else graph


def _classes(groups: Groups, target: str, known: Mapping[str, str] | None) -> tuple[str, Any, Ints]:
    """The target as it is spelled, the names of its classes, and each group's class or -1."""
    values = groups.values(target) if known is None else _given(groups, known).rename(target)
    if values.name == "label":
        raise InputError(
            "`label` is what kind of node it is. A column of that name is the property `label_`."
        )
    nodes = groups.table[["id", "label", "name"]].assign(**{str(values.name): values})
    aim = target_of(Graph(nodes, groups.graph.events[:0]), str(values.name), "category")
    classes = np.nan_to_num(aim.values, nan=-1).astype(np.int64)
    if (total := int((classes >= 0).sum())) < FEWEST:
        raise Unanswerable(
            f"{aim.name} is known for {count(total, 'subgraph')}, and it takes at least {FEWEST}."
        )
    if total < FEW:
        notes.warn(f"{aim.name} is known for only {total} subgraphs, so these are rough guesses.")
    return aim.name, pd.array(aim.classes, "str"), classes


def _given(groups: Groups, known: Mapping[str, str]) -> pd.Series:
    """By exact id, or else by id or name in any case."""
    table, values = groups.table, pd.Series(known, dtype="str")
    loose = pd.concat([table["id"], table["name"]]).str.casefold().reset_index(name="key").drop_duplicates()
    loose = loose.drop_duplicates("key", keep=False).set_index("key")["index"]
    exact = pd.Index(table["id"]).get_indexer(values.index)
    rows = np.where(
        exact >= 0, exact, loose.reindex(values.index.astype("str").str.casefold(), fill_value=-1)
    )
    if len(strangers := values.index[rows < 0]):
        notes.warn(f"These have a known value but are no {groups.of} with members: {listing(strangers)}.")
    return values[rows >= 0].set_axis(rows[rows >= 0]).groupby(level=0).agg(list).reindex(table.index)


def _compared(
    graphs: Collection, classes: Ints, chosen: Sequence[Options], folds: int, seed: int
) -> tuple[Floats, pd.DataFrame]:
    """What the first of the networks says of every graph, and how all did on the known ones."""
    rounds, known = testing.folds(classes, folds, seed), classes >= 0

    def validated(options: Options) -> Floats:
        graphs.require_memory(options)
        inputs = graphs.union.digest, graphs.sizes.tobytes(), classes.tobytes(), options, folds, seed
        run = partial(testing.cross_validated, partial(testing.network, options), graphs, classes, rounds)
        return remembered("subgraphs", inputs, lambda: {"said": run()})["said"]

    said = {f"{options.encoder} {options.readout}": validated(options) for options in chosen}
    said |= {
        name: testing.cross_validated(each, graphs, classes, rounds)
        for name, each in testing.BASELINES.items()
    }
    results = {name: class_measures(HeldOut(classes[known], each[known])) for name, each in said.items()}
    return next(iter(said.values())), metrics.summary(results, seed)
