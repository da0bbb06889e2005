"""The sentences at the top of the page, drawn from what its sections show."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from graphdb_app.base.wording import count, listing, people, percent, sentence
from graphdb_app.report.groups import SMALLEST_SHOWN
from graphdb_app.report.sections import PLAN_RISKS, Row
from graphdb_app.report.study import Study

SHOWN = 5
CENTRAL_SHARE, MOSTLY = 0.05, 0.7


class Finding(NamedTuple):
    section: str
    claim: str
    support: str


def findings(study: Study, shown: Row) -> list[Finding]:
    """What calls for action comes before what describes."""
    kinds = (
        _key_people,
        _exposure,
        _plans,
        _groups,
        _introduction,
        _concentration,
        _chart,
        _trust,
        _outliers,
        _change,
        _closest,
        _contacts,
    )
    return list(islice((finding for kind in kinds for finding in kind(study, shown)), SHOWN))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _key_people(study: Study, shown: Row) -> Iterator[Finding]:
    if leading := shown["key_people"][:3]:
        rows = [row for row in leading if row["score"] >= leading[0]["score"] / 2]
        why = sentence(rows[0]["reason"].split("; ")[:2])
        verb = "matter" if len(rows) > 1 else "matters"
        claim = f"{listing(row['name'] for row in rows)} {verb} most to how work gets done."
        yield Finding("people", claim, f"{rows[0]['name']} comes first: {why}.")


def _exposure(study: Study, shown: Row) -> Iterator[Finding]:
    if not (rows := [row for row in shown["projects"]["rows"] if row["bus_factor"]]):
        return
    first, fewest = rows[0], rows[0]["bus_factor"]
    why = (
        first["reason"].partition("; ")[0]
        or "their departure would leave most of it with nobody who knows it"
    )
    if first["kind"] == "bridge":
        yield Finding("projects", f"{first['name']} is {why}.", "One departure would cut them off.")
        return
    names = [row["name"] for row in rows if (row["kind"], row["bus_factor"]) == (first["kind"], fewest)]
    who = "one person" if fewest == 1 else people(fewest)
    if len(names) > 1:
        yield Finding("projects", f"{listing(names, 2)} each rest on {who}.", f"{names[0]}: {why}.")
    else:
        claim = f"{names[0]} is the most exposed {first['kind']}: it rests on {who}."
        yield Finding("projects", claim, f"{capitalised(why)}.")


def _plans(study: Study, shown: Row) -> Iterator[Finding]:
    if troubled := [row for row in shown["projects"]["rows"] if row["counts"]]:
        worst = max(troubled, key=lambda row: sum(row["counts"].values()))
        troubles = listing(count(number, *PLAN_RISKS[kind]) for kind, number in worst["counts"].items())
        among = f" In all, {len(troubled)} plans have warnings." * (len(troubled) > 1)
        yield Finding(
            "projects", f"{worst['name']} has the most warnings in its plan.", f"It has {troubles}.{among}"
        )


def _groups(study: Study, shown: Row) -> Iterator[Finding]:
    if not (matrix := shown["matrix"]):
        return
    inside = np.diagonal(matrix["shares"])
    if matrix["noun"] == "community":
        sizes = study.communities.sizes
        claim = f"People fall into {count(len(sizes), 'main community', 'main communities')}."
        share = percent(sizes[:3].sum() / study.people.size) if len(sizes) > 3 else ""
        support = f"The three largest hold {share} of them. " * bool(share)
        own = f"The largest has {people(sizes[0])} and keeps {percent(inside[0])} of its collaboration to itself."
        yield Finding("teams", claim, support + own)
    elif inside.any():
        closed = int(inside.argmax())
        support = (
            f"{capitalised(percent(inside[closed]))} of its collaboration stays inside it, "
            f"against {percent(float(np.median(inside)))} for a typical team."
        )
        yield Finding("teams", f"{matrix['names'][closed]} is the team that keeps most to itself.", support)


def _introduction(study: Study, shown: Row) -> Iterator[Finding]:
    for row in shown["introductions"][:1]:
        claim = f"{row['source_name']} and {row['target_name']} are worth introducing."
        yield Finding("suggestions", claim, f"They have no tie on record; {row['reason']}.")


def _concentration(study: Study, shown: Row) -> Iterator[Finding]:
    everyone = study.people.size
    central = study.by_influence[: max(round(CENTRAL_SHARE * everyone), SMALLEST_SHOWN)]
    if study.ties.nnz and everyone >= 4 * len(central):
        rest = np.ones(everyone, bool)
        rest[central] = False
        share = 1 - study.ties[rest][:, rest].sum() / study.ties.sum()
        claim = f"{people(len(central))} have a part in {percent(share)} of all collaboration."
        yield Finding(
            "map", claim, f"They are the most central {percent(len(central) / everyone)} of {everyone:,}."
        )


def _chart(study: Study, shown: Row) -> Iterator[Finding]:
    if (chart := shown["chart"]) and (together := chart["together"]):
        claim = f"Day-to-day work {'largely follows' if together >= MOSTLY else 'cuts across'} the org chart."
        yield Finding("teams", claim, f"{percent(together)} of people are in their team's main community.")


def _trust(study: Study, shown: Row) -> Iterator[Finding]:
    rows = shown["trust"]["links"]
    if len(rows) > 1 and rows[0]["used"] and not study.groups_only:
        used, next_best = rows[:2]
        verdict = "clearly beat" if used["low"] > next_best["high"] else "had no clear lead over"
        claim = f"In a test on this data, the suggested ties {verdict} the next best method."
        yield Finding(
            "trust",
            claim,
            f"They scored {used['value']:.2f} against {next_best['value']:.2f}, where 1 is perfect.",
        )


def _outliers(study: Study, shown: Row) -> Iterator[Finding]:
    if (few := int((np.diff(study.ties.indptr) < 2).sum())) >= study.smallest:
        claim = f"{people(few)} {'has' if few == 1 else 'have'} one contact or none."
        yield Finding("map", claim, f"That is {percent(few / study.people.size)} of everyone on record.")


def _change(study: Study, shown: Row) -> Iterator[Finding]:
    if shown["changes"] and (new := study.changes.details["counts"].get("new tie", 0)) >= study.smallest:
        claim = f"{count(new, 'new tie')} formed after {shown['changes']['since']}."
        yield Finding("changes", claim, f"There are now {study.ties.nnz // 2:,} in all.")


def _closest(study: Study, shown: Row) -> Iterator[Finding]:
    if (matrix := shown["matrix"]) and (
        shares := np.array(matrix["shares"]) * (1 - np.eye(len(matrix["names"])))
    ).any():
        one, other = (matrix["names"][at] for at in np.unravel_index(shares.argmax(), shares.shape))
        support = f"That is {percent(shares.max())} of its collaboration, the most between any two {matrix['plural']}."
        yield Finding("teams", f"{one} leans on {other}.", support)


def _contacts(study: Study, shown: Row) -> Iterator[Finding]:
    if study.ties.nnz and study.people.size >= study.smallest:
        typical = count(float(np.median(np.diff(study.ties.indptr))), "contact")
        yield Finding(
            "map", f"A typical person has {typical}.", f"There are {people(study.people.size)} on record."
        )
