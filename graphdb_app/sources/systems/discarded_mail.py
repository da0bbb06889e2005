"""Spam, drafts and deleted messages, which mail programs leave in a mailbox. They are no contact."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from functools import lru_cache
from pathlib import Path

_FOLDER = re.compile(
    r"spam|\$?junk( e-?mail)?|drafts?|trash|bin|deleted( items| messages)?"
    r"|entw[üu]rfe?|papierkorb|gelöschte elemente|brouillons?|corbeille|courrier indésirable|éléments supprimés"
    r"|borrador(es)?|papelera|correo no deseado|elementos eliminados|rascunhos?|lixeira|itens excluídos",
    re.IGNORECASE,
)
_THUNDERBIRD_DELETED = {"x-mozilla-status": 0x8, "x-mozilla-status2": 0x200000}


def is_discard_folder(path: Path) -> bool:
    """Apple Mail saves a folder as `Junk.mbox/mbox`."""
    name = path.parent.name if path.name == "mbox" else path.name
    return bool(_FOLDER.fullmatch(name.partition(".")[0]))


def is_discarded(headers: dict[str, str]) -> bool:
    """`headers` are by lower-case name. Gmail's own labels outrank a relay's guess at spam."""
    if "x-gmail-labels" in headers:
        return _has_discard_label(headers["x-gmail-labels"])
    return (
        any(_flags(headers.get(name, "")) & bit for name, bit in _THUNDERBIRD_DELETED.items())
        or bool({"D", "T"} & set(headers.get("x-status", "")))
        or "x-mozilla-draft-info" in headers
        or headers.get("x-unsent") == "1"
        or any(headers.get(name, "").lower().startswith("yes") for name in ("x-spam-flag", "x-spam-status"))
        or any(
            map(
                _FOLDER.fullmatch,
                f"{headers.get('x-mozilla-keys', '')} {headers.get('x-keywords', '')}".split(),
            )
        )
    )


@lru_cache(maxsize=2**10)
def _has_discard_label(labels: str) -> bool:
    with suppress(HeaderParseError, LookupError, ValueError):
        labels = str(make_header(decode_header(labels)))
    return any(_FOLDER.fullmatch(label.strip(' "')) for label in labels.split(","))


def _flags(text: str) -> int:
    return int(text, 16) if re.fullmatch(r"[0-9a-fA-F]{1,8}", text) else 0
