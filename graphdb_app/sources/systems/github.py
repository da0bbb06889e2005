"""GitHub issues and pull requests, as `gh ... list --json` or the REST API writes them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphdb_app.sources.changed_files import link_files
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import BOT, PLACEHOLDER
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node, iso_seconds
from graphdb_app.sources.tables.states import is_dropped

Item = dict[str, Any]
_URL = re.compile(r"/([\w.-]+/[\w.-]+)/(issues|pulls?)/\d+")
_NOT_PROSE = re.compile(
    r"(```|~~~).*?(?:\1|\Z)|<!--.*?(?:-->|\Z)|`[^`\n]*`|^>[^\n]*", re.DOTALL | re.MULTILINE
)
_MENTION = re.compile(r"(?<![\w/.@`-])@([A-Za-z0-9][\w-]{0,38})(?![\w/-])")
_REFERENCE = re.compile(
    r"(?:\b(?P<closes>close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +)?(?<![\w&/.#-])"
    r"(?:(?P<repository>[\w.-]+/[\w.-]+)?#|https://[\w.-]+/(?P<linked>[\w.-]+/[\w.-]+)/(?:issues|pull)/)"
    r"(?P<number>[1-9]\d{0,8})\b",
    re.IGNORECASE,
)
_PULL_FIELDS = {"pull_request", "mergedAt", "merged_at", "isDraft", "reviews", "headRefName"}
_GH_DEFAULT_LIMIT = 30
_GH_LIST_CAP = 100
"""`gh ... list` gives no more comments or reviews of one item than this."""
_PEOPLE_FIELDS = {
    "author",
    "user",
    "assignee",
    "assignees",
    "comments",
    "reviews",
    "latestReviews",
    "mergedBy",
}


def read(path: Path, options: SourceOptions) -> Reading:
    site = Site("GitHub JSON", unnamed=_repository_by_name(path))
    pages = limits.json_values(read_text(path, options.encoding), path)
    with limits.expecting("a list of GitHub issues or pull requests", path):
        items = [item for page in pages for item in _items(page)]
        # Of two copies of an item the first counts, so one from `gh ... view`, which is not capped, leads.
        numbered = sorted(enumerate(items, 1), key=lambda each: _longest_list(each[1]) <= _GH_LIST_CAP)
    for position, item in numbered:
        with limits.expecting("a GitHub issue or pull request", f"{path}, item {position}"):
            site.add(item)
    if len(items) == _GH_DEFAULT_LIMIT:
        site.builder.notes.append(
            f"{path.name} has just {_GH_DEFAULT_LIMIT} items, where GitHub stops by default. For all, "
            "give gh `--state all --limit 100000`, or `--paginate` for the REST API."
        )
    if site.capped:
        site.builder.notes.append(
            f"In {path.name}, {len(site.capped):,} items have just {_GH_LIST_CAP} comments or reviews, where "
            f"`gh ... list` stops: {', '.join(site.capped[:10])}. For the later ones, save `gh issue view NUMBER` "
            "or `gh pr view NUMBER` with the same --json fields, and load that too."
        )
    if items and not any(_PEOPLE_FIELDS & item.keys() for item in items):
        site.builder.notes.append(
            f"{path.name} names no people. Add author,assignees,comments to gh's --json fields."
        )
    return site.reading()


def references(text: str, repository: str, site: "type[Site] | None" = None) -> dict[Node, bool]:
    """The items that a text names, and whether it says that it closes them."""
    site = site or Site
    found: dict[Node, bool] = {}
    for scope, number, closes in site.named_items(text):
        task = ("Task", f"{site.system}:{scope or repository}{number}")
        found[task] = found.get(task) or closes
    return found


def _items(page: Any) -> Iterator[Item]:
    """Search results wrap their list in an object, and `--slurp` wraps the pages in a list."""
    for each in page.get("items", [page]) if isinstance(page, dict) else page:
        yield from each if isinstance(each, list) else each.get("items", [each])


def _repository_by_name(path: Path) -> str:
    """For items without a `url`: issues.json and prs.json of one folder agree, api-prs.json differs."""
    words = re.split(r"[^a-z0-9]+", path.name.lower().partition(".")[0])
    common = r"issues?|prs?|pulls?|requests?|rest|gh|github|open|closed|all|page\d*|\d*"
    return (
        "-".join(word for word in words if not re.fullmatch(common, word))
        or path.resolve().parent.name.lower()
    )


def _time(item: Item, *names: str) -> float:
    return iso_seconds(next(filter(None, map(item.get, names)), None))


def _listed(item: Item, *names: str) -> list[Item]:
    """In REST, `comments` is a count."""
    return [each for name in names if isinstance(item.get(name), list) for each in item[name]]


def _longest_list(item: Item) -> int:
    return max(len(_listed(item, "comments")), len(_listed(item, "reviews")))


def _was_dropped(item: Item, pull: bool) -> bool:
    """Of a closed item that has no sign of a merge."""
    labels = [label["name"].rpartition(":")[2].rpartition("/")[2] for label in _listed(item, "labels")]
    if pull:
        # gh says MERGED or CLOSED; REST says closed for both. Some projects merge by a bot that adds a label.
        known = (
            item.get("state") == "CLOSED"
            or {"mergedAt", "merged_at"} & (item.get("pull_request") or item).keys()
        )
        return bool(known) and "merged" not in map(str.lower, labels)
    # Issues that were closed before there were reasons all say "completed".
    return any(map(is_dropped, [item.get("stateReason") or item.get("state_reason") or "", *labels]))


class Site:
    """Turns items into tables. Their repository is `known`, or each names its own, or else it is `unnamed`."""

    system = "github"
    mention = _MENTION

    def __init__(self, format: str, known: str = "", unnamed: str = "") -> None:
        self.builder = Builder(format)
        self.known, self.unnamed = known, unnamed
        self.addresses: dict[Node, set[str]] = defaultdict(set)
        self.doubted = False
        self.capped: list[str] = []
        self.tasks: set[Node] = set()
        self.logins: dict[str, Node | None] = {}
        self.mentions: list[tuple[Node, list[str], float, str]] = []

    @staticmethod
    def named_items(text: str) -> Iterator[tuple[str, str, bool]]:
        """Of each item that a text names: its repository if given, its `#number`, and whether it is closed."""
        for found in _REFERENCE.finditer(text) if "#" in text or "https://" in text else ():
            scope = (found["repository"] or found["linked"] or "").lower()
            yield scope, f"#{found['number']}", bool(found["closes"])

    @classmethod
    def gist(cls, text: str) -> str:
        """A text that mentions the same people and names the same items, and says nothing else."""
        prose = _NOT_PROSE.sub(" ", text)
        items = ("closes " * closes + scope + number for scope, number, closes in cls.named_items(prose))
        return " ".join(dict.fromkeys([*(f"@{login}" for login in cls.mention.findall(prose)), *items]))

    def person(self, account: Item | None) -> Node | None:
        if not account:
            return None
        login = (account.get("login") or "").removeprefix("app/").removesuffix("[bot]")
        if login.lower() in ("", "ghost"):
            self.builder.exclude(f"{self.system}:ghost", PLACEHOLDER)
            return None
        id = f"{self.system}:{login.lower()}"
        if account.get("is_bot") or account.get("type") == "Bot" or login != account["login"]:
            self.builder.exclude(id, BOT)
        person = self.builder.person(id, account.get("name") or "", account.get("email") or "", login)
        self.logins[login.lower()] = person
        if person and account.get("signs"):  # the address of their commits
            self.addresses[person].add(account["signs"].lower())
        return person

    def repository(self, item: Item) -> str:
        if self.known:
            return self.known.lower()
        for holder in (item, *_listed(item, "comments")):
            if found := _URL.search(holder.get("html_url") or holder.get("url") or ""):
                return found[1].lower()
        if named := (item.get("repository") or {}).get("nameWithOwner"):
            return str(named).lower()
        if not self.doubted:
            self.doubted = True
            self.builder.notes.append(
                f"Items without a url were put in a repository called {self.unnamed!r}. Add `url` to gh's "
                "--json fields, so that commits and other exports find them."
            )
        return self.unnamed

    def ids(self, repository: str, number: int, pull: bool) -> tuple[str, Node]:
        """An item's id, and its project."""
        project = self.builder.node("Project", f"github:{repository}", name=repository)
        return f"{project[1]}#{number}", project

    def add(self, item: Item) -> None:
        builder, repository = self.builder, self.repository(item)
        pull = bool(_PULL_FIELDS & item.keys()) or "/pull/" in (item.get("html_url") or item.get("url") or "")
        id, project = self.ids(repository, int(item["number"]), pull)
        if ("Task", id) in self.tasks:
            builder.skipped["items listed twice"] += 1
            return
        created = _time(item, "createdAt", "created_at")
        merged = _time(item.get("pull_request") or item, "mergedAt", "merged_at")
        state = "merged" if merged > 0 else (item.get("state") or "").lower()
        closed = merged if merged > 0 else _time(item, "closedAt", "closed_at")
        updated = _time(item, "updatedAt", "updated_at")
        finished = state in ("closed", "merged") if state else bool(item.get("closed") or closed > 0)
        dropped = finished and state != "merged" and _was_dropped(item, pull)
        if _longest_list(item) == _GH_LIST_CAP:
            self.capped.append(f"#{item['number']}")
        task = builder.node(
            "Task",
            id,
            title=str(item.get("title") or ""),
            kind="pull request" if pull else "issue",
            status="cancelled" if dropped else "done" if finished else "open",
            state="draft" if not finished and (item.get("isDraft") or item.get("draft")) else state,
            created=created,
            updated=updated,
            done=next((time for time in (closed, updated, created) if finished and time > 0), None),
            due=_time(item.get("milestone") or {}, "dueOn", "due_on"),
            milestone=str((item.get("milestone") or {}).get("title") or ""),
            estimate=item.get("estimate"),
        )
        self.tasks.add(task)
        builder.link(task, "PART_OF", project, created, id)
        builder.requires(task, (label["name"] for label in _listed(item, "labels")), created)
        author = self.person(item.get("author") or item.get("user"))
        builder.link(author, "AUTHORED" if pull else "REPORTED", task, created, id)
        assignees = [self.person(each) for each in (*_listed(item, "assignees"), item.get("assignee"))]
        for person in dict.fromkeys([*assignees, author] if pull else assignees):
            builder.link(person, "ASSIGNED_TO", task, created, id)
        self.add_text(item, task, author, created, id, closing=pull)
        # What follows has records of its own, so that a newer REST page, which lacks it, does not erase it.
        merger = self.person(item.get("mergedBy") or item.get("merged_by"))
        builder.link(merger, "MERGED", task, merged, f"{id}/merge")
        if not dropped:
            paths = [each.get("path") or each["filename"] for each in _listed(item, "files")]
            link_files(builder, task, project[1], paths, created, finished)
        self.add_comments(item, task)
        self.add_reviews(item, task, author, created)
        for signer in _listed(item, "signers"):
            self.person(signer)

    def add_team(self, team: Item) -> None:
        node = self.builder.node("Team", f"github:{self.known}/{team['slug']}".lower(), name=team["name"])
        for member in team["members"]:
            self.builder.link(self.person(member), "MEMBER_OF", node, UNDATED, node[1])
        if team["parent"]:
            parent = ("Team", f"github:{self.known}/{team['parent']}".lower())
            self.builder.link(node, "PART_OF", parent, UNDATED, node[1])

    def add_comments(self, item: Item, task: Node) -> None:
        for comment in _listed(item, "comments"):
            writer, time = (
                self.person(comment.get("author") or comment.get("user")),
                _time(comment, "createdAt", "created_at"),
            )
            if not writer:
                self.builder.skipped["comments by bots and deleted accounts"] += 1
                continue
            record = f"{task[1]}/comment/{writer[1]}/{time:.0f}"
            self.builder.link(writer, "COMMENTED", task, time, record)
            self.add_text(comment, task, writer, time, record)

    def add_reviews(self, item: Item, task: Node, author: Node | None, created: float) -> None:
        builder = self.builder
        for review in _listed(item, "reviews") or _listed(item, "latestReviews"):
            reviewer, time = (
                self.person(review.get("author") or review.get("user")),
                _time(review, "submittedAt", "submitted_at"),
            )
            if not reviewer or reviewer == author or review.get("state") == "PENDING":
                builder.skipped["reviews that are pending, by bots or of one's own work"] += 1
                continue
            record = f"{task[1]}/review/{reviewer[1]}/{time:.0f}"
            builder.link(reviewer, "REVIEWED", task, time, record)
            builder.link(reviewer, "REVIEWED", author, time, record)
            self.add_text(review, task, reviewer, time, record)
        for asked in _listed(item, "reviewRequests", "requested_reviewers", "requested_teams"):
            if "login" in asked:
                node = self.person(asked)
            else:
                slug = asked.get("slug") or asked["name"]
                slug = slug if "/" in slug else f"{self.repository(item).partition('/')[0]}/{slug}"
                node = builder.node("Team", f"github:{slug.lower()}", name=asked.get("name") or slug)
            builder.link(node, "ASKED_TO_REVIEW", task, created, f"{task[1]}/requests")

    def add_text(
        self, holder: Item, task: Node, writer: Node | None, time: float, record: str, closing: bool = False
    ) -> None:
        """Bots are passed over: they quote the release notes of other projects."""
        if not writer and (holder.get("author") or holder.get("user")):
            return
        text = _NOT_PROSE.sub(" ", holder.get("body") or "")
        if writer and (logins := self.mention.findall(text)):
            self.mentions.append((writer, logins, time, record))
        repository = task[1].partition(":")[2].rstrip("0123456789")[:-1]
        for other, closes in references(text, repository, type(self)).items():
            self.builder.link(task, "CLOSES" if closes and closing else "REFERS_TO", other, time, record)

    def reading(self) -> Reading:
        for writer, logins, time, record in self.mentions:
            # Any word can follow an @, so a mention makes nobody a person.
            people = [
                self.logins.get(login.lower(), ("Person", f"{self.system}:{login.lower()}"))
                for login in logins
            ]
            self.builder.address(writer, "MENTIONED", people, time, record)
        for person, addresses in self.addresses.items():
            self.builder.node(*person, emails=sorted(addresses))
        return self.builder.reading()
