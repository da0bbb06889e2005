"""Loading is a comparison: write the difference between the wanted graph and what the database holds of ours.

Every loaded fact carries a hash of its content, so a first load, a reload, an unload and the rest of an
interrupted load are the same work. All of it runs under the write lock.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from graphdb_app.base.tables import EDGE_KEY, FORMER_IDS, Tables
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.store import load_edges, load_nodes, load_renames
from graphdb_app.store.database import Database
from graphdb_app.store.failures import OverQuota
from graphdb_app.store.state import State, read_state, write_state


def load(
    database: Database,
    wanted: Tables,
    *,
    sources: Collection[str],
    digest: str,
    removed: Collection[str] = (),
    save: Callable[[], None] = lambda: None,
) -> Counter[str]:
    """Make the database hold `wanted`, and count what changed: {"nodes added": 3, ...}.

    `sources` gave these tables and `removed` ones are meant to go. `save` keeps the tables in the workspace;
    it is called at the one moment when a crash on either side leaves both able to go on.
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
    for label in labels:
        load_renames.follow(database, label, wanted.nodes[label], changes)
    stored = {label: nodes.drop(columns=FORMER_IDS, errors="ignore") for label, nodes in wanted.nodes.items()}
    wanted = Tables(stored, wanted.edges)
    if earlier.unfinished:
        _make_room(database, wanted, state, changes)
    try:
        _write(database, wanted, state, changes)
    except OverQuota as error:
        nodes = sum(len(table) for table in wanted.nodes.values())
        relationships = len(wanted.edges.drop_duplicates(EDGE_KEY))
        raise OverQuota(
            f"{error} The load is unfinished: it needs {nodes:,} nodes and {relationships:,} relationships, and "
            "stored results need some more. To load less, take a source out with `graphdb-app unload SOURCE`, "
            'or set a period such as `retention = "1y"` in graphdb.toml and run `graphdb-app load`.'
        ) from None
    write_state(database, replace(state, labels=sorted(labels), types=types, loaded=digest))
    return +changes


def _make_room(database: Database, wanted: Tables, state: State, changes: Counter[str]) -> None:
    """Remove before adding: the last load may have been stopped by a quota, which leaves room for nothing."""
    held = {label: load_nodes.compare(database, label, wanted.nodes.get(label)) for label in state.labels}
    load_edges.write(database, wanted.edges, held, state.types, changes, only_remove=True)
    for label in state.labels:
        load_nodes.remove_unwanted(database, label, held[label], changes)


def _write(database: Database, wanted: Tables, state: State, changes: Counter[str]) -> None:
    held = {
        label: load_nodes.write(database, label, wanted.nodes.get(label), changes) for label in state.labels
    }
    load_edges.write(database, wanted.edges, held, state.types, changes)
    for label in state.labels:
        load_nodes.remove_unwanted(database, label, held[label], changes)
