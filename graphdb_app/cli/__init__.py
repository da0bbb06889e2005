"""The command line: parse, call the workspace, print. A module per group of commands.

Nothing here imports pandas or the driver until a command runs, so that `--help` is quick.
"""

import sys
from importlib import import_module

from graphdb_app.cli.app import app
from graphdb_app.cli.terminal import log
from graphdb_app.errors import GraphdbError

COMMAND_MODULES = "demo loading syncing questions reporting querying server serving"
for _module in COMMAND_MODULES.split():
    import_module(f"{__name__}.{_module}")


def main() -> None:
    try:
        app(prog_name="graphdb-app")
    except GraphdbError as error:
        log.error(error)
        sys.exit(error.exit_status)
    except MemoryError:
        log.error("This machine ran out of memory. Ask about less, with --since DATE or --around ID.")
        sys.exit(1)
    except OSError as error:
        log.error(error)
        sys.exit(2 if isinstance(error, FileNotFoundError | IsADirectoryError | NotADirectoryError) else 1)
