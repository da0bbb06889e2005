"""What each section of the page shows, as plain values. The template sees nothing but these and the map.

With `groups_only`, no question's reason is passed on, since a reason may name anyone.
"""

from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Floats
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, listing, sentence
from graphdb_app.questions.answer import best
from graphdb_app.report.exposure import with_successors
from graphdb_app.report.findings import findings
from graphdb_app.report.layout import room_for_labels
from graphdb_app.report.network import colour
from graphdb_app.report.study import KEY_PEOPLE, Study
from graphdb_app.report.text import of_ties

Row = dict[str, Any]
ROWS, GROUPS, PROJECTS, WEIGHTS = 8, 12, 100, 8
PLACED = 400
"""t-SNE takes seconds for more, and the picture would say less."""
TROUBLES = {
    "late": ("overdue task", ""),
    "cycle": ("dependency cycle", ""),
    "handover": ("handover between people with no tie", "handovers between people with no tie"),
}
CHANGES = {
    "rose": "More central",
    "fell": "Less central",
    "moved": "Changed community",
    "new tie": "New ties",
    "arrived": "Newly connected",
    "returned": "Back again",
    "gone": "No longer connected",
}


def _records(rows: pd.DataFrame, *columns: str) -> list[Row]:
    return list(rows.reindex(columns=list(columns)).to_dict("records"))


def key_people(study: Study) -> list[Row]:
    rows = study.standing.key_people.rows
    if study.groups_only or rows.empty:
        return []
    rows = rows[rows["id"].isin(study.ids) & ~rows["id"].isin(study.standing.passing)].head(KEY_PEOPLE)
    teams = np.array([*study.teams.names, ""], object)[study.teams.of[study.ids.get_indexer(rows["id"])]]
    rows = rows.assign(team=teams)
    return _records(rows, "id", "name", "team", "score", "reason")


def matrix(study: Study) -> Row | None:
    groups = study.groups.largest(GROUPS)
    if len(groups) < 2 or not study.ties.nnz:
        return None
    return {
        "noun": groups.noun,
        "plural": groups.plural,
        "names": groups.names,
        "sizes": groups.sizes.tolist(),
        "shares": groups.between(study.ties).tolist(),
        "more": len(study.groups) - len(groups),
    }


def chart(study: Study) -> Row | None:
    """Each team's people by community. Parts that are too small to show are left blank."""
    teams, found = study.teams.largest(GROUPS), study.communities
    if len(teams) < 2 or not len(found):
        return None
    overlap = teams.overlap(found)
    overlap[overlap < study.smallest] = 0
    rows = [
        {
            "name": name,
            "size": int(size),
            "parts": [
                {"name": found.names[at], "people": int(parts[at]), "colour": colour(at)}
                for at in np.argsort(-parts, kind="stable")[: min(np.count_nonzero(parts), GROUPS)]
            ],
        }
        for name, size, parts in zip(teams.names, teams.sizes, overlap, strict=True)
    ]
    return {"rows": rows, "names": found.names, "together": overlap.max(axis=1).sum() / teams.sizes.sum()}


def projects(study: Study) -> Row:
    """The most exposed first, and any other that a finding is about."""
    study = study.standing
    org, every = study.org, study.projects.assign(anchor=range(len(study.projects)))
    large = every[every["size"] >= study.smallest] if study.groups_only else every
    current = large[~large["dormant"]]
    told = current["id"].isin([finding.project for finding in findings(study)])
    listed = current[(np.arange(len(current)) < PROJECTS) | told]
    at_risk = listed[(listed["bus_factor"] <= 2) & ~listed["has_code"] & (not study.groups_only)]
    heirs = {
        project.id: {"id": org.ids[heir], "name": org.names[heir], "why": why}
        for project, _, _, heir, why in with_successors(org, at_risk)
        if heir >= 0
    }
    shown = _records(listed, "id", "anchor", "name", "bus_factor", "reason")
    for row in shown:
        plan = sentence(
            [count(number, *TROUBLES[kind]) for kind, number in study.troubles(row["id"]).items()]
        )
        row |= {"plan": plan, "risks": [], "heir": heirs.get(row["id"])}
        row |= {"reason": ""} if study.groups_only else _plan(study, row["id"])
    return {
        "rows": shown,
        "more": len(current) - len(shown),
        "small": len(every) - len(large),
        "dormant": listing(large["name"][large["dormant"]], 20),
    }


def _plan(study: Study, id: str) -> Row:
    """Its summary and its worst risk of each kind, if it has any."""
    if not (plans := study.plans):
        return {}
    summary, *rest = plans.findings(study.planned(id), 1)
    risks = [
        {"kind": each.kind, "name": plans.org.names[each.node], "reason": of_ties(each.reason)}
        for each in rest
        if each.kind != "critical"
    ]
    return {"plan": of_ties(summary.reason), "risks": risks} if risks else {}


def introductions(study: Study) -> list[Row]:
    """The likeliest among those who are still here, with nobody in two of them while there are others."""
    study = study.standing
    if study.groups_only or (rows := study.introductions.rows).empty:
        return []
    wanted = study.ids[study.here].difference(study.passing)
    rows = best(rows[rows["source"].isin(wanted) & rows["target"].isin(wanted)], 0)
    seen: set[str] = set()
    chosen: list[int] = []
    for at, pair in enumerate(zip(rows["source"], rows["target"], strict=True)):
        if len(chosen) < ROWS and (seen.isdisjoint(pair) or not study.shows_people):
            seen.update(pair)
            chosen.append(at)
    rows = rows.iloc[chosen]
    rows = rows.assign(reason=rows["reason"].map(of_ties))
    return _records(rows, "source", "source_name", "target", "target_name", "reason")


def assignees(study: Study) -> Row:
    if study.groups_only or (rows := study.standing.assignees.rows).empty:
        return {"rows": [], "more": 0}
    shown = best(rows, ROWS)
    return {"rows": _records(shown, "title", "person", "name", "reason"), "more": len(rows) - len(shown)}


def weights(study: Study) -> list[Row]:
    learned = study.standing.introductions.details.get("weights") or {}
    strongest = sorted(learned, key=lambda name: -abs(learned[name]))[:WEIGHTS]
    rows = [
        {"name": name.replace("contact", "tie"), "weight": learned[name]}
        for name in strongest
        if round(learned[name], 2)
    ]
    return sorted(rows, key=lambda row: -row["weight"])


def embedding(study: Study) -> Row | None:
    """t-SNE of the best-connected people's vectors, or PCA of the groups' mean vectors."""
    groups = study.groups
    if study.groups_only:
        groups = groups.largest(GROUPS)
        vectors = groups.members @ study.vectors / groups.sizes[:, None]
        names, of = groups.names, list(range(len(groups)))
    else:
        order = np.argsort(-np.diff(study.ties.indptr), kind="stable")
        chosen = order[np.abs(study.vectors[order]).sum(axis=1) > 0][:PLACED]
        vectors = study.vectors[chosen]
        names, of = study.names.iloc[chosen].tolist(), groups.of[chosen].tolist()
    if len(vectors) < 3:
        return None
    few = len(vectors) < 30
    plane = _principal(vectors) if few else _neighbourly(vectors)
    plane = (plane - plane.min(axis=0)) / np.maximum(np.ptp(plane, axis=0), 1e-12)
    labelled = room_for_labels(plane @ np.array([1, 1j]), 0.2 + 0.06j, GROUPS)
    dots = [
        {"x": float(x), "y": float(y), "name": name, "colour": colour(group), "labelled": at in labelled}
        for at, ((x, y), name, group) in enumerate(zip(plane, names, of, strict=True))
    ]
    return {"method": "PCA" if few else "t-SNE", "dots": dots, "names": groups.names, "plural": groups.plural}


def _principal(vectors: Floats) -> Floats:
    left, values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.asarray(left[:, :2] * values[:2])


def _neighbourly(vectors: Floats) -> Floats:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # or its sums would depend on the number of threads
        model = TSNE(perplexity=min(30, len(vectors) / 4), max_iter=500, random_state=0)
        return np.asarray(model.fit_transform(vectors))


def changes(study: Study) -> Row | None:
    if not study.earlier or not (counts := study.changes.details.get("counts")):
        return None
    rows = study.changes.rows[: 0 if study.groups_only else None].astype({"other_name": "str"})
    rows = rows.fillna({"other_name": ""})
    for id, name in (("id", "name"), ("other_id", "other_name")):
        marks = rows[id].astype("str").map(study.absent).astype("str")
        rows[name] = rows[name].astype("str") + (" (" + marks + ")").fillna("")
    rows["reason"] = [
        of_ties(reason).replace("of their contact is", "of their collaboration is")
        for reason in rows["reason"]
    ]
    kinds = [
        {
            "title": title,
            "count": counts[kind] if counts[kind] >= study.smallest else None,
            "rows": _records(rows[rows["change"] == kind].head(3), "name", "other_name", "reason"),
        }
        for kind, title in CHANGES.items()
        if counts.get(kind)
    ]
    return {"since": day(study.earlier[0]), "by_sync": study.earlier[2], "kinds": kinds}
