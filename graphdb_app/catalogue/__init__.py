"""Every question, declared once. Its command, Python method, sync entry and JSON schema follow from that.

Nothing here imports a numerical library, so that `--help` stays quick.
"""

from importlib import import_module

from graphdb_app.catalogue.declaring import QUESTIONS, Needs, Option, Question

__all__ = ["QUESTIONS", "Needs", "Option", "Question"]

# The order is that of `--help`, and of the steps of a default sync.
for _module in (
    "structure",
    "embeddings",
    "links",
    "organisation",
    "code",
    "reviews",
    "staffing",
    "subgraphs",
):
    import_module(f"{__name__}.{_module}")
