"""Shared fixtures. Every database test runs on the real server of `tests/servers.py`."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from unittest import mock

import neo4j
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings

from graphdb_app import Workspace
from graphdb_app.algorithms.neural import runtime
from graphdb_app.cli import main
from graphdb_app.cli.example import write_example

pytest_plugins = ["tests.servers"]
NEEDING_EXTRAS = {"neural": "torch_geometric", "cli/test_cluster.py": "distributed"}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# No test, nor any process that one starts, may reach the developer's own database.
for name in [name for name in os.environ if name.startswith("NEO4J_")]:
    del os.environ[name]
# The tests' servers live too briefly to earn back the time of Java's optimising compiler.
os.environ["GRAPHDB_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1"

# Without an optional extra, the tests that need it are left out.
collect_ignore = [path for path, needs in NEEDING_EXTRAS.items() if not find_spec(needs)]
if "neural" in collect_ignore:
    runtime.require = lambda: pytest.skip("needs the extra `neural`")


@pytest.fixture(scope="session")
def driver(address):
    auth = (address.username, address.password)
    with neo4j.GraphDatabase.driver(address.uri, auth=auth, notifications_min_severity="OFF") as driver:
        yield driver


@pytest.fixture(scope="session")
def cypher(driver):
    """Run a statement as another client would; the rows as dictionaries."""
    return lambda statement, **parameters: [
        row.data() for row in driver.execute_query(statement, parameters).records
    ]


@pytest.fixture(scope="session")
def wipe(cypher):
    def wipe():
        cypher("MATCH (n) WHERE NOT n:_GraphdbLock DETACH DELETE n")
        for index in cypher("SHOW VECTOR INDEXES YIELD name"):
            cypher(f"DROP INDEX `{index['name'].replace('`', '``')}`")

    return wipe


@pytest.fixture
def workspace(address, wipe, tmp_path):
    """An empty workspace on an empty database."""
    wipe()
    with Workspace(tmp_path, address=address) as workspace:
        yield workspace


@pytest.fixture
def load(workspace):
    """`load(people="id\\nada")` saves people.csv in the workspace and loads it."""

    def load(**files):
        for name, text in files.items():
            (workspace.folder / f"{name}.csv").write_text(text, encoding="utf-8")
        return workspace.load(*(workspace.folder / f"{name}.csv" for name in files))

    return load


@pytest.fixture(scope="module")
def company(address, wipe, tmp_path_factory):
    """The demo's company, loaded once for a module. Do not mix it with `workspace`, which empties the database."""
    wipe()
    folder = tmp_path_factory.mktemp("company")
    write_example(folder / "data")
    with Workspace(folder, address=address) as workspace:
        workspace.load(folder / "data")
        yield workspace


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """The output of `--format json`."""
        assert self.status == 0, self.err
        return pd.DataFrame(json.loads(self.out))


@pytest.fixture(scope="session")
def environment(address):
    """The variables that point the CLI at the test server."""
    return {"NEO4J_URI": address.uri, "NEO4J_USERNAME": address.username, "NEO4J_PASSWORD": address.password}


@pytest.fixture(scope="session")
def cli(environment):
    """`cli(workspace, "rank", "--top", 3)` runs the command line in this process."""

    def cli(workspace, *arguments, **variables):
        out, err = io.StringIO(), io.StringIO()
        argv = ["graphdb-app", "-C", str(workspace.folder), *map(str, arguments)]
        with (
            mock.patch.dict(os.environ, environment | variables),
            mock.patch.object(sys, "argv", argv),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as exit,
        ):
            main()
        return Outcome(exit.value.code, out.getvalue(), err.getvalue())

    return cli


@pytest.fixture
def spawn(environment):
    """Start the command line as a process of its own; any that is still running is killed afterwards."""
    processes = []

    def spawn(workspace, *arguments, **variables):
        command = [sys.executable, "-m", "graphdb_app", "-C", str(workspace.folder), *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "encoding": "utf-8"}
        processes.append(subprocess.Popen(command, env=os.environ | environment | variables, **pipes))
        return processes[-1]

    yield spawn
    for process in processes:
        process.kill()
        process.communicate()
