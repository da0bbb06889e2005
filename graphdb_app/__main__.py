"""The `graphdb-app` process."""

import atexit
import gc
import sys


def run() -> None:
    # Imports and pulls make millions of objects and next to no cycles. Searching them for garbage as often as
    # Python would, and once more at exit, is a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    # Torch's extensions report as leaks whatever that last search does not free.
    atexit.register(lambda: "torch" in sys.modules or gc.freeze())
    from graphdb_app.cli import main

    main()


if __name__ == "__main__":
    run()
