"""Files from a table's column and from pull requests, and how they meet those of a repository."""

import json

import pytest

from tests.exports.repositories import ADA, BEN, commit, git, repository

HEADER = "id,project,assignee,status,created,reviewers,files\n"


def test_files_and_reviewers_columns(folder, edges, nodes):
    many = ";".join(f"a/{n}.py" for n in range(51))
    catalog = folder.read(
        tasks=HEADER
        + "c1,kiln,ada,done,2024-05-01,ben;cy,oven/a.py; ./oven/A.py;oven\\a.py;yarn.lock;vendor/z.c\n"
        + "c2,shop,ben,done,2024-05-02,ada,oven/a.py\n"
        + "c3,,ben,done,2024-05-03,,\"['x.py', 'y.py']\"\n"
        + f"c4,kiln,cy,done,2024-05-04,ada,{many}\n"
        + f"c5,kiln,cy,open,2024-05-05,,{many}\n"
    )
    changed = edges(catalog, "CHANGED")
    assert changed[:5] == [
        *("c1 CHANGED kiln:oven/A.py", "c1 CHANGED kiln:oven/a.py", "c2 CHANGED shop:oven/a.py"),
        *("c3 CHANGED x.py", "c3 CHANGED y.py"),
    ]
    assert [each[:2] for each in changed[5:]] == ["c5"] * 51
    assert edges(catalog, "REVIEWED") == [
        *("ada REVIEWED c2", "ada REVIEWED c4", "ben REVIEWED c1", "cy REVIEWED c1")
    ]
    files = nodes(catalog, "File")
    assert files["shop:oven/a.py"] == {"path": "oven/a.py", "name": "oven/a.py", "project": "shop"}
    assert files["x.py"] == {"path": "x.py", "name": "x.py"}
    assert catalog.wanted().edges["time"].notna().all()


def test_a_count_of_files_is_no_file(folder, nodes):
    catalog = folder.read(tasks="id,assignee,files\nc1,ada,3\nc2,ben,12\n")
    assert "File" not in catalog.wanted().nodes
    assert nodes(catalog, "Task")["c2"]["files"] == 12


@pytest.mark.parametrize(
    ("host", "project"), [("github.com", "github:acme/kiln"), ("code.example", "git:code.example/acme/kiln")]
)
def test_a_file_is_one_node_whoever_names_it(folder, edges, nodes, host, project):
    path = repository(
        folder.path / "checkout",
        commit(ADA, "one", "furnace/a.py", "made/b.py", ".gitattributes=made/* linguist-generated\n"),
        commit(BEN, "moved", "R furnace oven"),
    )
    git(path, "remote", "add", "origin", f"https://{host}/acme/kiln.git")
    pull = {
        "number": 1,
        "url": f"https://{host}/acme/kiln/pull/1",
        "author": {"login": "ada"},
        "mergedAt": "2024-05-06T00:00:00Z",
        "files": [{"path": each} for each in ("furnace/a.py", "oven/a.py", "made/b.py", "go.sum")],
    }
    pulls = folder.write("prs.json", json.dumps([pull]))
    table = folder.write("tasks.csv", HEADER + "c1,acme/kiln,cy,done,2024-05-01,,furnace/a.py\n")
    catalog = folder.load(path, pulls, table)
    assert {each["path"]: each["exists"] for each in nodes(catalog, "File").values()} == {
        ".gitattributes": True,
        "oven/a.py": True,
        "made/b.py": False,
    }
    changers = [each[:4] for each in edges(catalog, "CHANGED") if each.endswith(f"{project}:oven/a.py")]
    assert list(nodes(catalog, "Project")) == [project]
    assert changers == ["c1 C", "git:", "gith"]
