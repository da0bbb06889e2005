"""The demo's repository."""

import pandas as pd

from graphdb_app.cli.example import write_example
from graphdb_app.cli.example_repository import write_repository
from tests.exports.helpers import events, nodes, read
from tests.exports.repositories import git


def test_the_same_seed_gives_the_same_commits_by_the_companys_people(tmp_path, monkeypatch):
    write_repository(tmp_path / "one")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    write_repository(tmp_path / "same")
    write_repository(tmp_path / "other", seed=1)
    one, same, other = (git(tmp_path / name, "rev-parse", "HEAD") for name in ("one", "same", "other"))
    assert one == same != other

    write_example(tmp_path / "data")
    reading = read(tmp_path / "one", "git")
    addresses = {person["email"] for person in nodes(reading, "Person").values()}
    assert addresses < set(pd.read_csv(tmp_path / "data/people.csv")["email"])
    assert len(events(reading, "REVIEWED", "Task")) > 50
