"""GitLab's issues and merge requests. They differ from GitHub's in their ids and in how a text names them."""

import re
from collections.abc import Iterator

from graphdb_app.sources.systems import github
from graphdb_app.sources.systems.builder import Node

_PATH = r"\w[\w.-]{0,254}(?:/\w[\w.-]{0,254}){1,20}"
_REFERENCE = re.compile(
    r"(?:\b(?P<closes>clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +)?"
    rf"(?<![\w&/.#!-])(?:(?P<path>{_PATH})?(?P<sign>[#!])"
    rf"|https?://[\w.:-]+/(?P<linked>{_PATH})/-/(?P<list>issues|work_items|merge_requests)/)"
    r"(?P<number>[1-9]\d{0,8})\b",
    re.IGNORECASE,
)


class Site(github.Site):
    """One project. An issue has the id that GitLab's CSV export gives it, and the project that of its repository."""

    system = "gitlab"
    mention = re.compile(r"(?<![\w/.@`-])@(\w(?:[\w.-]{0,253}\w)?)(?![\w/-]|\.\w)")

    def __init__(self, path: str, project: str) -> None:
        super().__init__("GitLab API", path)
        self.project = project

    @staticmethod
    def named_items(text: str) -> Iterator[tuple[str, str, bool]]:
        for found in _REFERENCE.finditer(text):
            sign = found["sign"] or ("!" if found["list"].lower() == "merge_requests" else "#")
            yield (
                found["path"] or found["linked"] or "",
                sign + found["number"],
                bool(found["closes"]) and sign == "#",
            )

    def repository(self, item: github.Item) -> str:
        return self.known

    def ids(self, repository: str, number: int, pull: bool) -> tuple[str, Node]:
        project = self.builder.node("Project", self.project, name=repository)
        return f"gitlab:{repository}{'!' if pull else '#'}{number}", project
