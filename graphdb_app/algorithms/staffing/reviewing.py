"""Who reviews a change: as for assignments, a conditional logit over each person's share of the evidence.
With enough reviews, boosted trees refine it.

A change is described by keys, such as its files, their folders and its author. For each key, a person has a share
of the earlier reviews and of the earlier authorship, at several half-lives. The model is trained as it is used: the
history is cut at earlier points, and the changes that came next get the features that a new change gets today.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms import boosting
from graphdb_app.algorithms.staffing import choice
from graphdb_app.base.arrays import Bools, Floats, Ints, highest
from graphdb_app.base.matrices import keep_rows, over, scaled, shares, with_values
from graphdb_app.base.models import Model
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.progress import track

KEYED = (
    "file",
    "folder",
    "branch",
    "word",
    "project",
    "author",
    "author and project",
    "reviewed by author",
    "size",
    "hour",
    "any",
)
"""A `branch` is any folder above a file, and a `word` any part of its path."""
SIGNALS = (*KEYED, "alike")
"""`alike` weighs whole earlier changes by how much their paths resemble this one's."""
ROLES = ("reviewed", "wrote")
HALF_LIVES = np.array([20.0, 200.0, 1500.0, 30.0])
"""In changes, so that they suit a busy repository and a quiet one alike."""
FAINT = np.tile([0.1, 0.1, 0.1, 1e-110], len(ROLES))
"""Added to each total, so that one old match is not all the evidence. The last half-life has none: it says who had
a key last, however long ago."""
SHORTLIST, MOST_PEOPLE, MOST_ALIKE = 40, 500, 5000
LESSONS, CHANGES_PER_LESSON = 24, 150
FLOOR, PENALTY = 0.01, 30.0
FEWEST_FOR_TREES, RIVALS, LOGIT_WEIGHT = 500, 12, 0.4
"""The trees learn from this many reviewed changes or more, and from the logit's first few candidates for each."""
TREES: dict[str, Any] = {
    "max_iter": 100,
    "learning_rate": 0.05,
    "max_leaf_nodes": 16,
    "min_samples_leaf": 60,
    "max_features": 0.2,
    "max_bins": 63,
}
PRIOR = {"file": 0.5, "folder": 0.4, "branch": 0.2, "alike": 0.3, "project": 0.1, "any": 0.1}


@dataclass(frozen=True)
class Changes:
    """A row for each, the oldest first. People are numbered by the caller."""

    keys: dict[str, sparse.csr_array]
    """For each of `KEYED`: change by key, as an earlier change is filed."""
    authors: sparse.csr_array
    reviewers: sparse.csr_array
    repeats: Bools
    """Which changes got their reviewer by the same decision as an earlier one. They are evidence, but no examples."""

    @classmethod
    def of(
        cls,
        paths: pd.Series,
        projects: Ints,
        times: Floats,
        authors: sparse.csr_array,
        reviewers: sparse.csr_array,
        repeats: Bools,
    ) -> "Changes":
        """`paths` is indexed by change. A change without a project has -1."""
        size, rows = len(projects), paths.index.to_numpy(int)
        file, names = pd.factorize(pd.Series(projects[rows]).astype("str").array + "/" + paths.array)
        touches = sparse.csr_array((np.ones(len(rows)), (rows, file)), shape=(size, len(names))).sign()
        parts = pd.Series(names, dtype=object).str.split("/")
        above = parts.map(lambda each: ["/".join(each[:depth]) for depth in range(1, len(each))])
        words = pd.Series(names, dtype=object).str.lower().str.findall(r"[^\W_]+").str[1:]
        wrote, author = authors.nonzero()
        keys = {
            "file": touches,
            "folder": touches @ _incidence(above.str[-1], len(names)),
            "branch": touches @ _incidence(above.explode(), len(names)),
            "word": touches @ _incidence(words.explode(), len(names)),
            "project": _incidence(pd.Series(projects), size),
            "author": authors,
            "author and project": _incidence(
                pd.Series(author * (projects.max(initial=0) + 2) + projects[wrote], wrote), size
            ),
            "reviewed by author": reviewers,
            "size": _incidence(pd.Series(np.log2(1 + touches.sum(axis=1)).astype(int)), size),
            "hour": _hours(times),
            "any": sparse.csr_array(np.ones((size, 1))),
        }
        return cls(
            {name: sparse.csr_array(each).sqrt() for name, each in keys.items()}, authors, reviewers, repeats
        )

    @property
    def reviewed(self) -> Ints:
        return np.flatnonzero((np.diff(self.reviewers.indptr) > 0) & ~self.repeats)

    def asking(self, name: str, rows: Ints) -> sparse.csr_array:
        """The keys that these changes look for. Their own reviewers are never among them."""
        return (self.authors if name == "reviewed by author" else self.keys[name])[rows]


def _hours(times: Floats) -> sparse.csr_array:
    """Change by the hours of the day around it, since reviewers have time zones. An undated one is at all hours."""
    apart = np.abs((times[:, None] // 3600 - np.arange(24) + 12) % 24 - 12)
    return sparse.csr_array(~(apart > 1) * 1.0)


def _incidence(keys: pd.Series, size: int) -> sparse.csr_array:
    codes, distinct = pd.factorize(keys := keys.dropna())
    ends = (keys.index.to_numpy(int), codes)
    return sparse.csr_array((np.ones(len(codes)), ends), shape=(size, len(distinct))).sign()


@dataclass(frozen=True)
class Shortlists:
    people: Ints
    """Change by place; -1 pads a short list."""
    evidence: Floats
    """Change by place by signal by role by half-life: that person's share."""

    @property
    def features(self) -> Floats:
        return np.asarray(np.log1p(self.evidence / FLOOR).reshape(*self.people.shape, -1))

    def chances(self, model: Model) -> Floats:
        """Change by place: each one's part of the expected reviews."""
        features, offered = self.features, self.people >= 0
        logits = features @ model["weights"]
        if "starts" in model:
            inputs = _with_logit(features, logits, offered)
            by_trees = boosting.predict(model, inputs.reshape(offered.size, -1)).reshape(offered.shape)
            logits = (by_trees + LOGIT_WEIGHT * inputs[..., -1]) / (1 + LOGIT_WEIGHT)
        return choice.shares(logits, offered)

    def among(self, people: sparse.csr_array) -> Bools:
        """Change by place: whether that person is in the change's row."""
        rows = np.arange(len(self.people))[:, None]
        return np.asarray((people.toarray()[rows, self.people] > 0) & (self.people >= 0))


def prior() -> Floats:
    """Until there are reviews to learn from, those who reviewed or wrote the same code come first."""
    return np.repeat(
        [PRIOR.get(name, 0.0) / len(HALF_LIVES) for name in SIGNALS], len(ROLES) * len(HALF_LIVES)
    )


def shortlists(
    changes: Changes, known: Bools, rows: Ints, allowed: Bools, room: int = SHORTLIST
) -> Shortlists:
    """For the changes in `rows`, from the `known` ones alone. Nobody is listed for their own change."""
    past = np.flatnonzero(known)
    fading = np.exp2(-np.arange(len(past))[::-1, None] / HALF_LIVES).clip(1e-100)
    did = [changes.reviewers[past], changes.authors[past]]
    seen = did[0] + did[1]
    asked = {name: shares(changes.asking(name, rows)) for name in KEYED}
    filed = {name: _unit_rows(changes.keys[name][past]) for name in KEYED}
    asked["alike"], filed["alike"] = _likeness(changes, past, rows), sparse.eye_array(len(past), format="csr")

    nearby = (filed["folder"] @ asked["folder"].sum(axis=0) + 1e-3) * fading[:, 1]
    people = np.flatnonzero(allowed & (seen.sum(axis=0) > 0))
    people = np.sort(people[highest((nearby @ seen)[people], max(MOST_PEOPLE, room))])
    credit = [scaled(each, left) for each in did for left in fading.T]
    totals = np.column_stack([each.sum(axis=1) for each in credit])
    credits = sparse.hstack([each[:, people] for each in credit], format="csr")
    evidence = np.empty((len(rows), len(people), len(SIGNALS), len(credit)), np.float32)
    for at, name in enumerate(SIGNALS):
        if name == "alike":
            found = (asked[name] @ credits).toarray().reshape(len(rows), len(credit), -1)
            found /= (asked[name] @ totals + FAINT / 10)[..., None]
        else:
            used = np.unique(asked[name].indices)
            by_key = sparse.csr_array(filed[name][:, used].T)
            held, total = (by_key @ credits).tocoo(), by_key @ totals + FAINT
            held.data /= total[held.row, held.col // max(len(people), 1)]
            found = (asked[name][:, used] @ held.tocsr()).toarray().reshape(len(rows), len(credit), -1)
        evidence[:, :, at] = found.transpose(0, 2, 1)

    likely = np.log1p(evidence / FLOOR).reshape(len(rows), len(people), len(prior())) @ (prior() + 0.03)
    likely[changes.authors[rows][:, people].nonzero()] = -np.inf
    order = np.argsort(-likely, axis=1, kind="stable")[:, :room]
    chosen = np.where(np.take_along_axis(likely, order, 1) > -np.inf, people[order], -1)
    evidence = evidence[np.arange(len(rows))[:, None], order]
    padding = (0, 0), (0, room - order.shape[1])
    evidence = np.pad(evidence, (*padding, (0, 0), (0, 0)))
    shape = (len(rows), room, len(SIGNALS), len(ROLES), len(HALF_LIVES))
    return Shortlists(np.pad(chosen, padding, constant_values=-1), evidence.reshape(shape))


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """So that a change of many files says less about each."""
    return over(matrix, np.sqrt(matrix.power(2).sum(axis=1)))


def _likeness(changes: Changes, past: Ints, rows: Ints) -> sparse.csr_array:
    """Change by earlier change: the cube of the cosine of their paths' words, in which rare words count more."""
    words = sparse.hstack([changes.keys["word"], changes.keys["branch"], changes.keys["file"]], format="csr")
    earlier = keep_rows(words[past], np.arange(len(past)) >= len(past) - MOST_ALIKE)
    rarity = np.log1p(
        min(len(past), MOST_ALIKE) / (1 + np.bincount(earlier.indices, minlength=words.shape[1]))
    )
    one, other = (
        _unit_rows(with_values(each, each.data * rarity[each.indices])) for each in (words[rows], earlier)
    )
    return sparse.csr_array(one @ other.T).power(3)


def train(changes: Changes, seed: int, known: Bools | None = None) -> Model:
    """From the `known` changes, or all. `taught` is how many of them it learned from."""
    known = np.ones(changes.authors.shape[0], bool) if known is None else known
    reviewed, everyone = changes.reviewed[known[changes.reviewed]], np.ones(changes.authors.shape[1], bool)
    step = int(np.clip(len(reviewed) // 10, 5, CHANGES_PER_LESSON))
    periods = [reviewed[start:end] for end, start in pairwise(range(len(reviewed), 0, -step))][:LESSONS]
    if not periods:
        return {"weights": prior(), "taught": np.array(0)}

    def lesson(rows: Ints) -> choice.Choices:
        lists = shortlists(changes, known & (np.arange(len(known)) < rows[0]), rows, everyone)
        return choice.Choices(lists.features, lists.people >= 0, lists.among(changes.reviewers[rows]))

    taught = choice.joined(
        list(track(parallel_map(lesson, periods), "Learning who reviews which change", len(periods)))
    )
    weights = choice.fit(taught, prior(), PENALTY)
    model = {"weights": weights, "taught": np.array(len(taught.picked))}
    if len(taught.picked) < FEWEST_FOR_TREES:
        return model
    inputs = _with_logit(taught.features, taught.features @ weights, taught.offered)
    first = np.arange(len(inputs))[:, None], np.argsort(-inputs[..., -1], axis=1, kind="stable")[:, :RIVALS]
    offered, picked = taught.offered[first], taught.picked[first]
    if len(np.unique(picked[offered])) < 2:
        return model
    return model | boosting.fit(inputs[first][offered], picked[offered], seed=seed, **TREES)


def _with_logit(features: Floats, logits: Floats, offered: Bools) -> Floats:
    return np.concatenate([features, np.log(choice.shares(logits, offered) + 1e-9)[..., None]], axis=2)
