"""The `graphdb-app` process."""

import atexit
import gc
import os
import sys


def run() -> None:
    # Imports and pulls make millions of objects and next to no cycles. Searching them for garbage as often as
    # Python would, and freeing them one by one at exit, is a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    status = 1

    @atexit.register  # first, so that it runs last
    def leave() -> None:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        except OSError:
            os._exit(status or 1)
        os._exit(status)

    from graphdb_app.cli import main

    try:
        main()
    except SystemExit as ending:
        status = int(ending.code or 0)
        raise


if __name__ == "__main__":
    run()
