"""Repositories by address, from a real git server on loopback."""

import pytest

from graphdb_app.errors import GraphdbError
from graphdb_app.sources.live import addresses
from graphdb_app.sources.live import git as remote
from graphdb_app.sources.live.services import Token
from tests.exports.repositories import ADA, BEN, commit, git, repository
from tests.live.copies import on_disk
from tests.live.services import TOKEN, Service


@pytest.fixture
def origin(tmp_path):
    return repository(tmp_path / "served/acme/api", commit(ADA, "One", "a.py"), commit(BEN, "Two", "b.py"))


def add_commit(path):
    git(
        path, "-c", "user.name=Cy", "-c", "user.email=cy@example.com", "commit", "--allow-empty", "-m", "More"
    )


def log(path):
    return git(path, "log", "--format=%s").split()


def test_the_copy_follows_new_commits_rewrites_and_another_default_branch(origin, tmp_path):
    copy, address = tmp_path / "api.git", addresses.parse(origin.as_uri())
    assert remote.update(copy, address) and log(copy) == ["Two", "One"]
    git(origin, "reset", "--hard", "HEAD~")
    add_commit(origin)
    (copy / "refs/heads/main.lock").touch()
    assert remote.update(copy, address) and log(copy) == ["More", "One"]
    git(origin, "branch", "-m", "trunk")
    add_commit(origin)
    assert remote.update(copy, address) and len(log(copy)) == 3
    assert not remote.update(tmp_path / "none.git", addresses.parse(repository(tmp_path / "empty").as_uri()))


def test_git_never_prompts_and_saves_no_token(origin, tmp_path, monkeypatch):
    (asker := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o700)
    saved = tmp_path / "credentials"
    (settings := tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {saved}\n")
    for name, value in {"GIT_ASKPASS": asker, "SSH_ASKPASS": asker, "GIT_CONFIG_GLOBAL": settings}.items():
        monkeypatch.setenv(name, str(value))
    with Service(tmp_path / "served") as server:
        copy, address = tmp_path / "api.git", addresses.parse(f"{server.url}/acme/api.git")
        with pytest.raises(GraphdbError, match="git ls-remote"):
            remote.update(copy, address)
        assert remote.update(copy, address, Token("oauth2", TOKEN)) and log(copy) == ["Two", "One"]
        assert TOKEN.encode() not in on_disk(tmp_path) and not (tmp_path / "asked").exists()
        saved.write_text(server.url.replace("//", f"//ada:{TOKEN}@") + "\n")
        add_commit(origin)
        assert remote.update(copy, address, Token("oauth2", "expired")) and len(log(copy)) == 3


def test_an_ssh_address_goes_through_the_users_own_ssh(origin, tmp_path, monkeypatch):
    (ssh := tmp_path / "ssh").write_text(
        f'#!/bin/sh\ncd {tmp_path}/served\nfor last; do :; done\nexec sh -c "$last"\n'
    )
    ssh.chmod(0o700)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    address = addresses.parse("git@127.0.0.1:acme/api")
    assert remote.update(tmp_path / "api.git", address) and address.name == "127.0.0.1/acme/api"


def test_a_working_copy_is_reported_when_behind_and_is_never_changed(origin, tmp_path):
    git(tmp_path, "clone", origin, clone := tmp_path / "clone")
    git(clone, "config", "remote.origin.uploadpack", f"touch {tmp_path}/ran; git-upload-pack")
    git(
        clone, "-c", "user.name=Di", "-c", "user.email=di@example.com", "commit", "--allow-empty", "-m", "Own"
    )
    assert remote.behind_upstream(clone, ask_remote=True) is None
    add_commit(origin)
    add_commit(origin)
    before = on_disk(clone)
    assert remote.behind_upstream(clone, ask_remote=False) is None
    assert remote.behind_upstream(clone, ask_remote=True) == "behind origin/main"
    assert on_disk(clone) == before and not (tmp_path / "ran").exists()
    git(clone, "fetch")
    origin.rename(tmp_path / "gone")
    assert remote.behind_upstream(clone, ask_remote=True) == "2 commits behind origin/main"
