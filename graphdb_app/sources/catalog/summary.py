"""What a load did, as rows: the sources, the graph they make, and all that was left out."""

from collections.abc import Iterator

import pandas as pd

from graphdb_app.sources.catalog.core import Catalog
from graphdb_app.sources.io.seems import READ
from graphdb_app.sources.tables.privacy import KEEP

EXAMPLES = 3
Row = tuple[str, str, int | None, str]


def summary(catalog: Catalog) -> pd.DataFrame:
    """`what` is one of source, nodes, relationships, matched, skipped and doubt."""
    rows = [*_sources(catalog), *_graph(catalog), *_left_out(catalog), *_unmatched(catalog)]
    return pd.DataFrame(rows, columns=["what", "name", "count", "detail"]).astype({"count": "Int64"})


def _sources(catalog: Catalog) -> Iterator[Row]:
    for outcome in catalog.outcomes:
        if outcome.state != "skipped":
            source = catalog.index.sources.get(outcome.source)
            detail = ", ".join(filter(None, (outcome.format, outcome.state)))
            yield "source", outcome.source, source.rows if source else None, detail
            yield from (
                (what, outcome.source, count, detail) for what, count, detail in outcome.lines if what != KEEP
            )


def _graph(catalog: Catalog) -> Iterator[Row]:
    overview = catalog.overview
    for label, count in sorted(overview.counts.nodes.items()):
        yield "nodes", label, count, overview.kinds.get(label, "")
    for type, count in sorted(overview.counts.relationships.items()):
        events = overview.counts.events[type]
        yield "relationships", type, count, f"{events:,} events" * (events > count)
    for label, count in sorted(overview.matched.items()):
        yield "matched", label, count, "in more than one source"


def _left_out(catalog: Catalog) -> Iterator[Row]:
    for outcome in catalog.outcomes:
        if outcome.state == "skipped":
            yield (
                "skipped",
                outcome.source,
                None,
                " ".join(outcome.notes).partition(" An edge list")[0].removesuffix(f" {READ}"),
            )
        for reason, count in outcome.skipped.items():
            yield "skipped", outcome.source, count, reason
    for doubt, uses in catalog.overview.doubts.items():
        commonest = uses.groupby(level=0).sum().sort_values(ascending=False, kind="stable").index
        examples = [f"{each:.60}" for each in commonest[:EXAMPLES]] + ["..."] * (len(commonest) > EXAMPLES)
        what = "skipped" if doubt.endswith(", left out") else "doubt"
        yield what, ", ".join(examples), int(uses.sum()), doubt.removesuffix(", left out")
    for address in catalog.overview.shared_addresses[:EXAMPLES]:
        yield "doubt", address, None, "several people in one table have this address, so it joins nobody"


def _unmatched(catalog: Catalog) -> Iterator[Row]:
    """One `--keep` may be meant for one file of a folder, so it is in doubt only if it matches in none."""
    tried = [(name, count) for each in catalog.outcomes for what, count, name in each.lines if what == KEEP]
    for name in sorted({name for name, _ in tried} - {name for name, count in tried if count}):
        yield "doubt", name, None, "--keep names it, but none of these files has such a column to store"
