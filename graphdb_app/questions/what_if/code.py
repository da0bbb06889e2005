"""The code's part in `what-if`: the areas that a departure exposes, and the pairings that raise a bus factor."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, keep_columns, largest_first, row
from graphdb_app.base.wording import listing, percent, sentence
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.cover import Cover
from graphdb_app.questions.what_if.fewest import fewest

FIRST_FILES = 3
FEW_PAIRINGS, MOST_PAIRINGS = 3, 6
"""More than a few are proposed only if a few would not raise the bus factor."""


def exposed_areas(
    org: Organisation, leaving: Bools, candidates: Bools
) -> Iterator[tuple[int, Ints, int, str]]:
    """The node, leavers, successor (or -1) and reason of each area, the busiest first.

    An area is exposed if all its holders leave, or if over half of what is known of it here goes.
    """
    areas, knowledge = org.areas, org.knowledge
    theirs = np.flatnonzero(counts(keep_columns(areas.known, leaving)))
    known, holders = areas.known[theirs], areas.holders(org.here, theirs)
    share = _share(known, leaving, org.here)
    going = counts(keep_columns(holders, leaving))
    exposed = np.flatnonzero((going > 0) & ((going == counts(holders)) | (share > 0.5)))
    if not len(exposed):
        return
    cover = Cover(areas, candidates, theirs[exposed])
    for at in exposed[np.argsort(-areas.churn[theirs[exposed]].round(12), kind="stable")]:
        area, leavers = theirs[at], largest_first(holders, at)
        leavers, staying = leavers[leaving[leavers]], leavers[~leaving[leavers]]
        files = row(areas.members, area)
        # What changes often and only the leavers know is the first to be missed.
        urgency = (knowledge.churn[files] * _share(knowledge.by_file[files], leaving, org.here)).round(12)
        first = np.argsort(-urgency, kind="stable")[:FIRST_FILES]
        heir = cover.best(area, leavers, or_anyone=True)
        clauses = [
            f"{percent(share[at])} of what is known of it here would go, leaving {org.named(staying)}"
            if len(staying)
            else f"known only to {org.named(leavers)}",
            f"{org.names[leavers[0]]} {cover.told(area, leavers[0])}",
            f"{org.names[heir]} {cover.told(area, heir)}"
            if heir >= 0
            else "nobody who stays works on that code",
            f"hand over first: {listing(knowledge.files.paths[files[first[urgency[first] > 0]]])}",
        ]
        yield areas.first_file[area], leavers, heir, sentence(clauses)


def _share(known: sparse.csr_array, leaving: Bools, here: Bools) -> Floats:
    """For each row, how much of what is known here would go."""
    return np.asarray(
        keep_columns(known, leaving).sum(axis=1) / (keep_columns(known, here).sum(axis=1) + 1e-300)
    )


def pairings(org: Organisation, cover: Cover, person: Ints, part: Ints, parts: Ints, weight: Floats) -> str:
    """Each time, someone else learns the heaviest area that the key people would take with them.

    `person` and `part` list who holds which of the `parts`.
    """
    area_of, key = org.areas.of_file[parts], fewest(person, part, weight)
    open_to_pairing, factors = (area_of >= 0) & (weight > 0), [len(key)]
    pairs: list[str] = []
    while len(pairs) < MOST_PAIRINGS:
        lost = open_to_pairing & (np.bincount(part[~np.isin(person, key)], minlength=len(parts)) == 0)
        if not lost.any():
            break
        chosen = int(np.argmax(weight.round(12) * lost))
        if (learner := cover.best(area_of[chosen], key, or_anyone=True)) < 0:
            break
        teacher = next(each for each in largest_first(org.areas.known, area_of[chosen]) if org.here[each])
        pairs.append(f"{org.names[learner]} with {org.names[teacher]} on {org.local_names[parts[chosen]]}")
        person, part, open_to_pairing[chosen] = np.append(person, learner), np.append(part, chosen), False
        key = fewest(person, part, weight)
        factors.append(len(key))
    goal = max(factors[0] + 1, *factors[: FEW_PAIRINGS + 1])
    if needed := next((at for at, factor in enumerate(factors) if factor >= goal), 0):
        return f"pair {listing(pairs[:needed], needed)}: {factors[0]} → {factors[needed]}"
    return f"no few pairings would raise it, but begin with {pairs[0]}" if pairs else ""
