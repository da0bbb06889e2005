import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from graphdb_app.base import spreadsheets
from graphdb_app.cli import output


@pytest.fixture
def printed(capsys, monkeypatch):
    for module in (output, spreadsheets):
        monkeypatch.setattr(module, "ROWS_AT_A_TIME", 2)

    def show(rows, format):
        output.show(rows, format)
        return capsys.readouterr().out

    return show


MIXED = pd.DataFrame(
    {
        "reason": ["two\nlines", None, "\x1b[2J"],
        "name": ["山田", "Zoë", "007"],
        "score": [0.1 + 0.2, np.nan, 12345.6],
        "rank": pd.array([1, None, 2**60 + 1], "Int64"),
        "done": pd.to_datetime(["2024-03-12", None, "2024-03-13"], utc=True),
    }
)


def test_a_table_lines_up_wide_letters_and_obeys_no_control_character(printed):
    assert printed(MIXED[["reason", "name", "score"]], "table").splitlines() == [
        "name  score  reason",
        "----  -----  ---------",
        "山田    0.3  two lines",
        "Zoë",
        "007   12346  \\x1b[2J",
    ]


def test_json_keeps_every_digit_and_has_null_for_gaps(printed):
    first, gaps, last = json.loads(printed(MIXED, "json"))
    assert list(first.values()) == ["two\nlines", "山田", 0.1 + 0.2, 1, "2024-03-12T00:00:00Z"]
    assert gaps == dict.fromkeys(MIXED) | {"name": "Zoë"}
    assert last["rank"] == 2**60 + 1
    assert json.loads(printed(MIXED[:0], "json")) == []


@pytest.mark.parametrize(("id", "shown"), [("007", "007"), ('a,"b"\nc', 'a,"b"\nc'), ("=1+1", "'=1+1")])
def test_vectors_print_as_csv_without_loss(printed, id, shown):
    vectors = np.random.default_rng(0).normal(size=(5, 2)).astype(np.float32)
    rows = pd.DataFrame({"id": [*"abcd", id], "label": "Person", "v0": vectors[:, 0], "v1": vectors[:, 1]})
    text = printed(rows, "csv")
    header, *lines = csv.reader(io.StringIO(text))
    assert header == list(rows)
    assert [line[0] for line in lines] == [*"abcd", shown]
    assert np.array_equal(np.array([line[2:] for line in lines], np.float32), vectors)
    assert ('"' in text) == ('"' in id)


def test_a_query_with_a_column_v0_is_no_table_of_vectors(printed):
    assert printed(pd.DataFrame({"v0": [1.0], "=sum": [["=a", "b"]]}), "csv") == "v0,'=sum\n1.0,'=a;b\n"
