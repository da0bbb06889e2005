"""Each project's or team's subgraph as a whole."""

from dataclasses import KW_ONLY
from typing import Annotated, Any

from graphdb_app.algorithms.neural import ENCODERS
from graphdb_app.catalogue.declaring import Option, Question, question
from graphdb_app.catalogue.options import Device, Dim, Names, Seed, Settings, Top, VectorsOut, stored_as

METHOD = Option(f"One of: {', '.join(ENCODERS)}.", "--method", "METHOD")
READOUT = Option("How nodes become one vector: sum, topk or diffpool.", "--readout", "READOUT")
Of = Annotated[
    str, Option("A subgraph for each node of this label, or value of this property.", metavar="NAME")
]
Target = Annotated[
    str, Option("What to predict: the group's own, or one that its members share.", metavar="PROPERTY")
]
Known = Annotated[
    Any, Option("Take the known values from this table of `id` and `class`.", form="known-file")
]
Folds = Annotated[int, Option("Of the cross-validation.", least=2, most=1000)]


@question("subgraphs classify", "questions.subgraphs:subgraphs_classify", stores=True, distributes=True)
class SubgraphsClassify(Question):
    """A class for each subgraph, with its probability and a cross-validated score."""

    of: Of = "project"
    _: KW_ONLY
    target: Target = "class"
    known: Known = None
    method: Annotated[str, METHOD] = "gin"
    readout: Annotated[str, READOUT] = "sum"
    folds: Folds = 10
    top: Top = 20
    settings: Settings = None
    property: Annotated[str | None, stored_as("predicted_OF_TARGET")] = None
    device: Device = "cpu"
    seed: Seed = 0


@question("subgraphs embed", "questions.subgraphs:subgraphs_embed", stores=True)
class SubgraphsEmbed(Question):
    """A vector for each subgraph, learned without labels."""

    of: Of = "project"
    _: KW_ONLY
    method: Annotated[str, METHOD] = "gin"
    readout: Annotated[str, READOUT] = "sum"
    dim: Dim = 32
    settings: Settings = None
    property: Annotated[str | None, stored_as("OF_embedding")] = None
    out: VectorsOut = None
    device: Device = "cpu"
    seed: Seed = 0


@question("evaluate subgraphs", "questions.subgraphs:evaluate_subgraphs", distributes=True)
class EvaluateSubgraphs(Question):
    """Whole-graph classifiers, cross-validated; gin and sum by default. Repeat --method or --readout to compare."""

    of: Of = "project"
    _: KW_ONLY
    target: Target = "class"
    known: Known = None
    methods: Annotated[Names, METHOD] = ()
    readouts: Annotated[Names, READOUT] = ()
    folds: Folds = 10
    settings: Settings = None
    device: Device = "cpu"
    seed: Seed = 0
