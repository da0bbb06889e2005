"""A small firm in which everything that a user could have typed holds the mark `zq`."""

import numpy as np
import pandas as pd
import pytest

from graphdb_app.graph.core import Graph
from tests.organisation.conftest import _build as build

START, DAY = 1_700_000_000, 86_400


@pytest.fixture(scope="session")
def firm():
    """Teams 0 to 2 have 8 people each, and team 3 has 2. Person 0 talks most, and project 1 has 2 members."""
    random = np.random.default_rng(0)
    nodes, events = {}, []

    def node(label, id, **properties):
        nodes[id] = {"label": label, "id": id, **properties}

    def when(day):
        return pd.Timestamp(START + day * DAY, unit="s", tz="UTC")

    for team in range(4):
        node("Team", f"zq-team-{team}", name=f"Zq Crew {team}")
        node("Skill", f"zq-skill-{team}")
    for at in range(26):
        person, team = f"zq-p{at:02}", at // 8
        name = '<img src=x onerror="window.hit=1"></script>zq & co' if at == 1 else f"Zq Human {at:02}"
        node(
            "Person",
            person,
            name=name,
            email=f"zq{at}@example.com",
            team=f"zq-team-{team}",
            role="zq-role",
            hobby="unshown-zq",
        )
        events += [
            (person, f"zq-team-{team}", "MEMBER_OF", None),
            (person, f"zq-skill-{team}", "HAS_SKILL", None),
        ]
        events += [(person, f"zq-proj-{int(at >= 24)}", "WORKS_ON", 0)] * (at < 10 or at >= 24)
        for _ in range(6):
            other = 0 if random.random() < 0.15 else min(team * 8 + random.integers(8), 25)
            # Team 3 falls silent after the first month.
            events.append(
                (person, f"zq-p{other:02}", "ZQ_CHATTED", random.integers(25 if team == 3 else 300))
            )
    events.append(("zq-p02", "zq-p20", "ZQ_FOUGHT", 5))
    for at in range(2):
        node("Project", f"zq-proj-{at}", name=f"Zq Venture {at}", lead="zq-p00")
    for at in range(40):
        task = f"zq-t{at:02}"
        status = "zq-waiting" if at >= 34 else "Done"
        node(
            "Task",
            task,
            name=f"Zq chore {at}",
            status=status,
            created=when(at * 7),
            due=when(at * 7 + 3),
            estimate=4.0,
        )
        events += [(task, "zq-proj-0", "PART_OF", at * 7), (task, f"zq-skill-{at % 2}", "REQUIRES", at * 7)]
        events += [(f"zq-p{at % 3:02}", task, "ASSIGNED_TO", at * 7)] * (at < 38)
        events += [(task, f"zq-t{at - 1:02}", "DEPENDS_ON", at * 7)] * (at > 34)
    node("Risk", "zq-risk", name="Zq peril", probability="zq-likely", impact="high")
    node("ZqVendor", "zq-vendor", name="Zq Ltd")
    events += [("zq-risk", "zq-t36", "THREATENS", None), ("zq-vendor", "zq-proj-0", "ZQ_SUPPLIES", None)]
    table, position = (
        pd.DataFrame(events, columns=["source", "target", "type", "time"]),
        {id: at for at, id in enumerate(nodes)},
    )
    table = table.assign(source=table["source"].map(position), target=table["target"].map(position))
    return Graph.build(
        pd.DataFrame(nodes.values()),
        table.assign(time=START + DAY * table["time"].astype(float), link="zq-link"),
    )


@pytest.fixture(scope="session")
def payroll():
    """Twelve units of six. Only Cy Quill, who has left, knew Payroll. Each of seven sites is shared evenly."""
    firsts = ("Ada", "Bo", "Cy", "Di", "Eli", "Fay", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu")
    facts, nodes = [], {"p0": {"name": "Payroll"}, "s0": {"name": "cobol"}}
    for unit, first in enumerate(firsts):
        nodes[f"g{unit}"] = {"name": f"Unit {chr(65 + unit)}"}
        for at, last in enumerate(("Quill", "Fern", "Moss", "Reed", "Thorn", "Vale")):
            person = f"u{unit}-{at}"
            nodes[person] = {"name": f"{first} {last}", "team": f"g{unit}"}
            facts += [f"{person} MEMBER_OF g{unit}", f"{person} MET u{unit}-{(at + 1) % 6} 2024-06-2{at}"]
            facts.append(f"{person} MET u{(unit + 1) % 12}-{at} 2024-0{at + 1}-01")
    facts += [f"u2-0 MET u2-1 2024-05-0{day}" for day in range(1, 10)]
    nodes["u2-0"]["left"] = "2024-06-01"
    nodes["u1-1"]["name"], nodes["u1-2"]["name"] = "Łukasz Sørensen", "Niamh O’Quill"
    nodes["u1-3"]["name"] = "Maximiliane-Alexandrine von und zu Hohenberg-Schwarzenfels"
    for at in range(10):
        facts += [f"u2-0 ASSIGNED_TO t{at} 2024-05-01", f"t{at} PART_OF p0", f"t{at} REQUIRES s0"]
        nodes[f"t{at}"] = {"done": "2024-05-20"} if at < 6 else {"due": "2024-06-01"}
    for site in range(1, 8):
        nodes[f"p{site}"] = {"name": f"Site {site}"}
        for at in range(6):
            task = f"t{site}{at}"
            facts += [f"u{site + 2}-{at % 3} ASSIGNED_TO {task} 2024-05-01", f"{task} PART_OF p{site}"]
            facts += [f"u9-{at % 3 + 3} ASSIGNED_TO {task} 2024-05-01"] * (site == 7)
            # The last site has late work, and so a finding, though it is far down the list of projects.
            nodes[task] = {"due": "2024-06-01"} if site == 7 and at < 3 else {"done": "2024-05-20"}
    return build("\n".join(facts), **nodes)
