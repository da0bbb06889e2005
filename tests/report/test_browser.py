"""The report in headless Chromium."""

import os
import re
import shutil
from functools import cache

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from graphdb_app.graph.core import Graph
from graphdb_app.report import html
from graphdb_app.report.study import Study
from tests.code.histories import history, usual

DESKTOP, PHONE = 1200, 360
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
def reports(firm, payroll, tmp_path_factory):
    folder, code = tmp_path_factory.mktemp("reports"), history(usual())
    studies = {
        "people": Study(firm),
        "groups": Study(firm, groups_only=True),
        "payroll": Study(payroll, doubts=("2 people are probably in the data twice.",)),
        "code": Study(code.with_nodes(~code.labelled("File")), with_files=code),
        "pair": Study(Graph.from_edges(pd.DataFrame({"source": ["a"], "target": ["b"]}))),
    }

    @cache
    def report(name):
        with pytest.MonkeyPatch.context() as patch:
            if name != "people":  # its megabytes take a while to parse, and only that page is drawn in WebGL
                patch.setattr(html, "deck", str)
            text = html.page(studies[name])
        (folder / f"{name}.html").write_bytes(text.encode())
        return folder / f"{name}.html"

    return report


@pytest.fixture
def visit(browser, reports):
    """Opens a report. The test fails on any error in the console, and on any request."""
    tabs, faults = [], []

    def visit(name, width=DESKTOP, webgl=False):
        address = reports(name).as_uri()
        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 700}))
        tab.set_default_timeout(120_000)
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: not request.url.startswith(address) and faults.append(request.url))
        tab.add_init_script("" if webgl else NO_WEBGL)
        tab.goto(address)
        tab.wait_for_selector("#stage[data-lit]", state="attached")
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert not faults


def test_a_dot_opens_its_person_and_the_filters_narrow_the_map(visit):
    tab = visit("people", webgl=True)
    heading, stage = tab.locator("#panel h3"), tab.locator("#stage")
    tab.wait_for_selector("#stage[data-drawn]")
    x, y = tab.evaluate(
        "(() => { const data = JSON.parse(document.getElementById('data').textContent); return [data.x[0], data.y[0]] })()"
    )
    box = stage.bounding_box()
    scale = min(box["width"], box["height"]) / 2120
    stage.click(position={"x": box["width"] / 2 + x * scale, "y": box["height"] / 2 + y * scale})
    expect(heading).to_have_text("Zq Human 00", timeout=60_000)

    tab.evaluate("graphdb.show({people: ['5'], fit: true})")
    stage.click(position={"x": box["width"] / 2, "y": box["height"] / 2})
    expect(heading).to_have_text("Zq Human 05", timeout=60_000)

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
    tab = visit("people")
    expect(tab.locator("#still")).to_be_visible()  # there is no WebGL
    tab.fill("#search", "<img")
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel h3")).to_have_text(MARKUP)
    assert tab.locator("img").count() == 0 and tab.evaluate("window.hit") is None


def test_a_page_about_groups_finds_teams_and_no_people(visit):
    tab = visit("groups")
    expect(tab.locator("#map .controls")).to_be_visible()
    tab.fill("#search", "human")
    expect(tab.locator("#panel h3")).to_have_text("0 found")
    tab.fill("#search", "crew 1")
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel small")).to_have_text("Team of 8")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_worst_risk_shows_first_and_details_open_in_view(visit, width):
    tab = visit("payroll", width)
    expect(tab.locator("#doubts")).to_be_in_viewport()
    expect(tab.locator(".finding h3").first).to_have_text("Nobody who knows Payroll is still here.")
    expect(tab.locator(".finding h3").first).to_be_in_viewport()
    for name in (".step .person", "#people .person"):
        (link := tab.locator(name).first).click()
        expect(tab.locator("#panel h3")).to_have_text(link.text_content())
        expect(tab.locator("#panel h3")).to_be_in_viewport(ratio=1)
        tab.get_by_label("Close").click()
    tab.fill("#search", "maximiliane")
    expect(tab.locator(".found a")).to_be_in_viewport()
    assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_search_ignores_accents_apostrophes_and_order_and_finds_all(visit):
    tab = visit("payroll")
    for typed, name in {
        "lukasz": "Łukasz Sørensen",
        "SORENSEN, Lukasz": "Łukasz Sørensen",
        "O'Quill": "Niamh O’Quill",
        "oquill niamh": "Niamh O’Quill",
        "quill cy": "Cy Quill (left)",
        "payroll": "Payroll",
    }.items():
        tab.fill("#search", typed)
        expect(tab.locator(".found a").first).to_have_text(name)
    tab.fill("#search", "unit")
    expect(tab.locator("#panel h3")).to_have_text("72 found")
    tab.get_by_text("Show more").click()
    expect(tab.locator(".found a")).to_have_count(72)
    tab.select_option("#group", label="Unit L")  # the twelfth
    expect(tab.locator(".found a")).to_have_text([re.compile("^Lu ")] * 6)


def test_by_keyboard_alone_escape_always_leads_back(visit):
    tab = visit("payroll")
    press, heading, panel = tab.keyboard.press, tab.locator("#panel h3"), tab.locator("#panel")
    press("Tab")
    tab.keyboard.type("cy fern")
    press("ArrowDown")
    expect(tab.locator(":focus")).to_have_text("Cy Fern")
    press("Enter")
    expect(heading).to_have_text("Cy Fern")
    expect(panel).to_contain_text("Cy Quill (left)")
    for _ in ("back", "close", "the first name"):
        press("Tab")
    other = tab.locator(":focus").text_content()
    press("Enter")
    expect(heading).to_have_text(other)
    press("Tab")
    press("Enter")
    expect(heading).to_have_text("Cy Fern")
    press("Escape")
    expect(panel).to_be_hidden()
    expect(tab.locator("#search")).to_be_focused()

    (name := tab.locator("#people .person").last).focus()
    press("Enter")
    expect(panel).to_be_focused()
    press("Escape")
    expect(panel).to_be_hidden()
    expect(name).to_be_focused()


def test_links_and_print_open_what_is_closed(visit):
    tab = visit("payroll")
    last = tab.locator(".project").last
    expect(last).to_be_hidden()
    tab.locator("[data-kind=late]").get_by_text("See the project").click()
    expect(last.locator("h3")).to_have_text("Site 7")
    expect(last.locator("dd").first).to_be_in_viewport()

    tab.goto(tab.url.partition("#")[0])
    expect(tab.locator(".project").last).to_be_hidden()
    tab.emulate_media(media="print")
    assert "Site 7" in tab.inner_text("#projects") and "days overdue" in tab.inner_text("#projects")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_code_map_by_risk_and_by_owner(visit, width):
    tab = visit("code", width)
    tiles = tab.locator(".tiles a")
    colours = "tiles => new Set(tiles.map(tile => getComputedStyle(tile).backgroundColor)).size"
    assert tiles.evaluate_all(colours) == 1  # each folder has one person
    tab.get_by_label("Owner").check()
    assert tiles.evaluate_all(colours) == 3
    tiles.first.focus()
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel h3")).to_have_text("core/")
    expect(tab.locator("#panel")).to_contain_text("ada made all its 24 commits")
    assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_two_people_make_a_page_that_works(visit):
    tab = visit("pair", PHONE)
    expect(tab.locator("#findings")).to_contain_text("No risk stands out")
    expect(tab.locator("#still circle")).to_have_count(2)
    tab.fill("#search", "b")
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel")).to_contain_text("Has 1 contact")
