"""A room and what stands in it. Metres and radians, Z up, in the model's world coordinates."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

Point = tuple[float, float]
Ring = tuple[Point, ...]  # not closed: the first point is not repeated
Size = tuple[float, float, float]  # width, depth, height
Swing = Literal["in", "out", "none"]
Hinge = Literal["a", "b", "both"]
ObstacleKind = Literal["column", "stair", "ceiling", "void", "keep clear", "other"]

OTHER = "other"  # the category of an existing piece that the catalogue does not know
LIMITS = {
    "m²": 10_000, "m across": 1_000, "corners": 2_000, "doors": 500, "windows": 2_000, "obstacles": 2_000,
    "pieces": 10_000,
}  # fmt: skip


@dataclass(frozen=True)
class Opening:
    """A door, a window, an open side or a wet wall, from jamb to jamb on the room's outline."""

    a: Point
    b: Point
    sill: float | None = None  # windows; above the floor
    swing: Swing | None = None  # doors; "none" slides or has no leaf, None is unknown
    hinge: Hinge | None = None

    @property
    def width(self) -> float:
        return math.dist(self.a, self.b)


@dataclass(frozen=True)
class Obstacle:
    """Building fabric inside the outline, filling `polygon` from `bottom` to `top` above the floor.

    A sloped roof is a set of "ceiling" bands, each with the lowest headroom in it as `bottom`.
    A "void" is a hole in the floor, and "keep clear" is floor to walk on but not to furnish.
    """

    kind: ObstacleKind
    polygon: Ring
    bottom: float = 0.0
    top: float = 10.0

    @cached_property
    def shape(self) -> shapely.Geometry:
        return shapely.make_valid(shapely.Polygon(self.polygon)).buffer(0)

    @property
    def on_floor(self) -> bool:
        """Whether it bars furniture at any height."""
        return self.kind in ("keep clear", "void")


@dataclass(frozen=True)
class Entity:
    """A piece of furniture or a fixture, as an upright box.

    In the piece's own frame the origin is the middle of the underside and the front looks along -Y.
    """

    category: str
    center: Point
    size: Size
    facing: float  # where the front looks, from +X
    z: float = 0.0  # underside, above the floor
    cutouts: tuple[tuple[float, float, float, float], ...] = ()  # a worktop's holes: x, y, width, depth, own frame
    label: str = ""  # an existing piece's name in its source
    guid: str | None = None
    ours: bool = False  # placed by Roomwright
    copy_of: str | None = None  # a new piece's: the GlobalId of the user's piece whose type it is to have

    def at(self, x: float, y: float) -> Point:
        """A point of the piece's own frame, in the room's."""
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        return self.center[0] - x * sin - y * cos, self.center[1] + x * cos - y * sin

    @property
    def back(self) -> Point:
        """The middle of its back edge."""
        return self.at(0, self.size[1] / 2)

    @cached_property
    def corners(self) -> np.ndarray:
        """The footprint (4, 2), counter-clockwise from the front left."""
        x, y = self.size[0] / 2, self.size[1] / 2
        return np.array([self.at(-x, -y), self.at(x, -y), self.at(x, y), self.at(-x, y)])

    @cached_property
    def footprint(self) -> shapely.Polygon:
        return shapely.polygons(self.corners)

    @property
    def top(self) -> float:
        return self.z + self.size[2]


@dataclass(frozen=True)
class Room:
    """One space. `polygon` runs counter-clockwise on the inner wall face, and is empty where no shape was found."""

    id: str  # in an IFC model, the GlobalId that the space has or will get
    polygon: Ring
    holes: tuple[Ring, ...] = ()
    doors: tuple[Opening, ...] = ()
    windows: tuple[Opening, ...] = ()
    open_sides: tuple[Opening, ...] = ()  # stretches of the outline with no wall behind them
    wet_walls: tuple[Opening, ...] = ()  # stretches with another wet room behind them
    obstacles: tuple[Obstacle, ...] = ()
    entities: tuple[Entity, ...] = ()
    room_type: str | None = None
    type_source: Literal["given", "name", "contents", "guess"] = "given"
    name: str = ""  # what people call it: "Kitchen"
    number: str = ""  # "A103"
    storey: str = ""
    storey_guid: str | None = None
    elevation: float = 0.0  # world Z of the finished floor
    height: float = 2.5  # greatest headroom
    derived: bool = False  # the outline comes from the walls, since the model has no space or no body for it
    problem: str | None = None  # why the room cannot be furnished, in the user's words

    @cached_property
    def shape(self) -> shapely.Polygon:
        return shapely.Polygon(self.polygon, self.holes)

    @property
    def area(self) -> float:
        return self.shape.area

    @property
    def unfit(self) -> str | None:
        """Why it cannot be worked on."""
        if self.problem or not self.area > 0.002 * self.shape.length:  # it is millimetres wide
            return self.problem or "it has no area"
        across = 2 * shapely.minimum_bounding_radius(self.shape.envelope)
        corners = sum(map(len, (self.polygon, *self.holes)))
        counts = map(len, (self.doors + self.open_sides, self.windows, self.obstacles, self.bare.entities))
        for (what, most), size in zip(LIMITS.items(), (self.area, across, corners, *counts), strict=True):
            if size > most:
                return f"with {size:,.0f} {what}, it is past the limit of {most:,}"
        return None

    @property
    def bare(self) -> "Room":
        """Without Roomwright's pieces."""
        return replace(self, entities=tuple(e for e in self.entities if not e.ours))

    @property
    def title(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (self.number, self.name)))) or self.id


@dataclass(frozen=True)
class Layout:
    """New pieces for one room."""

    entities: tuple[Entity, ...]
    score: float = 0.0  # by the rules
    missing: tuple[str, ...] = ()  # essential or requested pieces that found no place
    doubt: float = 0.0  # how unlikely the model finds it, in points; layouts rank by score less doubt
