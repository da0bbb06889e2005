import pytest

from graphdb_app import Workspace
from tests.server.firm import write_firm


@pytest.fixture(scope="module")
def firm(address, wipe, tmp_path_factory):
    wipe()
    folder = tmp_path_factory.mktemp("zq-firm")
    with Workspace(folder, address=address) as workspace:
        workspace.load(write_firm(folder / "data"))
        yield workspace
