"""The page, section by section. As a file, it carries its scripts and is forbidden to fetch anything."""

import base64
import hashlib
import json
from collections.abc import Callable, Collection
from functools import cache, partial
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from graphdb_app.base.times import day
from graphdb_app.base.wording import count, people, percent
from graphdb_app.facts.nouns import WORDS, nouns
from graphdb_app.graph.core import FILE, PERSON
from graphdb_app.report import sections, trust
from graphdb_app.report.code_map import code_map
from graphdb_app.report.details import Entry, describe, places
from graphdb_app.report.findings import findings
from graphdb_app.report.groups import SMALLEST_SHOWN
from graphdb_app.report.layout import room_for_labels
from graphdb_app.report.network import PALETTE, RADIUS, colour, dots_of, network
from graphdb_app.report.study import MOST_LISTED, MOST_ON_MAP, Study
from graphdb_app.report.text import capitalised, pieces

PAGE = Path(__file__).with_name("page")
STYLES, SCRIPTS = ("style.css",), ("panel.js", "drawing.js", "explorer.js")
DECK = "pydeck/nbextension/static/index.js"
"""deck.gl as its makers ship it for offline pages, with the licence notices of all that it holds."""
PSEUDONYMOUS, GROUPS_ONLY = "All names are replaced by numbers drawn at random.", "No individual is shown"
"""By these words a page's privacy is known when it is about to be replaced."""
STILL_TIES = 4000
SECTIONS = {
    "findings": "Risks, and what to do",
    "code": "Who knows the code",
    "projects": "Projects",
    "people": "Key people",
    "map": "Who works with whom",
    "teams": "Teams",
    "suggestions": "Suggestions",
    "changes": "What changed",
    "patterns": "Patterns",
    "trust": "How far to trust it",
}
SLOW = ("map", "teams", "suggestions", "changes", "patterns", "trust")
"""These need a layout, communities or a trained model."""


def page(study: Study, template: str = "report.html", later: Collection[str] = (), **more: Any) -> str:
    """The sections that come `later` are only headings. A live page brings its own scripts and details."""
    names = [name for name in SECTIONS if name != "code" or study.standing.with_files]
    shown = {name: None if name in later else Markup(section(study, name)) for name in names}
    scripts, directory = [], None
    if not study.live:
        own = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in SCRIPTS)
        scripts, directory = [deck(), own], _directory(study)
    return _rendered(
        study,
        template,
        **study.once("scope", lambda: _scope(study)),
        sections=shown,
        doubts=trust.doubts(study),
        directory=directory,
        styles=STYLES,
        scripts=scripts,
        allowed=" ".join(map(_allowed, scripts)),
        version=_version(),
        **more,
    )


def section(study: Study, name: str) -> str:
    """Its whole element, which is kept with the graph."""
    content = _CONTENT[name]
    # What there is to compare with can change while the graph does not.
    since = study.earlier[0] if name == "changes" and study.earlier else None
    return study.once(
        ("section", name, since), lambda: _rendered(study, f"sections/{name}.html", **content(study))
    )


@cache
def deck() -> str:
    package = distribution("pydeck")
    notice = package.read_text("licenses/LICENSE.txt")
    code = Path(str(package.locate_file(DECK))).read_text(encoding="utf-8")
    code = code.replace("//# sourceMappingURL=index.js.map", "")
    return f"/*! deck.gl, from pydeck {package.version}\n{notice}*/\n{code}"


def _findings(study: Study) -> dict[str, Any]:
    standing = study.standing
    projects, org = standing.projects, standing.org
    anchors = {id: at for at, id in enumerate(projects["id"].mask(projects["dormant"]))}
    loaded = {
        "a git repository": len(standing.folders),
        "tasks with a project and an assignee": len(projects),
        "dependencies between tasks": standing.graph.typed("DEPENDS_ON").any(),
        "mail, chat or meetings": org.closeness.nnz,
    }
    return {
        "findings": findings(study),
        "anchors": anchors,
        "missing": [what for what, is_there in loaded.items() if not is_there],
    }


def _map(study: Study) -> dict[str, Any]:
    data = network(study)
    return {"map": data, "still": data and _still(data)}


_CONTENT: dict[str, Callable[[Study], dict[str, Any]]] = {
    "findings": _findings,
    "code": code_map,
    "projects": sections.projects,
    "people": lambda study: {"key_people": sections.key_people(study)},
    "map": _map,
    "teams": lambda study: {"matrix": sections.matrix(study), "chart": sections.chart(study)},
    "suggestions": lambda study: {
        "introductions": sections.introductions(study),
        "assignees": sections.assignees(study),
    },
    "changes": lambda study: {"changes": sections.changes(study)},
    "patterns": lambda study: {"weights": sections.weights(study), "embedding": sections.embedding(study)},
    "trust": lambda study: {"tests": trust.backtests(study)},
}


def _rendered(study: Study, template: str, /, **values: Any) -> str:
    return (
        templates()
        .get_template(template)
        .render(
            values,
            key=study.key,
            linked=partial(_linked, study),
            pseudonymous=study.pseudonymous and PSEUDONYMOUS,
            groups_only=study.groups_only and GROUPS_ONLY,
            selected=study.selected,
            in_period=study.history is not None,
        )
    )


@cache
def templates() -> jinja2.Environment:
    loaded = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    loaded.filters.update(
        counted=count, people=people, percent=percent, capitalised=capitalised, colour=colour, json=_json
    )
    limits = {"map": MOST_ON_MAP, "group": SMALLEST_SHOWN, "colours": len(PALETTE), "radius": RADIUS}
    loaded.globals.update(titles=SECTIONS, limits=limits)
    return loaded


@cache
def _version() -> str:
    return version("graphdb-app")


def _json(data: Any) -> Markup:
    """As `<` is escaped, no name can end the element that holds the data."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    return Markup(text.replace("<", "\\u003c"))


def _linked(study: Study, text: str, named: Collection[tuple[str, str]]) -> Markup:
    link = Markup('<a class="person" href="#panel" data-open="{}" dir="auto">{}</a>')
    line = pieces(text, ((study.key(id), name) for id, name in named))
    return Markup().join(piece if isinstance(piece, str) else link.format(*piece) for piece in line)


def _allowed(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _directory(study: Study) -> list[Entry]:
    """All that the file's search can find: everyone or, if they are too many, those whom the page names."""
    ids = study.ids[study.by_reliance].tolist()
    if not study.shows_people:
        named = [id for finding in findings(study) for id, _ in finding.people]
        ids = list(dict.fromkeys([*ids[:MOST_LISTED], *named]))
    entries = describe(study, ids)
    if not study.shows_people:
        entries = [each | {"dots": dots_of(study, [study.ids[int(each["key"])]])} for each in entries]
    return [*entries, *places(study)]


def _scope(study: Study) -> dict[str, Any]:
    graph, knowledge = study.code_facts.graph, study.code_facts.knowledge
    everyone, here = study.people.size, int(study.here.sum())
    totals = [people(everyone) + f", {here:,} still here" * (here < everyone)]
    if not graph.labelled(PERSON).any():
        totals = [count(everyone, "node")]
    tasks = graph.labelled("Task") & (graph.connected if study.history is None else _dated(study))
    numbers = {
        "tie": study.ties.nnz // 2,
        "project": graph.labelled("Project").sum(),
        **dict(zip(WORDS, np.bincount(nouns(graph)[tasks], minlength=len(WORDS)), strict=True)),
        "file": (graph.labelled(FILE) & knowledge.files.living).sum(),
    }
    totals += [count(number, noun) for noun, number in numbers.items() if number]
    return {"dates": (span := study.whole.span) and [day(time) for time in span], "totals": totals}


def _dated(study: Study) -> np.ndarray:
    """The nodes that have an event in the period."""
    graph = study.code_facts.graph
    return graph.with_events(~np.isnan(graph.time)).connected


def _still(data: dict[str, Any]) -> dict[str, Any]:
    """The map as a plain picture, for paper and for browsers without scripts or WebGL."""
    x, y, ties = data["x"], data["y"], data["ties"]
    strongest = np.argsort(ties["rank"], kind="stable")[: min(STILL_TIES, 3 * len(x))]
    ends = ((ties["from"][at], ties["to"][at]) for at in strongest)
    colouring = data["colourings"][0] if data["colourings"] else None
    largest = np.array(data["order"])
    largest = largest[~np.isin(largest, data["undrawn"])]
    labels = largest[room_for_labels((np.array(x) + 1j * np.array(y))[largest], 380 + 80j, 14)]
    return {
        "path": "".join(f"M{x[one]} {y[one]}L{x[other]} {y[other]}" for one, other in ends),
        "order": largest[::-1].tolist(),
        "gone": set(data.get("gone", ())),
        "groups": colouring["of"] if colouring else range(len(x)),
        "legend": colouring["names"] if colouring else [],
        "labels": labels.tolist(),
    }
