"""`digest` and `report PATH`, on the real server."""

import shlex
import time

import pytest

from tests.exports.repositories import ADA, commit, repository

DAY = 86_400
ZORA = "Zora *Quill* <zora@example.com>"


@pytest.fixture
def shop(tmp_path_factory):
    """Ada has core/ to herself. Zora began on ui/ three days ago."""
    now = int(time.time())
    commits = [commit(ADA, "Work", f"core/m{day % 2}.py", at=now - day * DAY) for day in range(40, 0, -2)]
    commits += [commit(ZORA, "Work", "ui/view.py", at=now - day * DAY) for day in (3, 2, 1)]
    return repository(tmp_path_factory.mktemp("code") / "shop", *commits)


def test_report_goes_from_a_repository_to_findings_and_commands_that_work(workspace, shop, cli):
    outcome = cli(workspace, "report", shop)
    assert outcome.status == 0, outcome.err
    assert "2 people" in outcome.err and "23 commits" in outcome.err
    assert "Ada" in outcome.out and (workspace.folder / "report.html").as_uri() in outcome.out
    assert len((outcome.err + outcome.out).splitlines()) <= 45
    suggested = [
        shlex.split(line)[3:] for line in outcome.out.splitlines() if line.startswith("  graphdb-app")
    ]
    assert [cli(workspace, *each).status for each in suggested] == [0] * 4
    private = cli(workspace, "report", shop, "--pseudonymise")
    assert private.status == 0 and "Ada" not in private.out + private.err and "ada@" not in private.out
    assert "--out" in cli(workspace, "report", "page.html").err


def test_forget_rewrites_the_digest_of_a_sync_and_names_any_other(workspace, shop, cli):
    (workspace.folder / "graphdb.toml").write_text('digest = "week.md"\nanalysis = []\n')
    workspace.load(shop)
    workspace.sync()
    synced, saved = workspace.folder / "week.md", shop.parent / "saved.md"
    assert cli(workspace, "digest").out == workspace.digest(out=saved) == synced.read_text("utf-8")
    assert r"**Zora \*Quill\*** was first active" in saved.read_text("utf-8")

    assert str(saved) in workspace.forget("zora@example.com")["may still hold them"].tolist()
    assert "Zora" not in synced.read_text("utf-8") and "Ada" in synced.read_text("utf-8")
    workspace.unload(shop)
    assert "Ada" not in synced.read_text("utf-8")
    assert "ends in .md" in cli(workspace, "digest", "--out", workspace.folder / "graphdb.toml").err
