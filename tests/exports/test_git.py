import os
import shutil

import pytest

from graphdb_app.errors import InputError
from graphdb_app.sources.systems import EXPORTS
from graphdb_app.sources.systems.git.areas import Areas
from tests.exports.helpers import each, nodes, read, utc, write
from tests.exports.repositories import ADA, BEN, CY, WEB, commit, git, named, repository


def test_people(tmp_path):
    path = repository(
        tmp_path / "kiln",
        commit(ADA, "one", "oven/a.py", f".mailmap={ADA} <ada@home.example.com>\n"),
        commit(
            "ada <ADA@home.example.com>",
            f"two\n\nsecret\n\nCO-AUTHORED-BY: {BEN}",
            "oven/a.py",
            committer=WEB,
        ),
        commit(
            BEN,
            f"three\n\nCo-authored-by: A <ada@home.example.com>\nReviewed-by: {CY}",
            "oven/a.py",
            committer=CY,
        ),
        commit("tidy[bot] <1+tidy[bot]@users.noreply.github.com>", "four", "oven/a.py"),
        commit("Di <root@localhost>", "five", "shop/b.py"),
        commit("Ed <root@localhost>", "six", "till/c.py"),
        commit("Flo <7+flo@users.noreply.github.com>", "seven"),
    )
    reading = read(path, "git")
    people = {person["name"]: person for person in nodes(reading, "Person").values()}
    assert set(people) == {"Ada", "Ben", "Cy", "Di", "Ed", "Flo"}
    assert people["Ada"]["emails"] == ["ada@example.com", "ada@home.example.com"]
    assert ("email" in people["Di"], people["Flo"]["login"]) == (False, "flo")
    assert named(reading, "ASSIGNED_TO") == each(
        "ada>one ada>two ben>two ben>three ada>three Di>five Ed>six 7+flo>seven"
    )
    assert named(reading, "COAUTHORED") == each("ada>ben ben>ada")
    assert named(reading, "REVIEWED") == each("cy>three cy>ben")
    assert named(reading, "MERGED") == each("cy>three")
    assert named(reading, "BUILT_ON") == each("ben>ada")
    first = next(iter(nodes(reading, "Task").values()))
    assert (first["status"], first["done"]) == ("done", utc("2024-05-06 01:00"))
    assert reading.skipped["bots"] == 2


def test_merges_and_references(tmp_path):
    path = repository(
        tmp_path / "clone",
        commit(ADA, "one KILN-2: read UTF-8 (#3)\n\nKILN-2, CVE-2024-1234", "oven/a.py"),
        commit(BEN, "two", "shop/b.py", branch="side", parents=[1]),
        commit(CY, "Merge pull request #4 from ben/KILN-5-sell", "shop/b.py", parents=[1, 2], committer=WEB),
        commit(ADA, "four", "oven/a.py", branch="other", parents=[3]),
        commit(BEN, "Merge branch 'main' of example.com:acme/kiln", parents=[3, 4]),
    )
    git(path, "remote", "add", "origin", "git@github.com:Acme/kiln.git")
    reading = read(path, "git")
    assert named(reading, "ASSIGNED_TO") == each("ada>one ben>two ada>four")
    assert named(reading, "MERGED") == each("cy>two")
    assert named(reading, "REFERS_TO") == each("one>KILN-2 one>acme/kiln#3 two>acme/kiln#4 two>KILN-5")
    assert set(nodes(reading, "Skill")) == {"github:acme/kiln:oven", "github:acme/kiln:shop"}
    assert set(nodes(reading, "Project")) == {"github:acme/kiln"}


def test_areas_follow_renames_and_skip_what_nobody_wrote(tmp_path):
    path = repository(
        tmp_path / "kiln",
        commit(ADA, "one", "furnace/a.py", "README.md", ".gitattributes=made/** linguist-generated\n"),
        commit(BEN, "two", "furnace/deep/gone.py"),
        commit(BEN, "three", "D furnace/deep/gone.py", "src/shop/é b.py"),
        commit(CY, "moved", "R furnace oven"),
        commit(CY, "wrapped", "R oven src/oven"),
        commit(CY, "foreign", "vendor/x/a.py", "src/shop/yarn.lock", "src/shop/x_pb2.py", "made/a.py"),
        commit(BEN, "seven", "src/oven/a.py"),
    )
    reading = read(path, "git")
    assert named(reading, "REQUIRES") == each("one>oven two>oven three>shop seven>oven")
    assert named(reading, "BUILT_ON") == each("ben>ada")


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (
            "src/main/java/com/acme/oven/A.java src/main/java/com/acme/shop/B.java src/test/C.java",
            "oven shop test",
        ),
        ("packages/oven/src/a.ts packages/shop/src/b.ts", "oven shop"),
        ("kiln/oven/a.py kiln/b.py docs/api/c.md", "oven kiln docs"),
        ("kl/a/1 kl/b/1 kl/c/1 kl/d/1 kl/e/1 docs/1", "a b c d e docs"),
        ("a.c b.c", "kiln kiln"),
    ],
)
def test_wrappers_are_looked_through(paths, expected):
    assert list(map(Areas("kiln", paths.split()).of, paths.split())) == expected.split()


def test_sweeping_commits_make_no_experts_and_no_colleagues(tmp_path):
    many = [f"oven/{n}.py" for n in range(101)]
    path = repository(
        tmp_path / "kiln",
        commit(ADA, "one", *many),
        commit(CY, "large", *many),
        commit(CY, "imported", *(f"part{n % 7}/{n}.py" for n in range(60))),
        commit(CY, "wide", *(f"part{n}/{n}.py" for n in range(7))),
        commit(CY, "Reformat with black", *many[:10]),
        commit(BEN, "five", "oven/0.py"),
    )
    reading = read(path, "git")
    assert named(reading, "REQUIRES") == each("one>oven five>oven")
    assert named(reading, "PART_OF") == each("one>kiln five>kiln")
    assert named(reading, "BUILT_ON") == each("ben>ada")


@pytest.mark.skipif(os.name == "nt", reason="the programs are shell scripts")
def test_nothing_that_the_repository_configures_is_run(tmp_path):
    text = "\n".join(map(str, range(50)))
    origin = repository(
        tmp_path / "origin",
        commit(
            ADA, "one", f"oven/a.py={text}", ".gitattributes=* diff=x filter=x\n", ".git-blame-ignore-revs"
        ),
        commit(BEN, "two", "D oven/a.py", f"oven/b.py={text} more"),
    )
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    signed = git(origin, "cat-file", "commit", "HEAD").replace("\n\n", signature, 1).encode()
    sha = git(origin, "hash-object", "-t", "commit", "-w", "--stdin", given=signed).strip()
    git(origin, "update-ref", "HEAD", sha)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", "--no-checkout", origin.as_uri(), "partial")
    program = write(tmp_path / "program", f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    for path in (origin, tmp_path / "partial"):
        for hook in ("post-index-change", "reference-transaction", "pre-auto-gc"):
            (path / ".git/hooks").mkdir(exist_ok=True)
            shutil.copy(program, path / ".git/hooks" / hook)
        for setting in (
            *(
                "core.fsmonitor",
                "core.pager",
                "pager.log",
                "diff.external",
                "diff.x.textconv",
                "diff.x.command",
            ),
            *("filter.x.clean", "filter.x.smudge", "gpg.program", "remote.origin.uploadpack"),
        ):
            git(path, "config", setting, program)
        for setting, value in {
            "log.showSignature": "true",
            "protocol.file.allow": "always",
            "color.ui": "always",
        }.items():
            git(path, "config", setting, value)
        EXPORTS["git"].fingerprint(path)
        # Without their content, the two files cannot be seen to be one that moved.
        assert named(read(path, "git"), "REQUIRES") == each("one>oven" + " two>oven" * (path != origin))
        assert not (tmp_path / "ran").exists()
    git(origin, "log")  # which does check the signature
    assert (tmp_path / "ran").exists()


def test_bare_and_shallow_clones(tmp_path):
    origin = repository(tmp_path / "origin", *(commit(ADA, word, f"{word}/a.py") for word in ("a", "b", "c")))
    git(tmp_path, "clone", "--bare", "--depth=2", origin.as_uri(), "kiln.git")
    reading = read(tmp_path / "kiln.git", "git")
    assert named(reading, "REQUIRES") == each("c>c")
    assert "shallow" in reading.notes[0]


def test_the_fingerprint_follows_commits_and_the_mailmap(tmp_path):
    path = repository(tmp_path / "kiln", commit(ADA, "one", "a/a"), commit(ADA, "two", "a/a"))
    seen = [EXPORTS["git"].fingerprint(path)]
    write(path / "scratch.txt", "not committed")
    assert EXPORTS["git"].fingerprint(path) == seen[0]
    write(path / ".mailmap", f"{BEN} {ADA}\n")
    seen.append(EXPORTS["git"].fingerprint(path))
    git(path, "update-ref", "HEAD", "HEAD~")
    assert len({*seen, EXPORTS["git"].fingerprint(path)}) == 3


def test_empty_and_broken_repositories(tmp_path):
    with pytest.raises(InputError, match="no commits"):
        read(repository(tmp_path / "empty"), "git")
    (tmp_path / "empty/inner/.git").mkdir(parents=True)
    with pytest.raises(InputError, match="git cannot read"):
        read(tmp_path / "empty/inner", "git")
