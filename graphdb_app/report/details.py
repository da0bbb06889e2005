"""What the panel tells of a person, a folder or a project, as plain values for the page's scripts."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts, flipped, keep_columns, keep_rows, largest_first, row
from graphdb_app.base.memo import kept
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, listing, people, percent
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.presence import roster
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.what_if.departure import Gap
from graphdb_app.report import sections
from graphdb_app.report.code_map import mapped
from graphdb_app.report.cover import learning, passers_by, running, successors, taking_on, unfinished
from graphdb_app.report.findings.core import Naming
from graphdb_app.report.findings.plans import described
from graphdb_app.report.network import TIES
from graphdb_app.report.study import MOST_ON_MAP, Study
from graphdb_app.report.text import Line, capitalised, of_ties

Entry = dict[str, Any]
"""`key`, `name`, `about`, the further `words` that find it, and `parts`: each a `title`, `lines` and `inline`."""
LISTED, SIMILAR = 5, 3
KNOWN_TO = ("Orphaned", "One person", "Shared")


class Resting(NamedTuple):
    """Something that rests on a person. Its cover is either told in the line or still to be found for the gap."""

    line: Line
    gap: Gap | None = None


def describe(study: Study, ids: Sequence[str]) -> list[Entry]:
    """A live page asks for similar people and introductions apart, since those need trained models."""
    ids = [id for id in ids if id in study.ids]
    if study.groups_only or not ids:
        return []
    about = _People(study)
    reasons, nodes = about.reasons(ids), about.nodes(ids)
    resting = [list(about.resting(node)) if node >= 0 else [] for node in nodes]
    heirs = iter(successors(about.org, [each.gap for own in resting for each in own if each.gap]))
    entries = []
    for id, node, own in zip(ids, nodes, resting, strict=True):
        at = study.ids.get_loc(id)
        team = study.teams.names[study.teams.of[at]] if study.teams.of[at] >= 0 else ""
        rests = [each.line + (about.covered(*next(heirs)) if each.gap else []) for each in own]
        knows = about.knows(node) if node >= 0 else []
        parts = [
            _part(
                "Why they matter" if study.here[at] else "What they did",
                about.why(node, reasons.get(id)) if node >= 0 else [],
            ),
            _part(
                "What rests on them, and who could cover" if study.here[at] else "What they left behind",
                rests,
            ),
            _part("Knows", [[each] for each in knows], inline=True),
            _part("Strongest ties", about.links(largest_first(study.recent_ties, at)[:TIES]), inline=True),
        ]
        if not study.live and study.shows_people:
            parts += [
                _part("Similar people", about.links(about.similar[at]), inline=True),
                _part("Could meet", about.suggested.get(id, [])),
            ]
        entries.append(_entry(study.key(id), study.names.iloc[at], team, parts, " ".join(knows)))
    return entries


def places(study: Study) -> list[Entry]:
    """The folders and projects that the page shows."""
    if study.groups_only:
        return []
    return study.once("places", lambda: [*_projects(study), *_folders(study)])


def _entry(key: str, name: str, about: str, parts: list[Entry], words: str = "") -> Entry:
    return {"key": key, "name": name, "about": about, "words": words, "parts": [*filter(None, parts)]}


def _part(title: str, lines: list[Line], inline: bool = False) -> Entry:
    return {"title": title, "lines": lines} | ({"inline": True} if inline else {}) if lines else {}


def _link(study: Study, id: str, name: str) -> str | tuple[str, str]:
    return (key, name) if (key := study.key(id)) else name


def _projects(study: Study) -> Iterator[Entry]:
    for project in sections.projects(study)["rows"]:
        heir, plan = project["heir"], [project["plan"]] * bool(project["plan"])
        plan += [f"{risk['name']}: {risk['reason']}" for risk in project["risks"]]
        parts = [
            _part(f"Bus factor {project['bus_factor']}", [[capitalised(project["reason"]) + "."]]),
            _part(
                "Who could take over",
                [[_link(study, heir["id"], heir["name"]), f" {heir['why']}."]] if heir else [],
            ),
            _part("Plan", [[capitalised(line) + "."] for line in plan]),
        ]
        yield _entry(f"project-{project['anchor']}", project["name"], "Project", parts)


def _folders(study: Study) -> Iterator[Entry]:
    org, folders = study.standing.org, study.standing.folders

    def told(area: int, person: int, more: str = "") -> Line:
        return [_link(study, org.ids[person], org.names[person]), f" {folders.told(area, person)}{more}."]

    for area in (area for areas in mapped(study) for area in areas):
        held, last = folders.held[area], folders.cover.record.last_change[area]
        size = f"{count(folders.files[area], 'file')}, and {percent(folders.share[area])} of the work on the code."
        size += "" if np.isnan(last) else f" Last changed on {day(last)}."
        size += " Folders inside it are counted apart." * folders.areas.has_inner_areas(area)
        former = [folders.knower[area]] if not held and folders.knower[area] >= 0 else []
        learner = folders.learner(area) if held < 2 else -1
        parts = [
            _part(KNOWN_TO[min(held, 2)], [[size]]),
            _part("Who knows it", [told(area, each) for each in folders.holding(area)[:LISTED]]),
            _part("Who knew it", [told(area, each, f", and {Naming(org).absence(each)}") for each in former]),
            _part("Who could learn it", [told(area, learner)] if learner >= 0 else []),
        ]
        path = folders.areas.paths[area]
        noun = "Folder" if path.endswith("/") else "File"
        yield _entry(f"folder-{area}", path, f"{noun} in {folders.repository(area)}", parts)


class _People:
    """People are nodes of the organisation here, and matrices are person by node."""

    def __init__(self, study: Study) -> None:
        self.study, self.org, self.folders = study, study.standing.org, study.standing.folders
        self.graph, self.key = self.org.graph, study.standing.settings
        self._passing = passers_by(self.org)

    def nodes(self, ids: Sequence[str]) -> Ints:
        """-1 for what is no person."""
        persons = np.flatnonzero(self.org.labelled(PERSON))
        if not len(persons):
            return np.full(len(ids), -1)
        return np.asarray(persons[self.study.standing.ids.get_indexer(pd.Index(ids, dtype="str"))])

    @kept
    def _skills(self) -> sparse.csr_array:
        return keep_columns(self.org.strength, ~self.org.knowledge.folder_skills)

    @kept
    def _only_skills(self) -> sparse.csr_array:
        org = self.org
        alone = org.labelled("Skill") & ~org.knowledge.folder_skills & (counts(org.holders) == 1)
        return flipped(keep_rows(org.holders, (1 + org.demand) * alone))

    @kept
    def _areas(self) -> sparse.csr_array:
        return flipped(keep_rows(self.folders.holders.sign(), self.folders.share))

    @kept
    def _things(self) -> sparse.csr_array:
        """The open work that they alone look after or, if nobody who is here does, that they left."""
        org, here = self.org, counts(self.org.owners_here)
        alone, deserted = (unfinished(org) & (here == number) for number in (1, 0))
        return flipped(keep_rows(org.owners_here, alone) + keep_rows(org.owners, deserted))

    @kept
    def _projects(self) -> sparse.csr_array:
        return sparse.csr_array(self.org.assigned @ self.org.in_project)

    @kept
    def _reports(self) -> sparse.csr_array:
        return flipped(keep_rows(self.org.reports_to, self.org.here))

    @kept
    def _key_in(self) -> sparse.csr_array:
        rows = self.study.standing.projects
        keys = rows["people"][(rows["bus_factor"] <= 2) & ~rows["dormant"]].explode().dropna()
        return self.org.matrix(self.nodes(keys.tolist()), keys.index.to_numpy(int))

    @kept
    def _key_people(self) -> sparse.csr_array:
        return flipped(self._key_in)

    @kept
    def _tasks_of(self) -> sparse.csr_array:
        return flipped(self.org.in_project)

    def reasons(self, ids: Sequence[str]) -> dict[str, str]:
        standing = self.study.standing
        rows = standing.key_people.rows.reindex(columns=["id", "reason"])
        found = dict(zip(rows["id"], rows["reason"], strict=True))
        if standing.people.size > MOST_ON_MAP and (others := [id for id in ids if id not in found]):
            rows = standing.ask("stakeholders", standing.code_facts, among=others, top=0).rows
            found |= dict(rows.reindex(columns=["id", "reason"]).itertuples(index=False, name=None))
        return found

    def why(self, person: int, reason: str | None) -> list[Line]:
        org, lines = self.org, []
        if len(tasks := row(org.assigned, person)):
            done, waiting = tasks[org.finished[tasks]], tasks[org.open[tasks]]
            noun = noun_for(org.graph, done)
            did = [f"{'made' if noun == 'commit' else 'finished'} {count(len(done), noun)}"] * bool(len(done))
            did += [f"has {described(org, waiting)}"] * bool(len(waiting))
            projects = largest_first(self._projects, person)
            where = f", {'mostly ' * (len(projects) > 2)}in {org.named(projects[:2])}" * bool(len(projects))
            lines += [listing(did) + where] * bool(did)
        if reports := len(row(self._reports, person)):
            lines.append(f"manages {people(reports)}")
        if roster(org).status[person] == "gone":
            lines.append(Naming(org).absence(person))
        if reason:
            lines.insert(0, reason)
        return [[capitalised(line) + "."] for line in lines or ["no work or contact of theirs is on record"]]

    def knows(self, person: int) -> list[str]:
        folders = self.folders.names[largest_first(self._areas, person)[:LISTED]]
        return [*folders, *self.org.names[largest_first(self._skills, person)[: 2 * LISTED]]]

    def resting(self, person: int) -> Iterator[Resting]:
        org, found = self.org, [] if self._passing[person] else list(self._resting(person))
        yield from found
        if org.here[person] and not found:
            line: Line = ["Nothing on record rests on them alone."]
            near = np.concatenate(
                [largest_first(each, person)[:3] for each in (self._skills, self._projects)]
            )
            if self._passing[person]:
                yield Resting(line)
            else:
                yield Resting(line, Gap("skill", person, np.array([person]), "", setting=near))

    def _resting(self, person: int) -> Iterator[Resting]:
        org, folders = self.org, self.folders
        for project in row(self._key_in, person)[:LISTED]:
            key = row(self._key_people, project)
            others = f", with {org.named(key[key != person])}" * (len(key) > 1)
            has_code = project in folders.areas.project  # then its folders say who could cover
            gap = None if has_code else running(org, project, row(self._tasks_of, project), key)
            yield Resting([f"Most of {org.names[project]}{others}."], gap)
        areas = largest_first(self._areas, person)
        areas = areas[folders.held[areas] == 1]
        if not org.here[person]:
            areas = np.flatnonzero((folders.knower == person) & (folders.held == 0))
        for area in areas[:LISTED]:
            learner = folders.learner(area)
            why = folders.told(area, learner) if learner >= 0 else ""
            yield Resting([f"The code in {folders.names[area]}.", *self.covered(learner, why)])
        skills = largest_first(self._only_skills, person)
        for skill in skills[:LISTED]:
            yield Resting([f"The skill {org.names[skill]}."], learning(org, skill, person))
        more = [
            folders.areas.counted(areas[LISTED:]),
            count(len(skills) - LISTED, "skill") * (len(skills) > LISTED),
        ]
        if any(more):
            yield Resting([f"Also {listing(filter(None, more))}."])
        if len(things := row(self._things, person)):
            named = listing((f"“{name}”" for name in org.names[things]), 2)
            yield Resting([f"{described(org, things)}: {named}."], taking_on(org, things, person))
        if len(reports := row(self._reports, person)):
            barred = self._reports[reports].indices
            gap = Gap("reports", person, np.array([person]), "", setting=reports, barred=barred)
            yield Resting([f"Managing {people(len(reports))}."], gap)

    def covered(self, heir: int, why: str) -> Line:
        if heir < 0:
            return [" Nobody else is known to be near it."]
        return [
            " To cover, ask ",
            _link(self.study, self.org.ids[heir], self.org.names[heir]),
            f", who {why}.",
        ]

    def links(self, positions: Ints) -> list[Line]:
        """For positions among the study's people."""
        ids, names = self._named
        return [[_link(self.study, ids[at], names[at])] for at in positions[positions >= 0]]

    @cached_property
    def _named(self) -> tuple[np.ndarray, np.ndarray]:
        return self.study.ids.to_numpy(object), self.study.names.to_numpy(object)

    @cached_property
    def similar(self) -> Ints:
        """The nearest to each person, of those who are here; -1 where there are too few."""
        vectors = self.study.vectors
        cosines: Floats = vectors @ (vectors * self.study.here[:, None]).T
        np.fill_diagonal(cosines, 0)
        everyone, found = np.arange(len(cosines)), []
        for _ in range(SIMILAR):
            nearest = cosines.argmax(axis=1)
            found.append(np.where(cosines[everyone, nearest] > 1e-6, nearest, -1))
            cosines[everyone, nearest] = 0
        return np.column_stack(found)

    @cached_property
    def suggested(self) -> dict[str, list[Line]]:
        standing, found = self.study.standing, dict[str, list[Line]]()
        rows = standing.introductions.rows.reindex(columns=["source", "target", "target_name", "reason"])
        for source, target, name, reason in rows[~rows["target"].isin(standing.absent.index)].itertuples(
            index=False
        ):
            found.setdefault(source, []).append([_link(self.study, target, name), f": {of_ties(reason)}."])
        return found
