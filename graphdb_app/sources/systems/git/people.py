"""Who is behind each name and address in a history."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from graphdb_app.sources.systems.accounts import (
    is_personal,
    is_placeholder_name,
    is_role,
    login_of,
    not_a_person,
)
from graphdb_app.sources.systems.builder import Builder, Node
from graphdb_app.sources.systems.git import history
from graphdb_app.sources.systems.git.history import Commit, Identity
from graphdb_app.sources.systems.git.project import Project


class People:
    """Adds them to the builder. An address is one person, however they spell their name."""

    def __init__(self, builder: Builder, path: Path, project: Project, commits: list[Commit]) -> None:
        last_use: dict[Identity, float] = {}
        for commit in commits:
            for identity, time in _uses(commit):
                last_use[identity] = max(last_use.get(identity, -math.inf), time)
        signers = {each for commit in commits for each in (commit.author, commit.committer)}
        proper = history.mailmapped(path, last_use)
        addresses = _addresses(proper)

        # The first name that the builder hears is shown: the latest with which they signed a commit themselves.
        def preference(identity: Identity) -> tuple[bool, bool, float, Identity]:
            name = proper[identity][0]
            return (
                not name or is_placeholder_name(name),
                identity not in signers,
                -last_use[identity],
                identity,
            )

        self._nodes: dict[Identity, Node | None] = {}
        identities: dict[Node, list[Identity]] = defaultdict(list)
        for identity in sorted(last_use, key=preference):
            node = self._nodes[identity] = _person(builder, project, proper[identity], addresses)
            if node:
                identities[node].append(identity)

        proven = {self._nodes[each] for each in signers}
        for commit in commits:
            proven.update(self.authors(commit)[:1], self.reviewers(commit))
        for node, theirs in identities.items():
            names = dict.fromkeys(proper[each][0] for each in theirs)
            last_seen = max(last_use[each] for each in theirs)
            builder.node(
                *node,
                names=[name for name in names if name and not is_placeholder_name(name)],
                last_seen=last_seen if math.isfinite(last_seen) else None,
                only_coauthor=node not in proven or None,
            )

    def __getitem__(self, identity: Identity) -> Node | None:
        """None for a bot or a placeholder."""
        return self._nodes[identity]

    def authors(self, commit: Commit) -> list[Node]:
        """The author first. What a bot committed belongs to its human co-authors."""
        return self._among((commit.author, *commit.coauthors))

    def reviewers(self, commit: Commit) -> list[Node]:
        return self._among(commit.reviewers)

    def _among(self, identities: tuple[Identity, ...]) -> list[Node]:
        return list(dict.fromkeys(node for each in identities if (node := self._nodes[each])))


def _uses(commit: Commit) -> Iterator[tuple[Identity, float]]:
    """When each did their part: an author is not active again when someone else applies their patch."""
    yield from ((each, commit.time) for each in (commit.author, *commit.coauthors))
    yield from ((each, commit.committed) for each in (commit.committer, *commit.reviewers))


def _person(
    builder: Builder, project: Project, identity: Identity, addresses: dict[Identity, set[str]]
) -> Node | None:
    name, email = identity[0], identity[1].lower()
    known = sorted(addresses.get(_key(identity), ()))
    login = next(filter(None, map(login_of, known)), "")
    if _identifies(identity):
        return builder.person(f"mail:{email}", name, email, login, emails=known if len(known) > 1 else None)
    called = name or email
    return builder.person(
        f"{project.ids.commits}/{called}",
        name or "unknown",
        "" if is_role(email) else email,
        login,
        emails=known or None,
        former_ids=[f"mail:{email}"] * is_role(email)
        + [f"{each.commits}/{called}" for each in project.former]
        or None,
    )


def _identifies(identity: Identity) -> bool:
    """Whether the address is one person's. dev@ is anyone's, unless the domain is named after the sender."""
    name, email = identity
    if not is_role(email):
        return is_personal(email)
    host, parts = email.lower().rpartition("@")[2], re.findall(r"\w{3,}", name.lower())
    return is_personal(email) and any(host.startswith(part) for part in parts)


def _key(identity: Identity) -> Identity:
    return "" if _identifies(identity) else identity[0], identity[1].lower()


def _addresses(proper: dict[Identity, Identity]) -> dict[Identity, set[str]]:
    """By `_key`, the addresses that the mailmap gives to one person alone."""
    owners = defaultdict(set)
    for used, meant in proper.items():
        for each in (used, meant):
            if _identifies(each) and not not_a_person(email=each[1]):
                owners[each[1].lower()].add(_key(meant))
    addresses = defaultdict(set)
    for address, (owner, *others) in owners.items():
        if not others:
            addresses[owner].add(address)
    return addresses
