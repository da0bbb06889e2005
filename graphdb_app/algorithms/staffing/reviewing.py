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
from scipy import sparse

from graphdb_app.algorithms.staffing import choice
from graphdb_app.algorithms.staffing.changes import KEYED, Changes, Wanted, unit_rows
from graphdb_app.algorithms.staffing.trees import log_odds
from graphdb_app.base.arrays import Bools, Floats, Ints, highest
from graphdb_app.base.matrices import (
    counts,
    distinct,
    entries,
    narrowed,
    row_numbers,
    scaled,
    shares,
    with_values,
)
from graphdb_app.base.models import Model
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.progress import track

SIGNALS = (*KEYED, "alike")
"""`alike` weighs whole earlier changes by how much their paths resemble this one's."""
ROLES = ("reviewed", "wrote")
HALF_LIVES = np.array([20.0, 200.0, 1500.0, 30.0])
"""In changes, so that they suit a busy repository and a quiet one alike."""
FAINT = np.tile([0.1, 0.1, 0.1, 1e-110], len(ROLES))
"""Added to each total, so that one old match is not all the evidence. The last half-life has none: it says who had
a key last, however long ago."""
SHORTLIST, MOST_PEOPLE, MOST_ALIKE = 40, 500, 5000
HORIZON, BEYOND_HORIZON = 30_000, 1000
"""A change counts a millionth or less after this many more. Of older ones, only each key's latest are read."""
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
            by_trees = log_odds(model, inputs.reshape(offered.size, -1)).reshape(offered.shape)
            logits = (by_trees + LOGIT_WEIGHT * inputs[..., -1]) / (1 + LOGIT_WEIGHT)
        return choice.shares(logits, offered)

    def among(self, people: sparse.csr_array) -> Bools:
        """Change by place: whether that person is in the change's row."""
        rows = np.repeat(np.arange(len(self.people)), self.people.shape[1])
        found = entries(people, rows, self.people.ravel().clip(0)).reshape(self.people.shape)
        return np.asarray((found > 0) & (self.people >= 0))


def prior() -> Floats:
    """Until there are reviews to learn from, those who reviewed or wrote the same code come first."""
    return np.repeat(
        [PRIOR.get(name, 0.0) / len(HALF_LIVES) for name in SIGNALS], len(ROLES) * len(HALF_LIVES)
    )


def shortlists(
    changes: Changes, known: Bools, wanted: Wanted, allowed: Bools, room: int = SHORTLIST
) -> Shortlists:
    """From the `known` changes alone. Nobody is listed for their own change."""
    past, count = np.flatnonzero(known), wanted.authors.shape[0]
    asked, filed = {}, {}
    for name in KEYED:
        keys = shares(wanted.keys[name])
        used = np.unique(keys.indices[keys.indices < changes.filed[name].shape[0]])
        asked[name], filed[name] = keys[:, used], _latest(changes.filed[name], used, past)
    asked["alike"] = _likeness(changes, past[-MOST_ALIKE:], wanted)

    # From here on, only the changes that have one of those keys are looked at.
    read = distinct(
        np.concatenate([past[-MOST_ALIKE:], *(each.indices for each in filed.values())]), len(known)
    )
    filed = {name: narrowed(each, read) for name, each in filed.items()}
    later = len(past) - np.searchsorted(past, read, "right")
    fading = np.exp2(-later / HALF_LIVES[:, None]).clip(1e-100) * known[read]
    did = [changes.reviewers[read], changes.authors[read]]
    nearby = (asked["folder"].sum(axis=0) @ filed["folder"] + 1e-3) * fading[1]
    people = np.flatnonzero(allowed & (known @ changes.reviewers + known @ changes.authors > 0))
    people = np.sort(people[highest((nearby @ did[0] + nearby @ did[1])[people], max(MOST_PEOPLE, room))])
    totals = np.column_stack([counts(each) * left for each in did for left in fading])
    did = [each[:, people] for each in did]
    credits = sparse.hstack([scaled(each, left) for each in did for left in fading], format="csr")
    by_credit = count, len(FAINT), len(people)
    evidence = np.empty((count, len(people), len(SIGNALS), len(FAINT)), np.float32)
    for at, name in enumerate(SIGNALS):
        if name == "alike":
            latest = np.searchsorted(read, past[-MOST_ALIKE:])
            found = (asked[name] @ credits[latest]).toarray().reshape(by_credit)
            found /= (asked[name] @ totals[latest] + FAINT / 10)[..., None]
        else:
            held, total = filed[name] @ credits, filed[name] @ totals + FAINT
            held.data /= total[row_numbers(held), held.indices // max(len(people), 1)]
            found = (asked[name] @ held).toarray().reshape(by_credit)
        evidence[:, :, at] = found.transpose(0, 2, 1)

    likely = np.log1p(evidence / FLOOR).reshape(count, len(people), len(prior())) @ (prior() + 0.03)
    likely[wanted.authors[:, people].nonzero()] = -np.inf
    order = np.argsort(-likely, axis=1, kind="stable")[:, :room]
    chosen = np.where(np.take_along_axis(likely, order, 1) > -np.inf, people[order], -1)
    evidence = evidence[np.arange(count)[:, None], order]
    padding = (0, 0), (0, room - order.shape[1])
    evidence = np.pad(evidence, (*padding, (0, 0), (0, 0)))
    shape = (count, room, len(SIGNALS), len(ROLES), len(HALF_LIVES))
    return Shortlists(np.pad(chosen, padding, constant_values=-1), evidence.reshape(shape))


def _latest(filed: sparse.csr_array, keys: Ints, past: Ints) -> sparse.csr_array:
    """These keys' rows, without the changes that are too old to count. Some that are not known yet may be left."""
    starts, ends = filed.indptr[keys], filed.indptr[keys + 1]
    span = np.array([past[-HORIZON:][0], past[-1] + 1] if len(past) else [0, 0], filed.indices.dtype)
    for at in np.flatnonzero(ends - starts > BEYOND_HORIZON):
        first, last = starts[at] + np.searchsorted(filed.indices[starts[at] : ends[at]], span)
        starts[at], ends[at] = max(starts[at], min(first, last - BEYOND_HORIZON)), last
    bounds = np.append(0, np.cumsum(ends - starts)).astype(filed.indptr.dtype)
    places = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts)
    parts = filed.data[places].astype(float), filed.indices[places], bounds
    return sparse.csr_array(parts, shape=(len(keys), filed.shape[1]))


def _likeness(changes: Changes, latest: Ints, wanted: Wanted) -> sparse.csr_array:
    """Change by each of the `latest`: the cube of the cosine of their paths' words, in which rare words count more."""
    names = "word", "branch", "file"
    new, earlier = [wanted.keys[name] for name in names], [changes.keys(name, latest) for name in names]
    for theirs, ours in zip(new, earlier, strict=True):
        ours.resize(len(latest), theirs.shape[1])
    one, other = (sparse.hstack(each, format="csr") for each in (new, earlier))
    used = distinct(np.append(one.indices, other.indices), one.shape[1])
    one, other = narrowed(one, used), narrowed(other, used)
    rarity = np.log1p(len(latest) / (1 + np.bincount(other.indices, minlength=len(used))))
    one, other = (unit_rows(with_values(each, each.data * rarity[each.indices])) for each in (one, other))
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
        lists = shortlists(changes, known & (np.arange(len(known)) < rows[0]), changes.wanted(rows), everyone)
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
    from graphdb_app.algorithms import boosting

    return model | boosting.fit(inputs[first][offered], picked[offered], seed=seed, **TREES)


def _with_logit(features: Floats, logits: Floats, offered: Bools) -> Floats:
    return np.concatenate([features, np.log(choice.shares(logits, offered) + 1e-9)[..., None]], axis=2)
