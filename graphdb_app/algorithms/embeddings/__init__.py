"""Node embeddings: `f(graph, *, dim, seed, ...)` gives a float32 array with a row of `dim` numbers per node.

Loners get zeros, and every other node a finite vector that is not zero. Self-loops are ignored.
"""

from graphdb_app.algorithms.neural import ENCODERS
from graphdb_app.base.methods import Family, Method

NEURAL = {
    **{
        name: Method(f"neural:walks.{name}", f"neural, trained on random walks: {row.summary}")
        for name, row in ENCODERS.items()
    },
    "gae": Method("neural:gae", "neural: a graph autoencoder, whose dot products foresee ties"),
    "vgae": Method("neural:vgae", "neural: a variational graph autoencoder"),
    "dgi": Method("neural:dgi", "neural: Deep Graph Infomax; for nodes with rich properties"),
    "sdne": Method("neural:sdne", "neural: an autoencoder of each node's row of ties; reads no properties"),
}
"""They read node properties too, and their models place nodes that came later."""

METHODS = Family(
    __name__,
    default="prone",
    methods={
        "prone": Method("prone:prone", "sparse factorisation, then a spectral filter; fast and stable"),
        "fastrp": Method("fastrp:fastrp", "random projections spread along edges; can use node properties"),
        "netmf": Method("netmf:netmf", "factorises DeepWalk's matrix; dense in up to 16,384 landmarks"),
        "netmf-filtered": Method(
            "netmf:netmf_filtered", "netmf, then prone's filter; the best for small classes"
        ),
        "grarep": Method("netmf:grarep", "factorises each power of the walk matrix; dense, 8n² bytes"),
        "svd": Method("factorisation:svd", "truncated SVD of the adjacency matrix"),
        "hope": Method("factorisation:hope", "source and target vectors from Katz proximity; directed"),
        "gf": Method("factorisation:graph_factorisation", "graph factorisation: fits the edges' weights"),
        "eigenmaps": Method("spectrum:eigenmaps", "Laplacian eigenmaps"),
        "lle": Method("spectrum:lle", "locally linear embedding"),
        "deepwalk": Method("node2vec:deepwalk", "skip-gram on random walks"),
        "node2vec": Method("node2vec:node2vec", "skip-gram on walks that stay near (q > 1) or roam (q < 1)"),
        "line": Method("line:line", "skip-gram on single edges, first and second order"),
        "metapath": Method("metapath:metapath", "skip-gram on walks that follow a pattern of labels"),
        "ohmnet": Method("ohmnet:ohmnet", "a vector per layer, tied together by a hierarchy"),
        "struc2vec": Method("roles:struc2vec", "roles: walks among nodes with like degrees around them"),
        "graphlets": Method("graphlets:graphlets", "roles: counts of places in subgraphs of up to 4 nodes"),
        "wl": Method("roles:weisfeiler_lehman", "roles: hashed Weisfeiler-Lehman features"),
        "auto": Method("auto:auto", "whichever of several does best on this graph, within a time budget"),
        **NEURAL,
    },
)

ROLE_METHODS = ("graphlets", "struc2vec", "wl")
"""Their vectors are close for nodes that play the same part, not for nodes that are near each other."""

FIXED_AXES = ("hope",)
"""The halves of their vectors mean different things, which a rotation would mix."""

ROOT = "*"
"""OhmNet's level above all layers."""


def stored_name(method: str, layer: str | None = None) -> str:
    """The property for these vectors. Roles and layers have their own, so that they never replace `embedding`."""
    if method in ROLE_METHODS:
        return "role_embedding"
    return "embedding" if layer in (None, ROOT) else f"embedding_{str(layer).casefold()}"
