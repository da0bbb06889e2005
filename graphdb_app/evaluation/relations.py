"""How well Decagon would have told which type of tie forms: the paper's measures, for each type."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.links import METHODS, TYPED
from graphdb_app.algorithms.links.adverse import hostile
from graphdb_app.algorithms.links.decagon import Scorer
from graphdb_app.algorithms.links.pairs import Predictor, from_rows, ties
from graphdb_app.algorithms.links.splits import strangers, time_when
from graphdb_app.algorithms.neural.relational import NEGATIVE, Triples, read_signs, type_named
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints, pooled
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.times import Moment, day, to_seconds
from graphdb_app.catalogue.links import EvaluateLinks
from graphdb_app.errors import Unanswerable
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.grid import Variant, variants
from graphdb_app.evaluation.links import HIDDEN, MET, check_split, scores_of
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph, pair_keys
from graphdb_app.graph.lookup import Names

FEWEST, MOST = 10, 5000
"""A type that was not asked for by name is left out with fewer ties to find; of more, a sample is taken."""
MEAN, SIGN = "mean of types", "adverse or not"
"""In the place of a type: the mean of all that were tested, and the test of which new ties are adverse."""

Score = Callable[[Ints, Ints], Floats]
Marks = dict[tuple[str, str], dict[str, Floats]]
"""By relation and method, and then by metric."""


@dataclass(frozen=True)
class TypedSplit:
    before: Graph
    triples: Triples
    """Of the whole graph."""
    tested: Bools
    """The triples that `before` lacks either way, between nodes that it knows."""
    time: float | None


def evaluate_relations(facts: Facts, asked: EvaluateLinks) -> pd.DataFrame:
    """`method,metric,value,low,high,relation`: each type's new ties, against as many pairs that never had one."""
    graph, adverse, seed = facts.graph, facts.adverse, asked.seed
    graph, adverse = read_signs(graph, asked.signed), [*adverse, *[NEGATIVE] * asked.signed]
    wanted = [type_named(graph, name) for name in asked.relations]
    ours = variants(METHODS, [TYPED], asked.settings)
    check_split(graph, asked.cut, asked.hide)
    first = typed_split(graph, asked.cut, asked.hide, seed)
    when = "hidden at random" if first.time is None else f"that began after {day(first.time)}"
    notes.note(tested_on := f"Typed ties to find: {first.tested.sum():,} {when}, between known nodes.")
    counts = pd.Series(first.triples.types[first.tested], dtype="str").value_counts().sort_index()
    if untested := [name for name in wanted if name not in counts.index]:
        raise Unanswerable(f"No {untested[0]} tie is among those to find. Try another --cut, or --hide 0.2.")
    types = wanted or list(counts.index[counts >= min(FEWEST, counts.max())])
    if not wanted and len(types) < len(counts):
        notes.note(f"Types with under {FEWEST} ties to find are left out: {len(counts) - len(types):,}.")

    def turn(its_seed: int) -> Marks:
        anew = its_seed != seed and first.time is None  # a split by time takes no seed
        split = typed_split(graph, asked.cut, asked.hide, its_seed) if anew else first
        return _turn(graph, split, types, adverse, ours, its_seed)

    turns = list(cluster_map(turn, range(seed, seed + asked.repeats), map))
    results: dict[str, dict[str, dict[str, Floats]]] = {}
    for relation, method in dict.fromkeys(key for marks in turns for key in marks):
        parts = (marks.get((relation, method), {}) for marks in turns)
        results.setdefault(relation, {})[method] = pooled(parts)
    if not results:
        raise Unanswerable("There is nothing to test against: every pair has a tie of each type.")
    tables = [metrics.summary(found, seed).assign(relation=name) for name, found in results.items()]
    table = pd.concat(tables, ignore_index=True)
    table.attrs = {"tested_on": tested_on, "repeats": asked.repeats, "seed": seed}
    return table


def typed_split(graph: Graph, cut: Moment | None, hide: float | None, seed: int) -> TypedSplit:
    """As the ordinary backtest splits, but a pair's first tie of each type, either way, counts as new."""
    triples = Triples.of(graph)
    bond, bonds = triples.bond, triples.bond.max(initial=-1) + 1

    def split(before: Graph, later: Bools, time: float | None) -> TypedSplit:
        known = before.connected[triples.source] & before.connected[triples.target]
        return TypedSplit(before, triples, later & known, time)

    if hide is None:
        began = triples.least(np.nan_to_num(graph.time[triples.of_event >= 0], nan=-np.inf))
        met = pd.Series(began).groupby(bond).min().to_numpy()
        time = (
            time_when(np.sort(met[met > -np.inf]), MET) if cut is None else to_seconds(cut, end_of_day=True)
        )
        if time is not None and (found := split(graph.until(time), met[bond] > time, time)).tested.any():
            return found
        if cut is not None:
            raise Unanswerable(
                f"No tie between nodes known by {cut} began after it. The graph has {graph.summary()}."
            )
    hidden = np.random.default_rng(seed).permutation(bonds)[bond] < round((hide or HIDDEN) * bonds)
    found = split(graph.with_events(~np.append(hidden, False)[triples.of_event]), hidden, None)
    if not found.tested.any():
        raise Unanswerable("There is nothing to test on: the graph has too few ties to hide some.")
    return found


def _turn(
    graph: Graph, split: TypedSplit, types: list[str], adverse: Names, ours: list[Variant], seed: int
) -> Marks:
    before, random = split.before, np.random.default_rng(seed)
    scorers = {each.name: METHODS.bind(TYPED, each.settings, seed=seed)(before).scorer for each in ours}
    type_blind, marks = partial(_pairwise, METHODS.bind("adamic-adar")(before), before.size), Marks()
    for type in types:
        source, target, truth = _examples(split, type, random)
        if truth.any() and not truth.all():
            contenders: dict[str, Score] = {
                **{name: partial(scorer.scores, types=[type]) for name, scorer in scorers.items()},
                "adamic-adar": type_blind,
                "typed-degrees": partial(_typed_degrees, before, type),
            }
            for name, score in contenders.items():
                marks[type, name] = metrics.separation(score(source, target), truth)
    if len({type for type, _ in marks}) > 1:
        for name in contenders:
            theirs = [found for (_, method), found in marks.items() if method == name]
            marks[MEAN, name] = {key: np.array([found[key].mean() for found in theirs]) for key in theirs[0]}
    return marks | dict(_signs(split, graph, adverse, scorers))


def _examples(split: TypedSplit, type: str, random: np.random.Generator) -> tuple[Ints, Ints, Bools]:
    """New ties of the type, and as many pairs of known nodes with the same labels and none either way; shuffled."""
    triples, known, size = split.triples, split.before.connected, split.before.size
    new = random.permutation(np.flatnonzero(split.tested & (triples.types == type)))[:MOST]
    sources, targets = [triples.source[new]], [triples.target[new]]
    ends = triples.source[triples.types == type], triples.target[triples.types == type]
    one_way = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(size, size))
    taken = one_way + one_way.T
    for number, count in zip(*np.unique(triples.relation[new], return_counts=True), strict=True):
        one, other = (
            np.flatnonzero(known & (triples.labels == triples.relations[end][number]))
            for end in ("near", "far")
        )
        apart = strangers(one, other, taken[one], count, random)
        sources.append(one[row_numbers(apart)])
        targets.append(apart.indices)
    order = random.permutation(sum(map(len, sources)))
    return np.concatenate(sources)[order], np.concatenate(targets)[order], order < len(new)


def sign_examples(split: TypedSplit, adverse: list[str]) -> tuple[Ints, Ints, Bools]:
    """The pairs that gain a tie, among the labels that adverse ties join; and whether they gain an adverse one."""
    triples = split.triples
    ends = triples.relations.groupby(["near", "far"]).ngroup().to_numpy()[triples.relation]
    bad = triples.types.isin(adverse)
    keys = pair_keys(triples.source, triples.target, True)
    pairs = np.unique(keys[split.tested & np.isin(ends, ends[bad])])
    return pairs >> 32, pairs & 0xFFFFFFFF, np.isin(pairs, keys[split.tested & bad])


def _signs(
    split: TypedSplit, graph: Graph, adverse: Names, scorers: Mapping[str, Scorer]
) -> Iterator[tuple[tuple[str, str], dict[str, Floats]]]:
    bad_types = list(graph.events["type"][hostile(graph, adverse)].unique())
    source, target, truth = sign_examples(split, bad_types)
    if not truth.any() or truth.all():
        return
    good_types, before = (
        [name for name in graph.events["type"].unique() if name not in bad_types],
        split.before,
    )
    scores: dict[str, Floats] = {
        name: scorer.scores(source, target, bad_types) - scorer.scores(source, target, good_types)
        for name, scorer in scorers.items()
    }
    tied, bad = ties(before), ties(before.with_events(before.typed(*bad_types)))
    # Structural balance: the friend of a friend and the foe of a foe are friends.
    signs = (tied + tied.T).sign() - 2 * (bad + bad.T).sign()
    scores["balance"] = -_pairwise(from_rows(lambda rows: signs[rows] @ signs), before.size, source, target)
    given, got = ((bad.sum(axis=axis) + bad.nnz / tied.nnz) / (tied.sum(axis=axis) + 1) for axis in (1, 0))
    scores["reputation"] = given[source] + got[target]
    for name, values in scores.items():
        yield (SIGN, name), {"sign-auroc": metrics.share_outranked(values[truth], values[~truth])}


def _typed_degrees(graph: Graph, type: str, source: Ints, target: Ints) -> Floats:
    tied = ties(graph.with_events(graph.typed(type)))
    return np.asarray((1 + tied.sum(axis=1)[source]) * (1 + tied.sum(axis=0)[target]))


def _pairwise(predictor: Predictor, size: int, source: Ints, target: Ints) -> Floats:
    """The predictor's scores of distinct pairs, in their order."""
    sources, row = np.unique(source, return_inverse=True)
    pairs = sparse.csr_array((np.arange(len(row)), (row, target)), shape=(len(sources), size))
    return scores_of(predictor, sources, pairs)[np.argsort(pairs.data)]
