"""`serve` on a workspace that is already synced: the first page, ten clients at once, memory, and a sync beside them.

python benchmarks/serving.py WORKSPACE
python benchmarks/serving.py WORKSPACE --only sync

Each client asks its next question as soon as it has the last answer, about a person, project or skill drawn at random.
With `--change`, one more tie is loaded before the sync, and stays in the workspace.
"""

import argparse
import http.client
import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil

from graphdb_app import Workspace

CLIENTS = 10
Question = tuple[str, dict[str, object]]


@dataclass
class Server:
    process: psutil.Popen
    link: str

    def connect(self) -> Callable[..., tuple[int, bytes]]:
        link = urlsplit(self.link)
        connection = http.client.HTTPConnection(link.netloc)
        headers = {"Authorization": f"Bearer {link.query.removeprefix('token=')}"}

        def send(path: str, body: object = None) -> tuple[int, bytes]:
            connection.request(
                "GET" if body is None else "POST",
                path,
                json.dumps(body) if body is not None else None,
                headers,
            )
            reply = connection.getresponse()
            return reply.status, reply.read()

        return send

    def megabytes(self) -> float:
        """Of the server and its workers. Pages that they share count once."""
        family = [self.process, *(each for each in self.process.children() if "python" in each.name())]
        return sum(each.memory_full_info().pss for each in family) / 1e6


@contextmanager
def serving(folder: Path, *options: str) -> Iterator[Server]:
    command = [
        sys.executable,
        "-m",
        "graphdb_app",
        "-C",
        str(folder),
        "serve",
        "--port",
        "0",
        "--no-schedule",
    ]
    process = psutil.Popen([*command, *options], stdout=subprocess.PIPE, text=True)
    try:
        yield Server(process, re.findall(r"http\S+", process.stdout.readline())[0])
    finally:
        process.terminate()
        process.wait()


def questions(workspace: Workspace) -> Callable[[int], Question]:
    roster = workspace.people_list()
    people = roster["id"][roster["status"] == "present"].tolist()
    projects, skills = (
        workspace.query(f"MATCH (n:{label}) RETURN n.id AS id ORDER BY id")["id"].tolist()
        for label in ("Project", "Skill")
    )
    kinds = [
        ("links", "person", people),
        ("rank", "start", people),
        ("what-if", "leaves", people),
        ("team", "join", projects),
        ("stakeholders", "project", projects),
        ("experts", "text", skills),
        ("search", "text", people),
    ]
    kinds = [each for each in kinds if each[2]]

    def question(number: int) -> Question:
        name, option, subjects = kinds[number % len(kinds)]
        return name, {option: random.Random(number).choice(subjects)}

    return question


def crowd(
    server: Server,
    question: Callable[[int], Question],
    goes_on: Callable[[int], bool],
    clients: int = CLIENTS,
) -> pd.DataFrame:
    """A row for each request."""
    numbers = count()

    def client(_: int) -> list[tuple[str, int, float]]:
        send, done = server.connect(), []
        while goes_on(number := next(numbers)):
            (name, options), began = question(number), time.perf_counter()
            done.append((name, send(f"/api/{name}", options)[0], 1000 * (time.perf_counter() - began)))
        return done

    with ThreadPoolExecutor(clients) as pool:
        rows = [row for rows in pool.map(client, range(clients)) for row in rows]
    return pd.DataFrame(rows, columns=["question", "status", "ms"])


def summary(rows: pd.DataFrame) -> str:
    times, statuses = rows["ms"], dict(Counter(rows["status"]))
    median, most, longest = times.quantile([0.5, 0.95, 1])
    return f"median {median:.0f} ms, 95% {most:.0f} ms, longest {longest:.0f} ms; statuses {statuses}"


def for_seconds(seconds: float) -> Callable[[int], bool]:
    end = time.monotonic() + seconds
    return lambda number: time.monotonic() < end


def wait_for_page(server: Server) -> None:
    from graphdb_app.report.html import SECTIONS

    began = time.perf_counter()
    for name in SECTIONS:
        while (status := server.connect()(f"/page/section/{name}")[0]) == 202:
            pass
        print(
            f"Section {name}: status {status}, {time.perf_counter() - began:.1f} s after the start.",
            flush=True,
        )


def first_page(server: Server) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            tab = browser.new_page()  # with an empty cache
            tab.goto(server.link, wait_until="commit")
            tab.wait_for_selector("#findings:not([data-later])")
            painted = "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
            print(
                f"First page, with its findings: painted after {tab.wait_for_function(painted).json_value():.0f} ms."
            )
            tab.close()


def memory(server: Server, question: Callable[[int], Question], requests: int) -> None:
    print(f"Memory: {server.megabytes():.0f} MB at first.")
    for part in range(5):
        skipped = part * requests // 5
        rows = crowd(
            server,
            lambda number, skipped=skipped: question(skipped + number),
            lambda number: number < requests // 5,
        )
        print(
            f"  {server.megabytes():.0f} MB after {skipped + len(rows):,} requests; {summary(rows)}",
            flush=True,
        )


def beside_sync(
    server: Server, question: Callable[[int], Question], workspace: Workspace, change: bool
) -> None:
    program, more = (
        [sys.executable, "-m", "graphdb_app", "-q", "-C", str(workspace.folder)],
        workspace.folder / "one-more.csv",
    )
    commands = [["load", str(more)], ["sync"]] if change else [["sync"]]
    if change:
        one, other = (question(number)[1].popitem()[1] for number in (0, 1))
        pd.DataFrame({"source": [one], "target": [other], "type": [f"TIE_{os.getpid()}"]}).to_csv(
            more, index=False
        )
    began, ended = time.perf_counter(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(crowd, server, question, lambda number: not ended.is_set())
        try:
            for command in commands:
                subprocess.run([*program, *command], check=True, stdout=subprocess.DEVNULL)
        finally:
            ended.set()
    print(f"Beside a sync of {time.perf_counter() - began:.0f} s: {summary(asking.result())}")


def clients(server: Server, question: Callable[[int], Question], seconds: float) -> None:
    alone = crowd(server, lambda number: question(number + 1000), lambda number: number < 70, clients=1)
    print(f"One client: {summary(alone)}\n  {alone.groupby('question')['ms'].median().round().to_dict()}")
    together = crowd(server, lambda number: question(number + 2000), for_seconds(seconds))
    print(f"Ten clients, {len(together):,} questions: {summary(together)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--only", action="append", choices=["page", "clients", "memory", "sync"])
    parser.add_argument("--seconds", type=float, default=20, help="for which the ten clients ask")
    parser.add_argument("--requests", type=int, default=10_000, help="over which memory is watched")
    parser.add_argument(
        "--change", action="store_true", help="load one more tie, which stays, before the sync"
    )
    parser.add_argument("--workers", default="3")
    given = parser.parse_args()
    parts = given.only or ["page", "clients", "memory", "sync"]
    with Workspace(given.workspace) as workspace:
        question = questions(workspace)
        with serving(workspace.folder, "--workers", given.workers) as server:
            wait_for_page(server)
            if "page" in parts:
                first_page(server)
            print(f"The first 70 questions: {summary(crowd(server, question, lambda number: number < 70))}")
            if "clients" in parts:
                clients(server, question, given.seconds)
            if "memory" in parts:
                memory(server, question, given.requests)
            if "sync" in parts:
                beside_sync(server, question, workspace, given.change)


if __name__ == "__main__":
    main()
