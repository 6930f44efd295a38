"""A generated building of any number of rooms, no two of them alike: storeys of two rows along a corridor."""

from pathlib import Path

import numpy as np

from roomwright.ifc.authoring import Author, Instance, upright
from roomwright.ifc.builder import Builder
from roomwright.ifc.files import save_model
from roomwright.ifc.joinery import flush_door
from roomwright.ifc.new_model import blank_model
from roomwright.shapes.outlines import rect

WALL, CORRIDOR, HEIGHT, SLAB, DOOR, HEAD, SILL = 0.15, 2.0, 2.7, 0.3, 0.9, 2.1, 0.9
USES = {  # how often, and the range of widths
    "Office": (5, 2.8, 6.0),
    "Bedroom": (4, 2.8, 4.2),
    "Living room": (2, 3.8, 6.0),
    "Meeting room": (1, 3.6, 6.5),
    "Kitchen": (1, 2.4, 3.6),
    "Bathroom": (2, 1.9, 2.6),
    "Dining room": (1, 3.2, 4.5),
}


def write_tower(path: Path, rooms: int, seed: int = 0, a_storey: int = 50, spaces: bool = True) -> Path:
    """`rooms` does not count the corridors. Without `spaces`, the rooms must be found from the walls."""
    tower = _Tower(path.stem, seed, spaces)
    for level, first in enumerate(range(0, rooms, a_storey)):
        tower.add_storey(level, min(a_storey, rooms - first))
    tower.finish()
    save_model(tower.author.model, path)
    return path


class _Tower(Builder):
    def __init__(self, name: str, seed: int, spaces: bool) -> None:
        super().__init__(Author(blank_model(name, f"1RoomwrightTower{seed:06}")), {})
        self.random, self.spaces = np.random.default_rng(seed), spaces
        site = self.place("IfcSite", "Plot", self.author.project, np.eye(4))
        self.building = self.place("IfcBuilding", "Tower", site, np.eye(4))
        self.door = self.door_type("Door", flush_door(DOOR, HEAD, "LEFT"), "SINGLE_SWING_LEFT")

    def add_storey(self, level: int, rooms: int) -> None:
        floor = upright(0, 0, level * (HEIGHT + SLAB))
        self.storey = self.place("IfcBuildingStorey", f"Level {level}", self.building, floor)
        shares, narrowest, widest = np.array(list(USES.values())).T
        uses = self.random.choice(len(USES), rooms, p=shares / shares.sum())
        widths = self.random.uniform(narrowest[uses], widest[uses])
        rows = np.array_split(np.arange(rooms), 2)
        length = max(float((widths[row] + WALL).sum()) for row in rows) - WALL
        for side, row in enumerate(rows):
            # The second row is the first turned about the corridor's middle.
            frame = floor @ upright(side * length, -side * CORRIDOR, 0, side * np.pi)
            x = 0.0
            for i in row:
                self._add_room(f"{level}.{i + 1:02}", list(USES)[uses[i]], frame @ upright(x, 0, 0), widths[i])
                x += widths[i] + WALL
            if x < length:
                self._solid("IfcWall", frame, rect(x, 0, length, WALL))
            self._solid("IfcWall", frame, rect(-WALL, -CORRIDOR, 0, 6))
        self._add_space(f"{level}.00", "Corridor", floor, rect(0, -CORRIDOR, length, 0))
        for bottom in (-SLAB, HEIGHT):
            self._solid("IfcSlab", floor, rect(-WALL, -CORRIDOR - 6, length + WALL, 6), bottom, bottom + SLAB)

    def _add_room(self, number: str, name: str, frame: np.ndarray, width: float) -> None:
        back = WALL + np.clip(width * self.random.uniform(1.0, 1.5), 2.6, 5.5)
        self._add_space(number, name, frame, rect(0, WALL, width, back))
        self._solid("IfcWall", frame, rect(width, WALL, width + WALL, 6))
        inner, outer = (self._solid("IfcWall", frame, rect(0, y, width + WALL, y + WALL)) for y in (0, back))
        jamb = self.random.uniform(0.1, width - DOOR - 0.1)
        self.fill(inner, self.storey, frame @ upright(jamb, WALL / 2, 0), self.door, (DOOR, 2 * WALL, HEAD))
        pane = round(width / 2, 1)
        at = frame @ upright((width - pane) / 2, back + WALL / 2, SILL)
        self.fill(outer, self.storey, at, self.window_type(pane, HEAD - SILL), (pane, 2 * WALL, HEAD - SILL))

    def _add_space(self, number: str, name: str, frame: np.ndarray, outline: np.ndarray) -> None:
        if self.spaces:
            shape = self.shape(self.body(("", outline, 0, HEIGHT)))
            self.place("IfcSpace", number, self.storey, frame, Representation=shape, LongName=name)

    def _solid(
        self, ifc_class: str, frame: np.ndarray, outline: np.ndarray, bottom: float = 0.0, top: float = HEIGHT
    ) -> Instance:
        shape = self.shape(self.body(("", outline, bottom, top)))
        return self.element(ifc_class, ifc_class.removeprefix("Ifc"), self.storey, frame, Representation=shape)
