"""Groups of nodes. A method is `f(graph, **options) -> groups`, a whole number for each node.

A loner is a group of one. `partitions.numbered` puts the numbers in order of size, and `partitions.matched`
keeps them between runs. A method that lets groups overlap returns `partitions.Cover` instead.
"""

from graphdb_app.base.methods import Family, Method

METHODS = Family(
    __name__,
    default="leiden",
    methods={
        "leiden": Method("leiden:leiden", "connected groups of high modularity; finds their number itself"),
        "spectral": Method("kmeans:spectral", "k-means on the leading eigenvectors"),
        "kmeans": Method("kmeans:kmeans", "k-means on any embedding"),
        "girvan-newman": Method("divisive:girvan_newman", "cuts the busiest ties in turn; for small graphs"),
        "overlapping": Method("overlapping:overlapping", "a node's share in each of several groups"),
        "weak-components": Method("components:weak", "nodes that are linked at all"),
        "strong-components": Method("components:strong", "nodes that reach each other, with --directed"),
    },
)
