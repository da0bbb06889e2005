"""What the database holds, by count."""

from graphdb_app.store.database import Database
from graphdb_app.store.state import OWN_LABELS
from graphdb_app.store.statements import statement


def server_version(database: Database) -> str:
    return str(database.read(statement("server_version"))[0]["version"])


def counts(database: Database) -> tuple[dict[str, int], dict[str, int]]:
    """Nodes by label and relationships by type, under the database's own names."""
    [tokens] = database.read(statement("labels_and_types"))
    labels = sorted(set(tokens["labels"]) - set(OWN_LABELS))
    nodes = {each: database.read(statement("count_nodes", label=each))[0]["count"] for each in labels}
    types = sorted(tokens["types"])
    return nodes, {each: database.read(statement("count_ties", type=each))[0]["count"] for each in types}


def node_counts(database: Database) -> dict[str, int]:
    """Nodes by label, under our names."""
    nodes, schema = counts(database)[0], database.schema
    return {ours: nodes[schema.label(ours)] for ours in schema.our_labels(nodes)}


def holds_data(database: Database) -> bool:
    return bool(database.read(statement("any_node"), own=list(OWN_LABELS)))
