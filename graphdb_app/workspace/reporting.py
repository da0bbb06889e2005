"""`report` and `export`."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.base import models, parallel, progress
from graphdb_app.config import validated
from graphdb_app.errors import InputError
from graphdb_app.graph.core import EVENT_COLUMNS, Graph
from graphdb_app.graph.selection import NO_GRAPH, Selection
from graphdb_app.store.runs import read_runs
from graphdb_app.store.statements import statement
from graphdb_app.sync import snapshots
from graphdb_app.workspace import sizing
from graphdb_app.workspace.asking import Asking
from graphdb_app.workspace.base import STATE_FOLDER
from graphdb_app.workspace.loading import Loading, PathLike

log = logging.getLogger(__name__)


class Reporting(Loading, Asking):
    def report(
        self,
        out: PathLike | None = None,
        *,
        pseudonymise: bool = False,
        groups_only: bool = False,
        threads: int | None = None,
        **selection: Any,
    ) -> Path:
        """Write one HTML page of findings, by default to report.html in the workspace. Nothing is stored."""
        from graphdb_app.base.files import write_atomically
        from graphdb_app.facts.schedule import LINK_COLUMNS
        from graphdb_app.report.html import page
        from graphdb_app.report.study import Study

        chosen = validated(Selection, selection)
        file = self._destination(out, "report.html")
        if file.suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"The report is a web page, so its name must end in .html, unlike {file.name!r}."
            )
        self._check_sources_spared([file], read_later=False)
        selected = chosen != Selection()
        synced = [] if selected else snapshots.kept(self.folder / STATE_FOLDER / "snapshots")
        with parallel.threads(threads):
            graph = self._select(chosen, "all", columns=LINK_COLUMNS)
            sizing.make_room("report", graph)
            study = Study(graph, self.config.adverse, synced, selected, groups_only)
            # Pseudonyms are new each time, so a model of them would only push a useful one out.
            token = models.keeper.set(models.keeper.get() if pseudonymise else self._kept_model)
            try:
                with progress.step("Making the report"), _without_notes():
                    text = page(study.pseudonymised() if pseudonymise else study)
            finally:
                models.keeper.reset(token)
        write_atomically(file, text.encode())
        log.info(f"Wrote {file}.")
        return file

    def export(
        self, out: PathLike | None = None, *, threads: int | None = None, **selection: Any
    ) -> list[Path]:
        """Write the graph and its stored results in the format that the name's ending says; returns the files.

        The default is graph.gexf in the workspace. For .csv and .parquet there are two: NAME.nodes and NAME.edges.
        """
        from graphdb_app.base.files import replacing
        from graphdb_app.export import FORMATS, files_for
        from graphdb_app.export.columns import Export

        chosen = validated(Selection, selection)
        named = self._destination(out, "graph.gexf")
        files = files_for(named)
        self._check_sources_spared(files, read_later=True)
        self._require_database()
        with parallel.threads(threads):
            loaded = [row["name"] for row in self._database.read(statement("event_columns"))]
            columns = [name for name in loaded if name not in EVENT_COLUMNS]
            # A graph without edges has nothing to analyse, but it can be exported.
            graph = (
                self._pull(columns=columns)
                if chosen == Selection()
                else self._select(chosen, "all", (), columns)
            )
            if not graph.size:
                raise InputError(NO_GRAPH)
            sizing.make_room("export", graph)
            # No file is replaced until all are whole.
            with progress.step("Exporting"), ExitStack() as together:
                contents = FORMATS[named.suffix.lower()].write(Export(graph, self._results(graph)))
                for file, pieces in zip(files, contents, strict=True):
                    together.enter_context(replacing(file)).writelines(pieces)
        log.info(f"Wrote {graph.summary()} to {' and '.join(map(str, files))}.")
        return files

    def _results(self, graph: Graph) -> pd.DataFrame:
        """The stored results of the graph's nodes, but for vectors."""
        stored = {name for run in read_runs(self._database, only_current=True) for name in run.properties}
        names = sorted(
            name for name in stored if not self._database.read(statement("vector_indexes"), name=name)
        )
        if not names:
            return pd.DataFrame(index=graph.nodes.index)
        keys = pd.MultiIndex.from_frame(graph.nodes[["label", "id"]])

        def read(results: Sequence[str]) -> pd.DataFrame:
            nodes = self._pull(edges=False, properties=names, results=results).nodes
            return nodes.set_index(["label", "id"]).reindex(keys, columns=names).reset_index(drop=True)

        return read(names).where(read(()).isna())

    def _destination(self, out: PathLike | None, default: str) -> Path:
        file = self.folder / default if out is None else Path(out).expanduser()
        if not file.parent.is_dir():
            raise InputError(f"The folder {file.parent} does not exist.")
        if file.is_dir():
            raise InputError(f"{file} is a folder. Give the name of a file, such as {file / default}.")
        return file.parent.resolve() / file.name

    def _check_sources_spared(self, files: Sequence[Path], *, read_later: bool) -> None:
        """No source is overwritten and, for files that could be `read_later`, none is added by accident."""
        from graphdb_app.sources.catalog import finding

        catalog = self._catalog()
        sources = [self.folder / each.path for each in catalog.index.sources.values() if each.path]
        for file in files:
            if file.exists() and any(source.exists() and file.samefile(source) for source in sources):
                raise InputError(
                    f"{file} is a source of this workspace, and is never overwritten. Give another --out."
                )
            if read_later and finding.would_find(
                self.folder, [*catalog.index.entries, *catalog.configured], file
            ):
                raise InputError(
                    f"{file} lies among this workspace's sources, so the next sync would load it and count "
                    "every event twice. Give an --out in another folder."
                )


@contextmanager
def _without_notes() -> Iterator[None]:
    """A question's notes are for whoever asked it by its own command. Its warnings still show."""
    loggers = [logging.getLogger(f"graphdb_app.{name}") for name in ("questions", "facts", "algorithms")]
    levels = [each.level for each in loggers]
    for each in loggers:
        each.setLevel(max(each.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)
