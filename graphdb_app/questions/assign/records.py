"""From the graph to the records that `assign` learns from and matches tasks against."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing import ledger as channels
from graphdb_app.algorithms.staffing.assigning import Records
from graphdb_app.algorithms.staffing.ledger import Ledger, keyed
from graphdb_app.algorithms.staffing.titles import mentions, styles, terms
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import keep_columns
from graphdb_app.base.memo import kept
from graphdb_app.facts.activity import RECEIVED
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.dates import dates

Keys = tuple[Ints, Ints]
"""A row and a key for each entry."""


class TaskRecords:
    def __init__(self, work: Work) -> None:
        self.work, self.graph = work, work.graph

    def titles(self, tasks: Ints) -> pd.Series:
        """Empty for a task that is only known by its id."""
        names, ids = (self.graph.nodes[column].iloc[tasks] for column in ("name", "id"))
        return names.where(names != ids, "").reset_index(drop=True)

    @cached_property
    def parents(self) -> sparse.csr_array:
        return keep_columns(self.work.part_of, self.work.labelled("Task"))

    @cached_property
    def points_at(self) -> sparse.csr_array:
        """Task by task: itself, its parents and what it depends on. Neighbours share one of these."""
        tasks = np.flatnonzero(self.work.labelled("Task"))
        needs = self.work.ties("DEPENDS_ON", ("Task",), ("Task",))
        return sparse.csr_array(self.work.matrix(tasks, tasks) + self.parents + needs)

    @kept
    def ledger(self) -> Ledger:
        taken = self._facts("ASSIGNED_TO", "Task")
        rows, keys = self._described(taken["target"].to_numpy())
        parts, tables, first = [(rows, keys)], [taken.assign(task=taken["target"])], len(taken)
        for type, label, channel in (
            ("HAS_SKILL", "Skill", channels.DECLARED),
            ("WORKS_ON", "Project", channels.MEMBER),
        ):
            facts = self._facts(type, label)
            parts.append((first + np.arange(len(facts)), keyed(channel, facts["target"].to_numpy())))
            tables.append(facts.assign(task=-1))
            first += len(facts)
        return Ledger.build(pd.concat(tables).rename(columns={"source": "person"}), *_together(parts))

    def records(self, ledger: Ledger) -> Records:
        graph, people = self.graph, self.work.labelled(PERSON)
        exchanged = people[graph.source] & people[graph.target] & ~np.isnan(graph.time) & (graph.weight > 0)
        answered = exchanged & ~graph.typed(*RECEIVED)
        acted = np.concatenate([graph.time[exchanged], graph.time[answered]])
        order = np.argsort(acted, kind="stable")
        return Records(
            ledger,
            lambda tasks: self._wanted(ledger, self.titles(tasks), self._described(tasks)),
            np.concatenate([graph.source[exchanged], graph.target[answered]])[order],
            acted[order],
            np.where(people, np.nan_to_num(dates(graph, "left"), nan=np.inf), -np.inf),
        )

    def new_task(self, ledger: Ledger, title: str, skills: Ints, projects: Ints) -> sparse.csr_array:
        """A task that is not in the graph, by the ledger's keys."""
        titles = pd.Series([title], dtype="str")
        nodes = [keyed(channels.SKILL, skills), keyed(channels.PROJECT, projects)]
        keys = np.concatenate([_worded(titles)[1], *nodes])
        return self._wanted(ledger, titles, (np.zeros(len(keys), int), keys))

    def mentioned(self, titles: pd.Series) -> tuple[Ints, Ints]:
        """The position of a title, and a skill that it names."""
        skills = np.flatnonzero(self.work.labelled("Skill"))
        rows, named = mentions(titles, self.graph.nodes["name"].iloc[skills])
        return rows, skills[named]

    def _wanted(self, ledger: Ledger, titles: pd.Series, described: Keys) -> sparse.csr_array:
        """A task with no skills asks for those that its title names, and any task for declarers and members."""
        rows, keys = described
        named_in, skills = self.mentioned(titles)
        bare = ~np.isin(named_in, rows[(keys & 7) == channels.SKILL])
        rows, keys = _together([described, (named_in[bare], keyed(channels.SKILL, skills[bare]))])
        parts = [(rows, keys)]
        for had, asked in ((channels.SKILL, channels.DECLARED), (channels.PROJECT, channels.MEMBER)):
            here = (keys & 7) == had
            parts.append((rows[here], keyed(asked, keys[here] >> 3)))
        return ledger.wanted(*_together(parts), len(titles))

    def _described(self, tasks: Ints) -> Keys:
        parts = [_worded(self.titles(tasks))]
        for channel, matrix in (
            (channels.SKILL, self.work.requires),
            (channels.PROJECT, self.work.in_project),
            (channels.NEIGHBOUR, self.points_at),
        ):
            rows, nodes = matrix[tasks].nonzero()
            parts.append((rows, keyed(channel, nodes)))
        return _together(parts)

    def _facts(self, type: str, label: str) -> pd.DataFrame:
        """Each pair of a person and a node with the label, with the time of its first event."""
        graph, work = self.graph, self.work
        real = graph.typed(type) & (graph.weight > 0)
        real &= work.labelled(PERSON)[graph.source] & work.labelled(label)[graph.target]
        events = graph.events.loc[real, ["source", "target", "time"]]
        return events.groupby(["source", "target"], as_index=False)["time"].min()


def _worded(titles: pd.Series) -> Keys:
    found = {channels.TITLE: terms(titles), channels.STYLE: styles(titles)}
    return _together([(rows, keyed(channel, hashes)) for channel, (rows, hashes) in found.items()])


def _together(parts: list[Keys]) -> Keys:
    return np.concatenate([rows for rows, _ in parts]), np.concatenate([keys for _, keys in parts])
