"""Small graphs for the staffing tests, made without a server."""

import numpy as np
import pandas as pd

from graphdb_app.base.times import DAY
from graphdb_app.graph.core import Graph

START = 1_600_000_000
LABELS = {
    "ASSIGNED_TO": ("Person", "Task"),
    "REQUIRES": ("Task", "Skill"),
    "PART_OF": ("Task", "Project"),
    "DEPENDS_ON": ("Task", "Task"),
    "HAS_SKILL": ("Person", "Skill"),
    "WORKS_ON": ("Person", "Project"),
    "MEMBER_OF": ("Person", "Team"),
}


def at(day):
    return START + day * DAY


def build(facts, **properties):
    """From (source, type, target[, day[, weight]]) and, for each property, its value by id."""
    rows, nodes = [], {}
    for source, type, target, *more in facts:
        labels = LABELS.get(type, ("Person", "Person"))
        ends = [nodes.setdefault(key, len(nodes)) for key in zip(labels, (source, target), strict=True)]
        rows.append((*ends, type, at(more[0]) if more else np.nan, more[1] if more[1:] else 1.0))
    table = pd.DataFrame(list(nodes), columns=["label", "id"])
    for name, values in properties.items():
        table[name] = table["id"].map(values)
        if name in ("created", "done", "left"):
            table[name] = pd.to_datetime(at(table[name]), unit="s", utc=True)
    return Graph.build(table, pd.DataFrame(rows, columns=["source", "target", "type", "time", "weight"]))


def ties(text, type="MET"):
    """`a-b b-c` as facts."""
    return [(one, type, other) for one, other in (pair.split("-") for pair in text.split())]


def skills(**held):
    return [(person, "HAS_SKILL", skill) for person, text in held.items() for skill in text.split()]


def history(*, random_from=np.inf, seed=0, people=60, days=600, areas=30, future=""):
    """A task and two talks a day. People work and talk in areas near their own, until `random_from`.

    The days before `random_from` depend on the seed alone. After it, names end in `future`.
    """
    facts, names, created = [], {}, {}
    for day in range(days):
        random, habitual = np.random.default_rng([seed, day, day >= random_from]), day < random_from
        person, task = random.integers(people), f"t{day:04}"
        near = person * areas // people + round(random.normal(0, 1))
        area = (near if habitual else random.integers(areas)) % areas
        ending = "" if habitual else future
        names[task], created[task] = f"Mend part{area}{ending} number{random.integers(9)}", day
        facts += [
            (f"p{person:02}", "ASSIGNED_TO", task, day),
            (task, "REQUIRES", f"area{area:02}{ending * (day % 2)}", day),
            (task, "PART_OF", f"project{area % 3}", day),
        ]
        for one in random.integers(people, size=2):
            other = (one + (random.integers(1, 4) if habitual else random.integers(1, people))) % people
            facts.append((f"p{one:02}", "MET", f"p{other:02}", day))
    return build(facts, name=names, created=created, status=dict.fromkeys(names, "done"))


def value(rows, method, metric, column="value"):
    return rows.set_index(["method", "metric"]).loc[(method, metric), column]
