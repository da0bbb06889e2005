"""Who knows each living area or file, and how well that would have been told in the past."""

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import counts, entry, keep_columns, largest_first
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing, percent, sentence
from graphdb_app.catalogue.code import EvaluateOwnership, Ownership
from graphdb_app.errors import Unanswerable
from graphdb_app.evaluation.ownership import backtest
from graphdb_app.facts.core import Facts
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.cover import Cover
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.presence import present
from graphdb_app.graph.core import FILE, PERSON
from graphdb_app.questions import checks
from graphdb_app.questions.answer import Answer, NodeValues, Stored, Ties

STATES = ("orphaned", "one-person", "shared")
"""By the number of holders."""
COLUMNS = ["project", "path", "files", "owner", "share", "backup", "state", "last_change", "reason"]
TESTED_DAYS, TESTED_PERIODS = 180, 3


def ownership(facts: Facts, asked: Ownership) -> Answer:
    """What is stored is every area, whatever the rows are about."""
    knowledge, here = _knowledge(facts), present(facts.work)
    files: Ints = np.flatnonzero(knowledge.files.living)
    singly = asked.files
    if asked.path is not None:
        match = knowledge.files.read(asked.path)
        files, singly = match.files, singly or match.kind == "glob" or len(match.files) == 1
    knowledge.warn_of_short_histories(files)
    files = np.intersect1d(files, knowledge.telling)
    if singly or not len(files):
        areas = Areas.of_each(knowledge, files)
    else:
        areas = Areas.of_all(knowledge) if asked.path is None else Areas.cut(knowledge, files)
    rows = _table(areas, here)
    if len(rows):
        states = listing(f"{(rows['state'] == each).sum():,} {each}" for each in STATES)
        more = f" Showing the {asked.top} riskiest." * (0 < asked.top < len(rows))
        notes.note(f"{areas.counted(np.arange(len(areas)))}: {states}.{more}")
    stored: tuple[Stored, ...] = ()
    if facts.storing:
        everything = Areas.of_all(knowledge)
        stored = _stored(
            everything, rows if everything.grouping is areas.grouping else _table(everything, here)
        )
    return Answer(rows.head(asked.top or len(rows)).reset_index(drop=True), stored)


def evaluate_ownership(facts: Facts, asked: EvaluateOwnership) -> pd.DataFrame:
    """`experts PATH` and its baselines, on the known people who changed each known file after each cut."""
    knowledge, now, length = _knowledge(facts), facts.work.recency.now, TESTED_DAYS * DAY
    latest = [(now - back * length, now - (back - 1) * length) for back in range(TESTED_PERIODS, 0, -1)]
    rows = backtest(knowledge, checks.spans(asked.cuts, asked.days, TESTED_DAYS, lambda: latest), asked.seed)
    if rows.empty:
        raise Unanswerable(
            "There is nothing to test on: it takes dated changes to the same files on both sides of the cut, "
            f"and so over {TESTED_DAYS} days of history when no --cut is given."
        )
    notes.note(
        f"Tested on {count(rows.attrs['files'], 'file')}, in {count(rows.attrs['periods'], 'period')}."
    )
    return rows


def _knowledge(facts: Facts) -> Knowledge:
    facts.knowledge.require_files()
    return facts.knowledge


def _table(areas: Areas, here: Bools) -> pd.DataFrame:
    """Indexed by area, the riskiest first."""
    nodes, cover = areas.knowledge.work.graph.nodes, Cover(areas, here)
    ids, names = (np.append(nodes[column].to_numpy(object), np.nan) for column in ("id", "name"))
    holders, gone, totals = areas.holders(here), keep_columns(areas.known, ~here), areas.known.sum(axis=1)
    lost = gone.sum(axis=1) / np.where(totals > 0, totals, 1)

    def about(area: int) -> tuple[object, float, object, str]:
        holding = largest_first(holders, area)
        owner = holding[0] if len(holding) else -1
        backup = holding[1] if len(holding) > 1 else cover.best(area, holding)
        clauses = [f"{names[owner]} {cover.told(area, owner)}"] if len(holding) else []
        if len(holding) < 2:
            clauses += _departed(cover, area, largest_first(gone, area), lost[area], len(holding))
        if backup < 0:
            clauses.append(f"nobody {'else' if len(holding) else 'who is here'} knows it or its neighbours")
        else:
            who = (
                names[backup] if len(holding) > 1 else f"the best placed to learn it is {names[backup]}, who"
            )
            clauses.append(f"{who} {cover.told(area, backup)}")
        if len(holding) > 2:
            clauses.append(f"also known to {listing(names[holding[2:]], 2)}")
        clauses.append("some folders or files inside it have rows of their own" * areas.has_inner_areas(area))
        share = entry(holders, area, owner) / totals[area] if len(holding) else np.nan
        return ids[owner], share, ids[backup], sentence(clauses)

    held = counts(holders)
    rows = pd.DataFrame(map(about, range(len(areas))), columns=["owner", "share", "backup", "reason"]).assign(
        project=areas.project_ids,
        path=areas.paths,
        files=counts(areas.members),
        state=np.array(STATES)[held.clip(max=2)],
        last_change=[None if np.isnan(time) else day(time) for time in cover.record.last_change],
    )
    risk = (areas.churn / (1 + held)).round(9)
    text = dict.fromkeys(set(COLUMNS) - {"files", "share"}, "str")
    return rows[COLUMNS].astype(text | {"share": "float", "files": int}).iloc[np.lexsort((-risk, held > 1))]


def _departed(cover: Cover, area: int, leavers: Ints, share: float, holders: int) -> list[str]:
    """Who knew it, where that is why few do now."""
    names = cover.areas.knowledge.work.graph.nodes["name"]
    if not len(leavers):
        return [] if holders else ["no change to it is on record"]
    if holders and share < 0.5:
        return []
    first = f"{names.iloc[leavers[0]]}, who {cover.told(area, leavers[0])}"
    who = f"people who are gone, mostly {first}" if len(leavers) > 1 else f"{first}, and is gone"
    if share > 1 - 1e-9:
        return [f"known only to {who}"]
    return [f"{'all but orphaned: ' * (not holders)}{percent(share)} of what was known of it went with {who}"]


def _stored(areas: Areas, rows: pd.DataFrame) -> tuple[Stored, ...]:
    """Each file gets what is true of its area."""
    ranked = rows.assign(rank=np.arange(1, len(rows) + 1)).loc[areas.of_file[areas.files]]
    files = ranked.assign(id=areas.knowledge.work.graph.nodes["id"].to_numpy(object)[areas.files], label=FILE)
    named = {"path": "area"} | {name: f"area_{name}" for name in ("rank", "state", "last_change", "reason")}
    owners = files[["owner", "id", "share"]].rename(columns={"owner": "source"}).assign(role="owner")
    backups = files[["backup", "id"]].rename(columns={"backup": "source"}).assign(role="backup")
    ties = pd.concat([owners, backups]).dropna(subset="source").rename(columns={"id": "target"})
    return (
        NodeValues(files[["label", "id", *named]].rename(columns=named).reset_index(drop=True)),
        Ties("LOOKS_AFTER", PERSON, FILE, ties.reset_index(drop=True)),
    )
