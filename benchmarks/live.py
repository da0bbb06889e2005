"""What a sync with nothing new asks of each service, and what a large first load takes.

    python -m benchmarks.live [--issues 100000] [--service jira|github] [--dry-run]

The services are the tests' own, on loopback, so the time has no network and no rate limit in it. An issue has two
labels, an assignee and three comments, each with 500 characters of text. `--dry-run` leaves Neo4j out.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from graphdb_app import Workspace
from tests.exports.repositories import ADA, commit, repository
from tests.live.copies import Copy
from tests.live.services import GitHub, GitLab, Jira

TEXT, PEOPLE, LABELS = "word " * 100, 2_000, 200


def fill(service: GitHub | GitLab | Jira, issues: int) -> None:
    chance = random.Random(0)
    for number in range(1, issues + 1):
        author, assignee, *writers = (f"user{chance.randrange(PEOPLE)}" for _ in range(5))
        labels, user = [f"label{chance.randrange(LABELS)}" for _ in range(2)], service.user
        if isinstance(service, Jira):
            body = f"{TEXT} [~accountid:7:{author}]"
            comments = [
                {"id": each, "author": user(each), "body": body, "created": service.tick()}
                for each in writers
            ]
            people = {"reporter": user(author), "assignee": user(assignee)}
            service.add(number, description=TEXT, labels=labels, comments=comments, **people)
        elif isinstance(service, GitHub):
            comments = [service.said(each, f"{TEXT} @{author}") for each in writers]
            people = {"author": user(author), "assignees": [user(assignee)]}
            service.add(
                number, body=TEXT, labels=[{"name": each} for each in labels], comments=comments, **people
            )
        else:
            service.add(number, description=TEXT, labels=labels, author=user(author))
        service.clock -= 1_800 * isinstance(service, Jira | GitHub)  # so that all are in the past


def requests_for_nothing(scratch: Path) -> None:
    served = scratch / "served"
    for name, service, path in [
        ("GitHub repository", GitHub(served), None),
        ("GitHub organisation of one repository", GitHub(served), "acme"),
        ("GitLab project", GitLab(served), None),
        ("Jira Cloud project", Jira(), None),
        ("Jira Data Center project", Jira(cloud=False), None),
    ]:
        with service:
            fill(service, 250)
            copy = Copy(scratch / name, service, path and f"{service.url}/{path}")
            assert copy.fetch() == copy.fetch() == ""
            print(f"{name}: {len(service.requests)} API requests when nothing is new")


def first_load(scratch: Path, name: str, issues: int, dry_run: bool) -> None:
    (folder := scratch / "large").mkdir()
    (folder / "graphdb.toml").write_text("own_server = true\n")
    with GitHub(scratch / "served") if name == "github" else Jira(page=100) as service:
        # Started first, or its peak would count the issues that this process holds when it forks.
        command = [sys.executable, "-m", "graphdb_app", "-C", folder, "--quiet", "load", service.address]
        load = subprocess.Popen(
            ["sh", "-c", 'read go && exec "$@"', "sh", *command, *["--dry-run"] * dry_run],
            env=os.environ | service.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
        )
        fill(service, issues)
        began = time.perf_counter()
        try:
            os.write(load.stdin.fileno(), b"\n")
            _, status, usage = os.wait4(load.pid, 0)
            seconds = time.perf_counter() - began
        finally:
            if not dry_run:
                Workspace(folder).db_stop()
        assert status == 0
        peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
        print(
            f"{issues:,} issues from {name}: {len(service.requests):,} requests, {seconds:.0f} s, peak {peak:.2f} GB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--issues", type=int, default=100_000)
    parser.add_argument("--service", choices=["jira", "github"], default="jira")
    parser.add_argument("--dry-run", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        repository(Path(scratch, "served/acme/api"), commit(ADA, "One", "a.py"))
        requests_for_nothing(Path(scratch))
        first_load(Path(scratch), arguments.service, arguments.issues, arguments.dry_run)


if __name__ == "__main__":
    main()
