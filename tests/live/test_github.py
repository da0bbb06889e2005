import json
import time

import pytest

from graphdb_app.sources.live import addresses, github
from graphdb_app.sources.live import github_queries as queries
from graphdb_app.sources.systems.github import Site
from tests.exports.repositories import commit, repository
from tests.live.copies import Copy, on_disk, ties
from tests.live.services import TEXT, GitHub, github_schema, parsed


@pytest.fixture
def hub(tmp_path):
    repository(tmp_path / "served/acme/api", commit("aq <work@example.com>", "Fix #1", "a.py"))
    with GitHub(tmp_path / "served") as hub:
        yield hub


def test_an_item_is_the_same_whether_it_is_fetched_or_exported(hub, tmp_path):
    user = hub.user
    issue = hub.add(
        1,
        body=f"{TEXT} @ben, not `@cy`; see acme/api#2",
        state="CLOSED",
        stateReason="NOT_PLANNED",
        closedAt=hub.tick(),
        labels=[{"name": f"area {n}"} for n in range(25)],
        assignees=[user("ben")],
        milestone={"title": "One", "dueOn": hub.tick()},
        comments=[hub.said("ben" if n % 2 else "cy", f"{TEXT} @ada") for n in range(205)] + [hub.said(None)],
    )
    pull = hub.add(
        *(2, "PullRequest"),
        body="Fixes #1",
        state="MERGED",
        mergedAt=hub.tick(),
        mergedBy=user("cy"),
        files=[{"path": "a.py"}],
        reviews=[hub.said("ben", state="APPROVED"), hub.said("cy", state="PENDING")],
        reviewRequests=[{"requestedReviewer": {"__typename": "Team", "slug": "core", "name": "Core"}}],
    )
    exported = [issue | {"url": "https://x/acme/api/issues/1"}, pull | {"url": "https://x/acme/api/pull/2"}]
    exported[1]["reviewRequests"] = [each["requestedReviewer"] for each in pull["reviewRequests"]]
    del exported[0]["isDraft"]
    (file := tmp_path / "issues.json").write_text(json.dumps(exported))
    copy = Copy(tmp_path / "w", hub)
    assert copy.fetch() == ""
    catalog = copy.catalog(file)
    fetched, read = (
        catalog.tables("127.0.0.1/acme/api/issues"),
        catalog.tables(f"{tmp_path.name}/issues.json"),
    )
    assert len(ties(fetched, "COMMENTED")) == 205 and len(ties(fetched, "REQUIRES")) == 25
    assert fetched.edges.equals(read.edges) and fetched.nodes["Task"].equals(read.nodes["Task"])
    assert ties(catalog.wanted()) == ties(copy.graph())
    assert TEXT.encode() not in on_disk(copy.folder)


def test_it_brings_inline_reviews_the_bot_flag_and_whose_commits_are_whose(hub, tmp_path):
    hub.signers["work@example.com"] = "ada"
    inline = [hub.said("ben", state="SUBMITTED") for _ in range(22)] + [hub.said("cy", state="PENDING")]
    threads = [hub.node("PullRequestReviewThread", comments=[]) for _ in range(11)]
    threads[-1]["comments"] = inline
    hub.add(1, comments=[hub.said("quietly", kind="Bot")])
    hub.add(
        *(2, "PullRequest"),
        author=hub.user("cy"),
        reviewThreads=threads,
        closingIssuesReferences=[{"number": 1, "repository": {"nameWithOwner": "acme/api"}}],
        commits=[{"commit": {"author": {"email": "Home@example.com", "user": hub.user("cy")}}}],
    )
    copy = Copy(tmp_path / "w", hub)
    assert copy.fetch() == ""
    graph = copy.graph()
    assert ties(graph, "COMMENTED") == ["github:ben COMMENTED github:acme/api#2"] * 22
    assert ties(graph, "CLOSES") == ["github:acme/api#2 CLOSES github:acme/api#1"]
    assert ties(graph, "REPORTED") == ["mail:work@example.com REPORTED github:acme/api#1"]
    assert len(graph.nodes["Person"]) == 3 and len(graph.nodes["Project"]) == 1
    assert list(copy.catalog().bots) == ["github:quietly"]
    assert b"home@example.com" in on_disk(copy.folder)


def test_an_organisation_with_its_teams_forks_and_repositories_that_come_and_go(hub, tmp_path):
    hub.add(1)
    hub.repository("borrowed", isFork=True)
    members = [hub.user(f"member{n}") for n in range(2)]
    hub.teams += [
        hub.node("Team", slug="all", name="All", members=[hub.user("ada")]),
        hub.node("Team", slug="core", name="Core", parentTeam={"slug": "all"}, members=members),
    ]
    copy = Copy(tmp_path / "w", hub, f"{hub.url}/acme")
    assert copy.fetch() == "" and "acme/borrowed" in copy.run.notes[0]
    assert copy.catalog().names == [f"127.0.0.1/acme/{each}" for each in ("api", "api/issues", "teams")]
    assert ties(copy.graph(), "MEMBER_OF")[0] == "github:ada MEMBER_OF github:acme/all"
    assert "github:acme/core PART_OF github:acme/all" in ties(copy.graph())
    assert copy.fetch() == "" and len(hub.requests) == 3

    hub.repos["service"] = hub.repos.pop("api") | {"nameWithOwner": "acme/service"}
    (tmp_path / "served/acme/api").rename(tmp_path / "served/acme/service")
    members.pop()
    assert copy.fetch() == ""
    assert ties(copy.graph(), "REPORTED") == ["github:ada REPORTED github:acme/service#1"]
    assert len(ties(copy.graph(), "MEMBER_OF")) == 2

    good = copy.content()
    del hub.repos["service"]
    assert "acme/api is no longer listed" in copy.fetch() and copy.content() == good


def test_a_spent_budget_with_status_200_is_waited_for_and_a_partial_answer_is_not_taken(hub, tmp_path):
    for number in range(1, 31):
        hub.add(number, title="The rate limit is wrong")
    times = []

    def fault(request):
        times.append(time.time())
        if len(times) == 1:
            spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()))}
            return 200, {"errors": [{"type": "RATE_LIMITED", "message": "Slow down"}]}, spent
        if json.loads(request.body)["variables"].get("size", 0) > 10:
            status, answer, headers = hub.answer(request)
            answer["data"]["repository"].get("issues", {"nodes": []})["nodes"][1:] = []
            return status, answer | {"errors": [{"message": "Something went wrong"}]}, headers
        return None

    hub.fault = fault
    copy = Copy(tmp_path / "w", hub)
    assert copy.fetch() == "" and len(copy.titles()) == 30
    assert times[1] - times[0] >= 1


def test_without_a_token_a_public_repository_gives_its_history(hub, tmp_path):
    hub.token = None
    copy = Copy(tmp_path / "w", hub)
    assert copy.fetch(environment={"GH_HOST": hub.url}) == "" and not hub.requests
    assert "Set GH_TOKEN" in copy.run.notes[0] and copy.catalog().names == ["127.0.0.1/acme/api"]


@pytest.mark.parametrize(
    "text",
    [
        "Fixes #1 and closes Acme/Web#2, like #1. cc @ada, @acme/core, a@example.com",
        "> @quoted #3\n```\n@code #4\n```\nresolved: https://github.com/acme/api/pull/5 @ben-",
    ],
)
def test_the_gist_of_a_text_names_what_the_text_does(text):
    def read(body):
        site = Site("", "acme/api")
        site.add({"number": 9, "isDraft": False, "author": {"login": "cy"}, "body": body})
        return ties(site.reading().tables, "MENTIONED", "CLOSES", "REFERS_TO")

    assert read(Site.gist(text)) == read(text) != []


def test_each_kind_of_host_has_its_endpoint():
    hosts = ("github.com", "acme.ghe.com", "git.example.com:8443")
    assert [github.endpoint(addresses.parse(f"https://{host}/acme")) for host in hosts] == [
        "https://api.github.com/graphql",
        "https://api.acme.ghe.com/graphql",
        "https://git.example.com:8443/api/graphql",
    ]


def test_every_query_is_valid_in_the_published_schema():
    if not github_schema():
        pytest.skip("GRAPHDB_GITHUB_SCHEMA names no file")
    lists = "assignees labels comments files reviews reviewThreads reviewRequests closingIssuesReferences"
    for query in (
        *(
            queries.REPOSITORY,
            queries.REPOSITORIES,
            queries.NEWEST,
            queries.TEAMS,
            queries.signers(["0" * 40]),
        ),
        *(make(kind) for kind in queries.KINDS for make in (queries.items, queries.stamps, queries.one)),
        *(queries.more("PullRequest", each) for each in lists.split()),
        *(queries.more("Issue", each) for each in lists.split()[:3]),
        *(queries.more("Team", "members"), queries.more("PullRequestReviewThread", "comments")),
    ):
        parsed(query)
    with pytest.raises(AssertionError):
        parsed(queries.more("Issue", "files"))
