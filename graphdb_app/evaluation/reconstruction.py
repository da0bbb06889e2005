"""How well vectors give back the ties that they were made from (Goyal and Ferrara, 2018)."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.embeddings.validation import retrieval, sides
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats
from graphdb_app.catalogue.embeddings import EvaluateReconstruction
from graphdb_app.errors import Unanswerable
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.contenders import Contenders
from graphdb_app.facts.core import Facts


def evaluate_reconstruction(facts: Facts, asked: EvaluateReconstruction) -> pd.DataFrame:
    """`method,metric,value,low,high`: MAP and precision@10 when each node ranks all others by `closeness`.

    HOPE ranks by its own measure, source half times target half. The baseline ranks by degree.
    """
    graph, seed = facts.graph, asked.seed
    contenders = Contenders.of(graph, asked.methods, asked.settings, asked.vectors or {}, seed)
    shared = sparse.diags_array(contenders.shared.astype(float))
    ties = sparse.csr_array(shared @ common.ties(graph, keep_direction=True).sign() @ shared)
    if not ties.nnz:
        raise Unanswerable("No two of the nodes that have vectors have a tie.")
    notes.note(f"Ranking by {asked.closeness}; seed {seed}.")

    def marks(sources: Floats, targets: Floats) -> dict[str, Floats]:
        return retrieval(sources, targets, ties, sparse.csr_array(ties.shape), contenders.shared, seed)

    results = {}
    for name, method, found in contenders:
        half = found.shape[1] // 2
        paired = method == "hope" and half
        results[name] = marks(
            *((found[:, :half], found[:, half : 2 * half]) if paired else sides(found, asked.closeness))
        )
    results["popularity"] = marks(np.ones((graph.size, 1)), ties.sum(axis=0)[:, None])
    rows = metrics.summary(results, seed)
    rows.attrs = {"closeness": asked.closeness, "seed": seed, "settings": contenders.settings()}
    return rows
