"""Turns a repository's history into finished tasks, the people behind them and the areas they touch."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.base.times import DAY
from graphdb_app.errors import InputError
from graphdb_app.sources.changed_files import CHANGED, SWEEPING, file_node
from graphdb_app.sources.io import limits
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import is_personal, not_a_person
from graphdb_app.sources.systems.builder import Builder, Node
from graphdb_app.sources.systems.git import history
from graphdb_app.sources.systems.git.code import Code
from graphdb_app.sources.systems.git.history import Commit, Identity
from graphdb_app.sources.systems.github import references

VERSION = 2
"""Of what the reader gives. Raising it has every saved repository read again."""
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
_CATCHING_UP = re.compile(r"Merge (remote-tracking )?branch '((\w+/)?(main|master|trunk)'|[^']*' of )")
_NO_REPLY = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")
_REMOTE = re.compile(r"[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")


def fingerprint(path: Path) -> str:
    shallow = path / history.ask(path, "rev-parse", "--git-path", "shallow")
    return limits.stamp([path / ".mailmap", shallow], history.head(path), _remote(path), VERSION)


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
        self.cut_off = history.ask(path, "rev-parse", "--is-shallow-repository") == "true"
        self.project = self.builder.node("Project", id, name=self.scope, shallow=self.cut_off or None)
        self.people = self._people(path, commits)
        self.code = Code(path, self.name, commits, self.cut_off)
        self.files: dict[str, Node] = {}
        for each in sorted(self.code.living):
            self.file(each)
        self.last_edit: dict[str, tuple[Node, float]] = {}
        self.tasks: dict[str, Node] = {}
        self.linked: dict[str, set[Node]] = {}

    def file(self, path: str) -> Node:
        if path not in self.files:
            known = {"exists": path in self.code.living, "former_paths": self.code.former_paths.get(path)}
            self.files[path] = file_node(self.builder, self.project[1], path, **known)
        return self.files[path]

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
        """The files, areas and project that a commit worked in, and the people whose recent work it carries on."""
        code, paths = self.code, self.code.written(commit)
        if commit.sha in code.sweeping:
            self.builder.skipped[SWEEPING] += len(paths)
            return
        if paths:
            self.builder.link(task, "PART_OF", self.project, commit.time, task[1])
        for path in paths:
            self.builder.link(task, CHANGED, self.file(path), commit.time, task[1])
        in_areas = [path for path in paths if path in code.area]
        for area in sorted({code.area[path] for path in in_areas} & code.living_areas):
            skill = self.builder.node("Skill", f"{self.name}:{area}", name=area)
            self.builder.link(task, "REQUIRES", skill, commit.time, task[1])
        before: Counter[Node] = Counter()
        for path in in_areas:
            editor, time = self.last_edit.get(path, (author, commit.time))
            if commit.time - time <= RECENT:
                before[editor] += 1
            self.last_edit[path] = author, commit.time
        for editor, count in before.items():
            self.builder.link(author, "BUILT_ON", editor, commit.time, task[1], count / len(in_areas))

    def add_merge(self, merge: Commit, brought: list[Commit]) -> None:
        if len(brought) > LARGEST_MERGE or _CATCHING_UP.match(merge.subject):
            return
        merger = self.people[merge.author]
        for commit in brought:
            if task := self.tasks.get(commit.sha):
                if merger not in self.linked[commit.sha]:
                    self.builder.link(merger, "MERGED", task, merge.time, task[1])
                self.add_references(commit, merge.subject, merge.time)
