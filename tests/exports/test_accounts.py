import pytest

from graphdb_app.sources.systems.accounts import BOT, PLACEHOLDER, looks_like_list, not_a_person


@pytest.mark.parametrize(
    ("account", "expected"),
    [
        ({"name": "renovate[bot]"}, BOT),
        ({"name": "Release Bot", "email": "release@example.com"}, BOT),
        ({"name": "GitHub", "email": "noreply@github.com"}, BOT),
        ({"name": "Automation for Jira"}, BOT),
        ({"login": "github-actions"}, BOT),
        ({"name": "Jenkins", "email": "build@example.com"}, BOT),
        ({"name": "Unassigned"}, PLACEHOLDER),
        ({"name": "Former user"}, PLACEHOLDER),
        ({"name": "root", "email": "root@localhost"}, PLACEHOLDER),
        ({"name": "unknown", "email": "ada@example.com"}, None),
        ({"name": "Ann Jenkins", "email": "jenkins@example.com"}, None),
        ({"name": "Ed Talbot", "email": "talbot@example.com"}, None),
        ({"name": "Ada", "email": "12+ada@users.noreply.github.com"}, None),
        ({"login": "abbot"}, None),
    ],
)
def test_accounts(account, expected):
    assert not_a_person(**account) == expected


def test_lists_by_name():
    assert all(map(looks_like_list, ["all@example.com", "core-team@example.com", "x@lists.example.com"]))
    assert not any(map(looks_like_list, ["ally@example.com", "arjun.dev@example.com", "hall@example.com"]))
