"""Random sequences of everything that changes a database: each kept answer equals one from an empty cache.

GRAPHDB_TEST_SEQUENCES runs more of them.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import neo4j
import pandas as pd
import psutil
import pytest

from graphdb_app import GraphdbError, InputError, Workspace

PEOPLE = [f"p{n}" for n in range(24)]
QUESTIONS = {
    "rank": {"start": "p0"},
    "links": {"person": "p0"},
    "what_if": {"leaves": "p0"},
    "team": {"join": "harbour"},
    "experts": {"text": "cranes"},
    "reviewers": {"files": ["dock/1.py"], "project": "harbour"},
    "stakeholders": {},
}


class Changes:
    """p0 is asked about, so nothing removes them."""

    def __init__(self, workspace, chance):
        self.workspace, self.chance, self.loaded = workspace, chance, []

    def someone(self):
        return self.chance.choice(
            self.workspace.graph().nodes.query("label == 'Person' and id != 'p0'")["id"].tolist()
        )

    def date(self):
        return f"2024-0{self.chance.randint(1, 6)}-{self.chance.randint(10, 28)}"

    def mail_file(self):
        rows = [",".join([*self.chance.sample(PEOPLE, 2), self.date()]) for _ in range(15)]
        file = self.workspace.folder / f"mail{self.chance.getrandbits(32)}.csv"
        file.write_text("\n".join(["source,target,time", *rows, ""]))
        return file

    def start(self):
        rows = [
            f"t{n},Mend it,{project},{who},{reviewer},done,{self.date()},{skill},dock/{n % 3}.py"
            for n in range(40)
            for project, skill in [self.chance.choice([("harbour", "cranes"), ("ferry", "hulls")])]
            for who, reviewer in [self.chance.sample(PEOPLE[:6] if project == "harbour" else PEOPLE, 2)]
        ]
        header = "id,title,project,assignee,reviewers,status,created,skills,files"
        (self.workspace.folder / "tasks.csv").write_text("\n".join([header, *rows, ""]))
        self.workspace.load(self.workspace.folder / "tasks.csv", self.mail_file())
        self.load()
        self.workspace.db_backup(self.workspace.folder / "backup.zip")

    def load(self):
        self.workspace.load(file := self.mail_file())
        self.loaded.append(file)

    def outside_write(self):
        address = self.workspace.server.address
        edit = self.chance.choice(
            [
                "MATCH (a:Person {id: 'p0'}), (b:Person {id: $id}) CREATE (a)-[:MET {weight: 5}]->(b)",
                "MATCH (a:Person {id: $id}) SET a.name = 'Renamed ' + a.id",
                "MATCH (:Person {id: $id})-[r:ASSIGNED_TO]->() DELETE r",
            ]
        )
        with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
            driver.execute_query(edit, id=self.someone())

    def correct_roster(self):
        self.workspace.people_mark(self.someone(), self.chance.choice(["left", "present"]))

    def store(self):
        self.workspace.rank(write=True)

    def sync(self):
        self.workspace.sync()

    def forget(self):
        self.workspace.forget(self.someone())

    def unload(self):
        with suppress(InputError):  # a restore has taken it away
            self.workspace.unload(self.chance.choice(self.loaded).name)

    def restore(self):
        self.workspace.db_restore(self.workspace.folder / "backup.zip", replace=True)

    def kill_command(self):
        command = [sys.executable, "-m", "graphdb_app", "-C", self.workspace.folder]
        arguments = self.chance.choice([["load", self.mail_file()], ["sync"]])
        with subprocess.Popen([*command, *arguments], stdout=subprocess.DEVNULL) as process:
            time.sleep(self.chance.uniform(0.7, 2))
            process.kill()
        self.workspace.load(self.mail_file())  # which finishes a load that was cut short

    def kill_server(self):
        (server := psutil.Process(self.workspace.server.pid)).kill()
        server.wait()
        self.workspace.db_start()


def answers(workspace):
    found = {}
    for question, options in QUESTIONS.items():
        try:
            found[question] = getattr(workspace, question)(**options)
        except GraphdbError as error:
            found[question] = pd.DataFrame({"error": [str(error)]})
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPHDB_TEST_SEQUENCES", 1))))
def test_every_kept_answer_equals_an_uncached_one(tmp_path, seed):
    chance, folder = random.Random(seed), tmp_path / "workspace"
    folder.mkdir()
    steps = ["forget", "unload", "restore", "kill_command", "kill_server", "sync"]
    steps += ["load", "outside_write", "correct_roster", "store"] * 2
    chance.shuffle(steps)
    with Workspace(folder) as running, Workspace(folder) as changing:
        try:
            (changes := Changes(changing, chance)).start()
            assert not [rows["error"][0] for rows in answers(running).values() if "error" in rows]
            for number, step in enumerate(steps):
                getattr(changes, step)()
                with Workspace(folder) as command:
                    kept = [answers(each) for each in chance.sample([running, command], 2)]
                # Learned weights outlive a small change by design, so both sides have the same.
                empty = tmp_path / f"empty{number}"
                with suppress(FileNotFoundError):
                    shutil.copytree(running.files.models, empty / ".graphdb" / "models")
                with Workspace(empty, address=running.server.address) as uncached:
                    for question, right in answers(uncached).items():
                        for found in kept:
                            pd.testing.assert_frame_equal(
                                found[question], right, obj=f"{question} after {step}"
                            )
        finally:
            running.db_stop()
