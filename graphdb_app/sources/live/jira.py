"""Jira Cloud and Data Center, through version 2 of the REST API, which both have."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.http import Client, Halt, Refused
from graphdb_app.sources.live import services
from graphdb_app.sources.live.following import Newest, Page, Stamps, pages
from graphdb_app.sources.live.records import Content, Record
from graphdb_app.sources.live.run import ISSUES, Run
from graphdb_app.sources.systems import jira
from graphdb_app.sources.systems.builder import iso_seconds

ISSUE = "issue"
PAGE, PAGE_OF_IDS = 100, 1000
_FIELDS = (
    "summary,description,issuetype,priority,status,resolution,created,updated,resolutiondate,duedate,assignee,"
    "statuscategorychangedate,reporter,creator,comment,parent,issuelinks,labels,components,timeoriginalestimate"
)
_SPRINT_NAME = re.compile(r"[\[,]name=(.*?)(?:,\w+=|\]$)")
"""Data Center spells a sprint as Java does."""


def fetch(run: Run) -> None:
    address = run.address
    if not (found := services.JIRA_PROJECT.search(address.path)):
        raise GraphdbError(f"{address.text} names no Jira project. Give one as {address.origin}/browse/KEY.")
    if not (token := run.token()):
        return
    root = services.root_of(address, "jira", run.settings.environment)
    if not root and "/browse/" in address.path:
        root = address.path.partition("/browse/")[0]
    basic = b64encode(f"{token.user}:{token.secret}".encode()).decode()
    with run.client(token, f"Basic {basic}" if token.user else f"Bearer {token.secret}") as client:
        project = _Project(client, f"{address.origin}/{root}".rstrip("/"), found[1].upper())
        source = f"{address.host}/{found[1].upper()}"
        with run.records(source + ISSUES, project.about()) as records:
            if records:
                run.follow(source, project, records)


class _Project:
    def __init__(self, client: Client, base: str, key: str) -> None:
        self.client, self.base, self.key = client, base, key
        # A search lets anyone in and shows them nothing, so the login is tried first.
        if (myself := self._find("myself")) is None:  # a gateway that passes on only part of the API
            self.is_cloud = self._get("serverInfo")["deploymentType"] == "Cloud"
        elif myself.get("accountId") or myself.get("name"):
            self.is_cloud = "accountId" in myself
        else:
            raise Halt(f"{client.name} does not know who is asking. {client.renew}")

    def about(self) -> Content:
        project = self._find(f"project/{self.key}") or {}
        if not project and not self.newest()[ISSUE].stamps:
            raise Refused(f"{self.client.name} shows no project {self.key}.", 404)
        self.key = project.get("key") or self.key  # an old key leads to the renamed project
        return {"system": "jira", "name": project.get("name"), "lead": _account(project.get("lead"))}

    def newest(self) -> dict[str, Newest]:
        issues, following = self._search(f'project = "{self.key}" ORDER BY updated DESC', "updated", PAGE)
        return {ISSUE: Newest(_stamps(issues), not following)}

    def changed(self, kind: str, since: float | None, position: str | None, held: Stamps) -> Iterator[Page]:
        for issues in self._since(since, position, ",".join([_FIELDS, *self._custom]), PAGE):
            records = []
            for issue, (id, updated) in zip(issues, _stamps(issues).items(), strict=True):
                content = self._issue(issue)
                records.append(Record(kind, id, content, updated, content["category"] != "done"))
            yield Page(records, records[-1].key if records else position)
            position = records[-1].key if records else position

    def listed(self, kind: str, since: float | None) -> Iterator[Stamps]:
        return map(_stamps, self._since(since, None, "updated", PAGE_OF_IDS))

    def exists(self, kind: str, key: str) -> bool:
        try:
            issue = self._get(f"issue/{key}", fields="updated")
        except Refused as error:
            if error.status not in (403, 404):
                raise
            if error.status == 404:  # which is also the answer to someone who is logged out or locked out
                self._find("myself")
                self.about()
            return error.status == 403
        return bool(issue["key"].rpartition("-")[0] == self.key)

    def _get(self, path: str, **query: Any) -> Any:
        return self.client.json(self.client.ask(f"{self.base}/rest/api/2/{path}", query))

    def _find(self, path: str) -> Any:
        try:
            return self._get(path)
        except Refused as error:
            if error.status != 404:
                raise
            return None

    def _search(
        self, jql: str, fields: str, size: int, token: str | None = None
    ) -> tuple[list[Content], Any]:
        """A page, and what is true if another follows: on Cloud, its token. A short page is not the end."""
        if not self.is_cloud:
            found = self._get("search", jql=jql, fields=fields, maxResults=size)
            return found["issues"], found["total"] > len(found["issues"])
        found = self._get("search/jql", jql=jql, fields=fields, maxResults=size, nextPageToken=token)
        if found.get("isLast") is False and not found.get("nextPageToken"):
            raise GraphdbError(f"{self.client.name} broke off a list of issues. Try again later.")
        return found["issues"], None if found.get("isLast") else found.get("nextPageToken")

    def _since(
        self, since: float | None, after: str | None, fields: str, size: int
    ) -> Iterator[list[Content]]:
        """In the order of their ids, which no edit changes. Data Center fails at large offsets, so none is used."""
        # A date would be read in the time zone of the token's owner, and only to the minute.
        changed = f" AND updated >= {int(since * 1000)}" if since else ""
        token = None
        for _ in pages("The list of issues"):
            jql = (
                f'project = "{self.key}"{changed}{f" AND id > {int(after)}" if after else ""} ORDER BY id ASC'
            )
            try:
                issues, following = self._search(jql, fields, size, token)
            except Refused as error:
                if error.status != 400 or not after or token or self.exists(ISSUE, after):
                    raise
                after = None  # JQL refuses the id of an issue that was deleted
                continue
            if not issues:  # as it would be if the token had expired meanwhile
                self._find("myself")
            yield issues
            if not following:
                return
            before = token, after
            token, after = (following, after) if self.is_cloud else (None, issues[-1]["id"])
            if (token, after) == before:
                raise GraphdbError("The list of issues does not move on.")

    @cached_property
    def _custom(self) -> dict[str, str]:
        """By id, what the custom fields that we read are: each site numbers them in its own way."""
        found = {}
        for field in self._get("field"):
            kind = (field.get("schema") or {}).get("custom", "").rpartition(":")[2]
            if kind in ("gh-sprint", "gh-epic-link") or (kind := field.get("name")) == "Start date":
                found[field["id"]] = kind
        return found

    def _issue(self, issue: Content) -> Content:
        """The keywords of `jira.Issue`."""
        fields = issue["fields"]
        custom = {kind: fields[id] for id, kind in self._custom.items() if fields.get(id)}

        def called(name: str) -> str | None:
            return (fields.get(name) or {}).get("name")

        category = ((fields.get("status") or {}).get("statusCategory") or {}).get("key", "")
        times = {"created": "created", "updated": "updated", "resolved": "resolutiondate", "due": "duedate"}
        said = {
            name: fields.get(field) for name, field in (times | {"moved": "statuscategorychangedate"}).items()
        }
        parts = {type: _account(fields.get(field.lower())) for field, type in jira.PARTS.items()}
        seconds = fields.get("timeoriginalestimate")
        return {
            "key": issue["key"],
            "title": fields.get("summary"),
            "kind": called("issuetype"),
            "priority": called("priority"),
            "state": called("status"),
            "category": {"new": "open", "indeterminate": "in progress", "done": "done"}.get(category),
            "resolution": called("resolution"),
            "estimate": None if seconds is None else seconds / 3600,
            "times": {
                name: iso_seconds(text)
                for name, text in (said | {"start": custom.get("Start date")}).items()
                if text
            },
            "people": {type: [account] for type, account in parts.items() if account},
            "mentions": _mentioned(fields.get("description")),
            "comments": [
                {
                    "by": _account(each.get("author")),
                    "time": iso_seconds(each["created"]),
                    "mentions": _mentioned(each.get("body")),
                }
                for each in self._comments(issue)
            ],
            "parent": (fields.get("parent") or {}).get("key") or custom.get("gh-epic-link"),
            "links": [
                [link["type"]["name"], side == "outwardIssue", link[side]["key"]]
                for link in fields.get("issuelinks") or ()
                for side in ("outwardIssue", "inwardIssue")
                if link.get(side)
            ],
            "skills": [
                *(fields.get("labels") or ()),
                *(each["name"] for each in fields.get("components") or ()),
            ],
            "sprints": [
                name
                for each in custom.get("gh-sprint", ())
                for name in (_SPRINT_NAME.findall(each)[:1] if isinstance(each, str) else [each["name"]])
            ],
        }

    def _comments(self, issue: Content) -> list[Content]:
        """Those inside an issue may be only its latest."""
        given = issue["fields"].get("comment") or {"comments": []}
        if len(given["comments"]) >= given.get("total", 0):
            return list(given["comments"])
        comments: list[Content] = []
        for _ in pages("A list of comments"):
            page = self._get(f"issue/{int(issue['id'])}/comment", startAt=len(comments), maxResults=100)
            comments += page["comments"]
            if len(comments) >= page["total"]:
                break
            if not page["comments"]:
                raise GraphdbError(f"Only part of the comments of {issue['key']} came. Try again later.")
        return comments


def _stamps(issues: list[Content]) -> Stamps:
    return {str(int(each["id"])): iso_seconds(each["fields"]["updated"]) for each in issues}


def _mentioned(text: str | Content | None) -> list[Content]:
    """A text is wiki markup, or a tree in Atlassian's document format."""
    if not isinstance(text, dict):
        return jira.mentioned(text)
    if text.get("type") == "mention":
        return [{"login": text["attrs"]["id"]}]
    return [each for part in text.get("content") or () for each in _mentioned(part)]


def _account(user: Content | None) -> Content | None:
    """Known as in an export: by its account id on Cloud, and by its user name on Data Center."""
    if not user or (login := user.get("accountId") or user.get("name", "").lower()) in ("", "unknown"):
        return None
    is_bot = user.get("accountType") == "app"
    return {
        "login": login,
        "name": user.get("displayName"),
        "email": user.get("emailAddress"),
        "is_bot": is_bot,
    }
