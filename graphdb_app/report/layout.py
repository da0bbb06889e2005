"""Places for the nodes on a map, by ForceAtlas2's forces (Jacomy, Venturini, Heymann and Bastian 2014).

Ties pull in proportion to distance, and two nodes repel by the product of their masses over their distance.
Points are complex numbers, so the repulsion at z is Σ m / conj(z − z'): a convolution, which is done on a
grid by FFT. A step therefore takes time linear in nodes and ties.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from graphdb_app.base.arrays import Floats, Ints

Points = NDArray[np.complex128]
GRID, STEPS = 96, 150
GRAVITY, COHESION = 0.04, 0.12
"""The pulls towards the middle and towards a node's own community, beside 1 for its ties."""
TURN = np.pi * (3 - np.sqrt(5))
"""The golden angle, which spreads points evenly."""


def layout(ties: sparse.csr_array, groups: Ints) -> Points:
    """Points in the unit disc, for symmetric weights and each node's community. Loners ring the rest."""
    tied = np.diff(ties.indptr) > 0
    points = np.zeros(len(tied), complex)
    loners = np.arange((~tied).sum())
    points[~tied] = np.exp(1j * TURN * loners) * (1 - 0.03 * loners / max(len(loners), 1))
    if tied.any():
        among = ties[tied][:, tied]
        inner = _settled(among, np.unique(groups[tied], return_inverse=True)[1])
        points[tied] = _rounded(inner, among) * (0.94 if len(loners) else 1)
    return points


def apart(points: Points, radii: Floats, rounds: int = 60) -> Points:
    """Nudged until circles of these radii hardly overlap. Small ones give way to large ones."""
    if len(points) < 2:
        return points
    for _ in range(rounds):
        plane = np.column_stack([points.real, points.imag])
        near = KDTree(plane).query(plane, k=min(7, len(points)))[1]
        away = points[:, None] - points[near]
        overlap = np.maximum(radii[:, None] + radii[near] - np.abs(away), 0)
        gives = radii[near] / (radii[:, None] + radii[near])
        points = points + (overlap * gives * away / (np.abs(away) + 1e-12)).sum(axis=1) * 0.8
    return points


def room_for_labels(points: Points, box: complex, most: int) -> list[int]:
    """The first few points whose labels, each the size of `box`, do not overlap."""
    chosen: list[int] = []
    for at, point in enumerate(points[: 4 * most]):
        gaps = points[chosen] - point
        if len(chosen) < most and ((abs(gaps.real) > box.real) | (abs(gaps.imag) > box.imag)).all():
            chosen.append(at)
    return chosen


def _settled(ties: sparse.csr_array, groups: Ints) -> Points:
    ties = ties.sqrt()
    degree = np.diff(ties.indptr)
    mass = np.sqrt(degree) / np.sqrt(degree).sum()
    towards = sparse.diags_array(1 / ties.sum(axis=1)) @ ties
    members = sparse.csr_array((mass, (groups, np.arange(len(groups)))))
    members = sparse.diags_array(1 / members.sum(axis=1)) @ members
    noise = np.random.default_rng(0).normal(size=(len(groups), 2)) @ np.array([1, 1j])
    points: Points = np.exp(1j * TURN * groups) + 0.3 * noise
    steps = fft.fftfreq(2 * GRID, 1 / (2 * GRID))
    offsets = steps[:, None] + 1j * steps
    kernel = fft.fft2(offsets / (np.abs(offsets) ** 2 + 0.5))
    for _ in range(STEPS):
        pulled = towards @ points + COHESION * (members @ points)[groups]
        balance = (pulled + _repulsion(points, mass, kernel)) / (1 + COHESION + GRAVITY)
        points = points + 0.7 * (balance - points)
    return points


def _repulsion(points: Points, mass: Floats, kernel: Points) -> Points:
    plane = np.column_stack([points.real, points.imag])
    cell = np.ptp(plane, axis=0).max() / (GRID - 2)
    part, corner = np.modf((plane - plane.min(axis=0)) / cell)
    # Each node's mass is shared among the four corners of its cell, and so is the force that it feels.
    places = (corner.astype(int) @ [2 * GRID, 1])[:, None] + [0, 1, 2 * GRID, 2 * GRID + 1]
    x, y = part.T
    shares = np.column_stack([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
    density = np.bincount(places.ravel(), (shares * mass[:, None]).ravel(), kernel.size)
    field = fft.ifft2(fft.fft2(density.reshape(kernel.shape)) * kernel).ravel()
    return np.asarray((field[places] * shares).sum(axis=1) / cell)


def _rounded(points: Points, ties: sparse.csr_array) -> Points:
    """Centred on the large components, with stragglers drawn in so that they do not shrink the rest."""
    component = connected_components(ties, directed=False)[1]
    sizes = np.bincount(component)
    main = sizes[component] >= sizes.max() / 10
    low, high = np.quantile(np.column_stack([points.real, points.imag])[main], [0.01, 0.99], axis=0)
    points = points - complex(*(low + high) / 2)
    distance = np.abs(points) + 1e-12
    squeezed = np.tanh(distance / np.quantile(distance[main], 0.98) * 1.3)
    return np.asarray(points / distance * squeezed / squeezed.max())
