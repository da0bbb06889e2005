"""Which files a repository has, which commits know them, and what is read a second time."""

import random

import pytest

from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems.git import commits, history
from tests.exports.helpers import each, nodes, read, stored_text
from tests.exports.repositories import ADA, BEN, CY, commit, git, listed, named, repository

LINES = "\n".join(map(str, range(100, 160)))
CORE, REST = (
    [f"core/{n}.py" for n in range(3)],
    [f"{top}/{n}.txt" for top in ("ui", "docs") for n in range(4)],
)
BASE = [commit(ADA, "one", *(f"{path}={path}{LINES}" for path in CORE)), commit(BEN, "two", *REST)]


def existing(reading):
    return {file["path"]: file["exists"] for file in nodes(reading, "File").values()}


@pytest.mark.parametrize(
    "changes",
    [
        ["vendor/zlib/z.c", "package-lock.json", "ui/yarn.lock", "core/api_pb2.py"],
        [f"M 160000 {'1' * 40} deps/zed", ".gitmodules"],
        [*CORE, *REST],
        ["R core engine"],
        ["D core", *(f"engine/{n}.py=core/{n}.py{LINES} import" for n in range(3))],
        ["D ui"],
    ],
    ids=["vendored", "submodule", "reformatted", "moved", "moved and edited", "deleted"],
)
def test_commits_that_show_no_knowledge(tmp_path, changes):
    reading = read(repository(tmp_path / "kiln", *BASE, commit(CY, "Improve things", *changes)), "git")
    for type in ("CHANGED", "REQUIRES", "PART_OF"):
        assert {pair.partition(">")[0] for pair in named(reading, type)} == {"one", "two"}
    assert not named(reading, "BUILT_ON")
    assert len(existing(reading)) == len(CORE + REST)


def test_a_new_mode_is_no_change_and_a_small_edit_counts_whatever_it_is_called(tmp_path):
    path = repository(tmp_path / "kiln", *BASE, commit(CY, "Reformat whitespace", "core/0.py", "ui/0.txt"))
    git(path, "update-index", "--chmod=+x", "core/1.py")
    git(path, "-c", "user.name=Di", "-c", "user.email=di@example.com", "commit", "-m", "mode")
    found = named(read(path, "git"), "CHANGED")
    assert found - each(" ".join([*(f"one>{p}" for p in CORE), *(f"two>{p}" for p in REST)])) == each(
        "Reformat>core/0.py Reformat>ui/0.txt"
    )


def test_a_deleted_folder_is_no_area(tmp_path):
    path = repository(
        tmp_path / "kiln", commit(ADA, "one", "old/a.py", "new/a.py"), commit(ADA, "two", "D old")
    )
    reading = read(path, "git")
    assert existing(reading) == {"old/a.py": False, "new/a.py": True}
    assert [skill["name"] for skill in nodes(reading, "Skill").values()] == ["new"]


def test_a_branch_that_still_uses_the_old_path(tmp_path):
    for order, parents in enumerate(([2, 3], [3, 2])):
        path = repository(
            tmp_path / str(order),
            commit(ADA, "one", "furnace/a.py"),
            commit(BEN, "two", "furnace/a.py", branch="side", parents=[1]),
            commit(CY, "moved", "R furnace oven", parents=[1]),
            commit(CY, "Merge", "D furnace", "oven/a.py", parents=parents),
        )
        assert named(read(path, "git"), "CHANGED") == each("one>oven/a.py two>oven/a.py")


@pytest.mark.parametrize("seed", range(4))
def test_each_file_keeps_its_own_changes_through_renames(tmp_path, seed):
    """The oracle follows each file as it is written, with paths being used again."""
    chance, made = random.Random(seed), []
    writers = {}
    for number in range(40):
        path, other = chance.sample([f"{top}/{n}.py" for top in "ab" for n in range(4)], 2)
        if path in writers and other not in writers and chance.random() < 0.5:
            writers[other] = writers.pop(path)
            made.append(commit(ADA, f"c{number}", f"R {path} {other}"))
        else:
            writers.setdefault(path, []).append(f"c{number}")
            made.append(commit(ADA, f"c{number}", path))
    reading = read(repository(tmp_path / "kiln", *made), "git")
    assert set(named(reading, "CHANGED")) == {f"{by}>{path}" for path in writers for by in writers[path]}


def test_a_bare_clone_honours_gitattributes(tmp_path):
    attributes = (
        ".gitattributes=made/** linguist-generated\nbuild/** -linguist-vendored\n",
        "a/.gitattributes=z.c linguist-vendored\n",
    )
    origin = repository(tmp_path / "origin", commit(ADA, "one", *attributes, "made/a", "a/z.c", "build/b"))
    git(tmp_path, "clone", "--bare", origin, "kiln.git")
    before = sorted((tmp_path / "kiln.git").rglob("*"))
    for path in (origin, tmp_path / "kiln.git"):
        assert set(existing(read(path, "git"))) == {".gitattributes", "a/.gitattributes", "build/b"}
    assert sorted((tmp_path / "kiln.git").rglob("*")) == before


def test_only_new_commits_are_read_and_a_rewritten_history_is_noticed(tmp_path, monkeypatch):
    message = f"three KILN-1\n\nsecret #2\n\nCo-authored-by: {ADA}\nReviewed-by: {BEN}"
    origin = repository(tmp_path / "origin", *BASE, commit(CY, message, "R core engine", "ui/0.txt"))
    git(tmp_path, "clone", "--depth=2", origin.as_uri(), "kiln")
    path, asked, log = tmp_path / "kiln", [], history._log
    monkeypatch.setattr(
        history, "_log", lambda at, shas, renames: asked.extend(shas) or log(at, shas, renames)
    )
    memo = b"damaged"

    def newly_read():
        nonlocal memo
        whole = commits.read(path, SourceOptions())
        asked.clear()
        reading = commits.read(path, SourceOptions(), memo)
        memo = reading.memo
        assert stored_text(reading) == stored_text(whole)
        return len(asked), sorted(task["title"].split()[0] for task in listed(reading, "Task").values())

    assert newly_read() == (2, ["three", "two"])
    git(path, "fetch", "--unshallow")
    assert newly_read() == (2, ["one", "three", "two"])
    add = ("-c", "user.name=Di", "-c", "user.email=di@example.com", "commit", "--allow-empty", "-m")
    git(path, *add, "four")
    assert newly_read() == (1, ["four", "one", "three", "two"])
    assert "secret" not in repr(commits.memo.unpacked(memo, f"{commits.VERSION} False")) + stored_text(
        read(path, "git")
    )
    git(path, "reset", "--hard", "HEAD~2")
    git(path, *add, "five")
    assert newly_read() == (1, ["five", "one", "two"])


def test_a_long_history_is_no_long_field(tmp_path, monkeypatch):
    path = repository(tmp_path / "kiln", *(commit(ADA, "one", "a/a") for _ in range(30)))
    monkeypatch.setattr(history.limits, "LARGEST_FIELD", 1000)
    monkeypatch.setattr(history, "CHUNK", 7)
    assert named(read(path, "git"), "CHANGED") == {"one>a/a": 30}
