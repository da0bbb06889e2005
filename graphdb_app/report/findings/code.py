"""Folders that nobody who is here knows, and those that one person does."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import counts
from graphdb_app.base.wording import count, listing, percent
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.ownership.record import YEAR
from graphdb_app.report.findings.core import OF_A_KIND, Finding, Nameless, Naming, severity, verb
from graphdb_app.report.folders import Folders
from graphdb_app.report.study import Study
from graphdb_app.report.text import capitalised

NAMED = 3
"""Folders in one finding."""
LEAST_SHARE = 0.04
"""Of a repository's work, for the folders of a finding together."""
NEARLY_ALL = 0.85


def orphaned(study: Study, told: Collection[str]) -> Iterator[Finding]:
    """One for each repository that is not among those `told` of already."""
    folders = study.folders
    wanted = (folders.held == 0) & ~pd.Index(folders.areas.project_ids).isin(told)
    for areas in _grouped(study, wanted, np.zeros(len(folders), int)):
        say, stake, repository = Naming(study.org), _stake(folders, areas), folders.repository(areas[0])
        project = folders.areas.project_ids[areas[0]]
        yield Finding(
            kind="orphaned-code",
            subject=project,
            project=project,
            severity=float(severity(0.45, 0.95, folders.share[areas].sum(), 0.15)),
            headline=f"Nobody who is still here knows {_named(folders, areas)}.",
            stake=stake,
            evidence=evidence(folders, areas, say),
            step=pairings(folders, areas, say),
            people=say.people,
            nameless=Nameless(
                f"Nobody who is still here knows {folders.areas.counted(areas)} of {repository}.",
                stake,
                f"Find an owner for {verb(len(areas), 'it', 'each')}, or retire it.",
            ),
        )


def one_person(study: Study, told: Collection[tuple[str, str]]) -> Iterator[Finding]:
    """One for each repository and person, other than the pairs of ids that were `told` of already."""
    org, folders = study.org, study.folders
    pairs = zip(folders.areas.project_ids, org.ids[folders.owner], strict=True)
    wanted = (folders.held == 1) & np.array([pair not in told for pair in pairs], bool)
    # A page about groups must not even say which folders rest on the same person.
    for areas in _grouped(study, wanted, folders.owner * (not study.groups_only)):
        say, stake, owner = Naming(org), _stake(folders, areas), folders.owner[areas[0]]
        yield Finding(
            kind="one-person-code",
            subject=org.ids[owner],
            project=folders.areas.project_ids[areas[0]],
            severity=float(severity(0.3, 0.8, folders.share[areas].sum(), 0.2)),
            headline=f"Only {say(owner)} knows {_named(folders, areas)}."
            if folders.owners_part[areas].min() >= NEARLY_ALL
            else f"{say(owner)} has most of the knowledge of {_named(folders, areas)}.",
            stake=stake,
            evidence=evidence(folders, areas, say),
            step=pairings(folders, areas, say),
            people=say.people,
            nameless=Nameless(
                f"In {folders.repository(areas[0])}, {folders.areas.counted(areas)} "
                f"{verb(len(areas), 'rests', 'each rest')} on one person.",
                stake,
                "Have a second person make or review the next changes there.",
            ),
        )


def held_only_by(folders: Folders, project: int, people: Ints) -> Ints:
    """The project's folders that nobody else knows, the largest first."""
    others = np.ones(folders.org.graph.size)
    others[people] = 0
    theirs = (folders.areas.project == project) & (folders.held > 0) & (folders.holders @ others == 0)
    return _largest_first(folders, np.flatnonzero(theirs))


def evidence(folders: Folders, areas: Ints, say: Naming) -> tuple[str, ...]:
    lines = []
    for area in areas[:NAMED]:
        who = folders.knower[area]
        absence = "" if folders.held[area] else f", and {say.absence(who)}"
        lines.append(f"In {folders.path(area)}, {say(who)} {folders.told(area, who)}{absence}.")
    return tuple(lines)


def pairings(folders: Folders, areas: Ints, say: Naming, barred: Ints | None = None) -> str:
    """Who should learn which of the first folders, and what the first of them has done there."""
    learners: dict[int, list[int]] = {}
    for area in areas[:NAMED]:
        if (learner := folders.learner(area, barred)) >= 0:
            learners.setdefault(learner, []).append(area)
    first, knower = areas[0], folders.knower[areas[0]]
    if not learners:
        teacher = f" from {say(knower)}" if folders.held[first] else ""
        return f"Bring in someone to learn {folders.path(first)}{teacher}: nobody else commits regularly."
    paths = {learner: listing(map(folders.path, own)) for learner, own in learners.items()}
    if folders.held[first]:
        asked = "Pair " + "; ".join(
            f"{say(each)} with {say(np.unique(folders.owner[own]))} on {paths[each]}"
            for each, own in learners.items()
        )
    else:
        asked = "Ask " + "; ".join(f"{say(each)} to take over {paths[each]}" for each in learners)
    learner, (area, *_) = next(iter(learners.items()))
    where = f"As for {folders.path(area)}, " * (len(areas) > 1)
    return f"{asked}. {where}{say(learner)} {folders.told(area, learner)}."


def _grouped(study: Study, wanted: Bools, within: Ints) -> list[Ints]:
    """The folders at risk among those wanted, by repository and `within` that. The largest groups come first."""
    folders, projects = study.folders, study.projects
    if not len(folders):
        return []
    wanted = wanted & folders.at_risk
    if study.groups_only:
        wanted &= np.isin(folders.areas.project, projects.index[projects["size"] >= study.smallest])
    areas = _largest_first(folders, np.flatnonzero(wanted))
    grouped = pd.Series(areas).groupby([folders.areas.project_ids[areas], within[areas]])
    groups = [own.to_numpy() for _, own in grouped if folders.share[own].sum() >= LEAST_SHARE]
    return sorted(groups, key=lambda own: -folders.share[own].sum().round(9))[:OF_A_KIND]


def _largest_first(folders: Folders, areas: Ints) -> Ints:
    return areas[np.argsort(-folders.share[areas].round(9), kind="stable")]


def _named(folders: Folders, areas: Ints) -> str:
    first = listing(map(folders.path, areas)) if len(areas) < 3 else folders.areas.counted(areas)
    return f"{first} in {folders.repository(areas[0])}"


def _stake(folders: Folders, areas: Ints) -> str:
    org, commits = folders.org, np.unique(folders.commits[areas].indices)
    files, noun = counts(folders.areas.members)[areas].sum(), noun_for(org.graph, commits)
    stake = (
        f"that is {count(files, 'file')} and {percent(folders.share[areas].sum())} of the work on the code"
    )
    if org.recency.dated:
        recent = (org.finished_at[commits] >= org.recency.now - YEAR).sum()
        stake += f", with {count(recent, noun) if recent else f'no {noun}'} in the last year"
    return capitalised(stake) + "."
