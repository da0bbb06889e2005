"""Refresh the output that the manual quotes. Each `output` block shows the start of what the command before it prints.

python -m scripts.outputs
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(r"^```sh\n((?:graphdb-app .*\n)+)```\n\n```output\n((?s:.*?))^```", re.MULTILINE)
LINES = 4


def run(folder: Path, line: str) -> str:
    command = [sys.executable, "-m", "graphdb_app", *shlex.split(line, comments=True)[1:]]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout


def refreshed(example: re.Match[str], folder: Path) -> str:
    *earlier, last = example[1].splitlines()
    for line in (line for line in earlier if "--write" in line):
        run(folder, line)
    lines = run(folder, last).splitlines()
    shown = [*lines[:LINES], *["..."] * (len(lines) > LINES)]
    return f"```sh\n{example[1]}```\n\n```output\n" + "\n".join([*shown, "```"])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "graphdb-demo")
        try:
            run(Path(scratch), "graphdb-app demo")
            for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
                text = EXAMPLE.sub(lambda example: refreshed(example, folder), page.read_text("utf-8"))
                page.write_text(text, encoding="utf-8", newline="\n")
        finally:
            run(folder, "graphdb-app db stop")


if __name__ == "__main__":
    main()
