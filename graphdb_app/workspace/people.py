"""`people list`, `people mark`, `people merge` and `people split`."""

import logging
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from graphdb_app import config
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import find
from graphdb_app.graph.selection import NO_GRAPH, Selection
from graphdb_app.workspace.loading import change_catalog

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog

log = logging.getLogger(__name__)


def people_list(self: Engine, **selection: Any) -> pd.DataFrame:
    """Everyone, with a `status` of `present`, `gone` (silent), `left` (recorded) or `bot`, and its reason."""
    from graphdb_app.questions.people import people

    chosen = config.validated(Selection, selection).model_copy(update={"graph": "all"})
    self.require_database()

    def read(session: Session) -> Graph:
        if not (graph := session.pull(columns=["origin"] * bool(chosen.sources))).size:
            raise Unanswerable(NO_GRAPH)
        return graph

    graph = self.reading(read)
    if chosen != Selection(graph="all"):
        graph = chosen.apply(graph, "all")
        return people(graph.with_nodes(graph.connected), {})
    return people(graph, self.files.catalog().bots)


def people_mark(self: Engine, id: str, mark: Literal["left", "present", "bot", "person"]) -> pd.DataFrame:
    """Overrule the automatic rules for one person, and return their row.

    `person` vouches for someone who was taken for a bot or an agent, and leaves their presence to the rules.
    """
    from graphdb_app.sources.catalog.people import marked
    from graphdb_app.sources.merge.aliases import STATUSES

    if mark not in STATUSES:
        raise unknown("mark", mark, STATUSES)
    found = _find(self.files.catalog(), str(id))
    change_catalog(self, "people mark", lambda catalog: marked(catalog, found, mark))
    rows = _rows_of(self, [found])
    if rows.empty:
        log.warning(
            f"The mark is saved, but the source that had {found} could not be read again. Load it anew."
        )
    return rows


def people_merge(self: Engine, *ids: str) -> pd.DataFrame:
    """Make one person of several, and return their row."""
    from graphdb_app.sources.catalog.people import merged

    if len(ids) < 2:
        raise InputError("Name at least two people to merge.")
    before = self.files.catalog()
    found = [_find(before, str(each)) for each in ids]
    if bots := [each for each in found if each in before.bots]:
        raise InputError(f"{bots[0]} counts as a bot. First run `graphdb-app people mark {bots[0]} person`.")
    change_catalog(self, "people merge", lambda catalog: merged(catalog, found))
    return _rows_of(self, found)


def people_split(self: Engine, id: str) -> pd.DataFrame:
    """Take an alias out of its person or, given the person's own id, take them all apart. Returns the parts."""
    from graphdb_app.sources.catalog.people import account_named, split

    before = self.files.catalog()
    account = account_named(before, _find(before, str(id)), str(id))
    change_catalog(self, "people split", lambda catalog: split(catalog, account))
    return _rows_of(self, before.accounts_of(account)["id"].tolist())


def _find(catalog: "Catalog", reference: str) -> str:
    """The id of a person or a bot, by the rules that questions find people by."""
    if not catalog.sources:
        raise InputError(
            "This workspace has loaded no sources, so it has no roster to correct. In a database of your own, "
            "set a `left` date on the person's node."
        )
    bots = pd.DataFrame([(id, name or id) for id, (name, _) in catalog.bots.items()], columns=["id", "name"])
    known = pd.concat([catalog.wanted().nodes.get(PERSON), bots]).assign(label=PERSON)
    everyone = Graph.build(known, pd.DataFrame({"source": [], "target": []}))
    return str(everyone.nodes["id"].iloc[find(everyone, reference, PERSON)])


def _rows_of(engine: Engine, ids: list[str]) -> pd.DataFrame:
    rows = people_list(engine)
    by_alias = rows["aliases"].explode().isin(ids).groupby(level=0).any()
    return rows[rows["id"].isin(ids) | by_alias].reset_index(drop=True)
