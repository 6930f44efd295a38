"""What an architect looks for, measured on finished rooms with plain geometry and none of the ranking's code."""

import math
from collections.abc import Callable, Iterator, Sequence

import shapely

from roomwright.rooms.catalogue import item_of
from roomwright.rooms.room import Entity, Opening, Room


def _ours(room: Room, *families: str) -> list[Entity]:
    return [e for e in room.entities if e.ours and item_of(e.category).family in families]


def _line(opening: Opening) -> shapely.LineString:
    return shapely.LineString([opening.a, opening.b])


def _back(piece: Entity) -> shapely.LineString:
    """The middle half of its back edge."""
    return shapely.LineString([piece.at(side * piece.size[0] / 4, piece.size[1] / 2) for side in (-1, 1)])


def _sofas(room: Room) -> Iterator[bool]:
    tvs = [e for e in room.entities if e.category == "tv"]
    for sofa in _ours(room, "sofa") if room.room_type not in ("waiting room", "entrance hall") else ():
        view = shapely.LineString([sofa.center, sofa.at(0, -6)]).buffer(sofa.size[0] / 2, cap_style="flat")
        yield any(math.cos(sofa.facing - tv.facing) < -0.8 and view.intersects(tv.footprint) for tv in tvs)


def _beds(room: Room) -> Iterator[bool]:
    gaps = [_line(o) for o in (*room.doors, *room.windows, *room.open_sides)]
    for head in map(_back, _ours(room, "bed")):
        yield room.shape.boundary.dwithin(head, 0.3) and not shapely.dwithin(gaps, head, 0.2).any()


def _desks(room: Room) -> Iterator[bool]:
    for desk in _ours(room, "desk") if room.windows else ():
        window = min(room.windows, key=lambda w: _line(w).distance(desk.footprint))
        yield abs(math.cos(math.atan2(window.b[1] - window.a[1], window.b[0] - window.a[0]) - desk.facing)) > 0.7


def _shared(room: Room) -> Iterator[bool]:
    toilets, basins = _ours(room, "toilet"), _ours(room, "washbasin")
    if len(toilets) == len(basins) == 1 and room.area >= 2.5:
        wall = shapely.LineString([toilets[0].at(x, toilets[0].size[1] / 2) for x in (-20, 20)])
        yield math.cos(toilets[0].facing - basins[0].facing) > 0.99 and wall.dwithin(_back(basins[0]), 0.3)


def _wet(room: Room) -> Iterator[bool]:
    if room.wet_walls and (fixtures := _ours(room, "toilet", "washbasin", "kitchen sink", "washing machine")):
        yield any(_line(wall).dwithin(_back(e), 0.1) for wall in room.wet_walls for e in fixtures)


EXPECTATIONS: dict[str, Callable[[Room], Iterator[bool]]] = {
    "Sofas in homes that face a TV": _sofas,
    "Beds with the head against a solid wall": _beds,
    "Desks whose nearest window is at their side": _desks,
    "Baths of 2.5 m² or more with toilet and basin on one wall": _shared,
    "Rooms beside a wet room that have a fixture on the shared wall": _wet,
}


def expectations(rooms: Sequence[Room]) -> dict[str, list[bool]]:
    """For each, whether every case in the rooms meets it."""
    return {name: [bool(met) for room in rooms for met in check(room)] for name, check in EXPECTATIONS.items()}
