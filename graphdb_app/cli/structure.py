"""`communities`, `spread`, `profile` and `evaluate clusters`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from graphdb_app.algorithms.communities import METHODS as GROUPINGS
from graphdb_app.algorithms.profile import METHODS as RANDOM_GRAPHS
from graphdb_app.algorithms.spread import METHODS as CONTAGIONS
from graphdb_app.cli.app import command, evaluate
from graphdb_app.cli.options import (
    Seed,
    Settings,
    Top,
    distributing,
    method_option,
    pairs,
    selection,
    writing,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace


@command(writing, selection)
def communities(
    workspace: "Workspace",
    method: Annotated[str, method_option(GROUPINGS)] = GROUPINGS.default,
    settings: Settings = None,
    property: Annotated[
        str | None, Option(help="Where --write stores it.  [default: community; if overlapping, communities]")
    ] = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """The groups that people really work in."""
    return workspace.communities(
        method=method, settings=pairs(settings) or None, property=property, seed=seed, **common
    )


@command(writing, selection)
def spread(
    workspace: "Workspace",
    method: Annotated[str, method_option(CONTAGIONS)] = CONTAGIONS.default,
    start: Annotated[
        list[str] | None, Option("--from", metavar="ID", help="Start from this node; repeatable.")
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Start from nodes with this value.")
    ] = None,
    choose: Annotated[
        Literal["seeds", "sensors"] | None,
        Option(help="The --top who together reach most, or hear earliest.  [default: seeds, without --from]"),
    ] = None,
    top: Top = 10,
    runs: Annotated[int | None, Option(min=1, help="How many simulations.  [default: by their cost]")] = None,
    settings: Settings = None,
    property: Annotated[
        str | None, Option(help="Where --write stores it.  [default: adoption, seed_rank or sensor_rank]")
    ] = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """How far an idea travels, who should start it, and who hears first."""
    return workspace.spread(
        method=method,
        start=start or (),
        where=pairs(where) or None,
        choose=choose,
        top=top,
        runs=runs,
        settings=pairs(settings) or None,
        property=property,
        seed=seed,
        **common,
    )


@command(writing, selection)
def profile(
    workspace: "Workspace",
    method: Annotated[str, method_option(RANDOM_GRAPHS)] = RANDOM_GRAPHS.default,
    samples: Annotated[
        int | None, Option(min=1, help="Measure paths from this many nodes.  [default: by their cost]")
    ] = None,
    property: Annotated[
        str, Option(help="Where --write stores each node's place in the bow-tie.")
    ] = "bow_tie",
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """The graph's shape, beside a random graph's."""
    return workspace.profile(method=method, samples=samples, property=property, seed=seed, **common)


@command(distributing, selection, into=evaluate, name="clusters")
def evaluate_clusters(
    workspace: "Workspace",
    methods: Annotated[list[str] | None, method_option(GROUPINGS)] = None,
    target: Annotated[
        str | None, Option(metavar="PROPERTY", help="The groups that are known.  [default: class]")
    ] = None,
    repeats: Annotated[int, Option(min=1, help="How many seeds.")] = 5,
    settings: Settings = None,
    vectors: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Also k-means on vectors made elsewhere.")
    ] = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Communities against known groups. Repeat --method to compare several; --set resolution=1,2 tries each."""
    return workspace.evaluate_clusters(
        methods=methods or (),
        target=target,
        repeats=repeats,
        settings=pairs(settings),
        vectors=vectors or (),
        seed=seed,
        **common,
    )
