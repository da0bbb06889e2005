"""What a managed server is told before it starts: its ports and neo4j.conf."""

import json
import logging
import secrets
import socket
import time
from pathlib import Path
from typing import NamedTuple

from graphdb_app.base import memory
from graphdb_app.errors import GraphdbError

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
# Below the ranges from which systems hand ports to outgoing connections, so that a kept port stays free.
PORTS = range(20_000, 32_000)

PAGE_CACHE = 0.2
"""Of the machine's memory, filled only as the data grows. Neo4j's own choice leaves too little for analyses."""

LOG_FILE_BYTES = 2**20
"""The size at which the transaction log goes on in a new file. Only whole files are ever removed."""

BROWSER_POLICY = (
    "default-src 'self'; img-src 'self' data:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    f"connect-src 'self' ws://{HOST}:* http://{HOST}:* ws://localhost:* http://localhost:*; "
    "base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'"
)
"""Neo4j's own policy lets Browser load analytics scripts, which it does whatever the telemetry settings say."""

SETTINGS = {
    "server.default_listen_address": HOST,
    "server.default_advertised_address": HOST,
    "server.http.enabled": "true",
    "server.http_enabled_modules": "BROWSER",
    "dbms.security.auth_enabled": "true",
    # Otherwise LOAD CSV reads any of the user's files, even in a read transaction.
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "dbms.usage_report.enabled": "false",
    "server.bolt.telemetry.enabled": "false",
    "client.allow_telemetry": "false",
    "dbms.security.http_static_content_security_policy_header": BROWSER_POLICY,
    # A small graph takes a few megabytes rather than hundreds.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.tx_log.rotation.size": str(LOG_FILE_BYTES),
    # Stop at once rather than after ten seconds.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
}


class Ports(NamedTuple):
    bolt: int
    http: int


def write_conf(home: Path, ports: Ports, extra: dict[str, str]) -> None:
    page_cache = {"server.memory.pagecache.size": f"{PAGE_CACHE * memory.total() / 2**20:.0f}m"}
    settings = SETTINGS | page_cache | extra
    for connector, port in ports._asdict().items():
        for kind in ("listen", "advertised"):
            settings[f"server.{connector}.{kind}_address"] = f"{HOST}:{port}"
    lines = ["# Rewritten at every start.", *(f"{name}={value}" for name, value in settings.items()), ""]
    (home / "conf").mkdir(exist_ok=True)
    (home / "conf" / "neo4j.conf").write_text("\n".join(lines))


def is_up_to_date(home: Path) -> bool:
    """Whether the last start had all of today's settings."""
    conf = home / "conf" / "neo4j.conf"
    lines = conf.read_text().splitlines() if conf.exists() else []
    return all(f"{name}={value}" in lines for name, value in SETTINGS.items())


def kept_ports(home: Path) -> Ports | None:
    """The ports of the last start. A moved folder keeps them; a copy leaves them to the original."""
    try:
        kept = json.loads((home / "ports.json").read_bytes())
        if kept["home"] == str(home) or kept["inode"] == home.stat().st_ino:
            return Ports(kept["bolt"], kept["http"])
    except (FileNotFoundError, ValueError, KeyError):
        pass
    return None


def choose_ports(home: Path) -> Ports:
    """Free ports: the same as last time, unless something else has taken them."""
    kept = kept_ports(home)
    fresh = (port for port in secrets.SystemRandom().sample(PORTS, 200) if _is_free(port))
    try:
        ports = Ports(*[port if port and _comes_free(port) else next(fresh) for port in kept or (0, 0)])
    except StopIteration:
        raise GraphdbError(f"Neo4j is not allowed to listen on any port of {HOST}.") from None
    if kept and kept.bolt != ports.bolt:
        log.warning("Another program has taken port %d, so Neo4j now uses %d.", kept.bolt, ports.bolt)
    record = ports._asdict() | {"home": str(home), "inode": home.stat().st_ino}
    (home / "ports.json").write_text(json.dumps(record))
    return ports


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def _comes_free(port: int) -> bool:
    """A server that has just been killed holds its ports a moment longer."""
    for _ in range(20):
        if _is_free(port):
            return True
        time.sleep(0.05)
    return False
