"""What each way of reading the question finds."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scipy import sparse

from graphdb_app.base.arrays import Ints


class Found(NamedTuple):
    scores: sparse.csr_array
    """One row, by node."""
    knowledge: sparse.csr_array
    """The same for knowing the thing itself, by which former experts are told."""
    reason: Callable[[int], str]
    subjects: Ints
    """The nodes, all of one label, that stored ties point at."""
    details: dict[str, Any]
