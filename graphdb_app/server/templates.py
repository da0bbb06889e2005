"""The templates that only the server uses. They lie beside the report's, and share its macros and filters."""

from typing import Any

from graphdb_app.report import html


def render(name: str, /, **values: Any) -> str:
    return html.templates().get_template(name).render(**values)
