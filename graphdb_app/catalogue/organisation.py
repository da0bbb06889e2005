"""Who matters, what rests on whom, and how plans stand."""

from dataclasses import KW_ONLY
from typing import Annotated

from graphdb_app.catalogue.declaring import Needs, Option, Question, question
from graphdb_app.catalogue.options import Among, Names, Seed, Top, rows


@question(
    "stakeholders",
    "questions.stakeholders.answer:stakeholders",
    needs=Needs(files=True),
    stores=True,
    by_default=True,
    prepare="questions.stakeholders.answer:prepare",
)
class Stakeholders(Question):
    """Who matters now, overall or to a project, and in what way."""

    project: Annotated[
        str | None, Option("An id or name; the whole organisation when left out.", argument=True)
    ] = None
    _: KW_ONLY
    top: Top = 20
    among: Among = ()
    samples: Annotated[
        int | None, Option("Find brokers from this many people's paths.  [default: by size]", least=1)
    ] = None
    seed: Seed = 0


@question(
    "what-if",
    "questions.what_if.answer:what_if",
    needs=Needs(files=True),
    stores=True,
    by_default=True,
    prepare="questions.what_if.answer:prepare",
)
class WhatIf(Question):
    """What a departure would leave uncovered, with successors; or each project's bus factor."""

    leaves: Annotated[
        Names, Option("Who leaves: ids, names or e-mail addresses.", metavar="ID...", form="several")
    ] = ()
    _: KW_ONLY
    among: Among = ()
    top: Annotated[int, rows("How many rows of each kind")] = 0


@question(
    "plan", "questions.plan.answer:plan", needs=Needs(columns=("link", "lag")), stores=True, by_default=True
)
class Plan(Question):
    """A project's critical path and cycles, whom its late tasks and risks reach, and who should talk."""

    project: Annotated[str | None, Option("An id or name; every project when left out.", argument=True)] = (
        None
    )
    _: KW_ONLY
    late: Annotated[Names, Option("Suppose that this task is late; repeatable.", metavar="TASK")] = ()
    top: Annotated[int, rows("How many cycles, late tasks, risks and handovers")] = 10
