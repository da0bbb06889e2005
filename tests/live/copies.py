"""Fetching and reading without a database."""

from graphdb_app.sources.catalog.core import Catalog
from graphdb_app.sources.live import records
from graphdb_app.sources.live.fetching import fetch
from graphdb_app.sources.live.run import Settings
from graphdb_app.sources.options import SourceOptions

WEEK = 7 * 86_400


class Copy:
    """A workspace's copy of one address."""

    def __init__(self, folder, service, address=None):
        (folder / ".graphdb").mkdir(parents=True, exist_ok=True)
        self.folder, self.service, self.address = folder.resolve(), service, address or service.address

    def fetch(self, since=None, **settings):
        """What went wrong."""
        self.service.requests.clear()
        usual = {"environment": self.service.environment, "compare_after": WEEK}
        self.run = fetch(
            SourceOptions(path=self.address, since=since), Settings(self.folder, **usual | settings)
        )
        return "\n".join(self.run.problems)

    def catalog(self, *others):
        return Catalog.open(self.folder).with_paths([self.address, *others])

    def graph(self, *others):
        return self.catalog(*others).wanted()

    def content(self):
        """The published records, from which the tables follow."""
        with records.reading(next(self.folder.rglob("issues.sqlite"))) as held:
            return list(held.contents("issue"))

    def titles(self):
        return sorted(each["title"] for each in self.content())


def on_disk(folder):
    return b"".join(each.read_bytes() + bytes(each) for each in folder.rglob("*") if each.is_file())


def ties(tables, *types):
    edges = tables.edges[tables.edges["type"].isin(types)] if types else tables.edges
    return sorted(f"{a} {type} {b}" for a, type, b in edges[["source", "type", "target"]].to_numpy())
