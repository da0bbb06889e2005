"""The digest's parts, put together as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from graphdb_app.base import wording
from graphdb_app.base.markdown import escaped
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, listing
from graphdb_app.errors import Unanswerable
from graphdb_app.graph.core import PERSON
from graphdb_app.report.digest import people
from graphdb_app.report.digest.owners import handovers
from graphdb_app.report.digest.period import Period
from graphdb_app.report.digest.trend import bus_factor_trend, movement
from graphdb_app.report.findings import Finding

MOST_ACTIONS, MOST_HANDOVER_REQUESTS, MOST_ROWS = 5, 2, 10
NAMED_KINDS = ("commit", "pull request", "issue")


def markdown(period: Period, findings: Sequence[Finding], doubts: Sequence[str] = ()) -> str:
    work, span = period.after.work, period.span
    if not (work.recency.dated and work.labelled(PERSON).any()):
        raise Unanswerable(
            f"A digest takes people and dated activity, and there is none up to {day(span.end)}. Run "
            "`graphdb-app load PATH` on a git repository, a tracker's export, or a table with a time column."
        )
    changes = handovers(period) if period.has_past else []
    quiet = people.went_quiet(period) if period.has_past else []
    newcomers = people.newcomers(period, quiet) if period.has_past else []
    lost, gained = ([each for each in changes if each.is_loss == is_loss] for is_loss in (True, False))
    trend = bus_factor_trend(period)
    moved = movement(trend)
    news = [
        (len(lost), f"{count(len(lost), 'part')} of the work lost an owner"),
        (
            len(gained),
            f"{len(gained):,} gained one"
            if lost
            else f"{count(len(gained), 'part')} of the work gained an owner",
        ),
        (len(quiet), f"{wording.people(len(quiet))} went quiet or left"),
        (len(newcomers), f"{wording.people(len(newcomers))} joined"),
        ((moved < 0).sum(), f"the bus factor fell in {listing(trend.index[moved < 0], 2)}"),
        ((moved > 0).sum(), f"the bus factor rose in {listing(trend.index[moved > 0], 2)}"),
    ]
    # Every value that enters the template is escaped, so no name can be missed.
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        finalize=lambda value: escaped(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return templates.get_template("digest.md").render(
        start=day(span.start),
        end=day(span.end),
        length=span.name,
        summary=_summary(period, [told for number, told in news if number]),
        doubts=doubts,
        actions=_actions(quiet, findings),
        lost=lost,
        gained=gained,
        quiet=quiet,
        newcomers=newcomers,
        dates=list(trend.columns),
        trend=list(_trend_rows(trend, moved)),
        most=MOST_ROWS,
        mentored=people.MENTORED,
        listing=listing,
        count=count,
    )


def _summary(period: Period, news: list[str]) -> str:
    work, length = period.after.work, period.span.name
    if active := int(np.count_nonzero(period.days_in_period)):
        kinds = work.graph.nodes.reindex(columns=["kind"])["kind"][period.holds(work.finished_at)]
        done = Counter(kinds.where(kinds.isin(NAMED_KINDS), "task"))
        finished = [count(done[kind], kind) for kind in (*NAMED_KINDS[1:], "task") if done[kind]]
        did = [
            f"{wording.people(active)} {'was' if active == 1 else 'were'} active",
            f"made {count(done['commit'], 'commit')}" if done["commit"] else "",
            f"finished {listing(finished)}" if finished else "",
        ]
        activity = f"{listing(filter(None, did))}."
    else:
        activity = f"Nobody was active: the newest activity on record is from {day(work.recency.now)}."
    if not period.has_past:
        return f"{activity} The history begins in this {length}, so there is nothing to compare it with."
    if not news:
        return f"A quiet {length}: no owner changed, nobody went quiet and nobody joined. {activity}"
    told = "; ".join(news)
    return f"{told[0].upper()}{told[1:]}. {activity}"


def _actions(quiet: list[people.Quiet], findings: Sequence[Finding]) -> list[tuple[str, str]]:
    """A silence is the most urgent, since the person can still be reached."""
    requests = [
        (
            f"{each.name} has gone quiet, and nobody else knows {each.alone}.",
            "Ask whether they are coming back, and if not, for a handover.",
        )
        for each in quiet
        if each.alone
    ][:MOST_HANDOVER_REQUESTS]
    return requests + [(each.headline, each.step) for each in findings[: MOST_ACTIONS - len(requests)]]


def _trend_rows(trend: pd.DataFrame, moved: pd.Series) -> Iterator[tuple[str, list[str], str]]:
    for name, factors, change in zip(trend.index, trend.to_numpy(float), moved, strict=True):
        is_new = len(factors) < 2 or np.isnan(factors[-2])
        word = "new" if is_new else "steady" if not change else "fell" if change < 0 else "rose"
        yield name, ["" if np.isnan(each) else f"{each:.0f}" for each in factors], word
