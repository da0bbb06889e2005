"""`changes` reports what people did differently, not where a period was cut."""

from graphdb_app.graph.people import LARGEST_GROUP, fold_people
from graphdb_app.graph.selection import Selection
from graphdb_app.questions.changes import changes

LAST_YEAR, THIS_YEAR = ("2024-01-01", "2024-12-31"), ("2025-01-01", "2025-12-31")


def between_years(graph):
    before, after = (Selection(since=a, until=b).apply(graph, "people") for a, b in (LAST_YEAR, THIS_YEAR))
    return changes(before, after, top=0, history=fold_people(graph)).rows


def test_a_project_that_outgrows_the_folding_limit_changes_nothing(build):
    lines = [f"ada MET {other} {year}-06-01" for other in ("bo", "cy") for year in (2024, 2025)]
    for year, size in ((2024, LARGEST_GROUP - 5), (2025, LARGEST_GROUP + 5)):
        lines += [
            f"{each} WORKS_ON p1 {year}-06-01" for each in ("ada", "bo", *(f"dev{n}" for n in range(size)))
        ]
    assert between_years(build(";".join(lines))).empty


def test_only_a_newcomer_has_arrived(build):
    graph = build(
        """ada MET back 2022-01-01; ada MET bo 2024-06-01; alone ASSIGNED_TO t1 2024-06-01; ada MET old 2024-06-01
        ada MET idle 2022-01-01; ada BUILT_ON idle 2025-06-01
        ada MET bo 2025-06-01; ada MET back 2025-06-01; ada MET new 2025-06-01; ada MET alone 2025-06-01"""
    )
    rows = between_years(graph).set_index("change")
    assert rows.loc[["arrived", "returned", "gone"], "id"].tolist() == ["new", "back", "old"]
    assert rows.loc["gone", "reason"].endswith("old is no longer active")
    assert "rose" not in rows.index  # Ada has more influence, but was no. 1 before


def test_someone_who_was_merged_since_has_neither_gone_nor_arrived(build):
    before = build("ada MET bo; quill MET bo")
    after = build("aq MET bo; aq MET bo", aq={"aliases": ["ada", "quill"]})
    assert changes(before, after).rows.empty
