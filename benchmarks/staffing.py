"""Quality and speed of `assign`, `team`, `experts` and `classify`.

    python benchmarks/staffing.py DATA           the figures of docs/evidence/
    python benchmarks/staffing.py DATA --speed   each question on scientific-python, then again with its model
    python benchmarks/staffing.py --people 100000   the same on a generated company

DATA holds the folders scientific-python and email-eu-core. Each is loaded into a temporary local Neo4j.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from graphdb_app import Workspace
from graphdb_app.base import models
from graphdb_app.base.times import DAY
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

assign = on_graph("assign")
evaluate_assign = on_graph("evaluate-assign")
classify = on_graph("classify")
evaluate_classify = on_graph("evaluate-classify")
experts = on_graph("experts")
evaluate_team = on_graph("evaluate-team")
team = on_graph("team")

CUTS = ("2025-07-01", "2025-11-01", "2026-03-01")


def loaded(folder: Path) -> Graph:
    with tempfile.TemporaryDirectory() as home, Workspace(home, environment={}) as workspace:
        try:
            workspace.load(folder)
            return workspace.graph()
        finally:
            workspace.server.stop()


def show(title: str, rows: pd.DataFrame) -> None:
    print(f"\n{title} {rows.attrs or ''}\n{rows.round(3).to_string(index=False)}", flush=True)


def quality(python: Graph, email: Graph) -> None:
    show("assign", evaluate_assign(python, cuts=CUTS, days=30))
    show("team --join", evaluate_team(python, cuts=CUTS, days=90))
    show("classify", evaluate_classify(email, target="class", labelled=0.5))


def generated(people: int) -> Graph:
    """Teams of 200 that talk mostly among themselves; three tasks and ten messages a person, over two years."""
    random, tasks, groups = np.random.default_rng(0), 3 * people, people // 200
    counts = {"Person": people, "Task": tasks, "Skill": groups, "Project": groups}
    first = dict(zip(counts, np.cumsum([0, *counts.values()]), strict=False))
    nodes = pd.concat(
        pd.DataFrame({"label": label, "id": label.lower() + pd.RangeIndex(count).astype("str")})
        for label, count in counts.items()
    ).reset_index(drop=True)

    def near(members: np.ndarray, spread: float) -> np.ndarray:
        return (members + random.normal(0, spread, len(members))).astype(int) % people

    def moments(count: int) -> np.ndarray:
        return 1_700_000_000 + random.random(count) * 730 * DAY

    task, owner, created = (
        first["Task"] + np.arange(tasks),
        random.integers(people, size=tasks),
        moments(tasks),
    )
    sender, everyone, taken = random.integers(people, size=10 * people), np.arange(people), task % 100 > 0
    skill = near(owner, 200) * groups // people
    parts = [
        (sender, near(sender, 100), "EMAILED", moments(len(sender))),
        (owner[taken], task[taken], "ASSIGNED_TO", created[taken]),
        (task, first["Skill"] + skill, "REQUIRES", created),
        (task, first["Project"] + near(owner, 200) * groups // people, "PART_OF", created),
        (everyone, first["Skill"] + near(everyone, 200) * groups // people, "HAS_SKILL", np.nan),
    ]
    words = [pd.Index(each).astype("str") for each in (skill, random.zipf(1.5, tasks) % 5000)]
    nodes.loc[task, "name"] = "Mend part" + words[0] + " for thing" + words[1]
    nodes.loc[task, "status"] = np.where(taken, "done", "open")
    nodes["created"] = pd.Series(pd.to_datetime(created, unit="s", utc=True), task)
    nodes["team"] = pd.Series(everyone * 100 // people).astype("str")[random.random(people) < 0.5]
    columns = ("source", "target", "type", "time")
    return Graph.build(
        nodes, pd.concat(pd.DataFrame(dict(zip(columns, part, strict=True))) for part in parts)
    )


def speed(graph: Graph, project: str, skills: list[str], person: str) -> None:
    questions = {
        "assign --title": (assign, {"title": f"Mend {skills[0]}", "project": project}),
        "assign --balance": (assign, {"balance": True}),
        "experts": (experts, {"text": skills[0]}),
        "team --join": (team, {"join": project}),
        "team --join --method srw": (team, {"join": project, "method": "srw"}),
        "team --skills": (team, {"skills": skills}),
        "team --replace": (team, {"replace": person}),
        **({"classify": (classify, {"target": "team"})} if "team" in graph.nodes else {}),
    }
    kept = {}
    models.keeper.set(lambda name, key, train: kept.get((name, key)) or kept.setdefault((name, key), train()))
    print(f"\n{graph.summary()}\nquestion: seconds (CPU seconds) at first, and again")
    for name, (question, options) in questions.items():
        taken = []
        for _ in range(2):
            wall, cpu = time.perf_counter(), time.process_time()
            question(replace(graph), **options)  # a copy, as after a new pull
            taken.append(f"{time.perf_counter() - wall:.2f} ({time.process_time() - cpu:.2f})")
        print(f"{name}: {', '.join(taken)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--people", type=int)
    given = parser.parse_args()
    if given.people:
        speed(generated(given.people), "project1", ["skill1", "skill2", "skill3", "skill4"], "person1")
    elif not given.data:
        parser.error("give DATA or --people")
    elif given.speed:
        speed(loaded(given.data / "scientific-python"), "skimage", ["sparse", "stats", "f2py"], "p344")
    else:
        quality(*(loaded(given.data / name) for name in ("scientific-python", "email-eu-core")))
