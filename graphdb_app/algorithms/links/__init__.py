"""Link prediction. A method is `f(graph, **options) -> pairs.Predictor`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from graphdb_app.algorithms import embeddings
from graphdb_app.base.methods import Family, Method, checked

TYPED = "decagon"
"""The method that can predict a tie of a given type."""


class LinkFamily(Family):
    """Besides its own methods, any embedding is one: with that embedding's options, and an `operator`."""

    def embeds(self, name: str) -> bool:
        return name not in self.methods and name in embeddings.METHODS.methods

    def options(self, name: str) -> dict[str, Any]:
        if self.embeds(name):
            return embeddings.METHODS.options(name) | {"operator": "hadamard"}
        return super().options(name)

    def bind(self, name: str, settings: Mapping[str, Any] | None = None, **shared: Any) -> "partial[Any]":
        if not self.embeds(name):
            return super().bind(name, settings, **shared)
        from graphdb_app.algorithms.links.embedded import embedded

        theirs = dict(settings or {})
        ours = {"operator": theirs.pop("operator", "hadamard"), "seed": shared.get("seed", 0)}
        return partial(
            embedded, embed=embeddings.METHODS.bind(name, theirs, **shared), **checked(embedded, ours, name)
        )


METHODS = LinkFamily(
    __name__,
    default="auto",
    methods={
        "auto": Method("auto:auto", "a ranker trained on your history, if it beats the simple methods there"),
        "srw": Method("srw:srw", "a restart walk that has learned which ties lead to new ones"),
        "rwr": Method("simple:rwr", "a plain random walk with restart"),
        "common-neighbours": Method("simple:common_neighbours", "the number of shared contacts"),
        "jaccard": Method("simple:jaccard", "shared contacts, as a share of either's"),
        "adamic-adar": Method("simple:adamic_adar", "shared contacts, the well-known counting for less"),
        "resource-allocation": Method("simple:resource_allocation", "the same, with a steeper discount"),
        "popularity": Method("simple:popularity", "whoever has the most contacts"),
        "preferential-attachment": Method("simple:preferential_attachment", "the product of the two degrees"),
        "shortest-path": Method("distant:shortest_path", "the fewest steps apart"),
        "katz": Method("distant:katz", "walks of every length, the longer counting for less"),
        "hitting-time": Method("distant:hitting_time", "how soon a random walk arrives"),
        TYPED: Method("decagon:decagon", "a neural network that tells the types of tie apart"),
    },
)
