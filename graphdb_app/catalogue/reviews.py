"""Who should review a change, and the CODEOWNERS file."""

from dataclasses import KW_ONLY
from typing import Annotated

from graphdb_app.catalogue.declaring import Needs, Option, Question, question
from graphdb_app.catalogue.options import Among, Cuts, Exclude, File, Names, Seed, rows

Project = Annotated[str | None, Option("The repository, where several are loaded.")]


@question(
    "reviewers",
    "questions.reviewers.answer:reviewers",
    needs=Needs(files=True),
    stores=True,
    prepare="questions.reviewers.answer:prepare",
)
class Reviewers(Question):
    """Who should review a change, with reasons and their open load."""

    task: Annotated[
        str | None,
        Option("An id or title; every open task with files and no reviewer when left out.", argument=True),
    ] = None
    _: KW_ONLY
    files: Annotated[
        Names, Option("Instead, a change to this file, folder or glob; repeatable.", metavar="PATH")
    ] = ()
    diff: Annotated[
        str | None,
        Option("Instead, a branch or A..B of a loaded repository.", metavar="RANGE", form="git-range"),
    ] = None
    author: Annotated[Names, Option("Who wrote it, and so cannot review it; repeatable.", metavar="ID")] = ()
    project: Project = None
    top: Annotated[int, rows("How many for each change")] = 3
    among: Among = ()
    exclude: Exclude = ()
    seed: Seed = 0


@question("codeowners", "engine.repositories:codeowners", needs=None)
class Codeowners(Question):
    """Draft a CODEOWNERS file for GitHub or GitLab, or check the repository's own."""

    _: KW_ONLY
    check: Annotated[
        bool, Option("List dead rules, outdated owners and unowned busy areas; exit with 1 if any.")
    ] = False
    project: Project = None
    file: Annotated[
        File | None, Option("The file to check.  [default: the repository's own]", form="input")
    ] = None


@question(
    "evaluate reviewers",
    "questions.reviewers.answer:evaluate_reviewers",
    needs=Needs(files=True),
    distributes=True,
)
class EvaluateReviewers(Question):
    """Suggested reviewers against who really reviewed the next changes."""

    _: KW_ONLY
    cuts: Cuts = ()
    days: Annotated[
        float | None,
        Option(
            "How many days after each cut.  [default: the next 150 reviewed changes]", least=0, exclusive=True
        ),
    ] = None
    seed: Seed = 0
