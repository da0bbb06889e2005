"""The fewest people whose departure would leave most of a project's work with nobody who knows it.

This is the truck factor of Avelino, Passos, Hora and Valente (2016), with areas of code and skills in place of
files, each weighted by the recent and open work in it.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts, flipped, keep_rows, row, row_values, shares
from graphdb_app.base.wording import listing, people, percent, sentence
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.cover import Cover
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.what_if.code import pairings
from graphdb_app.questions.what_if.fewest import fewest

WORTH_TELLING = 0.05


def bus_factors(org: Organisation) -> pd.DataFrame:
    """A row for each project that has work or members, the most exposed first."""
    # A part of the work is an area or a skill, known to its holders, or else a task, known to those who have or did it.
    by_skill = org.requires @ counts(org.holders) > 0
    plain = np.flatnonzero(org.tasks & ~by_skill & (counts(org.owners) > 0))
    parts = keep_rows(
        keep_rows(shares(org.requires), by_skill) + org.matrix(plain, plain), org.effort_beside_code
    )
    weights = (org.tasks_in @ parts + org.code_work).sorted_indices()
    knows = flipped(org.holders + keep_rows(org.owners_here, org.tasks & ~by_skill))
    listed = flipped(org.ties("WORKS_ON", (PERSON,), ("Project",)))
    holding = org.code_work @ org.holders
    cover, rows = Cover(org.areas, org.here) if len(org.areas) else None, []
    for project in np.flatnonzero(org.labelled("Project") & (counts(weights) + counts(listed) > 0)).tolist():
        members = np.union1d(row(org.involvement, project), row(holding, project))
        if len(own := row(weights, project)):
            rows.append(
                (project, *_key_people(org, cover, knows, members, own, row_values(weights, project)))
            )
        elif len(members):
            rows.append(
                (project, members, f"{org.named(members)}: all its members, as it has no work to judge by")
            )
        else:
            rows.append((project, members, "all its members have left"))
    return exposed(org, "project", rows)


def _key_people(
    org: Organisation,
    cover: Cover | None,
    knows: sparse.csr_array,
    members: Ints,
    parts: Ints,
    weight: Floats,
) -> tuple[Ints, str]:
    person, part = _among(knows, members, parts)
    if not len(person):
        return person, "nobody who knows its work is still here"
    weight, holders = weight / weight.sum(), np.bincount(part, minlength=len(parts))
    key = fewest(person, part, weight * (holders > 0))
    lost = (holders > 0) & (np.bincount(part[~np.isin(person, key)], minlength=len(parts)) == 0)
    order = np.argsort(-weight.round(12), kind="stable")
    skills = order[~org.tasks[parts[order]]]
    alone, before = skills[holders[skills] == 1][:1], weight[holders == 0].sum()
    named = f" ({listing(org.local_names[parts[skills[lost[skills]]]])})" if lost[skills].any() else ""
    clauses = [
        f"without {org.named(members[key], 5)}, {percent(weight[lost].sum())} of its work would have nobody "
        "who knows it" + named,
        f"another {percent(before)} has nobody already" if before >= WORTH_TELLING else "",
        *(
            f"{org.local_names[parts[each]]} ({percent(weight[each])}) rests on "
            f"{org.named(members[person[part == each]])} alone"
            for each in alone
            if len(key) > 1 and weight[each] >= WORTH_TELLING
        ),
        f"{people(len(members))} on it in all",
        pairings(org, cover, members[person], part, parts, weight * (holders > 0)) if cover else "",
    ]
    return members[key], sentence(clauses)


def exposed(org: Organisation, kind: str, rows: list[tuple[int, Ints, str]]) -> pd.DataFrame:
    """The table for some (node, the people it rests on, reason); the fewest people first."""
    table = [
        (kind, org.ids[node], org.names[node], [*org.ids[key]], len(key), reason)
        for node, key, reason in sorted(rows, key=lambda each: len(each[1]))
    ]
    columns = ["kind", "id", "name", "people", "bus_factor", "reason"]
    return pd.DataFrame(table, columns=columns).astype({"bus_factor": int})


def _among(knows: sparse.csr_array, members: Ints, parts: Ints) -> tuple[Ints, Ints]:
    """Who of the members holds which of the (sorted) parts, as positions in those two."""
    theirs = knows[members]
    part = np.searchsorted(parts, theirs.indices).clip(max=len(parts) - 1)
    wanted = parts[part] == theirs.indices
    return np.repeat(np.arange(len(members)), counts(theirs))[wanted], part[wanted]
