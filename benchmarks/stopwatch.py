"""graphdb-app, which also writes to the file $STOPWATCH how long its call of the Python API took."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphdb_app.__main__ import run


def watch() -> None:
    from graphdb_app.cli.app import Globals

    make = Globals.workspace

    @contextmanager
    def watched(given: Globals) -> Iterator[object]:
        with make(given) as workspace:
            began = time.perf_counter()
            yield workspace
            Path(os.environ["STOPWATCH"]).write_text(f"{time.perf_counter() - began:.2f}")

    Globals.workspace = watched


if __name__ == "__main__":
    watch()
    run()
