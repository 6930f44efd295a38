"""Meshes as loose triangles (n, 3, 3), and the few solids that simulated things are made of."""

import math
from functools import cache
from itertools import product

import numpy as np
import shapely
from numpy.typing import ArrayLike

Soup = np.ndarray


def sheet(grid: np.ndarray) -> Soup:
    """The surface through a grid of points (rows, columns, 3)."""
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3)


def pane(x0: float, x1: float, y: float, z0: float, z1: float) -> Soup:
    return sheet(np.array([[(x0, y, z0), (x0, y, z1)], [(x1, y, z0), (x1, y, z1)]]))


def slab(shape: shapely.Geometry, z: float) -> Soup:
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape)).reshape(-1, 4, 2)
    return np.insert(rings[:, :3], 2, z, axis=2)


@cache
def _unit(roundness: float, upright: float) -> Soup:
    """A superellipsoid in the unit cube: a box at 0, a ball at 1, in plan and in elevation."""
    if not roundness:
        faces = [np.array([[(side, u, v) for v in (0, 1)] for u in (0, 1)], float) for side in (0, 1)]
        return np.concatenate([sheet(np.roll(face, axis, 2)) for face, axis in product(faces, range(3))])

    def power(values: np.ndarray, exponent: float) -> np.ndarray:
        return np.sign(values) * np.abs(values.round(9)) ** exponent

    turn, rise = np.meshgrid(np.linspace(0, math.tau, 17), np.linspace(-math.pi / 2, math.pi / 2, 7))
    radius = power(np.cos(rise), upright)
    x, y = radius * power(np.cos(turn), roundness), radius * power(np.sin(turn), roundness)
    return sheet(np.stack([x, y, power(np.sin(rise), upright)], -1) / 2 + 0.5)


def block(x: ArrayLike, y: ArrayLike, z: ArrayLike, roundness: float = 0.0, upright: float | None = None) -> Soup:
    """A solid between the bounds `x`, `y` and `z`.

    >>> float(areas(block((0, 2), (0, 1), (0, 1))).sum())
    10.0
    """
    low, high = np.array([x, y, z], float).T
    return low + (high - low) * _unit(round(roundness, 1), round(roundness if upright is None else upright, 2))


def post(x: float, y: float, radius: float, z: ArrayLike) -> Soup:
    """An upright cylinder; a thin one is square, which no sensor can tell."""
    return block((x - radius, x + radius), (y - radius, y + radius), z, float(radius > 0.05), 0.05)


def placed(soup: Soup, turn: float, shift: ArrayLike) -> Soup:
    cos, sin = math.cos(turn), math.sin(turn)
    return (soup.reshape(-1, 3) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + shift).reshape(-1, 3, 3)


def fitted(soup: Soup, size: ArrayLike) -> Soup:
    """Stretched to `size`, and standing on the origin."""
    low, high = soup.min((0, 1)), soup.max((0, 1))
    return ((soup - low) / np.maximum(high - low, 1e-6) - (0.5, 0.5, 0)) * size


def areas(soup: Soup) -> np.ndarray:
    return np.linalg.norm(np.cross(soup[:, 1] - soup[:, 0], soup[:, 2] - soup[:, 0]), axis=1) / 2
