"""The model of who knows what, its areas, and its backtest."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from graphdb_app.base.times import DAY, day
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.ownership.areas import Areas
from tests.code.histories import START, ask, history, usual

PEOPLE = ["ada", "bo", "cy", "dee"]
PATHS = ["top.py", *(f"{folder}/{name}.py" for folder in ("a", "a/x", "a/y/z", "b") for name in "pqr")]


def random_changes(seed, size=120, days=900):
    """Each person has a favourite part of the tree."""
    chance, changes = random.Random(seed), []
    for when in sorted(chance.sample(range(days), size)):
        author, reviewer = chance.sample(PEOPLE, 2)
        own = PATHS[1 + 3 * PEOPLE.index(author) :][:3] if chance.random() < 0.7 else PATHS
        paths = " ".join(chance.sample(own, chance.randint(1, 3)))
        changes.append((when, author, paths, *[reviewer] * (chance.random() < 0.3)))
    return changes


@pytest.mark.parametrize("seed", range(3))
def test_knowledge_is_the_documented_sum(seed):
    changes, expected = random_changes(seed), defaultdict(float)
    for at, (when, author, paths, *reviewers) in enumerate(changes):
        for path in paths.split():
            is_new = not any(path in earlier[2].split() for earlier in changes[:at])
            worth = (1 if is_new else len(paths.split()) ** -0.5) / (1 + (changes[-1][0] - when) / 365)
            for person, role in [(author, 1), *((each, 0.25) for each in reviewers)]:
                later = sum(path in each[2].split() and each[1] != person for each in changes[at + 1 :])
                expected[path, person] += role * worth * 2 ** (-later / 20)
    graph = history(changes)
    known, ids = Facts(graph).knowledge.by_file.todok(), graph.nodes["id"]
    assert {(ids[file], ids[person]): value for (file, person), value in known.items()} == pytest.approx(
        expected
    )


def test_many_commits_on_one_day_count_once():
    graph = history([(0, "cy", "a.py"), *[(1, "ada", "a.py")] * 9, (1, "bo", "a.py")])
    rows, _ = ask("ownership", graph)
    assert rows["state"].tolist() == ["shared"] and rows["share"][0] == pytest.approx(1 / 3, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_areas_part_the_living_files(seed):
    graph = history(random_changes(seed), **{"File:b/p.py": {"exists": False}})
    knowledge = Facts(graph).knowledge
    areas = Areas.of_all(knowledge)
    assert np.array_equal(areas.members.sum(axis=0), knowledge.files.living)
    assert areas.weight.sum() == pytest.approx(1)
    for file in areas.files:
        assert knowledge.files.paths[file].startswith(areas.paths[areas.of_file[file]].removeprefix("./"))


def test_one_package_is_cut_where_the_work_divides():
    places = [
        ("ada", "src/pkg/main.py"),
        ("ada", "src/pkg/util.py"),
        ("bo", "src/pkg/parser.py"),
        ("cy", "src/pkg/net/a.py"),
    ]
    rows, _ = ask("ownership", history([(day, *places[day % 4]) for day in range(40)]))
    assert dict(zip(rows["path"], rows["owner"], strict=True)) == {
        "src/pkg/": "ada",
        "src/pkg/parser.py": "bo",
        "src/pkg/net/": "cy",
    }


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("core/m1.py", ["core/m1.py"]),
        (".\\core\\m1.py", ["core/m1.py"]),
        ("shop:ui", ["ui/v0.py", "ui/v1.py", "ui/v2.py"]),
        ("**/*2.py", ["docs/p2.py", "ui/v2.py"]),
        ("P0.PY", ["docs/p0.py"]),
        ("old/name.py", ["core/m0.py"]),
        ("core/m2.py", []),
        ("cor", []),
        ("[(", []),
    ],
)
def test_a_path_finds_living_files(text, paths):
    more = {"File:core/m2.py": {"exists": False}, "File:core/m0.py": {"former_paths": ["old/name.py"]}}
    knowledge = Facts(history(usual(), **more)).knowledge
    assert knowledge.files.paths[knowledge.find(text)].tolist() == paths


def test_the_past_is_answered_without_later_moves_and_deletions():
    changes, cut, later = random_changes(0), START + 600 * DAY, day(START + 700 * DAY)
    since = {
        "File:a/p.py": {"path": "b/moved.py", "former_paths": ["a/p.py"], "moved": [later]},
        "File:b/q.py": {"exists": False, "deleted": later},
    }
    today, then = history(changes, **since), history([each for each in changes if each[0] <= 600])
    for question, options in (("ownership", {"files": True}), ("experts", {"text": "a/q.py"})):
        assert ask(question, today.until(cut), **options)[0].equals(ask(question, then, **options)[0])
    assert "b/q.py" not in set(ask("ownership", today.until(cut + 200 * DAY), files=True)[0]["path"])


def test_the_backtest_scores_what_experts_lists():
    changes, cut = random_changes(1), 600
    before = [each for each in changes if each[0] <= cut]
    graph, ranks = history(before), []
    for path in PATHS:
        changers = {each[1] for each in changes if cut < each[0] <= cut + 180 and path in each[2].split()}
        if changers and any(path in each[2].split() for each in before):
            listed = ask("experts", graph, text=path)[0]["id"]
            ranks.append(max((1 / rank for rank, id in enumerate(listed, 1) if id in changers), default=0))
    rows, told = ask("evaluate-ownership", history(changes), cuts=[START + cut * DAY])
    found = rows[rows["metric"] == "mrr@10"].set_index("method")
    assert list(found.index) == ["experts", "degree-of-authorship", "most-commits", "busiest-lately"]
    assert found["value"]["experts"] == pytest.approx(np.mean(ranks)) and f"{len(ranks)} files" in told
    assert ((rows["low"] <= rows["value"]) & (rows["value"] <= rows["high"])).all()


def test_baselines_on_a_handover():
    """Ada wrote it, Bo took it over, and Cy is the busiest elsewhere."""
    changes = [(day, "ada", "a/f.py") for day in range(20)] + [
        (700 + day, "bo", "a/f.py") for day in range(5)
    ]
    changes += [(690 + day, "cy", "b/g.py") for day in range(15)] + [(750, "bo", "a/f.py")]
    rows, _ = ask("evaluate-ownership", history(changes), cuts=[START + 710 * DAY])
    assert rows[rows["metric"] == "mrr@10"]["value"].tolist() == [1, 0.5, 0.5, 0.5]
    with pytest.raises(Unanswerable, match="nothing to test on"):
        ask("evaluate-ownership", history(usual()))


def test_undated_changes_count_alike():
    graph = history(usual())
    graph = replace(
        graph, nodes=graph.nodes.drop(columns=["created", "done"]), events=graph.events.assign(time=np.nan)
    )
    rows, _ = ask("ownership", graph)
    assert rows["owner"].tolist() == ["ada", "cy", "bo"] and rows["last_change"].isna().all()


def test_a_file_that_one_person_knows_stands_out_of_a_shared_package():
    together = [(day, person, f"pkg/{day % 3}.py") for day in range(30) for person in ("ada", "bo")]
    rows, _ = ask("ownership", history(together + [(day, "ada", "pkg/alone.py") for day in range(10)]))
    assert rows[["path", "state"]].to_numpy().tolist() == [["pkg/alone.py", "one-person"], ["pkg/", "shared"]]
