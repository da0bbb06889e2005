"""How something passes from node to node. A method is `f(graph, **options) -> Contagion`."""

from graphdb_app.base.methods import Family, Method

METHODS = Family(
    __name__,
    default="cascade",
    methods={
        "cascade": Method("models:cascade", "each adopter gets one chance to convince each contact"),
        "threshold": Method("models:threshold", "a node adopts once enough of its contacts have"),
    },
)
