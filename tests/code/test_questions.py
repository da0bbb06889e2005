"""The questions that read who knows the code."""

import pandas as pd
import pytest

from graphdb_app.errors import InputError, Unanswerable
from tests.code.histories import ask, history, read_repository, usual
from tests.exports.repositories import ADA, BEN, CY, START, commit, git, repository

DAY = 86_400
DEE = "Dee <dee@example.com>"
FILES = sorted({path for _, _, path in usual()})


def shop(path, *more):
    who = {"ada": ADA, "bo": BEN, "cy": CY}
    commits = [commit(who[author], "Work", file, at=START + day * DAY) for day, author, file in usual()]
    return repository(
        path,
        *commits,
        *(commit(DEE, "More", *each, at=START + (40 + at) * DAY) for at, each in enumerate(more)),
    )


@pytest.mark.parametrize(
    "by_dee",
    [
        [("vendor/zlib/z.c", "package-lock.json")] * 50,
        [(f"M 160000 {number:040} deps/zed",) for number in range(1, 51)],
        [*[("legacy/a.py",)] * 50, ("D legacy",)],
        [FILES],
    ],
    ids=["vendored", "submodule", "deleted", "swept"],
)
def test_what_gives_no_knowledge_holds_no_bus_factor(tmp_path, by_dee):
    graph = read_repository(shop(tmp_path / "shop", *by_dee))
    [project] = ask("what-if", graph)[0].itertuples()
    assert project.people == ["mail:ada@example.com"] and project.reason.endswith("on core/: 1 → 2")
    rows, _ = ask("ownership", graph)
    assert sorted(rows["path"]) == ["core/", "docs/", "ui/"] and not rows["reason"].str.contains("Dee").any()
    assert ask("what-if", graph, leaves=["Dee"])[0].empty


@pytest.mark.parametrize("depth", [1, 5])
def test_a_shallow_clone_has_too_little_history(tmp_path, depth):
    git(tmp_path, "clone", f"--depth={depth}", shop(tmp_path / "shop").as_uri(), "clone")
    graph = read_repository(tmp_path / "clone")
    for question in ("what-if", "ownership"):
        rows, told = ask(question, graph)
        assert rows.empty and "too little history" in told and "--unshallow" in told


def test_an_edit_by_someone_else_keeps_neither_a_leaver_nor_their_code(tmp_path):
    months = [(ADA, "billing/a.py", month) for month in range(13)] + [
        (BEN, "web/b.py", month) for month in range(24)
    ]
    changes = sorted([*months, (BEN, "billing/a.py", 22)], key=lambda each: each[2])
    commits = (commit(who, "Work", path, at=START + 30 * DAY * month) for who, path, month in changes)
    graph = read_repository(repository(tmp_path / "shop", *commits))
    billing = ask("ownership", graph)[0].set_index("path").loc["billing/"]
    assert (billing["state"], billing["backup"]) == ("orphaned", "mail:ben@example.com") and pd.isna(
        billing["owner"]
    )
    assert (
        "all but orphaned" in billing["reason"] and "Ada, who made 13 of its 14 commits" in billing["reason"]
    )
    rows, told = ask("experts", graph, text="billing")
    assert rows["name"].tolist() == ["Ben"] and "who are gone: Ada" in told


def test_ownership_puts_busy_and_lonely_code_first():
    shared = [(day, person, "web/w.py") for day in range(40) for person in ("bo", "cy")]
    rows, told = ask("ownership", history(usual() + shared), top=3)
    assert rows["path"][0] == "core/" and set(rows["state"]) == {"one-person"} and "1 shared" in told
    rows, _ = ask("ownership", history(usual() + shared), path="web", files=True)
    assert (rows["path"][0], rows["state"][0], {*rows.loc[0, ["owner", "backup"]]}) == (
        "web/w.py",
        "shared",
        {"bo", "cy"},
    )
    with pytest.raises(InputError, match="Nearest: 'core/m1"):
        ask("ownership", history(usual()), path="core/n1.py")
    with pytest.raises(Unanswerable, match="No code is loaded"):
        ask("ownership", history([(0, "ada", "")]))


def test_experts_on_a_file_come_before_a_busy_neighbour():
    changes = [(day, "ada", "pay/a.py") for day in range(0, 60, 10)] + [
        (day, "bo", "pay/b.py") for day in range(60)
    ]
    rows, told = ask("experts", history([*changes, (50, "cy", "web/c.py")]), text="pay/a.py")
    assert rows["id"].tolist() == ["ada", "bo"] and "as a file" in told
    assert (
        rows["reason"][0].startswith("made all its 6 commits") and "only its neighbours" in rows["reason"][1]
    )


def test_a_path_never_falls_back_on_titles():
    graph = history(
        usual(), **{"File:ui/v0.py": {"exists": False}, "Task:c0001": {"name": "Mend core/gone and CI/CD"}}
    )
    with pytest.raises(InputError, match="Unknown path"):
        ask("experts", graph, text="core/gone")
    with pytest.raises(InputError, match="no longer exists"):
        ask("experts", graph, text="ui/v0.py")
    with pytest.raises(InputError, match="nothing in the history resembles"):
        ask("experts", graph, text="order pizza")
    rows, told = ask("experts", graph, text="CI/CD")
    assert rows["id"].tolist() == ["cy"] and "as a topic" in told


def tickets(number):
    ties = ("dee ASSIGNED_TO Task:t{}", "Task:t{} PART_OF Project:shop", "Task:t{} REQUIRES Skill:core")
    done = {f"Task:t{each}": {"status": "done"} for each in range(number)}
    return history(usual(), *(tie.format(each) for tie in ties for each in range(number)), **done)


def test_tickets_count_beside_code():
    rows, told = ask("experts", tickets(2), text="core")
    assert rows["id"].tolist() == ["ada", "dee"] and "3 paths" in told
    assert ask("what-if", tickets(1))[0]["people"].tolist() == [["ada"]]
    assert ask("what-if", tickets(30))[0]["people"].tolist() == [["dee"]]


def test_a_departure_names_areas_successors_and_files():
    changes = [*usual(), (40, "bo", "core/m0.py"), (41, "ada", "core/m2.py"), (42, "ada", "core/m2.py")]
    [area] = ask("what-if", history(changes), leaves=["ada"])[0].query("kind == 'area'").itertuples()
    assert (area.id, area.name, area.leavers, area.successor) == ("shop:core/", "core/", ["ada"], "bo")
    assert "hand over first: core/m2.py, core/m1.py and core/m0.py" in area.reason
    assert ask("what-if", history(changes), leaves=["ada"], among=["cy"])[0]["successor"][0] == "cy"
    assert (
        "only one who knows core/"
        in ask("stakeholders", history(changes))[0].set_index("id")["reason"]["ada"]
    )


def test_a_pairing_raises_the_bus_factor_as_it_says():
    changes = [*usual(), (40, "bo", "core/m0.py")]
    assert ask("what-if", history(changes))[0]["reason"][0].endswith("pair bo with ada on core/: 1 → 2")
    learned = [(41 + day, "bo", f"core/m{day % 3}.py") for day in range(12)]
    assert ask("what-if", history(changes + learned))[0]["bus_factor"].tolist() == [2]


def test_one_hot_file_does_not_decide_the_bus_factor():
    changelog = [(day, "cy", "docs/p0.py") for day in range(40)]
    wider = [(day, author, path.replace(".", f"{day % 2}.")) for day, author, path in usual(60)]
    assert ask("what-if", history(wider + changelog))[0]["people"].tolist() == [["ada"]]


def test_assign_weighs_files_and_admits_a_strange_task():
    graph = history(
        usual(20), "Task:open CHANGED File:ui/v0.py", **{"Task:open": {"name": "Work", "status": "open"}}
    )
    rows, told = ask("assign", graph, top=1)
    assert (
        rows["person"].tolist() == ["bo"]
        and "knows ui/v0.py" in rows["reason"][0]
        and "resembles" not in told
    )
    real, told = ask("assign", graph, title="Crash in docs/p1.py", top=1)
    assert real["person"].tolist() == ["cy"] and "resembles" not in told
    strange, told = ask("assign", graph, title="Order pizza", top=1)
    assert "Nothing in the history resembles" in told and strange["score"][0] < real["score"][0] / 2


def test_a_team_covers_paths():
    rows, _ = ask("team", history(usual()), skills=["core/", "ui/v1.py"])
    assert dict(zip(rows["id"], rows["covers"], strict=True)) == {"ada": "core/", "bo": "ui/v1.py"}


def test_a_mentor_knows_the_code_that_the_newcomer_works_on():
    graph = history([*usual(), (40, "new", "ui/v1.py")])
    rows, _ = ask("team", graph, mentor="new")
    assert rows["id"][0] == "bo" and "new" not in set(rows["id"]) and "knows the code" in rows["reason"][0]
    assert ask("team", graph, mentor="new", skills=["docs/"])[0]["id"][0] == "cy"
    with pytest.raises(InputError, match="--mentor goes with"):
        ask("team", graph, mentor="new", replace="bo")


def test_a_mentor_without_files():
    work = [(day, author, "") for day, author, _ in usual()]
    ties = [
        "Task:c0001 REQUIRES Skill:lasers",
        "Task:open REQUIRES Skill:lasers",
        "new ASSIGNED_TO Task:open",
    ]
    rows, _ = ask("team", history(work, *ties), mentor="new")
    assert rows["id"][0] == "cy" and "needing lasers" in rows["reason"][0]
    assert "cy" not in set(
        ask("team", history(work, *ties, "cy BLAMED new"), mentor="new", adverse="BLAMED")[0]["id"]
    )
    rows, told = ask("team", history(work, new={}), mentor="new")
    assert rows["id"][0] == "ada" and "only the most experienced" in told


def test_stored_answers_and_the_report_agree_with_the_commands(workspace, tmp_path):
    (workspace.folder / "graphdb.toml").write_text('[[analysis]]\nrun = "ownership"\n', encoding="utf-8")
    workspace.load(shop(tmp_path / "shop", ["core/m0.py"]))
    workspace.sync()
    stored, rows = workspace.query("ownership"), workspace.ownership()
    assert len(rows) == 3 and stored.fillna("").to_dict("list") == rows.fillna("").to_dict("list")
    found = workspace.experts("core/*.py", write=True)
    assert workspace.query("experts")["id"].tolist() == found["id"].tolist()
    workspace.report()
    reason = workspace.what_if()["reason"][0]
    assert "(core/)" in reason and reason[1:] in (workspace.folder / "report.html").read_text("utf-8")


def test_a_path_that_only_an_open_task_names_is_no_orphan():
    planned = {"Task:open": {"status": "open"}, "File:new/a.py": {"path": "new/a.py", "project": "shop"}}
    rows, _ = ask("ownership", history(usual(), "Task:open CHANGED File:new/a.py", **planned))
    assert sorted(rows["path"]) == ["core/", "docs/", "ui/"]


def test_a_short_history_is_answered_with_a_warning():
    rows, told = ask("what-if", history(usual(5)))
    assert rows["people"].tolist() == [["ada"]] and "too little history to rely on for shop" in told
    assert "too little" not in ask("what-if", history(usual()))[1]
    graph = history(usual(5), "eve EMAILED ada")
    assert "too little" in ask("what-if", graph, leaves=["ada"])[1]
    assert "too little" not in ask("what-if", graph, leaves=["eve"])[1]


def test_reasons_speak_of_commits_issues_and_folders():
    ties = [f"Task:c{number:04} REQUIRES Skill:core" for number in range(40) if number % 5 > 1]
    issue = {"Task:i1": {"name": "Work", "kind": "issue", "status": "open"}}
    graph = history(usual(), *ties, "ada ASSIGNED_TO Task:i1", "Task:i1 PART_OF Project:shop", **issue)
    assert "(made 24 commits and has 1 open)" in ask("stakeholders", graph, project="shop")[0]["reason"][0]
    assert ask("experts", graph, text="shop")[0]["reason"][0].startswith("made 24 commits in shop")
    assert "made 24 commits in core/" in " ".join(
        ask("assign", graph, title="Mend", skills=["core"])[0]["reason"]
    )
    assert "3 folders: " in ask("ownership", graph)[1]
