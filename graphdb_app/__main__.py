"""The `graphdb-app` process."""

import atexit
import gc

from graphdb_app.cli import main


def run() -> None:
    atexit.register(gc.freeze)  # a last search of every object for garbage would only delay the exit
    main()


if __name__ == "__main__":
    run()
