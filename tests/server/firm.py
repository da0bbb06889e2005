"""A small firm in which everything that a user could have typed holds the mark `zq`, and a server on it."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pandas as pd
import requests

MARKUP = '<img src=x onerror="window.hit=1"></script>zq & co'
NAMES = {0: "Zoë O’Zqbrien", 1: MARKUP, 2: "=zq(1+1)"}
OWNER, READER = "the-owner's-token", "the-reader's-token"


def write_firm(folder):
    """Teams of 6, 6 and 2. Person 0 alone knows zqsrc/radio/, and only two people work on the second project."""

    def ago(days):
        return f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%dT12:00:00Z}"

    ids = [f"zq-p{at:02}" for at in range(14)]
    people = [
        (
            id,
            NAMES.get(at, f"Zqfirst{at} Zqlast{at}"),
            f"zq{at}@example.com",
            f"Crewzq {at // 6}",
            f"zqskill{at % 3}",
        )
        for at, id in enumerate(ids)
    ]
    mail = [
        (id, ids[other], "zq_mailed", ago(3 + (at * 7 + other * 11) % 150))
        for at, id in enumerate(ids)
        for other in {(at + 1) % 14, at // 6 * 6, (at + 2) % 6} - {at}
    ]
    tasks = [
        (
            f"zq-t{at}",
            f"Zqchore {at} of zqtopic{at % 2}",
            "Ventzq 0" if at < 36 else "Ventzq 1",
            "" if at == 35 else ids[at % 8 if at < 36 else 12 + at % 2],
            "open" if at in (34, 35) else "done",
            ago(160 - 4 * at),
            f"zqskill{at % 3}",
            f"zqsrc/radio/zq{at % 3}.py" if at % 8 == 0 else f"zqsrc/core/zq{at % 5}.py",
        )
        for at in range(40)
    ]
    folder.mkdir()
    for name, rows, columns in [
        ("people", people, "id name email team skills"),
        ("mail", mail, "source target type time"),
        ("tasks", tasks, "id title project assignee status created skills files"),
    ]:
        pd.DataFrame(rows, columns=columns.split()).to_csv(folder / f"zq-{name}.csv", index=False)
    return folder


@dataclass
class Served:
    process: subprocess.Popen
    address: str
    links: list[str]
    """The owner's and the reader's."""

    def get(self, path, token=OWNER, **more):
        return self.send("GET", path, token, **more)

    def ask(self, question, token=OWNER, **options):
        return self.send("POST", f"api/{question}", token, json=options)

    def rows(self, question, **options):
        reply = self.ask(question, **options)
        assert reply.status_code == 200, reply.text
        return reply.json()["rows"]

    def send(self, method, path, token=OWNER, headers=(), **more):
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **dict(headers)}
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.request(
                method, self.address + path, headers=headers, allow_redirects=False, timeout=120, **more
            )


@contextmanager
def serving(folder, environment, *options):
    """`serve` as a user starts it. It must stop cleanly, and never print a traceback or a token that it was given."""
    command = [
        sys.executable,
        "-m",
        "graphdb_app",
        "-C",
        str(folder),
        "serve",
        "--port",
        "0",
        "--workers",
        "2",
    ]
    environment = {**environment, "GRAPHDB_TOKEN": OWNER, "GRAPHDB_READ_TOKEN": READER}
    with (folder / "log.txt").open("w+") as log:
        process = subprocess.Popen(
            [*command, *options], env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        )
        try:
            links = re.findall(r"http\S+", process.stdout.readline() + process.stdout.readline())
            assert links, (folder / "log.txt").read_text()
            yield Served(process, links[0].partition("?")[0], links)
        finally:
            process.send_signal(signal.SIGTERM)
            process.communicate(timeout=60)
    said = (folder / "log.txt").read_text() + "".join(links)
    assert process.returncode == 0 and not re.search(f"Traceback|{OWNER}|{READER}", said), said
