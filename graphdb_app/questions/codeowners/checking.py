"""What is wrong with a CODEOWNERS file, given who knows the code now."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import largest_first
from graphdb_app.base.wording import count, listing, percent
from graphdb_app.facts.core import Facts
from graphdb_app.facts.ownership.record import Record
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.codeowners.drafting import areas_of
from graphdb_app.questions.codeowners.rules import Rule, parsed

COLUMNS = ["problem", "line", "pattern", "owner", "reason"]
STILL_KNOWS = 0.1
"""An owner who knows less than this share of what the best informed person here does is out of date."""
BUSY = 0.02
"""An area with this share of the repository's recent changes needs an owner."""
Problem = tuple[str, int | None, str, str | None, str]


def check(facts: Facts, project: str, text: str, tracked: Sequence[str]) -> Answer:
    """`tracked` are all the repository's files: a rule may well be about a vendored one, which the graph lacks."""
    files, rules = facts.knowledge.files, list(parsed(text))
    living = np.flatnonzero(files.living & (files.project_ids == project))
    paths = list(dict.fromkeys([*files.paths[living], *tracked]))
    gitlab = "gitlab" in project.partition("/")[0] or any(rule.section for rule in rules)
    people, problems, strangers = _by_handle(facts), list[Problem](), set[str]()
    owned, taken = np.zeros(len(living), bool), dict[str, Bools]()
    for rule in reversed(rules):  # in each section, the last rule that matches a file decides
        matched = rule.matches(paths, gitlab=gitlab)
        if not matched.any():
            problems.append(("matches-nothing", rule.line, rule.pattern, None, "no file matches this rule"))
        later = taken.setdefault(rule.section, np.zeros(len(living), bool))
        decided = matched[: len(living)] & ~later
        later |= decided
        owned |= decided & bool(rule.owners)
        strangers.update(owner for owner in rule.owners if owner.casefold() not in people)
        known = {owner: people[owner.casefold()] for owner in rule.owners if owner.casefold() in people}
        problems += _outdated(facts, rule, known, living[decided]) if known and matched.any() else ()
    problems.sort(key=lambda each: each[1] or 0)
    problems += _unowned(facts, project, living[~owned])
    if strangers:
        notes.note(f"Not checked, being teams or unknown to the history: {listing(sorted(strangers), 10)}.")
    notes.note(f"{count(len(rules), 'rule')}, {count(len(problems), 'problem')}.")
    rows = pd.DataFrame(problems, columns=COLUMNS).astype(dict.fromkeys(COLUMNS, "str") | {"line": "Int64"})
    return Answer(rows, details={"failed": bool(problems)})


def _by_handle(facts: Facts) -> dict[str, int]:
    """Each person's node, by their addresses and by @login."""
    people = facts.graph.nodes[facts.work.labelled(PERSON)].reindex(columns=["email", "emails", "login"])
    addresses = pd.concat([people["emails"].explode(), people["email"]]).dropna().astype("str").str.casefold()
    logins = (
        pd.concat([addresses.str.extract(r"([^+@]+)@users\.noreply\.")[0].dropna(), people["login"].dropna()])
        .astype("str")
        .str.casefold()
    )
    every = pd.concat([addresses, "@" + logins])
    return dict(zip(every, every.index, strict=True))


def _outdated(facts: Facts, rule: Rule, owners: dict[str, int], files: Ints) -> Iterator[Problem]:
    names, here = facts.graph.nodes["name"].to_numpy(object), facts.organisation().here
    known = facts.knowledge.by_file[files].sum(axis=0) * here
    outdated = {
        owner: person
        for owner, person in owners.items()
        if not here[person] or known[person] < STILL_KNOWS * known.max()
    }
    if not outdated:
        return
    record, best = Record(facts.knowledge, np.isin(np.arange(len(here)), files) - 1), int(known.argmax())
    instead = f"; {names[best]} {record.told(0, best)}" if known.any() else ""
    for owner, person in outdated.items():
        did = record.told(0, person) or "has made no change to it"
        problem, state = ("knows-little", "") if here[person] else ("gone", "is gone, and ")
        yield problem, rule.line, rule.pattern, owner, f"{names[person]} {state}{did}{instead}"


def _unowned(facts: Facts, project: str, files: Ints) -> Iterator[Problem]:
    areas, churn = areas_of(facts, project), facts.knowledge.churn
    share = np.bincount(areas.of_file[files], churn[files], len(areas)) / (areas.churn.sum() or 1)
    holders, names = areas.holders(facts.organisation().here), facts.graph.nodes["name"].to_numpy(object)
    for area in np.argsort(-share.round(9), kind="stable")[: (share >= BUSY).sum()]:
        number, best = (areas.of_file[files] == area).sum(), listing(names[largest_first(holders, area)[:2]])
        reason = f"no rule gives an owner to {count(number, 'file')} with {percent(share[area])} of the recent changes"
        yield "unowned", None, areas.paths[area], None, reason + f"; known best to {best}" * bool(best)
