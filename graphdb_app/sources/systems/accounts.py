"""The one rule for accounts that are not people. Its lists are in words/accounts.toml."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache

from graphdb_app.base.context import setting
from graphdb_app.sources.tables.words import phrases, word_list

BOT = "bots"
PLACEHOLDER = "placeholders and deleted accounts"
LIST = "mailing lists and shared mailboxes"

_NO_REPLY = re.compile(r"(.*[-_.+])?(no|do[-_.]?not)[-_.]?reply([-_.+].*)?")
_LOGIN_ADDRESS = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.github\.com")
_LIST = re.compile(
    r"all|all[-_.].+|.+-(all|team|staff|list|devel|dev|users|announce|discuss|request|owner)|.+[_.]team"
    r"|everyone|everybody|team|staff|company|announce(ments)?|newsletter|info|support|helpdesk|sales|office"
)
_LIST_HOST = re.compile(r"lists?\..+|googlegroups\.com|groups\.io")

_marks: ContextVar[tuple[Collection[str], re.Pattern[str]] | None] = ContextVar("marks", default=None)


@lru_cache(maxsize=2**16)
def not_a_person(name: str = "", email: str = "", login: str = "") -> str | None:
    """`BOT` or `PLACEHOLDER` if the account is one. A real address or login outweighs a blank name."""
    is_pipeline = name.endswith(" CI") and not name.isupper()  # unlike the surname Ci
    name, email, login = (text[:200].strip().casefold() for text in (name, email, login))
    login = login or login_of(email)
    mailbox = "" if is_named_after(name, email) else email.partition("@")[0]
    *first, last = name.split() or [""]
    if (
        last == "bot"
        and mailbox == ".".join([*first, last])
        and first
        and not _listed("bots", "jobs", first[0])
    ):
        name = mailbox = ""  # a surname
    if (
        any(_listed("bots", "anywhere", text) or _NO_REPLY.fullmatch(text) for text in (name, mailbox, login))
        or any(_listed("bots", "names", text) for text in (name, login))
        or is_pipeline
        or _listed("bots", "logins", login)
        or _listed("bots", "addresses", email)
    ):
        return BOT
    is_blank = is_placeholder_name(login or name) and (
        email or not _listed("placeholders", "defaults", login or name)
    )
    return PLACEHOLDER if is_blank and not is_personal(email) else None


def is_placeholder_name(name: str) -> bool:
    name = name.strip().casefold()
    return any(_listed("placeholders", key, name) for key in ("names", "defaults")) or bool(
        re.fullmatch(r"-+|\?+", name)
    )


def is_personal(email: str) -> bool:
    """Whether an address says who someone is; many people have been root@localhost."""
    mailbox, _, host = email.casefold().partition("@")
    return bool(mailbox and host) and not _listed("placeholders", "addresses", f"{mailbox}@{host}")


def is_role(email: str) -> bool:
    """Whether people may share this address, as with dev@ or noreply@. An agent's own address is no role."""
    mailbox = (email := email.casefold()).partition("@")[0]
    shared = _listed("roles", "mailboxes", mailbox) or bool(_NO_REPLY.fullmatch(mailbox))
    return shared and is_personal(email) and not _listed("bots", "addresses", email)


def is_named_after(name: str, email: str) -> bool:
    """Whether the mailbox is the surname or the initials of a full name: Carla Ito may well be ci@."""
    parts, mailbox = name.casefold().split(), email.casefold().partition("@")[0]
    if len(parts) != 2 or parts[0] == mailbox or parts[0] in email.casefold().partition("@")[2].split("."):
        return False  # Acme Support <support@acme.example> is named after its company
    return mailbox in (parts[1], parts[0][0] + parts[1][0])


def login_of(email: str) -> str:
    """The login in GitHub's no-reply address; nothing for any other."""
    return found[1] if (found := _LOGIN_ADDRESS.fullmatch(email)) else ""


def looks_like_list(email: str) -> bool:
    """For the groups that mail servers expand without leaving a `List-Id`."""
    mailbox, _, host = email.partition("@")
    return bool(_LIST.fullmatch(mailbox) or _LIST_HOST.fullmatch(host))


def wildcards(entries: Iterable[str]) -> re.Pattern[str]:
    """Matches any entry, in lower case, where `*` stands for any characters."""
    each = (".*".join(map(re.escape, re.split(r"\*+", entry.casefold()))) for entry in entries)
    return re.compile("|".join(each) or "(?!)")


@contextmanager
def marking(people: Collection[str], bots: Iterable[str]) -> Iterator[None]:
    """While a source is read, the roster outranks the rule: `people` are ids, and `bots` are `wildcards`."""
    with setting(_marks, (people, wildcards(bots))):
        yield


def is_vouched(id: str) -> bool:
    marks = _marks.get()
    return marks is not None and (id in marks[0] or id.removeprefix("mail:") in marks[0])


def is_marked_bot(*texts: str) -> bool:
    marks = _marks.get()
    return marks is not None and any(marks[1].fullmatch(text.casefold()) for text in texts if text)


def _listed(section: str, key: str, text: str) -> bool:
    return bool(text and _pattern(section, key).fullmatch(text))


@cache
def _pattern(section: str, key: str) -> re.Pattern[str]:
    return wildcards(phrases(word_list("accounts")[section][key]))
