"""Who a repository's people are, when they worked, and which project it is."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.base.times import DAY
from graphdb_app.sources.systems.git.dates import SLACK, mend_dates
from graphdb_app.sources.systems.git.history import Commit
from tests.exports.helpers import each, events, nodes, read, stored_text
from tests.exports.repositories import ADA, BEN, CY, HOUR, START, commit, git, named, repository

IN_2040 = 2_224_000_000
MERGE_BOT = "kodiakhq[bot] <1+kodiakhq[bot]@users.noreply.github.com>"


def history(tmp_path, *commits):
    return read(repository(tmp_path / "kiln", *commits), "git")


def by_name(reading):
    return {person["name"]: person for person in nodes(reading, "Person").values()}


def test_a_bot_like_name_costs_only_its_commit(tmp_path):
    reading = history(
        tmp_path,
        commit(ADA, "one", "oven/a.py"),
        commit(BEN, "two\n\nCo-authored-by: Copilot <ada@example.com>", "shop/b.py"),
        commit("Release Bot <ada@example.com>", "three", "VERSION"),
    )
    assert named(reading, "ASSIGNED_TO") == each("ada>one ben>two")
    ada = by_name(reading)["Ada"]
    assert (ada["names"], ada["last_seen"], reading.bots) == (["Ada"], START + HOUR, {})


def test_a_merge_bots_commit_belongs_to_its_human_coauthor(tmp_path):
    unheard_of = "Co-authored-by: Zed <zed@agents.example>"
    reading = history(
        tmp_path,
        commit(MERGE_BOT, f"one\n\nCo-authored-by: {ADA}\n{unheard_of}", "oven/a.py"),
        commit(BEN, f"two\n\n{unheard_of}\nAcked-by: {CY}", "oven/a.py"),
        commit(MERGE_BOT, "three", "oven/a.py"),
    )
    assert named(reading, "ASSIGNED_TO") == each("ada>one zed>one ben>two zed>two")
    assert [name for name, person in by_name(reading).items() if "only_coauthor" in person] == ["Zed"]
    assert list(reading.bots.values()) == ["kodiakhq[bot]"]


def test_agents_and_machine_accounts_are_no_people(tmp_path):
    agents = (
        *("Claude <noreply@anthropic.com>", "Copilot <1+Copilot@users.noreply.github.com>"),
        *("Cursor AI <ai@cursor.sh>", "openhands <openhands@all-hands.dev>", "Amp <amp@ampcode.com>"),
    )
    machines = (
        *("Ubuntu <ubuntu@ip-10-0-0-1.ec2.internal>", "Administrator <admin@example.com>"),
        *("Your Name <you@example.com>", "Jenkins acme CI <builds@example.com>", "root <root@localhost>"),
    )
    reading = history(
        tmp_path,
        *(commit(ADA, f"one\n\nCo-authored-by: {agent}", "oven/a.py") for agent in agents),
        *(commit(machine, "two", "oven/a.py") for machine in machines),
    )
    assert set(by_name(reading)) == {"Ada"}
    assert named(reading, "CHANGED") == {"one>oven/a.py": len(agents)}


def test_an_address_is_one_person_under_their_latest_name(tmp_path):
    names = ("Ada Marsh", "amarsh", "Ada Quill", "unknown")
    reading = history(
        tmp_path,
        *(commit(f"{name} <ada@example.com>", "one", "oven/a.py") for name in names),
        commit(BEN, "two\n\nCo-authored-by: aq <ADA@example.com>", "oven/a.py"),
    )
    ada = by_name(reading)["Ada Quill"]
    assert sorted(ada["names"]) == ["Ada Marsh", "Ada Quill", "amarsh", "aq"]
    assert ada["last_seen"] == START + 5 * HOUR


@pytest.mark.parametrize("address", ["dev@example.com", "noreply@example.com", "root@localhost"])
def test_names_tell_people_apart_at_a_role_address(tmp_path, address):
    reading = history(tmp_path, *(commit(f"{name} <{address}>", name, "a/a") for name in ("Ada", "Ben")))
    assert named(reading, "ASSIGNED_TO") == each("Ada>Ada Ben>Ben")
    assert not any("email" in each for each in nodes(reading, "Person").values())


def test_a_role_address_at_ones_own_domain_is_ones_own(tmp_path):
    reading = history(tmp_path, commit("Ada Quill <git@quill.example>", "one", "a/a"))
    assert set(nodes(reading, "Person")) == {"mail:git@quill.example"}


def test_the_reviewers_of_a_merge_reviewed_what_it_brought_in(tmp_path):
    reading = history(
        tmp_path,
        commit(ADA, "one", "oven/a.py"),
        commit(BEN, "two", "shop/b.py", branch="side", parents=[1]),
        commit(MERGE_BOT, f"Merge #4\n\nReviewed-by: {CY}", "shop/b.py", parents=[1, 2]),
    )
    assert named(reading, "REVIEWED") == each("cy>two cy>ben")


def test_an_author_is_not_active_when_someone_applies_their_old_patch(tmp_path):
    later = START + 300 * DAY
    reading = history(tmp_path, commit(ADA, "one", "a/a", committer=BEN, at=START, committed=int(later)))
    assert {name: person["last_seen"] for name, person in by_name(reading).items()} == {
        "Ada": START,
        "Ben": later,
    }


@pytest.mark.parametrize(
    ("dates", "last", "hours"),
    [
        ({"at": IN_2040}, True, 1),
        ({"at": IN_2040}, False, 3),
        ({"at": IN_2040, "committed": START + 2 * HOUR}, True, 2),
        ({"at": START + 2 * HOUR, "committed": IN_2040}, True, 2),
        ({"at": START + 200 * 24 * HOUR}, False, 3),  # past by now, but later than its child
        ({"at": 3, "committed": START + 2 * HOUR}, True, 2),
    ],
)
def test_impossible_dates_are_mended(tmp_path, dates, last, hours):
    commits = [commit(ADA, "one", "a/a"), commit(BEN, "two", "b/b", **dates), commit(CY, "three", "c/c")]
    reading = history(tmp_path, *commits[: 2 if last else 3])
    assert by_name(reading)["Ben"]["last_seen"] == START + hours * HOUR
    assert list(events(reading, "ASSIGNED_TO")["time"])[:2] == [START + HOUR, START + hours * HOUR]
    assert reading.tables.edges["time"].max() <= START + 3 * HOUR


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from([None, 5, IN_2040])] * 2), min_size=1, max_size=8))
def test_true_dates_stay_and_none_is_in_the_future(faults):
    now, true = time.time(), [START + 10 * DAY * number for number in range(len(faults))]
    commits = [
        Commit(str(n), [str(n - 1)][:n], ("", ""), at or true[n], ("", ""), to or true[n], "", (), (), (), [])
        for n, (at, to) in enumerate(faults)
    ]
    mend_dates(commits[::-1], now)
    for commit_, fault, date in zip(commits, faults, true, strict=True):
        assert not commit_.time > true[-1] + SLACK
        assert None not in fault or commit_.time == commit_.committed == date


def test_odd_bytes_and_damaged_dates(tmp_path):
    path = repository(tmp_path / "kiln", commit(ADA, "one", "a/a", '"caf\\351/new\\nline.js"'))
    tree = git(path, "rev-parse", "HEAD^{tree}").strip()
    for who, more in (
        (b"Ren\xe9e <renee@example.com> 1714960000 +051800", b"encoding ISO-8859-1\n"),
        (b"J\xf6rg <jorg@example.com>", b""),
    ):
        head = f"tree {tree}\nparent {git(path, 'rev-parse', 'HEAD')}".encode()
        text = head + b"author %s\ncommitter %s\n%s\nOdd\n" % (who, who, more)
        sha = git(path, "hash-object", "-t", "commit", "-w", "--literally", "--stdin", given=text)
        git(path, "update-ref", "HEAD", sha.strip())
    reading = read(path, "git")
    assert set(by_name(reading)) == {"Ada", "Renée", "J\ufffdrg"}
    assert reading.tables.edges["time"].max() == 1714960000
    assert "one>caf\ufffd/new\nline.js" in named(reading, "CHANGED")


@pytest.mark.parametrize(
    ("url", "id", "earlier"),
    [
        ("https://me:token@github.com/Acme/kiln.git/", "github:acme/kiln", None),
        ("git@github.com-work:acme/kiln", "github:acme/kiln", None),
        ("ssh://git@ssh.github.com:443/acme/kiln.git", "github:acme/kiln", None),
        (
            "git@gitlab.example:red/backend/api.git",
            "git:gitlab.example/red/backend/api",
            ["github:backend/api"],
        ),
        (
            "https://token@GitLab.example:8443/blue/backend/api",
            "git:gitlab.example/blue/backend/api",
            ["github:backend/api"],
        ),
    ],
)
def test_a_project_has_its_host_and_whole_path(tmp_path, url, id, earlier):
    path = repository(tmp_path / "repo", commit(ADA, "one", "oven/a.py"))
    git(path, "remote", "add", "origin", url)
    reading = read(path, "git", name="Kiln")
    project = nodes(reading, "Project")[id]
    assert (project["name"], project.get("aliases")) == ("Kiln", earlier)
    assert set(nodes(reading, "File")) == {f"{id}:oven/a.py"}
    assert "token" not in stored_text(reading)


def test_a_folders_name_is_only_a_name(tmp_path):
    commits = [commit("Di <root@localhost>", "one", "kiln/oven/a.py", "kiln/shop/b.py", "docs/c.md")]
    kiln, repo = (read(repository(tmp_path / name, *commits), "git") for name in ("kiln", "a/repo"))
    other = read(repository(tmp_path / "b/repo", commit(BEN, "two", "kiln/oven/a.py")), "git")
    assert kiln.tables.edges.equals(repo.tables.edges)
    for label in ("Project", "Skill", "File"):
        assert not nodes(repo, label).keys() & nodes(other, label).keys()
    [(id, project)] = nodes(kiln, "Project").items()
    assert (project["name"], project["former_ids"]) == ("kiln", ["git:kiln"])
    named_ = nodes(read(tmp_path / "kiln", "git", name="shop"), "Project")
    assert named_["git:shop"]["former_ids"] == [id, "git:kiln"]
