import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.embeddings.metapath import metapath_walks
from graphdb_app.algorithms.embeddings.skipgram import NEGATIVES, PARTS, SkipGram, vocabulary
from graphdb_app.algorithms.embeddings.walks import END, Walks
from graphdb_app.base import parallel
from graphdb_app.errors import InputError
from tests.embeddings.graphs import DIM, blocks, from_networkx, graph_of, labelled, nearest, run

BIASES = st.sampled_from([1e-9, 0.01, 0.25, 1, 4, 100, 1e9])


@settings(max_examples=60)
@given(BIASES, BIASES, st.booleans(), st.booleans(), st.integers(0, 1000))
def test_steps_have_the_probabilities_of_the_paper(p, q, directed, weighted, seed):
    network, random = nx.gnp_random_graph(7, 0.6, seed, directed), np.random.default_rng(seed)
    for edge in network.edges.values():
        edge["weight"] = random.choice([0.1, 1, 30]) if weighted else 1
    ties = common.ties(from_networkx(network, directed=directed), keep_direction=True)
    walks = Walks.on(ties, 4000, 4, seed, p=p, q=q)[:]
    triples = np.vstack([walks[:, :3], walks[:, 1:]])
    counts = np.zeros((7, 7, 7))
    np.add.at(counts, tuple(triples[triples[:, 2] != END].T), 1)
    weights = nx.to_numpy_array(network, range(7))
    for previous, node in zip(*np.nonzero(counts.sum(axis=2)), strict=True):
        bias = np.where(np.arange(7) == previous, 1 / p, np.where(weights[previous] > 0, 1, 1 / q))
        seen = counts[previous, node]
        expected = weights[node] * bias / (weights[node] * bias).sum() * seen.sum()
        assert not seen[weights[node] == 0].any()
        assert (np.abs(seen - expected) <= 5 * np.sqrt(expected) + 3).all()


def test_a_walk_stops_at_a_dead_end():
    ties = common.ties(graph_of([("a", "b"), ("b", "c")], directed=True), keep_direction=True)
    assert sorted(Walks.on(ties, 1, 5, 0, p=2, q=3)[:].tolist()) == [
        [0, 1, 2, END, END],
        [1, 2, END, END, END],
    ]


def test_a_walk_depends_on_its_number_and_not_on_its_batch():
    walks = Walks.on(common.ties(blocks()), 2, 20, 0, p=0.5, q=50)
    assert np.array_equal(np.vstack([walks[150:], walks[:150]]), np.roll(walks[:], 50, axis=0))
    assert np.array_equal(np.bincount(walks[:][:, 0]), np.full(100, 2))


def test_extreme_biases_at_a_hub():
    ties = common.ties(from_networkx(nx.star_graph(20_000)))
    staying, roaming = (Walks.on(ties, 1, 10, 0, p=p, q=1 / p)[:2000] for p in (1e-9, 1e9))
    assert (staying[:, 2:] == staying[:, :-2]).all()
    assert (roaming[:, 2:] != roaming[:, :-2])[roaming[:, 2:] != 0].all()


def test_buckets_of_one_stage_share_no_part_between_threads():
    own, other = np.divmod(np.argsort(vocabulary(np.ones(5), np.uint64(0)).bucket, axis=None), PARTS)
    for stage in np.stack([own, other], axis=1).reshape(PARTS, PARTS // 2, 4):
        parts = [set(pair) for pair in stage]
        assert sum(map(len, parts)) == len(set.union(*parts)) == PARTS


def test_training_on_several_threads_gives_the_same_bits():
    graph = blocks()

    def trained(threads, tied):
        model = SkipGram(Walks.on(common.ties(graph), 10, 80, 0), common.sketch(graph, DIM, 0), 10, tied=tied)
        assert len(model.walks) > 4 * model.chunk  # or one thread would do it all
        with parallel.threads(threads):
            model.train(0, 1)
        return model.vectors

    for tied in (False, True):
        assert np.array_equal(trained(1, tied), trained(3, tied))


def test_skip_gram_learns_shifted_pointwise_mutual_information():
    """Levy and Goldberg (NIPS 2014) give the optimum. On a regular graph, the noise is uniform."""
    graph = from_networkx(nx.circulant_graph(12, [1, 2]))
    model = SkipGram(Walks.on(common.ties(graph), 400, 80, 0), common.sketch(graph, DIM, 0), 1).fit()
    scores, tied = model.vectors @ model.contexts.T, graph.adjacency.toarray() > 0
    assert np.abs(scores[tied] - np.log(12 / 4 / NEGATIVES)).mean() < 0.15
    assert scores[~tied].max() < -4


def test_hubs_are_thinned_as_gensim_thins_them_by_default():
    from gensim.models import Word2Vec

    visits = 10**6 // np.arange(1, 5001)
    theirs = Word2Vec(vector_size=1, min_count=0)
    theirs.build_vocab_from_freq({f"n{node}": int(count) for node, count in enumerate(visits)})
    chances = [theirs.wv.get_vecattr(f"n{node}", "sample_int") / 2**32 for node in range(len(visits))]
    assert vocabulary(visits, np.uint64(0)).kept == pytest.approx(chances, abs=1e-6) and min(chances) < 0.2


def test_gensim_finds_the_blocks_too():
    graph = blocks()
    block = graph.nodes["class"].to_numpy()
    assert np.mean(block[nearest(run("deepwalk", graph, trainer="gensim", length=30))] == block) > 0.85


WORK = labelled(
    {
        "ada": "Person",
        "bo": "Person",
        "cy": "Person",
        "t1": "Task",
        "t2": "Task",
        "p": "Project",
        "sql": "Skill",
    },
    [
        *[("ada", "bo", "EMAILED"), ("ada", "t1", "ASSIGNED_TO"), ("bo", "t2", "ASSIGNED_TO")],
        *[
            ("cy", "t2", "ASSIGNED_TO"),
            ("t1", "p", "PART_OF"),
            ("t2", "p", "PART_OF"),
            ("t1", "sql", "REQUIRES"),
        ],
    ],
)


def test_metapath_walks_follow_edges_and_the_pattern():
    walks = metapath_walks(WORK, ("person-task-project-task-person",), 10, 9, 0)[:]
    assert (WORK.adjacency[walks[:, :-1].ravel(), walks[:, 1:].ravel()] > 0).all()
    for labels in WORK.nodes["label"].to_numpy()[walks]:
        assert " ".join(labels) in "Person Task Project Task " * 4


def test_a_node_on_no_path_takes_its_neighbours_mean():
    vectors = dict(zip(WORK.nodes["id"], run("metapath", WORK, paths="Person-Task-Person"), strict=True))
    assert np.allclose(vectors["p"], (vectors["t1"] + vectors["t2"]) / 2)


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("Person-Tsak-Person", "Nearest: 'Task'"),
        ("Person-Task", "lead back"),
        ("Person-Skill-Person", "no Person has"),
    ],
)
def test_a_path_that_cannot_be_walked(path, complaint):
    with pytest.raises(InputError, match=complaint):
        run("metapath", WORK, paths=path)
