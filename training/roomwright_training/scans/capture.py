"""What each kind of scanner brings home from a world, with its flaws."""

import numpy as np
import shapely
from numpy.random import Generator

from roomwright.scan.scene import Element
from roomwright.scan.vocabulary import Surface

from .sensors import Hits, cast, fused, lingering, sprinkled, tripods, walked, waves
from .soup import areas
from .world import World

MESHED = ("headset", "closed mesh")  # the others give their points as they are


def sensed(
    rng: Generator, world: World, stands: np.ndarray, area: shapely.Geometry, height: float, sensor: str
) -> Hits:
    soup, labels = world.flattened()
    surface = 2.4 * area.area + area.length * height
    count = int(min(surface, 330) * (1900 if sensor in MESHED else rng.uniform(600, 2400)))
    if sensor == "laser":
        return cast(rng, soup, labels, tripods(rng, stands, count))
    rays = walked(rng, stands, count, sensor == "closed mesh" or rng.random() < 0.4 + 0.45 * (sensor == "headset"))
    if sensor != "phone" or rng.random() < 0.6:
        things = np.isin(labels[:, 0], (Surface.OTHER, Surface.FURNITURE))
        density = min(1200, 0.35 * count / (areas(soup[things]).sum() + 1))
        rays = lingering(rng, rays, sprinkled(rng, soup[things], labels[things], density).points)
    hits = cast(rng, soup, labels, rays if sensor == "phone" else rays._replace(noise=0.002, slips=0 * rays.slips))
    if sensor != "closed mesh":
        return hits
    # Such a mesh is sealed: along the floor and the ceiling, and across every opening.
    slabs = np.isin(labels[:, 0], (Surface.FLOOR, Surface.CEILING))
    parts = [hits, sprinkled(rng, soup[slabs], labels[slabs], 700)]
    parts += [_sealed(rng, wall, index, height) for index, wall in enumerate(world.elements) if wall.kind == "wall"]
    hits = Hits(*map(np.concatenate, zip(*parts, strict=True)))
    return hits.where(shapely.contains_xy(area.buffer(0.012), *hits.points[:, :2].T))


def _sealed(rng: Generator, wall: Element, index: int, height: float) -> Hits:
    u, z = rng.random((2, int(900 * wall.size[0] * height)))
    points = np.column_stack([wall.ends[0] + np.outer(u * wall.size[0], wall.along), z * height])
    return Hits(points.astype(np.float32), np.tile(np.array([Surface.WALL, index], np.int16), (len(u), 1)))


def trimmed(rng: Generator, hits: Hits, area: shapely.Geometry, widest: float) -> Hits:
    """As people trim a scan: to its rooms, under the ceiling, or across a room."""
    margin = rng.choice([rng.uniform(0.1, 0.5), 3.0])
    low, high = np.array([[*area.bounds[:2], -1], [*area.bounds[2:], 9]]) + np.array([[-margin], [margin]])
    for axis in (0, 1):
        width = min(widest, (high - low)[axis] * (rng.uniform(0.6, 1) if rng.random() < 0.12 else 1))
        low[axis] += rng.choice([0, 0.5, 1]) * ((high - low)[axis] - width)
        high[axis] = low[axis] + width
    if rng.random() < 0.45:
        high[2] = rng.uniform(2.1, 2.5)
    kept = hits.where(((hits.points > low) & (hits.points < high)).all(1))
    return kept if len(kept.points) > 3000 else hits


def spoilt(rng: Generator, hits: Hits, sensor: str) -> Hits:
    """With smoothing, drift, ripples, holes, black things and stray points."""
    points, labels = fused(rng, hits) if sensor in MESHED else hits
    if sensor != "laser":
        drift = waves(rng, points, 7, 3) * rng.uniform(0, 0.015)
        points = points + drift + waves(rng, points, 0.8, 3) * rng.uniform(0, 0.006)
    kept = np.ones(len(points), bool)
    if sensor != "closed mesh" and rng.random() < 0.5:
        kept = waves(rng, points, rng.uniform(1, 4), 1)[:, 0] < rng.uniform(1.2, 2.4)
    if sensor not in MESHED:
        black = (rng.random(labels[:, 1].max() + 2) < 0.04)[labels[:, 1]] & (labels[:, 0] == Surface.FURNITURE)
        kept &= ~black | (rng.random(len(kept)) < 0.1)
        stray = np.flatnonzero(rng.random(len(points)) < 0.004 * rng.random() ** 2)
        points[stray] += rng.normal(0, 0.15, (len(stray), 3)).astype(np.float32)
        labels[stray] = Surface.OTHER, -1
    return Hits(points, labels).where(kept if kept.mean() > 0.5 else np.ones_like(kept))
