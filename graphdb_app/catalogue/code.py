"""Who knows which code, and how well that can be told."""

from dataclasses import KW_ONLY
from typing import Annotated

from graphdb_app.catalogue.declaring import Needs, Option, Question, question
from graphdb_app.catalogue.options import Cuts, Seed, Top, days_after_cut


@question("ownership", "questions.ownership:ownership", needs=Needs(files=True), stores=True, by_default=True)
class Ownership(Question):
    """Who knows each living part of the code, and which parts rest on one person or on nobody."""

    path: Annotated[
        str | None, Option("A folder, a file or a glob; all the code when left out.", argument=True)
    ] = None
    _: KW_ONLY
    files: Annotated[bool, Option("A row for each file, not for each area.")] = False
    top: Top = 20


@question("evaluate ownership", "questions.ownership:evaluate_ownership", needs=Needs(files=True))
class EvaluateOwnership(Question):
    """The experts on each file against who really changed it next."""

    _: KW_ONLY
    cuts: Cuts = ()
    days: Annotated[float | None, days_after_cut(180)] = None
    seed: Seed = 0
