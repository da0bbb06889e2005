"""A model's check on new events: when it is trained it writes down a forecast, which later ties bear out or not."""

import numpy as np
import pandas as pd

from graphdb_app.algorithms.links.lots import drawn, fingerprints
from graphdb_app.algorithms.links.pairs import Predictor, rules_of, suggestions
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.models import Model
from graphdb_app.graph.core import Graph

WATCHED = 1000
LEAST = 0.5
"""The check fails when the forecast's recall is clearly below this share of that in the backtest."""


def forecast(graph: Graph, predictor: Predictor, recall: float) -> Model:
    """Ten suggestions for some people, by fingerprint. `recall` is what they should reach."""
    rules, ids = rules_of(graph), fingerprints(graph)
    watched = drawn(graph, 0, np.flatnonzero(rules.open), WATCHED)
    pairs = suggestions(predictor, watched, rules, 10)
    return {
        "forecast": np.array([ids[watched[row_numbers(pairs)]], ids[pairs.indices]]),
        "forecast_time": np.array(graph.span[1] if graph.span else np.inf),
        "forecast_recall": np.array(recall),
    }


def is_borne_out(model: Model, graph: Graph) -> bool:
    """As in the backtest, the ties that count are those between strangers who were both known at the time."""
    ids, real = fingerprints(graph), (graph.weight != 0) & (graph.source != graph.target)
    later = graph.time > model["forecast_time"]
    known, watched = np.zeros(graph.size, bool), np.isin(ids, model["forecast"][0])
    known[graph.source[real & ~later]] = known[graph.target[real & ~later]] = True
    theirs = real & (watched[graph.source] | watched[graph.target])
    source, target, later = graph.source[theirs], graph.target[theirs], later[theirs]
    events = pd.DataFrame(
        {
            "one": np.append(source, target),
            "other": np.append(target, source),
            "later": np.tile(later, 2),
            "that_way": np.repeat([True, not graph.directed], len(source)),
        }
    )
    pairs = events.groupby(["one", "other"], as_index=False).agg({"later": "all", "that_way": "any"})
    new = pairs[pairs["later"] & pairs["that_way"] & watched[pairs["one"]] & known[pairs["other"]]]
    if new.empty:
        return True
    foreseen = pd.MultiIndex.from_arrays([ids[new["one"]], ids[new["other"]]]).isin(
        pd.MultiIndex.from_arrays(model["forecast"])
    )
    recall = pd.Series(foreseen).groupby(new["one"].to_numpy()).mean()
    least = LEAST * float(model["forecast_recall"])
    return bool(recall.mean() >= least - 2 * np.sqrt(least * (1 - least) / len(recall)))
