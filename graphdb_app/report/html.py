"""The report as one HTML file, which carries its scripts and is forbidden to fetch anything."""

import base64
import hashlib
import json
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from graphdb_app.base.times import day
from graphdb_app.base.wording import count, people, percent
from graphdb_app.report.findings import capitalised, findings
from graphdb_app.report.groups import SMALLEST_SHOWN
from graphdb_app.report.layout import room_for_labels
from graphdb_app.report.network import PALETTE, RADIUS, colour, network
from graphdb_app.report.sections import sections
from graphdb_app.report.study import MOST_ON_MAP, Study

PAGE = Path(__file__).with_name("page")
SCRIPTS = ("drawing.js", "explorer.js")
DECK = "pydeck/nbextension/static/index.js"
"""deck.gl as its makers ship it for offline pages, with the licence notices of all that it holds."""
PSEUDONYMOUS, GROUPS_ONLY = "All names are replaced by numbers drawn at random.", "No individual is shown"
"""By these words a page's privacy is known when it is about to be replaced."""
STILL_TIES = 4000


def page(study: Study) -> str:
    shown, data = sections(study), network(study)
    own = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in SCRIPTS)
    scripts = [_deck(), own] if data else []
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        counted=count, people=people, percent=percent, capitalised=capitalised, colour=colour
    )
    span = study.whole.span
    return templates.get_template("report.html").render(
        **shown,
        findings=findings(study, shown),
        dates=span and [day(time) for time in span],
        totals=_totals(study),
        selected=study.selected,
        pseudonymous=study.pseudonymous and PSEUDONYMOUS,
        groups_only=study.groups_only and GROUPS_ONLY,
        map=data,
        still=data and _still(data),
        # As `<` is escaped, no name can end the element that holds the data.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        scripts=scripts,
        allowed=" ".join(map(_allowed, scripts)) or "'none'",
        limits={"map": MOST_ON_MAP, "group": SMALLEST_SHOWN, "colours": len(PALETTE), "radius": RADIUS},
        version=version("graphdb-app"),
    )


def _deck() -> str:
    package = distribution("pydeck")
    notice = package.read_text("licenses/LICENSE.txt")
    code = Path(str(package.locate_file(DECK))).read_text(encoding="utf-8")
    code = code.replace("//# sourceMappingURL=index.js.map", "")
    return f"/*! deck.gl, from pydeck {package.version}\n{notice}*/\n{code}"


def _allowed(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _totals(study: Study) -> list[str]:
    labels = study.whole.nodes["label"].value_counts()
    return [
        people(study.people.size) if "Person" in labels else count(study.people.size, "node"),
        count(study.ties.nnz // 2, "tie"),
        *(count(labels[label], label.lower()) for label in ("Project", "Task") if label in labels),
    ]


def _still(data: dict[str, Any]) -> dict[str, Any]:
    """The map as a plain picture, for paper and for browsers without scripts or WebGL."""
    x, y, ties = data["x"], data["y"], data["ties"]
    strongest = np.argsort(ties["rank"], kind="stable")[: min(STILL_TIES, 3 * len(x))]
    ends = ((ties["from"][at], ties["to"][at]) for at in strongest)
    colouring = data["colourings"][0] if data["colourings"] else None
    order = np.argsort(data["radius"], kind="stable")
    order = order[~np.isin(order, data["undrawn"])]
    largest = order[::-1]
    labels = largest[room_for_labels((np.array(x) + 1j * np.array(y))[largest], 380 + 80j, 14)]
    return {
        "path": "".join(f"M{x[one]} {y[one]}L{x[other]} {y[other]}" for one, other in ends),
        "order": order.tolist(),
        "groups": colouring["of"] if colouring else range(len(x)),
        "legend": colouring["names"] if colouring else [],
        "labels": labels.tolist(),
    }
