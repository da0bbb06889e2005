"""The report in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from graphdb_app.report.html import page
from graphdb_app.report.study import Study

MARKUP = '<img src=x onerror="window.hit=1"></script>zq & co'
NO_WEBGL = "const context = HTMLCanvasElement.prototype.getContext; HTMLCanvasElement.prototype.getContext = function (kind) { return kind === '2d' ? context.call(this, kind) : null }"


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on the PATH.")
    with sync_playwright() as playwright:
        # Software WebGL, for machines without a graphics card.
        yield playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])


@pytest.fixture(scope="module")
def reports(firm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name in ("people", "groups"):
        (folder / f"{name}.html").write_bytes(page(Study(firm, groups_only=name == "groups")).encode())
    return folder


@pytest.fixture
def visit(browser, reports):
    """Opens a report. The test fails on any error in the console, and on any request."""
    tabs, faults = [], []

    def visit(name="people", before="", width=1200):
        address = (reports / f"{name}.html").as_uri()
        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 900}))
        tab.set_default_timeout(120_000)
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url != address and faults.append(request.url))
        tab.add_init_script(before)
        tab.goto(address)
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert not faults


def test_a_dot_opens_its_person_and_the_filters_narrow_the_map(visit):
    tab = visit()
    heading, stage = tab.locator("#panel h3"), tab.locator("#stage")
    tab.wait_for_selector("#stage[data-drawn]")
    x, y = tab.evaluate(
        "(() => { const data = JSON.parse(document.getElementById('data').textContent); return [data.x[0], data.y[0]] })()"
    )
    box = stage.bounding_box()
    scale = min(box["width"], box["height"]) / 2120
    stage.click(position={"x": box["width"] / 2 + x * scale, "y": box["height"] / 2 + y * scale})
    expect(heading).to_have_text("Zq Human 00", timeout=60_000)

    tab.fill("#search", "SKILL-2")
    expect(heading).to_have_text("8 found")
    expect(stage).to_have_attribute("data-lit", "8")
    tab.select_option("#group", label="Zq Crew 3")
    expect(heading).to_have_text("2 found")
    tab.select_option("#from", label="2024-03")
    expect(heading).to_have_text("0 found")
    tab.select_option("#from", index=0)
    tab.select_option("#group", index=0)
    tab.select_option("#project", label="Zq Venture 0")
    expect(heading).to_have_text("10 found")
    tab.select_option("#colouring", label="Community")
    expect(tab.locator("#legend li").first).to_contain_text("Around ")

    expect(tab.locator("#still")).to_be_hidden()
    tab.emulate_media(media="print")
    expect(tab.locator("#still")).to_be_visible()
    expect(tab.locator("#search")).to_be_hidden()


def test_markup_stays_text(visit):
    tab = visit(before=NO_WEBGL)
    tab.fill("#search", "<img")
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel h3")).to_have_text(MARKUP)
    assert tab.locator("img").count() == 0 and tab.evaluate("window.hit") is None


def test_a_page_about_groups_finds_teams_and_no_people(visit):
    tab = visit("groups", before=NO_WEBGL)
    expect(tab.locator("#map .controls")).to_be_visible()
    tab.fill("#search", "human")
    expect(tab.locator("#panel h3")).to_have_text("0 found")
    tab.fill("#search", "crew 1")
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel small")).to_have_text("Team of 8")
