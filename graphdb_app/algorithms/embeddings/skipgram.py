"""Skip-gram with negative sampling (Mikolov et al. 2013), on threads that never touch the same row.

The nodes are dealt into `PARTS` parts. A round turns some walks into samples (centre, context) and sorts
them into a bucket per pair of parts. Each stage of the round trains buckets that have no part in common
(Gemulla et al., KDD 2011), so the result is that of one thread going through the buckets in a fixed order.

The objective is word2vec's, and two things make it cheaper to reach. One negative that counts five times
stands in for five, as in GraphVite (Zhu et al., WWW 2019). And a node's learning rate falls with the square
root of its frequency, as under AdaGrad: rare nodes learn enough in one pass, and hubs do not jitter.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numba import njit

from graphdb_app.algorithms.embeddings.randomness import STEP, mix, uniform
from graphdb_app.algorithms.embeddings.walks import END, Walks
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.parallel import chunks, thread_count
from graphdb_app.base.progress import track

RATE = 0.024
NEGATIVES = 5
FREQUENT = 1e-3
"""Nodes that make up more than this share of the walks are thinned out. It is word2vec's own default: a lower
one saves a little time, but the hubs next to a node are much of what tells its class."""

PARTS = 32
ROUNDS = 64
"""At least; a round also ends when `HELD` chunks of about `CHUNK` samples are ready."""
CHUNK, HELD = 2**18, 128
BATCH = 16
"""Samples scored before any is applied. A small graph takes fewer, as they would pile up on the same rows."""


class Vocabulary(NamedTuple):
    kept: Floats
    """The chance that a visit to the node is used."""
    pace: Floats
    """The node's learning rate, relative to that of a node of average frequency."""
    noise: Ints
    """Nodes in random order, each as often as it should be drawn as a negative."""
    part: Ints
    bucket: Ints
    """By pair of parts. Stage s pairs part i with part i XOR s, and both ways round lie side by side."""


def vocabulary(counts: Floats, key: np.uint64) -> Vocabulary:
    size, seen = len(counts), np.count_nonzero(counts)
    share = np.maximum(counts / counts.sum(), 1e-100)
    # On a small graph every node is frequent, and thinning them all would only throw walks away.
    rarity = max(FREQUENT, 1 / seen) / share
    kept = np.minimum(np.sqrt(rarity) + rarity, 1)
    pace = np.minimum((share * kept * seen) ** -0.5, 3).astype(np.float32)
    total, slots = np.cumsum(share**0.75), max(2**16, 16 * size)
    noise = total.searchsorted((np.arange(slots) + 0.5) * total[-1] / slots).astype(np.int32)
    np.random.default_rng(key).shuffle(noise)
    part = np.argsort(np.argsort(-share, kind="stable")) % PARTS
    own, other = np.indices((PARTS, PARTS)).reshape(2, -1)
    bucket = np.argsort(np.lexsort((own, np.minimum(own, other), own ^ other))).reshape(PARTS, PARTS)
    return Vocabulary(kept, pace, noise, part.astype(np.uint8), bucket.astype(np.uint16))


class SkipGram:
    """Trains `vectors` and `contexts` in place. If `tied`, they are the same array."""

    def __init__(self, walks: Walks, start: Floats, window: int, *, tied: bool = False) -> None:
        self.walks, self.window = walks, min(window, walks.length - 1)
        visits = walks.visits(len(start))
        self.vocabulary = vocabulary(visits, walks.key)
        self.vectors = _aligned(start.shape)
        self.vectors[:] = start / start.shape[1]
        self.contexts = self.vectors if tied else _aligned(start.shape)
        self.chunk = max(1, CHUNK // (2 * walks.length * (self.window + 1)))
        self.batch = int(np.clip(np.count_nonzero(visits) // (2 * PARTS), 1, BATCH))
        self.rounds = max(ROUNDS, -(-len(walks) // (self.chunk * HELD)))

    def fit(self) -> "SkipGram":
        for number in track(range(self.rounds), "Training skip-gram"):
            self.train(number / self.rounds, (number + 1) / self.rounds)
        return self

    def train(self, begin: float, end: float) -> None:
        """One round, on the walks between these two fractions. The rate falls in a straight line to 0."""
        first, last = round(begin * len(self.walks)), round(end * len(self.walks))
        pieces = [slice(first + each.start, first + each.stop) for each in chunks(last - first, self.chunk)]
        if not pieces:
            return
        room = min(self.chunk, last - first) * self.walks.length * 4 * self.window + 1
        samples = np.empty((len(pieces), room, 2), np.int32)
        bounds = np.zeros((len(pieces), PARTS * PARTS + 1), np.int64)

        def sample(k: int) -> None:
            key = ~self.walks.key ^ np.uint64(pieces[k].start)
            _sample(self.walks[pieces[k]], self.window, self.vocabulary, key, samples[k], bounds[k])

        rate = np.float32(RATE * (1 - (begin + end) / 2))
        rows = (self.vectors, self.contexts, self.vocabulary.pace * rate)
        descend = partial(_descent(self.vectors.shape[1]), *rows, samples, bounds, self.batch)
        workers = min(thread_count.get(), PARTS // 2, len(pieces))
        shares = np.linspace(0, PARTS // 2, workers + 1).astype(int) * 2
        with ThreadPoolExecutor(workers) as pool:  # one pool for all stages, which last a few milliseconds
            run: Callable[..., map[None]] = pool.map if workers > 1 else map  # type: ignore[assignment]
            list(run(sample, range(len(pieces))))
            for stage in np.random.default_rng(first).permutation(PARTS):
                list(run(descend, stage * PARTS + shares[:-1], stage * PARTS + shares[1:]))


def _aligned(shape: tuple[int, ...]) -> Floats:
    """Zeros that start on a cache line, so that no load straddles two."""
    size = shape[0] * shape[1]
    room = np.zeros(size + 16, np.float32)
    skip = -room.ctypes.data % 64 // 4
    return room[skip : skip + size].reshape(shape)


@njit(cache=True, nogil=True)
def _sample(walks: Ints, window: int, words: Vocabulary, key: np.uint64, samples: Ints, bounds: Ints) -> None:
    """Fill `samples` by bucket, and `bounds` with where each bucket starts. A negative is stored as ~node."""
    kept, _, noise, part, bucket = words
    found, where = np.empty_like(samples), np.empty(len(samples), np.uint16)
    count, state = 0, mix(key)
    for walk in walks:
        length = 0
        for node in walk:
            state += STEP
            if node != END and uniform(state) < kept[node]:
                walk[length] = node
                length += 1
        state += STEP
        slot = int(uniform(state) * len(noise))
        for at in range(length):
            state += STEP
            reach = 1 + int(uniform(state) * window)
            centre, first, last = walk[at], max(at - reach, 0), min(at + reach + 1, length)
            row = bucket[part[centre]]
            for near in range(first, last - 1):
                slot = slot + 1 if slot + 1 < len(noise) else 0
                true, false = walk[near + (near >= at)], noise[slot]
                found[count, 0], found[count, 1], where[count] = centre, true, row[part[true]]
                found[count + 1, 0], found[count + 1, 1], where[count + 1] = centre, ~false, row[part[false]]
                count += 2
    for k in range(count):
        bounds[where[k] + 1] += 1
    bounds[:] = np.cumsum(bounds)
    place = bounds.copy()
    for k in range(count):
        to = place[where[k]]
        samples[to, 0], samples[to, 1] = found[k, 0], found[k, 1]
        place[where[k]] = to + 1


@njit(cache=True, nogil=True, inline="always")
def _sigmoid(x: np.float32) -> np.float32:
    """To 0.001, from `exp(x) = exp(x / 64)^64`. Unlike a call of `exp`, it compiles to vector instructions."""
    x = min(max(x, np.float32(-12)), np.float32(12)) * np.float32(-1 / 64)
    power = np.float32(1) + x + x * x * np.float32(0.5)
    for _ in range(6):
        power *= power
    return np.float32(1) / (np.float32(1) + power)


@cache
def _descent(dim: int) -> Callable[..., None]:
    """The kernel, compiled (and cached on disk) for this dimension, so that its inner loops are unrolled."""

    @njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    def descend(
        vectors: Floats,
        contexts: Floats,
        rates: Floats,
        samples: Ints,
        bounds: Ints,
        batch: int,
        first: int,
        last: int,
    ) -> None:
        errors = np.zeros(BATCH, np.float32)
        for bucket in range(first, last):
            for chunk in range(len(samples)):
                end = bounds[chunk, bucket + 1]
                for start in range(bounds[chunk, bucket], end, batch):
                    size = min(batch, end - start)
                    for k in range(size):
                        centre, other = np.uint32(samples[chunk, start + k, 0]), samples[chunk, start + k, 1]
                        other = np.uint32(other ^ (other >> 31))
                        score = np.float32(0)
                        for d in range(dim):
                            score += vectors[centre, d] * contexts[other, d]
                        errors[k] = score
                    for k in range(size):
                        chance, negative = _sigmoid(errors[k]), samples[chunk, start + k, 1] < 0
                        errors[k] = np.float32(-NEGATIVES) * chance if negative else np.float32(1) - chance
                    for k in range(size):
                        centre, other = np.uint32(samples[chunk, start + k, 0]), samples[chunk, start + k, 1]
                        other = np.uint32(other ^ (other >> 31))
                        pull, push = errors[k] * rates[centre], errors[k] * rates[other]
                        for d in range(dim):
                            vector, context = vectors[centre, d], contexts[other, d]
                            vectors[centre, d] = vector + pull * context
                            contexts[other, d] = context + push * vector

    return descend
