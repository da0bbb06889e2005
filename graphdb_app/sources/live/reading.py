"""From fetched records to tables, by the code that reads each system's exports."""

from collections.abc import Callable
from pathlib import Path

from graphdb_app.sources.io import limits
from graphdb_app.sources.live import records
from graphdb_app.sources.live.records import ABOUT, Content, Records
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems import github, gitlab, jira
from graphdb_app.sources.systems.builder import Builder

VERSION = 1
"""Of what the reader gives. Raising it has every copy read again."""


def fingerprint(path: Path) -> str:
    with records.reading(path) as held:
        return limits.stamp([], held.mark("version"), VERSION)


def read(path: Path, options: SourceOptions) -> Reading:
    with records.reading(path) as held, limits.expecting("a copy of fetched records", path):
        [about] = held.contents(ABOUT)
        return _READERS[about["system"]](held, about)


def _github(held: Records, about: Content) -> Reading:
    site = github.Site("GitHub API", about["path"])
    for team in held.contents("team"):
        site.add_team(team)
    return _items(site, held, "address", "pull request")


def _gitlab(held: Records, about: Content) -> Reading:
    return _items(gitlab.Site(about["path"], about["project"]), held, "user", "merge request")


def _items(site: github.Site, held: Records, accounts: str, changes: str) -> Reading:
    for each in held.contents(accounts):
        site.person(each["account"])
    for kind in ("issue", changes):
        for item in held.contents(kind):
            site.add(item)
    return site.reading()


def _jira(held: Records, about: Content) -> Reading:
    site = jira.Site(Builder("Jira API"))
    project = {"project": about["name"], "lead": about["lead"]}
    # A mention gives only an account, so everyone's name is learned first.
    site.introduce(about["lead"])
    for content in held.contents("issue"):
        for accounts in (*content["people"].values(), (each["by"] for each in content["comments"])):
            for account in accounts:
                site.introduce(account)
    for content in held.contents("issue"):
        site.add(jira.Issue(**content, **project))
    return site.reading()


def _calendar(held: Records, about: Content) -> Reading:
    from graphdb_app.sources.systems.calendars import add_meeting

    builder = Builder("calendar feed")
    for meeting in held.contents("meeting"):
        add_meeting(meeting, builder)
    return builder.reading()


_READERS: dict[str, Callable[[Records, Content], Reading]] = {
    "github": _github,
    "gitlab": _gitlab,
    "jira": _jira,
    "calendar": _calendar,
}
