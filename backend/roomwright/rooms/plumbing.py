"""The walls of a wet room that have another wet room, or a shaft, behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from .homes import SAME_STOREY
from .room import Opening, Room

PIPED = {"bathroom", "toilet", "public toilet", "washroom", "laundry", "kitchen", "shaft"}
PARTLY_PIPED = {"open-plan living", "studio", "break room"}  # they seek a wet wall, but are too large to offer one
THICKEST_WALL, SHORTEST = 0.5, 0.3


def with_wet_walls(rooms: Sequence[Room]) -> list[Room]:
    """The rooms of one building, with their `wet_walls`."""
    piped = [room for room in rooms if room.room_type in PIPED and room.polygon]
    tree = shapely.STRtree([room.shape for room in piped])

    def marked(room: Room) -> Room:
        if room.unfit or room.room_type not in PIPED | PARTLY_PIPED:
            return room
        near = (piped[i] for i in sorted(tree.query(room.shape, "dwithin", THICKEST_WALL)))
        level = (other for other in near if abs(other.elevation - room.elevation) < SAME_STOREY)
        return replace(room, wet_walls=tuple(_backing(room, [other.shape for other in level if other is not room])))

    return list(map(marked, rooms))


def _backing(room: Room, behind: list[shapely.Polygon]) -> Iterator[Opening]:
    for a, b in pairwise((*room.polygon, room.polygon[0])):
        wall = shapely.LineString([a, b])
        for shared in shapely.intersection(behind, wall.buffer(-THICKEST_WALL, single_sided=True)):
            along = shapely.line_locate_point(wall, shapely.points(shapely.get_coordinates(shared)))
            if shared.area and np.ptp(along) > SHORTEST:
                yield Opening(*(wall.interpolate(at).coords[0] for at in (along.min(), along.max())))
