"""What a first run ends with: the main findings, the page's link, and what to try next."""

import shlex
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from graphdb_app.cli.output import write
from graphdb_app.cli.terminal import harmless

if TYPE_CHECKING:
    from graphdb_app.report.findings import Finding

FINDINGS = 3
NARROWEST, WIDEST = 80, 110


def conclude(findings: Sequence["Finding"] | None, page: Path, folder: Path, commands: Iterable[str]) -> None:
    """`findings` is None for a page that names nobody. `folder` is the workspace, as the user would type it."""
    start = (
        "graphdb-app"
        if folder.resolve() == Path.cwd()
        else f"graphdb-app -C {shlex.quote(folder.as_posix())}"
    )
    lines = [
        *([] if findings is None else _told(findings)),
        "",
        f"The whole report, for your browser: {page.as_uri()}",
        "",
        "Try next:",
        *(f"  {start} {arguments}" for arguments in commands),
    ]
    write(f"{harmless(line)}\n" for line in lines)


def sole_holders(findings: Sequence["Finding"]) -> list[tuple[str, str]]:
    """The id and name of each person on whom something rests alone: those to try `what-if` with."""
    return [each.people[0] for each in findings if each.kind.startswith("one-person")]


def _told(findings: Sequence["Finding"]) -> Iterator[str]:
    width = min(max(shutil.get_terminal_size((WIDEST, 0)).columns, NARROWEST), WIDEST)
    yield from ("", "What to act on first:" if findings else "No risk stands out.")
    for number, finding in enumerate(findings[:FINDINGS], 1):
        yield ""
        for indent, text in (
            (f"{number}. ", f"{finding.headline} {finding.stake}"),
            ("   ", f"Next: {finding.step}"),
        ):
            yield from textwrap.wrap(
                text,
                width,
                initial_indent=indent,
                subsequent_indent="   ",
                break_long_words=False,
                break_on_hyphens=False,
            )
