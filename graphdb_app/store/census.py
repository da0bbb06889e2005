"""What the database holds, by count."""

from graphdb_app.store.database import Database
from graphdb_app.store.state import OWN_LABELS
from graphdb_app.store.statements import statement


def server_version(database: Database) -> str:
    return str(database.read(statement("server_version"))[0]["version"])


def counts(database: Database) -> tuple[dict[str, int], dict[str, int]]:
    """Nodes by label and relationships by type, under the database's own names."""
    [tokens] = database.read(statement("labels_and_types"))
    types = sorted(tokens["types"])
    by_type = {each: database.read(statement("count_ties", type=each))[0]["count"] for each in types}
    return _by_label(database, tokens["labels"]), by_type


def counts_of(
    database: Database, labels: list[str], types: list[str]
) -> tuple[dict[str, int], dict[str, int]]:
    """The same for these labels and types, under our names."""
    nodes, relationships = counts(database)
    return (
        {each: nodes.get(database.schema.label(each), 0) for each in labels},
        {each: relationships.get(database.schema.type(each), 0) for each in types},
    )


def node_counts(database: Database) -> dict[str, int]:
    """Nodes by label, under our names."""
    [tokens] = database.read(statement("labels_and_types"))
    nodes, schema = _by_label(database, tokens["labels"]), database.schema
    return {ours: nodes[schema.label(ours)] for ours in schema.our_labels(nodes)}


def _by_label(database: Database, labels: list[str]) -> dict[str, int]:
    theirs = sorted(set(labels) - set(OWN_LABELS))
    return {each: database.read(statement("count_nodes", label=each))[0]["count"] for each in theirs}


def holds_data(database: Database) -> bool:
    return bool(database.read(statement("any_node"), own=list(OWN_LABELS)))
