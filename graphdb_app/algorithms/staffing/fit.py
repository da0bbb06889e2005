"""What makes someone a likely member of a team: ties, shared skills and projects, and being active."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.staffing.scenes import Scene
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import transitions

RESTART = 0.15
FLOOR = 1e-3
"""A share well below this is as good as none."""
HASTES = {"recent": 1, "latest": 4, "current": 16}
PRIOR = {
    ("ties", "walk from the members"): 0.7,
    ("ties", "share of contact with the members"): 0.2,
    ("skills", "likeness of skills used"): 0.2,
    ("skills", "likeness of skills declared"): 0.2,
    ("skills", "work in the members' areas"): 0.1,
    ("projects", "likeness of projects"): 0.1,
    ("projects", "work in the members' projects"): 0.1,
    ("teams", "likeness of teams"): 0.2,
    **{("activity", f"{when} {what}"): 0.0 for when in HASTES for what in ("work", "contact", "new groups")},
    ("activity", "number of contacts"): 0.0,
}
"""Each feature's kind and name, with the weight that it has until there is history to learn from."""


def busyness(scene: Scene, haste: float) -> tuple[Floats, Floats]:
    """Each person's faded parts in groups, and faded contact."""
    return scene.hasty_involvement(haste).sum(axis=1), scene.all_contact(haste)


class Features(NamedTuple):
    """Feature by person, in the order of `PRIOR`."""

    shared: sparse.csr_array
    """Those that depend on the team. They are 0 for the many who have nothing in common with it."""
    habits: Floats

    def logits(self, weights: Floats) -> Floats:
        first = self.shared.shape[0]
        return np.asarray(weights[:first] @ self.shared + weights[first:] @ self.habits)

    def of(self, people: Ints) -> Floats:
        """Person by feature."""
        return np.vstack([self.shared[:, people].toarray(), self.habits[:, people]]).T

    def mean(self, among: Bools) -> Floats:
        weights = among / max(among.sum(), 1)
        return np.append(self.shared @ weights, self.habits @ weights)


@dataclass(frozen=True)
class Fit:
    """Matrices are person by skill, project or team."""

    skills: sparse.csr_array
    projects: sparse.csr_array
    skill_work: sparse.csr_array
    project_work: sparse.csr_array
    declared: sparse.csr_array
    teams: sparse.csr_array
    habits: Floats

    @classmethod
    def of(cls, scene: Scene) -> Self:
        return scene.graph.once(("fit", *scene.key), lambda: cls._derived(scene))

    @classmethod
    def _derived(cls, scene: Scene) -> Self:
        recent, latest, staging = scene.involvement, scene.hasty_involvement(HASTES["latest"]), scene.staging
        skill, project, team = (
            np.flatnonzero(scene.graph.labelled(each)) for each in ("Skill", "Project", "Team")
        )
        firsts = staging.parts.groupby(["person", "group"], as_index=False)["time"].min()
        newness = staging.fading(firsts["time"].to_numpy())
        habits = [
            habit
            for haste in HASTES.values()
            for habit in (*busyness(scene, haste), np.bincount(firsts["person"], newness**haste, scene.size))
        ]
        return cls(
            skills=transitions(recent[:, skill].sqrt()),
            projects=transitions(recent[:, project].sqrt()),
            skill_work=latest[:, skill],
            project_work=latest[:, project],
            declared=transitions(scene.declared[:, skill]),
            teams=transitions(scene.declared[:, team]),
            habits=np.log(0.1 + np.array([*habits, scene.degree])),
        )

    def features(self, scene: Scene, team: sparse.csr_array) -> Features:
        """For a team given as one row of its members' shares."""

        def of_members(matrix: sparse.csr_array) -> Floats:
            return np.asarray(team.data @ matrix[team.indices])

        skills, projects = of_members(self.skills), of_members(self.projects)
        shares = [
            10 * scene.walk(team, RESTART),
            of_members(scene.closeness) / team.data.max() / scene.all_closeness,
            self.skills @ skills,
            self.declared @ ((skills + of_members(self.declared)) / 2),
            self.skill_work @ (skills / 10),
            self.projects @ projects,
            self.project_work @ (projects / 10),
            self.teams @ of_members(self.teams),
        ]
        people = [np.flatnonzero(share > 0) for share in shares]
        values = np.concatenate([share[at] for share, at in zip(shares, people, strict=True)])
        parts = np.log1p(values / FLOOR), np.concatenate(people), np.cumsum([0, *map(len, people)])
        return Features(sparse.csr_array(parts, shape=(len(shares), scene.size)), self.habits)
