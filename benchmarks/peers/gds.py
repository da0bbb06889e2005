"""A workspace whose own Neo4j has OpenGDS, the GPL build of Graph Data Science. Fetching it needs Maven."""

import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
from scipy import sparse

from graphdb_app import Workspace
from graphdb_app.algorithms.links.pairs import ties
from graphdb_app.graph.core import Graph
from graphdb_app.store.local import LocalServer, Release
from graphdb_app.store.local.jars import LTS, cache_folder, library
from scripts.pin_jars import coordinates, resolve

VERSION = "2.13.9"
NAME = f"Neo4j GDS {VERSION}"
PARTS = ("proc", "opengds-extension", "open-write-services", "proc-sysinfo")
SERVICES = "META-INF/services/"
PROJECT = """UNWIND range(0, size($source) - 1) AS at
RETURN gds.graph.project('graph', $source[at], $target[at], {relationshipType: 'TIE'},
                         {undirectedRelationshipTypes: ['*']}).nodeCount"""


@contextmanager
def gds_workspace(folder: Path) -> Iterator[Workspace]:
    """Call the procedures with `workspace.query(..., write=True)`. The server is stopped afterwards."""
    with Workspace(folder, environment={}) as workspace:
        workspace.server = LocalServer(workspace.server.home, release())
        try:
            yield workspace
        finally:
            workspace.db_stop()


@contextmanager
def projected(graph: Graph) -> Iterator[Callable[..., pd.DataFrame]]:
    """A function that runs Cypher on a new server, whose GDS holds these ties as `graph`, nodes by position."""
    with tempfile.TemporaryDirectory() as folder, gds_workspace(Path(folder)) as workspace:

        def call(statement: str, **parameters: object) -> pd.DataFrame:
            return workspace.query(statement, parameters)

        source, target = sparse.triu(ties(graph)).nonzero()
        call(PROJECT, source=source.tolist(), target=target.tolist())
        yield call


def release() -> Release:
    """The application's Neo4j, with GDS both on the class path and among the plug-ins."""
    plugin = cache_folder() / f"opengds-{VERSION}" / "opengds.jar"
    if not plugin.exists():
        _build(plugin)
    settings = {
        "server.directories.plugins": plugin.parent.as_posix(),
        "dbms.security.procedures.unrestricted": "gds.*",
    }
    # Another version has another folder of jars, so the application's own servers never see GDS.
    with_gds = replace(LTS, version=f"{LTS.version}+gds{VERSION}", settings=settings)
    if not (copy := library(with_gds) / plugin.name).exists():
        shutil.copyfile(plugin, copy.with_suffix(".part")).replace(copy)
    return with_gds


def _build(plugin: Path) -> None:
    """One jar of GDS and the dependencies that Neo4j lacks, with their lists of services joined."""
    had = {_artifact(line.split()[1]) for line in LTS.manifest.read_text().splitlines()}
    plugin.parent.mkdir(parents=True, exist_ok=True)
    partial, files = plugin.with_suffix(".part"), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder).resolve()
        for jar in resolve([f"org.neo4j.gds:{part}:{VERSION}" for part in PARTS], repository):
            if _artifact(coordinates(jar.relative_to(repository))) not in had:
                with zipfile.ZipFile(jar) as archive:
                    for name in filter(_belongs, archive.namelist()):
                        files[name].append(archive.read(name))
    with zipfile.ZipFile(partial, "w") as merged:
        for name, versions in files.items():
            merged.writestr(name, b"\n".join(versions) if name.startswith(SERVICES) else versions[0])
    partial.replace(plugin)


def _artifact(coordinates: str) -> tuple[str, ...]:
    return tuple(coordinates.split(":")[:2])


def _belongs(name: str) -> bool:
    """A jar's signature and module description would be wrong for the merged one."""
    return not name.endswith(("/", ".SF", ".RSA", ".DSA", "module-info.class"))
