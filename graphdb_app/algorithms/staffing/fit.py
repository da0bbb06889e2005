"""What makes someone a likely member of a team: ties, shared skills and projects, and being active."""

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.links.push import restart_walks, transitions
from graphdb_app.algorithms.staffing.scenes import Scene
from graphdb_app.base.arrays import Floats

RESTART = 0.15
WALK_EFFORT = 300_000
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
    return scene.involvement(haste).sum(axis=1), scene.contact(haste).sum(axis=1)


class Fit:
    def __init__(self, scene: Scene) -> None:
        self.steps, labelled = scene.steps, scene.whole.labelled
        recent, latest = scene.involvement(), scene.involvement(HASTES["latest"])
        skill, project, team = (np.flatnonzero(labelled(label)) for label in ("Skill", "Project", "Team"))
        self.skills, self.projects = (transitions(recent[:, each].sqrt()) for each in (skill, project))
        self.skill_work, self.project_work = latest[:, skill], latest[:, project]
        self.declared, self.teams = (transitions(scene.declared[:, each]) for each in (skill, team))
        firsts = scene.parts.groupby(["person", "group"], as_index=False)["time"].min()
        newness, size = scene.fading(firsts["time"].to_numpy()), scene.people.size
        habits = [
            habit
            for haste in HASTES.values()
            for habit in (*busyness(scene, haste), np.bincount(firsts["person"], newness**haste, size))
        ]
        self.habits = np.log(0.1 + np.array([*habits, scene.history.degree]))

    def features(self, team: sparse.csr_array) -> Floats:
        """Person by feature, in the order of `PRIOR`, for a team given as one row of its members' shares."""
        members = team.toarray()[0]
        walk = restart_walks(self.steps, team, RESTART, WALK_EFFORT).toarray()[0]
        skills, projects = members @ self.skills, members @ self.projects
        shares = [
            10 * walk,
            self.steps @ (members / members.max()),
            self.skills @ skills,
            self.declared @ (skills + members @ self.declared) / 2,
            self.skill_work @ skills / 10,
            self.projects @ projects,
            self.project_work @ projects / 10,
            self.teams @ (members @ self.teams),
        ]
        # Filled a feature at a time, which is several times quicker than stacking columns.
        features = np.empty((len(PRIOR), len(members)))
        for row, share in enumerate(shares):
            np.log(FLOOR + share, out=features[row])
        features[len(shares) :] = self.habits
        return features.T
