"""Builds the example house: an unfurnished bungalow whose east wall follows a slanting plot line.

python -m roomwright_training.rooms.example_house assets/example-house.ifc
"""

import argparse
import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import ifcopenshell
import numpy as np
import shapely

from roomwright.ifc.authoring import Author, Instance, upright
from roomwright.ifc.builder import MADE_OF, Builder
from roomwright.ifc.files import save_model
from roomwright.ifc.joinery import Part, flush_door, glazed
from roomwright.ifc.new_model import blank_model
from roomwright.rooms.room import Point

# Metres, with the garden to the south. Every wall has a face HALF away from its grid line.
HALF, OUTER_WALL, HEIGHT, HEAD, FINISH = 0.06, 0.32, 2.6, 2.1, 0.02
OUTLINE = [(0, -0.4), (8.4, -0.4), (8.4, 0.4), (19.8, 0.4), (18.6, 8.6), (0, 8.6)]
TERRACE = [(-0.26, -2.9), (5.2, -2.9), (5.2, -0.66), (-0.26, -0.66)]
PARTITIONS = [
    ((14.6, 0.4), (14.6, 8.6)),
    ((4, 4.2), (14.6, 4.2)),
    ((4, 4.2), (4, 8.6)),
    ((6, 4.2), (6, 8.6)),
    ((4, 6.8), (6, 6.8)),
    ((8.4, 0.4), (8.4, 4.2)),
    ((8.4, 4.2), (8.4, 8.6)),
    ((8.4, 5.6), (14.6, 5.6)),
    ((14.6, 5.6), (19.1, 5.6)),
    ((11.3, 0.4), (11.3, 4.2)),
    ((11.8, 5.6), (11.8, 8.6)),
    ((16.6, 5.6), (16.6, 8.6)),
]
ROOMS = {  # a point inside, and the floor
    "Entrance hall": ((7, 6), "Stone tiles"),
    "WC": ((5, 8), "Ceramic tiles"),
    "Laundry": ((5, 5), "Ceramic tiles"),
    "Living room and kitchen": ((2, 2), "Ash boards"),
    "Corridor": ((11, 5), "Ash boards"),
    "Study": ((10, 7), "Ash boards"),
    "Bathroom": ((13, 7), "Ceramic tiles"),
    "Child's bedroom": ((10, 2), "Ash boards"),
    "Guest bedroom": ((13, 2), "Ash boards"),
    "Main bedroom": ((17, 3), "Ash boards"),
    "En-suite bathroom": ((15.5, 7), "Ceramic tiles"),
    "Dressing room": ((17.5, 7), "Ash boards"),
}
DOORS = [  # hinge jamb, latch jamb, the room it opens into (None for the garden)
    ((6.4, 8.6), (7.4, 8.6), "Entrance hall"),
    ((6, 6.95), (6, 7.7), "WC"),
    ((6, 4.4), (6, 5.2), "Laundry"),
    ((8.15, 4.2), (7.25, 4.2), "Living room and kitchen"),
    ((8.4, 5.35), (8.4, 4.45), "Corridor"),
    ((11.6, 5.6), (10.7, 5.6), "Study"),
    ((12, 5.6), (12.8, 5.6), "Bathroom"),
    ((11.1, 4.2), (10.2, 4.2), "Child's bedroom"),
    ((11.5, 4.2), (12.4, 4.2), "Guest bedroom"),
    ((14.6, 4.45), (14.6, 5.35), "Main bedroom"),
    ((16.4, 5.6), (15.6, 5.6), "En-suite bathroom"),
    ((16.8, 5.6), (17.6, 5.6), "Dressing room"),
    ((2.4, -0.4), (4, -0.4), None),
]
WINDOWS = [  # the middle, width, sill
    ((1.25, -0.4), 1.6, 0.6),
    ((7.3, -0.4), 1.2, 0.6),
    ((0, 2.4), 2.4, 0.9),
    ((2, 8.6), 1.2, 1.05),
    ((5, 8.6), 0.6, 1.4),
    ((10.1, 8.6), 1.6, 0.9),
    ((13.2, 8.6), 1.2, 1.4),
    ((16.1, 8.6), 0.6, 1.4),
    ((9.85, 0.4), 1.6, 0.9),
    ((12.95, 0.4), 1.6, 0.9),
    ((17.6, 0.4), 2.4, 0.6),
    ((19.2, 4.5), 1.2, 0.9),
]
COLOURS = {
    "Rendered masonry": "#f1ede4",
    "Plasterboard": "#f5f3ee",
    "Concrete": "#b9b7b1",
    "Ash boards": "#e4d3b6",
    "Stone tiles": "#cfcac0",
    "Ceramic tiles": "#c3d1d3",
    "Larch decking": "#b8956c",
}


@dataclass(frozen=True)
class Wall:
    axis: shapely.LineString
    footprint: shapely.Polygon
    external: bool


def walls() -> list[Wall]:
    """The outer walls, mitred, and the partitions, each butting against those before it."""
    grid = shapely.Polygon(OUTLINE)
    inner, outer = (_offset(OUTLINE, by) for by in (-HALF, OUTER_WALL - HALF))
    found = [
        Wall(shapely.LineString([OUTLINE[i], OUTLINE[j]]), shapely.Polygon([*outer[[i, j]], *inner[[j, i]]]), True)
        for i, j in pairwise([*range(len(OUTLINE)), 0])
    ]
    for axis in shapely.linestrings(PARTITIONS):
        built = shapely.union_all([wall.footprint for wall in found])
        found.append(Wall(axis, _largest((axis.buffer(HALF, cap_style="square") & grid) - built), False))
    return found


def example_house() -> ifcopenshell.file:
    house, fabric = _House(), walls()
    floors = shapely.Polygon(OUTLINE) - shapely.union_all([wall.footprint for wall in fabric], grid_size=1e-4)
    for number, (name, (inside, finish)) in enumerate(ROOMS.items(), 1):
        floor = next(part for part in shapely.get_parts(floors) if part.contains(shapely.Point(inside)))
        house.add_space(f"{number:02}", name, _ring(floor), finish)
    for wall in fabric:
        house.add_wall(wall)
    for hinge, latch, room in DOORS:
        house.add_door(np.array(hinge), np.array(latch), ROOMS[room][0] if room else TERRACE[0])
    for middle, width, sill in WINDOWS:
        house.add_window(np.array(middle), width, sill)
    house.add_slab("Ground slab", "BASESLAB", ("Concrete", _offset(OUTLINE, OUTER_WALL - HALF), -0.3, -FINISH))
    house.add_slab("Roof", "ROOF", ("Concrete", _offset(OUTLINE, 0.7), HEIGHT, HEIGHT + 0.3))
    house.add_slab("Terrace", "FLOOR", ("Larch decking", np.array(TERRACE), -0.3, -0.05))
    house.finish()
    return house.author.model


class _House(Builder):
    """The model while it is being built."""

    def __init__(self) -> None:
        model = blank_model("Example house", "1RoomwrightExampleHous")
        model.header.file_name.name, model.header.file_name.time_stamp = "example-house.ifc", "2026-01-01T00:00:00"
        super().__init__(Author(model), COLOURS)
        self.hosts: dict[Wall, Instance] = {}
        self.storey = self.author.project
        for ifc_class, name in (("IfcSite", "Plot"), ("IfcBuilding", "House"), ("IfcBuildingStorey", "Ground floor")):
            self.storey = self.place(ifc_class, name, self.storey, np.eye(4))
        self.storey.Elevation = 0.0

    def add_space(self, number: str, name: str, outline: np.ndarray, finish: str) -> None:
        shape = self.shape(self.body(("", outline, 0, HEIGHT)))
        self.place(
            "IfcSpace", number, self.storey, np.eye(4), Representation=shape, LongName=name, PredefinedType="INTERNAL"
        )
        self._element("IfcCovering", finish, (finish, outline, -FINISH, 0), PredefinedType="FLOORING")

    def add_slab(self, name: str, kind: str, part: Part) -> None:
        self._element("IfcSlab", name, part, PredefinedType=kind)

    def add_wall(self, wall: Wall) -> None:
        name, material = ("Outer wall", "Rendered masonry") if wall.external else ("Partition", "Plasterboard")
        self.hosts[wall] = self._element("IfcWall", name, (material, _ring(wall.footprint), -FINISH, HEIGHT))

    def add_door(self, hinge: np.ndarray, latch: np.ndarray, towards: Point) -> None:
        """IFC doors open towards their own +Y, and a left-hand one is hinged at its origin."""
        middle, width = (hinge + latch) / 2, round(math.dist(hinge, latch), 3)
        wall, frame = self._frame(middle, width, 0, towards)
        hand = "LEFT" if (latch - hinge) @ frame[:2, 0] > 0 else "RIGHT"
        if width > 1.2:
            name, operation, parts = "French door", "DOUBLE_DOOR_SINGLE_SWING", glazed(width, HEAD, 2)
        else:
            name, operation, parts = f"Door, {hand.lower()}-hand", f"SINGLE_SWING_{hand}", flush_door(width, HEAD, hand)
        kind = self.door_type(f"{name} {1000 * width:.0f}", parts, operation)
        self._fill(wall, frame, kind, width, HEAD)

    def add_window(self, middle: np.ndarray, width: float, sill: float) -> None:
        kind = self.window_type(width, HEAD - sill)
        self._fill(*self._frame(middle, width, sill, ROOMS["Corridor"][0]), kind, width, HEAD - sill)

    def _frame(self, middle: np.ndarray, width: float, sill: float, towards: Point) -> tuple[Wall, np.ndarray]:
        """The wall of an opening, and a frame at its jamb whose Y axis points to the side of `towards`."""
        wall = min(self.hosts, key=lambda wall: wall.axis.distance(shapely.Point(middle)))
        along = np.diff(wall.axis.coords, axis=0)[0] / wall.axis.length
        along *= np.sign(np.linalg.det([along, towards - middle]))
        x, y = middle - along * width / 2
        return wall, upright(x, y, sill, math.atan2(along[1], along[0]))

    def _fill(self, wall: Wall, frame: np.ndarray, kind: Instance, width: float, height: float) -> None:
        reach = (OUTER_WALL - HALF if wall.external else HALF) + 0.01
        self.fill(self.hosts[wall], self.storey, frame, kind, (width, 2 * reach, height))

    def _element(self, ifc_class: str, name: str, part: Part, **attributes: Any) -> Instance:
        shape = self.shape(self.body(part))
        element = self.element(ifc_class, name, self.storey, np.eye(4), Representation=shape, **attributes)
        self.related[MADE_OF, self.material(part[0])].append(element)
        return element


def _offset(corners: list[tuple[float, float]], by: float) -> np.ndarray:
    """A polygon's corners moved outwards, in their order."""
    moved = _ring(shapely.Polygon(corners).buffer(by, join_style="mitre"))
    return np.array([min(moved, key=lambda point: math.dist(point, corner)) for corner in corners])


def _ring(polygon: shapely.Polygon) -> np.ndarray:
    return shapely.get_coordinates(polygon.simplify(1e-3).normalize().exterior)[:0:-1].round(4)


def _largest(area: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(area), key=shapely.area)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the example house.")
    parser.add_argument("output", type=Path, help="an .ifc file")
    save_model(example_house(), parser.parse_args().output)
