"""What a person reads in the terminal, beside what programs get."""

import pandas as pd
import pytest

from graphdb_app.base import notes
from graphdb_app.base.readable import readable
from graphdb_app.graph.core import Graph
from graphdb_app.questions import checks
from graphdb_app.questions.naming import names_in

NODES = pd.DataFrame(
    [
        ("Person", "1", "Ada"),
        ("Person", "2", "Bo"),
        ("Person", "3", "Bo"),
        ("Project", "1", "Lamp"),
    ],
    columns=["label", "id", "name"],
)
GRAPH = Graph.build(NODES, pd.DataFrame({"source": [0], "target": [3]}))


def shown(command, **columns):
    rows = pd.DataFrame(columns)
    rows.attrs["names"] = names_in(rows, GRAPH)
    before = rows.copy()
    table = readable(rows, command)
    pd.testing.assert_frame_equal(rows, before)
    return table.astype(object).where(table.notna(), None).to_dict("list")


def test_ids_become_the_names_of_the_right_kind_of_node():
    assert shown(
        "ownership", project=["1", "1"], owner=["1", None], share=[0.514, None], backup=[None, None]
    ) == {"Project": ["Lamp", "Lamp"], "Owner": ["Ada", None], "Owner's share": ["51%", None]}


def test_open_tasks_are_shown_only_if_someone_has_any():
    assert list(shown("experts", name=["Ada", "Bo"], load=[0, 0])) == ["Name"]
    assert shown("experts", name=["Ada", "Bo"], load=[0, 2])["Open tasks"] == [0, 2]


def test_only_namesakes_keep_their_ids():
    assert shown("what-if", people=[["1", "2"], ["3"]]) == {"Rests on": ["Ada and Bo (2)", "Bo (3)"]}
    assert shown("rank", id=[*"1231"], label="Person", name=["Ada", "Bo", "Bo", "Ada"]) == {
        "Name": ["Ada", "Bo (2)", "Bo (3)", "Ada"]
    }


def test_code_is_a_folder_or_a_file_and_an_issue_keeps_its_key():
    assert shown(
        "what-if", kind=["area", "area", "task"], id=["a", "b", "OPS-7"], name=["src/", "src/a.c", "Mend it"]
    ) == {"Kind": ["folder", "file", "task"], "Name": ["src/", "src/a.c", "OPS-7 Mend it"]}


@pytest.mark.parametrize(
    ("command", "headings"), [("query", ["id", "name"]), ("people list", ["Id", "Name"])]
)
def test_ids_stay_where_the_user_needs_them(command, headings):
    assert list(shown(command, id=["1"], name=["Ada"])) == headings


def test_a_load_ends_with_what_is_held_in_the_users_words():
    summary = pd.DataFrame(
        [
            ("source", "repo", 900, "git repository, new"),
            ("nodes", "File", 1, ""),
            ("nodes", "Person", 1200, ""),
            ("nodes", "Task", 7, "5 commits, 2 issues"),
            ("relationships", "CHANGED", 9, ""),
            ("skipped", "repo", 3, "merge commits"),
        ],
        columns=["what", "name", "count", "detail"],
    )
    table = readable(summary, "load")
    assert table["What"].tolist() == ["source", "skipped"] and table["Count"].dropna().tolist() == [3]
    assert table.attrs["ending"] == "In all: 1,200 people, 1 file, 5 commits and 2 issues."


@pytest.mark.parametrize(
    ("metric", "values", "ending"),
    [
        ("accuracy", [0.6, 0.2, 0.7], "it guessed 60% right; the best simple rule gets 70%."),
        ("absolute-error", [1.5, 4, 2], "it was off by 1.5 on average; the best simple rule is off by 2."),
    ],
)
def test_trust_is_one_sentence_that_names_the_strongest_baseline(metric, values, ending):
    backtest = pd.DataFrame({"method": ["auto", "one", "other"], "metric": metric, "value": values})
    with notes.collecting() as made:
        checks.reported(checks.packed(backtest), metric, "The metric")
    assert [*made] == [f"Tried on your own data: with known values hidden, {ending}"]
