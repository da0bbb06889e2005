import pandas as pd
import pytest

from graphdb_app.sources.catalog.core import Catalog
from graphdb_app.sources.options import SourceOptions


class Folder:
    """A workspace without a database."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def open(self, *configured, **keywords):
        return Catalog.open(self.path, [SourceOptions(**each) for each in configured], **keywords)

    def read(self, options=None, **files):
        """`read(people="id\\nada")` writes people.csv and reads it, saving nothing."""
        paths = [self.write(f"{name}.csv", content) for name, content in files.items()]
        return self.open().with_paths(paths, SourceOptions(**options or {}))

    def load(self, *paths, **options):
        catalog = self.open().with_paths(paths, SourceOptions(**options))
        catalog.save()
        return catalog

    def sync(self, *configured):
        catalog = self.open(*configured).refreshed()
        catalog.save()
        return catalog


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "workspace").mkdir()
    return Folder(tmp_path / "workspace")


@pytest.fixture(scope="session")
def edges():
    """A catalog's events as sorted `source TYPE target`, of one type or all."""

    def edges(catalog, type=None):
        rows = catalog.wanted().edges[["source", "type", "target"]].to_numpy()
        return sorted(" ".join(row) for row in rows if type in (None, row[1]))

    return edges


@pytest.fixture(scope="session")
def nodes():
    """A catalog's nodes of a label, as {id: {property: value}}."""

    def nodes(catalog, label="Person"):
        table = catalog.wanted().nodes.get(label, pd.DataFrame(columns=["id"]))
        return {id: row.dropna().to_dict() for id, row in table.astype(object).set_index("id").iterrows()}

    return nodes
