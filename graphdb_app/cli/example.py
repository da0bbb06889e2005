"""A generated company, Imaginary Instruments. Nobody in it exists: its people are birds and minerals.

Ties form as they do in real organisations: within teams, on shared projects and through common colleagues.
So the answers on it mean something, and a backtest has something to find.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

Row = dict[str, Any]
START, DAYS = datetime(2025, 1, 1, 8), 730

BIRDS = (
    "Avocet Bunting Crane Curlew Dunlin Egret Finch Godwit Heron Ibis Kestrel Kite Lapwing Lark Linnet Magpie "
    "Merlin Oriole Osprey Petrel Pipit Plover Puffin Raven Shrike Siskin Swift Tern Vireo Wren"
)
MINERALS = (
    "Agate Basalt Beryl Calcite Cobalt Feldspar Flint Galena Garnet Gypsum Jasper Marble Mica Obsidian Onyx "
    "Pumice Pyrite Quartz Slate Topaz"
)
TEAMS = {
    "Optics": ("Physicist", "lenses coatings lasers calibration"),
    "Firmware": ("Engineer", "embedded-c drivers bootloader bluetooth"),
    "Hardware": ("Engineer", "circuits batteries enclosures sensors"),
    "Platform": ("Engineer", "kubernetes databases monitoring billing"),
    "Apps": ("Engineer", "android ios frontend accessibility"),
    "Data": ("Analyst", "forecasting pipelines dashboards statistics"),
    "Design": ("Designer", "prototyping typography interviews packaging"),
    "Quality": ("Tester", "certification test-rigs audits reliability"),
    "Sales": ("Account manager", "contracts pricing tenders partners"),
    "Support": ("Adviser", "repairs manuals training returns"),
}
PROJECTS = {
    "Cloud Compass": "Platform Apps Data",
    "Dream Recorder": "Hardware Firmware Design",
    "Echo Catcher": "Firmware Hardware Quality",
    "Fog Ruler": "Optics Hardware Quality",
    "Luck Gauge": "Data Sales Apps",
    "Moonbeam Meter": "Optics Firmware Design",
    "Rainbow Tuner": "Optics Apps Design",
    "Shadow Scale": "Hardware Support Quality",
    "Silence Detector": "Firmware Platform Data",
    "Tomorrow Telescope": "Optics Sales Support",
    "Whisper Map": "Apps Platform Support",
    "Wish Counter": "Sales Data Design",
}
PROCESSES = {"Release": "Platform", "Safety approval": "Quality", "Invoicing": "Sales", "Recall": "Support"}
RISKS = (
    "Supplier delay",
    "Failed certification",
    "Data loss",
    "Budget cut",
    "Patent dispute",
    "Parts shortage",
)
VERBS = ("Design", "Review", "Repair", "Document", "Speed up", "Test", "Simplify", "Plan")


@dataclass(eq=False)
class Person:
    id: str
    name: str
    team: str
    role: str
    manager: str | None
    skills: list[str]
    joined: int
    left: int | None
    energy: float
    projects: list[str] = field(default_factory=list)
    contacts: list["Person"] = field(default_factory=list)

    @property
    def email(self) -> str:
        return f"{self.name.lower().replace(' ', '.')}@example.com"

    def is_here(self, day: int) -> bool:
        return self.joined <= day < (self.left or DAYS + 1)


def write_example(folder: Path, seed: int = 0) -> None:
    """Write the company's tables as CSV files; the same seed gives the same bytes."""
    chance = random.Random(seed)
    people = _people(chance)
    tasks, interactions = _history(chance, people)
    tables = {
        "people": [_person_row(chance, person) for person in people],
        "projects": [
            {"id": _slug(name), "name": name, "lead": _head(people, teams.split()[0])}
            for name, teams in PROJECTS.items()
        ],
        "tasks": tasks,
        "processes": [
            {"id": _slug(name), "name": name, "owner": _head(people, team)}
            for name, team in PROCESSES.items()
        ],
        "risks": _risks(chance, people, tasks),
        "interactions": interactions,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


def staff(seed: int = 0) -> list[Person]:
    """The people that `write_example` writes with this seed."""
    return _people(random.Random(seed))


def _people(chance: random.Random) -> list[Person]:
    names = chance.sample([" ".join(pair) for pair in product(BIRDS.split(), MINERALS.split())], 400)
    people: list[Person] = []

    def hire(team: str, role: str, manager: Person | None, skills: list[str], *, founder: bool) -> Person:
        joined = 0 if founder or chance.random() < 0.75 else chance.randrange(DAYS - 30)
        left = chance.randrange(120, DAYS) if not founder and not joined and chance.random() < 0.08 else None
        id, energy = f"e{len(people) + 1:03}", chance.lognormvariate(0, 0.7)
        people.append(
            Person(id, names.pop(), team, role, manager.id if manager else None, skills, joined, left, energy)
        )
        return people[-1]

    chief = hire("Board", "Director", None, [], founder=True)
    for team, (role, words) in TEAMS.items():
        skills = words.split()
        head = hire(team, "Manager", chief, skills[:1], founder=True)
        for _ in range(3):
            lead = hire(team, "Manager", head, chance.sample(skills[:3], 2), founder=True)
            for _ in range(chance.randint(6, 10)):
                hire(team, role, lead, chance.sample(skills[:3], chance.randint(1, 2)), founder=False)
        # Each team's last skill rests on one or two people: something for `what-if` to find.
        for holder in chance.sample([each for each in people[-6:] if not each.left], chance.randint(1, 2)):
            holder.skills.append(skills[3])
    return people


def _history(chance: random.Random, people: list[Person]) -> tuple[list[Row], list[Row]]:
    teams: dict[str, list[Person]] = defaultdict(list)
    staffed: dict[str, list[Person]] = defaultdict(list)
    for person in people:
        teams[person.team].append(person)
    opens = {
        name: max(0, (order - 4) * 75)
        for order, name in enumerate(chance.sample(list(PROJECTS), len(PROJECTS)))
    }
    tasks: dict[str, list[Row]] = defaultdict(list)
    interactions: list[Row] = []
    for day in (day for day in range(DAYS) if (START + timedelta(day)).weekday() < 5):
        here = [person for person in people if person.is_here(day)]
        for project in (name for name, opened in opens.items() if opened <= day):
            if len(staffed[project]) < 5 or chance.random() < 0.045:
                _recruit(chance, project, staffed[project], here)
            members = [person for person in staffed[project] if person.is_here(day)]
            if members and chance.random() < 0.5:
                number = sum(map(len, tasks.values())) + 1
                tasks[project].append(_task(chance, number, project, day, members, tasks[project]))
        for person in chance.choices(here, [each.energy for each in here], k=32):
            other, type = _counterpart(chance, person, teams, staffed, here)
            if other is not person and other.is_here(day):
                person.contacts.append(other)
                other.contacts.append(person)
                interactions.append(
                    {"source": person.id, "target": other.id, "type": type, "time": _time(chance, day)}
                )
    return sorted(
        (task for each in tasks.values() for task in each), key=lambda task: task["created"]
    ), interactions


def _recruit(chance: random.Random, project: str, members: list[Person], here: list[Person]) -> None:
    free = [each for each in here if each.team in PROJECTS[project].split() and each not in members]
    pull = [each.energy * (1 + sum(other in members for other in each.contacts[-20:])) for each in free]
    members += chance.choices(free, pull)
    members[-1].projects.append(project)


def _counterpart(
    chance: random.Random,
    person: Person,
    teams: dict[str, list[Person]],
    staffed: dict[str, list[Person]],
    here: list[Person],
) -> tuple[Person, str]:
    draw, recent = chance.random(), person.contacts[-30:]
    if recent and draw < 0.62:
        return chance.choice(recent), "emailed"
    if recent and draw < 0.76:
        return chance.choice(chance.choice(recent).contacts[-30:]), "met"
    if person.projects and draw < 0.88:
        return chance.choice(staffed[chance.choice(person.projects[-2:])]), "reviewed"
    return chance.choice(teams[person.team] if draw < 0.99 else here), "emailed"


def _task(
    chance: random.Random, number: int, project: str, day: int, members: list[Person], earlier: list[Row]
) -> Row:
    [owner] = chance.choices(members, [person.energy for person in members])
    skill, estimate = chance.choice(owner.skills), chance.choice([4, 8, 16, 24, 40, 80])
    finished = day + 1 + round(estimate / 3 * chance.lognormvariate(0.3, 0.6))
    is_done = finished < DAYS and not (day > DAYS - 90 and chance.random() < 0.4)
    waits_for = chance.sample(earlier[-6:], min(len(earlier), chance.choice([0, 0, 1, 1, 2])))
    processes = [
        _slug(name) for name, team in PROCESSES.items() if team == owner.team and chance.random() < 0.3
    ]
    return {
        "id": f"T-{number}",
        "title": f"{chance.choice(VERBS)} {skill.replace('-', ' ')} for {project}",
        "project": _slug(project),
        "assignee": owner.id if is_done or chance.random() < 0.75 else None,
        "status": "done" if is_done else "open",
        "created": _time(chance, day),
        "done": _time(chance, finished) if is_done else None,
        "due": _date(day + 14 + estimate // 2),
        "estimate": estimate,
        "depends_on": ";".join(task["id"] for task in waits_for),
        "skills": skill,
        "processes": ";".join(processes),
    }


def _risks(chance: random.Random, people: list[Person], tasks: list[Row]) -> list[Row]:
    open_tasks = [task["id"] for task in tasks if task["status"] == "open"]
    return [
        {
            "id": _slug(name),
            "name": name,
            "owner": chance.choice([person.id for person in people if person.role == "Manager"]),
            "probability": chance.choice([0.1, 0.2, 0.3, 0.5]),
            "impact": chance.randint(2, 5),
            "threatens": ";".join(
                [*chance.sample(open_tasks, 2), _slug(chance.choice([*PROCESSES, *PROJECTS]))]
            ),
        }
        for name in RISKS
    ]


def _person_row(chance: random.Random, person: Person) -> Row:
    return {
        "id": person.id,
        "name": person.name,
        "email": person.email,
        "team": person.team,
        "role": person.role if chance.random() < 0.95 else None,  # gaps for `classify` to fill
        "manager": person.manager,
        "skills": ";".join(person.skills),
        "left": person.left and _date(person.left),
    }


def _head(people: list[Person], team: str) -> str:
    return next(person.id for person in people if person.team == team)


def _slug(name: str) -> str:
    return name.lower().replace(" ", "-")


def _date(day: int) -> date:
    return (START + timedelta(day)).date()


def _time(chance: random.Random, day: int) -> str:
    return f"{START + timedelta(day, minutes=chance.randrange(9 * 60)):%Y-%m-%dT%H:%M:%SZ}"
