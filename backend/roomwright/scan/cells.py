"""Points on a grid."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from .cloud import parts

PLACES = 1 << 21  # for cells along one axis of a key


def keys_of(points: np.ndarray, size: float) -> np.ndarray:
    """One number for each cell, of a plan or of space, within a million cells of the origin."""
    keys = np.zeros(len(points), np.int64)
    for part in parts(len(points)):
        for column in np.floor(points[part] / size).astype(np.int64).T:
            keys[part] = keys[part] * PLACES + column
    return keys


def one_a_cell(points: np.ndarray, size: float) -> np.ndarray:
    """The rising indices of the first point in each cell.

    >>> one_a_cell(np.array([[0.1, 0, 0], [1.5, 0, 0], [0.9, 0, 0]]), 1.0)
    array([0, 1])
    """
    keys = keys_of(points, size)
    order = np.argsort(keys)  # several times faster than the stable sort of np.unique
    keys = keys[order]
    return np.sort(np.minimum.reduceat(order, np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))))


def clusters_of(points: np.ndarray, size: float) -> np.ndarray:
    """A label for each point, which it shares with those in touching cells.

    >>> clusters_of(np.array([[0.5, 0], [1.5, 1], [3.5, 0]]), 1.0).tolist()
    [0, 0, 1]
    """
    _, first, cell = np.unique(keys_of(points, size), return_index=True, return_inverse=True)
    pairs = cKDTree(np.floor(points[first] / size)).query_pairs(1.8, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs), bool), pairs.T), shape=(len(first), len(first)))
    return connected_components(graph, directed=False)[1][cell]
