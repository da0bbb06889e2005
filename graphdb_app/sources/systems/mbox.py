"""A mailbox: who wrote to whom, who answered whom, and when. Only headers are looked at."""

import email.utils
import hashlib
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from graphdb_app.base import progress
from graphdb_app.base.times import DAY
from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.files import suffix
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import LIST, is_named_after, looks_like_list
from graphdb_app.sources.systems.builder import CROWD, UNDATED, Builder, Node
from graphdb_app.sources.systems.discarded_mail import is_discard_folder, is_discarded
from graphdb_app.sources.systems.signatures import MBOX_SEPARATOR, mbox

Headers = dict[str, str]
Address = tuple[str, str]
"""Display name, still encoded, and address in lower case."""
_RECIPIENTS = ("bcc", "cc", "to")
_FIELD = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
_ARCHIVED = re.compile(r"^([^\s@]+) at ([\w.-]+)(?=\s*(\(|$))")
_AUTOMATIC_SUBJECT = re.compile(
    r"(automatic reply|auto(matic)?[- ]?(reply|response)|out of office autoreply):", re.I
)
# Newer Pythons give up on a whole list for one flaw, unless told otherwise.
_LENIENT: dict[str, Any] = {"strict": False} if hasattr(email.utils, "supports_strict_parsing") else {}


@dataclass(frozen=True, slots=True)
class _Message:
    writers: tuple[Address, ...]
    """The sender, then those who may stand behind it if it is a list."""
    recipients: tuple[Address, ...]
    time: float
    answers: str | None


def fingerprint(path: Path) -> str:
    """A mailbox that appears beside this one may hold the messages that it answers."""
    return limits.stamp([path], [each.name for each in _beside(path)])


def read(path: Path, options: SourceOptions) -> Reading:
    builder = Builder("mbox")
    messages, lists = _messages(path, builder.skipped)
    if not messages and not builder.skipped:
        raise InputError(f"{path} holds no mail: in an mbox, each message starts with a line 'From ...'.")
    elsewhere = {each.answers for each in messages.values() if each.answers} - messages.keys()
    _link(builder, messages, lists, _writers_beside(path, elsewhere))
    return builder.reading()


def _messages(path: Path, skipped: Counter[str]) -> tuple[dict[str, _Message], set[str]]:
    """Those that people sent, by id; and the mailing lists that the file shows."""
    seen: set[str] = set()
    lists: set[str] = set()
    messages: dict[str, _Message] = {}
    all_discarded = is_discard_folder(path)
    for headers in progress.track(_entries(path), "Reading mail"):
        if all_discarded or is_discarded(headers):  # not `seen`, as a live copy may follow a deleted one
            skipped["spam, drafts and deleted messages"] += 1
            continue
        lists.update(_lists(headers))
        if (id := _identity(headers)) in seen:
            skipped["messages stored twice"] += 1
        elif _is_automatic(headers):
            skipped["automatic replies and bulk mail"] += 1
        else:
            messages[id] = _message(headers)
        seen.add(id)
    return messages, lists


def _beside(path: Path) -> list[Path]:
    return sorted(each for each in path.parent.iterdir() if each != path and suffix(each) == suffix(path))


def _writers_beside(path: Path, ids: set[str]) -> dict[str, str]:
    """Who wrote these messages, by the other mailboxes of the folder, such as last month's."""
    found: dict[str, str] = {}
    for other in _beside(path):
        if len(found) < len(ids):
            writers = _writers(other, limits.stamp([other]))
            found = {id: writers[id] for id in writers.keys() & ids} | found
    return found


@lru_cache(maxsize=2**12)
def _writers(path: Path, stamp: str) -> dict[str, str]:
    """Each message's writer. It is kept while the `stamp` holds, as every mailbox of a folder asks for it."""
    try:
        messages, lists = _messages(path, Counter()) if mbox(path) else ({}, set())
    except (InputError, *limits.UNREADABLE):  # reported when that file itself is loaded
        return {}
    return {
        id: address
        for id, message in messages.items()
        if (address := next((each for _, each in message.writers if not _is_list(each, lists)), None))
    }


def _is_list(address: str, lists: set[str]) -> bool:
    return address.replace("@", ".") in lists or looks_like_list(address)


def _link(
    builder: Builder, messages: dict[str, _Message], lists: set[str], elsewhere: dict[str, str]
) -> None:
    named = {each for message in messages.values() for each in (*message.writers, *message.recipients)}
    # Rui Sales is no list, though sales@ usually is.
    own = {address for name, address in named if looks_like_list(address) and is_named_after(name, address)}

    def is_list(address: str) -> bool:
        if found := address.replace("@", ".") in lists if address in own else _is_list(address, lists):
            builder.exclude(f"mail:{address}", LIST)
        return found

    @cache
    def person(name: str, address: str) -> Node | None:
        return None if is_list(address) else builder.person(f"mail:{address}", _decoded(name), address)

    def writer(message: _Message) -> Node | None:
        relayed = next((each for each in message.writers if not is_list(each[1])), None)
        return person(*relayed) if relayed else None

    # Writers come first: the name that people give themselves is better than the ones that others give them.
    writers = {id: writer(message) for id, message in messages.items()}
    for id, message in messages.items():
        if not (sender := writers[id]):
            builder.skipped["messages by bots, lists or nobody"] += 1
            continue
        record = f"mail:<{id}>"
        if not builder.is_crowd(message.recipients):
            builder.address(
                sender, "EMAILED", (person(*each) for each in message.recipients), message.time, record
            )
        if message.answers in writers:
            # A record of its own, as another mailbox may hold this message without the one it answers.
            builder.link(sender, "REPLIED", writers[message.answers], message.time, f"{record}/reply")
        elif message.answers in elsewhere:
            # No node: the tie holds only if a loaded source has this person.
            answered = ("Person", f"mail:{elsewhere[message.answers]}")
            builder.link(sender, "REPLIED", answered, message.time, f"{record}/reply")
        elif message.answers:
            builder.skipped["replies to a message that is not in the file"] += 1


def _entries(path: Path) -> Iterator[Headers]:
    """Each message's headers, by lower-case name; `separator` is the date on the line before them."""
    with limits.open_bytes(path) as file:
        lines = iter(partial(file.readline, limits.MB), b"")
        if file.read(3) != b"\xef\xbb\xbf":
            file.seek(0)
        for line in lines:
            if line[:5] != b"From " or not (separator := MBOX_SEPARATOR.match(line.decode("latin-1"))):
                continue
            block = bytearray()
            for line in lines:
                if line.isspace():
                    break
                block += line
                if len(block) > limits.LARGEST_FIELD:
                    raise InputError(
                        f"{path} has a message with over {limits.LARGEST_FIELD // limits.MB} MB of headers."
                    )
            headers = _headers(block.decode(errors="replace"))
            if "from" in headers or "message-id" in headers:
                yield headers | {"separator": (separator["date"] or "").strip()}


def _headers(block: str) -> Headers:
    """Unfolded. Of a repeated header the first counts, but recipients add up."""
    found: dict[str, list[str]] = {}
    for name, value in _FIELD.findall(block):
        found.setdefault(name.lower(), []).append(value)
    return {
        name: " ".join((",".join(values) if name in _RECIPIENTS else values[0]).split())
        for name, values in found.items()
    }


def _identity(headers: Headers) -> str:
    if given := headers.get("message-id"):
        found = _MESSAGE_ID.search(given)
        return found[1] if found else given
    facts = [headers.get(name) for name in ("from", "to", "cc", "subject")]
    return hashlib.sha256(repr((facts, headers.get("date", headers["separator"]))).encode()).hexdigest()[:32]


def _lists(headers: Headers) -> list[str]:
    """The lists that a message shows to be lists, with a dot for the @."""
    found = _MESSAGE_ID.findall(headers.get("list-id", ""))
    found += re.findall(r"mailto:([^>?\s]+)", headers.get("list-post", ""))
    found += re.findall(r"^list ([^;\s]+)", headers.get("mailing-list", ""))
    if " via " in headers.get("from", "") and "reply-to" in headers:
        senders, answered = _addresses(headers["from"]), _addresses(headers["reply-to"])
        found += {address for _, address in senders} - {address for _, address in answered}
    return [each.lower().replace("@", ".") for each in (*found, headers.get("x-beenthere", ""))]


def _is_automatic(headers: Headers) -> bool:
    bulk = headers.get("precedence", "").lower() in ("bulk", "junk") or "list-unsubscribe" in headers
    return (
        not headers.get("auto-submitted", "no").lower().startswith("no")
        or headers.get("precedence", "").lower() == "auto_reply"
        or "x-autoreply" in headers
        or "x-autorespond" in headers
        or bool(_AUTOMATIC_SUBJECT.match(headers.get("subject", "")))
        or (bulk and not {"list-post", "mailing-list", "x-beenthere"} & headers.keys())
    )


def _message(headers: Headers) -> _Message:
    def addresses(*names: str) -> list[Address]:
        return [each for name in names if name in headers for each in _addresses(headers[name])]

    recipients = {each[1]: each for each in addresses(*_RECIPIENTS)}
    answers = _MESSAGE_ID.findall(headers.get("in-reply-to", ""))[:1]
    answers = answers or _MESSAGE_ID.findall(headers.get("references", ""))[-1:]
    return _Message(
        tuple(addresses("from", "x-original-from", "reply-to")),
        tuple(recipients.values())[: CROWD + 1],
        _time(headers.get("date", ""), headers["separator"]),
        answers[0] if answers else None,
    )


@lru_cache(maxsize=2**14)
def _addresses(field: str) -> tuple[Address, ...]:
    """Names are decoded only after this split, because a decoded one may hold a comma."""
    try:
        found = email.utils.getaddresses([_ARCHIVED.sub(r"\1@\2", field[: 2**15])], **_LENIENT)
    except RecursionError:
        return ()
    return tuple((name, address.lower().strip("'")) for name, address in found if "@" in address[1:-1])


def _decoded(name: str) -> str:
    """A name that cannot be read is left out; another message is likely to have it."""
    try:
        name = str(make_header(decode_header(name)))
    except (HeaderParseError, LookupError, ValueError):
        return ""
    return "" if "\ufffd" in name or "@" in name else name.partition(" via ")[0].strip("'\" ")


def _time(*dates: str) -> float:
    """The first date that can be true: one message from the future would make all others seem old."""
    for date in dates:
        with suppress(ValueError, OverflowError):
            moment = email.utils.parsedate_to_datetime(date)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            if 0 < seconds < time.time() + 2 * DAY:
                return seconds
    return UNDATED
