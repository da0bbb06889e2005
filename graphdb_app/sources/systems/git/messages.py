"""What is kept of a commit's message: its first line, its trailers, and the tickets that it names."""

import re

from graphdb_app.sources.systems.github import references

THIS_REPOSITORY = "github:#"
"""How a bare `#12` starts, until it is known which repository this is."""

_TRAILER = re.compile(
    r"^[ \t]*(co-authored|reviewed|acked|approved)-by:([^<>\n]*)<([^<>\n]*)>", re.IGNORECASE | re.MULTILINE
)
_JIRA_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?<![A-Z0-9]-)([A-Z][A-Z0-9]{1,19})-[1-9]\d{0,8}(?![A-Za-z0-9]|[.-]\d)"
)
_STANDARDS = {
    *("UTF", "UCS", "SHA", "ISO", "RFC", "PEP", "CVE", "CWE", "AES", "RSA", "GPL", "BSD", "IEEE", "GH", "PR"),
    "X86",
}


def subject(message: str) -> str:
    return message.lstrip().partition("\n")[0][:200]


def trailers(message: str) -> tuple[tuple[tuple[str, str], ...], tuple[tuple[str, str], ...]]:
    """The name and address of each co-author, and of each reviewer."""
    found = [
        (kind.lower() == "co-authored", (name.strip(), email.strip()))
        for kind, name, email in _TRAILER.findall(message)
    ]
    return tuple(who for wrote, who in found if wrote), tuple(who for wrote, who in found if not wrote)


def tickets(text: str) -> tuple[str, ...]:
    """The ids of the tasks that a text names."""
    keys = [f"jira:{key[0]}" for key in _JIRA_KEY.finditer(text) if key[1] not in _STANDARDS]
    return tuple(dict.fromkeys((*keys, *(id for _, id in references(text, "")))))
