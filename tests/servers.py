"""The Neo4j server that the tests share. GRAPHDB_TEST_SERVER chooses its kind; NEO4J_URI is never used."""

import os
import secrets
from contextlib import contextmanager
from pathlib import Path

import pytest

from graphdb_app.store.address import Address
from graphdb_app.store.local import LocalServer, Release
from graphdb_app.store.local.jars import LTS

NEWEST = Release(
    "2026.08.1",
    Path(__file__).with_name("neo4j-newest.sha256"),
    main_class="org.neo4j.server.Neo4jCommunity",
    least_java=21,
    settings={
        "db.query.default_language": "CYPHER_25",  # As in a new installation.
        # By default this release may announce itself on the local network.
        "server.fleet_discovery.enabled": "false",
        "dbms.fleet_manager.enabled": "false",
    },
)


@contextmanager
def managed(home, release):
    server = LocalServer(home, release)
    try:
        yield server.start()
    finally:
        server.stop()


@contextmanager
def container():
    from testcontainers.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    neo4j = Neo4jContainer(f"neo4j:{LTS.version}-community", username="neo4j", password=password)
    with neo4j.with_env("NEO4J_dbms_usage__report_enabled", "false"):
        yield Address(neo4j.get_connection_url(), password=password, database="neo4j")


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("neo4j")
    kinds = {"managed": managed(home, LTS), "newest": managed(home, NEWEST), "container": container()}
    kind = os.environ.get("GRAPHDB_TEST_SERVER") or "managed"
    if kind not in kinds:
        pytest.exit(f"GRAPHDB_TEST_SERVER must be one of {', '.join(kinds)}, not {kind!r}.", returncode=2)
    with kinds[kind] as running:
        yield running
