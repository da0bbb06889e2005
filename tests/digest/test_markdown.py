"""Whatever a name holds, a Markdown reader shows it as it was written."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from graphdb_app.base.markdown import escaped

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#+-=!&;:.1aé \n", "&amp;", "<b>", "](x)", "1. ", "http://", "---"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip))
def test_text_stays_text_in_a_paragraph_a_list_and_a_table(text):
    for frame in ("{}", "- {}", "|{}|\n|-|"):
        expected = [token.type for token in READER.parse(frame.format("word"))]
        tokens = READER.parse(frame.format(f"{escaped(text)} "))
        assert [token.type for token in tokens] == expected
        [inline] = [token for token in tokens if token.type == "inline"]
        assert [(part.type, part.content) for part in inline.children] == [("text", " ".join(text.split()))]


def test_ordinary_names_get_no_backslash_and_addresses_make_no_link():
    plain = "Zoë O'Neil-Smith, R&D, src/file_name.py (2024-03-12), 1.5 days"
    assert escaped(plain) == plain
    assert escaped("https://a.example www.a.example\x1b") == r"https\://a.example www\.a.example"
