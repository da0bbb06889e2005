"""The path that every analysis takes: pull, select, compute and, when asked, store."""

import hashlib
import inspect
import logging
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import PositiveInt

from graphdb_app.base import cluster, models, parallel
from graphdb_app.base.methods import checked
from graphdb_app.config import validated
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.people import SHARED_TYPES
from graphdb_app.graph.selection import NO_GRAPH, Selection, View
from graphdb_app.questions.answer import Answer
from graphdb_app.store.publish import is_whole, publish
from graphdb_app.store.pull import NAMES, pull
from graphdb_app.store.runs import Run, as_stored, read_runs
from graphdb_app.workspace import sizing
from graphdb_app.workspace.base import STATE_FOLDER, Base
from graphdb_app.workspace.model_files import kept_model

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger(__name__)
Question = Callable[..., Answer | pd.DataFrame]


class Common(Selection):
    """What every analysis takes, beside its own options."""

    write: bool = False
    threads: PositiveInt | None = None
    cluster: str | None = None
    """The address of a Dask scheduler."""


@dataclass
class Batch:
    """Several analyses in a row: they share one pull, and one whose input is unchanged is not run again."""

    dry: bool = False
    """Only check each analysis's options, and note its columns."""
    columns: set[str] = field(default_factory=set)
    """The relationship properties that any of them reads."""
    whole: Graph | None = None
    runs: list[Run] = field(default_factory=list)
    """The run that holds each analysis's results, new or not."""


class Asking(Base):
    _batch: Batch | None = None

    def graph(self, **selection: Any) -> Graph:
        """The selected part of the database, in memory; the whole of it by default."""
        return self._select(validated(Selection, selection), "all")

    def to_networkx(self, **selection: Any) -> "nx.MultiGraph":
        """The same as a NetworkX multigraph. With `directed=True`, `load` takes it back as it was."""
        from graphdb_app.graph.networkx import to_networkx

        return to_networkx(self.graph(**selection))

    def _ask(
        self,
        question: str,
        view: View,
        common: Mapping[str, Any],
        *,
        results: Collection[str] = (),
        columns: Sequence[str] = (),
        only_ties: bool = False,
        **options: Any,
    ) -> pd.DataFrame:
        """Call `question` ("rank" for questions.rank:rank, or any `module:function`) on the selected graph.

        `view` is the graph that it runs on by default; `results` are stored results that it may read, and
        `columns` relationship properties. With `only_ties` it reads no dates, and of the nodes only their names.
        The function returns an `Answer`, or just rows.
        """
        if question in ("what_if", "plan", "links", "team", "assign", "classify", "stakeholders"):
            question = f"questions.{question}.answer:{question}"
        module, _, name = (question if ":" in question else f"questions.{question}:{question}").partition(":")
        function: Question = resolve_name(f"graphdb_app.{module}:{name}")
        name = name.replace("_", "-")
        chosen = validated(Common, dict(common))
        options = checked(function, options, name)
        if options.get("property") in ("id", "label"):
            raise InputError(
                f"Every node has a property {options['property']!r}, so a result cannot have that name."
            )
        if self._batch and self._batch.dry:
            if "method" in options and (family := getattr(inspect.getmodule(function), "METHODS", None)):
                family.bind(options["method"], options.get("settings"))
            self._batch.columns.update(columns, ["origin"] if chosen.sources else ())
            return pd.DataFrame()

        def ask() -> pd.DataFrame:
            began = time.perf_counter()
            graph = self._select(chosen, view, results, columns, only_ties)
            run = Run(name, graph=graph.summary(), timings={"pull": time.perf_counter() - began})
            if not chosen.write:
                return self._compute(run, partial(function, **options), graph).rows
            selection = chosen.model_dump(include=set(Selection.model_fields), exclude_defaults=True)
            run.settings = as_stored({**options, **selection})
            run.input_hash = _input_hash(graph)
            return self._compute_and_store(run, partial(function, **options), graph)

        if not self._batch:
            self._mention_duplicates()
        with parallel.threads(chosen.threads), cluster.connected(chosen.cluster):
            return self._writing(name, ask) if chosen.write else ask()

    def _compute(self, run: Run, question: Question, graph: Graph) -> Answer:
        sizing.make_room(run.analysis, graph)
        log.info(f"{run.analysis}: {run.graph}.")
        began = time.perf_counter()
        token = models.keeper.set(self._kept_model)
        try:
            found = question(graph)
        finally:
            models.keeper.reset(token)
        answer = found if isinstance(found, Answer) else Answer(found, details=found.attrs)
        run.timings["compute"] = time.perf_counter() - began
        run.details = answer.rows.attrs = answer.details
        return answer

    @property
    def _models(self) -> Path:
        with suppress(OSError):  # a workspace that cannot be written to keeps no models
            _ = self._state
        return self.folder / STATE_FOLDER / "models"

    def _kept_model(self, name: str, key: str, train: Callable[[], models.Model]) -> models.Model:
        return kept_model(self._models, name, key, train)

    def _adverse(self, given: Sequence[str]) -> list[str]:
        return [*self.config.adverse, *([given] if isinstance(given, str) else given)]

    def _compute_and_store(self, run: Run, question: Question, graph: Graph) -> pd.DataFrame:
        batch_runs = self._batch.runs if self._batch else []
        if self._batch and (same := self._already_stored(run)):
            batch_runs.append(same)
            return pd.DataFrame()
        answer = self._compute(run, question, graph)
        if not answer.stored:
            raise InputError(f"This use of {run.analysis} has nothing to store; leave out --write.")
        publish(self._database, run, answer.stored, beside=batch_runs)
        batch_runs.append(run)
        return answer.rows

    def _select(
        self,
        selection: Selection,
        view: View,
        results: Collection[str] = (),
        columns: Sequence[str] = (),
        only_ties: bool = False,
    ) -> Graph:
        columns = (*columns, "origin") if selection.sources else tuple(columns)
        read = partial(self._pull, results=results, columns=columns)
        if self._batch and not results:
            batch = self._batch
            if batch.whole is None or not batch.columns.issuperset(columns):
                batch.columns.update(columns)
                batch.whole = read(columns=sorted(batch.columns))
            events = batch.whole.events.drop(columns=batch.columns.difference(columns))
            return selection.apply(replace(batch.whole, events=events), view)
        if only_ties and not selection.around:
            timeless = selection.since is None and selection.until is None
            read = partial(read, properties=NAMES, timeless=timeless)
        if (selection.graph or view) == "people" and not (selection.labels or selection.around):
            about_people = read(labels=(PERSON, "Team", *SHARED_TYPES), described=(PERSON, "Team"))
            if about_people.labelled(PERSON).any():
                return selection.apply(about_people, view)
        return selection.apply(read(), view)

    def _nodes(self) -> Graph:
        """Every node and no edges, for looking up what the user named."""
        return self._pull(edges=False)

    def _pull(self, **parts: Any) -> Graph:
        self._require_database()
        return pull(self._database, **parts)

    def _require_database(self) -> None:
        if self.is_local and not self.server.home.exists():
            raise InputError(NO_GRAPH)  # and no server is started in whatever folder this happens to be

    def _already_stored(self, run: Run) -> Run | None:
        for stored in read_runs(self._database, only_current=True):
            same = all(
                getattr(stored, key) == getattr(run, key) for key in ("analysis", "settings", "input_hash")
            )
            if same and is_whole(self._database, stored):
                return stored
        return None

    @contextmanager
    def _in_batch(self, *, dry: bool = False, columns: Collection[str] = ()) -> Iterator[Batch]:
        outer, self._batch = self._batch, Batch(dry, set(columns))
        try:
            yield self._batch
        finally:
            self._batch = outer


def _input_hash(graph: Graph) -> str:
    """A `left` date that passes changes the answers, though nothing in the graph does."""
    from graphdb_app.facts.presence import has_left

    inputs = version("graphdb-app"), graph.digest, int(has_left(graph).sum())
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]
