"""The risks in the data, worst first, each with what to do. They need no layout and no trained model."""

from collections import Counter
from dataclasses import replace

from graphdb_app.graph.core import PERSON
from graphdb_app.report.findings import code, plans, projects, skills, ties
from graphdb_app.report.findings.core import Finding
from graphdb_app.report.study import Study

__all__ = ["Finding", "findings"]

REPEATED = 0.85
"""Each further finding of a kind counts this much less, so that one kind cannot bury all others."""


def findings(study: Study) -> list[Finding]:
    study = study.standing
    return study.once("findings", lambda: _ranked(_found(study)))


def _found(study: Study) -> list[Finding]:
    if not study.whole.labelled(PERSON).any():
        return []
    whole = [*projects.orphaned(study), *projects.exposed(study)]
    # What a finding says of a whole project is not said again of its parts.
    orphaned = {each.subject for each in whole if each.kind == "orphaned-project"}
    told = {(each.subject, each.people[0][0]) for each in whole if each.kind == "one-person-project"}
    found = [
        *whole,
        *code.orphaned(study, orphaned),
        *code.one_person(study, told),
        *skills.orphaned(study, orphaned),
        *skills.one_person(study, told),
        *plans.stranded(study, orphaned),
        *plans.late(study, orphaned),
        *plans.cycles(study),
        *plans.should_talk(study),
        *ties.bridges(study),
        *ties.overloaded(study),
        *ties.isolated(study),
    ]
    if not study.groups_only:
        return found
    return [
        replace(each, **each.nameless._asdict(), subject=each.project, evidence=(), people=())
        for each in found
        if each.nameless
    ]


def _ranked(found: list[Finding]) -> list[Finding]:
    seen, ranked = Counter[str](), []
    for each in sorted(found, key=lambda each: -each.severity):
        ranked.append(replace(each, severity=round(float(each.severity) * REPEATED ** seen[each.kind], 6)))
        seen[each.kind] += 1
    return sorted(ranked, key=lambda each: -each.severity)
