"""Invented git repositories."""

import os
import subprocess

from tests.exports.helpers import nodes, pairs

ADA, BEN, CY = (f"{name} <{name.lower()}@example.com>" for name in ("Ada", "Ben", "Cy"))
START, HOUR = 1714953600, 3600
WEB = "GitHub <noreply@github.com>"


def git(path, *arguments, given=None):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(
        ["git", "-C", path, *arguments], input=given, check=True, capture_output=True, env=environment
    ).stdout.decode()


def commit(author, message, *changes, committer=None, branch="main", parents=(), at=None, committed=None):
    """A change is a path to write, `path=content`, or `R old new`, `D path` or `M mode object path`."""
    return (
        author,
        committer or author,
        message,
        changes,
        branch,
        parents,
        at,
        at if committed is None else committed,
    )


def repository(path, *commits):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    script = ""
    for mark, (author, committer, message, changes, branch, parents, *given) in enumerate(commits, 1):
        time, committed = (f"{START + HOUR * mark if each is None else each} +0200" for each in given)
        script += f"commit refs/heads/{branch}\nmark :{mark}\nauthor {author} {time}\n"
        script += f"committer {committer} {committed}\n{data(message)}"
        script += "".join(
            f"{word} :{parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False)
        )
        for change in changes:
            name, _, content = change.partition("=")
            script += (
                f"{change}\n"
                if change[:2] in ("R ", "D ", "M ")
                else f"M 644 inline {name}\n{data(content or f'{name} {mark}')}"
            )
    path.mkdir(parents=True)
    git(path, "init", "--initial-branch=main")
    git(path, "fast-import", given=script.encode())
    if commits:
        git(path, "reset", "--hard")
    return path


def named(reading, type, target_label=None):
    """Commits go by the first word of their title, people by their mailbox, and the rest by name."""
    titles = {id: task["title"].split()[0] for id, task in nodes(reading, "Task").items()}
    titles |= {
        id: each["name"]
        for label in ("Project", "Skill", "File")
        for id, each in listed(reading, label).items()
    }
    return pairs(reading, type, target_label, lambda id: titles.get(id) or short(id))


def listed(reading, label):
    return nodes(reading, label) if label in reading.tables.nodes else {}


def short(id):
    system, _, rest = id.partition(":")
    return rest.partition("/")[2] if system == "git" else rest.partition("@")[0]
