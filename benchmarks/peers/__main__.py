"""Time graphdb-app and its peers on the same input and threads, and print the figures of docs/evidence/peers.md.

    python -m benchmarks.peers DATA                         everything
    python -m benchmarks.peers DATA pagerank --only igraph  one contender; the rest as last measured

DATA holds a folder per data set. A peer is run once and its result kept in the user's cache, beside its
environment; graphdb-app is run every time. It needs uv, Maven, and Linux or macOS.
"""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.embeddings import show
from benchmarks.peers import gradients, suggestions, vectors, walks
from benchmarks.peers.contest import Contender, kept
from graphdb_app.base.parallel import threads

WORKS = {
    "node2vec": vectors.node2vec,
    "embedding": vectors.default,
    "neighbours": walks.neighbours,
    "pagerank": walks.pagerank,
    "training": gradients.training,
    **{f"links-{name}": partial(suggestions.links, name) for name in suggestions.DATA_SETS},
}


def compare(work: str, contenders: list[Contender], only: str | None) -> None:
    """The first contender is ours, and the others' times are given as multiples of its."""
    print(f"\n{work}\n")
    show("Contender", "Seconds", "Times ours", "Accuracy", "Setting")
    print("|---|--:|--:|---|---|")
    ours = None
    for each in contenders:
        due = each.is_ours or not kept(work, each, False)
        if result := kept(work, each, due if only is None else only.casefold() in each.name.casefold()):
            ours = result if each is contenders[0] else ours
            ratio = _rounded(result.seconds / ours.seconds) if ours and not each.is_ours else ""
            show(each.name, _rounded(result.seconds), ratio, result.accuracy, result.setting)


def _rounded(number: float) -> str:
    return f"{number:,.{2 if number < 10 else 1 if number < 100 else 0}f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(WORKS))
    parser.add_argument("--only", metavar="NAME", help="run just the contenders with this in their name")
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    if unknown := set(given.works) - set(WORKS):
        parser.error(f"there is no such work: {', '.join(sorted(unknown))}")
    with threads(given.threads):
        for work in given.works or WORKS:
            compare(work, WORKS[work](given.data.resolve()), given.only)
