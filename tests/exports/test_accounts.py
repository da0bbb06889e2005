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
        ({"name": "Jan Bot", "email": "jan.bot@example.com"}, None),
        ({"name": "Release Bot", "email": "release.bot@example.com"}, BOT),
        ({"name": "Build Bot", "email": "bot@example.com"}, BOT),
        ({"name": "Carla Ito", "email": "ci@example.com"}, None),
        ({"name": "Acme Pipeline", "email": "ci@example.com"}, BOT),
        ({"name": "Claude", "email": "claude@example.com"}, None),
        ({"name": "Claude", "email": "noreply@anthropic.com"}, BOT),
        ({"login": "claude"}, BOT),
        ({"name": "Ada Quill", "email": "github@quill.example"}, None),
        ({"name": "Lan Ci", "email": "lan@example.com"}, None),
        ({"name": "Helper", "email": "7+Copilot@users.noreply.github.com"}, BOT),
        ({"name": "Ubuntu", "email": "ubuntu@ip-10-0-0-1.ec2.internal"}, PLACEHOLDER),
        ({"name": "Administrator", "email": "admin@example.com"}, PLACEHOLDER),
        ({"name": "Jenkins acme CI", "email": "builds@example.com"}, BOT),
    ],
)
def test_accounts(account, expected):
    assert not_a_person(**account) == expected


def test_lists_by_name():
    assert all(map(looks_like_list, ["all@example.com", "core-team@example.com", "x@lists.example.com"]))
    assert not any(map(looks_like_list, ["ally@example.com", "arjun.dev@example.com", "hall@example.com"]))
