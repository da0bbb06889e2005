"""All that reads or changes the graph. A worker holds one `Service`, and its methods return what is sent."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from pydantic_core import to_json

from graphdb_app.catalogue import QUESTIONS
from graphdb_app.engine.core import unasked
from graphdb_app.engine.session import Session
from graphdb_app.errors import GraphdbError
from graphdb_app.graph.selection import Selection
from graphdb_app.report import html, network, opening
from graphdb_app.report.opening import Privacy
from graphdb_app.report.study import Study
from graphdb_app.server import offers, replies, showing
from graphdb_app.server.audiences import Audience, Named
from graphdb_app.server.freshness import data_version, require_data
from graphdb_app.server.private import ONLY_GROUPS, GroupsOnly, Pseudonymous
from graphdb_app.server.refusals import Refusal, shown
from graphdb_app.server.search import entries
from graphdb_app.server.showing import Query, Shown
from graphdb_app.workspace import Workspace


def starter(workspace: Workspace, privacy: Privacy) -> Callable[[], "Service"]:
    """What a new process needs to make its service. All get one secret seed, and so draw the same pseudonyms."""
    reopen = partial(
        Workspace, workspace.folder, address=workspace.address, environment=dict(workspace.environment)
    )
    return partial(Service, reopen, privacy, secrets.randbits(128))


class Service:
    def __init__(self, reopen: Callable[[], Workspace], privacy: Privacy, seed: int) -> None:
        self.workspace = reopen()
        self.privacy, self._seed = privacy, seed
        self._study: tuple[str, Study] | None = None
        self.audience: Audience = Named(self.workspace)
        if privacy:
            self.audience = (GroupsOnly if privacy.groups_only else Pseudonymous)(self.study)

    def json(self, name: str, options: Mapping[str, Any], most_rows: int = replies.MOST_ROWS) -> bytes:
        return replies.as_json(self.audience.answer(name, options), most_rows)

    def csv(self, name: str, options: Mapping[str, Any]) -> bytes:
        return replies.as_csv(self.audience.answer(name, options))

    def prepare(self) -> None:
        """Import and read what the everyday questions need."""
        for name in QUESTIONS.keys() & offers.EVERYDAY:
            resolve_name(f"graphdb_app.{QUESTIONS[name].declared.answer}")
        with suppress(GraphdbError, Refusal):
            entries(self.audience.facts())

    @unasked()
    def prepare_again(self) -> None:
        self.prepare()

    def sync(self) -> None:
        self.workspace.sync()

    def correct(self, name: str, options: Mapping[str, Any]) -> bytes:
        with shown():
            if name == "people-merge":
                return replies.as_json(self.workspace.people_merge(*options["ids"]))
            correct = self.workspace.people_mark if name == "people-mark" else self.workspace.people_split
            return replies.as_json(correct(**options))

    @unasked()
    def frame(self, later: Sequence[str]) -> str:
        study = self.study()
        with self._computing():
            return html.page(study, template="live.html", later=later, privacy=self.privacy)

    @unasked()
    def section(self, name: str) -> str:
        study = self.study()
        with self._computing():
            return html.section(study, name)

    def view(self, query: Query) -> str:
        return Shown.of(self.audience, self.privacy, query).frame()

    def table(self, query: Query, name: str, can_correct: bool) -> str:
        return Shown.of(self.audience, self.privacy, query).table(name, can_correct)

    def download(self, query: Query, name: str) -> tuple[str, bytes]:
        return Shown.of(self.audience, self.privacy, query).download(name)

    def suggestions(self, text: str) -> bytes:
        return to_json(showing.suggestions(self.audience, self.privacy, text))

    def details(self, key: str) -> bytes:
        study = self.study()
        with self._computing():
            return to_json(showing.panel(study, key))

    def dots(self, people: Sequence[str]) -> bytes:
        if self.privacy.groups_only:  # it would tell who is in which group
            raise Refusal(403, ONLY_GROUPS)
        study = self.study()
        with self._computing():
            return to_json(network.dots_of(study, people))

    def _computing(self) -> AbstractContextManager[None]:
        return opening.computing(self.workspace.files, self.privacy)

    def study(self) -> Study:
        """Kept for as long as the data stays as it is."""

        def read(session: Session) -> Study:
            now = data_version(session)
            if self._study is None or self._study[0] != now:
                self._study = None  # two might not fit
                self._study = (
                    now,
                    opening.study_of(session, Selection(), self.privacy, live=True, seed=self._seed),
                )
            return self._study[1]

        require_data(self.workspace)
        return self.workspace.reading(read)
