"""Who is central, which groups there are, how things spread, and what changed."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Annotated, Any, Literal

from graphdb_app.algorithms import centrality, communities, profile, spread
from graphdb_app.base.times import Moment
from graphdb_app.catalogue.declaring import PEOPLE_GRAPH, Needs, Option, Question, question
from graphdb_app.catalogue.options import (
    Names,
    Seed,
    Settings,
    Top,
    method_of,
    repeat_count,
    stored_as,
    vector_files,
)


@question(
    "rank",
    "questions.rank:rank",
    methods=centrality.METHODS,
    stores=True,
    by_default=True,
    prepare="questions.rank:prepare",
)
class Rank(Question):
    """The most central people, overall or from someone's point of view."""

    _: KW_ONLY
    method: Annotated[str, method_of(centrality.METHODS)] = centrality.METHODS.default
    start: Annotated[Names, Option("As seen from this node; repeatable.", "--from", "ID")] = ()
    where: Annotated[
        Mapping[str, Any] | None, Option("As seen from nodes with this value.", metavar="KEY=VALUE")
    ] = None
    top: Top = 20
    settings: Settings = None
    property: Annotated[str | None, stored_as("the method's name")] = None
    seed: Seed = 0

    def needs(self) -> Needs:
        return Needs("people", results=list(self.where or ()), only_ties=not (self.start or self.where))


@question(
    "communities",
    "questions.communities:communities",
    needs=Needs("people", only_ties=True),
    methods=communities.METHODS,
    stores=True,
    by_default=True,
    bytes_per_item=300,
)
class Communities(Question):
    """The groups that people really work in."""

    _: KW_ONLY
    method: Annotated[str, method_of(communities.METHODS)] = communities.METHODS.default
    settings: Settings = None
    property: Annotated[str | None, stored_as("community; if overlapping, communities")] = None
    seed: Seed = 0


@question("spread", "questions.spread:spread", methods=spread.METHODS, stores=True)
class Spread(Question):
    """How far an idea travels, who should start it, and who hears first."""

    _: KW_ONLY
    method: Annotated[str, method_of(spread.METHODS)] = spread.METHODS.default
    start: Annotated[Names, Option("Start from this node; repeatable.", "--from", "ID")] = ()
    where: Annotated[
        Mapping[str, Any] | None, Option("Start from nodes with this value.", metavar="KEY=VALUE")
    ] = None
    choose: Annotated[
        Literal["seeds", "sensors"] | None,
        Option("The --top who together reach most, or hear earliest.  [default: seeds, without --from]"),
    ] = None
    top: Top = 10
    runs: Annotated[int | None, Option("How many simulations.  [default: by their cost]", least=1)] = None
    settings: Settings = None
    property: Annotated[str | None, stored_as("adoption, seed_rank or sensor_rank")] = None
    seed: Seed = 0

    def needs(self) -> Needs:
        return Needs("people", results=list(self.where or ()))


@question("profile", "questions.profile:profile", methods=profile.METHODS, stores=True)
class Profile(Question):
    """The graph's shape, beside a random graph's."""

    _: KW_ONLY
    method: Annotated[str, method_of(profile.METHODS)] = profile.METHODS.default
    samples: Annotated[
        int | None, Option("Measure paths from this many nodes.  [default: by their cost]", least=1)
    ] = None
    property: Annotated[str, Option("Where --write stores each node's place in the bow-tie.")] = "bow_tie"
    seed: Seed = 0


@question("changes", "engine.comparing:compare", needs=None, bytes_per_item=300)
class Changes(Question):
    """Who rose, fell or moved group, and which ties are new."""

    _: KW_ONLY
    before: Annotated[Moment | None, Option("The earlier period, or its end.", metavar="DATE|START..END")] = (
        None
    )
    after: Annotated[Moment | None, Option("The later period, or its start.", metavar="DATE|START..END")] = (
        None
    )
    top: Top = 10
    seed: Seed = 0


@question("evaluate clusters", "evaluation.clusters:evaluate_clusters", needs=PEOPLE_GRAPH, distributes=True)
class EvaluateClusters(Question):
    """Communities against known groups. Repeat --method to compare several; --set resolution=1,2 tries each."""

    _: KW_ONLY
    methods: Annotated[Names, method_of(communities.METHODS)] = ()
    target: Annotated[
        str | None, Option("The groups that are known.  [default: class]", metavar="PROPERTY")
    ] = None
    repeats: Annotated[int, repeat_count("How many seeds.")] = 5
    settings: Settings = None
    vectors: Annotated[Any, vector_files("Also k-means on vectors made elsewhere.")] = ()
    seed: Seed = 0
