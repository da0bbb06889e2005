"""Seconds and peak memory of each reader, on a generated export of a usual size and of ten times that.

    python benchmarks/readers.py [READER ...] [--scale 0.1]

Each file is read in a process of its own, whose memory includes Python and pandas but not git.
Needs Linux or macOS, and a little over 1 GB in the temporary folder.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from email.utils import formatdate
from multiprocessing import get_context
from pathlib import Path

START = 1_600_000_000
PEOPLE = 500
chance = random.Random(0)


def someone() -> int:
    return chance.randrange(PEOPLE)


def moment(n: int, format: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    return time.strftime(format, time.gmtime(START + 600 * n))


def git(path: Path, size: int) -> None:
    subprocess.run(["git", "init", "-q", "--initial-branch=main", path], check=True)
    script = []
    for n in range(size):
        who, area = someone(), chance.randrange(30)
        message = (
            f"WORK-{n + 1} change something (#{n + 1})\n\nCo-authored-by: P <p{someone()}@example.com>\n"
        )
        script.append(
            f"commit refs/heads/main\ncommitter P {who} <p{who}@example.com> {START + 600 * n} +0000\n"
        )
        script.append(f"data {len(message)}\n{message}")
        for file in chance.sample(range(60), 3):
            script.append(f"M 644 inline src/area{area}/file{file}.py\ndata 9\n{n % 500:08}\n")
    subprocess.run(["git", "-C", path, "fast-import", "--quiet"], input="".join(script).encode(), check=True)


def slack(path: Path, size: int) -> None:
    path.mkdir()
    users = [
        {"id": f"U{n}", "profile": {"real_name": f"P {n}", "email": f"p{n}@example.com"}}
        for n in range(PEOPLE)
    ]
    channels = [
        {"id": f"C{n}", "name": f"c{n}", "members": [f"U{someone()}" for _ in range(30)]} for n in range(50)
    ]
    (path / "users.json").write_text(json.dumps(users))
    (path / "channels.json").write_text(json.dumps(channels))
    for file in range(size // 100):
        day = [
            {"type": "message", "user": f"U{someone()}", "ts": f"{START + n}.000100", "text": "word " * 30}
            | ({"thread_ts": f"{START + n - n % 4}.000100"} if n % 8 < 4 else {})
            | ({"text": f"<@U{someone()}> " + "word " * 30} if n % 3 == 0 else {})
            | ({"reactions": [{"name": "eyes", "users": [f"U{someone()}"]}]} if n % 5 == 0 else {})
            for n in range(100 * file, 100 * file + 100)
        ]
        (path / f"c{file % 50}").mkdir(exist_ok=True)
        (path / f"c{file % 50}" / moment(144 * (file // 50), "%Y-%m-%d.json")).write_text(json.dumps(day))


def mbox(path: Path, size: int) -> None:
    relayed = "Received: from a.example.com by b.example.com;\n\tMon, 6 May 2024 08:00:00 +0000\n" * 8
    body = ("word " * 15 + "\n") * 120  # which makes 10 kB a message
    with path.open("w") as file:
        for n in range(size):
            sender, *to = (f"P {who} <p{who}@example.com>" for who in (someone() for _ in range(4)))
            file.write(
                f"From x {moment(n, '%a %b %d %H:%M:%S %Y')}\n{relayed}From: {sender}\nTo: {', '.join(to)}\n"
                f"Date: {formatdate(START + 600 * n)}\nMessage-ID: <{n}@example.com>\n"
                f"In-Reply-To: <{n - n % 3 - 1}@example.com>\n\n{body}\n"
            )


def github(path: Path, size: int) -> None:
    def said(n: int) -> dict[str, object]:
        body = f"@p{someone()} see #{n // 2 + 1}. " + "word " * 40
        return {"author": {"login": f"p{someone()}"}, "body": body, "createdAt": moment(n)}

    items = [
        said(n)
        | {"number": n, "url": f"https://example.com/a/b/pull/{n}", "title": f"Change {n}", "state": "OPEN"}
        | {"labels": [{"name": f"label{n % 40}"}], "comments": [said(n), said(n)]}
        | {"reviews": [{"author": {"login": f"p{someone()}"}, "submittedAt": moment(n)}]}
        for n in range(1, size + 1)
    ]
    path.write_text(json.dumps(items))


def msproject(path: Path, size: int) -> None:
    tasks = "".join(
        f"<Task><UID>{n}</UID><Name>Task {n}</Name><OutlineLevel>{1 + (n % 10 != 1)}</OutlineLevel>"
        f"<Start>{moment(n)}</Start><Finish>{moment(n + 9)}</Finish><Duration>PT8H0M0S</Duration>"
        f"<PredecessorLink><PredecessorUID>{n // 2}</PredecessorUID><Type>1</Type></PredecessorLink></Task>"
        for n in range(1, size + 1)
    )
    people = "".join(f"<Resource><UID>{n}</UID><Name>P {n}</Name></Resource>" for n in range(PEOPLE))
    work = "".join(
        f"<Assignment><TaskUID>{n}</TaskUID><ResourceUID>{someone()}</ResourceUID></Assignment>"
        for n in range(size)
    )
    path.write_text(
        f'<Project xmlns="http://schemas.microsoft.com/project"><Tasks>{tasks}</Tasks>'
        f"<Resources>{people}</Resources><Assignments>{work}</Assignments></Project>"
    )


def table(path: Path, header: str, row: Callable[[int], list[object]], size: int) -> None:
    with path.open("w", newline="") as file:
        file.write(header + "\n")
        csv.writer(file).writerows(map(row, range(1, size + 1)))


def jira(path: Path, size: int) -> None:
    def row(n: int) -> list[object]:
        when = moment(n, "%d/%b/%y %I:%M %p")
        people = [cell for who in (someone() for _ in range(4)) for cell in (f"P {who}", f"{who:024x}")]
        comments = [
            f"{when};{someone():024x};[~accountid:{someone():024x}] " + "word " * 30 for _ in range(2)
        ]
        about = [f"Issue {n}", f"WORK-{n}", n, "Open", when, when, f"label{n % 40}", f"WORK-{n // 2 + 1}"]
        return [*about, *people, *comments, "word " * 60, *[""] * 50]

    parts = "".join(f"{part},{part} Id," for part in ("Assignee", "Reporter", "Watchers", "Watchers"))
    header = f"Summary,Issue key,Issue id,Status,Created,Updated,Labels,Inward issue link (Blocks),{parts}"
    table(path, header + "Comment,Comment,Description" + ",Custom field (Unused)" * 50, row, size)


def asana(path: Path, size: int) -> None:
    def row(n: int) -> list[object]:
        about = [10**15 + n, moment(n, "%Y-%m-%d"), "", f"Task {n}, again" if n % 2 else "Review"]
        return [*about, f"p{someone()}@example.com", "Work", f"Task {n - 1}, again", "Review"]

    header = (
        "Task ID,Created At,Completed At,Name,Assignee Email,Projects,Parent task,Blocked By (Dependencies)"
    )
    table(path, header, row, size)


def trello(path: Path, size: int) -> None:
    ids = [f"{START + n:08x}{n:016x}" for n in range(size)]
    board = {
        "name": "Work",
        "members": [{"id": f"m{n}", "fullName": f"P {n}", "username": f"p{n}"} for n in range(PEOPLE)],
        "lists": [{"id": "0", "name": "To Do"}, {"id": "1", "name": "Done"}],
        "cards": [
            {
                "id": id,
                "name": f"Card {n}",
                "idList": str(n % 2),
                "idMembers": [f"m{someone()}"],
                "desc": "word " * 60,
            }
            for n, id in enumerate(ids)
        ],
    }
    path.write_text(json.dumps(board))


def calendar(path: Path, size: int) -> None:
    """One event in twenty is a series of twenty."""
    lines = ["BEGIN:VCALENDAR"]
    for n in range(size):
        lines += ["BEGIN:VEVENT", f"UID:{n}", f"DTSTART:{moment(n, '%Y%m%dT%H%M%SZ')}", "SUMMARY:Meeting"]
        lines += [f"ATTENDEE;CN=P:mailto:p{someone()}@example.com" for _ in range(4)]
        lines += ["RRULE:FREQ=WEEKLY;COUNT=20"] * (n % 20 == 0) + ["END:VEVENT"]
    path.write_text("\r\n".join([*lines, "END:VCALENDAR"]))


def tie(size: int) -> list[int]:
    return [chance.randrange(size // 10), chance.randrange(size // 10), chance.randrange(1, 9)]


def gexf(path: Path, size: int) -> None:
    nodes = "".join(f'<node id="{n}" label="P {n}"/>' for n in range(size // 10))
    edges = "".join('<edge source="{}" target="{}" weight="{}"/>'.format(*tie(size)) for _ in range(size))
    path.write_text(f"<gexf><graph><nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>")


def graphml(path: Path, size: int) -> None:
    nodes = "".join(f'<node id="{n}"/>' for n in range(size // 10))
    edge = '<edge source="{}" target="{}"><data key="w">{}</data></edge>'
    edges = "".join(edge.format(*tie(size)) for _ in range(size))
    path.write_text(
        f'<graphml><key id="w" for="edge" attr.name="weight"/><graph>{nodes}{edges}</graph></graphml>'
    )


def gml(path: Path, size: int) -> None:
    nodes = "".join(f'node [ id {n} label "P {n}" ]\n' for n in range(size // 10))
    edges = "".join("edge [ source {} target {} weight {} ]\n".format(*tie(size)) for _ in range(size))
    path.write_text(f"graph [\n{nodes}{edges}]\n")


def pajek(path: Path, size: int) -> None:
    arcs = "".join(f"{a + 1} {b + 1} {weight}\n" for a, b, weight in (tie(size) for _ in range(size)))
    path.write_text(f"*Vertices {size // 10}\n*Arcs\n{arcs}")


def gephi(path: Path, size: int) -> None:
    table(path, "Source,Target,Weight,Type", lambda n: [*tie(size), "Directed"], size)


def neo4j_admin(path: Path, size: int) -> None:
    table(path.with_name("nodes.csv"), ":ID,:LABEL", lambda n: [n - 1, "Person"], size // 10)
    table(path, ":START_ID,:END_ID,weight:int,:TYPE", lambda n: [*tie(size), "KNOWS"], size)


def edgelist(path: Path, size: int) -> None:
    path.write_text("# generated\n" + "".join("{} {} {}\n".format(*tie(size)) for _ in range(size)))


USUAL = {
    "git": (git, "repository", 4_000, "commits"),
    "slack": (slack, "export", 100_000, "messages"),
    "mbox": (mbox, "mail.mbox", 10_000, "messages"),
    "github": (github, "prs.json", 5_000, "items"),
    "msproject": (msproject, "plan.xml", 2_000, "tasks"),
    "jira": (jira, "Jira.csv", 10_000, "issues"),
    "asana": (asana, "Work.csv", 2_000, "tasks"),
    "trello": (trello, "board.json", 2_000, "cards"),
    "calendar": (calendar, "me.ics", 2_000, "events"),
    "gexf": (gexf, "graph.gexf", 50_000, "edges"),
    "graphml": (graphml, "graph.graphml", 50_000, "edges"),
    "gml": (gml, "graph.gml", 20_000, "edges"),
    "pajek": (pajek, "graph.net", 20_000, "edges"),
    "gephi": (gephi, "edges.csv", 100_000, "edges"),
    "neo4j-admin": (neo4j_admin, "knows.csv", 100_000, "edges"),
    "edgelist": (edgelist, "graph.txt", 100_000, "edges"),
}


def measure(reader: str, path: Path) -> str:
    from graphdb_app.sources.options import SourceOptions
    from graphdb_app.sources.systems import EXPORTS

    assert EXPORTS[reader].recognises(path)
    started = time.perf_counter()
    events = len(EXPORTS[reader].read(path, SourceOptions()).tables.edges)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{events:,} | {seconds:.1f} | {peak:,.0f}"


def alone(function: Callable[..., object], *arguments: object) -> object:
    """In a fresh process. A child inherits its parent's peak, so the parent must stay small too."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "readers", nargs="*", metavar="READER", help=f"any of {', '.join(USUAL)}; all by default"
    )
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    arguments = parser.parse_args()
    if unknown := set(arguments.readers) - set(USUAL):
        parser.error(f"no such reader: {', '.join(unknown)}")
    print("| Reader | Size | MB on disk | Events | Seconds | Peak MB |\n|---|--:|--:|--:|--:|--:|")
    for reader in arguments.readers or USUAL:
        generate, name, usual, unit = USUAL[reader]
        for size in (round(usual * arguments.scale * times) for times in (1, 10)):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name)
                alone(generate, path, size)
                stored = sum(each.stat().st_size for each in Path(folder).rglob("*") if each.is_file())
                figures = alone(measure, reader, path)
                print(f"| {reader} | {size:,} {unit} | {stored / 1e6:,.0f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
