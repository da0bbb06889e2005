"""Turns a repository's history into finished tasks, the people behind them and the files they changed."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from graphdb_app.base.times import DAY
from graphdb_app.errors import InputError
from graphdb_app.graph.core import CHANGED
from graphdb_app.sources.changed_files import SWEEPING, file_node
from graphdb_app.sources.io import limits
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.builder import Builder, Node
from graphdb_app.sources.systems.git import history, memo, messages
from graphdb_app.sources.systems.git.code import Code
from graphdb_app.sources.systems.git.dates import mend_dates
from graphdb_app.sources.systems.git.history import Commit
from graphdb_app.sources.systems.git.people import People
from graphdb_app.sources.systems.git.project import identify, remote_of

VERSION = 5
"""Of what the reader gives. Raising it has every saved repository read again."""
LARGEST_MERGE = 100
RECENT = 365 * DAY

_CATCHING_UP = re.compile(r"Merge (remote-tracking )?branch '((\w+/)?(main|master|trunk)'|[^']*' of )")


def fingerprint(path: Path) -> str:
    shallow = path / history.ask(path, "rev-parse", "--git-path", "shallow")
    return limits.stamp([path / ".mailmap", shallow], history.head(path), remote_of(path), VERSION)


def read(path: Path, options: SourceOptions, earlier: bytes | None = None) -> Reading:
    """`earlier` is the `memo` of the last reading."""
    if not history.head(path):
        raise InputError(
            f"{path} has no commits yet on the branch that is checked out. Check out a branch that has some."
        )
    version = f"{VERSION} {history.is_partial(path)}"
    commits = history.commits(path, memo.unpacked(earlier, version))
    as_read = memo.packed(commits, version)
    misdated = mend_dates(commits, time.time())
    builder = _built(path, commits, options.name)
    del commits  # before the tables are made, which is when memory peaks
    lines = [("doubt", misdated, "commits with an impossible date, dated by the history around them")]
    return replace(builder.reading(), lines=[*lines] if misdated else [], memo=as_read)


def _built(path: Path, commits: list[Commit], name: str | None) -> Builder:
    repository = _Repository(path, commits, name)
    for commit in reversed(commits):
        repository.add(commit)
    for merge, merged in _merges(commits):
        repository.add_merge(merge, merged)
    if not repository.project.remote and any("#" in each for commit in commits for each in commit.tickets):
        repository.builder.notes.append(
            f"The repository {repository.project.name} has no remote, so the #numbers in its messages "
            "cannot be matched to a GitHub export."
        )
    if repository.cut_off:
        repository.builder.notes.append(
            f"{path} is a shallow clone, so its older history is missing. `git fetch --unshallow` gets it."
        )
    return repository.builder


def _main_line(commits: list[Commit]) -> list[Commit]:
    """HEAD, its first parent, and so on."""
    line = commits[:1]
    for commit in commits:
        if line[-1].parents[:1] == [commit.sha]:
            line.append(commit)
    return line


def _merges(commits: list[Commit]) -> Iterator[tuple[Commit, list[Commit]]]:
    """Each merge on the main line, with the commits that it brought in."""
    unseen = {commit.sha: commit for commit in commits}
    main_line = [unseen.pop(commit.sha) for commit in _main_line(commits)]
    for merge in reversed(main_line):
        brought, waiting = [], merge.parents[1:]
        while waiting:
            if commit := unseen.pop(waiting.pop(), None):
                brought.append(commit)
                waiting += commit.parents
        if brought:
            yield merge, brought


class _Repository:
    def __init__(self, path: Path, commits: list[Commit], name: str | None) -> None:
        self.builder = Builder("git repository")
        self.project = project = identify(path, _main_line(commits)[-1].sha, name)
        self.cut_off = history.ask(path, "rev-parse", "--is-shallow-repository") == "true"
        former = [each.project for each in project.former if each.project != project.ids.project] or None
        self.node = self.builder.node(
            *("Project", project.ids.project),
            name=project.name,
            shallow=self.cut_off or None,
            aliases=former,
            exported_as=project.remote and project.remote.exported_as,
            former_ids=former,
        )
        self.people = People(self.builder, path, project, commits)
        on_server = project.remote.path.rpartition("/")[2] if project.remote else ""
        self.code = Code(path, on_server, commits, self.cut_off)
        self.files: dict[str, Node] = {}
        for each in sorted(self.code.living):
            self.file(each)
        self.areas: dict[str, Node] = {}
        self.last_edit: dict[str, tuple[Node, float]] = {}
        self.tasks: dict[str, Node] = {}

    def file(self, path: str) -> Node:
        if path not in self.files:
            self.files[path] = file_node(self.builder, self.node[1], path, **self.code.properties(path))
        return self.files[path]

    def area(self, name: str) -> Node:
        if name not in self.areas:
            former = [f"{each.areas}:{name}" for each in self.project.former] or None
            id = f"{self.project.ids.areas}:{name}"
            self.areas[name] = self.builder.node("Skill", id, name=name, former_ids=former)
        return self.areas[name]

    def add(self, commit: Commit) -> None:
        builder, time = self.builder, commit.time
        if len(commit.parents) > 1:
            builder.skipped["merge commits, which are not authorship"] += 1
            return
        authors = self.people.authors(commit)
        if not authors:
            builder.skipped["commits by bots and placeholders"] += 1
            return
        id, *former = (
            f"{each.commits}@{commit.sha[:12]}" for each in (self.project.ids, *self.project.former)
        )
        task = self.tasks[commit.sha] = builder.node(
            *("Task", id),
            title=commit.subject,
            kind="commit",
            status="done",
            created=time,
            done=time,
            former_ids=[each for each in former if each != id] or None,
        )
        for author in authors:
            builder.link(author, "ASSIGNED_TO", task, time, id)
        builder.address(authors[0], "COAUTHORED", authors, time, id)
        self.add_reviews(task, authors, self.people.reviewers(commit), commit.committed)
        if (committer := self.people[commit.committer]) not in authors:
            builder.link(committer, "MERGED", task, commit.committed, id)
        self.add_tickets(task, commit.tickets, time)
        self.add_work(commit, task, authors[0])

    def add_reviews(self, task: Node, authors: list[Node], reviewers: list[Node], time: float) -> None:
        for reviewer in reviewers:
            if reviewer not in authors:
                self.builder.link(reviewer, "REVIEWED", task, time, task[1])
                self.builder.link(reviewer, "REVIEWED", authors[0], time, task[1])

    def add_tickets(self, task: Node, tickets: Iterable[str], time: float) -> None:
        here = f"{self.project.remote.tracker}#" if self.project.remote else messages.THIS_REPOSITORY
        for id in dict.fromkeys(each.replace(messages.THIS_REPOSITORY, here) for each in tickets):
            self.builder.link(task, "REFERS_TO", ("Task", id), time, task[1])

    def add_work(self, commit: Commit, task: Node, author: Node) -> None:
        """The files, areas and project that a commit worked in, and the people whose recent work it carries on."""
        code, paths = self.code, self.code.written(commit)
        if commit.sha in code.sweeping:
            self.builder.skipped[SWEEPING] += len(paths)
            return
        if paths:
            self.builder.link(task, "PART_OF", self.node, commit.time, task[1])
        for path in paths:
            self.builder.link(task, CHANGED, self.file(path), commit.time, task[1])
        in_areas = [path for path in paths if path in code.area]
        for area in sorted({code.area[path] for path in in_areas} & code.living_areas):
            self.builder.link(task, "REQUIRES", self.area(area), commit.time, task[1])
        before: Counter[Node] = Counter()
        for path in in_areas:
            editor, time = self.last_edit.get(path, (author, commit.time))
            if commit.time - time <= RECENT:
                before[editor] += 1
            self.last_edit[path] = author, commit.time
        for editor, count in before.items():
            self.builder.link(author, "BUILT_ON", editor, commit.time, task[1], count / len(in_areas))

    def add_merge(self, merge: Commit, brought: list[Commit]) -> None:
        """Whoever made a merge, and whom and what it names, count for each commit that it brought in."""
        if len(brought) > LARGEST_MERGE or _CATCHING_UP.match(merge.subject):
            return
        people, tickets = self.people, messages.tickets(merge.subject)
        merger, reviewers = people[merge.author], people.reviewers(merge)
        for commit in brought:
            if task := self.tasks.get(commit.sha):
                authors, credited = people.authors(commit), people.reviewers(commit)
                if merger not in (*authors, people[commit.committer]):
                    self.builder.link(merger, "MERGED", task, merge.time, task[1])
                self.add_reviews(
                    task, authors, [each for each in reviewers if each not in credited], merge.time
                )
                self.add_tickets(task, (each for each in tickets if each not in commit.tickets), merge.time)
