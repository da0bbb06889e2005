"""Servers that name nobody. Every text of the firm holds `zq`, so a reply that does is a leak."""

import os
import re

import pytest

from graphdb_app.report import html
from graphdb_app.server.views import GROUP_VIEWS, VIEWS
from tests.server.firm import serving

REAL = ("zq-p00", "Zqfirst3 Zqlast3", "zq3@example.com", "zqsrc/radio/", "Ventzq 0", "zqskill0", "ZQ_MAILED")


def questions(served):
    paths = served.get("openapi.json").json()["paths"]
    return {
        path.removeprefix("/api/"): each["post"]["requestBody"]["content"]["application/json"]["schema"][
            "properties"
        ]
        for path, each in paths.items()
        if "requestBody" in each.get("post", ())
    }


def pages(served):
    """The whole page, and all else that takes no input."""
    sections = []
    for name in html.SECTIONS:
        while (reply := served.get(f"page/section/{name}")).status_code == 202:
            pass
        sections.append(reply)
    replies = [
        *sections,
        *(served.get(each) for each in ("", "?person=zq-p00", "openapi.json", "api/status")),
    ]
    assert {each.status_code for each in replies} == {200}
    return replies


def with_real_text(served):
    """Real text in every place that takes any."""
    for name, options in questions(served).items():
        required = {"experts": {"text": "Skill 1"}, "classify": {"target": "team"}}.get(name, {})
        for at, option in enumerate(options):
            text = REAL[at % len(REAL)]
            yield from (
                served.ask(name, **required | {option: each}) for each in (text, [text], {text: text})
            )
        yield served.ask(name, zq=1)
    for text in REAL:
        yield from (
            served.get(f"page/{each}={text}") for each in ("suggestions?text", "details?key", "view?zq")
        )
        for kind, view in (*VIEWS.items(), *GROUP_VIEWS.items()):
            tables = [f"table/{name}{ending}" for name in view.tables for ending in ("", ".csv")]
            yield from (served.get(f"page/{each}?{kind}={text}") for each in ("view", *tables))
    yield from (
        served.ask(name, id="zq-p00") for name in ("zq", "similar", "codeowners", "people-duplicates")
    )
    yield served.ask("people-mark", id="zq-p00", mark="left")
    yield from (served.get(each) for each in ("zq", "files/zq", "page/section/zq", "page/table/zq?roster="))


def test_pseudonyms_hold_for_every_route(firm, environment):
    with serving(firm.folder, os.environ | environment, "--pseudonymise") as served:
        refused = list(with_real_text(served))
        assert all(400 <= each.status_code < 500 for each in refused), [
            each.request.body for each in refused if each.ok
        ]
        ranked = served.rows("rank", top=0)
        assert sorted(row["id"] for row in ranked) == sorted(f"Person {at + 1}" for at in range(14))
        assert [row["score"] for row in ranked] == pytest.approx(firm.rank(top=0)["score"].tolist())
        lone = next(
            row for row in served.rows("ownership", files=True, top=0) if row["state"] == "one-person"
        )
        assert served.rows("experts", text=lone["path"])[0]["id"] == lone["owner"]
        answers = [
            served.ask("what-if", leaves=[lone["owner"]]),
            served.ask("search", text="pers 1"),
            *(served.ask(name) for name in ("what-if", "plan", "stakeholders", "people-list", "communities")),
            served.get(f"page/table/leaving.csv?person={lone['owner']}"),
            served.get(f"page/details?key={lone['owner']}"),
            served.get("page/table/people?roster="),
        ]
        assert {each.status_code for each in answers} == {200} and "data-correction" not in answers[-1].text
        errors = [served.ask("what-if", leaves=["Person 99"]), served.ask("rank", types=["TYPE 99"])]
        assert all("Nearest" in each.json()["error"] for each in errors)
        whole = pages(served)
        # The page is made in another process than the answers, and must use the same pseudonyms.
        key_person = served.rows("stakeholders", top=1)[0]
        assert (
            re.search(r"Person \d+", whole[list(html.SECTIONS).index("people")].text)[0] == key_person["id"]
        )
        assert served.ask("rank", write=True).status_code == 400
    for reply in (*refused, *answers, *errors, *whole):
        assert "zq" not in f"{reply.text} {reply.headers}".lower(), reply.url


def test_groups_only_holds_for_every_route(firm, environment):
    with serving(firm.folder, os.environ | environment, "--groups-only") as served:
        assert list(questions(served)) == ["teams", "communities", "what-if"]
        refused = [
            *with_real_text(served),
            *(served.ask(name) for name in ("rank", "people-list", "search", "ownership")),
            served.ask("teams", since="2020-01-01"),
            served.get("page/dots?person=zq-p00"),
        ]
        assert all(400 <= each.status_code < 500 and "zq" not in each.text.lower() for each in refused)
        assert [(row["name"], row["people"]) for row in served.rows("teams")] == [
            ("Crewzq 0", 6),
            ("Crewzq 1", 6),
        ]
        assert [row["name"] for row in served.rows("what-if")] == ["Ventzq 0"]
        assert all(row["people"] >= 5 for row in served.rows("communities"))
        tables = [served.get(f"page/table/{name}?tables=") for name in GROUP_VIEWS["tables"].tables]
        for reply in (*pages(served), *tables):
            assert reply.ok
            assert not re.search(
                r"zq-|zq\d+@|zqfirst|zqlast|zqbrien|zqchore|crewzq 2|ventzq 1", reply.text.lower()
            )
