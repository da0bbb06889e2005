"""Who fits a team or a task, who knows what, missing values, and their backtests."""

from dataclasses import KW_ONLY
from typing import Annotated, Literal

from graphdb_app.algorithms import classifiers, staffing
from graphdb_app.algorithms.embeddings import stored_name
from graphdb_app.catalogue.declaring import Needs, Option, Question, question
from graphdb_app.catalogue.options import (
    Adverse,
    Among,
    Cuts,
    Device,
    Exclude,
    Names,
    Seed,
    Settings,
    Split,
    Top,
    days_after_cut,
    method_of,
    rows,
    share,
    stored_as,
)

Skills = Annotated[Names, Option("Skills, by any part of their names.", metavar="A,B,C", form="commas")]
Target = Annotated[str, Option("Such as role, team, estimate, or duration for tasks.", metavar="PROPERTY")]
Per = Annotated[
    str | None,
    Option("Predict it within each project, team or other group; tested on unseen ones.", metavar="GROUP"),
]
Kind = Annotated[
    Literal["category", "number"] | None, Option("How to read the values.  [default: by their type]")
]


def _vectors(method: str, layer: str | None = None) -> list[str]:
    return [stored_name("ohmnet", layer)] if layer or method == "embedding" else []


def _on_relationships(target: str, per: str | None) -> list[str]:
    """The relationship properties that may hold a target which differs by group: it, in the usual letter cases."""
    return sorted({target, target.lower(), target.capitalize()}) if per else []


@question(
    "team",
    "questions.team.answer:team",
    methods=staffing.METHODS,
    stores=True,
    bytes_per_item=300,
    prepare="questions.team.answer:prepare",
)
class Team(Question):
    """Who should join a team, form one that covers some skills, replace someone or guide a newcomer."""

    _: KW_ONLY
    join: Annotated[
        str | None, Option("Rank candidates for a project, or for the work in a skill.", metavar="PROJECT")
    ] = None
    members: Annotated[
        Names, Option("Rank candidates to work with these people.", "--with", "ID...", form="several")
    ] = ()
    skills: Skills = ()
    replace: Annotated[str | None, Option("Rank candidates for this person's place.", metavar="ID")] = None
    mentor: Annotated[str | None, Option("Rank candidates to guide this newcomer.", metavar="ID")] = None
    method: Annotated[str, method_of(staffing.METHODS)] = staffing.METHODS.default
    layer: Annotated[str | None, Option("Score by this layer's OhmNet vectors.")] = None
    size: Annotated[int | None, Option("How many people the whole team is to have.", least=1, most=100)] = (
        None
    )
    top: Top = 10
    exclude: Exclude = ()
    max_load: Annotated[int | None, Option("Only people with at most this many open tasks.", least=0)] = None
    among: Among = ()
    adverse: Adverse = ()
    seed: Seed = 0

    def needs(self) -> Needs:
        return Needs(results=_vectors(self.method, self.layer), signs=True, files=True)


@question(
    "assign",
    "questions.assign.answer:assign",
    needs=Needs(files=True),
    stores=True,
    by_default=True,
    distributes=True,
)
class Assign(Question):
    """Who should take a task, with reasons and their open load."""

    task: Annotated[
        str | None,
        Option("An id or title; every open task without an assignee when left out.", argument=True),
    ] = None
    _: KW_ONLY
    title: Annotated[str | None, Option("Instead, a task that is not in the graph yet.")] = None
    project: Annotated[str | None, Option("The new task's project, or whose backlog to assign.")] = None
    skills: Skills = ()
    top: Annotated[int, rows("How many for each task")] = 3
    balance: Annotated[bool, Option("One person for each task, spreading the load.")] = False
    cap: Annotated[
        int | None,
        Option("Balance, with at most this many open tasks each.  [default: 5]", least=1, most=100),
    ] = None
    among: Among = ()
    exclude: Exclude = ()
    seed: Seed = 0


@question(
    "experts",
    "questions.experts.answer:experts",
    needs=Needs(files=True),
    stores=True,
    prepare="questions.experts.answer:prepare",
)
class Experts(Question):
    """Who knows about a skill, a topic, a file or a folder."""

    text: Annotated[
        str,
        Option(
            "A skill, a project, words of titles and paths, or a file, folder or glob.",
            argument=True,
            form="words",
        ),
    ]
    _: KW_ONLY
    top: Top = 10
    among: Among = ()


@question(
    "classify",
    "questions.classify.answer:classify",
    methods=classifiers.METHODS,
    stores=True,
    distributes=True,
)
class Classify(Question):
    """Fill in a missing role, team or other property, with how sure that is."""

    target: Target
    _: KW_ONLY
    method: Annotated[str, method_of(classifiers.METHODS)] = classifiers.METHODS.default
    kind: Kind = None
    per: Per = None
    top: Top = 20
    among: Among = ()
    adverse: Adverse = ()
    settings: Settings = None
    property: Annotated[str | None, stored_as("predicted_TARGET")] = None
    device: Device = "cpu"
    seed: Seed = 0

    def needs(self) -> Needs:
        return Needs(
            results=_vectors(self.method), columns=_on_relationships(self.target, self.per), signs=True
        )


@question("evaluate assign", "questions.assign.answer:evaluate_assign", distributes=True)
class EvaluateAssign(Question):
    """Suggested assignees against who really took the next tasks."""

    _: KW_ONLY
    cuts: Cuts = ()
    days: Annotated[float | None, days_after_cut(30)] = None
    seed: Seed = 0


@question(
    "evaluate team",
    "questions.team.answer:evaluate_team",
    needs=Needs(signs=True),
    distributes=True,
    bytes_per_item=600,
)
class EvaluateTeam(Question):
    """Suggested members against who really joined next. Repeat --method to compare several."""

    _: KW_ONLY
    methods: Annotated[Names, method_of(staffing.METHODS)] = ()
    cuts: Cuts = ()
    days: Annotated[float | None, days_after_cut(90)] = None
    adverse: Adverse = ()
    seed: Seed = 0


@question("evaluate classify", "questions.classify.answer:evaluate_classify", distributes=True)
class EvaluateClassify(Question):
    """Predicted values against hidden ones. Repeat --method to compare several."""

    target: Target = "class"
    _: KW_ONLY
    methods: Annotated[Names, method_of(classifiers.METHODS)] = ()
    kind: Kind = None
    per: Per = None
    labelled: Annotated[float, share("The share of the known values to show.")] = 0.5
    split: Split = False
    adverse: Adverse = ()
    settings: Settings = None
    device: Device = "cpu"
    seed: Seed = 0

    def needs(self) -> Needs:
        return Needs(columns=_on_relationships(self.target, self.per), signs=True)
