import os

import pytest

from graphdb_app.sources.io import http


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    """The developer's own tokens and git settings stay out, and a retry does not pause."""
    for name in [name for name in os.environ if name.startswith(("GH_", "GITLAB_", "JIRA_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GH_CONFIG_DIR", os.devnull)
    monkeypatch.setattr(http, "RETRY_PAUSES", (0, 0, 0))
