"""The firmware of Imaginary Instruments: a generated git repository, written by the company's engineers."""

import os
import random
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, timedelta
from pathlib import Path

from graphdb_app.cli.example import DAYS, START, Person, staff

FILES = {
    "display": "fonts layout menu needle screen",
    "power": "battery charger sleep thermal",
    "radio": "antenna pairing packets",
    "storage": "flash journal settings wear",
}
VERBS = ("Fix", "Simplify", "Speed up", "Extend", "Test")


def write_repository(folder: Path, seed: int = 0) -> None:
    """The same seed gives the same commits, whatever the user's git settings are."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    script = "".join(_commits(random.Random(seed), staff(seed))).encode()
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:  # so that it is there whole or not at all
        (made := Path(scratch, folder.name)).mkdir()
        for command, given in (
            ("init --quiet", b""),
            ("symbolic-ref HEAD refs/heads/main", b""),
            ("fast-import --quiet", script),
            ("reset --quiet --hard", b""),
        ):
            git = ["git", "-C", str(made), *command.split()]
            subprocess.run(git, input=given, env=environment, check=True, capture_output=True)
        made.rename(folder)


def _commits(chance: random.Random, people: list[Person]) -> Iterator[str]:
    engineers = [each for each in people if each.role == "Engineer" and not each.joined]
    a, b, c, d, alone = chance.sample(
        [each for each in engineers if each.team == "Firmware" and not each.left], 5
    )
    leaver = min(engineers, key=lambda each: abs((each.left or 0) - DAYS * 2 // 3))
    # Something for `ownership` to find: two areas are shared, one rests on one person, and one's author has left.
    authors = {"display": [a, b, c], "storage": [c, d], "power": [alone], "radio": [leaver]}
    contents: dict[str, str] = defaultdict(str)
    for day in range(DAYS):
        area = chance.choice(list(authors))
        author = chance.choice(authors[area])
        if (START + timedelta(day)).weekday() > 4 or not author.is_here(day) or chance.random() < 0.4:
            continue
        parts = chance.sample(FILES[area].split(), chance.choice([1, 1, 2]))
        message = f"{chance.choice(VERBS)} {' and '.join(parts)}\n"
        if others := [each for each in authors[area] if each is not author]:
            message += f"\nReviewed-by: {_identity(chance.choice(others))}\n"
        moment = START.replace(tzinfo=UTC) + timedelta(day, minutes=chance.randrange(9 * 60))
        yield f"commit refs/heads/main\ncommitter {_identity(author)} {moment.timestamp():.0f} +0000\n"
        yield _data(message)
        for part in parts:
            path = f"{area}/{part}.c"
            contents[path] += f"int {part}_{day}(void) {{ return {chance.randrange(100)}; }}\n"
            yield f"M 644 inline {path}\n{_data(contents[path])}"


def _identity(person: Person) -> str:
    return f"{person.name} <{person.email}>"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}"
