"""How well people are recognised across their addresses, against a repository's own .mailmap.

    python -m benchmarks.identities PATH

The repository is read without its .mailmap. A commit is "split off" if it lands on another person than most of its
author's commits do, and "on someone else" if most of that person's commits are another author's.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pandas as pd

from graphdb_app.sources.catalog.core import Catalog
from graphdb_app.sources.systems.git import history


def true_authors(repository: Path) -> pd.Series:
    """By commit, a number for its author: those whom the .mailmap gives one name or one address are one."""
    log = ["git", "-C", str(repository), "-c", "mailmap.blob=HEAD:.mailmap", "log", "--no-merges"]
    lines = subprocess.check_output([*log, "--format=%H%x00%aN%x00%aE"]).decode(errors="replace").splitlines()
    commits = pd.DataFrame([line.lower().split("\0") for line in lines], columns=["sha", "name", "email"])
    author = pd.Series(range(len(commits)))
    while not author.equals(joined := _least(_least(author, commits["name"]), commits["email"])):
        author = joined
    return author.set_axis(commits["sha"].str[:12])


def _least(author: pd.Series, key: pd.Series) -> pd.Series:
    return author.groupby(key).transform("min")


def found_authors(repository: Path) -> pd.DataFrame:
    """By commit: the `account` that wrote it, and the `person` that this was taken for."""
    unmapped = mock.patch.object(history, "mailmapped", lambda path, given: {each: each for each in given})
    with unmapped, tempfile.TemporaryDirectory() as folder:
        catalog = Catalog.open(Path(folder)).with_paths([repository.resolve()])
        edges = (
            catalog.tables(catalog.names[0]).edges.query("type == 'ASSIGNED_TO'").drop_duplicates("target")
        )
        people = catalog.built.accounts.drop_duplicates("id").set_index("id")["_person"]
    found = pd.DataFrame({"account": edges["source"], "person": edges["source"].map(people)})
    return found.set_axis(edges["target"].str[-12:])


def errors(truth: pd.Series, found: pd.Series) -> dict[str, str]:
    counts = pd.DataFrame({"truth": truth, "found": found}).dropna().value_counts()
    split, wrong = (1 - counts.groupby(side).max().sum() / counts.sum() for side in ("truth", "found"))
    return {"commits": f"{counts.sum():,}", "split off": f"{split:.2%}", "on someone else": f"{wrong:.2%}"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    path = parser.parse_args().repository
    truth, found = true_authors(path), found_authors(path)
    rows = {"by address": errors(truth, found["account"]), "joined": errors(truth, found["person"])}
    print(pd.DataFrame(rows).T.to_string())
