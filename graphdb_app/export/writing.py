"""From the database to an export's files."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from graphdb_app.base import progress
from graphdb_app.base.files import replacing
from graphdb_app.catalogue import Needs
from graphdb_app.engine import sizing
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.export import FORMATS, files_for
from graphdb_app.export.columns import Export
from graphdb_app.graph.core import EVENT_COLUMNS, Graph
from graphdb_app.graph.selection import NO_GRAPH, Selection
from graphdb_app.store.runs import read_runs
from graphdb_app.store.statements import statement

log = logging.getLogger(__name__)

BYTES_PER_ITEM = 400


def write_export(session: Session, named: Path, selection: Selection) -> list[Path]:
    session.whole_state()
    loaded = [row["name"] for row in session.database.read(statement("event_columns"))]
    columns, files = [name for name in loaded if name not in EVENT_COLUMNS], files_for(named)
    if selection == Selection():  # a graph without edges has nothing to analyse, but it can be exported
        graph = session.pull(columns=columns, files=True)
    else:
        graph = session.facts(selection, Needs(columns=columns, files=True)).graph
    if not graph.size:
        raise InputError(NO_GRAPH)
    session.warn_if_outdated()
    sizing.make_room("export", graph, BYTES_PER_ITEM)
    # No file is replaced until all are whole.
    with progress.step("Exporting"), ExitStack() as together:
        contents = FORMATS[named.suffix.lower()].write(Export(graph, _results(session, graph)))
        for file, pieces in zip(files, contents, strict=True):
            together.enter_context(replacing(file)).writelines(pieces)
    session.files.record_written(*files)
    log.info(f"Wrote {graph.summary()} to {' and '.join(map(str, files))}.")
    return files


def _results(session: Session, graph: Graph) -> pd.DataFrame:
    """The stored results of the graph's nodes, but for vectors."""
    database = session.database
    stored = {name for run in read_runs(database, only_current=True) for name in run.properties}
    names = sorted(name for name in stored if not database.read(statement("vector_indexes"), name=name))
    if not names:
        return pd.DataFrame(index=graph.nodes.index)
    keys = pd.MultiIndex.from_frame(graph.nodes[["label", "id"]])

    def read(results: Sequence[str]) -> pd.DataFrame:
        nodes = session.pull(edges=False, properties=names, results=results, files=True).nodes
        return nodes.set_index(["label", "id"]).reindex(keys, columns=names).reset_index(drop=True)

    return read(names).where(read(()).isna())
