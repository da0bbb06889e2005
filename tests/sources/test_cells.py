"""Files as people save them, down to the values of their cells."""

import gzip
import math

import openpyxl
import pandas as pd
import pytest

from graphdb_app.errors import InputError
from graphdb_app.sources.io import files
from graphdb_app.sources.io.grid import LONGEST_CELL, read_grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.privacy import is_sensitive
from graphdb_app.sources.tables.properties import typed

CLEAN = 'id,name,team\n007,Zoë,Quay\nNA,"Abara, Ken",Ops\n'
SAVED = {
    "semicolons": "id;name;team\n007;Zoë;Quay\nNA;Abara, Ken;Ops\n",
    "tabs in UTF-16": "id\tname\tteam\r\n007\tZoë\tQuay\r\nNA\tAbara, Ken\tOps\r\n".encode("utf-16"),
    "byte-order mark": "\ufeff" + CLEAN,
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title": "Staff list, March\n\n" + CLEAN,
    "padded title": "Staff list,,\nProject:,Harbour,\n,,\n" + CLEAN,
    "Excel's hint": "sep=,\n" + CLEAN,
    "spaces and empty rows": ' id , name,team\n\n007 ,\u00a0Zoë , Quay\n,,\nNA, "Abara, Ken",Ops',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "decomposed accents": CLEAN.replace("ë", "e\u0308"),
    "footer": CLEAN + "Exported on 3 May by HR\n",
    "total": CLEAN + "Total,2,\n",
    "two files joined": CLEAN.replace("NA,", "id,name,team\nNA,"),
}


def column(*cells):
    return pd.Series(cells, range(2, len(cells) + 2), dtype="str", name="c")


def parsed(function, cells, *options):
    problems = values.Problems("f.csv")
    result = function(column(*cells), problems, *options)
    problems.check()
    return result.tolist()


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_cells(folder, content):
    grid, _ = read_grid(folder.write("a.csv", content), SourceOptions(), ["id", "name", "team"]).data_rows()
    assert grid.header == ["id", "name", "team"]
    assert grid.cells.to_numpy().tolist() == [["007", "Zoë", "Quay"], ["NA", "Abara, Ken", "Ops"]]


def test_values_that_look_like_headers_stay_values(folder):
    path = folder.write("a.csv", "id,grade,area\n1,Lead,Project\n")
    assert read_grid(path, SourceOptions(), ["id", "lead", "project"]).header == ["id", "grade", "area"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Zoë\n".encode("cp1252"), "line 2.*--encoding cp1252"),
        ("id,name\n1,a\n2,Abara, Ken\n", "row 3: more cells"),
        ("id,name\n" + "1,a\n" * 100 + "2,Abara, Ken\n", "row 102: more cells"),
        ('id,name\n1,"Abara\n2,b\n', "row 2: a quote is never closed"),
        ("id,name\n1,a\0b\n", "line 2: a NUL"),
        ("id,name\n1," + "x" * (LONGEST_CELL + 1), "row 2, column 'name'.*limit"),
        ("\n\n", "is empty"),
    ],
    ids=range(7),
)
def test_damage_is_named_with_its_place(folder, content, message):
    with pytest.raises(InputError, match=message):
        read_grid(folder.write("a.csv", content), SourceOptions(), ["id", "name"])


def test_the_encoding_option_settles_it(folder):
    path = folder.write("a.csv", "id\nZoë\n".encode("cp1252"))
    assert read_grid(path, SourceOptions(encoding="cp1252")).column("id").tolist() == ["Zoë"]


def test_packed_files_are_read_unless_cut_short_or_past_the_limit(folder, monkeypatch):
    packed = gzip.compress(b"id\n" + b"1\n" * 200_000)
    assert len(read_grid(folder.write("a.csv.gz", packed), SourceOptions()).cells) == 200_000
    with pytest.raises(InputError, match="cannot be read"):
        read_grid(folder.write("b.csv.gz", packed[:-20]), SourceOptions())
    monkeypatch.setattr(files, "ALWAYS_EXPANDS_TO", 1_000)
    with pytest.raises(InputError, match="expands to more than"):
        read_grid(folder.path / "a.csv.gz", SourceOptions())


def test_a_stray_cell_in_a_far_corner_is_refused(folder):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CV600000"] = "id", 1
    book.save(folder.path / "a.xlsx")
    with pytest.raises(InputError, match="column CV and row 600,000"):
        read_grid(folder.path / "a.xlsx", SourceOptions())


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-14", "2024-03-14"),
        ("2024-03-14T17:05:00+02:00", "2024-03-14 15:05"),
        ("2024/3/14 15:05", "2024-03-14 15:05"),
        ("14.03.2024", "2024-03-14"),
        ("3/14/24 12:10 AM", "2024-03-14 00:10"),
        ("March 14, 2024 3:05 PM", "2024-03-14 15:05"),
        ("14-Mar-24", "2024-03-14"),
        ("1710428700", "2024-03-14 15:05"),
        ("1710428700000", "2024-03-14 15:05"),
        ("1710428700000000000", "2024-03-14 15:05"),
        ("04.03.2024", "2024-03-04"),
        ("Thu 3/14/24", "2024-03-14"),
        ("Thu Mar 14 2024 16:05:00 GMT+0100 (Central European Time)", "2024-03-14 15:05"),
        ("Thursday, March 14th 2024, 4:05:00 pm +01:00", "2024-03-14 15:05"),
        ("14. März 2024", "2024-03-14"),
        ("14/févr./24 3:05 PM", "2024-02-14 15:05"),
        ("14 de diciembre de 2024", "2024-12-14"),
        ("14/out/24 3:05 p. m.", "2024-10-14 15:05"),
        ("0", "1970-01-01"),
    ],
)
def test_date_spellings(text, moment):
    assert parsed(values.dates, [text]) == [pd.Timestamp(moment, tz="UTC")]


def test_dates_that_read_two_ways_need_proof_or_an_option():
    with pytest.raises(InputError, match=r"row 2, column 'c': '01/02/2024'.*--date-order"):
        parsed(values.dates, ["01/02/2024"])
    assert parsed(values.dates, ["01/02/2024", "13/02/2024"])[0].month == 2
    assert parsed(values.dates, ["01/02/2024"], "mdy")[0].month == 1


@pytest.mark.parametrize(
    "cells",
    [["now"], ["Mar 2024"], ["2024-02-30"], ["20240314150500"], ["24-03-12"], ["13/1/2024", "1/13/2024"]],
)
def test_no_date_is_made_up(cells):
    with pytest.raises(InputError, match="column 'c'"):
        parsed(values.dates, cells)


def test_number_spellings():
    assert parsed(values.numbers, ["1,5", "1.234,5", "2 000", "−3", "50%"]) == [1.5, 1234.5, 2000, -3, 0.5]
    assert parsed(values.numbers, ["1,234.5", "1e3", "-inf"]) == [1234.5, 1000, -math.inf]
    assert parsed(values.numbers, ["1,500"], ",") == [1.5]
    with pytest.raises(InputError, match="--decimal"):
        parsed(values.numbers, ["1,500"])


@pytest.mark.parametrize(
    "cells", [["007"], ["1e5"], ["+44"], ["3.1", "3.10"], [str(2**64)], ["1", "a"], ["NA"]]
)
def test_a_column_stays_text_if_numbers_would_lose_something(cells):
    assert typed(column(*cells)).tolist() == cells


def test_a_column_of_numbers_or_truths_becomes_that():
    assert typed(column("1", str(2**53 + 1), "N/A")).dropna().tolist() == [1, 2**53 + 1]
    assert typed(column("1", "0.50")).tolist() == [1, 0.5]
    assert typed(column("TRUE", "false")).tolist() == [True, False]


def test_sensitive_headers():
    for header in ("Salary", "PayRate", "DOB", "Date of Birth", "Home Address", "RaceDesc", "national_id"):
        assert is_sensitive(header), header
    for header in ("Payroll team", "Email Address", "Embrace", "Essex office", "tenure"):
        assert not is_sensitive(header), header
