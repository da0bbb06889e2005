"""Why a value is predicted: the node's neighbours, and its most telling trait, in plain words."""

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.classifiers.evidence import contacts, peers, traits
from graphdb_app.algorithms.classifiers.stacking import as_rows
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import entries, ranked
from graphdb_app.base.wording import count, sentence
from graphdb_app.questions.classify.targets import Target

Fact = tuple[Floats, list[str]]
"""For each prediction, how strongly a fact points to its value (0 or less: not at all), and the words."""


FAINT = 0.1
"""A trait is not told that moves a class's share by less, or a number by fewer standard deviations."""


def reasons(aim: Target, method: str, nodes: Ints, said: Floats) -> list[str]:
    """The facts that the method reads and that speak for each predicted value, the stronger first."""
    if not len(said):
        return []
    facts = [_neighbours(aim, nodes, said)] if method != "properties" else []
    facts += [_trait(aim, nodes, said)] if method not in ("neighbours", "embedding") else []
    force = np.column_stack([each for each, _ in facts])
    order = np.argsort(-force, axis=1, kind="stable")
    known = aim.values[~np.isnan(aim.values)]
    unusual = said != _shares(aim).argmax() if aim.classes else np.abs(said - known.mean()) > known.std() / 10
    placed = unusual & aim.graph.connected[nodes] & (method not in ("neighbours", "properties"))
    usual = "the commonest" if aim.classes else "near the usual"
    return [
        sentence([facts[at][1][row] for at in order[row] if force[row, at] > force[row].max() / 3 > 0])
        or (
            f"its place in the network is like that of others with this {aim.name}"
            if placed[row]
            else f"nothing stands out, so this is {usual} {aim.name}"
        )
        for row in range(len(said))
    ]


def _shares(aim: Target) -> Floats:
    """Of the known nodes, in each class."""
    return np.asarray(as_rows(aim.known(aim.values)).sum(axis=0) / (~np.isnan(aim.values)).sum())


def _totals(aim: Target, groups: sparse.csr_array) -> tuple[sparse.csr_array, Floats]:
    """For each group of nodes, its count of each class or the sum of its values; and how many are known."""
    matrix = (
        as_rows(aim.known(aim.values))
        if aim.classes
        else sparse.csr_array(np.nan_to_num(aim.values)[:, None])
    )
    return sparse.csr_array(groups @ matrix), groups @ ~np.isnan(aim.values) * 1.0


def _force(aim: Target, said: Floats, sums: Floats, sizes: Floats) -> Floats:
    """How far a group's mean lies from everyone's towards what was said, less so for a small group."""
    known = aim.values[~np.isnan(aim.values)]
    usual = _shares(aim)[said.astype(int)] if aim.classes else known.mean()
    return np.asarray((sums - sizes * usual) / (sizes + 3) * (1 if aim.classes else np.sign(said - usual)))


def _claim(aim: Target, said: float, total: float, size: float, group: str) -> str:
    if aim.classes:
        return (
            f"{total:,.0f} of {group} {'has' if total == 1 else 'have'} {aim.name} {aim.classes[int(said)]}"
        )
    typical = aim.numbers(np.array(total / max(size, 1)))
    return f"the typical {aim.name} of {group} is {typical:,.{0 if abs(typical) >= 100 else 1}f}"


def _column(aim: Target, said: Floats) -> Ints:
    return said.astype(np.int64) if aim.classes else np.zeros(len(said), np.int64)


def _neighbours(aim: Target, nodes: Ints, said: Floats) -> Fact:
    totals, sizes = _totals(aim, contacts(aim.graph)[nodes].sign())
    sums = entries(totals, np.arange(len(said)), _column(aim, said))
    words = [
        _claim(aim, value, total, size, count(size, "known neighbour"))
        for value, total, size in zip(said, sums, sizes, strict=True)
    ]
    return _force(aim, said, sums, sizes), words


def _trait(aim: Target, nodes: Ints, said: Floats) -> Fact:
    found = traits(aim.graph, peers(aim.graph, ~np.isnan(aim.values)))
    totals, sizes = _totals(aim, sparse.csr_array(found.held.T))
    rows, held = found.held[nodes].nonzero()
    sums = totals.toarray()[held, _column(aim, said)[rows]]
    forces = sparse.csr_array(
        (_force(aim, said[rows], sums, sizes[held]), (rows, held)), (len(said), len(sizes))
    )
    rows, held, strongest, _ = ranked(forces, 1)
    force, words = np.zeros(len(said)), [""] * len(said)
    force[rows] = strongest * (strongest > FAINT * (1 if aim.classes else np.nanstd(aim.values)))
    for row, trait, total in zip(rows, held, entries(totals, held, _column(aim, said)[rows]), strict=True):
        group = f"{count(sizes[trait], 'other')} with {found.names[trait]}"
        words[row] = _claim(aim, said[row], total, sizes[trait], group)
    return force, words
