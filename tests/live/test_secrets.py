"""Where a token may go, which addresses are refused, and the limits on what a server can make us do."""

import gzip
import os
import time

import pytest

from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.io import http
from graphdb_app.sources.live import addresses, services
from tests.live.services import TOKEN, Service

TOKENS = {"GH_TOKEN": "hub", "GITLAB_TOKEN": "lab", "JIRA_API_TOKEN": "jira"}


@pytest.mark.parametrize(
    ("address", "named", "kind", "token"),
    [
        ("https://github.com/acme", {}, "github", "hub"),
        ("https://GitHub.com/acme/api/pull/3?tab=files", {}, "github", "hub"),
        ("https://github.com/acme", {"GH_HOST": "git.example.com"}, "github", None),
        ("https://github.com.example.com/acme", {}, "github", None),
        ("http://github.com/acme", {}, "github", None),
        ("https://git.example.com/acme", {"GH_HOST": "git.example.com"}, "github", "hub"),
        ("http://git.example.com/acme", {"GH_HOST": "http://git.example.com"}, "github", None),
        ("https://gitlab.com/a/b", {}, "gitlab", "lab"),
        ("https://gitlab.example.com/a/b", {}, "gitlab", None),
        ("https://example.com/lab/a/b", {"GITLAB_HOST": "https://example.com/lab/"}, "gitlab", "lab"),
        (
            "https://gitlab.example.com:8443/a/b",
            {"GITLAB_HOST": "https://gitlab.example.com"},
            "gitlab",
            None,
        ),
        ("https://acme.atlassian.net/browse/HARB", {}, "jira", None),
        ("https://acme.atlassian.net/browse/HARB", {"JIRA_URL": "https://other.atlassian.net"}, "jira", None),
        (
            "https://acme.atlassian.net/browse/HARB",
            {"JIRA_URL": "https://acme.atlassian.net/"},
            "jira",
            "jira",
        ),
    ],
)
def test_a_token_goes_only_to_its_own_host(address, named, kind, token):
    parsed = addresses.parse(address)
    assert services.kind_of(parsed, TOKENS | named) == kind
    found = services.token_for(parsed, kind, TOKENS | named)
    assert (found and found.secret) == token


def test_gh_is_asked_for_the_host_alone_and_never_sees_the_variable(tmp_path, monkeypatch):
    (gh := tmp_path / "gh").write_text('#!/bin/sh\necho "${GH_TOKEN:-saved-for-$4}"\n')
    gh.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GH_TOKEN", "hub")
    token = services.token_for(addresses.parse("https://github.example.com/acme"), "github", os.environ)
    assert token.secret == "saved-for-github.example.com"


@pytest.mark.parametrize(
    "address",
    [
        *(
            f"https://{login}@example.com/a/b"
            for login in ("hush", "ada:hush", "ada:hu/sh", "ada:12/hush", "a:1#hush")
        ),
        *(
            "ssh://git:hush@example.com/a",
            "git:hush@example.com:a.git",
            "https://example.com/a?private_token=hush",
        ),
        *("https://example.com/hush/basic.ics", "webcal://example.com/hush", "env:https://example.com/hush"),
        *("-oProxyCommand=hush@example.com:a", "ssh://-oProxyCommand=hush/a", "ftp://example.com/hush"),
    ],
)
def test_an_address_with_a_secret_is_refused_without_being_repeated(address):
    assert addresses.is_address(address)
    with pytest.raises(InputError) as error:
        addresses.parse(address)
    assert "hu" not in str(error.value)


def test_paths_are_no_addresses():
    paths = (
        "people.csv",
        "C:\\data\\repo.git",
        "C:/data/repo.git",
        "mail/ada@example.com.mbox",
        "a:b.csv",
        "repo.git",
    )
    assert not any(map(addresses.is_address, paths))


@pytest.fixture
def server():
    with Service() as server:
        server.answer = lambda request: (200, {}, {})
        yield server


def ask(server):
    with http.Client("It", authorization=f"Bearer {TOKEN}", longest_wait=5) as client:
        return client.ask(f"{server.url}/start")


def test_a_token_follows_no_redirect_to_another_server_and_passes_no_proxy(server, monkeypatch, tmp_path):
    with Service() as other:
        other.answer = server.answer
        (netrc := tmp_path / "netrc").write_text("machine 127.0.0.1 login ada password other")
        for name, value in {"NETRC": netrc, "http_proxy": other.url, "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, str(value))
        server.fault = lambda request: request.path == "/start" and (301, b"", {"Location": "/moved"})
        assert ask(server).status == 200 and server.is_signed(server.requests[1])
        server.fault = lambda request: (302, b"", {"Location": other.url})
        with pytest.raises(http.Halt, match="another server"):
            ask(server)
        assert not other.requests


def test_redirects_and_answers_have_limits(server, monkeypatch):
    server.fault = lambda request: (307, b"", {"Location": "/again"})
    with pytest.raises(http.Halt, match="more than 5 times"):
        ask(server)
    monkeypatch.setattr(http, "LARGEST_ANSWER", 2**20)
    server.fault = lambda request: (200, gzip.compress(b" " * 2**22), {"Content-Encoding": "gzip"})
    with pytest.raises(GraphdbError, match="over 1 MB"):
        ask(server)


@pytest.mark.parametrize(
    ("status", "headers", "least"),
    [
        (429, {"Retry-After": "7"}, 7),
        (503, {"Retry-After": "7"}, 7),
        (403, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, 10**7),
        (429, {}, 60),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 9000)}, 3000),
    ],
)
def test_a_rate_limit_is_waited_for_as_long_as_the_server_asks(server, monkeypatch, status, headers, least):
    waits = []
    monkeypatch.setattr(http.time, "sleep", waits.append)
    server.fault = lambda request: len(server.requests) == 1 and (status, {}, headers)
    with http.Client("It", longest_wait=10**9) as client:
        assert client.ask(server.url).status == 200
    assert waits[0] > least - 1 and len(server.requests) == 2
