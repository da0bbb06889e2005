"""A view and its tables as HTML, and what the page's search box and panel show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from graphdb_app.base.readable import TASK_KINDS, USUAL
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import find
from graphdb_app.report.details import Entry, describe, places
from graphdb_app.report.opening import Privacy
from graphdb_app.report.study import Study
from graphdb_app.report.text import pieces
from graphdb_app.server import offers, private, replies, templates
from graphdb_app.server.audiences import Audience
from graphdb_app.server.refusals import Refusal, shown
from graphdb_app.server.search import having
from graphdb_app.server.views import GROUP_VIEWS, MOST_SUBJECTS, VIEWS, Column, Table, View, address

Query = Sequence[tuple[str, str]]
Piece = tuple[str, str]
"""The address of a view, or nothing, and a text."""
MOST_ROWS, SUGGESTIONS = 50, 100
VIEW_OF = {
    **dict.fromkeys(("area", "folder", "file"), "path"),
    **dict.fromkeys(("project", "summary"), "project"),
    **dict.fromkeys(TASK_KINDS, "task"),
    **{kind: kind for kind in ("person", "skill")},
}
"""By the `kind` of a row."""
KIND_WORDS = {"area": "code", "summary": "project", "critical": "on the critical path"}


@dataclass(frozen=True)
class Shown:
    """One view, with its subjects."""

    audience: Audience
    privacy: Privacy
    kind: str
    view: View
    subjects: list[str]

    @classmethod
    def of(cls, audience: Audience, privacy: Privacy, query: Query) -> "Shown":
        views = GROUP_VIEWS if privacy.groups_only else VIEWS
        kind = next((key for key, _ in query if key in views), None)
        if kind is None:
            raise Refusal(404, "This server has no such view.")
        subjects = list(dict.fromkeys(value.strip() for key, value in query if key == kind and value.strip()))
        if privacy.groups_only and subjects:
            raise Refusal(400, private.ONLY_GROUPS)
        if privacy:
            private.require_safe(subjects)
        if len(subjects) > MOST_SUBJECTS:
            raise Refusal(400, f"A view takes at most {MOST_SUBJECTS} names.")
        if not (subjects or views[kind].adds or kind in ("roster", "tables")):
            raise Refusal(400, "The address names nothing. Use the search box.")
        return cls(audience, privacy, kind, views[kind], subjects if views[kind].adds else subjects[:1])

    def frame(self) -> str:
        """The heading, and a place for each table. Those are fetched one by one, so a slow one holds up no other."""
        named = self._named()
        ids = [id for id, _ in named]
        tables = {} if self.view.adds and not named else self._tables()
        return templates.render(
            "live-view.html",
            kind=self.kind,
            view=self.view,
            named=[
                (id, name, address(self.kind, *(each for each in ids if each != id))) for id, name in named
            ],
            tables=tables,
            query=address(self.kind, *ids),
            leads_to=[(text, address(kind, *ids)) for text, kind in self.view.leads_to],
        )

    def table(self, name: str, can_correct: bool) -> str:
        table, rows = self._answer(name)
        records = rows.head(MOST_ROWS).astype(object).where(rows.notna(), None).to_dict("records")
        columns = [each for each in table.columns if any(_is_telling(each, row) for row in records)]
        ids = [
            id
            for each in columns
            if each.holds == "people"
            for row in records
            for id in _ids(row[each.source])
        ]
        names = _names(self.audience.facts().graph, ids) if ids else {}
        return templates.render(
            "live-table.html",
            name=name,
            columns=columns,
            rows=[(row, [_cell(each, row, names) for each in columns]) for row in records],
            more=len(rows) - len(records),
            notes=[each for each in rows.attrs.get("notes", ()) if each != private.DRAWN_ANEW],
            people=list(names),
            query=address(self.kind, *self.subjects),
            corrections=can_correct and self.kind == "roster",
        )

    def download(self, name: str) -> tuple[str, bytes]:
        table, rows = self._answer(name)
        return f"{table.question}.csv", replies.as_csv(rows)

    def _tables(self) -> dict[str, Table]:
        offered = offers.offers(self.privacy)
        return {
            name: table
            for name, table in self.view.tables.items()
            if table.question in offered
            and table.options([""]).keys() <= offered[table.question].options.keys()
        }

    def _answer(self, name: str) -> tuple[Table, pd.DataFrame]:
        if (table := self._tables().get(name)) is None or (self.view.adds and not self.subjects):
            raise Refusal(404, "This view has no such table.")
        rows = self.audience.answer(table.question, table.options(self.subjects))
        if self.kind == "roster" and self.subjects:
            rows = rows[
                having(
                    rows.filter(["id", "name", "status", "aliases", "alias", "alias_name"]), self.subjects[0]
                )
            ]
        return table, rows

    def _named(self) -> list[tuple[str, str]]:
        """Each subject's id and name."""
        if self.kind == "path":
            project, _, path = self.subjects[0].rpartition(":")
            name = _names(self.audience.facts().graph, [project], "Project").get(project)
            return [(self.subjects[0], f"{path or '/'} in {name}" if name else self.subjects[0])]
        if not (self.view.label and self.subjects):
            return [(each, each) for each in self.subjects]
        graph = self.audience.facts().graph
        with shown():
            found = graph.describe(
                pd.unique(pd.Series([find(graph, each, self.view.label) for each in self.subjects]))
            )
        return list(zip(found["id"], found["name"], strict=True))


def suggestions(audience: Audience, privacy: Privacy, text: str) -> dict[str, Any]:
    """Whatever was typed can also be asked about as a topic or a path."""
    offers.check(privacy, "search", {})
    rows = audience.answer("search", {"text": text, "top": SUGGESTIONS}).fillna("")
    entries = [
        {
            "href": address(VIEW_OF[row.kind], row.id),
            "name": row.name,
            "about": " · ".join(filter(None, (row.kind.capitalize(), row.detail))),
            "kind": row.kind,
            "key": row.id,
        }
        for row in rows.itertuples()
    ]
    if (text := text.strip()) and not privacy:
        kind = "path" if audience.facts().knowledge.files.is_path(text) else "topic"
        asked = {
            "href": address(kind, text),
            "name": f"Who knows about “{text}”?",
            "about": kind.capitalize(),
        }
        is_name = rows["kind"].head(1).isin(list(VIEW_OF.keys() - {"task"})).any()
        entries.insert(min(len(entries), 5) if is_name else 0, asked)
    return {"entries": entries, "total": len(entries) + rows.attrs["matches"] - len(rows)}


def panel(study: Study, key: str) -> Entry:
    """What the report says of a person, a folder or a project, and a link to the questions about it."""
    found = describe(study, [key]) or [each for each in places(study) if each["key"] == key]
    if not found:
        raise Refusal(404, "That is no longer in the data. Reload the page.")
    standing, (kind, _, number) = study.standing, key.partition("-")
    if key in study.ids:
        href, text = address("person", key), "What if they leave, and who could take their place?"
    elif kind == "project":
        href, text = (
            address("project", standing.projects["id"].iloc[int(number)]),
            "Who matters to it, and who fits?",
        )
    else:
        areas = standing.folders.areas
        project, path = areas.project[int(number)], areas.paths[int(number)]
        href = address("path", f"{standing.org.ids[project]}:{path}" if project >= 0 else path)
        text = "Who knows it, and who should review a change?"
    asking = {"title": "Ask", "lines": [[{"href": href, "name": text}]]}
    return found[0] | {"parts": [*found[0]["parts"], asking]}


def _names(graph: Graph, ids: Sequence[str], label: str = PERSON) -> dict[str, str]:
    """Namesakes get their ids."""
    found = graph.describe(graph.labelled(label) & graph.nodes["id"].isin(ids).to_numpy())
    names = found["name"].mask(found["name"].duplicated(keep=False), found["name"] + " (" + found["id"] + ")")
    return dict(zip(found["id"], names, strict=True))


def _is_given(value: Any) -> bool:
    return value not in (None, "", [])


def _is_telling(column: Column, row: Mapping[str, Any]) -> bool:
    value = row.get(column.source)
    return _is_given(value) and value != USUAL.get(column.source)


def _ids(value: Any) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _cell(column: Column, row: Mapping[str, Any], names: Mapping[str, str]) -> list[Piece]:
    value = row[column.source]
    if not _is_given(value):
        return []
    if column.holds == "people":
        # A bot is in the roster, but not in the graph.
        links = [
            (address("person", id), names[id]) if id in names else ("", row.get("name", id))
            for id in _ids(value)
        ]
        return [piece for link in links for piece in (("", ", "), link)][1:]
    if column.holds == "thing":
        return [(address(VIEW_OF[row["kind"]], row["id"]) if row["kind"] in VIEW_OF else "", value)]
    if column.holds == "path":
        return [(address("path", f"{row['project']}:{value}" if row["project"] else value), value)]
    if column.holds == "task":
        return [(address("task", value), row.get("title") or value)]
    if column.source == "reason":
        named = pieces(
            value, ((address("person", id), name) for id, name in names.items() if id not in row.values())
        )
        return [("", each) if isinstance(each, str) else each for each in named]
    if column.source == "kind":
        return [("", KIND_WORDS.get(value, value))]
    return [
        (
            "",
            ", ".join(value)
            if isinstance(value, list)
            else f"{value:,}"
            if column.holds == "number"
            else value,
        )
    ]
