"""Turns a repository's history into finished tasks, the people behind them and the areas they touch."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.base.times import DAY
from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import is_personal, not_a_person
from graphdb_app.sources.systems.builder import Builder, Node
from graphdb_app.sources.systems.git import history
from graphdb_app.sources.systems.git.areas import Areas, follow_renames, is_foreign
from graphdb_app.sources.systems.git.history import Commit, Identity
from graphdb_app.sources.systems.github import references

MOST_FILES = 100
MOST_AREAS = 6
"""A commit that edits more files or areas than these sweeps over the code without knowing it."""
LARGEST_MERGE = 100
RECENT = 365 * DAY

_TRAILER = re.compile(
    r"^[ \t]*(co-authored|reviewed)-by:([^<>\n]*)<([^<>\n]*)>", re.IGNORECASE | re.MULTILINE
)
_JIRA_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?<![A-Z0-9]-)([A-Z][A-Z0-9]{1,19})-[1-9]\d{0,8}(?![A-Za-z0-9]|[.-]\d)"
)
_STANDARDS = {
    "UTF",
    "UCS",
    "SHA",
    "ISO",
    "RFC",
    "PEP",
    "CVE",
    "CWE",
    "AES",
    "RSA",
    "GPL",
    "BSD",
    "IEEE",
    "GH",
    "PR",
    "X86",
}
_REFORMATTING = re.compile(
    r"\bre-?(format|indent)|\b(prettier|clang-format|[gc]ofmt|rustfmt|isort|whitespace|line endings)\b"
    r"|\b(apply|applied|run|ran|with|using) (black|ruff|(the )?formatt\w+)\b|^(style|format(ting)?)\b"
    r"|\b(licen[sc]e|copyright) (header|year)",
    re.IGNORECASE,
)
_CATCHING_UP = re.compile(r"Merge (remote-tracking )?branch '((\w+/)?(main|master|trunk)'|[^']*' of )")
_NO_REPLY = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")
_REMOTE = re.compile(r"[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")


def fingerprint(path: Path) -> str:
    beside = [path / name for name in (".mailmap", ".gitattributes")]
    shallow = path / history.ask(path, "rev-parse", "--git-path", "shallow")
    return limits.stamp([*beside, shallow], history.head(path), _remote(path))


def read(path: Path, options: SourceOptions) -> Reading:
    if not history.head(path):
        raise InputError(f"{path} has no commits yet on the branch that is checked out.")
    commits = list(progress.track(history.commits(path), "Reading commits"))
    repository = _Repository(path, commits)
    for commit in reversed(commits):
        repository.add(commit)
    for merge, merged in _merges(commits):
        repository.add_merge(merge, merged)
    if "/" not in repository.scope and any(references(each.subject, "") for each in commits):
        repository.builder.notes.append(
            f"{path} has no remote, so the #numbers in its messages cannot be matched to a GitHub export."
        )
    if repository.cut_off:
        repository.builder.notes.append(
            f"{path} is a shallow clone, so its older history is missing. `git fetch --unshallow` gets it."
        )
    return repository.builder.reading()


def _remote(path: Path) -> str | None:
    """`owner/name` on the server. In a fork, pull-request numbers are those of upstream."""
    for name in ("upstream", "origin"):
        url = history.ask(path, "config", "--get", f"remote.{name}.url")
        if re.match(r"(?!file:)\w+://|[\w.-]+@[\w.-]+:", url) and (found := _REMOTE.search(url)):
            return found[1]
    return None


def _merges(commits: list[Commit]) -> Iterator[tuple[Commit, list[Commit]]]:
    """Each merge on the main line, with the commits that it brought in."""
    unseen = {commit.sha: commit for commit in commits}
    main_line = [unseen.pop(commits[0].sha)]
    while main_line[-1].parents and main_line[-1].parents[0] in unseen:
        main_line.append(unseen.pop(main_line[-1].parents[0]))
    for merge in reversed(main_line):
        brought, waiting = [], merge.parents[1:]
        while waiting:
            if commit := unseen.pop(waiting.pop(), None):
                brought.append(commit)
                waiting += commit.parents
        if brought:
            yield merge, brought


def _trailers(commit: Commit) -> list[tuple[str, Identity]]:
    found = _TRAILER.findall(commit.message)
    return [(kind.lower(), (name.strip(), email.strip())) for kind, name, email in found]


class _Repository:
    def __init__(self, path: Path, commits: list[Commit]) -> None:
        self.builder = Builder("git repository")
        remote, folder = _remote(path), path.resolve()
        self.scope = remote or folder.name.removesuffix(".git") or folder.parent.name
        self.name = self.scope.rpartition("/")[2]
        # With a remote, this is the project that the repository's issues and pull requests are part of.
        id = f"github:{remote.lower()}" if remote else f"git:{self.name}"
        self.project = self.builder.node("Project", id, name=self.scope)
        self.people = self._people(path, commits)
        present = set(history.files_at_head(path))
        follow_renames(commits, present)
        paths = {change.path for commit in commits for change in commit.changes}
        own = {each for each in paths - history.marked_foreign(path, paths) if not is_foreign(each)}
        areas = Areas(self.name, present & own)
        self.area = {each: area for each in own if (area := areas.of(each))}
        ignored = history.ask(path, "cat-file", "blob", "HEAD:.git-blame-ignore-revs")
        self.ignored = set(re.findall(r"^[0-9a-f]{40,64}", ignored, re.MULTILINE))
        self.cut_off = history.ask(path, "rev-parse", "--is-shallow-repository") == "true"
        self.last_edit: dict[str, tuple[Node, float]] = {}
        self.tasks: dict[str, Node] = {}
        self.linked: dict[str, set[Node]] = {}

    def _people(self, path: Path, commits: list[Commit]) -> dict[Identity, Node | None]:
        found = [(each.author, each.committer, *(who for _, who in _trailers(each))) for each in commits]
        proper = history.mailmapped(path, dict.fromkeys(who for identities in found for who in identities))
        owners = defaultdict(set)
        for (_, used), (_, email) in proper.items():
            owners[used.lower()].add(email.lower())
        addresses: dict[str, set[str]] = defaultdict(set)
        for used, (email, *others) in owners.items():
            if not others and is_personal(used) and not not_a_person(email=used):
                addresses[email] |= {email, used}
        people = {}
        for identity, (name, email) in proper.items():
            email = email.lower()
            known = sorted(addresses[email]) if is_personal(email) else []
            login = next((match[1] for each in known if (match := _NO_REPLY.fullmatch(each))), "")
            id = f"mail:{email}" if is_personal(email) else f"git:{self.name}/{name or email}"
            people[identity] = self.builder.person(
                id,
                name or ("" if known else "unknown"),
                email,
                login,
                emails=known if len(known) > 1 else None,
            )
        return people

    def add(self, commit: Commit) -> None:
        builder, time = self.builder, commit.time
        if len(commit.parents) > 1:
            builder.skipped["merge commits, which are not authorship"] += 1
            return
        trailers = [(kind, self.people[who]) for kind, who in _trailers(commit)]
        writers = [self.people[commit.author], *(who for kind, who in trailers if kind == "co-authored")]
        authors = list(dict.fromkeys(filter(None, writers)))
        if not self.people[commit.author] and (not authors or "[bot]" in commit.author[0]):
            builder.skipped["commits by bots and placeholders"] += 1
            return
        id = f"git:{self.name}@{commit.sha[:12]}"
        task = self.tasks[commit.sha] = builder.node(
            "Task", id, title=commit.subject[:200], kind="commit", status="done", created=time, done=time
        )
        for author in authors:
            builder.link(author, "ASSIGNED_TO", task, time, id)
        builder.address(authors[0], "COAUTHORED", authors, time, id)
        for reviewer in dict.fromkeys(
            who for kind, who in trailers if kind == "reviewed" and who not in authors
        ):
            builder.link(reviewer, "REVIEWED", task, commit.committed, id)
            builder.link(reviewer, "REVIEWED", authors[0], commit.committed, id)
        if (committer := self.people[commit.committer]) not in authors:
            builder.link(committer, "MERGED", task, commit.committed, id)
        self.linked[commit.sha] = {*authors, committer or task}
        self.add_references(commit, commit.message, time)
        self.add_work(commit, task, authors[0])

    def add_references(self, commit: Commit, text: str, time: float) -> None:
        keys = [("Task", f"jira:{key[0]}") for key in _JIRA_KEY.finditer(text) if key[1] not in _STANDARDS]
        task, linked = self.tasks[commit.sha], self.linked[commit.sha]
        for other in (*keys, *references(text, self.scope)):
            if other not in linked:
                linked.add(other)
                self.builder.link(task, "REFERS_TO", other, time, task[1])

    def add_work(self, commit: Commit, task: Node, author: Node) -> None:
        """The project and areas that a commit worked in, and the people whose recent work it carries on."""
        changes = [each for each in commit.changes if each.path in self.area and each.status != "R100"]
        areas = sorted({self.area[each.path] for each in changes})
        if (
            commit.sha in self.ignored
            or (self.cut_off and not commit.parents)
            or len(areas) > MOST_AREAS
            or sum(each.status != "A" for each in changes) > MOST_FILES
            or ((len(areas) > 1 or len(changes) >= 10) and _REFORMATTING.search(commit.subject))
        ):
            self.builder.skipped["areas of sweeping commits, such as reformatting"] += 1
            return
        self.builder.link(task, "PART_OF", self.project, commit.time, task[1])
        for area in areas:
            skill = self.builder.node("Skill", f"{self.name}:{area}", name=area)
            self.builder.link(task, "REQUIRES", skill, commit.time, task[1])
        before: Counter[Node] = Counter()
        for change in changes:
            editor, time = self.last_edit.get(change.path, (author, commit.time))
            if commit.time - time <= RECENT:
                before[editor] += 1
            self.last_edit[change.path] = author, commit.time
        for editor, count in before.items():
            self.builder.link(author, "BUILT_ON", editor, commit.time, task[1], count / len(changes))

    def add_merge(self, merge: Commit, brought: list[Commit]) -> None:
        if len(brought) > LARGEST_MERGE or _CATCHING_UP.match(merge.subject):
            return
        merger = self.people[merge.author]
        for commit in brought:
            if task := self.tasks.get(commit.sha):
                if merger not in self.linked[commit.sha]:
                    self.builder.link(merger, "MERGED", task, merge.time, task[1])
                self.add_references(commit, merge.subject, merge.time)
