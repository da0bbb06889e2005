"""Every question, declared once. Its command, Python method, sync entry and JSON schema follow from that.

Nothing here imports a numerical library, so that `--help` stays quick.
"""

# The order is that of `--help`, and of the steps of a default sync.
from graphdb_app.catalogue import (
    code,
    embeddings,
    links,
    organisation,
    reviews,
    staffing,
    structure,
    subgraphs,
)
from graphdb_app.catalogue.declaring import QUESTIONS, Needs, Option, Question

__all__ = [
    "QUESTIONS",
    "Needs",
    "Option",
    "Question",
    "code",
    "embeddings",
    "links",
    "organisation",
    "reviews",
    "staffing",
    "structure",
    "subgraphs",
]
