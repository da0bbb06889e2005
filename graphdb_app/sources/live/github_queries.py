"""All that is asked of GitHub. The tests check each query against GitHub's published schema."""

from collections.abc import Sequence
from typing import NamedTuple


class Kind(NamedTuple):
    type: str
    list: str
    one: str
    fields: str


_PAGE = "pageInfo { hasNextPage endCursor }"
_ACTOR = "{ __typename login ... on User { name } }"
_SAID = f"author {_ACTOR} body"
_SIGNER = "author { email user { login name } }"
_REVIEWER = "__typename ... on Actor { login } ... on User { name } ... on Team { slug team: name }"
_NEWEST_FIRST = "orderBy: {field: UPDATED_AT, direction: DESC}"
_STAMPS = f"{{ {_PAGE} nodes {{ number updatedAt }} }}"


def _list(field: str, first: int, after: str = "") -> str:
    """A list inside a node. It pages on its own."""
    immediate = ", membership: IMMEDIATE" * (field == "members")  # else those of child teams come too
    return f"{field}(first: {first}{after}{immediate}) {{ {_PAGE} nodes {{ {_NODES[field]} }} }}"


_INLINE = f"{_SAID} createdAt state"
_NODES = {
    "assignees": "login name",
    "members": "login name",
    "labels": "name",
    "comments": f"{_SAID} createdAt",
    "reviews": f"{_SAID} state submittedAt",
    "reviewThreads": f"id comments(first: 20) {{ {_PAGE} nodes {{ {_INLINE} }} }}",
    "reviewRequests": f"requestedReviewer {{ {_REVIEWER} }}",
    "closingIssuesReferences": "number repository { nameWithOwner }",
    "files": "path",
}
_SHARED = (
    f"id number title state createdAt updatedAt closedAt milestone {{ title dueOn }} {_SAID} "
    f"{_list('assignees', 20)} {_list('labels', 20)} {_list('comments', 100)}"
)
_OF_PULLS = (
    f"isDraft mergedAt mergedBy {_ACTOR} {_list('files', 100)} {_list('reviews', 50)} {_list('reviewThreads', 10)} "
    f"{_list('reviewRequests', 20)} {_list('closingIssuesReferences', 10)} "
    f"commits(first: 5) {{ nodes {{ commit {{ {_SIGNER} }} }} }}"
)
KINDS = {
    "issue": Kind("Issue", "issues", "issue", f"{_SHARED} stateReason"),
    "pull request": Kind("PullRequest", "pullRequests", "pullRequest", f"{_SHARED} {_OF_PULLS}"),
}


def _of_repository(selection: str, variables: str = "") -> str:
    repository = f"repository(owner: $owner, name: $name) {{ {selection} }}"
    return f"query($owner: String!, $name: String!{variables}) {{ {repository} }}"


REPOSITORY = _of_repository("id nameWithOwner")
NEWEST = _of_repository(
    " ".join(f"{each.list}(first: 100, {_NEWEST_FIRST}) {_STAMPS}" for each in KINDS.values())
)
REPOSITORIES = f"""query($owner: String!, $after: String) {{ repositoryOwner(login: $owner) {{
    repositories(first: 100, after: $after, ownerAffiliations: [OWNER], orderBy: {{field: NAME, direction: ASC}}) {{
        {_PAGE} nodes {{ id nameWithOwner isFork }} }} }} }}"""
TEAMS = f"""query($owner: String!, $after: String) {{ organization(login: $owner) {{
    teams(first: 100, after: $after) {{ {_PAGE}
        nodes {{ id slug name parentTeam {{ slug }} {_list("members", 100)} }} }}
}} }}"""


def items(kind: str) -> str:
    each = KINDS[kind]
    selection = (
        f"{each.list}(first: $size, after: $after, {_NEWEST_FIRST}) {{ {_PAGE} nodes {{ {each.fields} }} }}"
    )
    return _of_repository(selection, ", $size: Int!, $after: String")


def stamps(kind: str) -> str:
    return _of_repository(
        f"{KINDS[kind].list}(first: 100, after: $after, {_NEWEST_FIRST}) {_STAMPS}", ", $after: String"
    )


def one(kind: str) -> str:
    return _of_repository(f"item: {KINDS[kind].one}(number: $number) {{ number }}", ", $number: Int!")


def more(type: str, field: str) -> str:
    """The further pages of a list inside a node."""
    selection = _list(field, 100, ", after: $after")
    if type == "PullRequestReviewThread":
        selection = selection.replace(_NODES[field], _INLINE)
    return f"query($id: ID!, $after: String) {{ node(id: $id) {{ ... on {type} {{ {selection} }} }} }}"


def signers(commits: Sequence[str]) -> str:
    asked = (
        f'c{at}: object(oid: "{sha}") {{ ... on Commit {{ {_SIGNER} }} }}' for at, sha in enumerate(commits)
    )
    return _of_repository(" ".join(asked))
