"""A Trello board, exported as JSON. A card is a task, and its list is its state."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node, iso_seconds
from graphdb_app.sources.tables.states import status_of, unknown_states
from graphdb_app.sources.tables.words import plain_words

Item = dict[str, Any]
_CARD_LINK = re.compile(r"trello\.com/c/(\w+)")
_WAITS = re.compile(r"depend|blocked|blocker|waiting|prerequisite", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w.])@(\w+)")
_MOST_ACTIONS = 1_000
"""An export holds only this many of a board's latest events."""


def read(path: Path, options: SourceOptions) -> Reading:
    builder = Builder("Trello JSON")
    unknown: set[str] = set()
    for found in limits.json_values(read_text(path, options.encoding), path):
        with limits.expecting("a Trello board", path):
            if "idBoard" in found:
                raise InputError(
                    f"{path} is the export of one card. Export its board, from the board's menu."
                )
            board = _Board(builder, found)
            for card in found["cards"]:
                board.add_card(card)
            for checklist in board.checklists:
                board.add_checklist(checklist)
            for action in board.actions:
                board.add_action(action)
        unknown |= board.unknown_lists
        if len(board.actions) == _MOST_ACTIONS:
            builder.notes.append(
                f"{path.name} has only the board's last {_MOST_ACTIONS:,} events, as Trello exports no more. "
                "Older comments are missing, and a card that was finished earlier is dated by its last activity."
            )
    lines = unknown_states(list(unknown), "lists", "it is marked complete or archived")
    return replace(builder.reading(), lines=lines)


def _task(id: str) -> Node:
    return "Task", f"trello:{id}"


def _created(id: str) -> float:
    """An id starts with the time at which it was made."""
    return float(int(id[:8], 16)) if re.fullmatch(r"[0-9a-f]{24}", id) else UNDATED


def _list_status(name: str) -> str | None:
    """A list is often called `Done in March`."""
    return status_of(name) or status_of(plain_words(name).partition(" ")[0])


class _Board:
    def __init__(self, builder: Builder, board: Item) -> None:
        self.builder = builder
        self.project = builder.node(
            "Project", f"trello:{board.get('id') or board['name']}", name=board.get("name")
        )
        self.lists = {each["id"]: each for each in board.get("lists") or ()}
        self.labels = {each["id"]: each for each in board.get("labels") or ()}
        self.links = {card.get("shortLink"): _task(card["id"]) for card in board["cards"]}
        self.cards = {card["id"] for card in board["cards"]}
        self.actions = sorted(board.get("actions") or (), key=lambda action: action["date"])
        nested = (each for card in board["cards"] for each in card.get("checklists") or ())
        self.checklists = {each["id"]: each for each in (*nested, *(board.get("checklists") or ()))}.values()
        self.unknown_lists: set[str] = set()
        self.logins: dict[str, Node | None] = {}
        for member in (*(board.get("members") or ()), *(each.get("memberCreator") for each in self.actions)):
            if member:
                self.logins[member.get("username")] = self.person(member["id"], member)
        self.moved = {
            data["card"]["id"]: iso_seconds(action["date"])
            for action in self.actions
            if "listAfter" in (data := action.get("data") or {}) and "card" in data
        }

    def person(self, id: str, member: Item | None = None) -> Node | None:
        member = member or {}
        return self.builder.person(
            f"trello:{id}", member.get("fullName") or "", login=member.get("username") or ""
        )

    def add_card(self, card: Item) -> None:
        if card.get("isTemplate"):
            self.builder.skipped["templates"] += 1
            return
        place, created = self.lists.get(card.get("idList"), {}), _created(card["id"])
        status = "done" if card.get("dueComplete") else _list_status(place.get("name", "")) or "open"
        if status != "done" and (card.get("closed") or place.get("closed")):  # archived unfinished
            status = "cancelled"
        if status == "open" and place.get("name") and not _list_status(place["name"]):
            self.unknown_lists.add(place["name"])
        updated = iso_seconds(card.get("dateLastActivity"))
        moved = (
            self.moved.get(card["id"], UNDATED) if _list_status(place.get("name", "")) == status else UNDATED
        )
        ended = (iso_seconds(card.get("dateCompleted")), moved, iso_seconds(card.get("dateClosed")), updated)
        task = self.builder.node(
            *_task(card["id"]),
            title=card.get("name"),
            status=status,
            state=place.get("name"),
            created=created,
            updated=updated,
            start=iso_seconds(card.get("start")),
            due=iso_seconds(card.get("due")),
            done=next((time for time in ended if time > 0), None)
            if status in ("done", "cancelled")
            else None,
        )
        self.builder.link(task, "PART_OF", self.project, created, task[1])
        labels = card.get("labels") or [self.labels.get(id, {}) for id in card.get("idLabels") or ()]
        self.builder.requires(task, (label.get("name") for label in labels), created)
        for member in dict.fromkeys(card.get("idMembers") or ()):
            self.builder.link(self.person(member), "ASSIGNED_TO", task, created, task[1])
        for attachment in card.get("attachments") or ():
            self.builder.link(task, "RELATES_TO", self.linked(attachment.get("url")), created, task[1])

    def linked(self, text: str | None) -> Node | None:
        return self.links.get(found[1]) if (found := _CARD_LINK.search(text or "")) else None

    def add_checklist(self, checklist: Item) -> None:
        """An item that links to a card makes that a subtask; in a list called `Blocked by`, a dependency."""
        task, time = _task(checklist.get("idCard", "")), _created(checklist.get("idCard", ""))
        for item in checklist.get("checkItems") or ():
            if other := self.linked(item.get("name")):
                if _WAITS.search(checklist.get("name") or ""):
                    self.builder.link(task, "DEPENDS_ON", other, time, task[1])
                else:
                    self.builder.link(other, "PART_OF", task, time, task[1])

    def add_action(self, action: Item) -> None:
        data = action.get("data") or {}
        card, writer = (data.get("card") or {}).get("id", ""), action.get("idMemberCreator")
        type = {"createCard": "REPORTED", "commentCard": "COMMENTED"}.get(action["type"])
        if type and writer and card in self.cards:
            person, time, record = self.person(writer), iso_seconds(action["date"]), f"trello:{action['id']}"
            self.builder.link(person, type, _task(card), time, record)
            mentioned = map(self.logins.get, _MENTION.findall(data.get("text") or ""))
            self.builder.address(person, "MENTIONED", mentioned, time, record)
