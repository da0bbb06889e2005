"""The Python API: a method per command, in a module per group of commands."""

from graphdb_app.workspace.backups import Backups
from graphdb_app.workspace.comparing import Comparing
from graphdb_app.workspace.embeddings import Embeddings
from graphdb_app.workspace.links import Links
from graphdb_app.workspace.monitoring import Monitoring
from graphdb_app.workspace.organisation import Organisation
from graphdb_app.workspace.ranking import Ranking
from graphdb_app.workspace.staffing import Staffing
from graphdb_app.workspace.structure import Structure
from graphdb_app.workspace.subgraphs import Subgraphs
from graphdb_app.workspace.syncing import Syncing


class Workspace(
    Syncing,
    Monitoring,
    Backups,
    Comparing,
    Ranking,
    Embeddings,
    Links,
    Organisation,
    Staffing,
    Structure,
    Subgraphs,
):
    """A folder with an optional graphdb.toml, and the Neo4j database that goes with it.

    Analyses return DataFrames; further findings, such as a backtest, are in their `attrs`. Each also takes
    `write=True`, `threads`, and the fields of `Selection` as keywords.
    """
