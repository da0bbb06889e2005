import pytest

from graphdb_app.algorithms.neural import runtime
from graphdb_app.base import parallel

runtime.require()  # before a test module imports torch, as in the application


@pytest.fixture(autouse=True)
def one_thread():
    """These networks are so small that a second thread only costs time."""
    token = parallel.thread_count.set(1)
    yield
    parallel.thread_count.reset(token)
