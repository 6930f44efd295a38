"""From the boxes of a scan to pieces of the catalogue."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from ...rooms.catalogue import CASEWORK, catalogue, item_of
from ...rooms.naming import category_from_name
from ...rooms.room import Entity, Room
from ...rules.finish import finish
from ...rules.floor import Floor
from ...scan.scene import Element
from ..plans import frame, polygons, share, union
from .areas import Areas

HOVER = 0.3  # legs go unseen, so what should stand on the floor and begins lower than this does
DEEPEST = 0.3  # so much of a box may be cut off where it reaches into a wall
OVERLAP, CORNER = 0.5, 0.8  # and so much where it reaches into another piece, or a kitchen run into another
NEAR = 1.0  # nothing farther from a piece moves or turns it
THINNEST = 0.02


def pieces_of(boxes: Sequence[Element], walls: Sequence[shapely.Polygon], floor: float) -> list[Entity]:
    plans, pieces = Areas(walls, walls), [_standing(box.entity(floor)) for box in boxes]

    def solid(piece: Entity) -> shapely.Geometry:
        return union(plans.near(piece.footprint, NEAR))

    def clear(piece: Entity) -> Entity:
        return _rounded(_out_of(solid(piece), piece))

    loose = [clear(piece) for piece in _apart([p for p in pieces if not item_of(p.category).casework], OVERLAP)]
    runs = [_lengthwise(clear(piece), solid(piece)) for piece in pieces if item_of(piece.category).casework]
    runs = _apart(sorted(runs, key=lambda run: -run.size[0]), CORNER)
    around = Areas(loose, (piece.footprint for piece in loose))
    return [*loose, *(unit for run in runs for unit in _units(run, around.near(run.footprint)))]


def _apart(pieces: list[Entity], deepest: float) -> list[Entity]:
    """Each is cut back from the earlier ones. A run may be found twice, and an L as two legs that share its corner."""
    around, kept = Areas(range(len(pieces)), (piece.footprint for piece in pieces)), dict[int, Entity]()
    for index, piece in enumerate(pieces):
        earlier = (kept[other] for other in around.near(piece.footprint, deepest) if other in kept)
        taken = union(other.footprint for other in earlier if _in_the_way(piece, other))
        if not item_of(piece.category).casework or share(piece.footprint, taken) < 0.5:
            kept[index] = _out_of(taken, piece, deepest)
    return list(kept.values())


def _in_the_way(piece: Entity, other: Entity) -> bool:
    """Chairs go under tables, and things stand on one another."""
    if "chair" in (item_of(piece.category).family, item_of(other.category).family):
        return False
    return min(piece.top, other.top) - max(piece.z, other.z) > min(piece.size[2], other.size[2]) / 2


def _standing(piece: Entity) -> Entity:
    """Under a name of the catalogue, and on the floor if that is where its kind belongs."""
    known = piece.category in catalogue() or item_of(piece.category).casework
    category = piece.category if known else category_from_name(piece.category, piece.size)
    z = 0.0 if piece.z < (0.0 if item_of(category).z else HOVER) else piece.z
    return replace(piece, category=category, z=z, size=(*piece.size[:2], max(piece.top - z, THINNEST)))


def _lengthwise(run: Entity, walls: shapely.Geometry) -> Entity:
    """A run that was found end on gets its back to the nearer wall."""
    width, depth, height = run.size
    if depth < max(width, 0.9):
        return run
    turned = [replace(run, size=(depth, width, height), facing=run.facing + side * math.pi / 2) for side in (1, -1)]
    return min(turned, key=lambda option: walls.distance(shapely.Point(option.at(0, width / 2))))


def _out_of(solid: shapely.Geometry, piece: Entity, deepest: float = DEEPEST) -> Entity:
    """With the sides cut back that reach into something. A thin piece, such as a mirror, is pushed out instead."""
    for _ in range(4):
        inside, options = piece.footprint & solid, []
        if not inside.area:
            break
        for option, lost in _cut_back(piece, inside, deepest):
            if (freed := inside.area - (option.footprint & solid).area) > 1e-5:
                options.append((freed / lost, freed, option))
        if not options:
            break
        piece = max(options, key=lambda option: (round(option[0], 1), option[1]))[2]
    return piece


def _cut_back(piece: Entity, inside: shapely.Geometry, deepest: float) -> Iterator[tuple[Entity, float]]:
    """With one side moved in to a corner of the overlap, in each way; and half the area that the side sweeps."""
    axes, half = frame(np.subtract(piece.at(1, 0), piece.center)), np.divide(piece.size[:2], 2)
    corners = shapely.get_coordinates(polygons(inside)) - piece.center
    for axis, sign in product((0, 1), (-1, 1)):
        for cut in set((half[axis] - (corners @ (sign * axes[axis])).round(4)).tolist()):
            if 0.002 < cut <= deepest:
                size, moved = list(piece.size), cut if cut > half[axis] else cut / 2
                size[axis] -= cut * (moved < cut)
                x, y = (piece.center - sign * moved * axes[axis]).tolist()
                yield replace(piece, center=(x, y), size=(size[0], size[1], size[2])), cut * half[1 - axis]


def _rounded(piece: Entity) -> Entity:
    """Down to whole centimetres, which is all that a scan can tell."""
    width, depth, height = (max(math.floor(100 * side + 0.05) / 100, THINNEST) for side in piece.size)
    return replace(piece, size=(width, depth, height))


def _units(run: Entity, others: Sequence[Entity]) -> Iterator[Entity]:
    """Base units between the appliances and a worktop over them, at the run's own depth. Nothing is added above."""
    fitted = [p for p in others if item_of(p.category).fitted and p.z < 0.5]
    floor = Floor.of(Room("kitchen", tuple(map(tuple, run.corners.tolist()))))
    made = finish(replace(floor, anchors=(run,), pieces=tuple(fitted)), frozenset({"wall cabinet"}))
    slab = item_of("worktop").sizes[0][2]
    usual = item_of(run.category).sizes[0][2]
    height = run.size[2] if abs(run.size[2] - usual) < 0.12 else usual  # or things on it were measured with it
    along = np.subtract(run.at(1, 0), run.center)
    for unit in made:
        if unit.category in CASEWORK and run.footprint.contains(unit.footprint.centroid):
            z, tall = (height - slab, slab) if unit.category == "worktop" else (0.0, height - slab)
            center, deep = run.at(float(np.subtract(unit.center, run.center) @ along), 0), run.size[1]
            holes = tuple((x, y, width, min(depth, deep - 0.08)) for x, y, width, depth in unit.cutouts)
            yield replace(unit, center=center, size=(unit.size[0], deep, tall), z=run.z + z, cutouts=holes)
