"""Which rooms of a building make up one home, from the doors between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import shapely

from .graphs import components
from .naming import names_a_basement
from .room import Opening, Room
from .walls import inward_of

SAME_STOREY = 1.0  # floors that are nearer in height than this
THROUGH_WALL = 0.45  # from a door to the room beyond it
HABITABLE, BATH_SIZED, LEAST_HOME = 7.0, (1.5, 9.0), 30.0  # m2


class Building:
    def __init__(self, rooms: Sequence[Room]) -> None:
        self.rooms, self.types = rooms, {room.room_type for room in rooms}
        self.has_doors, self.glazed = any(room.doors for room in rooms), any(room.windows for room in rooms)
        self._ground = ground_of(rooms)
        self._indoors: dict[float, np.ndarray] = {}

    def is_lit(self, room: Room) -> bool:
        """In a model without windows, every room may be."""
        return bool(room.windows) or not self.glazed

    def leads_out(self, room: Room) -> bool:
        """Whether one of its doors opens on to what no rooms surround."""
        if len(self.rooms) == 1:
            return False
        if (level := round(room.elevation, 1)) not in self._indoors:
            storey = [other.shape for other in self.rooms if abs(other.elevation - level) < SAME_STOREY]
            floors = shapely.get_parts(shapely.union_all(shapely.buffer(storey, 0.4, join_style="mitre")))
            self._indoors[level] = shapely.polygons(shapely.get_exterior_ring(floors))
        outside = (_beyond(door, room, 0.7) for door in room.doors)
        return any(not shapely.contains_xy(self._indoors[level], *spot).any() for spot in outside)

    def homes(self, ways: set[int]) -> list[list[int]]:
        """The rooms of each flat or house, by index. `ways` are the corridors, halls and stairs.

        A home is entered from a common way or from outdoors. Any other room goes to the nearest, as do those upstairs.
        """
        everything = set(range(len(self.rooms)))
        linked = map(set, self._parts(everything))
        common = {way for storey in linked for way in ways & storey if self._is_common(storey - {way}, ways)}
        entered = {other for way in common for other in self._next_to[way]}
        cores = [
            part
            for part in self._parts(everything - common)
            if self._is_home(part, ways) and any(i in entered or self._is_entrance(i) for i in part)
        ]
        if len(cores) < 2:
            return [sorted(everything)]
        floors = [shapely.geometrycollections([self.rooms[i].shape for i in core]) for core in cores]
        levels = np.array([self.rooms[core[0]].elevation for core in cores])
        for i in sorted(everything.difference(*cores)):
            room = self.rooms[i]
            apart = shapely.distance(floors, room.shape.centroid) + 0.1 * np.abs(levels - room.elevation)
            cores[int(apart.argmin())].append(i)
        return cores

    @cached_property
    def _next_to(self) -> dict[int, set[int]]:
        found, tree = defaultdict(set), shapely.STRtree([room.shape for room in self.rooms])
        for i, room in enumerate(self.rooms):
            spots = np.reshape([_beyond(way, room, THROUGH_WALL) for way in room.doors + room.open_sides], (-1, 2))
            for j in tree.query(shapely.points(spots), "within")[1].tolist():
                if abs(self.rooms[j].elevation - room.elevation) < SAME_STOREY:
                    found[i].add(j)
                    found[j].add(i)
        return found

    def _parts(self, rooms: set[int]) -> list[list[int]]:
        return components(sorted(rooms), ((i, j) for i in rooms for j in self._next_to[i]))

    def _is_common(self, around: set[int], ways: set[int]) -> bool:
        """Are the rooms around a way whole homes, and hardly single rooms as those around a home's own hall are?"""
        parts = [part for part in self._parts(around) if any(self._habitable(part, ways))]
        homes = sum(self._is_home(part, ways) for part in parts)
        return homes >= 2 and homes > 2 * (len(parts) - homes)

    def _is_home(self, part: list[int], ways: set[int]) -> bool:
        areas = [self.rooms[i].area for i in part if i not in ways]
        has_bath = any(BATH_SIZED[0] < area < BATH_SIZED[1] for area in areas)
        return has_bath and sum(areas) > LEAST_HOME and len(areas) > 2 and len([*self._habitable(part, ways)]) > 1

    def _habitable(self, part: list[int], ways: set[int]) -> Iterator[Room]:
        rooms = (self.rooms[i] for i in part if i not in ways)
        return (room for room in rooms if room.area > HABITABLE and self.is_lit(room))

    def _is_entrance(self, index: int) -> bool:
        """Upstairs, a door to the outside leads to a balcony."""
        room = self.rooms[index]
        return abs(room.elevation - self._ground) < SAME_STOREY and self.leads_out(room)


def ground_of(rooms: Sequence[Room]) -> float:
    """The level of the lowest floor that is no basement."""
    return min((room.elevation for room in rooms if not names_a_basement(room.storey)), default=0.0)


def _beyond(opening: Opening, room: Room, distance: float) -> np.ndarray:
    return np.add(opening.a, opening.b) / 2 - distance * inward_of(opening, room)
