"""From a git repository to the table of who knows what, beside truckfactor and git-fame.

    python benchmarks/repositories.py CLONE [--rivals VENV/bin] [--limit SECONDS]
    python benchmarks/repositories.py --generated COMMITS

Ours is `load` and `ownership` in an empty workspace, so it includes the server's first start. Then ten more commits
arrive. The rivals need an environment of their own: `pip install truckfactor git-fame`. CLONE is not changed.
"""

import argparse
import os
import random
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from commands import timed

from graphdb_app import Workspace

NEW_COMMITS = 10
START, YEARS = 1_300_000_000, 15


def git(path: Path, *arguments: str, given: bytes = b"") -> None:
    subprocess.run(["git", "-C", path, *arguments], input=given, check=True, capture_output=True)


def generated(size: int) -> Iterator[str]:
    """In numpy's proportions: a person for 20 commits, a file for about 10, and a merge for every three others."""
    chance = random.Random(0)
    people, folders = max(size // 20, 2), max(size // 160, 2)
    for n in range(1, size + 1):
        who = int(people * (n / size + chance.paretovariate(1) / 500)) % people
        message = f"Change something (#{n})\n"
        when = START + n * YEARS * 365 * 86_400 // size
        yield f"commit refs/heads/main\nmark :{n}\ncommitter Person{who} Example <p{who}@example.com> {when} +0000\n"
        yield f"data {len(message)}\n{message}"
        if n % 4 == 0:
            yield f"merge :{n - 2}\n"
            continue
        folder = (who * 7 + chance.randrange(5)) % folders
        for file in chance.sample(range(20), chance.randint(1, 4)):
            yield f"M 644 inline src/part{folder // 25}/unit{folder % 25}/file{file}.py\ndata 9\n{n % 500:08}\n"


def ours(clone: Path, folder: Path, limit: float) -> None:
    workspace = Workspace(folder, environment={})
    try:
        for when in ("from nothing", f"after {NEW_COMMITS} commits"):
            steps = [
                timed(workspace, line, limit) for line in (f"load {shlex.quote(str(clone))}", "ownership")
            ]
            if failed := [step.output for step in steps if step.failed]:
                raise SystemExit(failed[0])
            load, ownership = (step.seconds for step in steps)
            print(
                f"graphdb-app, {when}: {load + ownership:.1f} s (load {load:.1f}, ownership {ownership:.1f}), "
                f"{max(step.python for step in steps):.2f} GB of Python",
                flush=True,
            )
            for number in range(NEW_COMMITS):
                (clone / "new.txt").write_text(f"{when} {number}")
                git(clone, "add", "new.txt")
                git(clone, "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "-m", "New")
    finally:
        workspace.db_stop()


def rival(program: Path, clone: Path, limit: float) -> None:
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [program, clone], cwd=clone.parent, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            status = process.wait(limit)
            result = f"{time.perf_counter() - began:.1f} s" + f", and failed with {status}" * bool(status)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # with the git processes that it started
            result = f"over {limit:g} s"
    print(f"{program.name}: {result}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("clone", type=Path, nargs="?")
    source.add_argument("--generated", type=int, metavar="COMMITS")
    parser.add_argument("--rivals", type=Path, help="the folder with truckfactor and git-fame")
    parser.add_argument("--limit", type=float, default=600, help="seconds for each command")
    parser.add_argument("--only", choices=["graphdb-app", "truckfactor", "git-fame"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone, folder = Path(scratch, "repository"), Path(scratch, "workspace")
        folder.mkdir()
        if given.clone:
            git(folder, "clone", "--shared", str(given.clone.resolve()), str(clone))
        else:
            git(folder, "init", "--initial-branch=main", str(clone))
            git(clone, "fast-import", given="".join(generated(given.generated)).encode())
            git(clone, "reset", "--hard")
        for name in ("truckfactor", "git-fame") if given.rivals else ():
            if given.only in (None, name):
                rival(given.rivals.resolve() / name, clone, given.limit)
        if given.only in (None, "graphdb-app"):
            ours(clone, folder, given.limit)


if __name__ == "__main__":
    main()
