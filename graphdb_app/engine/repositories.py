"""What questions read from a loaded repository itself: a range of commits, its CODEOWNERS and its list of files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from graphdb_app.base import notes
from graphdb_app.base.wording import count, listing
from graphdb_app.catalogue import Needs
from graphdb_app.catalogue.reviews import Codeowners
from graphdb_app.engine.asking import Common
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.codeowners import checking, drafting
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.systems import EXPORTS
from graphdb_app.sources.systems.git import history

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
"""In the order in which GitHub and GitLab look."""


class Repository(NamedTuple):
    path: Path
    project: str


def change_in(files: Folder, commits: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `reviewers` that say the same as a range: its `project`, `files` and `author`."""
    if options["task"] or options["files"]:
        raise InputError("Give one of a task, --files and --diff.")
    loaded = _repositories(files, options["project"])
    found = [(each, *ends) for each in loaded if (ends := _ends(each.path, commits))]
    if not found:
        where = listing(str(each.path) for each in loaded) if loaded else "no repository is loaded"
        raise InputError(f"{commits!r} is no branch, commit or A..B of a loaded repository ({where}).")
    here = [each for each in found if Path.cwd().is_relative_to(each[0].path)]
    if len(here or found) > 1:
        raise InputError(
            f"{listing(each[0].project for each in found)} each have {commits!r}. Give --project."
        )
    [(repository, base, tip)] = here or found
    changed = history.ask(
        repository.path, "-c", "core.quotePath=false", "diff-tree", "-r", "--name-only", base, tip
    )
    if not (paths := changed.splitlines()):
        raise InputError(
            f"{commits!r} changes no file. Only what is committed counts; for other changes, give --files."
        )
    authors = history.ask(
        repository.path, "log", "--no-merges", "--no-show-signature", "--format=%aE", f"{base}..{tip}"
    )
    notes.note(f"{commits} changes {count(len(paths), 'file')} of {repository.project}.")
    return {
        "project": repository.project,
        "files": paths,
        "author": options["author"] or sorted(set(authors.split())),
    }


def codeowners(session: Session, asked: Codeowners, common: Common) -> Answer:
    facts = session.facts(common, Needs(files=True))
    project = drafting.project_of(facts, asked.project)
    if not (asked.check or asked.file):
        return drafting.draft(facts, project)
    repository = next((each.path for each in _repositories(session.files) if each.project == project), None)
    text = read_text(Path(asked.file)) if asked.file else _own_rules(repository) if repository else None
    if text is None:
        raise InputError(
            f"{project} has no CODEOWNERS file. Name one with --file, or draft one with `codeowners`."
        )
    return checking.check(facts, project, text, list(history.files_at_head(repository)) if repository else [])


def _repositories(files: Folder, project: str | None = None) -> list[Repository]:
    catalog, found = files.catalog(), []
    for name, source in catalog.sources.items():
        if source.path and not source.plain and EXPORTS["git"].recognises(path := files.path / source.path):
            for row in catalog.tables(name).nodes["Project"].head(1).itertuples():
                called = {row.id.casefold(), row.name.casefold(), row.name.casefold().rpartition("/")[2]}
                if project is None or project.casefold() in called:
                    found.append(Repository(path.resolve(), row.id))
    return found


def _ends(repository: Path, commits: str) -> tuple[str, str] | None:
    """Where the change starts and ends. A branch is compared with where it left HEAD; an earlier commit with HEAD."""

    def commit(name: str) -> str:
        return history.ask(
            repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name or 'HEAD'}^{{commit}}"
        )

    first, dots, last = commits.replace("...", "..").partition("..")
    base, tip = (commit(first), commit(last)) if dots else (commit("HEAD"), commit(first))
    if not (base and tip and (fork := history.ask(repository, "merge-base", base, tip))):
        return None
    return (tip, base) if not dots and fork == tip else (fork, tip)


def _own_rules(repository: Path) -> str | None:
    """The working copy's, so that an edit can be checked before it is committed."""
    for place in PLACES:
        if (repository / place).is_file():
            return read_text(repository / place)
        if text := history.ask(repository, "cat-file", "blob", f"HEAD:{place}"):
            return text
    return None
