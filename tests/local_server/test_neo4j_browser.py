"""The bundled Neo4j Browser in headless Chromium, which is given no way to reach another machine."""

import os
import shutil
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from graphdb_app.store.local import LocalServer
from graphdb_app.store.local.jars import LTS

POLICY = "dbms.security.http_static_content_security_policy_header"
NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
NOTE_REFUSALS = (
    "window.refused = []; addEventListener('securitypolicyviolation', e => refused.push(e.blockedURI))"
)


@pytest.fixture
def tab():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on the PATH.")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program, args=NO_NETWORK).new_page()
        tab.set_default_timeout(60_000)
        yield tab


@pytest.fixture
def server(tmp_path):
    """Left running by a graphdb-app that had no such policy."""
    earlier = LocalServer(tmp_path, replace(LTS, settings={POLICY: "base-uri 'none'"}))
    try:
        earlier.start()
        yield LocalServer(tmp_path)
    finally:
        earlier.stop()


def is_outside(url):
    return urlsplit(url).hostname not in (None, "127.0.0.1")


def test_browser_works_and_reaches_no_outside_host(tab, server):
    outside = []
    tab.context.route(is_outside, lambda route: (outside.append(route.request.url), route.abort()))
    tab.on("websocket", lambda socket: is_outside(socket.url) and outside.append(socket.url))
    tab.add_init_script(NOTE_REFUSALS)
    tab.goto(server.browser_url())
    tab.get_by_test_id("password").fill(server.address.password)
    tab.get_by_test_id("connect").click()
    tab.get_by_text("You are connected").wait_for()

    tab.locator("#monaco-main-editor").click()
    tab.keyboard.insert_text("RETURN 1111 * 1111 AS product")
    tab.get_by_test_id("editor-Run").click()
    expect(tab.get_by_text("1234321")).to_be_visible(timeout=60_000)
    assert outside == []
    # Browser did try, and it was the server's policy that stopped it. Nothing of its own was stopped.
    refused = tab.evaluate("refused")
    assert refused
    assert all(map(is_outside, refused)), refused
