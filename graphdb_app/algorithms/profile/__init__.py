"""A graph's overall shape. A method is `f(graph, *, seed) -> graph`: a random one to compare it with."""

from graphdb_app.base.methods import Family, Method

METHODS = Family(
    __name__,
    default="erdos-renyi",
    methods={
        "erdos-renyi": Method("random_graphs:erdos_renyi", "as many nodes and edges, placed at random"),
        "configuration": Method("random_graphs:configuration", "the same degrees too, rewired at random"),
    },
)
