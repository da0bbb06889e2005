"""How central each node is. A method is `f(graph, **options) -> scores`."""

from graphdb_app.base.methods import Family, Method

METHODS = Family(
    __name__,
    default="pagerank",
    methods={
        "pagerank": Method("pagerank:pagerank", "where a random walker spends its time"),
        "rwr": Method("pagerank:restart_walk", "the same for a walker who keeps returning to given nodes"),
        "degree": Method("degree:degree", "the summed weight of a node's ties"),
        "eigenvector": Method("spectral:eigenvector", "tied to those who are central themselves"),
        "katz": Method("spectral:katz", "the walks that end at a node, the long ones counting less"),
        "hits": Method("spectral:hits", "authorities, whom good hubs point to; or those hubs"),
        "closeness": Method("paths:closeness", "how short the paths from everyone else are"),
        "betweenness": Method("paths:betweenness", "the share of shortest paths that pass through"),
        "k-core": Method("cores:core_number", "how deep in the densely tied core"),
        "clustering": Method("triangles:clustering", "how many of a node's contacts know each other"),
        "constraint": Method(
            "triangles:constraint", "Burt's constraint; brokers have the least, and come first"
        ),
    },
)
LOWEST_FIRST = ("constraint",)
