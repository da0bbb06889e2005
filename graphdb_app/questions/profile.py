"""What the graph looks like as a whole, beside a random graph."""

import numpy as np
import pandas as pd

from graphdb_app.algorithms.profile import METHODS
from graphdb_app.algorithms.profile.measures import BOW_TIE, bow_tie, measure, simplified
from graphdb_app.catalogue.structure import Profile
from graphdb_app.facts.core import Facts
from graphdb_app.questions.answer import Answer, NodeValues


def profile(facts: Facts, asked: Profile) -> Answer:
    """Rows of `section`, `measure`, `value` and `random`. What is stored is each node's place in the bow-tie."""
    graph = facts.graph
    randomise, simple = METHODS.bind(asked.method, seed=asked.seed), simplified(graph)
    real, chance = (
        measure(simple, asked.samples, asked.seed),
        measure(randomise(simple), asked.samples, asked.seed),
    )
    rows = pd.DataFrame(
        [
            (section, name, real[section].get(name, 0.0), chance[section].get(name, 0.0))
            for section in real
            for name in real[section] | chance[section]
        ],
        columns=["section", "measure", "value", "random"],
    )
    places = graph.nodes[["label", "id"]].assign(**{asked.property: np.array(BOW_TIE)[bow_tie(simple)]})
    return Answer(rows, (NodeValues(places),), {"method": asked.method, "profile": real, "random": chance})
