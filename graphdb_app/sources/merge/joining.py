"""Accounts that are one person though no address says so: they share a GitHub login or a full name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

import pandas as pd

from graphdb_app.sources.merge.names import initials, is_full_name, name_key, short_key, words
from graphdb_app.sources.systems.accounts import is_placeholder_name, login_of

BY_ADDRESS = ("mail:", "git:")
"""In mail and in git, one person has an id for each of their addresses."""
DISTINCTIVE = 10
"""A shorter login of letters alone may be someone else's first name."""
_SYSTEM = re.compile(r"(jira|slack|github|gitlab|trello):")
"""Their accounts are the same in every export."""
_ACCOUNT_NUMBER = re.compile(r"(\d+)\+")
"""In a no-reply address. It stays when the login is changed."""


def places_of(account: str, origin: str) -> set[str]:
    """The files and systems that would know it if two of their accounts were one person."""
    return set() if account.startswith(BY_ADDRESS) else {origin, *_SYSTEM.findall(account)[:1]}


def spellings(accounts: pd.DataFrame) -> pd.Series:
    """Every name of each row, under the row's index."""
    columns = [
        accounts[name].explode().dropna().astype("str") for name in ("name", "_names") if name in accounts
    ]
    return pd.concat([accounts["id"][:0], *columns])


def joined(
    accounts: pd.DataFrame, addresses: pd.Series, listed: pd.Series, apart: Collection[int]
) -> tuple[pd.Series, pd.Series]:
    """Each row's group once logins have joined some, and once full names have too.

    `accounts` has the `_group` that ids, addresses and aliases gave each row. `listed` marks the rows of tables.
    """
    groups = accounts["_group"]
    if listed[accounts["_origin"].notna()].all():
        return groups, groups
    names = spellings(accounts)
    by_name: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for group, name in zip(groups[names.index].tolist(), names.tolist(), strict=True):
        if group not in apart and is_full_name(name) and not is_placeholder_name(name):
            by_name[short_key(name)].append((group, name))
    for group, mailbox in _spelled_out(accounts, addresses):
        if group not in apart and (key := short_key(mailbox)) in by_name:
            by_name[key].append((group, mailbox))
    by_login = defaultdict(set)
    for row, login in _logins(accounts, addresses, listed):
        if (group := groups[row]) not in apart:
            by_login[login].add(group)

    people = _People()
    given = accounts[accounts["_origin"].notna()].assign(_origin=accounts["_origin"].mask(listed, "a table"))
    for group, account, origin in given[["_group", "id", "_origin"]].to_numpy().tolist():
        people.places[group] |= places_of(account, origin)
    for key, holders in by_name.items():
        for group, name in holders:
            if letters := initials(name):
                people.initials[group].setdefault(key, set()).add(letters)
    people.join(by_login.values())
    after_logins = groups.map(people.of)
    signed = names[accounts["id"][names.index].str.startswith(BY_ADDRESS).to_numpy()].str.lower()
    signing_with_login = (
        {group, *by_login[name]}
        for group, name in zip(groups[signed.index].tolist(), signed.tolist(), strict=True)
        if name in by_login and group not in apart and (len(name) >= DISTINCTIVE or not name.isalpha())
    )
    people.join(chain(*map(_namesakes, by_name.values()), signing_with_login))
    return after_logins, groups.map(people.of)


def _spelled_out(accounts: pd.DataFrame, addresses: pd.Series) -> Iterator[tuple[int, str]]:
    """Mailboxes such as ada.quill@, unless their account has an altogether different full name."""
    rows = (
        accounts.reindex(columns=["_group", "name"]).loc[addresses.index].astype({"name": "str"}).fillna("")
    )
    for (group, name), address in zip(rows.to_numpy().tolist(), addresses.tolist(), strict=True):
        mailbox = address.partition("@")[0]
        if is_full_name(mailbox) and (not is_full_name(name) or set(words(name)) & set(words(mailbox))):
            yield group, mailbox


def _logins(accounts: pd.DataFrame, addresses: pd.Series, listed: pd.Series) -> Iterator[tuple[int, str]]:
    if "login" in accounts:
        logins = accounts["login"][listed | accounts["id"].str.startswith("github:")].dropna().astype("str")
        yield from zip(logins.index.tolist(), logins.str.lower().tolist(), strict=True)
    for row, address in zip(addresses.index.tolist(), addresses.tolist(), strict=True):
        if login := login_of(address):
            yield row, login
            if number := _ACCOUNT_NUMBER.match(address):
                yield row, f"#{number[1]}"


def _namesakes(holders: list[tuple[int, str]]) -> Iterable[set[int]]:
    """Beside Sam A. Lee and Sam B. Lee, a plain Sam Lee could be either, so only equal spellings join."""
    if _agree({initials(name) for _, name in holders}):
        return [{group for group, _ in holders}]
    alike = defaultdict(set)
    for group, name in holders:
        alike[name_key(name)].add(group)
    return [groups for key, groups in alike.items() if initials(key)]


def _agree(spelled: Collection[frozenset[str]]) -> bool:
    """`J` and `J R` may be one person's initials; `J` and `R` are not."""
    fullest = max(spelled, key=len, default=frozenset())
    return all(each <= fullest for each in spelled)


class _People:
    """Groups of accounts, which are joined only where nothing tells them apart."""

    def __init__(self) -> None:
        self.places: dict[int, set[str]] = defaultdict(set)
        self.initials: dict[int, dict[str, set[frozenset[str]]]] = defaultdict(dict)
        self._parent: dict[int, int] = {}

    def of(self, group: int) -> int:
        while group in self._parent:
            group = self._parent[group]
        return group

    def join(self, clues: Iterable[set[int]]) -> None:
        """Each clue has the groups that share something. A chain of clues that ends in a conflict joins nobody."""
        chains: dict[int, set[int]] = {}
        for clue in clues:
            if len(groups := set(map(self.of, clue))) > 1 and self._may_be_one(groups):
                groups = groups.union(*(chains.get(each, ()) for each in groups))
                chains.update(dict.fromkeys(groups, groups))
        for first, groups in chains.items():
            if first == min(groups) and self._may_be_one(groups):
                for other in groups - {first}:
                    self._parent[other] = first
                    self.places[first] |= self.places[other]
                    for key, spelled in self.initials[other].items():
                        self.initials[first].setdefault(key, set()).update(spelled)

    def _may_be_one(self, groups: set[int]) -> bool:
        places = [place for each in groups for place in self.places[each]]
        spelled: dict[str, set[frozenset[str]]] = defaultdict(set)
        for each in groups:
            for key, letters in self.initials[each].items():
                spelled[key] |= letters
        return len(places) == len(set(places)) and all(map(_agree, spelled.values()))
