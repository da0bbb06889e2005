"""GitHub, through its GraphQL API. Items are saved in the shape that `gh ... --json` gives them."""

import hashlib
import json
import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from graphdb_app.base.parallel import chunks
from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.http import Answer, Client, Refused
from graphdb_app.sources.live import addresses
from graphdb_app.sources.live import github_queries as queries
from graphdb_app.sources.live.addresses import Address
from graphdb_app.sources.live.following import Newest, Page, Stamps, pages
from graphdb_app.sources.live.records import Content, Record, Records
from graphdb_app.sources.live.run import ISSUES, Run
from graphdb_app.sources.systems import github
from graphdb_app.sources.systems.accounts import is_personal, is_role
from graphdb_app.sources.systems.builder import iso_seconds
from graphdb_app.sources.systems.git import history

PAGE, LOOKUPS = 25, 50
"""GitHub ends a query after ten seconds, so a page that takes longer is halved."""
_STATUS = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "INVALID_CURSOR_ARGUMENTS": 400}
_RATE_LIMIT = re.compile(r"rate[ _]limit|abuse detection", re.IGNORECASE)


def fetch(run: Run) -> None:
    address = run.address
    owner, *rest = address.path.removeprefix("orgs/").split("/")
    name = rest[0] if rest and not address.path.startswith("orgs/") else None
    if not (token := run.token(name and f"{owner}/{name}", address.origin)):
        return
    with run.client(token, f"Bearer {token.secret}", _is_limited) as client:
        api = _Api(client, endpoint(address))
        if name:
            repositories = [api.ask(queries.REPOSITORY, owner=owner, name=name)["repository"]]
        else:
            found = api.every(queries.REPOSITORIES, ("repositoryOwner", "repositories"), owner=owner)
            repositories = [each for each in found if not each["isFork"]]
            run.leave_out_forks([each["nameWithOwner"] for each in found if each["isFork"]])
        for source, path in run.named({each["id"]: each["nameWithOwner"] for each in repositories}):
            remote = addresses.parse(f"{address.origin}/{path}.git")
            clone = run.history(source, remote, token, "github")
            with run.records(source + ISSUES, {"system": "github", "path": path}) as records:
                if records:
                    run.follow(source, _Repository(api, path), records)
                    if clone:
                        _link_addresses(api, path, clone, records)
        if not name:
            _teams(run, api, owner)


def endpoint(address: Address) -> str:
    if address.host == "github.com" or address.host.endswith(".ghe.com"):
        return f"https://api.{address.host}/graphql"
    return f"{address.origin}/api/graphql"


def _is_limited(answer: Answer) -> bool:
    """GraphQL reports a spent budget with status 200, in an answer that is little more than the error."""
    if len(answer.content) > 10_000 or not _RATE_LIMIT.search(answer.content.decode(errors="replace")):
        return False
    try:
        said = json.loads(answer.content)
        return bool(_RATE_LIMIT.search(str([said.get("errors"), said.get("message")])))
    except (ValueError, AttributeError):
        return answer.status == 403


class _Api:
    def __init__(self, client: Client, url: str) -> None:
        self.client, self.url = client, url
        self.size: float = PAGE
        self.time = 0.0
        """The server's, at its last answer."""

    def ask(self, query: str, **variables: Any) -> Any:
        """The data. An answer that has errors beside its data is a failure, after smaller pages were tried."""

        def smaller() -> bool:
            if variables.get("size", 1) == 1:
                return False
            variables["size"] = self.size = (variables["size"] + 1) // 2
            return True

        while True:
            answer = self.client.ask(self.url, body={"query": query, "variables": variables}, smaller=smaller)
            said, self.time = self.client.json(answer), answer.time
            # A token for one repository may not see the team that was asked for a review.
            errors = [
                each
                for each in said.get("errors") or ()
                if not (each.get("type") == "FORBIDDEN" and "requestedReviewer" in (each.get("path") or ()))
            ]
            if not errors:
                self.size = min(self.size + 0.1, PAGE)
                return said["data"]
            message = f"{self.client.name} answered: {self.client.quoted(errors[0].get('message'))}."
            if status := _STATUS.get(errors[0].get("type")):
                raise Refused(message, status)
            if not smaller():
                raise GraphdbError(f"{message} Try again later.")

    def paged(
        self, query: str, path: tuple[str, ...], after: str | None, **variables: Any
    ) -> Iterator[Content]:
        """The pages of the list that is at `path` in the answer."""
        for _ in pages(f"A list of {path[-1]}"):
            sized = {"size": int(self.size)} if "$size" in query else {}
            found = self.ask(query, after=after, **sized, **variables)
            for field in path:
                if (found := found[field]) is None:
                    raise Refused(f"{self.client.name} knows no such {field}.", 404)
            yield found
            if not found["pageInfo"]["hasNextPage"]:
                return
            if after == (after := found["pageInfo"]["endCursor"]) or not after:
                raise GraphdbError(f"A list of {path[-1]} does not move on.")

    def every(
        self, query: str, path: tuple[str, ...], after: str | None = None, **variables: Any
    ) -> list[Content]:
        return [node for page in self.paged(query, path, after, **variables) for node in page["nodes"]]

    def whole(self, holder: Content, type: str, field: str) -> list[Content]:
        """A list inside a node, with the pages that did not come with it."""
        if not (first := holder[field]):
            return []
        nodes = first["nodes"] or []
        if first["pageInfo"]["hasNextPage"]:
            after = first["pageInfo"]["endCursor"]
            nodes = nodes + self.every(queries.more(type, field), ("node", field), after, id=holder["id"])
        return [each for each in nodes if each]


class _Repository:
    def __init__(self, api: _Api, path: str) -> None:
        self.api, self.path = api, path
        self.named = dict(zip(("owner", "name"), path.split("/"), strict=True))

    def newest(self) -> dict[str, Newest]:
        found = self.api.ask(queries.NEWEST, **self.named)["repository"]
        lists = {kind: found[each.list] for kind, each in queries.KINDS.items()}
        newest = {
            kind: Newest(_stamps(each), not each["pageInfo"]["hasNextPage"]) for kind, each in lists.items()
        }
        if any(self.api.time in each.stamps.values() for each in newest.values()):
            time.sleep(1)  # times are whole seconds, so a further edit in this one would never show
        return newest

    def changed(self, kind: str, since: float | None, position: str | None, held: Stamps) -> Iterator[Page]:
        for page in self._since(queries.items(kind), kind, since, position):
            records = [
                Record(kind, str(node["number"]), self._item(kind, node), updated, node["state"] == "OPEN")
                for node in page["nodes"]
                if (updated := iso_seconds(node["updatedAt"])) >= (since or 0)
            ]
            yield Page(records, page["pageInfo"]["endCursor"])

    def listed(self, kind: str, since: float | None) -> Iterator[Stamps]:
        return map(_stamps, self._since(queries.stamps(kind), kind, since, None))

    def exists(self, kind: str, key: str) -> bool:
        try:
            found = self.api.ask(queries.one(kind), number=int(key), **self.named)
        except Refused as error:
            if error.status not in (403, 404):
                raise
            if error.status == 404:  # which may be said of the whole repository
                self.api.ask(queries.REPOSITORY, **self.named)
            return error.status == 403
        return found["repository"]["item"] is not None

    def _since(self, query: str, kind: str, since: float | None, after: str | None) -> Iterator[Content]:
        """Pull requests have no filter by time, so all are read from the newest back."""
        for page in self.api.paged(query, ("repository", queries.KINDS[kind].list), after, **self.named):
            yield page
            if since and min(_stamps(page).values(), default=since) < since:
                return

    def _item(self, kind: str, node: Content) -> Content:
        whole = partial(self.api.whole, node, queries.KINDS[kind].type)
        item = self._said(node, "number", "title", "state", "createdAt", "updatedAt", "closedAt", "milestone")
        item["assignees"] = list(map(_account, whole("assignees")))
        item["labels"] = whole("labels")
        comments = whole("comments")
        if kind == "issue":
            item["stateReason"] = node["stateReason"]
        else:
            for thread in whole("reviewThreads"):
                inline = self.api.whole(thread, "PullRequestReviewThread", "comments")
                comments = comments + [each for each in inline if each["state"] != "PENDING"]
            closed = (
                f" closes {each['repository']['nameWithOwner']}#{each['number']}"
                for each in whole("closingIssuesReferences")
            )
            asked = [each["requestedReviewer"] or {} for each in whole("reviewRequests")]
            signers = (each["commit"]["author"] for each in node["commits"]["nodes"] or () if each)
            item |= {
                "body": item["body"] + "".join(closed),
                "isDraft": node["isDraft"],
                "mergedAt": node["mergedAt"],
                "mergedBy": _account(node["mergedBy"]),
                "files": whole("files"),
                "reviews": [self._said(each, "state", "submittedAt") for each in whole("reviews")],
                "reviewRequests": [
                    _account(each) or {"slug": each["slug"], "name": each["team"]}
                    for each in asked
                    if {"login", "slug"} & each.keys()
                ],
                "signers": list(filter(None, map(_signer, signers))),
            }
        item["comments"] = [self._said(each, "createdAt") for each in comments]
        return item

    def _said(self, node: Content, *fields: str) -> Content:
        said = {"author": _account(node["author"]), "body": github.Site.gist(node["body"] or "")}
        return said | {name: node[name] for name in fields}


def _stamps(page: Content) -> Stamps:
    return {str(each["number"]): iso_seconds(each["updatedAt"]) for each in page["nodes"]}


def _account(actor: Content | None) -> Content | None:
    if not actor or "login" not in actor:
        return None
    return {"login": actor["login"], "name": actor.get("name"), "is_bot": actor.get("__typename") == "Bot"}


def _signer(author: Content | None) -> Content | None:
    """The account that GitHub knows a commit's address by."""
    if not author or not (account := _account(author["user"])):
        return None
    address = (author["email"] or "").lower()
    return account | {"signs": address} if is_personal(address) and not is_role(address) else None


def _link_addresses(api: _Api, path: str, clone: Path, records: Records) -> None:
    """Ask whose account each address in the history is, by one commit of each. Each is asked once."""
    head = history.head(clone)
    if records.mark("linked") == head:
        return
    asked, commits = records.stamps("address"), dict[str, str]()
    for line in history.ask(
        clone, "log", "--no-show-signature", "--format=%H %ae", "HEAD", "--"
    ).splitlines():
        sha, _, address = line.lower().partition(" ")
        key = hashlib.sha256(address.encode()).hexdigest()[:24]
        if key not in asked and is_personal(address) and not is_role(address):
            commits.setdefault(key, sha)
    keys, (owner, name) = list(commits), path.split("/")
    for batch in (keys[part] for part in chunks(len(keys), LOOKUPS)):
        found = api.ask(queries.signers([commits[key] for key in batch]), owner=owner, name=name)[
            "repository"
        ]
        authors = ((found[f"c{number}"] or {}).get("author") for number in range(len(batch)))
        records.save(
            Record("address", key, {"account": _signer(each)})
            for key, each in zip(batch, authors, strict=True)
        )
    records.save(linked=head)


def _teams(run: Run, api: _Api, owner: str) -> None:
    with run.records(
        f"{run.address.host}/{owner}/teams".lower(), {"system": "github", "path": owner}
    ) as records:
        if not records:
            return
        try:
            teams = api.every(queries.TEAMS, ("organization", "teams"), owner=owner)
        except Refused as error:
            if records.stamps("team") or error.status not in (403, 404):
                raise
            if error.status == 403:  # else the owner is a person
                run.notes.append(f"The teams of {owner} are left out: the token may not read its members.")
            return
        if records.stamps("team") and not teams:
            raise GraphdbError("No team is listed any more. Check that the token may read the members.")
        found = []
        for team in teams:
            members = list(map(_account, api.whole(team, "Team", "members")))
            parent = (team["parentTeam"] or {}).get("slug")
            content = {"slug": team["slug"], "name": team["name"], "parent": parent, "members": members}
            found.append(Record("team", team["slug"], content))
        records.replace("team", records.stamps("team"), found)
