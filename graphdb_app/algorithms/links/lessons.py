"""What the ranker of `auto` learns from: the history replayed from past dates, and who met next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graphdb_app.algorithms.links import srw
from graphdb_app.algorithms.links.candidates import Candidates
from graphdb_app.algorithms.links.edge_features import edge_features
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.lots import drawn, lots
from graphdb_app.algorithms.links.pair_features import PairFeatures
from graphdb_app.algorithms.links.pairs import in_batches, look_up
from graphdb_app.algorithms.links.ranker import Examples
from graphdb_app.algorithms.links.splits import Split, cut_at, first_meetings, hide_ties, time_when
from graphdb_app.algorithms.links.supervised import train
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.progress import step
from graphdb_app.graph.core import Graph

EARLIER, CHECKED, LATER = ((0.7, 0.8), (0.6, 0.73), (0.5, 0.62)), 0.8, (0.94, 0.87)
"""Cuts, as the share of pairs that had met. Those before the check learn from ties up to a second share only."""
HIDDEN = 0.15
WALKS = 96


@dataclass
class Teacher:
    graph: Graph
    columns: srw.Columns
    shortlist: int
    seed: int
    weights: dict[str, float] | None = None
    """Of the supervised walk, which is trained on the first split."""
    draws: int = 0

    def examples(self, splits: Iterator[Split], wanted: int) -> list[Examples]:
        """From so many people in all. Each split costs a pass over the graph, so only as many are made as it takes."""
        found = []
        with step("Learning from earlier dates"):
            while wanted and (split := next(splits, None)):
                people = self.draw(split, wanted)
                found.append(self.describe(split, self._features_at(split), people))
                wanted -= len(people)
        return found

    def draw(self, split: Split, most: int) -> Ints:
        """Some of those who gain a tie, by new lots each time."""
        self.draws += 1
        return drawn(self.graph, self._lots_seed, split.gaining, most)

    def features(self, history: History) -> PairFeatures:
        return PairFeatures(history, self.columns, self.weights or {})

    def describe(self, split: Split, features: PairFeatures, people: Ints) -> Examples:
        def batch(part: slice) -> tuple[Floats, Floats, Ints, Ints]:
            pairs, _, values = features.shortlisted(people[part], split.rules, self.shortlist)
            right = look_up(split.new[people[part]], pairs)
            return values, right, part.start + row_numbers(pairs), pairs.indices

        values, right, person, target = (
            np.concatenate(parts, axis=-1)
            for parts in zip(*in_batches(batch, len(people), "Describing candidates"), strict=True)
        )
        return Examples(values, right > 0, person).sampled(
            lots(self.graph, self._lots_seed, people[person], target)
        )

    @property
    def _lots_seed(self) -> int:
        return hash((self.seed, self.draws))

    def _features_at(self, split: Split) -> PairFeatures:
        history = History(split.before)
        if self.weights is None:
            self.weights = self._walk_weights(split, history)
        return self.features(history)

    def _walk_weights(self, split: Split, history: History) -> dict[str, float]:
        candidates, features = Candidates(history, self.shortlist), edge_features(history, self.columns)
        return train(
            [srw.lesson_of(split, history, candidates, self.draw(split, WALKS), features)], tolerance=1e-3
        )


def earlier_splits(check: Split, seed: int) -> Iterator[Split]:
    """Those that see nothing of the check, the latest first."""
    known = check.before
    if check.time is None:
        yield from (hide_ties(known, HIDDEN, seed + 1 + at) for at in range(len(EARLIER)))
        return
    meetings, taken = first_meetings(known), set[float]()
    for start, end in EARLIER:
        if (time := time_when(meetings, start / CHECKED)) is not None and time not in taken:
            taken.add(time)
            last = meetings[min(int(end / CHECKED * len(meetings)), len(meetings) - 1)]
            after = known if end == CHECKED else known.until(max(last, meetings[meetings > time][0]))
            yield Split(known.until(time), after, time)


def later_splits(graph: Graph, checked: float | None) -> Iterator[Split]:
    if checked is not None:
        meetings = first_meetings(graph)
        for time in sorted(
            {time_when(meetings, share) or checked for share in LATER} - {checked}, reverse=True
        ):
            yield cut_at(graph, time)
