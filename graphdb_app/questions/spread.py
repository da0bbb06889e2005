"""How far something spreads, who should start it, and who hears of it first."""

import numpy as np

from graphdb_app.algorithms.spread import METHODS, outcomes
from graphdb_app.algorithms.spread.models import Contagion
from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.catalogue.structure import Spread
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.questions.answer import Answer, NodeValues, best
from graphdb_app.questions.rank import named, note_loners


def spread(facts: Facts, asked: Spread) -> Answer:
    """Who adopts after the named nodes; or, with `choose` or with none named, the `top` best to add to them."""
    graph, choose = facts.graph, asked.choose
    model = METHODS.bind(asked.method, asked.settings)(graph)
    given = named(graph, asked.start, asked.where)
    note_loners(graph)
    if len(given) and not choose:
        return _adoption(graph, model, given, asked.top, asked.runs, asked.property or "adoption", asked.seed)
    pick = outcomes.sensors if choose == "sensors" else outcomes.seeds
    nodes, gain, total, count = pick(model, asked.top or graph.size, given, asked.runs, asked.seed)
    rows = graph.describe(nodes, rank=np.arange(1, len(nodes) + 1), score=gain, total=total)
    if len(nodes):
        outcome = (
            f"score {total[-1]:.3f}, where 1 is to hear of every outbreak at once"
            if choose == "sensors"
            else f"lead to {total[-1]:,.1f} adopters on average"
        )
        notes.note(f"Together these {len(nodes) + len(given):,} {outcome} ({count:,} runs).")
    name = asked.property or ("sensor_rank" if choose == "sensors" else "seed_rank")
    stored = NodeValues(rows[["label", "id"]].assign(**{name: rows["rank"]}))
    return Answer(rows, (stored,), {"method": asked.method, "runs": count})


def _adoption(
    graph: Graph, model: Contagion, start: Ints, top: int, runs: int | None, property: str, seed: int
) -> Answer:
    chance, step, sizes = outcomes.adoption(model, start, runs, seed)
    low, high = np.quantile(sizes, [0.05, 0.95], method="inverted_cdf").tolist()
    notes.note(
        f"From {len(start):,} to {sizes.mean():,.1f} adopters on average"
        + (f"; {low:,} to {high:,} in nine runs of ten ({len(sizes):,} runs)." if len(sizes) > 1 else ".")
    )
    rows = graph.describe(score=chance, step=step)
    stored = NodeValues(rows[["label", "id"]].assign(**{property: chance}))
    reached = rows[step > 0].sort_values("step", kind="stable")
    details = {"runs": len(sizes), "adopters": float(sizes.mean()), "low": low, "high": high}
    return Answer(best(reached, top), (stored,), details)
