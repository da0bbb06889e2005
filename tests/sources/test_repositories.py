"""What a workspace keeps of a repository between readings."""

from datetime import timedelta

import pytest

from graphdb_app.errors import InputError
from graphdb_app.sources.catalog import saved
from graphdb_app.sources.systems.git import history
from tests.exports.repositories import ADA, BEN, commit, git, repository


@pytest.fixture
def kiln(folder):
    return repository(folder.path / "kiln", commit(ADA, "one", "a/a"), commit(BEN, "two", "b/b"))


def add_commit(path):
    git(path, "-c", "user.name=Cy", "-c", "user.email=cy@example.com", "commit", "--allow-empty", "-m", "new")


def test_a_sync_reads_only_the_new_commits(folder, kiln, nodes, monkeypatch):
    folder.load(kiln)
    add_commit(kiln)
    asked, log = [], history._log
    monkeypatch.setattr(history, "_log", lambda at, shas, how: asked.extend(shas) or log(at, shas, how))
    assert len(nodes(folder.sync(), "Task")) == 3
    assert asked == git(kiln, "rev-parse", "HEAD").split()


@pytest.mark.parametrize("how", ["unload", "forget", "retention"])
def test_the_memo_goes_with_whatever_is_erased(folder, kiln, how):
    catalog = folder.load(kiln)
    memo = saved.home(folder.path) / f"{catalog.sources['kiln'].memo}.parquet"
    assert memo.exists()
    keywords = {"retention": timedelta(days=30)} if how == "retention" else {}
    if how == "unload":
        catalog.without(["kiln"]).save()
    elif how == "forget":
        catalog.forgetting("mail:ben@example.com").save()
    else:
        folder.open(**keywords).refreshed().save()
    assert not memo.exists()
    add_commit(kiln)
    assert not any(each.memo for each in folder.open(**keywords).refreshed().sources.values())


def test_a_name_is_for_one_repository(folder, kiln, nodes):
    assert [each["name"] for each in nodes(folder.load(kiln, name="oven"), "Project").values()] == ["oven"]
    with pytest.raises(InputError, match="`name` is for a git repository"):
        folder.load(folder.write("people.csv", "id,name\na,Ada\n"), name="oven")
