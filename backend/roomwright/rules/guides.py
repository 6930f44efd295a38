"""The lines on which a draughtsman would set a piece. Choices that come near one are snapped to it."""

from dataclasses import replace

import numpy as np

from ..rooms.catalogue import Item
from ..rooms.room import Entity
from .floor import LEAN, Floor
from .groups import claim_of

FILLER = 0.3  # a run grows to close a smaller gap


def _marks(floor: Floor, item: Item) -> np.ndarray:
    """Points with which the piece's centre may line up."""
    families = {family for _, family, _ in item.relations}
    marks = [e.center for family in sorted(families) for e in floor.family(family)]
    if "flanks_sofa" in item.likes:
        for sofa in floor.family("sofa"):
            marks += [sofa.at(side * (sofa.size[0] / 2 + 0.45), -sofa.size[1] / 2 - 0.9) for side in (-1, 1)]
    return np.array(marks).reshape(-1, 2)


def along_guides(floor: Floor, item: Item) -> np.ndarray:
    """For each wall, distances along it for the piece's centre: (walls, n)."""
    walls = floor.site.walls
    along, _ = walls.locate(np.concatenate([floor.site.windows.mean(1), _marks(floor, item)]))
    return np.concatenate([walls.length[:, None] / 2, along], 1)


def wall_offsets(floor: Floor, item: Item) -> tuple[float, ...]:
    """A loose piece stands off its wall only before a curve, or to clear something such as a mirror or a radiator."""
    site, loose = floor.site, not item.casework and not item.fitted
    uneven = site.obstacles or site.walls.curved.any() or any(e.z > 0 and e.size[1] < LEAN for e in floor.existing)
    return (0.0, 0.04, 0.125, 0.25) if loose and uneven else (0.0,)


def offset_guides(floor: Floor, item: Item, size: int) -> np.ndarray:
    """For each wall, gaps between it and the back of a free-standing piece: (walls, n)."""
    site, depth = floor.site, item.sizes[size][1]
    least = claim_of(item, item.sizes[size]).body[3] - depth / 2 + item.clearance(item.sizes[size]).back
    _, before = site.walls.locate(_marks(floor, item))
    gaps = [np.full(len(site.walls), least + 0.01), (site.depths - depth) / 2, *(before.T - depth / 2)]
    if "faces_blank_wall" in item.likes:
        gaps.append(site.depths - depth - 3.0)
    gaps += [np.full(len(site.walls), 0.61 + n[0]) for kind, _, n in item.relations if kind == "backs_on"]
    return np.stack(gaps, 1)


def stretched(run: Entity, along: float, low: float, high: float) -> Entity:
    """A run at `along` in its span, grown to each end of the span that it nearly meets."""
    before, after = (round(gap, 3) if gap < FILLER else 0.0 for gap in (along - low, high - along))
    center = run.at((before - after) / 2, 0)
    return replace(run, center=center, size=(round(run.size[0] + before + after, 3), *run.size[1:]))
