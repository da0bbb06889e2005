"""What each section of the page shows, as plain values. The template sees nothing but these and the map.

With `groups_only`, no question's reason is passed on, since a reason may name anyone.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphdb_app.base.arrays import Floats
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, sentence
from graphdb_app.questions.answer import Answer, best
from graphdb_app.report.layout import room_for_labels
from graphdb_app.report.network import colour
from graphdb_app.report.study import Study

Row = dict[str, Any]
ROWS, GROUPS, PROJECTS, WEIGHTS = 8, 12, 100, 8
PLACED = 400
"""t-SNE takes seconds for more, and the picture would say less."""
PLAN_RISKS = {
    "cycle": ("dependency cycle", ""),
    "late": ("overdue task", ""),
    "risk": ("open risk", ""),
    "handover": ("handover without contact", "handovers without contact"),
}
CHANGES = {
    "rose": "Gained influence",
    "fell": "Lost influence",
    "moved": "Changed community",
    "new tie": "New ties",
    "arrived": "Newly connected",
    "returned": "Back again",
    "gone": "No longer connected",
}


def sections(study: Study) -> Row:
    return {
        "key_people": key_people(study),
        "matrix": matrix(study),
        "chart": chart(study),
        "projects": projects(study),
        "introductions": introductions(study),
        "assignees": assignees(study),
        "weights": weights(study),
        "embedding": embedding(study),
        "changes": changes(study),
        "trust": {
            "links": _backtest(study.introductions, "ndcg@10"),
            "assign": _backtest(study.assignees, "mrr@10"),
        },
    }


def _records(rows: pd.DataFrame, *columns: str) -> list[Row]:
    return list(rows.reindex(columns=list(columns)).to_dict("records"))


def _dots(study: Study, ids: pd.Series) -> NDArray[np.object_]:
    """Where the people are on the map; None if it shows groups."""
    position = {id: at for at, id in enumerate(study.people.nodes["id"])} if study.shows_people else {}
    return np.array([position.get(id) for id in ids], object)


def key_people(study: Study) -> list[Row]:
    if study.groups_only or (rows := study.key_people.rows).empty:
        return []
    names = np.array([*study.teams.names, ""], object)[study.teams.of]
    team = rows["id"].map(pd.Series(names, study.people.nodes["id"]))
    return _records(
        rows.assign(team=team, dot=_dots(study, rows["id"])), "name", "team", "dot", "score", "reason"
    )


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
    """The most exposed first; without projects, the skills and ties that rest on one or two people."""
    rows = study.weak_spots.rows.reindex(columns=["kind", "id", "name", "bus_factor", "reason"])
    plans = study.plans.rows.reindex(columns=["project", "kind", "name", "reason"])
    if study.groups_only:
        project_members = np.diff(study.org.involvement.indptr)
        rows = rows[
            (rows["kind"] == "project") & rows["id"].isin(study.org.ids[project_members >= study.smallest])
        ]
    # A project that nobody is left on is over, more often than not.
    rows = rows.sort_values("bus_factor", key=lambda people: people.replace(0, np.inf), kind="stable")
    shown = _records(rows.head(PROJECTS), "kind", "id", "name", "bus_factor", "reason")
    for row in shown:
        id = row.pop("id")
        own = plans[(plans["project"] == id) & (row["kind"] == "project")]
        counts = own["kind"].value_counts()
        row["counts"] = {kind: int(counts[kind]) for kind in PLAN_RISKS if kind in counts}
        row["plan"] = sentence([count(number, *PLAN_RISKS[kind]) for kind, number in row["counts"].items()])
        row["risks"] = []
        if study.groups_only:
            row["reason"] = ""
        elif row["counts"]:
            row["plan"] = sentence(own["reason"][own["kind"] == "summary"].tolist())
            worst = own[own["kind"].isin(list(PLAN_RISKS))].drop_duplicates("kind")
            row["risks"] = _records(worst, "kind", "name", "reason")
    return {"rows": shown, "more": len(rows) - len(shown)}


def introductions(study: Study) -> list[Row]:
    """The likeliest among those who are still here, with nobody in two of them while there are others."""
    if study.groups_only or (rows := study.introductions.rows).empty:
        return []
    gone = study.org.ids[study.org.gone]
    rows = best(rows[~rows["source"].isin(gone) & ~rows["target"].isin(gone)], 0)
    seen: set[str] = set()
    chosen: list[int] = []
    for at, pair in enumerate(zip(rows["source"], rows["target"], strict=True)):
        if len(chosen) < ROWS and (seen.isdisjoint(pair) or not study.shows_people):
            seen.update(pair)
            chosen.append(at)
    rows = rows.iloc[chosen]
    dots = {f"{end}_dot": _dots(study, rows[end]) for end in ("source", "target")}
    return _records(rows.assign(**dots), "source_name", "target_name", *dots, "reason")


def assignees(study: Study) -> Row:
    if study.groups_only or (rows := study.assignees.rows).empty:
        return {"rows": [], "more": 0}
    shown = best(rows, ROWS)
    shown = shown.assign(dot=_dots(study, shown["person"]))
    return {"rows": _records(shown, "title", "name", "dot", "reason"), "more": len(rows) - len(shown)}


def weights(study: Study) -> list[Row]:
    learned = study.introductions.details.get("weights") or {}
    strongest = sorted(learned, key=lambda name: -abs(learned[name]))[:WEIGHTS]
    rows = [{"name": name, "weight": learned[name]} for name in strongest if round(learned[name], 2)]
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
        names, of = study.people.nodes["name"].iloc[chosen].tolist(), groups.of[chosen].tolist()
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
    for id, name in (("id", "name"), ("other_id", "other_name")):  # of a new tie, the reason is not shown
        marks = rows[id].astype("str").map(study.absent).astype("str").where(rows["change"] == "new tie")
        rows[name] = rows[name].astype("str") + (" (" + marks + ")").fillna("")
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


def _backtest(answer: Answer, metric: str) -> list[Row]:
    """The best first."""
    used = answer.details.get("chosen", "auto")
    rows = [
        {name: row[name] for name in ("method", "value", "low", "high")} | {"used": row["method"] == used}
        for row in answer.details.get("backtest", ())
        if row["metric"] == metric
    ]
    return sorted(rows, key=lambda row: -row["value"])
