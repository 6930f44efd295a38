"""What a scan shows. Metres and radians, Z up. Runs inside Blender too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from ..rooms.room import Entity, Ring, Size

Kind = Literal["wall", "door", "window", "furniture"]
KINDS: tuple[Kind, ...] = ("wall", "door", "window", "furniture")
Point3 = tuple[float, float, float]
OFF_WALL = 0.35  # how far from its wall an opening may be found


@dataclass(frozen=True)
class Element:
    """An upright box. A wall is one face, and it and its openings have no depth and look into their room.

    So a wall that was scanned from both sides is two elements, back to back, and so is a door in it.
    """

    kind: Kind
    center: Point3
    size: Size  # width, depth, height
    facing: float  # where the front looks, from +X
    category: str = ""  # furniture's: an entry of the catalogue
    deviation: float | None = None  # a wall's: the root mean square distance of its points

    @property
    def normal(self) -> np.ndarray:
        return np.array([math.cos(self.facing), math.sin(self.facing)])

    @property
    def along(self) -> np.ndarray:
        """The direction of the width, with the front on its left: walls run counter-clockwise round a room."""
        return np.array([math.sin(self.facing), -math.cos(self.facing)])

    @property
    def ends(self) -> np.ndarray:
        """(2, 2), in plan."""
        return self.center[:2] + np.outer((-0.5, 0.5), self.along * self.size[0])

    @property
    def bottom(self) -> float:
        return self.center[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2

    def local(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 3) along its width, depth and height, from its middle."""
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        return (points - self.center) @ np.array([[sin, cos, 0], [-cos, sin, 0], [0, 0, 1]])

    def entity(self, floor: float = 0.0) -> Entity:
        return Entity(self.category, self.center[:2], self.size, self.facing, self.bottom - floor)

    @staticmethod
    def between(kind: Kind, a: np.ndarray, b: np.ndarray, bottom: float, top: float) -> "Element":
        """A wall or an opening from `a` to `b` in plan."""
        (x, y), (dx, dy) = np.add(a, b) / 2, np.subtract(b, a)
        center = float(x), float(y), float(bottom + top) / 2
        return Element(kind, center, (math.hypot(dx, dy), 0.0, float(top - bottom)), math.atan2(dx, -dy))


@dataclass(frozen=True)
class Level:
    """A storey."""

    floor: float
    ceiling: float
    seen: tuple[Ring, ...] = ()  # rough outlines of where floor, ceiling or furniture was scanned


@dataclass(frozen=True)
class Scene:
    elements: tuple[Element, ...] = ()
    levels: tuple[Level, ...] = ()  # from the lowest

    @staticmethod
    def of_storeys(scenes: Sequence["Scene"]) -> "Scene":
        return Scene(tuple(e for s in scenes for e in s.elements), tuple(each for s in scenes for each in s.levels))

    def of(self, kind: Kind) -> list[Element]:
        return [element for element in self.elements if element.kind == kind]

    def moved(self, turn: float, shift: Point3) -> "Scene":
        """Turned about Z, then shifted."""
        cos, sin, (dx, dy, dz) = math.cos(turn), math.sin(turn), shift

        def at(x: float, y: float) -> tuple[float, float]:
            return x * cos - y * sin + dx, x * sin + y * cos + dy

        return Scene(
            tuple(
                replace(e, center=(*at(*e.center[:2]), e.center[2] + dz), facing=e.facing + turn) for e in self.elements
            ),
            tuple(
                Level(level.floor + dz, level.ceiling + dz, tuple(tuple(at(*p) for p in ring) for ring in level.seen))
                for level in self.levels
            ),
        )


def neighbours(elements: Sequence[Element], others: Sequence[Element], reach: float) -> list[list[int]]:
    """For each element, the rising indices of those `others` that may lie within `reach` of it in plan."""

    def boxes(some: Sequence[Element], margin: float) -> np.ndarray:
        corners = np.reshape([element.entity().corners for element in some], (-1, 4, 2))
        return shapely.box(*(corners.min(axis=1) - margin).T, *(corners.max(axis=1) + margin).T)

    tree = shapely.STRtree(boxes(others, 0))
    return [sorted(tree.query(box).tolist()) for box in boxes(elements, reach)]


def host_of(opening: Element, walls: list[Element]) -> Element | None:
    """Which of `walls` an opening lies in."""
    best, host = OFF_WALL, None
    for wall in walls:
        gap = np.subtract(opening.center[:2], wall.center[:2])
        agreement = float(wall.normal @ opening.normal)
        if abs(agreement) > 0.9 and opening.bottom < wall.top and opening.center[2] > wall.bottom:
            beyond = max(abs(gap @ wall.along) - wall.size[0] / 2, 0)
            if (miss := abs(gap @ wall.normal) + beyond + 0.15 * (agreement < 0)) < best:
                best, host = miss, wall
    return host


def seated(opening: Element, walls: list[Element]) -> Element | None:
    """In the plane of its wall and within its edges, if it has one."""
    if not (wall := host_of(opening, walls)):
        return None
    start, end = np.sort((opening.ends - wall.center[:2]) @ wall.along).clip(-wall.size[0] / 2, wall.size[0] / 2)
    a, b = wall.center[:2] + np.outer((start, end), wall.along)
    top = min(opening.top, wall.top)
    return (
        Element.between(opening.kind, a, b, opening.bottom, top)
        if min(end - start, top - opening.bottom) > 0.2
        else None
    )


def shared_volume(a: Element, b: Element) -> float:
    """Intersection over union, with flat things thickened."""
    if math.dist(a.center, b.center) > max(a.size) + max(b.size):
        return 0.0
    p, q = (replace(e, size=(e.size[0], max(e.size[1], 0.1), e.size[2])).entity().footprint for e in (a, b))
    common = (p & q).area * max(min(a.top, b.top) - max(a.bottom, b.bottom), 0)
    return common / (p.area * a.size[2] + q.area * b.size[2] - common)


def with_clicked(scene: Scene, element: Element) -> Scene:
    """With one more element, in place of any that it repeats. An opening where no wall was found brings its own."""
    added, piece = [element], element.kind == "furniture"
    if not piece and (inset := seated(element, scene.of("wall"))):
        added = [inset]
    elif not piece:
        floor, ceiling = element.bottom, element.top
        if below := [level for level in scene.levels if level.floor < element.center[2]]:
            floor, ceiling = min(floor, below[-1].floor), max(ceiling, below[-1].ceiling)
        a, b = element.ends + np.outer((-0.1, 0.1), element.along)
        added.insert(0, Element.between("wall", a, b, floor, ceiling))
    kept = [
        e
        for e in scene.elements
        if e.kind == "wall" or (e.kind == "furniture") != piece or shared_volume(e, added[-1]) < 0.25
    ]
    return replace(scene, elements=(*kept, *added))
