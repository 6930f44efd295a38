"""The results and the cloud in Blender's coordinates."""

import math
from collections.abc import Sequence
from itertools import product

from mathutils import Matrix, Vector

from ..bundled import Pose, Record
from ..floors import matrix_at
from . import state

# Of a unit box whose front looks along +X: its edges, and the front's corners in turn.
CORNERS = [Vector(corner) for corner in product((-0.5, 0.5), repeat=3)]
EDGES = [(a, b) for a in range(8) for b in (a + 1, a + 2, a + 4) if (a ^ b) == b - a and b < 8]
FRONT = (4, 5, 7, 6)
ON_WALL = 0.08  # how deep a wall or an opening counts as, so that an opening is picked before its wall
NEAR = 0.3  # how far beside a result a click still chooses it
WALL = 0.7  # the thickest, for a door's two sides


def cloud_matrix() -> Matrix:
    stored = state.current()
    return matrix_at(stored.origin.inverse().of(Pose(*stored.facts["middle"])))


def cloud_slab() -> tuple[float, float]:
    """The heights that are shown, in the points' own frame."""
    stored = state.current()
    low, high = (z - stored.facts["middle"][2] for z in stored.slab)
    return low, high


def in_scan(point: Sequence[float]) -> list[float]:
    return list(state.current().origin.of(Pose(*point))[:3])


def pose_of(element: Record) -> Pose:
    """Its middle, with X towards its front."""
    x, y, z = element["center"]
    return Pose(x, y, z, element["facing"])


def frame_of(element: Record, into: Pose) -> Matrix:
    return matrix_at(into.of(pose_of(element)))


def corners_of(element: Record, into: Pose) -> list[Vector]:
    width, depth, height = element["size"]
    matrix = frame_of(element, into) @ Matrix.Diagonal((depth, width, height, 1))
    return [matrix @ corner for corner in CORNERS]


def result_at(point: Vector) -> int | None:
    """The result that a point lies in or near. Of several, the smallest."""
    stored = state.current()
    into, found = stored.origin.inverse(), []
    for index, result in enumerate(stored.results):
        width, depth, height = result.record["size"]
        local = frame_of(result.record, into).inverted() @ point
        sides = max(depth, ON_WALL), width, height
        miss = math.hypot(*(max(abs(x) - side / 2, 0) for x, side in zip(local, sides, strict=True)))
        if miss < NEAR:
            found.append((miss + 0.01 * width * height, index))
    return min(found)[1] if found else None


def are_twins(a: Record, b: Record) -> bool:
    """Whether they are one door or window, seen from its two sides."""
    opposed = math.cos(a["facing"] - b["facing"]) < -0.9
    x, y, z, _ = pose_of(a).inverse().of(Pose(*b["center"]))
    together = -WALL < x < 0.1 and abs(y) < a["size"][0] / 3 and abs(z) < a["size"][2] / 2
    return a["kind"] in ("door", "window") and b["kind"] in ("door", "window") and opposed and together
