"""`load`, `sync`, `status`, `forget` and `unload` with addresses, on the real database."""

import threading

import pytest

from graphdb_app.sources.live import copies
from tests.exports.repositories import ADA, commit, repository
from tests.live.copies import on_disk
from tests.live.services import TEXT, TOKEN, GitHub, Jira


@pytest.fixture(autouse=True)
def without_analyses(workspace):
    (workspace.folder / "graphdb.toml").write_text("analysis = []\n")


def titles(cypher):
    return [row["title"] for row in cypher("MATCH (t:Task) RETURN t.title AS title ORDER BY title")]


def test_an_organisation_stays_current_and_a_failure_only_makes_it_stale(
    workspace, cli, cypher, tmp_path_factory
):
    served = tmp_path_factory.mktemp("served")
    repository(served / "acme/api", commit(ADA, "First", "a.py"))
    repository(served / "acme/web", commit(ADA, "Page", "a.js"))
    with GitHub(served) as hub:
        hub.repository("web")
        hub.add(1, title="Ask Ben Tern", comments=[hub.said("ben"), hub.said("cy", f"@ben {TEXT}")])
        (file := served / "tokens.env").write_text("".join(f"{k}={v}\n" for k, v in hub.environment.items()))

        def run(*arguments):
            outcome = cli(workspace, "--env-file", file, *arguments)
            assert TOKEN not in outcome.out + outcome.err
            return outcome

        assert run("load", f"{hub.url}/acme/missing").status == 1 and not copies.addresses(workspace.folder)
        assert run("load", f"{hub.url}/acme").status == 0
        hub.add(2)
        assert run("sync").status == run("status", "--check").status == 0
        assert titles(cypher) == ["Ask Ben Tern", "First", "Item 2", "Page"]

        hub.token = "renewed"
        assert run("sync", "--format", "json").rows["state"][0] == "stale" and len(titles(cypher)) == 4
        checked = run("status", "--check", "--format", "json")
        assert checked.status == 1 and "Put a valid one in GH_TOKEN" in checked.out
        hub.token = TOKEN

        places = run("forget", "github:ben", "--format", "json").rows.iloc[:, 0]
        assert sum(each.endswith(".git") for each in places) == 2
        assert run("unload", f"{hub.url}/acme/web").status == 0
        hub.items[1]["updatedAt"] = hub.tick()
        hub.add(1, repository="web", title="Unwanted")
        assert run("sync").status == run("status", "--check").status == 0
        saved = on_disk(copies.home(workspace.folder))
        assert b"api.git/" in saved and not any(
            each in saved for each in (b"web.git/", b"Unwanted", b"Ben Tern", b'"ben"', b"@ben")
        )
        assert run("unload", f"{hub.url}/acme").status == 0
        assert not titles(cypher) and not copies.addresses(workspace.folder)


def test_a_sync_finishes_a_first_load_that_was_killed(workspace, cli, spawn, cypher):
    with Jira() as jira:
        for number in range(1, 101):
            jira.add(number)
        reached, killed = threading.Event(), threading.Event()

        def stall(request):
            if request.query.get("nextPageToken") == "60":
                reached.set()
                killed.wait(60)

        jira.fault = stall
        process = spawn(workspace, "load", jira.address, "--since", "2025-01-01T01:00", **jira.environment)
        assert reached.wait(60)
        process.kill()
        process.wait()
        killed.set()
        jira.requests.clear()
        assert cli(workspace, "sync", **jira.environment).status == 0
    assert len(titles(cypher)) == 95
    assert sum("summary" in each.query.get("fields", "") for each in jira.requests) == 2


def test_an_address_in_the_settings_is_fetched_and_a_dry_run_leaves_nothing(workspace, cli, cypher):
    with Jira() as jira:
        assert "nothing to load" in cli(workspace, "load", jira.address, **jira.environment).err
        jira.add(1)
        assert cli(workspace, "load", jira.address, "--dry-run", **jira.environment).status == 0
        assert not (workspace.folder / ".graphdb").exists()
        settings = workspace.folder / "graphdb.toml"
        settings.write_text(f'analysis = []\n[[source]]\npath = "{jira.address}"\nsince = 2024-01-01\n')
        assert "Set JIRA_API_TOKEN" in cli(workspace, "sync").err
        assert cli(workspace, "sync", **jira.environment).status == 0 and titles(cypher) == ["Item 1"]
        settings.write_text("analysis = []\n")
        assert cli(workspace, "sync").status == 0
    assert not titles(cypher) and not copies.addresses(workspace.folder)
