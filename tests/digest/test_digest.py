"""What a digest says of invented histories. Day 0 is 2024-01-01."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.base.times import DAY, day
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.graph.selection import Selection
from graphdb_app.report.digest import people
from graphdb_app.report.digest.period import Period, Span
from graphdb_app.report.digest.text import markdown
from graphdb_app.report.findings import findings
from graphdb_app.report.study import Study
from tests.code.histories import START, ask, history


def on(number):
    return day(START + number * DAY)


def steady(author, folder, first, last, every=3):
    return [(at, author, f"{folder}/f{at % 2}.py") for at in range(first, last + 1, every)]


def period(graph, first, last=None):
    until = None if last is None else on(last)
    return Period(Facts(Selection(until=until).apply(graph, "all")), Span.of("week", on(first), until))


def digest(graph, first, last=None):
    """Each section's lines, by its heading; the summary is under ``."""
    asked = period(graph, first, last)
    opening, *sections = markdown(asked, findings(Study(asked.after.graph))).split("\n## ")
    return {"": opening} | dict(each.split("\n", 1) for each in sections)


# Bo stops on day 99, and so counts as gone from day 280. Di arrives on day 300, and learns Ada's code.
SHOP = history(
    [*steady("ada", "core", 0, 400), *steady("bo", "ui", 0, 99), *steady("di", "core", 300, 400, 1)]
)


def test_a_quiet_week_says_so_and_counts_its_commits():
    told = digest(SHOP, 50, 56)
    assert "A quiet period" in told[""] and "2 people were active and made 4 commits." in told[""]
    assert set(told) == {"", "What to do", "Bus factor"}


def test_a_silence_is_told_once_when_it_becomes_unusual_while_there_is_time_to_ask():
    told = digest(SHOP, 127, 133)
    assert f"**bo** was last active on {on(99)}, after 34 active days" in told["Went quiet"]
    assert told["What to do"].startswith("\n1. **bo has gone quiet, and nobody else knows ui/.**")
    assert "Went quiet" not in digest(SHOP, 120, 126) | digest(SHOP, 134, 140)


def test_code_is_orphaned_and_gains_an_owner_and_a_newcomer_gets_a_mentor():
    told = digest(SHOP, 270, 360)
    assert (
        f"**ui/** is orphaned: nobody who knows it is here. bo has been silent since {on(99)}."
        in told["Lost an owner"]
    )
    assert re.search(r"\*\*core/\*\* is shared by .* di made 61 of its 92 changes", told["Gained an owner"])
    assert (
        f"**di** was first active on {on(300)}, and on 61 days in all. Suggested mentor: ada."
        in told["Newcomers"]
    )


def test_the_trend_is_what_what_if_says_at_each_date():
    header, _, row = (
        line.strip("| ").split(" | ") for line in digest(SHOP, 380, 400)["Bus factor"].splitlines()[-3:]
    )
    assert len(header) == 6
    for date, factor in zip(header[1:-1], row[1:-1], strict=True):
        assert ask("what-if", Selection(until=date).apply(SHOP, "all"))[0]["bus_factor"].tolist() == [
            int(factor)
        ]
    assert len(set(row[1:-1])) > 1


def test_nothing_after_its_last_day_reaches_a_digest():
    cut_short = history([*steady("ada", "core", 0, 290), *steady("bo", "ui", 0, 99)])
    assert digest(SHOP, 200, 290) == digest(cut_short, 200, 290)


def test_a_departure_without_a_date_is_news_only_once():
    graph = history([*steady("ada", "core", 0, 130), *steady("bo", "ui", 0, 99)], bo={"roster": "left"})
    assert "**bo** has left" in digest(graph, 95)["Went quiet"]
    assert "A quiet period" in digest(graph, 110)[""]


def test_nobody_is_new_when_the_history_begins_and_nobody_quiet_when_the_data_ends():
    assert "nothing to compare" in (first := digest(SHOP, -5, 20))[""] and "Newcomers" not in first
    assert f"Nobody was active: the newest activity on record is from {on(400)}" in digest(SHOP, 900)[""]
    assert "A quiet period" in digest(SHOP, 900)[""]
    with pytest.raises(Unanswerable, match="graphdb-app load"):
        markdown(Period(Facts(SHOP.until(START - DAY)), Span.of("week", until=on(-1))), [])


def test_at_most_five_actions_and_names_stay_text():
    changes = [each for at in range(9) for each in steady(f"p{at}", f"[d{at}](x)", 0, 60)]
    names = {f"p{at}": {"name": f"<b>*P{at}*"} for at in range(9)}
    told = digest(history([*changes, *steady("ada", "core", 0, 100)], **names), 80, 100)
    assert re.findall(r"^\d+", told["What to do"], re.MULTILINE) == [*"12345"]
    assert r"\<b\>\*P0\*" in told["Went quiet"] and not re.search(r"(?<!\\)[<\[]", "".join(told.values()))


def test_a_span_has_whole_days_and_cannot_run_backwards():
    assert day(Span.of("week", until="2024-03-10").start) == "2024-03-04"
    assert day(Span.of("quarter", until="2024-03-31").start) == "2024-01-01"
    with pytest.raises(InputError, match="earlier --since"):
        Span.of("week", "2024-03-11", "2024-03-10")


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 60), st.sampled_from("abcdef")), min_size=1), st.integers(1, 60))
def test_newcomers_are_those_whose_first_commit_is_in_the_period(commits, first):
    graph = history([(0, "founder", "a.py"), *((at, who, "a.py") for at, who in commits)])
    earlier = {who for at, who in commits if at < first}
    found = people.newcomers(period(graph, first, 60), [])
    assert {each.name for each in found} == {who for _, who in commits} - earlier
