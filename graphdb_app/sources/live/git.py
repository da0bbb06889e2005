"""Talks to git servers through the user's own git, which is never allowed to prompt."""

import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from graphdb_app.base.wording import count
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.live import addresses, copies, services
from graphdb_app.sources.live.addresses import Address
from graphdb_app.sources.live.services import Token
from graphdb_app.sources.systems.git import history

LISTING_SECONDS, FETCH_SECONDS, UPSTREAM_SECONDS = 60, 4 * 3600, 10
_BRANCHES = "refs/heads/"
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_NOT_PASSED_ON = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+|TRACE\w*|CURL_VERBOSE)"
)
"""These would point git at another repository, or have it log what it sends."""
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "gc.autoDetach=false", "maintenance.autoDetach=false"),
    *("http.lowSpeedLimit=1", "http.lowSpeedTime=120"),
)
_TOKEN_HELPER = (
    '!f() { printf \'username=%s\\npassword=%s\\n\' "$GRAPHDB_GIT_USER" "$GRAPHDB_GIT_TOKEN"; }; f'
)


def update(copy: Path, address: Address, token: Token | None = None, tracker: str = "") -> bool:
    """Make the bare copy equal to the remote's branches. False if the remote has no commits yet.

    A token that is refused gives way to the user's own credentials. `tracker` is where a `#12` points.
    """
    try:
        listing = _remote(
            address, token, LISTING_SECONDS, "ls-remote", "--symref", address.text, "HEAD", f"{_BRANCHES}*"
        )
    except GraphdbError:
        if token:
            return update(copy, address, None, tracker)
        raise
    rows = [line.split("\t") for line in listing.splitlines() if "\t" in line]
    branches = {name: sha for sha, name in rows if name.startswith(_BRANCHES) and not sha.startswith("ref:")}
    if not branches:
        if copy.is_dir():
            raise GraphdbError(f"{address.text} has no branches any more.")
        return False
    named = [target.removeprefix("ref: ") for target, name in rows if name == "HEAD"]
    head = next(
        each for each in (*named, f"{_BRANCHES}main", f"{_BRANCHES}master", *branches) if each in branches
    )

    work = copy if copy.is_dir() else copy.with_name(copy.name + copies.UNFINISHED)
    here = ("--git-dir", str(work))
    if work != copy:
        copies.remove(work)
        work.mkdir(0o700, parents=True)
        _run(*here, "init", "--bare", "--template=", *["--object-format=sha256"] * (len(branches[head]) > 40))
    for lock in (*work.glob("*.lock"), *work.glob("refs/**/*.lock")):  # left by a fetch that was killed
        lock.unlink(missing_ok=True)
    held = _run(*here, "for-each-ref", "--format=%(refname) %(objectname)", _BRANCHES)
    if dict(map(str.split, held.splitlines())) != branches:
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--update-shallow")
        _remote(
            address,
            token,
            FETCH_SECONDS,
            *here,
            "fetch",
            *options,
            address.text,
            f"+{_BRANCHES}*:{_BRANCHES}*",
        )
    _run(*here, "symbolic-ref", "HEAD", head)
    _run(*here, "config", "remote.origin.url", address.text)
    _run(*here, "config", "graphdb.tracker", tracker)
    if work != copy:
        copies.remove(copy)
        work.rename(copy)
    return True


def behind_upstream(repository: Path, *, ask_remote: bool) -> str | None:
    """How far a working copy is behind the branch that it follows. Nothing in it is changed or run."""
    branch = history.ask(repository, "symbolic-ref", "--quiet", "HEAD")
    fields = "--format=%(upstream:short) %(upstream:remotename) %(upstream:remoteref)"
    if not branch or len(found := history.ask(repository, "for-each-ref", fields, branch).split()) != 3:
        return None
    upstream, remote, name = found
    tip = _tip(repository, remote, name) if ask_remote else ""
    is_known = not tip or history.ask(repository, "rev-parse", "--verify", "--quiet", f"{tip}^{{commit}}")
    missing = int(history.ask(repository, "rev-list", "--count", "@{upstream}", "^HEAD", "--") or 0)
    if not is_known:
        return (
            f"{'over ' * bool(missing)}{count(missing, 'commit') + ' ' if missing else ''}behind {upstream}"
        )
    if tip:
        missing = int(history.ask(repository, "rev-list", "--count", tip, "^HEAD", "--") or 0)
    return f"{count(missing, 'commit')} behind {upstream}" if missing else None


def _tip(repository: Path, remote: str, branch: str) -> str:
    """Asked from outside the repository, so that none of its settings apply. Nothing if the remote is silent."""
    url = history.ask(repository, "config", "--get", f"remote.{remote}.url")
    with suppress(GraphdbError):
        address = addresses.parse(url if addresses.is_address(url) else (repository / url).resolve().as_uri())
        listing = _remote(address, None, UPSTREAM_SECONDS, "ls-remote", address.text, branch) if url else ""
        if found := re.search(rf"^([0-9a-f]+)\t{re.escape(branch)}$", listing, re.MULTILINE):
            return found[1]
    return ""


def _remote(address: Address, token: Token | None, seconds: float, *arguments: str) -> str:
    settings, secrets = [], {}
    if token or (address.scheme == "http" and not services.is_encrypted(address)):
        # The user's own helpers would save the token in a file, or send a password unencrypted.
        settings += ["-c", "credential.helper="]
    if token:
        settings += ["-c", f"credential.{address.origin}.helper={_TOKEN_HELPER}"]
        secrets = {"GRAPHDB_GIT_USER": token.user, "GRAPHDB_GIT_TOKEN": token.secret}
    if address.scheme == "http" and addresses.is_loopback(address.host):
        settings += ["-c", "http.proxy="]
    try:
        return _run(*settings, *arguments, seconds=seconds, variables=secrets)
    except InputError:
        raise
    except GraphdbError as error:
        said = re.sub(
            r"(?<=://)[^/\s]+@", "", str(error).replace(token.secret, "***") if token else str(error)
        )
        raise GraphdbError(
            f"git could not fetch {address.text}: {said.rstrip('.')}. Check that "
            f"`git ls-remote {address.text}` works without asking for anything."
        ) from None


def _run(*arguments: str, seconds: float = LISTING_SECONDS, variables: Mapping[str, str] = {}) -> str:
    inherited = {name: value for name, value in os.environ.items() if not _NOT_PASSED_ON.fullmatch(name)}
    try:
        process = subprocess.Popen(
            ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments],
            cwd=os.sep,  # which is in no repository
            env={"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", **inherited, **_NO_PROMPTS, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # without a terminal, ssh cannot ask either
        )
    except FileNotFoundError:
        raise InputError("Fetching a repository needs git. Install it and put it on the PATH.") from None
    with process:
        try:
            output, complaints = process.communicate(timeout=seconds)
        except BaseException as error:
            with suppress(psutil.Error):
                started = psutil.Process(process.pid)
                for each in (*started.children(recursive=True), started):
                    each.kill()
            if isinstance(error, subprocess.TimeoutExpired):
                raise GraphdbError(f"git got no complete answer in {seconds:,.0f} s.") from None
            raise
    if process.returncode:
        raise GraphdbError(" ".join(complaints.strip().splitlines()[:2])[:1000].replace("fatal: ", ""))
    return output
