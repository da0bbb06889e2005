"""How far to trust the page: doubts about the data, and each backtest with a verdict in plain words."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphdb_app.base.wording import count, listing
from graphdb_app.facts.ownership.knowledge import FEWEST_CHANGES
from graphdb_app.report.study import Study


class Test(NamedTuple):
    title: str
    metric: str
    success: str
    """What the metric counts, with a place for how often."""
    baseline: str
    rule: str
    """The baseline in words."""


CODE = Test(
    "Who knows a file",
    "hit@5",
    "The next to change a file was among the first five named in {} past cases",
    "busiest-lately",
    "asking the busiest",
)
ASSIGN = Test(
    "Who should take a task",
    "hit@5",
    "Whoever took a task was among the first five suggested in {} past cases",
    "most-active-in-project",
    "asking the busiest in its project",
)
LINKS = Test(
    "Introductions",
    "recall@10",
    "A new tie was among the person's ten suggestions in {} cases",
    "popularity",
    "suggesting the best connected",
)


def doubts(study: Study) -> list[str]:
    standing = study.standing
    return [*study.doubts, *standing.once("doubts", lambda: _of_the_graph(standing))]


def _of_the_graph(study: Study) -> list[str]:
    knowledge, nodes, found = study.code_facts.knowledge, study.code_facts.graph.nodes, []
    if study.whole.span is None:
        found.append(
            "The data has no dates, so old and recent work count alike, and nobody counts as inactive."
        )
    if not knowledge.has_files:
        return found
    projects = np.unique(knowledge.files.project[knowledge.files.living])
    names = nodes.iloc[projects[projects >= 0]].set_index("id")["name"]
    shallow = names.index.isin(list(knowledge.too_little))
    short = ~shallow & np.array([knowledge.changes_in[id] < FEWEST_CHANGES for id in names.index], bool)
    for which, doubt in (
        (
            shallow,
            "Who knows the code of {} cannot be told from a shallow clone. Run `git fetch --unshallow`.",
        ),
        (short, f"With under {FEWEST_CHANGES} commits, there is too little history to rely on for {{}}."),
    ):
        if which.any():
            named = (
                count(which.sum(), "repository", "repositories")
                if study.groups_only
                else listing(names[which])
            )
            found.append(doubt.format(named))
    return found


def backtests(study: Study) -> list[dict[str, Any]]:
    """One for each kind of advice that could be tested."""
    study = study.standing
    code = study.ask("evaluate-ownership", study.code_facts).rows if len(study.folders) else pd.DataFrame()
    links = study.introductions.details
    found = [
        verdict(CODE, code.to_dict("records"), "experts"),
        verdict(ASSIGN, study.assignees.details.get("backtest", ()), "auto"),
        verdict(LINKS, links.get("backtest", ()), links.get("chosen", "auto")),
    ]
    return [each for each in found if each]


def verdict(test: Test, results: Iterable[Mapping[str, Any]], method: str) -> dict[str, Any] | None:
    """A lead counts only where the two 95% intervals do not overlap."""
    rows = {row["method"]: row for row in results if row["metric"] == test.metric}
    if method not in rows or test.baseline not in rows:
        return None
    used, simple = rows[method], rows[test.baseline]
    tenths = [round(10 * each["value"]) for each in (used, simple)]
    # Tenths are easiest to read, unless they would hide a difference or claim "never" or "always".
    whole = 10 if tenths[0] != tenths[1] and not {0, 10} & set(tenths) else 100
    ours, theirs = (round(whole * each["value"]) for each in (used, simple))
    judged = "Not clearly better than"
    if used["low"] > simple["high"]:
        judged = "Better than"
    elif used["high"] < simple["low"]:
        judged = "Worse than"
    return {
        "title": test.title,
        "verdict": f"{judged} {test.rule}.",
        "figures": f"{test.success.format(f'{ours} of {whole}')}; {test.rule} gives {theirs} of {whole}.",
        "rows": sorted(
            ({**row, "used": name == method} for name, row in rows.items()), key=lambda row: -row["value"]
        ),
    }
