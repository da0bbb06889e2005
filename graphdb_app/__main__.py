"""The `graphdb-app` process."""

import atexit
import gc
import sys


def run() -> None:
    # Imports and pulls make millions of objects and next to no cycles. Searching them for garbage as often as
    # Python would, and once more at exit, is a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    atexit.register(_skip_last_search)
    from graphdb_app.cli import main

    main()


def _skip_last_search() -> None:
    if "torch" not in sys.modules:  # whose extensions report as leaks whatever that search does not free
        gc.freeze()


if __name__ == "__main__":
    run()
