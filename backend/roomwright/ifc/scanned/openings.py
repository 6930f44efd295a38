"""Doors and windows, each once, in the wall that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...scan.scene import OFF_WALL, Element, Kind
from .areas import Areas
from .walls import PARALLEL, Wall

THRESHOLD = 0.35  # a door that begins lower than this stands on the floor
SMALLEST = 0.25


@dataclass(frozen=True)
class Hole:
    kind: Kind
    wall: Wall
    left: float  # along the wall
    right: float
    bottom: float
    top: float

    @property
    def size(self) -> tuple[float, float]:
        """In whole centimetres, so that equal doors share a type."""
        return round(self.right - self.left - 0.004, 2), round(self.top - self.bottom - 0.004, 2)

    @property
    def face(self) -> shapely.Polygon:
        return shapely.box(self.left, self.bottom, self.right, self.top)


def stretched(faces: Sequence[Element], openings: Sequence[Element]) -> list[Element]:
    """A face that stops at a door or a window goes on above it."""
    around = Areas(openings, (shapely.LineString(opening.ends) for opening in openings))
    return [_over(face, around.near(shapely.LineString(face.ends), OFF_WALL)) for face in faces]


def _over(face: Element, openings: Sequence[Element]) -> Element:
    blank, low, high = Wall.behind(face), 0.0, face.size[0]
    for opening in (opening for opening in openings if abs(opening.normal @ face.normal) > PARALLEL):
        u, v = blank.local(opening.ends).T
        if abs(v).max() < 0.2 and u.min() < face.size[0] + 0.25 and u.max() > -0.25:
            # A little beyond the end is an opening found too wide, and not a piece of wall.
            low = min(low, u.min()) if u.mean() < 0 else low
            high = max(high, u.max()) if u.mean() > face.size[0] else high
    x, y = blank.at((low + high) / 2, 0).tolist()
    return replace(face, center=(x, y, face.center[2]), size=(float(high - low), 0.0, face.size[2]))


def holes_of(
    openings: Sequence[Element], footprints: dict[Wall, shapely.Polygon], floor: float
) -> tuple[list[Hole], list[Element]]:
    """The holes, and the openings that lie in no wall."""
    around, holes, homeless = Areas(footprints, footprints.values()), {wall: list[Hole]() for wall in footprints}, []
    for opening in sorted(openings, key=lambda opening: (opening.kind, -opening.size[0])):
        near = around.near(shapely.LineString(opening.ends), OFF_WALL)
        if options := [found for wall in near if (found := _hole_in(wall, footprints[wall], opening, floor))]:
            _, hole = min(options, key=lambda option: option[0])
            _add(hole, holes[hole.wall])
        else:
            homeless.append(opening)
    return [hole for some in holes.values() for hole in some], homeless


def _hole_in(wall: Wall, plan: shapely.Polygon, opening: Element, floor: float) -> tuple[float, Hole] | None:
    """With how badly it fits there."""
    u, v = wall.local(opening.ends).T
    corners = wall.local(shapely.get_coordinates(plan))
    sides = [corners[abs(corners[:, 1] - side) < 0.005, 0] for side in (0, wall.thickness)]
    sides = [side if len(side) > 1 else corners[:, 0] for side in sides]
    left, right = max(u.min(), *(side.min() for side in sides)), min(u.max(), *(side.max() for side in sides))
    bottom = floor if opening.kind == "door" and opening.bottom < floor + THRESHOLD else max(opening.bottom, floor)
    top = min(opening.top, wall.top - 0.02)
    if abs(wall.axis @ opening.along) < 0.85 or min(right - left, top - bottom) < SMALLEST:
        return None
    off = max(abs(v.mean() - wall.thickness / 2) - wall.thickness / 2, 0)
    return off + np.ptp(u) - (right - left), Hole(opening.kind, wall, float(left), float(right), bottom, top)


def _add(hole: Hole, holes: list[Hole]) -> None:
    """To its wall's. Two views of one opening are averaged. Those that overlap a little part; the first stays whole."""
    for index, other in enumerate(holes):
        if not (common := (hole.face & other.face).area):
            continue
        if common > 0.4 * min(hole.face.area, other.face.area):
            if other.kind == hole.kind and common > 0.6 * (hole.face | other.face).area:
                left, bottom, right, top = np.mean([hole.face.bounds, other.face.bounds], axis=0).tolist()
                holes[index] = replace(other, left=left, right=right, bottom=bottom, top=top)
            return
        rests = [
            replace(hole, left=other.right),
            replace(hole, right=other.left),
            replace(hole, bottom=other.top),
            replace(hole, top=other.bottom),
        ]
        if not (rests := [rest for rest in rests if min(rest.size) >= SMALLEST]):
            return
        hole = max(rests, key=lambda rest: rest.face.area)
    holes.append(hole)
