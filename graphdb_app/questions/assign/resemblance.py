"""Whether anything in the history resembles a task."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing.titles import words
from graphdb_app.base.arrays import Floats
from graphdb_app.base.matrices import counts
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.questions.assign.reasons import Tasks
from graphdb_app.questions.assign.records import TaskRecords

LEAST = 0.5
"""At this or less, most of what a title says has never been seen."""
BY_CHANCE = 2000
"""Any word turns up in a long history, so one that is in only one of this many titles is half new."""
STEM = 5
"""Words that begin with the same letters, this many, count as one."""


def resemblance(source: TaskRecords, knowledge: Knowledge, asked: Tasks) -> Floats:
    """The share of each title's words that are in earlier titles or in paths, rare words counting for more.

    It is 1 for a task that has skills or files, which say what it is like whatever its title.
    """
    work = source.work
    taken = work.tasks & (work.assigned.sum(axis=0) > 0)
    taken[asked.nodes[asked.nodes >= 0]] = False
    known = [*source.titles(np.flatnonzero(taken)), *knowledge.files.paths[knowledge.files.living]]
    rows, codes, vocabulary = words(pd.Series([*asked.titles, *known], dtype="str"))
    stems, distinct = pd.factorize(vocabulary.str.slice(0, STEM))
    worded = ~np.asarray(vocabulary.str.isdigit())[codes]
    shape = (len(asked.titles) + len(known), len(distinct))
    holds = sparse.csr_array(
        (np.ones(worded.sum()), (rows[worded], stems[codes[worded]])), shape=shape
    ).sign()
    titles, seen = holds[: len(asked.titles)], holds[len(asked.titles) :].sum(axis=0)
    rarity = np.log((len(known) + 2) / np.maximum(seen, 1))
    familiar = seen / (seen + len(known) / BY_CHANCE + 1e-300)
    share = titles @ (rarity * familiar) / (titles @ rarity + 1e-300)
    return np.where(counts(asked.skills) + counts(asked.files) > 0, 1.0, share)
