"""Asks git about a repository, without letting the repository run anything."""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.io import limits
from graphdb_app.sources.systems.git import messages
from graphdb_app.sources.tables.values import LAST_SECOND

Identity = tuple[str, str]
"""Name and address."""
_SETTINGS = (
    *("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "log.showSignature=false"),
    *("core.splitIndex=false", "core.sparseCheckout=false"),
)
CHUNK = 4_000
"""How many commits one git process reads."""
_SUBMODULE = "160000"
_FIELDS = ("%H", "%P", "%an", "%ae", "%at", "%cn", "%ce", "%ct", "%B")
_LOG = (
    *("log", "-z", "--raw", "--no-abbrev", "--root", "--no-walk=unsorted", "--stdin", "--encoding=UTF-8"),
    *("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes", "--no-color", "-l400"),
    "--ignore-submodules",
    f"--format={'%x00'.join(_FIELDS)}",
)


@dataclass(slots=True)
class Change:
    status: str
    """As git has it: A, M, D, or R and a percentage of likeness."""
    path: str
    old_path: str | None = None


@dataclass(slots=True)
class Commit:
    sha: str
    parents: list[str]
    author: Identity
    time: float
    committer: Identity
    committed: float
    subject: str
    coauthors: tuple[Identity, ...]
    reviewers: tuple[Identity, ...]
    tickets: tuple[str, ...]
    changes: list[Change]


def commits(repository: Path, known: Mapping[str, Commit]) -> list[Commit]:
    """The history of HEAD, each commit before its parents. Only those that are not `known` are read.

    A merge lists no changes. A new mode, or a new version of a submodule, is no change.
    """
    listing = _words(repository, "rev-list", "--topo-order", "--parents", "HEAD", "--", end=b"\n")
    order, new = [], []
    for sha, *parents in map(str.split, listing):
        order.append(sha)
        if sha not in known or known[sha].parents != parents:  # as after deepening a shallow clone
            new.append(sha)
    # Telling a renamed and edited file takes its content, which a partial clone would have to fetch.
    renames = "-M100%" if is_partial(repository) else "-M"
    batches = [new[part] for part in chunks(len(new), CHUNK)]
    read = parallel_map(lambda shas: list(_log(repository, shas, renames)), batches)
    read = progress.track(read, "Reading commits", len(batches))
    found = {**known, **{commit.sha: commit for batch in read for commit in batch}}
    return [found[sha] for sha in order]


def _log(repository: Path, shas: list[str], renames: str) -> Iterator[Commit]:
    words = _words(repository, *_LOG, renames, given="\n".join([*shas, ""]))
    commit = None
    for word in words:
        word = word.lstrip("\n")
        if commit and word.startswith(":"):
            old_mode, mode, old_content, content, status = word[1:].split()
            old_path = next(words) if status[0] == "R" else None
            path = sys.intern(next(words))
            if _SUBMODULE not in (old_mode, mode) and (old_path or content != old_content):
                commit.changes.append(Change(sys.intern(status), path, old_path))
            continue
        if commit:
            yield commit
        parents, name, email, time, committer, address, committed, message = (
            next(words) for _ in _FIELDS[1:]
        )
        coauthors, reviewers = messages.trailers(message)
        commit = Commit(
            sha=sys.intern(word),
            parents=list(map(sys.intern, parents.split())),
            author=(sys.intern(name), sys.intern(email)),
            time=_seconds(time),
            committer=(sys.intern(committer), sys.intern(address)),
            committed=_seconds(committed),
            subject=messages.subject(message),
            coauthors=coauthors,
            reviewers=reviewers,
            tickets=messages.tickets(message),
            changes=[],
        )
    if commit:
        yield commit


def _seconds(text: str) -> float:
    """Damaged commits have no time, or one beyond the calendar."""
    return float(text) if text.isdigit() and float(text) <= LAST_SECOND else math.nan


def ask(repository: Path, *arguments: str) -> str:
    """What a command prints; nothing if it fails, as it does for a setting or file that is absent."""
    try:
        return "".join(_words(repository, *arguments)).strip()
    except InputError:
        return ""


def head(repository: Path) -> str:
    """The commit that is checked out; nothing if there is none yet. A repository that git refuses fails."""
    list(_words(repository, "rev-parse", "--git-dir"))
    return ask(repository, "rev-parse", "--verify", "--quiet", "HEAD")


def files_at_head(repository: Path) -> Iterator[str]:
    entries = _words(repository, "ls-tree", "-r", "-z", "HEAD")
    return (entry.partition("\t")[2] for entry in entries if not entry.startswith(_SUBMODULE))


def mailmapped(repository: Path, identities: Iterable[Identity]) -> dict[Identity, Identity]:
    """Asked separately, because `git log` does not apply the mailmap to trailers."""
    asked = list(identities)
    lines = "".join("{} <{}>\n".format(*(re.sub(r"[<>\n]", "", part) for part in each)) for each in asked)
    answers = _words(repository, "check-mailmap", "--stdin", given=lines, end=b"\n")
    parts = (answer.removesuffix(">").rpartition("<") for answer in list(answers))
    return {each: (name.strip(), email) for each, (name, _, email) in zip(asked, parts, strict=False)}


def marked_foreign(repository: Path, paths: Iterable[str]) -> dict[str, bool]:
    """Whether the committed .gitattributes call a path vendored or generated, for those of which they say."""
    arguments = ("check-attr", "--cached", "-z", "--stdin", "linguist-vendored", "linguist-generated")
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")  # of our own, since a bare clone has none
        try:
            list(_words(repository, "read-tree", "HEAD", index=index))
            words = list(_words(repository, *arguments, given="\0".join([*paths, ""]), index=index))
        except InputError:
            if is_partial(repository):  # which lacks the content of .gitattributes
                return {}
            raise
    said = list(zip(words[::3], words[2::3], strict=True))
    own = {path: False for path, value in said if value in ("unset", "false")}
    return own | {path: True for path, value in said if value in ("set", "true")}


def is_partial(repository: Path) -> bool:
    return bool(ask(repository, "config", "--get-regexp", r"promisor$|^extensions\.partialclone$"))


def _words(
    repository: Path, *arguments: str, given: str = "", index: Path | None = None, end: bytes = b"\0"
) -> Iterator[str]:
    """A command's output as it comes, split at each `end`."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    environment |= {
        "GIT_ALLOW_PROTOCOL": "none",  # outranks the repository's settings, so no transport can start
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_CEILING_DIRECTORIES": str(repository.resolve().parent),
        "GIT_FLUSH": "0",
    }
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command = ["git", "--no-pager", "-C", str(repository.resolve()), *settings, *arguments]
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as complaints:
        question.write(given.encode())
        question.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=question, stdout=subprocess.PIPE, stderr=complaints, env=environment
            )
        except FileNotFoundError:
            raise GraphdbError("Reading a repository needs git. Install it and put it on the PATH.") from None
        with process:
            assert process.stdout
            rest = b""
            while piece := process.stdout.read(limits.MB):
                *whole, rest = (rest + piece).split(end)
                if len(rest) > limits.LARGEST_FIELD:
                    raise InputError(
                        f"{repository} has a field of more than {limits.LARGEST_FIELD // limits.MB} MB."
                    )
                yield from (word.decode(errors="replace") for word in whole)
        if process.returncode:
            complaints.seek(0)
            raise InputError(
                f"git cannot read {repository}: {complaints.read(2000).decode(errors='replace').strip()}"
            )
        if rest:
            yield rest.decode(errors="replace")
