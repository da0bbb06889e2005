"""Loading is a comparison: write the difference between the wanted graph and what the database holds of ours.

Every loaded fact carries a hash of its content, so a first load, a reload, an unload and the rest of an
interrupted load are the same work. All of it runs under the write lock. Where it is known what the last load left,
only a `Scope` of the graph is compared.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from graphdb_app.base.tables import EDGE_KEY, FORMER_IDS, Tables
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.store import load_edges, load_nodes, load_renames
from graphdb_app.store.database import Database
from graphdb_app.store.failures import OverQuota
from graphdb_app.store.keys import node_keys
from graphdb_app.store.load_scope import Scope
from graphdb_app.store.state import State, read_state, write_state

LOOK_UP_COST, FEW_PAIRS = 5, 5_000


def load(
    database: Database,
    wanted: Tables,
    *,
    sources: Collection[str],
    digest: str,
    removed: Collection[str] = (),
    save: Callable[[], None] = lambda: None,
    scope: Scope | None = None,
) -> Counter[str]:
    """Make the database hold `wanted`, and count what changed: {"nodes added": 3, ...}.

    `sources` gave these tables and `removed` ones are meant to go. `save` keeps the tables in the workspace;
    it is called at the one moment when a crash on either side leaves both able to go on.

    Outside a `scope`, the database holds what is wanted already. Then `wanted` may be a part of the graph.
    """
    state = earlier = read_state(database)
    if strangers := sorted(set(state.sources) - set(sources) - set(removed)):
        raise InputError(
            f"The database holds {', '.join(strangers)}, loaded from another workspace, and loading from this "
            "one would remove that. Use the other workspace, load the same files here too, or take them out "
            "with `graphdb-app unload SOURCE`."
        )
    labels = [label for label, nodes in wanted.nodes.items() if len(nodes)]
    types = sorted(wanted.edges["type"].unique())
    for label in labels:
        load_nodes.constrain(database, label)
    state = replace(
        state,
        sources=[name for name in state.sources if name in sources],
        labels=sorted({*state.labels, *labels}),
        types=sorted({*state.types, *types}),
        loaded=None,
    )
    write_state(database, state)
    try:
        save()
    except GraphdbError:  # such as a full disk; the graph is untouched, and can go on answering
        write_state(database, replace(earlier, sources=state.sources))
        raise
    state = replace(state, sources=sorted(sources))
    write_state(database, state)

    changes: Counter[str] = Counter()
    is_whole = scope is None or scope.is_whole
    if scope and is_whole and not _is_enough(scope, wanted):
        scope = None
    for label in () if scope else labels:
        load_renames.follow(database, label, wanted.nodes[label], changes)
    if earlier.unfinished:
        _make_room(database, _as_stored(wanted), state, changes)
    try:
        _write(database, _as_stored(scope.wanted if scope else wanted), state, changes, scope)
    except OverQuota as error:
        nodes = sum(len(table) for table in wanted.nodes.values())
        relationships = len(wanted.edges.drop_duplicates(EDGE_KEY))
        needs = f": it needs {nodes:,} nodes and {relationships:,} relationships, and stored results need some more"
        raise OverQuota(
            f"{error} The load is unfinished{needs * is_whole}. To load less, take a source out with "
            '`graphdb-app unload SOURCE`, or set a period such as `retention = "1y"` in graphdb.toml and run '
            "`graphdb-app load`."
        ) from None
    if is_whole:
        state = replace(state, labels=sorted(labels), types=types)
    write_state(database, replace(state, loaded=digest))
    return +changes


def _is_enough(scope: Scope, wanted: Tables) -> bool:
    """A node that is renamed takes relationships along. And looking up a pair takes as long as listing several."""
    is_renamed = (
        load_renames.claims_of(label, nodes)[FORMER_IDS].isin(scope.ids(label)).any()
        for label, nodes in wanted.nodes.items()
        if len(scope.ids(label))
    )
    return len(scope.pairs) <= max(len(wanted.edges) // LOOK_UP_COST, FEW_PAIRS) and not any(is_renamed)


def _as_stored(wanted: Tables) -> Tables:
    stored = {label: nodes.drop(columns=FORMER_IDS, errors="ignore") for label, nodes in wanted.nodes.items()}
    return Tables(stored, wanted.edges)


def _make_room(database: Database, wanted: Tables, state: State, changes: Counter[str]) -> None:
    """Remove before adding: the last load may have been stopped by a quota, which leaves room for nothing."""
    held = {label: load_nodes.compare(database, label, wanted.nodes.get(label)) for label in state.labels}
    load_edges.write(database, wanted.edges, held, state.types, changes, only_remove=True)
    for label in state.labels:
        load_nodes.remove_unwanted(database, label, held[label], changes)


def _write(
    database: Database, wanted: Tables, state: State, changes: Counter[str], scope: Scope | None
) -> None:
    held = {
        label: load_nodes.write(
            database, label, wanted.nodes.get(label), changes, scope.ids(label) if scope else None
        )
        for label in state.labels
    }
    if scope:
        ends = {label: node_keys(database, label, scope.ends(label).tolist()) for label in state.labels}
        load_edges.write(
            database, wanted.edges, ends, sorted(scope.pairs["type"].unique()), changes, scope.pairs
        )
    else:
        load_edges.write(database, wanted.edges, held, state.types, changes)
    for label in state.labels:
        load_nodes.remove_unwanted(database, label, held[label], changes)
