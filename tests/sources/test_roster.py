import pytest

from graphdb_app.sources.tables.people_list import read_roster


@pytest.mark.parametrize(
    "text",
    [
        "007\nQuill, Ada\n",
        '\ufeff007\r\n\r\n"Quill, Ada"\r\n',
        'ID\n007\n"Quill, Ada"\n',
        "team;Name\nX;007\nY;Quill, Ada\n",
        'id,label,name,score\n007,Person,Bo,0.5\n"Quill, Ada",Person,Ada,0.5\n',
    ],
)
def test_a_list_of_people_however_it_was_saved(tmp_path, text):
    (tmp_path / "among.csv").write_bytes(text.encode())
    assert read_roster(tmp_path / "among.csv") == ["007", "Quill, Ada"]
