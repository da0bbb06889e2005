"""Collects what a reader finds, and turns it into the common tables."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

import pandas as pd

from graphdb_app.base.tables import EDGE_COLUMNS, Tables
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import BOT, is_marked_bot, is_personal, is_vouched, not_a_person
from graphdb_app.sources.tables.values import from_seconds

Node = tuple[str, str]
"""Label and id."""
TIME_PROPERTIES = ("created", "updated", "done", "due", "start", "finish")
"""Given to the builder as Unix seconds."""
CROWD = 20
"""One message ties nobody to more people than this."""
FEW = 5
"""Up to this many people get a tie of full weight from one message; more share that many."""
UNDATED = math.nan


def iso_seconds(text: str | None) -> float:
    """A time that a program wrote. No zone means UTC; the year 1 is how some say that there is none."""
    if not text or text.startswith("0001"):
        return UNDATED
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class Builder:
    def __init__(self, format: str) -> None:
        self.format = format
        self.skipped: Counter[str] = Counter()
        self.notes: list[str] = []
        self._nodes: dict[Node, dict[str, Any]] = {}
        self._edges: list[tuple[Node, str, Node, float, float, str]] = []
        self._further: dict[int, dict[str, Any]] = {}
        self._excluded: dict[Node, str] = {}
        self._suspected: dict[Node, str] = {}
        self._cleared: set[Node] = set()
        self._called: dict[Node, str] = {}

    def node(self, label: str, id: str, /, **properties: Any) -> Node:
        """Add a node, or fill in what is not yet known of it."""
        known = self._nodes.setdefault((label, id), {})
        for name, value in properties.items():
            if name not in known and (value := _cleaned(value)) is not None:
                known[name] = value
        return label, id

    def person(self, id: str, name: str = "", email: str = "", login: str = "", **more: Any) -> Node | None:
        """Add a person; None for an account that is not one, which is counted and named in the summary.

        A bot-like name costs only this mention, if the id also comes with a person's name.
        """
        node = ("Person", id)
        reason = BOT if is_marked_bot(id, name, email, login) else not_a_person(name, email, login)
        reason = None if is_vouched(id) else reason
        if reason or node in self._excluded:
            self._called.setdefault(node, _cleaned(name) or _cleaned(login) or "")
            if reason:
                self._suspected.setdefault(node, reason)
            return None
        if name:
            self._cleared.add(node)
        elif node in self._suspected and node not in self._cleared:
            return None
        email = email.lower() if is_personal(email) else ""
        return self.node("Person", id, name=name, email=email, login=login, **more)

    def exclude(self, id: str, reason: str) -> None:
        """This account is not a person, whatever the source says of it. Only the roster outranks this."""
        if not is_vouched(id):
            self._excluded.setdefault(("Person", id), reason)

    def link(
        self,
        source: Node | None,
        type: str,
        target: Node | None,
        time: float,
        record: str,
        weight: float = 1.0,
        **further: Any,
    ) -> None:
        """Add an event, unless an end is not a person after all or both ends are the same."""
        if source and target and source != target:
            if further:
                self._further[len(self._edges)] = further
            self._edges.append((source, type, target, weight, time, record))

    def requires(self, task: Node, skills: Iterable[str], time: float) -> None:
        """A label is a plain word, so that it meets the same skill from any other source."""
        for skill in dict.fromkeys(filter(None, map(_cleaned, skills))):
            self.link(task, "REQUIRES", self.node("Skill", skill, name=skill), time, task[1])

    def address(
        self, sender: Node | None, type: str, people: Iterable[Node | None], time: float, record: str
    ) -> None:
        """Tie the sender of one message to each of the people it is meant for."""
        others = dict.fromkeys(person for person in people if person and person != sender)
        if sender and others and not self.is_crowd(others):
            for person in others:
                self.link(sender, type, person, time, record, min(1.0, FEW / len(others)))

    def is_crowd(self, people: Collection[object]) -> bool:
        if len(people) > CROWD:
            self.skipped[f"mailings, mentions, threads or reactions of more than {CROWD} people"] += 1
        return len(people) > CROWD

    def reading(self) -> Reading:
        suspected = {node: reason for node, reason in self._suspected.items() if node not in self._cleared}
        self._excluded = suspected | self._excluded
        bots = {node[1]: self._called.get(node, "") for node, why in self._excluded.items() if why == BOT}
        rows: dict[str, list[dict[str, Any]]] = {}
        for (label, id), properties in self._nodes.items():
            if (label, id) not in self._excluded:
                rows.setdefault(label, []).append({**properties, "id": id})
        nodes = {label: _node_table(found) for label, found in rows.items()}
        skipped = self.skipped + Counter(self._excluded.values())
        return Reading(self.format, Tables(nodes, self._edge_table()), skipped, self.notes, bots=bots)

    def _edge_table(self) -> pd.DataFrame:
        edges, excluded = self._edges, self._excluded
        table = pd.DataFrame(
            {
                "source_label": pd.array([edge[0][0] for edge in edges], "str"),
                "source": pd.array([edge[0][1] for edge in edges], "str"),
                "type": pd.array([edge[1] for edge in edges], "str"),
                "target_label": pd.array([edge[2][0] for edge in edges], "str"),
                "target": pd.array([edge[2][1] for edge in edges], "str"),
                "weight": pd.Series([edge[3] for edge in edges], dtype=float),
                "time": pd.Series([edge[4] for edge in edges], dtype=float),
                "record": pd.array([edge[5] for edge in edges], "str"),
            }
        )[[*EDGE_COLUMNS, "record"]]
        if self._further:
            table = table.join(pd.DataFrame(list(self._further.values()), index=list(self._further)))
        keep = [edge[0] not in excluded and edge[2] not in excluded for edge in edges]
        return table.loc[keep].reset_index(drop=True)


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no database stores.
        return normalize("NFC", value.encode(errors="replace").decode()).strip() or None
    return None if isinstance(value, float) and math.isnan(value) else value


def _node_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    for name in table.columns.intersection(TIME_PROPERTIES):
        table[name] = from_seconds(table[name].astype(float))
    flags = [name for name, column in table.items() if pd.api.types.infer_dtype(column) == "boolean"]
    return table[["id", *table.columns.drop("id")]].astype(dict.fromkeys(flags, "boolean"))
