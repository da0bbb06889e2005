"""What each peer is asked to do. This file runs in the peer's own environment, without graphdb-app.

    python outside.py FUNCTION INPUT.npz OUTPUT.npz THREADS

The clock starts once the peer has the graph in its own form. A peer with a setting for accuracy is timed at
the cheapest of a ladder of values that is accurate enough.
"""

import multiprocessing
import sys
import time

import numpy as np
from scipy import sparse

DIM, WALKS, LENGTH, WINDOW, BIAS = 128, 10, 80, 10, 0.25
DAMPING, ERROR = 0.85, 1e-6
RESTART, TOP, OVERLAP = 0.3, 10, 0.95


def timed(work, repeats=1):
    """The seconds of the quickest run, and what the last one gave."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return min(seconds), result


def overlap(lists, exact):
    return float(
        np.mean([len(set(one) & set(other)) for one, other in zip(lists, exact, strict=False)]) / TOP
    )


def best_strangers(matrix, source, nodes, scores):
    """The nodes with the highest scores, without the source and its contacts."""
    known = np.append(matrix.indices[matrix.indptr[source] : matrix.indptr[source + 1]], source)
    most = min(TOP + len(known), len(nodes))
    best = np.argpartition(-scores, most - 1)[:most]
    ranked = nodes[best[np.argsort(-scores[best])]]
    return np.append(ranked[~np.isin(ranked, known)], np.full(TOP, -1))[:TOP]


def pecanpy_node2vec(matrix, given, threads):
    from pecanpy.pecanpy import SparseOTF

    graph = SparseOTF(p=BIAS, q=BIAS, workers=threads, random_state=0)
    graph.set_node_ids([str(node) for node in range(matrix.shape[0])])
    graph.indptr, graph.indices = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    graph.data = matrix.data.astype(np.float32)
    return *timed(lambda: graph.embed(DIM, WALKS, LENGTH, WINDOW, epochs=1)), ""


def fastnode2vec_node2vec(matrix, given, threads):
    from fastnode2vec import Graph, Node2Vec

    pairs = [(str(one), str(other)) for one, other in zip(*sparse.triu(matrix).nonzero(), strict=True)]
    graph = Graph(pairs, directed=False, weighted=False, verbose=False)
    graph.generate_random_walk(LENGTH, BIAS, BIAS, 0)  # compiles
    # Given a seed, it starts every batch of walks from the same random numbers, and its vectors suffer.
    model = Node2Vec(graph, DIM, LENGTH, WINDOW, p=BIAS, q=BIAS, workers=threads)
    seconds, _ = timed(lambda: model.train(epochs=WALKS, verbose=False))
    return seconds, model.wv[[str(node) for node in range(matrix.shape[0])]], ""


def gensim_node2vec(matrix, given, threads):
    from gensim.models import Word2Vec

    names = np.arange(matrix.shape[0]).astype(str).astype(object)
    walks = names[given["walks"]].tolist()
    model = Word2Vec(vector_size=DIM, window=WINDOW, sg=1, min_count=0, workers=threads, seed=0)
    model.build_vocab(walks)
    seconds, _ = timed(lambda: model.train(walks, total_examples=len(walks), epochs=1))
    return seconds, model.wv[names.tolist()], "training alone, on our walks"


def _igraph(matrix, directed):
    import igraph

    edges = sparse.coo_array(matrix if directed else sparse.triu(matrix))
    return igraph.Graph(matrix.shape[0], np.column_stack([edges.row, edges.col]), directed)


def _networkit(matrix, directed):
    import networkit

    edges = sparse.coo_array(matrix if directed else sparse.triu(matrix))
    ends = (edges.row.astype(np.uint64), edges.col.astype(np.uint64))
    return networkit.GraphFromCoo(ends, matrix.shape[0], directed=directed)


def _cheapest_pagerank(solve, name, ladder, given):
    for setting in ladder:
        scores = np.asarray(solve(setting))
        if np.abs(scores / scores.sum() - given["exact"]).sum() <= ERROR:
            break
    return timed(lambda: solve(setting), 3)[0], scores / scores.sum(), f"{name} {setting:g}"


def igraph_pagerank(matrix, given, threads):
    graph = _igraph(matrix, directed=True)
    return *timed(lambda: graph.pagerank(damping=DAMPING), 3), "PRPACK, whose tolerance is fixed"


def networkit_pagerank(matrix, given, threads):
    from networkit import centrality

    def solve(tolerance):
        solver = centrality.PageRank(graph, DAMPING, tolerance)
        solver.norm = centrality.Norm.L1_NORM
        return solver.run().scores()

    graph = _networkit(matrix, directed=True)
    return _cheapest_pagerank(solve, "tolerance", [1e-6, 3e-7, 1e-7], given)


def sknetwork_pagerank(matrix, given, threads):
    from sknetwork.ranking import PageRank

    def solve(steps):  # its default solver and its Krylov solvers treat dead ends otherwise
        return PageRank(DAMPING, "RH", n_iter=steps).fit_predict(matrix)

    matrix = sparse.csr_matrix(matrix)
    return _cheapest_pagerank(solve, "Ruffini-Horner, steps", range(30, 100, 10), given)


def scipy_pagerank(matrix, given, threads):
    def solve(tolerance):
        out, scores = matrix.sum(axis=1), np.full(size, 1 / size)
        share = np.divide(DAMPING, out, out=np.zeros(size), where=out > 0)
        while True:
            before, scores = scores, (scores * share) @ matrix
            scores += (1 - scores.sum()) / size
            if np.abs(scores - before).sum() <= tolerance:
                return scores

    size = matrix.shape[0]
    return _cheapest_pagerank(solve, "power iteration, tolerance", [1e-6, 3e-7, 1e-7], given)


def _lists(listing, people, threads):
    """These peers solve one walk at a time, so each core gets a process."""
    global _listing  # forked processes inherit it, graph and all
    _listing = listing
    with multiprocessing.get_context("fork").Pool(threads) as pool:
        return timed(lambda: np.array(pool.map(_listed, people.tolist(), 1)))


def _listed(source):
    return _listing(source)


def _cheapest_lists(listing, name, ladder, given, people, threads):
    for setting in ladder:
        seconds, lists = _lists(lambda source, at=setting: listing(source, at), people, threads)
        if overlap(lists, given["exact"]) >= OVERLAP:
            break
    return seconds, lists, f"{name} {setting:g}"


def igraph_neighbours(matrix, given, threads):
    def listing(source):
        scores = graph.personalized_pagerank(damping=1 - RESTART, reset_vertices=source)
        return best_strangers(matrix, source, np.arange(len(scores)), np.array(scores))

    graph = _igraph(matrix, directed=False)
    return *_lists(listing, given["people"][:10], threads), "PRPACK"


def networkit_neighbours(matrix, given, threads):
    from networkit.scd import ApproximatePageRank

    def listing(source, epsilon):
        # Its walk is lazy, and with this restart has the same scores.
        found = np.array(ApproximatePageRank(graph, RESTART / (2 - RESTART), epsilon).run(source))
        return best_strangers(matrix, source, found[:, 0].astype(int), found[:, 1])

    graph, ladder = _networkit(matrix, directed=False), 1e-4 / 2 ** (np.arange(24) / 2)
    return _cheapest_lists(listing, "local push, epsilon", ladder, given, given["people"], threads)


def sknetwork_neighbours(matrix, given, threads):
    from sknetwork.ranking import PageRank

    def listing(source, steps):
        scores = PageRank(1 - RESTART, n_iter=steps).fit_predict(matrix, {source: 1})
        return best_strangers(matrix, source, np.arange(len(scores)), scores)

    matrix = sparse.csr_matrix(matrix)
    return _cheapest_lists(
        listing, "power iteration, steps", range(3, 20), given, given["people"][:10], threads
    )


if __name__ == "__main__":
    function, source, destination, threads = sys.argv[1:]
    given = dict(np.load(source))
    matrix = sparse.csr_array(
        (np.ones(len(given["indices"])), given["indices"], given["indptr"]), (len(given["indptr"]) - 1,) * 2
    )
    seconds, result, setting = globals()[function](matrix, given, int(threads))
    np.savez(destination, seconds=seconds, result=result, setting=setting)
