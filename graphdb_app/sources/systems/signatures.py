"""How each format is told from the others, by a glance at a file's start or a folder's listing."""

import re
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.parquet as pq

from graphdb_app.sources.io.files import stem, suffix
from graphdb_app.sources.io.grid import DELIMITED, folded, peek_header
from graphdb_app.sources.io.limits import MB, head
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems.jira_headers import in_english, translations
from graphdb_app.sources.tables.layouts import known_headers

SLACK_CONVERSATIONS = ("channels.json", "groups.json", "mpims.json", "dms.json")
JIRA_KEY = r"[A-Z][A-Z0-9_]*-[0-9]+"
ASANA_HEADERS = ("Task ID", "Name", "Created At", "Completed At", "Section/Column", "Assignee")
GEPHI_HEADERS = ("Id", "Label", "Source", "Target", "Type", "Weight")
OWN_NODES = ("node_id", "node_label", "name")
OWN_EDGES = ("source", "target", "type", "weight", "time", "source_label", "target_label")
"""The first columns of the tables that `export` writes."""
_ADMIN_ID = re.compile(r":(?:START_)?ID(?:\([^)]*\))?(?:\{[^}]*\})?$", re.IGNORECASE)
MBOX_SEPARATOR = re.compile(
    r"From (?:.{0,300}?\b(?P<date>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w+ +\w+ .{0,9}\d:\d\d.{0,40})|-?\s*)$"
)
"""Stricter than `From `, because many programs leave that unescaped in a body."""


def git(path: Path) -> bool:
    bare = (path / "HEAD").is_file() and (path / "objects").is_dir() and (path / "refs").is_dir()
    return bare or (path / ".git").exists()


def slack_root(names: list[str]) -> PurePosixPath | None:
    """The folder of an archive in which the export starts: zipping it again adds one."""
    lists = [
        PurePosixPath(name)
        for name in names
        if name.rpartition("/")[2] in (*SLACK_CONVERSATIONS, "org_users.json")
    ]
    return min((each.parent for each in lists), key=lambda folder: len(folder.parts), default=None)


def slack(path: Path) -> bool:
    if path.is_dir():
        return any(
            re.search(r'"id"\s*:\s*"[CGDUW][A-Z0-9]+"', head(path / name))
            for name in (*SLACK_CONVERSATIONS, "org_users.json")
        )
    if suffix(path) != ".zip":
        return False
    with zipfile.ZipFile(path) as archive:
        return slack_root(archive.namelist()) is not None


def mbox(path: Path) -> bool:
    first, _, rest = head(path).lstrip().partition("\n")
    named = path.is_file() and suffix(path) in (".mbox", ".mbx")
    return named or bool(MBOX_SEPARATOR.match(first) and re.match(r">?[\w-]+:", rest))


def calendar(path: Path) -> bool:
    return head(path, 256).lstrip().upper().startswith("BEGIN:VCALENDAR")


def trello(path: Path) -> bool:
    text = head(path, MB) if suffix(path) == ".json" else ""
    marks = (r'"(idList|idBoard|idOrganization)"\s*:', r'"(cards|actions)"\s*:\s*\[')
    return text.lstrip().startswith("{") and all(re.search(mark, text) for mark in marks)


def github(path: Path) -> bool:
    if suffix(path) not in (".json", ".jsonl", ".ndjson"):
        return False
    text = head(path, MB)
    own = r'/(issues|pull)/\d+"|"state"\s*:\s*"(OPEN|CLOSED|MERGED)"|"(author|user|mergedBy)"\s*:\s*\{'
    listed = r'"(assignees|labels|comments|reviews)"\s*:\s*\[\s*\{|"(createdAt|closedAt|headRefName)"'
    return bool(re.search(r'"number"\s*:\s*"?\d', text) and re.search(f"{own}|{listed}", text))


def _xml(path: Path, mark: str) -> bool:
    return suffix(path) == ".xml" and mark in head(path, MB)


def msproject(path: Path) -> bool:
    return _xml(path, "schemas.microsoft.com/project")


def gexf(path: Path) -> bool:
    return (suffix(path) == ".gexf" and path.is_file()) or _xml(path, "<gexf")


def graphml(path: Path) -> bool:
    return (suffix(path) == ".graphml" and path.is_file()) or _xml(path, "<graphml")


def gml(path: Path) -> bool:
    """Maps have this extension too, and are XML."""
    return suffix(path) == ".gml" and bool(re.search(r"\bgraph\s*\[", head(path)))


def pajek(path: Path) -> bool:
    named = suffix(path) in (".net", ".paj", ".pajek", ".txt")
    return named and bool(re.search(r"(?im)^\s*\*vertices\s+\d", head(path)))


def _headers(path: Path, known: tuple[str, ...]) -> set[str]:
    return set(map(folded, peek_header(path, known)))


def jira(path: Path) -> bool:
    """One in a language that we lack is recognised too, by its values, so that the user is told what to do."""
    headers = {folded(in_english(each)) for each in peek_header(path, translations())}
    if "issuekey" in headers:
        return bool(headers & {"summary", "issueid", "issuetype"})
    text = head(path) if suffix(path) in DELIMITED else ""
    if {"key", "summary"} <= headers:
        return "issuetype" in headers or bool(headers & {"status", "assignee"} and re.search(JIRA_KEY, text))
    numbered = re.search(rf"[,;]{JIRA_KEY}[,;]\d{{5,}}[,;]", text)
    return bool(numbered and re.search(r"[,;]\d\d/\d*[^\d/]{1,9}/\d\d \d", text))


def asana(path: Path) -> bool:
    headers = _headers(path, ASANA_HEADERS)
    return {"taskid", "name"} <= headers and len(
        headers & {"sectioncolumn", "completedat", "lastmodified", "parenttask"}
    ) > 1


def gephi_partner(path: Path) -> Path | None:
    """The file of nodes for one of edges, and the reverse: `team [Edges].csv` and `team [Nodes].csv`."""
    other = {"node": "edge", "edge": "node", "Node": "Edge", "Edge": "Node", "NODE": "EDGE", "EDGE": "NODE"}
    partner = path.with_name(
        re.sub(f"(?:{'|'.join(other)})(?=[sS])", lambda found: other[found[0]], path.name)
    )
    return partner if partner != path and partner.is_file() else None


def _gephi_edges(path: Path) -> bool:
    """Without Directed or Undirected it is a plain edge list."""
    direction = r"""[,;\t|]["\s]*(un)?directed["\s]*([,;\t|\r\n]|$)"""
    text = head(path) if suffix(path) in DELIMITED else ""
    return bool(re.search(direction, text, re.IGNORECASE)) and {"source", "target", "type"} <= _headers(
        path, GEPHI_HEADERS
    )


def gephi(path: Path) -> bool:
    if suffix(path) not in DELIMITED:
        return False
    if _gephi_edges(path):
        return True
    headers, partner = _headers(path, GEPHI_HEADERS), gephi_partner(path)
    own = "timeset" in headers or bool(partner and _gephi_edges(partner))
    return own and "id" in headers and not {"source", "target"} <= headers


def own_tables(path: Path) -> bool:
    """A file of edges without its nodes beside it is a plain edge list."""

    def starts(file: Path, names: tuple[str, ...]) -> bool:
        if suffix(file) != ".parquet":
            return tuple(peek_header(file, names)[: len(names)]) == names
        with suppress(pa.ArrowException):
            return file.is_file() and tuple(pq.read_schema(file).names[: len(names)]) == names
        return False

    nodes = path.with_name("nodes".join(path.name.rsplit("edges", 1)))
    return starts(path, OWN_NODES) or (nodes != path and starts(nodes, OWN_NODES) and starts(path, OWN_EDGES))


def tables_beside(path: Path) -> list[Path]:
    return sorted(each for each in path.parent.iterdir() if suffix(each) in DELIMITED and each.is_file())


def admin_header(path: Path) -> Path | None:
    """Where a neo4j-admin file's header is: in it, or in `roles_header.csv` for `roles-part2.csv`."""

    def has_header(each: Path) -> bool:
        return any(map(_ADMIN_ID.search, peek_header(each)))

    def family(each: Path) -> str:
        return re.sub(r"[-_. ]*(headers?|part[-_]?\d+|data|\d+$)[-_. ]*", "", stem(each).lower())

    if suffix(path) not in DELIMITED:
        return None
    if has_header(path):
        return path
    headers = sorted(path.parent.glob("*[Hh]eader*"))
    return next((each for each in headers if family(each) == family(path) and has_header(each)), None)


def neo4j_admin(path: Path) -> bool:
    return admin_header(path) is not None


def edgelist(path: Path) -> bool:
    """Among text files, one whose lines are two ids and perhaps numbers, and in which ids recur."""
    if suffix(path) in (".edges", ".edgelist", ".el"):
        return path.is_file()
    if suffix(path) not in (".txt", ".tsv", ".dat") and not path.name.startswith("out."):
        return False
    lines = [line.strip() for line in head(path).splitlines()[:2000]]
    lines = [line for line in lines[: -1 if len(lines) > 1000 else None] if line and line[0] not in "#%"]
    if lines and re.fullmatch(
        r"(?i)(source|src|from) +(target|dst|to)( +(weight|time|timestamp))*", lines[0]
    ):
        return True
    rows = [
        re.fullmatch(r"([^\s,;|]+)\s+([^\s,;|]+)(\s+[-+.\d][-+.:\deETZ]*){0,2}(\s+[{#].*)?", line)
        for line in lines
    ]
    pairs = [(row[1], row[2]) for row in rows if row]
    if (
        not (rows and rows[0])
        or len(pairs) < 0.9 * len(rows)
        or set(map(folded, pairs[0])) & _usual_headers()
    ):
        return False
    ids = [id for pair in pairs for id in pair]
    return all(map(str.isdigit, ids)) or bool(set(ids[::2]) & set(ids[1::2]))


@cache
def _usual_headers() -> set[str]:
    """Not short words, which could as well be ids."""
    return {each for each in known_headers(SourceOptions()) if len(each) > 3} | {
        "id",
        "key",
        "src",
        "dst",
        "to",
    }
