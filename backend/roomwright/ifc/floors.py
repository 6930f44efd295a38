"""What lies under and over an outline: the finished floor, the holes in it, and the ceiling."""

import numpy as np
import shapely

from .fabric import Fabric, Role
from .meshes import Body
from .plans import EMPTY, filled, opened, share, union

RISE = 0.2  # a floor finish may lie this far above the bottom of its space
DROP = 0.35  # and a bare slab this far below
LOWEST_ROOM = 1.9


def floors_near(shape: shapely.Geometry | None, level: float, fabric: Fabric) -> list[Body]:
    """Slabs and coverings whose tops are at about a level, highest first."""
    found = fabric.near([Role.SLAB], shape, level - DROP, level + RISE)
    return sorted((b for b in found if b.top <= level + RISE + 1e-4), key=lambda b: -b.top)


def finished_floor(shape: shapely.Polygon, level: float, fabric: Fabric) -> float | None:
    """The highest top near `level` that, with any above it, floors most of an outline."""
    cover = EMPTY
    for body in floors_near(shape, level, fabric):
        cover = union([cover, body.plan & shape])
        if cover.area > 0.5 * shape.area:
            return body.top
    return None


def voids(shape: shapely.Polygon, floor: float, fabric: Fabric) -> shapely.Geometry:
    """Where an outline has no floor. Where most has none, the slab was probably just not modelled."""
    slabs = [b.plan for b in floors_near(shape, floor, fabric)]
    bare = shape - union(plan & shape for plan in slabs)
    if bare.area > 0.5 * shape.area:
        bare &= filled(union(slabs))
    return opened(bare, 0.3) if bare.area > 0.09 else EMPTY


def headroom(shape: shapely.Polygon, floor: float, fabric: Fabric) -> float | None:
    """The greatest clear height over an outline, or None where most of it is under the sky."""
    cover, height = EMPTY, None
    above = [b for b in fabric.near([Role.SLAB], shape, floor + 0.6) if b.bottom > floor + RISE or not b.upright]
    undersides = sorted(((_underside(b, shape), i) for i, b in enumerate(above) if b.plan.intersects(shape)))
    for underside, i in undersides:
        if (part := above[i].plan & shape).area > cover.area * 0.02 and share(part, cover) < 0.9:
            cover, height = union([cover, part]), underside - floor
        if cover.area > 0.8 * shape.area:
            break
    return height if cover.area > 0.5 * shape.area else None


def _underside(body: Body, shape: shapely.Polygon) -> float:
    """How high the underside of a slab or roof gets over an outline."""
    if body.upright:
        return body.bottom
    whole = (body.plan & shape).area
    low, high = body.bottom, body.top
    for _ in range(int(np.log2(max(high - low, 0.05) / 0.05)) + 1):
        middle = (low + high) / 2
        low, high = (low, middle) if (body.plan_below(middle, shape) & shape).area > 0.98 * whole else (middle, high)
    return low
