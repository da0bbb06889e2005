"""People who are probably in the graph twice. Nothing here merges them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations

import pandas as pd

from graphdb_app.sources.merge.identity import by_preference, emails
from graphdb_app.sources.merge.joining import places_of
from graphdb_app.sources.merge.names import initials, is_full_name, short_key, words
from graphdb_app.sources.systems.accounts import is_placeholder_name, login_of

COLUMNS = ["id", "name", "alias", "alias_name", "sure", "evidence"]
COMMON = 12
"""A name or login that more people than this share is no evidence."""


def proposals(accounts: pd.DataFrame, apart: Collection[str] = ()) -> pd.DataFrame:
    """Pairs that look like one person. They are `sure` if the evidence is strong and nobody else fits it.

    The accounts that a user has set `apart` are not proposed again.
    """
    accounts = accounts[~accounts["_person"].isin(accounts["_person"][accounts["id"].isin(apart)])]
    accounts = accounts.reindex(
        columns=["id", "name", "login", "email", "emails", "_origin", "_rank", "_person"]
    )
    accounts = by_preference(accounts.astype({"name": "str", "login": "str"}))
    found = emails(accounts)
    clues: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for person, kind, key, evidence in _clues(accounts, found):
        clues[kind, key].setdefault(person, evidence)
    groups = {clue: people for clue, people in clues.items() if 1 < len(people) <= COMMON}

    involved = accounts[accounts["_person"].isin({person for people in groups.values() for person in people})]
    places: dict[str, set[str]] = defaultdict(set)
    for person, account, origin in involved[["_person", "id", "_origin"]].dropna().to_numpy():
        places[person] |= places_of(account, origin)
    letters: dict[str, set[str]] = defaultdict(set)
    for person, name in involved[["_person", "name"]].dropna().to_numpy():
        letters[person] |= initials(name)
    order = {person: at for at, person in enumerate(involved["_person"].unique())}

    def told_apart(one: str, other: str) -> bool:
        """One system knows them as two, or each has an initial that the other lacks."""
        return bool(
            places[one] & places[other] or (letters[one] - letters[other] and letters[other] - letters[one])
        )

    pairs: dict[tuple[str, str], tuple[bool, str]] = {}
    for (kind, _), people in groups.items():
        candidates = list(combinations(sorted(people, key=order.__getitem__), 2))
        # Two addresses may share a mailbox that is nobody's name, such as github.com@.
        is_named = kind == "login" or (
            kind == "name" and any(each.startswith("name") for each in people.values())
        )
        sure = is_named and not any(told_apart(*pair) for pair in candidates)
        for one, other in candidates:
            guessed = kind == "guess" and people[one].startswith("login") == people[other].startswith("login")
            if not (guessed or places[one] & places[other]):
                same = people[one] == people[other]
                evidence = f"same {people[one]}" if same else f"{people[one]} and {people[other]}"
                pairs[one, other] = max(pairs.get((one, other), (False, "")), (sure, evidence))
    # Sure pairs form chains. One that would join two people who are told apart is in doubt all along.
    chains = {person: {person} for person in order}
    joining = set()
    for one, other in sorted(pairs, key=lambda pair: (order[pair[0]], order[pair[1]])):
        if pairs[one, other][0] and chains[one] is not chains[other]:
            joining.add((one, other))
            chains.update(dict.fromkeys(joined := chains[one] | chains[other], joined))
    sound = {
        min(chain): not any(told_apart(*pair) for pair in combinations(chain, 2))
        for chain in {id(each): each for each in chains.values()}.values()
    }
    names = involved.groupby("_person")["name"].first()
    rows = [
        (one, names[one], other, names[other], sure and sound[min(chains[one])], evidence)
        for (one, other), (sure, evidence) in pairs.items()
        if (one, other) in joining or other not in chains[one] or (sure and not sound[min(chains[one])])
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"sure": bool})
    return table.sort_values(["sure", "id", "alias"], ascending=[False, True, True], ignore_index=True)


def _clues(accounts: pd.DataFrame, found: pd.Series) -> Iterator[tuple[str, str, str, str]]:
    """Person, kind of clue, what others would have in common with it, and how to say it."""
    spelled_out = accounts["id"].where(accounts["_origin"].isna() & accounts["id"].str.contains(" "))
    names = accounts["name"].fillna(spelled_out).dropna()
    logins = accounts["login"].dropna()
    for person, name in zip(accounts["_person"].loc[names.index].tolist(), names.tolist(), strict=True):
        key = short_key(name)
        if key and not is_placeholder_name(name):
            yield person, "name" if is_full_name(name) else "word", key, f"name {name!r}"
        if len(logins) and len(parts := words(" ".join(reversed(name.split(","))))) > 1:
            first, last = parts[0], parts[-1]
            for login in (first + last, first[0] + last, first + last[0]):
                yield person, "guess", login, f"name {name!r}"
    for person, login in zip(accounts["_person"].loc[logins.index].tolist(), logins.tolist(), strict=True):
        yield person, "login", login.lower(), f"login {login!r}"
        yield person, "guess", "".join(words(login)), f"login {login!r}"
    for person, address in zip(accounts["_person"].loc[found.index].tolist(), found.tolist(), strict=True):
        if login := login_of(address):
            yield person, "login", login, f"GitHub address {address}"
        elif is_full_name(mailbox := address.partition("@")[0]):
            yield person, "name", short_key(mailbox), f"address {address}"
