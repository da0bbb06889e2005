"""What a file that cannot be loaded seems to be, and what to load in its place."""

import re
from contextlib import suppress
from pathlib import Path

from graphdb_app.errors import InputError
from graphdb_app.sources.io.files import read_bytes, suffix
from graphdb_app.sources.io.grid import WORKBOOKS

READ = (
    "Read are: tables (CSV, TSV, xlsx, ods, Parquet, JSON Lines), git repositories, exports of Jira, GitHub, "
    "GitLab, Asana, Trello, Linear, Azure DevOps, Redmine, ClickUp, Pivotal, MS Project (XML) and Slack, mbox, "
    "calendars (.ics), and graph files (GEXF, GraphML, GML, Pajek, edge lists)."
)
_AS_TABLE = "Save the table as CSV or xlsx."
_AS_MBOX = "Export the mail as an mbox file."
_BY_SUFFIX = {
    ".mpp .mpt .mpx": ("a Microsoft Project plan", "Save it as XML there."),
    ".pst .ost .olm .msg": ("mail from Outlook", _AS_MBOX),
    ".eml .emlx": ("a single mail", _AS_MBOX),
    ".numbers .xlsb .gsheet": ("a spreadsheet in a format of its own", _AS_TABLE),
    ".doc .docx .odt .rtf .pages .ppt .pptx .md": ("a document", _AS_TABLE),
    ".gephi": ("a Gephi project", "Export the graph as GEXF."),
    ".dot .gv": ("a Graphviz drawing", "Convert it to GML or GraphML."),
}
_BY_START = (
    (rb"\A%PDF", "a PDF document", _AS_TABLE),
    (rb"\A(\x89PNG|\xff\xd8\xff|GIF8)", "a picture", _AS_TABLE),
    (rb"\ASQLite format", "an SQLite database", "Export its tables as CSV."),
    (
        rb"\A(PK\x03\x04|7z\xbc|Rar!|\xfd7zXZ|BZh|\x1f\x8b)|\A.{257}ustar",
        "an archive",
        "Unpack it, and load the folder.",
    ),
    (rb"\Aversion https://git-lfs", "a Git LFS pointer, not the file itself", "Run `git lfs pull`."),
    (rb"\A\W*(?:<\?xml.*?)?<rss.*(?i:jira)", "Jira's XML export", "Export the same search as CSV."),
    (rb"(?i)\A\W*<(!doctype html|html|table)", "a web page", _AS_TABLE),
    (rb"\A\W*<\?xml.*urn:schemas-microsoft-com:office:spreadsheet", "a spreadsheet in XML", _AS_TABLE),
    (rb"\A\W*<\?xml", "XML of a kind that is not known", ""),
    (
        rb'\A\W*[{\[].*"key" *: *"[A-Z][A-Z0-9_]*-\d+".*"fields"',
        "an answer of Jira's API",
        "Export the search as CSV.",
    ),
    (rb'\A\W*\[.*"iid" *:', "an answer of GitLab's API", "Export the issues as CSV."),
    (
        rb'\A\W*\[\s*\{(?=.*"number" *: *\d)(?=.*"(title|body|state|url)" *:)',
        "the output of `gh`, without people or dates",
        "Add url,state,author,assignees,createdAt,closedAt to its --json fields.",
    ),
    (
        rb'\A\W*\[\s*\{(?=.*"title" *:)(?=.*"(createdAt|headRefName|assignees)" *:)',
        "the output of `gh`, without the items' numbers",
        "Add number,url,state,author,assignees to its --json fields.",
    ),
    (rb'\A\W*\[.*"ts" *: *"\d+\.\d+"', "one day of a Slack export", "Load the export's whole folder or zip."),
    (rb'\A\W*\{.*"nodes" *:.*', "a graph in JSON", "Save it as GraphML, or its edges as CSV."),
    (rb'\A\W*(\[\s*)?\{\s*"', "JSON of a kind that is not known", "Save its records as JSON Lines or CSV."),
)


def unreadable(path: Path) -> str:
    named = (found for suffixes, found in _BY_SUFFIX.items() if suffix(path) in suffixes.split())
    what, advice = next(named, None) or _by_start(path) or ("", "")
    if not what:
        return f"{path.name} is not a table or a known export. {READ}"
    return " ".join(
        filter(None, (f"{path.name} is not a table or a known export: it seems to be {what}.", advice, READ))
    )


def disguised(path: Path) -> str | None:
    """For a file that is called a table but could not be read as one: a web page saved as .xls, say."""
    found = _by_start(path)
    if (
        not found
        or suffix(path) in (".jsonl", ".ndjson")
        or (found[0] == "an archive" and suffix(path) in WORKBOOKS)
    ):
        return None
    return unreadable(path)


def _by_start(path: Path) -> tuple[str, str] | None:
    with suppress(InputError):
        start = read_bytes(path, 2**14)
        return next(
            ((what, advice) for mark, what, advice in _BY_START if re.search(mark, start, re.DOTALL)), None
        )
    return None
