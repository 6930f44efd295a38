"""Batched plane geometry on convex quadrilaterals. A segment is a quadrilateral with no area."""

import numpy as np
import shapely

TOUCH = 0.002  # shapes that overlap by less only touch
FAR = 99.0  # the distance to what is not there
_NEXT = [1, 2, 3, 0]


def segments_of(shape: shapely.Geometry) -> np.ndarray:
    """The edges (n, 2, 2) of every ring of a polygon."""
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
    return np.concatenate([np.stack([ring[:-1], ring[1:]], 1) for ring in rings])


def edges_of(quads: np.ndarray) -> np.ndarray:
    return np.stack([quads, quads[:, _NEXT]], 2).reshape(-1, 2, 2)


def area_of(quads: np.ndarray) -> float:
    """Of them all, overlaps counted twice."""
    (ax, ay), (bx, by) = (quads[:, 2] - quads[:, 0]).T, (quads[:, 3] - quads[:, 1]).T
    return float(np.abs(ax * by - ay * bx).sum()) / 2


def quads_of(shape: shapely.Polygon) -> np.ndarray:
    """A convex four-sided polygon as itself, any other as its edges: (n, 4, 2)."""
    edges = segments_of(shape)
    if len(edges) == 4 and shape.convex_hull.area < shape.area + 1e-6:
        return edges[None, :, 0]
    return edges[:, [0, 1, 1, 0]]


def swept(u: np.ndarray, v: np.ndarray, rects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where rectangles that slide along U run into quadrilaterals.

    `u` and `v` (4, L, N) are the corners in each of L lanes; `rects` (L, P, 4) are u0, u1, v0, v1.
    Returns the first and last colliding shift (L, P, N); inf and -inf where they never meet.
    """
    du, dv = (u[_NEXT] - u)[:, :, None], (v[_NEXT] - v)[:, :, None]
    u, v = u[:, :, None], v[:, :, None]
    slope = 1 / np.where(np.abs(dv) < 1e-9, 1e-9, dv)
    near, far = (rects[..., 2:3] + TOUCH - v) * slope, (rects[..., 3:4] - TOUCH - v) * slope
    enter, leave = np.maximum(np.minimum(near, far), 0), np.minimum(np.maximum(near, far), 1)
    hits, a, b = enter <= leave, u + enter * du, u + leave * du
    first, last = np.where(hits, np.minimum(a, b), np.inf).min(0), np.where(hits, np.maximum(a, b), -np.inf).max(0)
    return first - rects[..., 1:2], last - rects[..., 0:1]


def gaps(first: np.ndarray, last: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """What the intervals `first`..`last` (L, M) leave of `low`..`high` (L,): lane, start and end of each gap.

    >>> [a.tolist() for a in gaps(np.array([[1.0]]), np.array([[2.0]]), np.array([0.0]), np.array([5.0]))]
    [[0, 0], [0.0, 2.0], [1.0, 5.0]]
    """
    rows, order = np.arange(len(low))[:, None], first.argsort(1)
    starts = np.maximum.accumulate(np.concatenate([low[:, None], last[rows, order]], 1), 1)
    ends = np.minimum(np.concatenate([first[rows, order], high[:, None]], 1), high[:, None])
    fresh = np.ones(starts.shape, bool)
    fresh[:, 1:] = first[rows, order] < np.inf
    lane, k = np.nonzero(fresh & (ends >= starts - TOUCH))
    return lane, starts[lane, k], np.maximum(starts[lane, k], ends[lane, k])


def cast(origins: np.ndarray, directions: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """How far each ray (..., 2) runs to each segment (m, 2, 2): (..., m), and `FAR` where it misses."""
    (ax, ay), (ex, ey) = segments[:, 0].T, (segments[:, 1] - segments[:, 0]).T
    dx, dy = directions[..., :1], directions[..., 1:]
    wx, wy = ax - origins[..., :1], ay - origins[..., 1:]
    cross = dx * ey - dy * ex + 1e-12
    distance, share = (wx * ey - wy * ex) / cross, (wx * dy - wy * dx) / cross
    return np.where((distance >= 0) & (share >= 0) & (share <= 1), distance, FAR)


def distances(points: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """From each point (n, 2) to each segment (m, 2, 2): (n, m)."""
    edge, offset = segments[:, 1] - segments[:, 0], points[:, None] - segments[:, 0]
    share = ((offset * edge).sum(-1) / (edge * edge + 1e-12).sum(-1)).clip(0, 1)
    rest = offset - share[..., None] * edge
    return np.hypot(rest[..., 0], rest[..., 1])
