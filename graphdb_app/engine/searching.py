"""`similar`: the nodes whose vectors are nearest by cosine, from the database's index."""

from graphdb_app.algorithms.embeddings import METHODS, ROLE_METHODS, stored_name
from graphdb_app.base import notes
from graphdb_app.catalogue import Needs
from graphdb_app.catalogue.embeddings import Similar
from graphdb_app.engine import sizing
from graphdb_app.engine.asking import Common
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError, unknown
from graphdb_app.graph.lookup import find
from graphdb_app.questions.answer import Answer, best
from graphdb_app.store import vectors
from graphdb_app.store.census import node_counts
from graphdb_app.store.pull import NAMES
from graphdb_app.store.runs import read_runs


def similar(session: Session, asked: Similar, common: Common) -> Answer:
    """Vectors of roles or of a layer are made on the spot if none are stored."""
    database, layer = session.database, asked.layer
    if (asked.by == "role") + (layer is not None) + (asked.property is not None) > 1:
        raise InputError("Give only one of --by role, --layer and --property.")
    graph = session.pull(edges=False, ids=[asked.id])  # by the key's index; only a name needs every node
    graph = graph if graph.size else session.pull(edges=False)
    node, counts = graph.nodes.iloc[find(graph, asked.id)], node_counts(database)
    label = asked.label or node["label"]
    if label not in counts:
        labels = {name.casefold(): name for name in counts}
        if label.casefold() not in labels:
            raise unknown("label", label, counts)
        label = labels[label.casefold()]

    method = ROLE_METHODS[0] if asked.by == "role" else METHODS.default if layer is None else "ohmnet"
    name = asked.property or stored_name(method, layer)
    stored = {each for run in read_runs(database, only_current=True) for each in run.properties}
    if method != METHODS.default and name not in stored:
        from graphdb_app.questions import embed

        notes.note(f"No {name!r} is stored, so {method} runs now. `embed --write` would keep its vectors.")
        graph, settings = session.facts(common, Needs()).graph, {} if layer is None else {"layer": layer}
        sizing.make_room("similar", graph, asked.declared.bytes_per_item)
        return embed.similar(graph, id=asked.id, method=method, settings=settings, label=label, top=asked.top)
    session.warn_if_outdated()
    found = vectors.nearest(database, name, node["label"], node["id"], label, asked.top or counts[label])
    near = session.pull(edges=False, ids=found["id"].tolist(), properties=NAMES)
    return Answer(best(near.describe(near.labelled(label)).merge(found, on="id"), asked.top))
