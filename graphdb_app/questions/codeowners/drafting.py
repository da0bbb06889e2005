"""A CODEOWNERS file from who knows each area now."""

import re

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import largest_first
from graphdb_app.base.wording import listing
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.cover import Cover
from graphdb_app.graph.lookup import find
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.codeowners.rules import pattern_for

ROOT = "./"
OWNERS = 2
"""With one, nobody could approve the owner's own changes."""


def project_of(facts: Facts, name: str | None) -> str:
    files = facts.knowledge.files
    if not len(projects := np.unique(files.project_ids[files.living])):
        raise Unanswerable("No code is loaded. Run `graphdb-app load PATH` on a git repository.")
    project = (
        projects[0] if name is None else facts.graph.nodes["id"].iloc[find(facts.graph, name, "Project")]
    )
    if (name is None and len(projects) > 1) or project not in projects:
        raise InputError(f"Give --project, as one of {listing(projects, 10)}.")
    if why := facts.knowledge.too_little.get(project):
        raise Unanswerable(why)
    return str(project)


def areas_of(facts: Facts, project: str) -> Areas:
    files = facts.knowledge.files
    return Areas.cut(facts.knowledge, np.flatnonzero(files.living & (files.project_ids == project)))


def handles(facts: Facts, project: str) -> pd.Series:
    """By node: how CODEOWNERS names them. The logins on record are GitHub's, so other hosts get the address."""
    known = facts.graph.nodes.reindex(columns=["login", "email"]).astype("str")
    login = known["login"].where(known["login"].str.fullmatch(r"[\w.-]+") & project.startswith("github"))
    return ("@" + login).fillna(known["email"].where(known["email"].str.fullmatch(r"[^\s#@]+@[^\s#@]+")))


def draft(facts: Facts, project: str) -> Answer:
    """A rule for each area, the widest first, since the last that matches wins."""
    areas, here, named = areas_of(facts, project), facts.organisation().here, handles(facts, project)
    names, reachable = facts.graph.nodes["name"].to_numpy(object), here & named.notna().to_numpy()
    holders, cover, rows = areas.holders(here), Cover(areas, reachable), []
    if len(unnamed := np.flatnonzero(~reachable & (holders.sum(axis=0) > 0))):
        notes.warn(f"Left out, for lack of a login or an address: {listing(names[unnamed])}.")

    def owners_of(area: int) -> Ints:
        holding = largest_first(holders, area)
        owners = holding[reachable[holding]][:OWNERS]
        second = cover.best(area, owners) if len(owners) < OWNERS else -1
        return (
            np.append(owners, second)
            if second >= 0 and (not len(owners) or cover.record.told(area, second))
            else owners
        )

    for area in sorted(range(len(areas)), key=lambda area: (areas.paths[area] != ROOT, areas.paths[area])):
        if len(owners := owners_of(area)):
            orphaned = "orphaned; " * (not len(largest_first(holders, area)))
            reason = orphaned + "; ".join(f"{names[each]} {cover.told(area, each)}" for each in owners)
            path = areas.paths[area]
            rows.append(("*" if path == ROOT else pattern_for(path), " ".join(named[owners]), reason))
    table = pd.DataFrame(rows, columns=["pattern", "owners", "reason"], dtype="str")
    # GitLab reads an @name even in a comment that follows a rule, so each has its own line.
    lines = ("# " + re.sub(r"\s+", " ", why) + f"\n{pattern} {owners}\n" for pattern, owners, why in rows)
    return Answer(table, details={"text": "\n".join(lines)})
