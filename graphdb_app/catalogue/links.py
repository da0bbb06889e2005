"""Who should meet, and the backtest of that."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, replace
from typing import Annotated, Any, Self

from graphdb_app.algorithms.links import METHODS, TYPED
from graphdb_app.base.times import Moment
from graphdb_app.catalogue.declaring import Needs, Option, Question, question
from graphdb_app.catalogue.embeddings import with_layer
from graphdb_app.catalogue.options import (
    Adverse,
    Among,
    Device,
    Layer,
    Names,
    Seed,
    Settings,
    rows,
    share,
    vector_files,
)

METHOD = Option(
    f"One of: {', '.join(METHODS.methods)}; or any method of `embed`.  [default: {METHODS.default}]",
    "--method",
    "METHOD",
)
Signed = Annotated[bool, Option("For decagon: a negative weight is an adverse tie of the type NEGATIVE.")]


def _learned_columns(settings: Mapping[str, Any] | None) -> Sequence[str]:
    """The properties that a supervised walk is to learn from, which must be pulled if they are a relationship's."""
    if not settings or "columns" not in settings:
        return ()
    return tuple(METHODS.bind("srw", {"columns": settings["columns"]}).keywords["columns"])


@question(
    "links",
    "questions.links.answer:links",
    methods=METHODS,
    stores=True,
    by_default=True,
    distributes=True,
    bytes_per_item=500,
    prepare="questions.links.answer:prepare",
)
class Links(Question):
    """New ties to expect or make, with reasons."""

    person: Annotated[
        str | None, Option("An id, name or e-mail address; everyone when left out.", argument=True)
    ] = None
    _: KW_ONLY
    method: Annotated[str | None, METHOD] = None
    top: Annotated[int, rows("How many for each person")] = 10
    settings: Settings = None
    across: Annotated[
        str | None, Option("Only pairs who differ in this, such as team.", metavar="PROPERTY")
    ] = None
    among: Among = ()
    layer: Layer = None
    relation: Annotated[
        str | None, Option("Predict ties of this type, adverse or not, by decagon.", metavar="TYPE")
    ] = None
    adverse: Adverse = ()
    signed: Signed = False
    device: Device = "cpu"
    seed: Seed = 0

    def resolved(self) -> Self:
        method, settings = with_layer(self.method, super().resolved().settings, self.layer)
        usual = METHODS.default if self.relation is None else TYPED
        return replace(self, method=method or usual, settings=settings)

    def needs(self) -> Needs:
        typed = self.relation is not None or self.signed
        return Needs("all") if typed else Needs("people", columns=_learned_columns(self.settings))


@question("evaluate links", "questions.links.backtest:backtest", distributes=True, bytes_per_item=500)
class EvaluateLinks(Question):
    """Link methods on the ties that really came next. Repeat --method to compare; --set K=a,b tries each."""

    _: KW_ONLY
    methods: Annotated[Names, METHOD] = ()
    cut: Annotated[
        Moment | None,
        Option("Predict what came after.  [default: when 80% of pairs had met]", metavar="DATE"),
    ] = None
    hide: Annotated[float | None, share("Instead, hide this share of the ties at random.")] = None
    repeats: Annotated[int, Option("Pool this many runs, each with another seed.", least=1)] = 1
    settings: Settings = None
    vectors: Annotated[Any, vector_files("Also vectors made elsewhere, without the tested ties.")] = ()
    relations: Annotated[
        Names, Option("Only test decagon on this type; repeatable.", "--relation", "TYPE")
    ] = ()
    adverse: Adverse = ()
    signed: Signed = False
    device: Device = "cpu"
    seed: Seed = 0

    def needs(self) -> Needs:
        typed = self.relations or self.signed or TYPED in self.methods
        return Needs("all" if typed else "people", columns=_learned_columns(self.settings))
