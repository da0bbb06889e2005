"""The Python API: a method per command. Those that are no question are in a module per group of commands."""

from graphdb_app.workspace import (
    backups,
    forgetting,
    loading,
    monitoring,
    people,
    querying,
    reporting,
    server,
    syncing,
)
from graphdb_app.workspace.questions import Questions


class Workspace(Questions):
    """A folder with an optional graphdb.toml, and the Neo4j database that goes with it. Threads can share one.

    Questions return DataFrames, with their caveats in `attrs["notes"]` and further findings, such as a backtest,
    beside those. Each also takes `write=True`, `threads`, and the selection as keywords.
    """

    load = loading.load
    unload = loading.unload
    init = loading.init
    duplicates = loading.duplicates
    people_list = people.people_list
    people_mark = people.people_mark
    people_merge = people.people_merge
    people_split = people.people_split
    forget = forgetting.forget
    sync = syncing.sync
    keep_in_sync = syncing.keep_in_sync
    status = monitoring.status
    runs = monitoring.runs
    report = reporting.report
    digest = reporting.digest
    export = reporting.export
    query = querying.query
    clean = querying.clean
    graph = querying.graph
    to_networkx = querying.to_networkx
    db_start = server.db_start
    db_stop = server.db_stop
    db_browser = server.db_browser
    db_backup = backups.db_backup
    db_restore = backups.db_restore
