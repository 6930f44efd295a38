"""Points on the surface of a mesh."""

import numpy as np

from ..errors import InputError
from . import limits
from .cloud import Cloud, cloud_of, parts, some

SAMPLES = 250_000, 12_000_000  # the fewest and the most on one mesh
SPREAD = np.array([0.7548776662466927, 0.5698402909980532])  # multiples of these fill a square evenly


def cloud_of_mesh(vertices: np.ndarray, triangles: np.ndarray, colours: np.ndarray | None = None) -> Cloud:
    """Points about 1.5 cm apart on a mesh of rooms, whatever its unit. `colours` are the vertices'.

    A mesh without faces gives its vertices.
    """
    vertices, triangles = np.asarray(vertices, np.float64), np.asarray(triangles, np.int64).reshape(-1, 3)
    if not len(triangles):
        return cloud_of(vertices, colours)
    limits.check(len(triangles), limits.TRIANGLES, "triangles")
    if triangles.min() < 0 or triangles.max() >= len(vertices):
        raise InputError("its faces name vertices that it lacks")
    triangles = triangles[np.isfinite(vertices).all(axis=1)[triangles].all(axis=1)]
    areas = np.zeros(len(triangles))
    for part in parts(len(triangles)):
        a, b, c = vertices[triangles[part].T]
        areas[part] = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    if not areas.any():
        return cloud_of(vertices, colours)
    few = some(len(areas), 500_000)
    count = _count(vertices[triangles[few].T], areas[few] * (areas.sum() / areas[few].sum()))
    running = np.cumsum(areas) * (count / areas.sum())
    values = vertices if colours is None else np.hstack([vertices, np.asarray(colours)[:, :3]])
    found = np.empty((count, values.shape[1]))
    for part in parts(count):
        numbers = np.arange(*part.indices(count))
        a, b, c = values.take(triangles[np.searchsorted(running, numbers + 0.5)].T, axis=0)
        shares = np.outer(numbers + 0.5, SPREAD) % 1
        shares = np.where(shares[:, :1] + shares[:, 1:] > 1, 1 - shares, shares)
        found[part] = a + shares[:, :1] * (b - a) + shares[:, 1:] * (c - a)
    if colours is None:
        return cloud_of(found)
    return cloud_of(np.ascontiguousarray(found[:, :3]), found[:, 3:].astype(np.asarray(colours).dtype))


def _count(corners: np.ndarray, areas: np.ndarray) -> int:
    """Rooms, flats and houses all enclose about half a metre of space to their surface, which stands in for a unit."""
    edge_middles = np.concatenate((corners + np.roll(corners, -1, axis=0)) / 2)
    spread = np.cov(edge_middles.T, aweights=np.tile(areas, 3), bias=True)
    depth = np.sqrt(max(np.linalg.det(12 * spread), 0)) / areas.sum()
    wanted = areas.sum() / (depth / 45) ** 2 if depth > 1e-3 * np.sqrt(areas.sum()) / 4 else SAMPLES[0]
    return int(np.clip(2 ** (np.ceil(2 * np.log2(wanted)) / 2), *SAMPLES))  # in steps, so that rounding changes nothing
