"""`db`: the workspace's own Neo4j."""

from pathlib import Path

import pandas as pd

from graphdb_app.engine.core import Engine
from graphdb_app.errors import InputError
from graphdb_app.store.local import running_servers


def db_start(self: Engine) -> pd.DataFrame:
    """Start the workspace's own server, and say how other clients connect to it."""
    require_local(self)
    self.start_server()
    return pd.DataFrame(how_to_connect(self).items(), columns=["name", "value"])


def db_stop(self: Engine, *, all: bool = False) -> list[Path]:
    """Stop the workspace's own server, or all of this user's; the folders of those that were running."""
    self.close()
    return [server.home for server in (running_servers() if all else [self.server]) if server.stop()]


def db_browser(self: Engine) -> str:
    """The address of Neo4j Browser on the workspace's own server."""
    db_start(self)
    return self.server.browser_url()


def how_to_connect(self: Engine) -> dict[str, str]:
    address = self.server.address
    if not address:
        return {}
    return {
        "address": address.uri,
        "username": address.username,
        "password file": str(self.server.password_file),
        "browser": self.server.browser_url(),
    }


def require_local(self: Engine) -> None:
    if not self.is_local:
        raise InputError(
            "`db` manages the workspace's own Neo4j, but NEO4J_URI names another. Unset it first."
        )
