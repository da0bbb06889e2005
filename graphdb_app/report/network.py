"""The map's data: a dot for each person or else for each group, their ties, and the filters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import ranked
from graphdb_app.graph.core import pair_keys
from graphdb_app.report.groups import Groups
from graphdb_app.report.layout import apart, layout
from graphdb_app.report.study import Study

PALETTE = (
    *("#332288", "#44AA99", "#CC6677", "#DDCC77", "#88CCEE"),
    *("#117733", "#882255", "#999933", "#AA4499", "#444444"),
)
GREY = "#A3A8B1"
"""Paul Tol's muted scheme, made for colour-blind readers, and charcoal. Further groups are grey."""
RADIUS = 1000
MOST_GROUPS, MOST_PROJECTS, MOST_LONERS = 150, 200, 50
TIES = 8
"""For each dot."""
MOST_PERIODS = 31
"""The periods in which something was active are the bits of one number."""
UNITS = {"D": "%Y-%m-%d", "W": "%Y-%m-%d", "M": "%Y-%m", "Y": "%Y"}


def colour(group: int) -> str:
    return PALETTE[group] if 0 <= group < len(PALETTE) else GREY


def network(study: Study) -> dict[str, Any] | None:
    """Plain lists with an entry per dot or per tie, which refer to dots by position."""
    dots = _dots(study)
    if not len(dots):
        return None
    ties = sparse.triu(dots.members @ study.recent_ties @ dots.members.T, k=1)
    ties = sparse.csr_array(ties + ties.T)
    order = study.by_reliance if study.shows_people else np.arange(len(dots))
    radii = _radii(_person_sizes(study), 0.075) if study.shows_people else _radii(dots.sizes * 1.0, 0.12)
    points = layout(ties, study.partition if study.shows_people else np.zeros(len(dots), int))
    degree = np.diff(ties.indptr)
    # A few loners are worth seeing; a crowd of them is drawn only when searched for.
    drawn = (degree > 0) | ((degree == 0).sum() <= MOST_LONERS) | (not study.shows_people)
    points[drawn] = apart(points[drawn], radii[drawn] + (0.35 * radii.min() if study.shows_people else 0.05))
    scale = RADIUS / (np.abs(points) + radii).max()
    one, other, _, rank = ranked(ties, TIES if study.shows_people else TIES // 2)
    periods, active, tied = _activity(study, dots, pair_keys(one, other, directed=False))
    colourings = [study.teams, study.communities] if study.shows_people else []
    return {
        "noun": dots.noun,
        "plural": dots.plural,
        "names": dots.names,
        "x": _whole(points.real * scale),
        "y": _whole(points.imag * scale),
        "radius": (radii * scale).round(1).tolist(),
        "order": order.tolist(),
        "undrawn": np.flatnonzero(~drawn).tolist(),
        "active": active.tolist(),
        "ties": {"from": one.tolist(), "to": other.tolist(), "rank": rank.tolist(), "active": tied.tolist()},
        "periods": periods,
        "projects": _projects(study, dots),
        "palette": [*PALETTE, GREY],
        "colourings": [
            {"noun": each.noun, "names": each.names, "of": each.of.tolist()}
            for each in colourings
            if len(each)
        ],
        **(
            {"keys": list(map(study.key, study.ids)), "gone": np.flatnonzero(~study.here).tolist()}
            if study.shows_people
            else {"members": dots.sizes.tolist()}
        ),
    }


def dots_of(study: Study, ids: Sequence[str]) -> list[int]:
    """The dots of these people, or of their groups."""
    people = study.ids.get_indexer(pd.Index(ids))
    dots = _dots(study).of[people[people >= 0]]
    return list(np.unique(dots[dots >= 0]).tolist())


def _dots(study: Study) -> Groups:
    if study.shows_people:
        return Groups("person", "people", study.names.tolist(), np.arange(study.people.size))
    return study.groups.largest(MOST_GROUPS)


def _person_sizes(study: Study) -> Floats:
    """By reliance. What is not a person has none, and goes by its ties."""
    if study.reliance.any():
        return np.asarray(0.02 + study.reliance)
    return np.asarray(1.0 + np.diff(study.ties.indptr))


def _whole(numbers: Floats) -> list[int]:
    return list(numbers.round().astype(int).tolist())


def _radii(sizes: Floats, covered: float) -> Floats:
    """Areas grow with the sizes, though more slowly, and together cover a share of the unit disc."""
    area = sizes**0.85
    radii = np.sqrt(area / area.sum() * covered)
    return np.asarray(radii * min(1, covered / radii.max()))


def _activity(study: Study, dots: Groups, pairs: Ints) -> tuple[list[str], Ints, Ints]:
    """The periods, and those in which each dot and each of the pairs was active. Undated ties always are."""
    graph, names = study.friendly, []
    bits = np.full(len(graph.events), 2**MOST_PERIODS - 1)
    if dated := graph.span:
        known = ~np.isnan(graph.time)
        for unit, written in UNITS.items():
            first, last = (pd.Period(np.datetime64(int(time), "s"), unit) for time in dated)
            if last.ordinal - first.ordinal < MOST_PERIODS or unit == "Y":
                starts = pd.period_range(max(first, last - MOST_PERIODS + 1), last).start_time
                seconds = starts.to_numpy("datetime64[s]").astype(float)
                bits[known] = 1 << np.searchsorted(seconds[1:], graph.time[known], side="right")
                names = starts.strftime(written).tolist()
                break
    one, other = dots.of[graph.source], dots.of[graph.target]
    active = np.zeros(len(dots) + 1, int)
    np.bitwise_or.at(active, np.concatenate([one, other]), np.tile(bits, 2))
    distinct, which = np.unique(pairs, return_inverse=True)
    tied = np.zeros(len(distinct) + 1, int)
    np.bitwise_or.at(tied, pd.Index(distinct).get_indexer(pair_keys(one, other, directed=False)), bits)
    return names, active[:-1], tied[which]


def _projects(study: Study, dots: Groups) -> list[dict[str, Any]]:
    sizes = np.diff(study.project_members.indptr)
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_PROJECTS, np.count_nonzero(sizes))]
    inside = (study.project_members[largest] @ dots.members.T).toarray() >= study.smallest
    found = [
        {"name": study.whole.nodes["name"].iloc[project], "dots": np.flatnonzero(row).tolist()}
        for project, row in zip(largest, inside, strict=True)
        if row.any()
    ]
    return sorted(found, key=lambda project: project["name"])
