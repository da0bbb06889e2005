"""Loopback servers that answer as GitHub, GitLab, Jira and a calendar do, and serve git through `git http-backend`.

GRAPHDB_GITHUB_SCHEMA and GRAPHDB_JIRA_OPENAPI name the makers' published files. With them, GitHub's answers are
computed on its real schema, and each request to Jira is checked against its OpenAPI description.
"""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import graphql

TOKEN, TEXT = "t0ken-of-the-test", "a-private-remark"
START = 1_735_689_600
PEOPLE = {"ada": "Ada Quill", "ben": "Ben Tern", "cy": "Cy Wren"}


def spelled(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


class Service:
    """`fault(request)` may give an answer in place of the true one: a status, a body and headers."""

    def __init__(self, repositories=None):
        self.requests, self.fault, self.repositories = [], lambda request: None, repositories
        self.clock, self.token, self.mistakes = START, TOKEN, []
        service = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def do_GET(self):
                url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
                if ".git/" in url.path:
                    status, content, headers = service.git(request, url.query)
                else:
                    service.requests.append(request)
                    status, content, headers = service.fault(request) or service.answer(request)
                content = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.server.shutdown()
        self.server.server_close()
        assert not self.mistakes

    def tick(self):
        self.clock += 600
        return spelled(self.clock)

    def is_signed(self, request):
        kind, _, value = request.headers.get("Authorization", "").partition(" ")
        given = base64.b64decode(value).decode().partition(":")[2] if kind == "Basic" else value
        return given == self.token

    def git(self, request, query):
        if self.token and not self.is_signed(request):
            return 401, b"", {"WWW-Authenticate": 'Basic realm="git"'}
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": request.path.replace(".git/", "/.git/"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"], input=request.body, env=variables, capture_output=True
        )
        head, _, content = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), content, headers


class Missing(Exception):
    extensions = {"type": "NOT_FOUND"}  # noqa: RUF012


@cache
def github_schema():
    file = os.environ.get("GRAPHDB_GITHUB_SCHEMA")
    return file and graphql.build_schema(Path(file).read_text(), assume_valid=True)


@cache
def parsed(query):
    document = graphql.parse(query)
    assert not (github_schema() and (errors := graphql.validate(github_schema(), document))), errors
    assert all(each.operation == graphql.OperationType.QUERY for each in document.definitions)
    return document


def resolved(source, name, arguments):
    value = source.get(name)
    value = value(**arguments) if callable(value) else value
    if "first" not in arguments:
        return value
    # An offset, which an edit shifts: less kind than GitHub's own cursors.
    assert 1 <= arguments["first"] <= 100
    start = int(arguments.get("after") or 0)
    end = start + arguments["first"]
    return {
        "nodes": (value or [])[start:end],
        "pageInfo": {"hasNextPage": end < len(value or ()), "endCursor": str(end)},
    }


def selected(source, selections, variables):
    """GraphQL without a schema."""
    if isinstance(source, list):
        return [selected(each, selections, variables) for each in source]
    if source is None or selections is None:
        return source
    found = {}
    for each in selections.selections:
        if isinstance(each, graphql.InlineFragmentNode):
            kind, wanted = source["__typename"], each.type_condition.name.value
            if kind == wanted or (wanted == "Actor" and kind != "Team"):
                found |= selected(source, each.selection_set, variables)
        else:
            arguments = {
                a.name.value: graphql.value_from_ast_untyped(a.value, variables) for a in each.arguments or ()
            }
            value = resolved(source, each.name.value, arguments)
            found[(each.alias or each.name).value] = selected(value, each.selection_set, variables)
    return found


class GitHub(Service):
    """The organisation acme."""

    def __init__(self, repositories=None):
        super().__init__(repositories)
        self.address, self.environment = f"{self.url}/acme/api", {"GH_HOST": self.url, "GH_TOKEN": TOKEN}
        self.repos, self.teams, self.nodes, self.signers, self._sorted = {}, [], {}, {}, {}
        self.items = self.repository("api")["items"]

    @staticmethod
    def user(login, kind="User"):
        return {"__typename": kind, "login": login, "name": PEOPLE.get(login)}

    def node(self, kind, **fields):
        id = f"N{len(self.nodes)}"
        self.nodes[id] = {"__typename": kind, "id": id, **fields}
        return self.nodes[id]

    def said(self, login, body=TEXT, kind="User", **more):
        time = self.tick()
        return {
            "author": login and self.user(login, kind),
            "body": body,
            "createdAt": time,
            "submittedAt": time,
            **more,
        }

    def repository(self, name, **more):
        items = {}

        def newest(kind):
            def listed(orderBy, **_):
                assert orderBy == {"field": "UPDATED_AT", "direction": "DESC"}
                if self._sorted.get((name, kind), [None])[0] != (state := (self.clock, len(items))):
                    own = (each for each in items.values() if each["__typename"] == kind)
                    self._sorted[name, kind] = (
                        state,
                        sorted(own, key=lambda each: each["updatedAt"], reverse=True),
                    )
                return self._sorted[name, kind][1]

            return listed

        def one(number):
            if number not in items:
                raise Missing("Could not resolve to an Issue")
            return items[number]

        def commit(oid):
            ask = ["git", "-C", self.repositories / "acme" / name, "log", "-1", "--format=%ae", oid]
            email = subprocess.run(ask, capture_output=True, text=True).stdout.strip()
            user = self.signers.get(email)
            return {"__typename": "Commit", "author": {"email": email, "user": user and self.user(user)}}

        lists = {
            "issues": newest("Issue"),
            "pullRequests": newest("PullRequest"),
            "issue": one,
            "pullRequest": one,
        }
        fields = {
            "nameWithOwner": f"acme/{name}",
            "isFork": False,
            "items": items,
            "object": commit,
            **lists,
            **more,
        }
        self.repos[name] = self.node("Repository", **fields)
        return self.repos[name]

    def add(self, number, kind="Issue", repository="api", **fields):
        time = self.tick()
        usual = {
            "title": f"Item {number}",
            "state": "OPEN",
            "body": TEXT,
            "author": self.user("ada"),
            "isDraft": False,
        }
        item = self.node(kind, **usual | {"number": number, "createdAt": time, "updatedAt": time} | fields)
        self.repos[repository]["items"][number] = item
        return item

    def edit(self, number, title):
        self.items[number] |= {"title": title, "updatedAt": self.tick()}

    def answer(self, request):
        if not self.is_signed(request):
            return 401, {"message": "Bad credentials"}, {}
        assert (request.method, request.path) == ("POST", "/api/graphql")

        def repository(owner, name, **_):
            if name not in self.repos:
                raise Missing(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
            return self.repos[name]

        acme = {"__typename": "Organization", "repositories": list(self.repos.values()), "teams": self.teams}
        root = {
            "repository": repository,
            "repositoryOwner": acme,
            "organization": acme,
            "node": lambda id: self.nodes[id],
        }
        asked = json.loads(request.body)
        document, variables = parsed(asked["query"]), asked["variables"]
        if not github_schema():
            try:
                return 200, {"data": selected(root, document.definitions[0].selection_set, variables)}, {}
            except Missing as error:
                return 200, {"data": None, "errors": [{"type": "NOT_FOUND", "message": str(error)}]}, {}
        result = graphql.execute_sync(
            *(github_schema(), document, root),
            variable_values=variables,
            field_resolver=lambda source, info, **arguments: resolved(source, info.field_name, arguments),
        ).formatted
        for error in result.get("errors", ()):
            error |= error.pop("extensions", {})
        return 200, result, {}


class GitLab(Service):
    """The project acme/api. It gives at most 30 items a page."""

    def __init__(self, repositories=None):
        super().__init__(repositories)
        self.address, self.environment = (
            f"{self.url}/acme/api",
            {"GITLAB_HOST": self.url, "GITLAB_TOKEN": TOKEN},
        )
        self.items, self.merge_requests, self.profiles = {}, {}, {}
        self.project = {"id": 7, "path_with_namespace": "acme/api"}
        self.project["repository_access_level"] = "enabled" if repositories else "disabled"

    @staticmethod
    def user(login):
        return {"id": sum(login.encode()), "username": login, "name": PEOPLE.get(login, login)}

    def note(self, login, body=TEXT, **more):
        return {"author": self.user(login), "body": body, "created_at": self.tick(), "system": False, **more}

    def add(self, number, merge_request=False, **fields):
        time = self.tick()
        usual = {
            "title": f"Item {number}",
            "state": "opened",
            "description": TEXT,
            "author": self.user("ada"),
        }
        item = usual | {"iid": number, "created_at": time, "updated_at": time, "notes": []} | fields
        item["user_notes_count"] = sum(not each["system"] for each in item["notes"])
        (self.merge_requests if merge_request else self.items)[number] = item

    def edit(self, number, title):
        self.items[number] |= {"title": title, "updated_at": self.tick()}

    def answer(self, request):
        if not self.is_signed(request):
            return 401, {"error": "invalid_token"}, {}
        assert request.method == "GET"
        lists, query = {"issues": self.items, "merge_requests": self.merge_requests}, request.query
        match list(map(unquote, request.path.removeprefix("/api/v4/").split("/"))):
            case ["projects", "7" | "acme/api"]:
                return 200, self.project, {}
            case ["groups", "acme", "projects"]:
                found = [self.project]
            case ["users", id]:
                return 200, self.profiles.get(int(id), {}), {}
            case ["projects", "7", name]:
                assert query["order_by"] == "updated_at"
                after = spelled(seconds(query["updated_after"])) if "updated_after" in query else ""
                found = [each for each in lists[name].values() if each["updated_at"] >= after]
                found.sort(
                    key=lambda each: (each["updated_at"], each["iid"]), reverse=query["sort"] == "desc"
                )
            case ["projects", "7", name, number, *rest] if int(number) in lists[name]:
                item = lists[name][int(number)]
                if rest in ([], ["approvals"]):
                    return 200, item, {}
                found = item.get(rest[0], [])
            case _:
                return 404, {"message": "404 Not found"}, {}
        page = int(query.get("page", 1))
        more = {"Link": '<http://127.0.0.1:1/elsewhere>; rel="next"'} if 30 * page < len(found) else {}
        return 200, found[30 * (page - 1) : 30 * page], more


@cache
def jira_paths():
    file = os.environ.get("GRAPHDB_JIRA_OPENAPI")
    return json.loads(Path(file).read_bytes())["paths"] if file else {}


def jira_mistake(request):
    """Atlassian's file describes version 3, whose paths and parameters are those of version 2."""
    path = request.path.replace("/api/2/", "/api/3/")
    fitting = [each for each in jira_paths() if re.fullmatch(re.sub(r"{\w+}", "[^/]+", each), path)]
    operation = fitting and jira_paths()[min(fitting, key=lambda each: each.count("{"))].get("get")
    if not operation or operation.get("deprecated"):
        return f"{path} is no current operation"
    types = {each["name"]: each["schema"].get("type") for each in operation.get("parameters", ())}
    wrong = [
        k for k, v in request.query.items() if k not in types or (types[k] == "integer" and not v.isdigit())
    ]
    return wrong and f"{path} does not take {wrong}"


class Jira(Service):
    """The project HARB, on Cloud or on Data Center."""

    def __init__(self, repositories=None, cloud=True, page=30):
        super().__init__()
        self.address, self.cloud, self.page = f"{self.url}/browse/HARB", cloud, page
        self.environment = {
            "JIRA_URL": self.url,
            "JIRA_API_TOKEN": TOKEN,
            "JIRA_USER": "ada@example.com" * cloud,
        }
        self.items, self.hidden, self._found = {}, set(), (None, [])

    def user(self, login, **more):
        known = (
            {"accountId": f"7:{login}"}
            if self.cloud
            else {"name": login.title(), "key": f"JIRAUSER{len(login)}"}
        )
        return known | {"displayName": PEOPLE.get(login, login), **more}

    def add(self, number, **fields):
        time = self.tick()
        usual = {
            "summary": f"Item {number}",
            "description": TEXT,
            "reporter": self.user("ada"),
            "comments": [],
        }
        status = {"name": "To Do", "statusCategory": {"key": "new"}}
        self.items[number] = usual | {"status": status, "created": time, "updated": time} | fields

    def edit(self, number, title):
        self.items[number] |= {"summary": title, "updated": self.tick()}

    def issue(self, number, fields):
        item = self.items[number]
        item = item | {"comment": {"comments": item["comments"][-3:], "total": len(item["comments"])}}
        return {
            "id": str(10_000 + number),
            "key": f"HARB-{number}",
            "fields": {k: item.get(k) for k in fields.split(",")},
        }

    def answer(self, request):
        assert request.method == "GET"
        if jira_paths() and self.cloud and (mistake := jira_mistake(request)):
            self.mistakes.append(mistake)
        path, query = request.path.removeprefix("/rest/api/2/").split("/"), request.query
        if not self.is_signed(request):
            if path[0] == "search":
                return 200, {"issues": [], "isLast": True, "total": 0}, {}
            return 401 if path == ["myself"] else 404, {}, {}
        match path:
            case ["myself"]:
                return 200, self.user("ada"), {}
            case ["project", "HARB"]:
                return 200, {"key": "HARB", "name": "Harbour", "lead": self.user("cy")}, {}
            case ["field"]:
                kinds = {"customfield_1": "gh-sprint", "customfield_2": "gh-epic-link"}
                custom = [
                    {"id": id, "schema": {"custom": f"com.pyxis.greenhopper.jira:{kind}"}}
                    for id, kind in kinds.items()
                ]
                return 200, [{"id": "summary", "name": "Summary"}, *custom], {}
            case ["search", *rest]:
                return self.search(query) if bool(rest) == self.cloud else (410, {}, {})
            case ["issue", id] if int(id) - 10_000 in self.items:
                return 200, self.issue(int(id) - 10_000, query["fields"]), {}
            case ["issue", id, "comment"]:
                comments, start = self.items[int(id) - 10_000]["comments"], int(query["startAt"])
                return 200, {"comments": comments[start : start + 4], "total": len(comments)}, {}
        return 404, {"errorMessages": ["It does not exist, or you may not see it."]}, {}

    def search(self, query):
        jql = r'project = "HARB"(?: AND updated >= (\d+))?(?: AND id > (\d+))? ORDER BY (id ASC|updated DESC)'
        since, after, order = re.fullmatch(jql, query["jql"]).groups()
        if after and int(after) - 10_000 not in self.items:
            return (
                400,
                {"errorMessages": [f"A value with ID '{after}' does not exist for the field 'id'."]},
                {},
            )
        if self._found[0] != (state := (query["jql"], self.clock, len(self.items), len(self.hidden))):
            earliest, first = spelled(int(since or 0) / 1000), int(after or 0) - 10_000
            found = sorted(
                n
                for n, each in self.items.items()
                if n > first and each["updated"] >= earliest and n not in self.hidden
            )
            if order != "id ASC":
                found.sort(key=lambda number: self.items[number]["updated"], reverse=True)
            self._found = state, found
        found = self._found[1]
        start = int(query.get("nextPageToken", 0))
        end = start + min(self.page, int(query["maxResults"]))
        page = {"issues": [self.issue(number, query["fields"]) for number in found[start:end]]}
        if not self.cloud:
            return 200, page | {"total": len(found), "startAt": 0}, {}
        return (
            200,
            page | ({"isLast": True} if end >= len(found) else {"isLast": False, "nextPageToken": str(end)}),
            {},
        )


class Feed(Service):
    def __init__(self):
        super().__init__()
        self.address, self.environment = "env:TEAM", {"TEAM": f"{self.url}/private-{TOKEN}/basic.ics"}
        self.events = {}

    def add(self, uid, day, guests=("ada", "ben"), more=""):
        people = "".join(f"ATTENDEE;CN={PEOPLE[each]}:mailto:{each}@example.com\r\n" for each in guests)
        self.events[uid] = (
            f"BEGIN:VEVENT\r\nUID:{uid}\r\nSUMMARY:{TEXT}\r\nDTSTART:{day}T090000Z\r\n{people}{more}END:VEVENT\r\n"
        )

    def answer(self, request):
        return (
            200,
            f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{''.join(self.events.values())}END:VCALENDAR\r\n".encode(),
            {},
        )
