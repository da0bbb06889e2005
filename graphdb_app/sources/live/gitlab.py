"""GitLab, through its REST API. Items are saved in the shape of GitHub's, so that one reader serves both."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.http import Client, Refused
from graphdb_app.sources.live import addresses, services
from graphdb_app.sources.live.following import Newest, Page, Stamps, pages
from graphdb_app.sources.live.records import Content, Record, Records
from graphdb_app.sources.live.run import ISSUES, Run
from graphdb_app.sources.systems import gitlab
from graphdb_app.sources.systems.builder import iso_seconds
from graphdb_app.sources.systems.git.project import Remote

ISSUE, MERGE_REQUEST = "issue", "merge request"
_LISTS = {ISSUE: "issues", MERGE_REQUEST: "merge_requests"}
_MACHINE = re.compile(r"(project|group)_\d+_bot\w*|service_account_\w+")
_GHOST = re.compile(r"ghost\d*")
_APPROVAL = "approved this merge request"


def fetch(run: Run) -> None:
    address = run.address
    root = services.root_of(address, "gitlab", run.settings.environment) or ""
    base = f"{address.origin}/{root}".rstrip("/")
    path = address.path.removeprefix(root).strip("/").removeprefix("groups/").partition("/-/")[0]
    if not (token := run.token(path if "/" in path else None, base)):
        return
    with run.client(token, f"Bearer {token.secret}") as client:
        api = _Api(client, base, address.host)
        projects = {str(each["id"]): each for each in _projects(run, api, path)}
        by_path = {each["path_with_namespace"]: each for each in projects.values()}
        for source, path in run.named({id: each["path_with_namespace"] for id, each in projects.items()}):
            project, remote = by_path[path], addresses.parse(f"{base}/{path}.git")
            if project.get("repository_access_level") != "disabled":
                run.history(source, remote, token, "gitlab")
            about = {"system": "gitlab", "path": path, "project": Remote(remote.host, remote.path[:-4]).id}
            with run.records(source + ISSUES, about) as records:
                if records:
                    run.follow(source, _Project(api, project, records), records)


def _projects(run: Run, api: "_Api", path: str) -> list[Content]:
    """An address does not say whether it is a project's or a group's."""
    if "/" in path and not run.state.is_group:
        try:
            return [api.get(f"projects/{quote(path, safe='')}")[0]]
        except Refused as error:
            if error.status != 404 or run.state.names:
                raise
    options = {"include_subgroups": "true", "with_shared": "false", "order_by": "id", "sort": "asc"}
    found = list(api.each(f"groups/{quote(path, safe='')}/projects", **options))
    run.state.is_group = True
    run.leave_out_forks([each["path_with_namespace"] for each in found if each.get("forked_from_project")])
    return [each for each in found if not each.get("forked_from_project")]


class _Api:
    def __init__(self, client: Client, base: str, host: str) -> None:
        self.client, self.base, self.host = client, base, host
        self.users: dict[int, Content] = {}

    def get(self, path: str, **query: Any) -> tuple[Any, bool]:
        """The answer, and whether a page follows. The address of that is made here, so it is on the same server."""
        answer = self.client.ask(f"{self.base}/api/v4/{path}", query)
        has_next = answer.headers.get("X-Next-Page") or 'rel="next"' in answer.headers.get("Link", "")
        return self.client.json(answer), bool(has_next)

    def page(self, path: str, **query: Any) -> tuple[list[Content], bool]:
        found, has_next = self.get(path, per_page=100, **query)
        if not isinstance(found, list):
            raise TypeError("a list was expected")
        return found, has_next and bool(found)

    def each(self, path: str, **query: Any) -> Iterator[Content]:
        previous = None
        for number in pages(path):
            found, has_next = self.page(path, page=number, **query)
            if found == previous:
                raise GraphdbError(f"The list {path} does not move on.")
            yield from (previous := found)
            if not has_next:
                return

    def profile(self, id: int) -> Content:
        """Only a user's own page has the bot flag and the public address."""
        if id not in self.users:
            try:
                self.users[id] = self.get(f"users/{id}")[0]
            except Refused as error:
                if error.status not in (403, 404):
                    raise
                self.users[id] = {}
        return self.users[id]


class _Project:
    def __init__(self, api: _Api, project: Content, records: Records) -> None:
        self.api, self.url = api, f"projects/{int(project['id'])}"
        self.users, self.unsaved = set(records.stamps("user")), list[Record]()
        self.kinds = [
            kind
            for kind, name in _LISTS.items()
            if project.get(f"{name}_enabled", True) or records.stamps(kind)
        ]

    def newest(self) -> dict[str, Newest]:
        found = {kind: self._page(kind, sort="desc") for kind in self.kinds}
        return {kind: Newest(_stamps(items), not has_next) for kind, (items, has_next) in found.items()}

    def changed(self, kind: str, since: float | None, position: str | None, held: Stamps) -> Iterator[Page]:
        for items in self._since(kind, float(position) if position else since):
            fresh = [each for each in items if held.get(str(each["iid"])) != iso_seconds(each["updated_at"])]
            for item in fresh:
                key, updated = str(int(item["iid"])), iso_seconds(item["updated_at"])
                try:
                    content = self._item(kind, item)
                    self.unsaved.append(Record(kind, key, content, updated, content["state"] == "open"))
                    held[key] = updated
                except Refused as error:
                    if error.status != 404 or self.exists(kind, key):
                        raise
                # What took requests of its own is saved at once, so that a small budget gets further each time.
                if _has_notes(kind, item) or item is fresh[-1]:
                    records, self.unsaved = self.unsaved, []
                    yield Page(records, str(updated))

    def listed(self, kind: str, since: float | None) -> Iterator[Stamps]:
        return map(_stamps, self._since(kind, since))

    def exists(self, kind: str, key: str) -> bool:
        try:
            self.api.get(f"{self.url}/{_LISTS[kind]}/{key}")
        except Refused as error:
            if error.status not in (403, 404):
                raise
            if error.status == 404:  # which may be said of the whole project
                self.api.get(self.url)
            return error.status == 403
        return True

    def _page(self, kind: str, **query: Any) -> tuple[list[Content], bool]:
        return self.api.page(
            f"{self.url}/{_LISTS[kind]}", state="all", scope="all", order_by="updated_at", **query
        )

    def _since(self, kind: str, since: float | None) -> Iterator[list[Content]]:
        """An edit shifts numbered pages, so each starts at the last one's latest time, unless all are at one time."""
        number, previous = 1, None
        for _ in pages(f"The list of {kind}s"):
            after = {"updated_after": _spelled(since)} if since else {}
            items, has_next = self._page(kind, sort="asc", page=number, **after)
            yield items
            if not has_next:
                return
            latest = iso_seconds(items[-1]["updated_at"])
            if number > 1 and _stamps(items) == previous:
                raise GraphdbError(f"The list of {kind}s does not move on.")
            since, number, previous = (
                (latest, 1, None) if latest > (since or 0) else (since, number + 1, _stamps(items))
            )

    def _item(self, kind: str, item: Content) -> Content:
        url = f"{self.url}/{_LISTS[kind]}/{int(item['iid'])}"
        notes = []
        if _has_notes(kind, item):
            notes = list(self.api.each(f"{url}/notes", sort="asc", order_by="created_at"))
        milestone = item.get("milestone") or {}
        seconds = (item.get("time_stats") or {}).get("time_estimate")
        content = {
            "number": item["iid"],
            "title": item["title"],
            "body": gitlab.Site.gist(item.get("description") or ""),
            "author": self._account(item.get("author")),
            "state": "open" if item["state"] in ("opened", "reopened", "locked") else item["state"],
            "createdAt": item["created_at"],
            "updatedAt": item["updated_at"],
            "closedAt": item.get("closed_at"),
            "milestone": {
                "title": milestone.get("title"),
                "dueOn": item.get("due_date") or milestone.get("due_date"),
            },
            "estimate": seconds / 3600 if seconds else None,
            "labels": [{"name": each} for each in item.get("labels") or ()],
            "assignees": self._accounts(item.get("assignees") or [item.get("assignee")]),
            # A system note is the server's own log, though it has a person for its author.
            "comments": [self._comment(each) for each in notes if not each.get("system")],
        }
        if kind == ISSUE:
            is_duplicate = (item.get("_links") or {}).get("closed_as_duplicate_of") or item.get("moved_to_id")
            return content | {"stateReason": "duplicate" if is_duplicate else None}
        reviews = self._reviews(url, item, notes)
        reviewed = [each["author"] for each in reviews]
        return content | {
            "isDraft": bool(item.get("draft") or item.get("work_in_progress")),
            "mergedAt": item.get("merged_at"),
            "mergedBy": self._account(item.get("merge_user") or item.get("merged_by")),
            "reviewRequests": [
                each for each in self._accounts(item.get("reviewers") or []) if each not in reviewed
            ],
            "reviews": reviews,
            "files": [{"path": path} for path in self._paths(url)],
        }

    def _reviews(self, url: str, item: Content, notes: list[Content]) -> list[Content]:
        """Each approval, also one that a push has cleared since; and each other person's first note on the code."""
        found = [
            (each["author"], each["created_at"])
            for each in notes
            if each.get("system") and each["body"] == _APPROVAL
        ]
        try:
            approvals = self.api.get(f"{url}/approvals")[0].get("approved_by") or []
        except Refused as error:
            if error.status != 404:  # a server that has no approvals
                raise
            approvals = []
        further = [
            (each["user"], each.get("approved_at") or item.get("merged_at") or item["updated_at"])
            for each in approvals
        ]
        further += [(each["author"], each["created_at"]) for each in notes if each.get("type") == "DiffNote"]
        for user, time in further:
            if all(user["username"] != other["username"] for other, _ in found):
                found.append((user, time))
        return [{"author": self._account(user), "submittedAt": time} for user, time in found]

    def _paths(self, url: str) -> list[str]:
        try:
            return [each["new_path"] for each in self.api.each(f"{url}/diffs")]
        except Refused as error:
            if error.status != 404:
                raise
        return [
            each["new_path"] for each in self.api.get(f"{url}/changes")[0]["changes"]
        ]  # before GitLab 15.7

    def _comment(self, note: Content) -> Content:
        body = gitlab.Site.gist(note["body"] or "")
        return {"author": self._account(note["author"]), "createdAt": note["created_at"], "body": body}

    def _accounts(self, users: list[Any]) -> list[Content]:
        return list(filter(None, map(self._account, users)))

    def _account(self, user: Content | None) -> Content | None:
        if not user:
            return None
        login, name = user["username"], user.get("name")
        if _GHOST.fullmatch(login):
            return {"login": "ghost"}
        account = {"login": login, "name": name, "is_bot": bool(user.get("bot") or _MACHINE.fullmatch(login))}
        if not account["is_bot"] and str(id := int(user["id"])) not in self.users:
            profile = self.api.profile(id)
            private = f"{id}-{login}@users.noreply.{self.api.host}"
            emails = [profile.get(field) for field in ("public_email", "commit_email", "email")]
            known = {
                "is_bot": bool(profile.get("bot")),
                "email": next(filter(None, emails), None),
                "signs": private,
            }
            self.users.add(str(id))
            self.unsaved.append(Record("user", str(id), {"account": account | known}))
        return account


def _has_notes(kind: str, item: Content) -> bool:
    """The count leaves out the server's own notes, in which a merge request has its approvals."""
    return kind == MERGE_REQUEST or item.get("user_notes_count") != 0


def _stamps(items: list[Content]) -> Stamps:
    return {str(each["iid"]): iso_seconds(each["updated_at"]) for each in items}


def _spelled(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
