"""The ways in which someone can matter to the whole organisation: each as a value per node, and in words."""

import logging
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    first_in_row,
    flipped,
    keep_columns,
    keep_rows,
    largest,
    largest_first,
    over,
    row,
)
from graphdb_app.base.memo import kept
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing, people
from graphdb_app.facts.nouns import counted, nouns
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import Network
from graphdb_app.graph.core import PERSON, Graph

PATH_WORK, FEWEST_SAMPLES = 1e8, 64
"""The nodes and ties that all searches for shortest paths may visit together."""
UNUSED_SKILL = 0.25
"""What a skill that no task needs counts for, beside one in average demand."""


class Standing:
    def __init__(self, org: Organisation, samples: int | None, seed: int) -> None:
        self.org, self._samples, self._seed = org, samples, seed
        self.graph, self.key = org.graph, (*org.key, samples, seed)

    @cached_property
    def tied(self) -> Ints:
        return np.flatnonzero(counts(self.org.closeness))

    @kept
    def hub(self) -> Floats:
        """PageRank over recent dealings."""
        from graphdb_app.algorithms.centrality.pagerank import pagerank

        return self._spread(pagerank(self._ties) if len(self.tied) else np.empty(0))

    def hub_words(self, person: int) -> str:
        ties = self.org.closest(person)
        closest = self.org.named(ties[:2])
        since, lately = self._lately
        recent = "all" if lately[person] == len(ties) > 1 else f"{lately[person]:,}"
        of_late = f" ({recent}{since})" * bool(lately[person])
        return f"has {count(len(ties), 'contact')}{of_late}, mostly {closest}"

    @kept
    def broker(self) -> Floats:
        """Betweenness, times the share of the person's dealings that lie outside their own group."""
        if len(self.tied) < 3:
            return np.zeros(self.org.graph.size)
        from graphdb_app.algorithms.centrality.paths import betweenness

        ties = self.org.closeness
        samples = self._samples or max(int(PATH_WORK / (len(self.tied) + ties.nnz)), FEWEST_SAMPLES)
        if samples >= len(self.tied):
            between = self._spread(betweenness(self._ties, samples=samples))
        else:
            # Whoever happens to sit next to a sampled person looks like a broker, but not in both of two samples.
            with notes.collecting(logging.CRITICAL):  # said more plainly below
                halves = [
                    betweenness(self._ties, samples=samples // 2 or 1, seed=self._seed + n) for n in (0, 1)
                ]
            notes.note(
                f"Who links groups is estimated from a sample of {people(samples)}; `samples` sets how many."
            )
            between = self._spread(np.minimum(*halves))
        return np.asarray(between * over(self._outside, ties.sum(axis=1)).sum(axis=1))

    def broker_words(self, person: int) -> str:
        org, own, others = self.org, self._groups[person], largest_first(self._outside, person)
        if (label := org.label_of(others[0])) != PERSON:
            more = f" {label.lower()}s" * (len(others) > 3)
            return f"links {org.names[own] if own >= 0 else 'outsiders'} with {org.named(others, 2)}{more}"
        mine = "their own circle" if own == person else f"the circle around {org.names[own]}"
        return f"links {mine} with {'those' if len(others) > 1 else 'that'} around {org.named(others, 2)}"

    @kept
    def rare(self) -> sparse.csr_array:
        """Skill by person: 1 for its only holder, and 1/4 for each of two."""
        holders = counts(self.org.holders)
        return over(self.org.holders, np.where(holders <= 2, holders**2, 0))

    @kept
    def worth(self) -> Floats:
        skills = self.org.labelled("Skill") & ~self.org.knowledge.folder_skills
        return np.asarray(self.org.demand + skills * UNUSED_SKILL / max(skills.sum(), 1))

    @kept
    def knowledge(self) -> Floats:
        return np.asarray(self.worth @ self.rare)

    def knowledge_words(self, person: int, within: Ints | None = None) -> str:
        """`within` limits the skills that are named."""
        skills = largest_first(self._rare_skills, person)
        skills = skills if within is None else skills[np.isin(skills, within)]
        alone = np.array([len(row(self.org.holders, each)) == 1 for each in skills], bool)
        if not alone.any():
            return f"one of two who know {self.org.named(skills, 2)}"
        areas = self.org.areas.of_file[skills[~alone]]
        others = [
            self.org.areas.counted(areas[areas >= 0]),
            count((areas < 0).sum(), "skill") * bool((areas < 0).any()),
        ]
        shared = f", and one of two for {listing(filter(None, others))}" * (not alone.all())
        well = " well" * bool(
            (self.org.areas.of_file[skills[alone]] >= 0).any()
        )  # others may have changed that code
        return f"the only one who knows {self.org.named(skills[alone], 2)}{well}{shared}"

    @kept
    def held_up(self) -> sparse.csr_array:
        """Person by the open tasks, other than their own, that wait for one of theirs."""
        own = keep_rows(keep_columns(self.org.assigned, self.org.open), self.org.here)
        if not own.nnz:
            return own
        waiting = Network(self.org).waiting_for(own)[0]
        others = sparse.csr_array(waiting - waiting.multiply(own))
        others.eliminate_zeros()
        return others

    @kept
    def held_up_by(self) -> sparse.csr_array:
        return flipped(self.held_up)

    def blocking_words(self, waiting: Ints) -> str:
        return f"{counted(self.graph, waiting)} of others wait{'s' * (len(waiting) == 1)} for their open work"

    @kept
    def under(self) -> Ints:
        """How many people who are here report to each person, directly or not."""
        org = self.org
        if not org.reports_to.nnz:
            return np.zeros(org.graph.size, int)
        from graphdb_app.facts.traversal import downstream

        # Upwards, since a chain of managers is short however many people it has under it.
        staff = np.flatnonzero(org.here)
        return np.asarray(downstream(org.matrix(staff, staff), org.reports_to)[0].sum(axis=0), int)

    @kept
    def on_chart(self) -> Bools:
        return np.asarray(self.org.here & (counts(self.org.reports_to) + self.under > 0))

    @kept
    def staff_sizes(self) -> Ints:
        """`under` for all on the chart, in rising order."""
        return np.sort(self.under[self.on_chart])

    def prepare_words(self) -> None:
        _ = (
            nouns(self.graph),
            self._lately,
            self._rare_skills,
            self.org.names,
            self.org.ids,
            self.held_up_by,
            self.staff_sizes,
        )

    @cached_property
    def _ties(self) -> Graph:
        """The people who have a tie, with an event for each pair."""
        org = self.org
        ties = org.outgoing[self.tied][:, self.tied]
        pairs = (ties if org.graph.directed else sparse.triu(ties)).tocoo()
        events = pd.DataFrame(
            {"source": pairs.row, "target": pairs.col, "weight": pairs.data, "time": np.nan}
        )
        nodes = org.graph.nodes[["label", "id"]].iloc[self.tied].reset_index(drop=True)
        return replace(org.graph, nodes=nodes, events=events, weighted=True, rebuild=None)

    def _spread(self, values: Floats) -> Floats:
        everyone = np.zeros(self.org.graph.size)
        everyone[self.tied] = values
        return everyone

    @kept
    def _groups(self) -> Ints:
        """Each person's team if most have one of several; else main project; else their community's hub."""
        for belonging in (self.org.member_of, flipped(self.org.involvement)):
            group = first_in_row(largest(belonging, 1))
            known = group[self.tied][group[self.tied] >= 0]
            if len(known) >= len(self.tied) / 2 and len(np.unique(known)) > 1:
                return group
        from graphdb_app.algorithms.communities.leiden import leiden

        community, order = (
            leiden(self._ties, seed=self._seed),
            np.argsort(-self.hub[self.tied].round(12), kind="stable"),
        )
        centres = self.tied[order[np.unique(community[order], return_index=True)[1]]]
        group = np.full(self.org.graph.size, -1)
        group[self.tied] = centres[community]
        return group

    @kept
    def _outside(self) -> sparse.csr_array:
        """Person by the groups, other than their own, that they deal with."""
        group, ties = self._groups, self.org.closeness.tocoo()
        across = (group[ties.row] != group[ties.col]) & (group[ties.col] >= 0)
        return self.org.matrix(ties.row[across], group[ties.col[across]], ties.data[across])

    @kept
    def _rare_skills(self) -> sparse.csr_array:
        return flipped(keep_rows(self.rare, self.worth))

    @kept
    def _lately(self) -> tuple[str, Ints]:
        """The start of the last half-life, in words, and how many people each has dealt with since."""
        org, graph = self.org, self.org.dealings
        if not np.isfinite(org.recency.half_life):
            return "", np.zeros(org.graph.size, int)
        since = (org.recency.now - org.recency.half_life) // DAY * DAY
        recent = graph.time >= since
        ties = org.matrix(graph.source[recent], graph.target[recent])
        return f" since {day(since)}", counts(sparse.csr_array(ties + ties.T))
