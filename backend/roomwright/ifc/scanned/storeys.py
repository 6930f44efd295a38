"""A scanned scene as a building, storey by storey, before any of it is IFC."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...errors import InputError
from ...rooms.catalogue import item_of
from ...rooms.guess import type_rooms
from ...rooms.room import Entity, Room
from ...scan.scene import Element, Level, Scene
from ..plans import filled, grown, rectangle, ring, share, union
from .areas import Areas
from .contents import pieces_of
from .floors import floors_of
from .joins import Join, joined
from .openings import Hole, holes_of, stretched
from .walls import Wall, walls_of

LOWEST = 1.9  # storeys are at least this far apart, and a face that begins higher is a beam's
TO_CEILING = 0.35  # a wall that ends this near the ceiling reaches it
# The families that tell a room's use, and the least share of its pieces that they must be.
_SIGNS = (
    (("toilet", "urinal", "washbasin", "bathtub", "shower"), 0.3),
    (("base cabinet", "worktop", "cooker", "kitchen island"), 0.1),
)


@dataclass(frozen=True)
class Storey:
    level: Level
    walls: dict[Wall, shapely.Polygon]
    joins: list[Join]
    holes: list[Hole]
    slabs: list[shapely.Polygon]
    rooms: list[Room]  # each with its pieces
    outside: list[Entity]  # pieces that stand in no room
    homeless: list[Element]  # doors and windows that lie in no wall


def storeys_of(scene: Scene) -> list[Storey]:
    """From the lowest; those with nothing on them are left out."""
    if not all(np.isfinite([*e.center, *e.size, e.facing]).all() for e in scene.elements):
        raise InputError("an element of the scan has no finite place or size")
    elements = [e for e in dict.fromkeys(scene.elements) if min(e.size[0], e.size[2]) > 0]
    levels = scene.levels or _levels_of(elements)
    floors = [level.floor for level in levels]
    homes = [max(int(np.searchsorted(floors, min(e.center[2], e.bottom + 0.8))) - 1, 0) for e in elements]
    groups = [[e for e, home in zip(elements, homes, strict=True) if home == n] for n in range(len(levels))]
    found = [_storey(level, Scene(tuple(group))) for level, group in zip(levels, groups, strict=True) if group]
    if not (found := [storey for storey in found if storey.walls or storey.rooms or storey.outside]):
        raise InputError("there is nothing to build: no walls and no furniture were found")
    return found


def _levels_of(elements: Sequence[Element]) -> tuple[Level, ...]:
    """For a scene that names none: at the feet of its walls, or else of its furniture."""
    standing = sorted([e for e in elements if e.kind == "wall"] or elements, key=lambda e: e.bottom)
    groups: list[list[Element]] = []
    for element in standing:
        if not groups or element.bottom > groups[-1][0].bottom + LOWEST:
            groups.append([])
        groups[-1].append(element)
    return tuple(Level(group[0].bottom, max(e.top for e in group)) for group in groups)


def _storey(level: Level, scene: Scene) -> Storey:
    faces = [f for f in scene.of("wall") if f.bottom < level.floor + LOWEST and f.top > level.floor + 0.3]
    openings = scene.of("door") + scene.of("window")
    seen = union(shapely.make_valid(shapely.Polygon(outline)) for outline in level.seen if len(outline) > 2)
    seen = seen if seen.area else _between(faces)
    walls = walls_of(stretched([_looking_in(face, seen) for face in faces], openings), seen)
    for wall in walls:
        wall.top = level.ceiling if abs(wall.top - level.ceiling) < TO_CEILING else wall.top
    footprints, joins = joined(walls)
    holes, homeless = holes_of(openings, footprints, level.floor)
    pieces = pieces_of(scene.of("furniture"), list(footprints.values()), level.floor)
    spots = [shapely.Point(piece.center) for piece in pieces]
    floors, slabs = floors_of(footprints, seen, spots)
    nearest, homes = shapely.STRtree(floors).query_nearest(np.array(spots, object), 0.4, all_matches=False)
    home, contents = dict(zip(nearest.tolist(), homes.tolist(), strict=True)), defaultdict(list)
    for index, piece in enumerate(pieces):
        contents[home.get(index)].append(piece)
    around = Areas(footprints, footprints.values())
    rooms = [_room(floor, level, around.near(floor, 0.05), contents[n]) for n, floor in enumerate(floors)]
    return Storey(level, footprints, joins, holes, slabs, rooms, contents[None], homeless)


def _between(faces: Sequence[Element]) -> shapely.Geometry:
    """In place of a record of what was scanned: what the faces enclose, or else span."""
    lines = shapely.MultiLineString([face.ends.tolist() for face in faces])
    enclosed = grown(filled(grown(lines, 0.65)), -0.7)
    return enclosed if enclosed.area > 0.4 * lines.convex_hull.area else union([lines.convex_hull]).buffer(0)


def _looking_in(face: Element, seen: shapely.Geometry) -> Element:
    """Turned round, if only its back was scanned."""
    front, back = (
        share(rectangle(face.ends[0], face.along, (0, face.size[0]), (0.25 * side, 0.6 * side)), seen)
        for side in (1, -1)
    )
    return replace(face, facing=face.facing + math.pi) if back > 0.6 and front < 0.1 else face


def _room(floor: shapely.Polygon, level: Level, walls: list[Wall], pieces: list[Entity]) -> Room:
    """It has a type only if its furniture shows one."""
    tops = [face.top for wall in walls for face in wall.faces if _looks_at(face, floor)]
    ceiling = float(np.median([top for top in tops if top > level.floor + LOWEST] or [level.ceiling]))
    ceiling = level.ceiling if abs(ceiling - level.ceiling) < 0.1 else ceiling
    rings = ring(floor.exterior), tuple(map(ring, floor.interiors))
    theirs = tuple(replace(piece, ours=False) for piece in pieces)
    room = Room("", *rings, entities=theirs, elevation=level.floor, height=max(ceiling - level.floor, LOWEST))
    (typed,) = type_rooms([replace(room, entities=_telling(theirs))])
    return replace(room, room_type=typed.room_type) if typed.type_source == "contents" else room


def _telling(pieces: tuple[Entity, ...]) -> tuple[Entity, ...]:
    """One cupboard that was taken for a shower makes no bathroom, and one radiator for a counter no kitchen."""
    for families, least in _SIGNS:
        others = tuple(piece for piece in pieces if item_of(piece.category).family not in families)
        pieces = others if len(others) > (1 - least) * len(pieces) else pieces
    return pieces


def _looks_at(face: Element, floor: shapely.Polygon) -> bool:
    return floor.intersects(shapely.LineString(face.ends + 0.2 * face.normal))
