"""Killing the application or Neo4j in the middle of a sync. The tests do it a few times.

As a soak:  python -m tests.sync.faults 100
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import pandas as pd
import psutil

from graphdb_app import Workspace
from graphdb_app.cli.example import write_example

CONFIG = """
own_server = true
[[source]]
path = "data"
accumulate = false
[[analysis]]
run = "rank"
[[analysis]]
run = "embed"
dim = 16
[[analysis]]
run = "links"
method = "adamic-adar"
"""
# Vectors are turned to match the last run's, so only their lengths can be compared.
NODES = """
MATCH (n) WHERE n._hash IS NOT NULL
RETURN labels(n)[0] AS label, n.id AS id, n._hash AS hash, round(n.pagerank, 10) AS pagerank,
       reduce(sum = 0, x IN n.embedding | sum + x * x) AS length ORDER BY label, id
"""
TIES = """
MATCH (a)-[r]->(b)
RETURN a.id AS source, type(r) AS type, b.id AS target, r.weight AS weight, r.times AS times, r.rank AS rank
ORDER BY source, type, target
"""


@cache
def company(seed):
    """The first months of a generated company, by file name."""
    with tempfile.TemporaryDirectory() as folder:
        write_example(Path(folder), seed)
        lines = {"people.csv": None, "tasks.csv": 300, "interactions.csv": 2_000}
        return {
            name: "".join(Path(folder, name).read_text().splitlines(True)[:most])
            for name, most in lines.items()
        }


class Trial:
    """A workspace whose files go back and forth between two companies, and how each should end up."""

    def __init__(self, folder):
        (folder / "data").mkdir(parents=True)
        (folder / "graphdb.toml").write_text(CONFIG)
        self.workspace, self.turn, self.expected = Workspace(folder), 0, []
        for _ in range(2):
            self._next_files()
            began = time.monotonic()
            self.workspace.sync()
            self.seconds = time.monotonic() - began
            self.expected.append(self._content())

    def disturb(self, victim, chance):
        """Kill -9 at a random moment after the sync has the lock; whether it was still running then."""
        expected, earlier = self.expected[self.turn % 2], self.expected[1 - self.turn % 2]
        self._next_files()
        last_run = self.workspace.runs(top=1)["id"][0]
        command = [sys.executable, "-m", "graphdb_app", "-C", str(self.workspace.folder), "sync"]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            while process.poll() is None and self.workspace.runs(top=1)["id"][0] == last_run:
                time.sleep(0.05)
            time.sleep(chance.uniform(0, self.seconds))
            hit = process.poll() is None
            if hit:
                psutil.Process(process.pid if victim == "application" else self.workspace.server.pid).kill()
            else:
                self.seconds *= 0.7  # the server has warmed up since the sync was timed
            said = process.communicate()[1]
        assert "Traceback" not in said, said
        assert victim == "application" or process.returncode == 0, said  # it restarts its server and goes on

        runs = self.workspace.runs(top=0)
        if "writing" not in runs["state"][runs["current"]].tolist():  # no silent mix of two runs
            scores = self._content()[0].set_index(["label", "id"])["pagerank"].dropna()
            wholes = [
                each[0].set_index(["label", "id"])["pagerank"].reindex(scores.index)
                for each in (expected, earlier)
            ]
            assert any(scores.equals(whole) for whole in wholes)
        self.workspace.sync()
        for found, wanted in zip(self._content(), expected, strict=True):
            pd.testing.assert_frame_equal(found, wanted, rtol=1e-4)
        assert "problem" not in self.workspace.status(check=True)["section"].tolist()
        return hit

    def _next_files(self):
        for name, text in company(self.turn % 2).items():
            (self.workspace.folder / "data" / name).write_text(text)
        self.turn += 1

    def _content(self):
        return self.workspace.query(NODES), self.workspace.query(TIES)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        trial, chance, hits = Trial(Path(folder)), random.Random(os.environ.get("SEED", "0")), 0
        try:
            while hits < int(sys.argv[1]):
                victim = "server" if hits % 5 == 4 else "application"
                if not trial.disturb(victim, chance):
                    continue
                hits += 1
                print(
                    f"{hits} kills, the last of the {victim}: each next sync ended as an undisturbed one",
                    flush=True,
                )
        finally:
            trial.workspace.db_stop()
