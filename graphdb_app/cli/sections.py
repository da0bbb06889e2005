"""How `--help` lists the commands: by what the user wants, the everyday ones first."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Start here": "demo report load sync",
    "Ask about code": "ownership experts reviewers codeowners",
    "Ask about people and projects": "what-if stakeholders assign team plan links",
    "Share the answers": "digest serve mcp export",
    "Look after the data": "status people init unload forget clean db",
    "Study the network": "rank communities changes spread similar classify profile embed subgraphs query",
    "Check the answers": "evaluate runs",
}
OTHERS = "Other commands"


class Sectioned(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command with the whole first sentence of its help, where Typer would cut it off."""
        left = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, left))
        for title, names in {**SECTIONS, OTHERS: " ".join(left)}.items():
            rows = [
                (name.ljust(width), left.pop(name).get_short_help_str(limit=200))
                for name in names.split()
                if name in left
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
