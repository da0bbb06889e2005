"""The live page in headless Chromium, as a colleague would use it."""

import os

import pytest
from playwright.sync_api import expect

from graphdb_app.server.views import VIEWS
from tests.report import test_browser as report
from tests.server.firm import MARKUP, NAMES, READER, serving

browser = report.browser
expect.set_options(timeout=120_000)
SUBJECTS = {
    "person": "zq-p01",
    "leaves": "zq-p00&leaves=zq-p01",
    "with": "zq-p01",
    "path": "zqsrc/core/",
    "topic": "zqtopic0",
    "skill": "zqskill1",
    "skills": "zqskill1&skills=zqskill2",
    "project": "Ventzq 0",
    "task": "zq-t35",
    "tables": "",
    "roster": "",
}


@pytest.fixture(scope="module")
def served(firm, environment):
    with serving(firm.folder, os.environ | environment) as served:
        yield served


@pytest.fixture
def visit(browser, served):
    """Opens an address. The test fails on any error of a script, a broken rule, or a request to another site."""
    tabs, faults = [], []

    def visit(address, width=1280):
        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 800}))
        tab.set_default_timeout(120_000)
        tab.on("pageerror", faults.append)
        # A question that the data cannot answer is refused, and the console notes that.
        tab.on(
            "console",
            lambda said: said.type == "error" and "status of 4" not in said.text and faults.append(said.text),
        )
        tab.on(
            "request", lambda request: request.url.startswith(served.address) or faults.append(request.url)
        )
        tab.goto(address)
        return tab

    yield visit
    for tab in tabs:
        assert not tab.evaluate("window.hit")
        tab.close()
    assert not faults


def test_from_search_to_a_departure_and_its_file_by_keyboard(visit, served):
    tab = visit(served.links[0])
    expect(tab.locator("#freshness")).to_contain_text("Never synced")
    assert tab.url == served.address
    tab.locator("#search").press_sequentially("ozqbrien zoe")
    tab.keyboard.press("Enter")
    expect(tab.locator("#view h2")).to_have_text(NAMES[0])
    expect(tab.locator("#view h2")).to_be_focused()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Add a person")).to_be_visible()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Tab")
    tab.keyboard.type("zqlast3")
    tab.keyboard.press("Enter")
    expect(tab.locator(".chosen li")).to_have_count(2)
    assert tab.url == f"{served.address}?leaves=zq-p00&leaves=zq-p03"
    expect(tab.locator("#view table")).to_contain_text("zqsrc/radio/")
    rows = served.rows("what-if", leaves=["zq-p00", "zq-p03"])
    lit = {"zq-p00", "zq-p03", *(row["successor"] for row in rows)} - {None}
    expect(tab.locator("#stage")).to_have_attribute("data-lit", str(len(lit)))
    with tab.expect_download() as download:
        tab.get_by_text("Download as CSV").press("Enter")
    assert len(download.value.path().read_text().splitlines()) == len(rows) + 1
    tab.go_back()
    tab.go_back()
    tab.go_back()
    expect(tab.locator("#findings")).to_be_visible()


def test_a_shared_address_asks_for_a_token_and_every_view_fits_a_phone(visit, served):
    tab = visit(f"{served.address}?person=zq-p01", width=360)
    tab.get_by_label("Token").fill(READER)
    tab.keyboard.press("Enter")
    expect(tab.locator("#view h2")).to_have_text(MARKUP)
    assert tab.url == f"{served.address}?person=zq-p01" and SUBJECTS.keys() == VIEWS.keys()
    for kind, subject in SUBJECTS.items():
        tab.evaluate("query => (history.pushState(null, '', query), live.show())", f"?{kind}={subject}")
        assert tab.locator("#view tbody tr").count(), kind
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, kind
    assert not tab.locator("[data-correction]").count() and tab.get_by_text("Sync now").is_hidden()


def test_the_owner_corrects_the_roster(visit, served):
    tab = visit(f"{served.links[0]}&roster=zqlast12, zqlast13")
    tab.on("dialog", lambda dialog: dialog.accept())
    expect(tab.locator("#view tbody tr")).to_have_count(2)
    for box in tab.get_by_role("checkbox").all():
        box.press("Space")
    tab.get_by_text("Merge the ticked people").press("Enter")
    expect(tab.locator("#outcome")).to_contain_text("Saved.")
    expect(tab.locator("#view tbody tr")).to_have_count(1)
    expect(tab.locator("#newer")).to_be_visible()
    assert len(served.rows("people-list")) == 13
