"""`reviewers` and its backtest."""

import random

import numpy as np
import pandas as pd
import pytest

from graphdb_app import InputError
from graphdb_app.algorithms import boosting
from graphdb_app.algorithms.staffing import reviewing
from graphdb_app.algorithms.staffing.changes import Changes
from graphdb_app.algorithms.staffing.trees import log_odds
from graphdb_app.base import notes
from graphdb_app.base.matrices import each_in_a_row
from graphdb_app.base.times import DAY, to_seconds
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from tests.exports.repositories import ADA, BEN, CY, commit, repository

reviewers, evaluate = on_graph("reviewers"), on_graph("evaluate-reviewers")
START = to_seconds("2024-01-01")
REVIEWER_OF = {"billing": "ida", "optics": "jon", "docs": "kim"}


def graph_of(changes, **people):
    """A change is (author, reviewers, paths), one a day; one with None for reviewers is open."""
    nodes, events = {("Person", id): each for id, each in people.items()}, []
    for number, (author, seen_by, paths) in enumerate(changes):
        task, time = ("Task", f"c{number}"), START + number * DAY
        nodes[task] = {
            "status": "open" if seen_by is None else "done",
            "created": pd.Timestamp(time, unit="s", tz="UTC"),
        }
        nodes |= {("File", path): {"path": path} for path in paths}
        events += [(task, "CHANGED", ("File", path), time) for path in paths]
        for type, person in [("ASSIGNED_TO", author), *(("REVIEWED", each) for each in seen_by or ())]:
            nodes.setdefault(("Person", person), {})
            events.append((("Person", person), type, task, time))
    place = {key: at for at, key in enumerate(nodes)}
    return Graph.build(
        pd.DataFrame({"label": label, "id": id, **rest} for (label, id), rest in nodes.items()),
        pd.DataFrame(
            [(place[a], type, place[b], time) for a, type, b, time in events],
            columns=["source", "type", "target", "time"],
        ),
    )


def history(size, seed=0, reviewer_of=REVIEWER_OF):
    chance = random.Random(seed)
    folders = chance.choices(list(reviewer_of), k=size)
    return [
        (chance.choice(["lou", "max"]), [reviewer_of[each]], [f"{each}/{chance.randrange(4)}.py"])
        for each in folders
    ]


@pytest.mark.parametrize("size", [30, 700])
def test_those_who_reviewed_the_code_come_first_and_the_reason_counts_right(size):
    changes = history(size)
    with notes.collecting() as made:
        rows = reviewers(graph_of(changes), files=["billing/0.py"], author="lou").rows
    total = sum(paths == ["billing/0.py"] for _, _, paths in changes)
    assert rows["person"][0] == "ida" and "lou" not in set(rows["person"]) and rows["score"][0] > 0.5
    assert rows["reason"][0].startswith(f"reviewed or merged {total} of the {total} change")
    assert any(text.startswith("To spread the knowledge") and "ida" not in text for text in made)


def test_a_new_file_goes_by_its_folder_and_a_leaver_is_left_out():
    assert reviewers(graph_of(history(60)), files=["optics/new.py"]).rows["person"][0] == "jon"
    left = graph_of(history(60), jon={"left": pd.Timestamp("2024-03-01", tz="UTC")})
    assert "jon" not in set(reviewers(left, files=["optics/"], top=0).rows["person"])


def test_without_reviews_it_goes_by_authorship():
    changes = (
        [("ida", [], ["billing/a.py"])] * 3
        + [("jon", [], ["optics/a.py"])] * 9
        + [("kim", [], ["billing/a.py"])]
    )
    with notes.collecting() as made:
        rows = reviewers(graph_of(changes), files=["billing/a.py"], author="kim").rows
    assert rows["person"].tolist() == ["ida", "jon"] and rows["reason"][1].startswith(
        "has not worked on this code"
    )
    assert any("too few reviews" in text for text in made)


def test_by_default_each_open_change_without_a_reviewer_gets_some_and_never_its_author():
    graph = graph_of([*history(60), ("ida", None, ["billing/1.py"]), ("lou", None, ["docs/1.py"])])
    answer = reviewers(graph, top=0)
    first = answer.rows.query("rank == 1").set_index("task")["person"]
    assert list(first.index) == ["c60", "c61"] and first["c61"] == "kim"
    assert "ida" not in set(answer.rows.query("task == 'c60'")["person"])
    assert answer.rows.query("person == 'ida'")["load"].tolist() == [1]
    assert reviewers(graph, task="c61").stored[0].only_from == ("c61",)
    with pytest.raises(InputError, match="one of"):
        reviewers(graph, task="c61", files=["docs"])
    with pytest.raises(InputError, match="is a path, not a task"):
        reviewers(graph, task="docs")


def test_the_backtest_finds_a_pattern_and_sees_nothing_after_its_cut():
    def mrr(changes, **options):
        return evaluate(graph_of(changes), **options).query("metric == 'mrr@10'").set_index("method")["value"]

    steady = mrr(history(200))
    assert steady["auto"] == 1 and steady["recent-reviews"] < 0.8
    swapped = history(100, reviewer_of={"billing": "jon", "optics": "kim", "docs": "ida"})
    cut = pd.Timestamp(START + 39.5 * DAY, unit="s").isoformat()
    assert np.all(mrr([*history(40), *swapped], cuts=[cut])[["auto", "same-files"]] <= 0.5)


def test_a_branch_of_a_loaded_repository_and_its_codeowners(workspace, cli):
    work = [
        commit(ADA, "Bill", "billing/a.py", "billing/b.py"),
        commit(BEN, "Look", "optics/a.py"),
        commit(CY, "Say", "docs/a.md"),
    ]
    rules = "/billing/ ben@example.com\n/optics/ ben@example.com @acme/optics\n/old/ ada@example.com\n*.lock cy@example.com\n"
    commits = [*work * 5, commit(ADA, "Rules", f".github/CODEOWNERS={rules}", "uv.lock")]
    workspace.load(
        repository(
            workspace.folder / "kiln",
            *commits,
            commit(CY, "Tax", "billing/a.py", "billing/tax.py", branch="tax", parents=[16]),
        )
    )
    for commits in ("tax", "main..tax", "main...tax"):
        rows = cli(workspace, "reviewers", "--diff", commits, "--format", "json").rows
        assert rows["name"].tolist() == ["Ada", "Ben"]
    for commits in ("nowhere", "--output=x", "main"):
        assert cli(workspace, "reviewers", f"--diff={commits}").status == 2

    checked = cli(workspace, "codeowners", "--check", "--format", "csv")
    assert checked.status == 1 and "@acme/optics" in checked.err
    assert [line.split(",")[:3] for line in checked.out.splitlines()[1:4]] == [
        ["knows-little", "1", "/billing/"],
        ["matches-nothing", "3", "/old/"],
        ["unowned", "", "docs/"],
    ]
    draft = cli(workspace, "codeowners").out
    assert "\n/billing/ ada@example.com\n" in draft
    (workspace.folder / "kiln/.github/CODEOWNERS").write_text(draft)
    assert cli(workspace, "codeowners", "--check").status == 0


def _changes(count, seed=0):
    """Random ones in 3 projects, by 12 people. The last has a path, a folder and a word that no other has."""
    chance = np.random.default_rng(seed)
    rows = np.repeat(np.arange(count), 2)
    paths = [
        f"part{chance.zipf(1.5) % 9}/unit{chance.integers(3)}/file{chance.zipf(1.3) % 40}.py" for _ in rows
    ]
    authors, reviewers = (each_in_a_row(chance.integers(12, size=count), 12) for _ in range(2))
    table = pd.Series([*paths[:-1], "fresh/novel.py"], rows, "str")
    return (
        table,
        chance.integers(3, size=count),
        np.arange(count) * 5000.0,
        authors,
        reviewers,
        np.zeros(count, bool),
    )


def test_a_new_change_gets_the_evidence_that_it_would_as_one_of_the_history():
    paths, *rest = _changes(200)
    whole, everyone = Changes.of(paths, *rest), np.ones(12, bool)
    expected = reviewing.shortlists(whole, np.arange(200) < 199, whole.wanted(np.array([199])), everyone)
    earlier = Changes.of(paths.iloc[:-2], *(each[:-1] for each in rest))
    new = Changes.of(paths.iloc[-2:].set_axis([0, 0]), *(each[-1:] for each in rest))
    found = reviewing.shortlists(earlier, np.ones(199, bool), earlier.wanted_for(new), everyone)
    assert found.people.tolist() == expected.people.tolist()
    assert found.evidence == pytest.approx(expected.evidence, abs=1e-6)


def test_changes_beyond_the_horizon_would_not_have_counted(monkeypatch):
    changes, known = Changes.of(*_changes(45_000)), np.arange(45_000) < 44_000

    def evidence():
        wanted = changes.wanted(np.arange(44_000, 44_005))
        return reviewing.shortlists(changes, known, wanted, np.ones(12, bool)).evidence

    found = evidence()
    monkeypatch.setattr(reviewing, "HORIZON", 10**9)
    assert 0 < np.abs(found - evidence()).max() < 1e-5


def test_the_trees_give_the_same_without_compiled_code():
    features = np.random.default_rng(0).random((400, 5))
    model = boosting.fit(features, features[:, 0] * features[:, 1] > 0.3, max_iter=10)
    assert log_odds(model, features) == pytest.approx(boosting.predict(model, features))
