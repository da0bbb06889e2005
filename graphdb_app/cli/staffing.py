"""`team`, `assign`, `experts` and `classify`, and their backtests."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from graphdb_app.algorithms import classifiers, staffing
from graphdb_app.cli.app import command, evaluate
from graphdb_app.cli.embeddings import Device, Split
from graphdb_app.cli.options import (
    Among,
    Seed,
    Settings,
    Top,
    distributing,
    method_option,
    names_in,
    pairs,
    selection,
    writing,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

Skills = Annotated[list[str] | None, Option(metavar="A,B,C", help="Skills, by any part of their names.")]
Exclude = Annotated[list[str] | None, Option(metavar="ID", help="Never suggest this person; repeatable.")]
Adverse = Annotated[
    list[str] | None, Option(metavar="TYPE", help="A relationship type that means friction; repeatable.")
]
Cuts = Annotated[
    list[str] | None,
    Option(
        "--cut", metavar="DATE", help="Predict what came after; repeatable.  [default: the latest periods]"
    ),
]
Target = Annotated[
    str, Option(metavar="PROPERTY", help="Such as role, team, estimate, or duration for tasks.")
]
Per = Annotated[
    str | None,
    Option(
        metavar="GROUP", help="Predict it within each project, team or other group; tested on unseen ones."
    ),
]
Kind = Annotated[
    Literal["category", "number"] | None, Option(help="How to read the values.  [default: by their type]")
]


def _listed(given: list[str] | None) -> list[str]:
    return [
        part.strip() for each in given or () for part in each.replace(";", ",").split(",") if part.strip()
    ]


@command(writing, selection)
def team(
    workspace: "Workspace",
    more: Annotated[list[str] | None, Argument(metavar="[ID]...", help="More members, after --with.")] = None,
    join: Annotated[
        str | None,
        Option(metavar="PROJECT", help="Rank candidates for a project, or for the work in a skill."),
    ] = None,
    members: Annotated[
        list[str] | None, Option("--with", metavar="ID...", help="Rank candidates to work with these people.")
    ] = None,
    skills: Skills = None,
    replace: Annotated[
        str | None, Option(metavar="ID", help="Rank candidates for this person's place.")
    ] = None,
    method: Annotated[str, method_option(staffing.METHODS)] = staffing.METHODS.default,
    layer: Annotated[str | None, Option(help="Score by this layer's OhmNet vectors.")] = None,
    size: Annotated[int | None, Option(help="How many people the whole team is to have.")] = None,
    top: Top = 10,
    exclude: Exclude = None,
    max_load: Annotated[
        int | None, Option(min=0, help="Only people with at most this many open tasks.")
    ] = None,
    among: Among = None,
    adverse: Adverse = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Who should join a team, form one that covers some skills, or replace someone."""
    if more and not members:
        raise BadParameter(
            f"{more[0]!r} follows no --with. Quote a name that has spaces, repeat --exclude, and join skills "
            "with commas."
        )
    return workspace.team(
        join=join,
        members=[*(members or ()), *(more or ())],
        skills=_listed(skills),
        replace=replace,
        method=method,
        layer=layer,
        size=size,
        top=top,
        exclude=exclude or (),
        max_load=max_load,
        among=names_in(among),
        adverse=adverse or (),
        seed=seed,
        **common,
    )


@command(writing, distributing, selection)
def assign(
    workspace: "Workspace",
    task: Annotated[
        str | None, Argument(help="An id or title; every open task without an assignee when left out.")
    ] = None,
    title: Annotated[str | None, Option(help="Instead, a task that is not in the graph yet.")] = None,
    project: Annotated[str | None, Option(help="The new task's project, or whose backlog to assign.")] = None,
    skills: Skills = None,
    top: Annotated[int, Option(min=0, help="How many for each task; 0 means all.")] = 3,
    balance: Annotated[
        bool, Option("--balance", help="One person for each task, spreading the load.")
    ] = False,
    cap: Annotated[
        int | None, Option(help="Balance, with at most this many open tasks each.  [default: 5]")
    ] = None,
    among: Among = None,
    exclude: Exclude = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Who should take a task, with reasons and their open load."""
    return workspace.assign(
        task,
        title=title,
        project=project,
        skills=_listed(skills),
        top=top,
        balance=balance,
        cap=cap,
        among=names_in(among),
        exclude=exclude or (),
        seed=seed,
        **common,
    )


@command(writing, selection)
def experts(
    workspace: "Workspace",
    text: Annotated[list[str], Argument(help="A skill, a folder, a project or words from task titles.")],
    top: Top = 10,
    among: Among = None,
    **common: Any,
) -> "DataFrame":
    """Who knows about a skill, an area or a topic."""
    return workspace.experts(" ".join(text), top=top, among=names_in(among), **common)


@command(writing, distributing, selection)
def classify(
    workspace: "Workspace",
    target: Target,
    method: Annotated[str, method_option(classifiers.METHODS)] = classifiers.METHODS.default,
    kind: Kind = None,
    per: Per = None,
    top: Top = 20,
    among: Among = None,
    adverse: Adverse = None,
    settings: Settings = None,
    property: Annotated[
        str | None, Option(help="Where --write stores it.  [default: predicted_TARGET]")
    ] = None,
    device: Device = "cpu",
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Fill in a missing role, team or other property, with how sure that is."""
    return workspace.classify(
        target,
        method=method,
        kind=kind,
        per=per,
        top=top,
        among=names_in(among),
        adverse=adverse or (),
        settings=pairs(settings) or None,
        property=property,
        device=device,
        seed=seed,
        **common,
    )


@command(distributing, selection, into=evaluate, name="assign")
def evaluate_assign(
    workspace: "Workspace",
    cuts: Cuts = None,
    days: Annotated[float | None, Option(help="How many days after each cut.  [default: 30]")] = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Suggested assignees against who really took the next tasks."""
    return workspace.evaluate_assign(cuts=cuts or (), days=days, seed=seed, **common)


@command(distributing, selection, into=evaluate, name="team")
def evaluate_team(
    workspace: "Workspace",
    methods: Annotated[list[str] | None, method_option(staffing.METHODS)] = None,
    cuts: Cuts = None,
    days: Annotated[float | None, Option(help="How many days after each cut.  [default: 90]")] = None,
    adverse: Adverse = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Suggested members against who really joined next. Repeat --method to compare several."""
    return workspace.evaluate_team(
        methods=methods or (), cuts=cuts or (), days=days, adverse=adverse or (), seed=seed, **common
    )


@command(distributing, selection, into=evaluate, name="classify")
def evaluate_classify(
    workspace: "Workspace",
    target: Target = "class",
    methods: Annotated[list[str] | None, method_option(classifiers.METHODS)] = None,
    kind: Kind = None,
    per: Per = None,
    labelled: Annotated[float, Option(metavar="SHARE", help="The share of the known values to show.")] = 0.5,
    split: Split = False,
    adverse: Adverse = None,
    settings: Settings = None,
    device: Device = "cpu",
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Predicted values against hidden ones. Repeat --method to compare several."""
    return workspace.evaluate_classify(
        target,
        methods=methods or (),
        kind=kind,
        per=per,
        labelled=labelled,
        split=split,
        settings=pairs(settings) or None,
        device=device,
        adverse=adverse or (),
        seed=seed,
        **common,
    )
