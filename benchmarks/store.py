"""Load, pull, write-back and incremental sync, beside the obvious way to do each, on a server of its own.

python benchmarks/store.py [--people 100000] [--ties 1000000]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import neo4j
import pandas as pd
from generated import edge_list

from graphdb_app import Workspace
from graphdb_app.base.parallel import chunks
from graphdb_app.questions.answer import NodeVectors, Stored
from graphdb_app.store.publish import publish
from graphdb_app.store.runs import Run

KEY = "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Obvious) REQUIRE n.id IS UNIQUE"
MERGE_NODES = "UNWIND $rows AS row MERGE (:Obvious {id: row.id})"
MERGE_TIES = """
UNWIND $rows AS row
MATCH (a:Obvious {id: row.source}), (b:Obvious {id: row.target})
MERGE (a)-[r:OBVIOUS]->(b) SET r.weight = 1.0, r.times = [row.time], r.sources = ['ties.csv']
"""
ROWS = "MATCH (a:Person)-[r]->(b:Person) RETURN a.id, b.id, r.weight"


def obvious_load(driver: neo4j.Driver, file: Path) -> None:
    ties = pd.read_csv(file)
    people = pd.DataFrame({"id": pd.concat([ties["source"], ties["target"]]).unique()})
    driver.execute_query(KEY)
    for statement, table in ((MERGE_NODES, people), (MERGE_TIES, ties)):
        for rows in chunks(len(table), 20_000):
            driver.execute_query(statement, rows=table[rows].to_dict("records"))


def timed(work: str, count: int, action: Callable[[], object]) -> None:
    began = time.perf_counter()
    action()
    seconds = time.perf_counter() - began
    print(f"| {work} | {count:,} | {seconds:.1f} | {count / seconds:,.0f} |", flush=True)


def measure(workspace: Workspace, people: int, count: int) -> None:
    file, ties = workspace.folder / "ties.csv", edge_list(people, count).drop_duplicates(["source", "target"])
    # A small round first, so that the server has compiled the statements.
    ties.head(200_000).to_csv(file, index=False)
    workspace.load(file)
    workspace.graph()
    workspace.rank(write=True)
    workspace.clean()
    workspace.unload(file)

    print("| Work | Items | Seconds | Per second |\n|---|---|---|---|")
    ties.to_csv(file, index=False)
    timed("First load, from CSV", len(ties), lambda: workspace.load(file))
    for _ in range(3):
        timed("Pull, with times", len(ties), workspace.graph)
        timed(
            "Pull, weights only",
            len(ties),
            lambda: workspace.reading(lambda session: session.pull(timeless=True)),
        )
    nodes = workspace.graph().nodes[["label", "id"]]

    def store(part: Stored) -> Callable[[], None]:
        return lambda: workspace.writing(
            "benchmark", lambda session: publish(session.database, Run("x"), [part])
        )

    vectors = workspace.embed().iloc[:100_000, 2:].to_numpy()
    timed(
        "Write and index vectors of 128",
        len(vectors),
        store(NodeVectors("v", nodes[: len(vectors)], vectors)),
    )
    workspace.clean()

    workspace.sync()
    timed("A sync with nothing to do", len(ties), workspace.sync)
    third = len(ties) // 300  # of 1%: removed, edited and added
    changed = pd.concat([ties[third:], edge_list(people, third, seed=1)], ignore_index=True)
    changed.loc[:third, "time"] += 1
    changed.to_csv(file, index=False)
    timed("Load after a 1% change", len(ties), workspace.load)

    driver: neo4j.Driver = workspace.reading(lambda session: session.database).driver
    timed(
        "Obvious pull: a row each, `to_df`",
        len(ties),
        lambda: driver.execute_query(ROWS, result_transformer_=neo4j.Result.to_df),
    )
    ties.to_csv(obvious := workspace.folder / "obvious.csv", index=False)
    timed("Obvious load: `UNWIND` of maps, `MERGE`", len(ties), lambda: obvious_load(driver, obvious))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--ties", type=int, default=1_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graphdb.toml").write_text('own_server = true\n[[analysis]]\nrun = "rank"\n')
        with Workspace(folder) as workspace:
            try:
                measure(workspace, given.people, given.ties)
            finally:
                workspace.db_stop()


if __name__ == "__main__":
    main()
