"""A Slack export, as a folder or a zip: who answered, mentioned and reacted to whom, and when."""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphdb_app.base import progress
from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.files import check_archive
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import BOT
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node
from graphdb_app.sources.systems.signatures import SLACK_CONVERSATIONS, slack_root
from graphdb_app.sources.tables.values import LAST_SECOND

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_PLACE = re.compile(r"(teams/[^/]+/)?([^/]+/\d[^/]*|[^/]+)")
"""Where an export has its lists and its days. Other folders hold attachments."""
_MENTION = re.compile(r"<@([UW][A-Z0-9]+)[|>]")
_CONVERSATION = {None, "thread_broadcast", "reply_broadcast", "file_share", "file_comment", "me_message"}
"""The subtypes that somebody wrote; the rest are joins, renamings and the like."""
Records = Callable[[str], list[Any]]


def read(path: Path, options: SourceOptions) -> Reading:
    workspace = _Workspace()
    with _opened(path) as (names, records):
        # Enterprise Grid repeats the layout under teams/NAME/ for each of its workspaces.
        files = [(name, *name.rpartition("/")[::2]) for name in sorted(names) if _PLACE.fullmatch(name)]
        for name, _, file in files:
            if file in ("users.json", "org_users.json"):
                with limits.expecting("a list of Slack users", path / name):
                    for user in records(name):
                        workspace.add_user(user)
        conversations = {}
        for name, folder, file in files:
            if file in SLACK_CONVERSATIONS:
                with limits.expecting("a list of Slack conversations", path / name):
                    for each in records(name):
                        conversation = workspace.add_conversation(each, file in ("dms.json", "mpims.json"))
                        conversations[folder, each["id"]] = conversation
                        conversations[folder, each.get("name")] = conversation
        for name, folder, file in progress.track(files, "Reading Slack messages"):
            if folder and _DAY_FILE.fullmatch(file):
                team, _, channel = folder.rpartition("/")
                if (team, channel) not in conversations:
                    conversations[team, channel] = conversations.get(
                        ("", channel)
                    ) or workspace.add_conversation({"id": folder, "name": channel}, False)
                with limits.expecting("a day of Slack messages", path / name):
                    for message in records(name):
                        workspace.add_message(message, *conversations[team, channel])
    return workspace.reading()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[set[str], Records]]:
    """The names of the export's files, and a way to get the records in one."""

    def records(data: bytes, name: str) -> list[Any]:
        pages = limits.json_values(data.decode(json.detect_encoding(data)), path / name)
        return [record for page in pages for record in page]

    if path.is_dir():
        names = {each.relative_to(path).as_posix() for each in path.rglob("*.json")}
        yield names, lambda name: records((path / name).read_bytes(), name)
        return
    check_archive(path)
    with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
        entries = [entry for entry in archive.infolist() if entry.filename.endswith(".json")]
        root = slack_root(archive.namelist())
        if root is None:
            raise InputError(f"{path} is not a Slack export: it has no channels.json.")
        usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if any(entry.flag_bits & 1 or entry.compress_type not in usual for entry in entries):
            raise InputError(f"{path} is encrypted or unusually packed. Unpack it and load the folder.")
        inside = {entry.filename.removeprefix(f"{root}/"): entry for entry in entries}
        yield set(inside), lambda name: records(archive.open(inside[name]).read(inside[name].file_size), name)


class _Workspace:
    def __init__(self) -> None:
        self.builder = Builder("Slack export")
        self.listed: set[str] = set()
        self.global_ids: dict[str, str] = {}
        self.people: dict[str, Node | None] = {}
        self.authors: dict[str, Node | None] = {}
        self.threads: dict[str, list[tuple[Node, float, str]]] = defaultdict(list)
        self.starters: dict[str, str] = {}
        self.memberships: set[tuple[Node | None, str]] = set()
        self.add_bot("USLACKBOT")

    def add_bot(self, id: str) -> None:
        self.builder.exclude(f"slack:{id}", BOT)
        self.people[id] = None

    def person(self, id: str) -> Node | None:
        id = self.global_ids.get(id, id)
        if id not in self.people:
            self.people[id] = self.builder.person(f"slack:{id}")
        return self.people[id]

    def add_user(self, user: dict[str, Any]) -> None:
        id, profile = user["id"], user.get("profile") or {}
        if (everywhere := (user.get("enterprise_user") or {}).get("id")) in self.listed:
            self.listed.add(id)
            self.global_ids[id] = id = everywhere
        # The organisation's list comes first. Someone who left one workspace has not left the company.
        deactivated = user.get("deleted") and id not in self.listed
        self.listed.add(id)
        if user.get("is_bot") or user.get("is_workflow_bot") or profile.get("bot_id"):
            self.add_bot(id)
            return
        self.people[id] = self.builder.person(
            f"slack:{id}",
            profile.get("real_name") or user.get("real_name") or user.get("name") or "",
            profile.get("email") or "",
            role=str(profile.get("title") or ""),
            deactivated=bool(deactivated) or None,
        )

    def add_conversation(self, found: dict[str, Any], direct: bool) -> tuple[str, list[Node | None] | None]:
        """Its id, and for direct messages the people who get them. Being in a channel is no tie."""
        id = f"slack:{found['id']}"
        members = [self.person(member) for member in dict.fromkeys(found.get("members") or ())]
        if direct:
            return id, members
        channel = self.builder.node(
            "Channel", id, name=str(found["name"]), archived=bool(found.get("is_archived"))
        )
        for member in members:
            if (member, id) not in self.memberships:  # each workspace that shares a channel lists it
                self.memberships.add((member, id))
                self.builder.link(member, "IN_CHANNEL", channel, UNDATED, id)
        return id, None

    def add_message(self, message: dict[str, Any], channel: str, members: list[Node | None] | None) -> None:
        builder = self.builder
        if message.get("subtype") not in _CONVERSATION and message["subtype"] != "bot_message":
            builder.skipped["joins and other notices"] += 1
            return
        record, time = f"{channel}/{message['ts']}", float(message["ts"])
        if not 0 <= time <= LAST_SECOND:
            raise ValueError(f"{message['ts']!r} is not a time")
        if record in self.authors:
            builder.skipped["messages stored twice"] += 1
            return
        author = self.authors[record] = self.author(message)
        if not author:
            builder.skipped["messages by bots"] += 1
            return
        if members is None:
            builder.link(author, "POSTED_IN", ("Channel", channel), time, record)
        else:
            builder.address(author, "MESSAGED", members, time, record)
        if mentioned := _MENTION.findall(
            (message.get("comment") or {}).get("comment") or message.get("text") or ""
        ):
            builder.address(author, "MENTIONED", map(self.person, mentioned), time, record)
        if message.get("thread_ts") not in (None, message["ts"]):
            thread = f"{channel}/{message['thread_ts']}"
            self.threads[thread].append((author, time, record))
            if starter := message.get("parent_user_id") or (message.get("root") or {}).get("user"):
                self.starters[thread] = starter
        reacting = [user for reaction in message.get("reactions") or () for user in reaction.get("users", ())]
        if reacting and not builder.is_crowd(set(reacting)):
            for user in reacting:
                builder.link(self.person(user), "REACTED", author, time, record)

    def author(self, message: dict[str, Any]) -> Node | None:
        user = message.get("user") or (message.get("comment") or {}).get("user")
        if not user or message.get("bot_id") or message.get("subtype") == "bot_message":
            # An app may post in a listed person's name, which does not make that person a bot.
            if user not in self.listed:
                self.add_bot(user or message.get("bot_id") or message.get("username") or "")
            return None
        if user not in self.listed and (profile := message.get("user_profile")):
            self.builder.person(f"slack:{user}", profile.get("real_name") or profile.get("name") or "")
        return self.person(user)

    def reading(self) -> Reading:
        for thread, replies in self.threads.items():
            if thread in self.authors:
                starter = self.authors[thread]
            elif thread in self.starters:
                starter = self.person(self.starters[thread])
            else:
                self.builder.skipped["replies to a message that is not in the export"] += len(replies)
                continue
            if not self.builder.is_crowd({author for author, _, _ in replies}):
                for author, time, record in replies:
                    self.builder.link(author, "REPLIED", starter, time, record)
        self.authors.clear()
        return self.builder.reading()
