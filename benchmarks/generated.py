"""Generated organisations of any size, as the tables that `load` reads.

python benchmarks/generated.py FOLDER 100000          an organisation that mostly writes mail
python benchmarks/generated.py FOLDER 100000 code     one of another shape, with files and reviews
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

START, SPAN = 1_700_000_000, 2 * 365 * 86_400
TEAM, DEPARTMENT = 10, 200


def ties(people: int, count: int, seed: int = 0) -> pd.DataFrame:
    """Timed ties with heavy-tailed degrees: most within a department, the rest to the well known anywhere."""
    chance = np.random.default_rng(seed)
    fame = np.cumsum(np.minimum(chance.pareto(1.8, people) + 1, people**0.5))
    source = np.searchsorted(fame, chance.uniform(0, fame[-1], count))
    first = source // DEPARTMENT * DEPARTMENT
    nearby = chance.random(count) < 0.7
    low = np.where(nearby, np.append(0, fame)[first], 0)
    high = np.where(nearby, fame[np.minimum(first + DEPARTMENT, people) - 1], fame[-1])
    target = np.searchsorted(fame, chance.uniform(low, high))
    target = np.where(target == source, (target + 1) % people, target)
    return pd.DataFrame({"source": source, "target": target, "time": START + chance.integers(0, SPAN, count)})


def named(prefix: str, numbers: np.ndarray | pd.Series) -> pd.Series:
    return prefix + pd.Series(np.asarray(numbers)).astype("str")


def edge_list(people: int, count: int, seed: int = 0) -> pd.DataFrame:
    rows = ties(people, count, seed)
    return rows.assign(source=named("p", rows["source"]), target=named("p", rows["target"]))


def write_organisation(folder: Path, people: int, seed: int = 0) -> None:
    """Ten timed ties and one task for each person."""
    chance = np.random.default_rng(seed)
    person, owner = np.arange(people), ties(people, people, seed + 1)["source"].to_numpy()
    created = START + chance.integers(0, SPAN, people)
    is_open = (created > START + 0.97 * SPAN) & (chance.random(people) < 0.5)
    skill = named("skill-", (owner // TEAM * 7 + chance.integers(0, 3, people)) % 500)
    tables = {
        "people": {
            "id": named("p", person),
            "team": named("team-", person // TEAM),
            "role": named("role-", person // TEAM % 7).mask(chance.random(people) < 0.05),
            "manager": named("p", (person - 1) // TEAM).mask(person == 0),
        },
        "tasks": {
            "id": named("t", person),
            "title": "Improve " + skill,
            "project": named("project-", owner // DEPARTMENT),
            "assignee": named("p", owner).mask(is_open & (chance.random(people) < 0.1)),
            "status": np.where(is_open, "open", "done"),
            "created": created,
            "skills": skill,
        },
        "interactions": edge_list(people, 10 * people, seed),
    }
    write(folder, tables)


def write_developers(folder: Path, people: int, seed: int = 0) -> None:
    """Projects of very unequal size, two reviewed changes and four messages for each person, and turnover."""
    chance = np.random.default_rng(seed)
    sizes = np.minimum(5 + chance.lognormal(3, 1.2, people // 20 + 1), 3_000).astype(int)
    project = np.resize(np.repeat(np.arange(len(sizes)), sizes), people)
    project.sort()
    first, size = np.searchsorted(project, project), np.bincount(project)[project]
    joined = START + chance.uniform(-0.5, 0.9, people) * SPAN

    def colleague(of: np.ndarray) -> np.ndarray:
        """Mostly one of the project's first few; now and then anyone."""
        near = first[of] + (size[of] * chance.random(len(of)) ** 3).astype(int)
        other = np.where(chance.random(len(of)) < 0.9, near, chance.integers(0, people, len(of)))
        return np.where(other == of, (of + 1) % people, other)

    def while_there(who: np.ndarray) -> np.ndarray:
        times = joined[who] + chance.exponential(0.4 * SPAN, len(who))
        return (START + (times - START) % SPAN).astype(int)

    person = np.arange(people)
    worker, sender = chance.integers(0, people, 2 * people), chance.integers(0, people, 4 * people)
    author = colleague(worker)
    area = named("area", (author + chance.integers(0, 2, len(author))) % (2 + size[worker] // 10))
    paths = [area + named("/part", chance.geometric(0.3, len(author))) + ".py" for _ in range(2)]
    tables = {
        "people": {
            "id": named("p", person),
            "name": named("Person ", person),
            "email": named("p", person) + "@example.com",
            "team": named("team-", first + (person - first) // 8),
        },
        "tasks": {
            "id": named("t", np.arange(len(author))),
            "title": "Change " + area,
            "project": named("project-", project[worker]),
            "assignee": named("p", author),
            "reviewers": named("p", colleague(author)),
            "status": np.where(chance.random(len(author)) < 0.005, "open", "done"),
            "created": while_there(author),
            "skills": named("skill-", (project[worker] * 3 + chance.geometric(0.5, len(author))) % 2_000),
            "files": paths[0] + ";" + paths[1],
        },
        "interactions": {
            "source": named("p", sender),
            "target": named("p", colleague(sender)),
            "time": while_there(sender),
        },
    }
    write(folder, tables)


def write(folder: Path, tables: dict) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    (write_developers if sys.argv[3:] == ["code"] else write_organisation)(
        Path(sys.argv[1]), int(sys.argv[2])
    )
