"""The questions about one person, project, topic or change, on a graph in memory whose facts are kept.

    python benchmarks/local_questions.py 100000

The organisation writes code: its repositories differ widely in size, a fifth of its people have long been silent,
and its open issues wait for each other. No database is needed. Each question is asked about different subjects.
"""

import argparse
import resource
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from generated import SPAN, START, named, ties

from graphdb_app.base import models
from graphdb_app.catalogue import QUESTIONS
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

PREPARED = ("what-if", "stakeholders", "experts", "team", "reviewers")
WORDS, FILES_IN_FOLDER, TEAM = 5000, 12, 8


def code_organisation(people: int, seed: int = 0) -> Graph:
    """For each person: two changes to about three files each, one file, and five ties."""
    chance, changes, repositories = np.random.default_rng(seed), 2 * people, max(people // 200, 2)

    def words(count: int) -> pd.Series:
        return named("word", chance.zipf(1.3, count) % WORDS)

    sizes = np.cumsum(1 / np.arange(1, repositories + 1))
    person = np.arange(people)
    repository = np.searchsorted(sizes, person / people * sizes[-1])  # of each person, and of each file
    folder = person // FILES_IN_FOLDER
    top = named("part", folder // 10 % 30)
    paths = "src/" + top + named("/unit", folder) + "/" + words(people) + named("_", person) + ".py"

    author = ties(people, changes, seed + 1)["source"].to_numpy()
    silent = chance.random(people) < 0.2
    created = START + (chance.random(changes) * SPAN * np.where(silent[author], 0.7, 1)).astype(int)
    is_open = (created > START + 0.95 * SPAN) & (chance.random(changes) < 0.5)
    first, last = (np.searchsorted(repository, repository[author], side) for side in ("left", "right"))

    def near(rows: np.ndarray, spread: float) -> np.ndarray:
        drawn = author[rows] + np.round(spread * chance.standard_t(2, len(rows))).astype(int)
        return drawn.clip(first[rows], last[rows] - 1)

    change, moments = np.arange(changes), pd.to_datetime(created, unit="s", utc=True)
    tables = {
        "Person": pd.DataFrame({"id": named("p", person), "name": named("Person ", person)}),
        "Team": pd.DataFrame({"id": named("team-", np.arange(people // TEAM + 1))}),
        "Project": pd.DataFrame({"id": named("repo-", np.arange(repositories))}),
        "Skill": pd.DataFrame({"id": named("skill-", np.arange(2000))}),
        "File": pd.DataFrame(
            {"id": named("f", person), "path": paths, "project": named("repo-", repository), "exists": True}
        ),
        "Task": pd.DataFrame(
            {
                "id": named("t", change),
                "name": "Fix " + words(changes) + " in the " + words(changes) + " " + words(changes),
                "kind": np.where(is_open, "issue", "pull request"),
                "status": np.where(is_open, "open", "merged"),
                "created": moments,
                "done": moments.where(~is_open),
            }
        ),
    }
    offsets = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]), strict=False))
    touching, done = np.repeat(change, chance.geometric(1 / 3, changes)), change[~is_open]
    waiting = change[is_open][np.argsort(author[is_open], kind="stable")]
    taken = change[~is_open | (chance.random(changes) < 0.9)]
    awaits = np.flatnonzero(chance.random(len(waiting) - 1) < 0.5)
    talks = ties(people, 5 * people, seed + 2)
    talks = talks[~(silent[talks["source"]] | silent[talks["target"]]) | (talks["time"] < START + 0.7 * SPAN)]
    events = [
        ("Person", talks["source"], "MET", "Person", talks["target"], talks["time"]),
        ("Person", person[1:], "REPORTS_TO", "Person", (person[1:] - 1) // TEAM, np.nan),
        ("Person", person, "MEMBER_OF", "Team", person // TEAM, np.nan),
        ("Person", author[taken], "ASSIGNED_TO", "Task", taken, created[taken]),
        ("Person", np.where(silent[who := near(done, 4)], author[done], who), "REVIEWED", "Task", done, created[done]),
        ("Task", change, "PART_OF", "Project", repository[author], created),
        ("Task", change, "REQUIRES", "Skill", (author // 100 + chance.zipf(2, changes)) % 2000, created),
        ("Task", touching, "CHANGED", "File", near(touching, 5), created[touching]),
        ("Task", waiting[awaits], "DEPENDS_ON", "Task", waiting[awaits + 1], np.nan),
    ]  # fmt: skip
    rows = (
        pd.DataFrame({"source": offsets[one] + source, "target": offsets[other] + target, "time": when}).assign(
            type=type
        )
        for one, source, type, other, target, when in events
    )  # fmt: skip
    nodes = pd.concat(table.assign(label=label) for label, table in tables.items())
    return Graph.build(nodes, pd.concat(rows, ignore_index=True))


def questions(graph: Graph, count: int) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """A title, the question, and its options for `count` subjects."""
    chance = np.random.default_rng(0)

    def some(label: str, column: str = "id") -> list[str]:
        found = graph.nodes.reindex(columns=[column])[column][graph.labelled(label)].dropna()
        return found.iloc[chance.integers(len(found), size=count)].tolist() if len(found) else []

    paths = some("File", "path")
    yield "what-if --leaves", "what-if", [{"leaves": [each]} for each in some("Person")]
    yield "team --join", "team", [{"join": each} for each in some("Project")]
    yield "stakeholders", "stakeholders", [{"top": 10 + each} for each in range(count)]
    yield "stakeholders PROJECT", "stakeholders", [{"project": each} for each in some("Project")]
    yield "experts SKILL", "experts", [{"text": each} for each in some("Skill")]
    yield (
        "experts WORD",
        "experts",
        [{"text": each.split()[1]} for each in some("Task", "name") if " " in each],
    )
    if paths:
        yield "experts FILE", "experts", [{"text": each} for each in paths]
        yield "experts FOLDER", "experts", [{"text": each.rpartition("/")[0] + "/"} for each in paths]
        yield "reviewers --files", "reviewers", [{"files": [each]} for each in paths]
        yield "reviewers TASK", "reviewers", [{"task": each} for each in some("Task")]


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> tuple[float, float]:
    """On the clock, and of the processor."""
    began, used = time.perf_counter(), time.process_time()
    work(*arguments, **options)
    return time.perf_counter() - began, time.process_time() - used


def measure(graph: Graph, count: int) -> None:
    print(graph.summary(), "\n\n| Step | Seconds | Of CPU |\n|---|--:|--:|")
    for when in ("with training", "again"):
        # As after a sync: nothing is derived yet, and the second time the learned weights are there.
        graph = replace(graph)
        steps = {"assign": seconds(on_graph("assign"), graph)}
        for name in PREPARED:
            prepare = resolve_name(f"graphdb_app.{QUESTIONS[name].declared.prepare}")
            steps[f"prepare {name}"] = seconds(prepare, Facts(graph))
        for name, (clock, used) in {**steps, "all": np.sum(list(steps.values()), axis=0)}.items():
            print(f"| {name}, {when} | {clock:.2f} | {used:.2f} |", flush=True)
    print("\n| Question | Median, ms | 95th percentile | The same of CPU | Slowest |\n|---|--:|--:|--:|--:|")
    for title, name, subjects in questions(graph, count):
        clock, used = 1000 * np.array([seconds(on_graph(name), graph, **each) for each in subjects]).T
        figures = np.median(clock), np.quantile(clock, 0.95), np.quantile(used, 0.95), clock.max()
        print(f"| {title} | {' | '.join(f'{each:.0f}' for each in figures)} |", flush=True)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=int)
    parser.add_argument("--subjects", type=int, default=60, help="for each question")
    given = parser.parse_args()
    with models.kept_in(models.InMemory()):
        measure(code_organisation(given.people), given.subjects)


if __name__ == "__main__":
    main()
