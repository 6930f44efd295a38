"""Closed polyhedra, the parts that a shape is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

Face = tuple[int, ...]
Box = tuple[float, float, float, float]  # x0, y0, x1, y1


@dataclass(frozen=True, eq=False)
class Solid:
    material: str
    vertices: np.ndarray  # (n, 3)
    faces: tuple[Face, ...]  # convex, counter-clockwise from outside; a loft's quads may be twisted
    straight: bool = False  # the second half of the vertices is the first half, moved

    @property
    def triangles(self) -> np.ndarray:
        """Vertex indices (m, 3)."""
        return np.array([(face[0], a, b) for face in self.faces for a, b in pairwise(face[1:])])

    @property
    def volume(self) -> float:
        return float(np.linalg.det(self.vertices[self.triangles]).sum() / 6)


def loft(material: str, rings: Sequence[np.ndarray]) -> Solid:
    """A skin over rings (n, 3), closed at the first and the last."""
    count, n = len(rings), len(rings[0])
    index = np.arange(count * n).reshape(count, n)
    after = np.roll(index, -1, axis=1)
    sides = np.stack([index[:-1], after[:-1], after[1:], index[1:]], axis=-1).reshape(-1, 4)
    faces = tuple(map(tuple, [index[0, ::-1].tolist(), *sides.tolist(), index[-1].tolist()]))
    straight = count == 2 and bool(np.ptp(rings[1] - rings[0], axis=0).max() < 1e-9)
    solid = Solid(material, np.vstack(rings), faces, straight)
    return solid if solid.volume > 0 else Solid(material, solid.vertices, tuple(f[::-1] for f in faces), straight)


def pierced(material: str, box: Box, holes: Sequence[Box], z0: float, z1: float) -> Solid:
    """A slab with rectangular holes, as the cells of a grid through every edge."""
    edges = np.round([box, *holes], 4).reshape(-1, 2).clip(box[:2], box[2:])
    xs, ys = np.unique(edges[:, 0]), np.unique(edges[:, 1])
    cells = [
        (i, j)
        for i, j in product(range(len(xs) - 1), range(len(ys) - 1))
        if not any(a < xs[i : i + 2].mean() < c and b < ys[j : j + 2].mean() < d for a, b, c, d in holes)
    ]
    quads = []
    for i, j in cells:
        corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
        quads += [[(*p, z1) for p in corners], [(*p, z0) for p in corners[::-1]]]
        neighbours = [(i, j - 1), (i + 1, j), (i, j + 1), (i - 1, j)]
        for (p, q), neighbour in zip(pairwise([*corners, corners[0]]), neighbours, strict=True):
            if neighbour not in cells:
                quads.append([(*p, z0), (*q, z0), (*q, z1), (*p, z1)])
    index = {point: n for n, point in enumerate(dict.fromkeys(point for quad in quads for point in quad))}
    vertices = np.array([(xs[i], ys[j], z) for i, j, z in index]).reshape(-1, 3)
    return Solid(material, vertices, tuple(tuple(index[point] for point in quad) for quad in quads))
