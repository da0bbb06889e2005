"""The syntax of CODEOWNERS."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb_app.questions.codeowners.rules import Rule, parsed, pattern_for

PATHS = ["a.js", "docs/a.md", "docs/deep/b.md", "src/docs/c.js", "src/.hidden", "lib/src/docs/d.md"]


@pytest.mark.parametrize(
    ("pattern", "github", "gitlab"),
    [
        ("*", "012345", "012345"),
        ("*.js", "03", "03"),
        ("/docs/", "12", "12"),
        ("docs/", "1235", "1235"),
        ("docs/*", "1", "135"),
        ("src/docs", "3", "35"),
        ("/docs/**/*.md", "12", "12"),
        ("/a.js/", "", ""),
        ("/DOCS/", "", ""),
    ],
)
def test_patterns(pattern, github, gitlab):
    for is_gitlab, expected in ((False, github), (True, gitlab)):
        matched = Rule(1, "", pattern, []).matches(PATHS, gitlab=is_gitlab)
        assert "".join(map(str, matched.nonzero()[0])) == expected


def test_comments_sections_and_exclusions():
    text = "# All\r\n* @ida # not @jon\n\n^[Docs][2] @kim\nmy\\ docs/\n*.md @lou\n!old.md\n"
    assert list(parsed(text)) == [
        (2, "", "*", ["@ida"]),
        (5, "docs", "my\\ docs/", ["@kim"]),
        (6, "docs", "*.md", ["@lou"]),
        (7, "docs", "!old.md", []),
    ]


@given(st.text("ab *?#[]!@\\\n-{},|é", min_size=1, max_size=6))
def test_any_path_is_one_rule_that_matches_it(name):
    [rule] = parsed(f"{pattern_for(f'src/{name}/')} @ida")
    assert rule.owners == ["@ida"] and rule.matches(
        [f"src/{name}/a.py", "src/other/a.py"], gitlab=False
    ).tolist() == [True, False]
