"""The paper's measures of a furnished room: coverage, navigability and overlap-clearance."""

import numpy as np
import shapely

from ..rooms.catalogue import CASEWORK, item_of
from ..rooms.outcome import Scores
from ..rooms.programmes import Programme
from ..rooms.room import Entity, Room
from ..rooms.walls import inward_of
from .grid import Grid
from .groups import FLAT

FOOT = 0.3048
DETOUR = 0.35  # its weight in Nav
STEP_IN = 1.05 * FOOT
DESTINATIONS = {"bed", "sofa", "wardrobe", "dresser", "desk", "refrigerator", "cooker", "kitchen sink"}
DESTINATIONS |= {"toilet", "washbasin", "utility sink", "shower", "bathtub"}
SAT_AT = {"table", "desk", "kitchen island", "worktop"}


def scores(room: Room, programme: Programme | None) -> Scores:
    cov, overlap = coverage(room, programme) if programme else None, overlap_clearance(room)
    if not (walks := navigability(room)):
        return Scores(cov, None, None, None, overlap)
    reached, detour = walks
    return Scores(cov, 100 * (reached - DETOUR * detour), 100 * reached, detour, overlap)


def _family(entity: Entity) -> str:
    return item_of(entity.category).family


def coverage(room: Room, programme: Programme) -> float:
    """How well the pieces meet the programme, from 0 to 100. What comes with a wanted piece is no extra."""
    earned = total = 0.0
    for want, count in zip(programme.wants, programme.counts(room.entities), strict=True):
        fault = max(0, want.least - count) / max(1, want.least) + 0.5 * max(0, count - want.most) / max(1, want.most)
        weight = 1.0 if want.least else 0.5
        earned, total = earned + weight * (1 - min(fault, 1)), total + weight
    wanted = {name for want in programme.wants for name in want.met_by | set(want.any)}
    wanted |= {companion.piece for name in wanted for companion in item_of(name).companions}
    wanted.update(CASEWORK if "worktop" in wanted else ())
    extras = sum(e.category not in wanted for e in room.entities)
    return 100 * max(0.0, (earned / total if total else 1) - min(1, extras / 16))


def _standing(room: Room) -> list[Entity]:
    return [e for e in room.entities if e.z < 0.3 and e.top > FLAT and not item_of(e.category).encloses]


def navigability(room: Room) -> tuple[float, float] | None:
    """The share of door-to-piece walks that are possible, and their mean detour. None without a door or a goal."""
    starts = [np.mean([d.a, d.b], 0) + STEP_IN * inward_of(d, room) for d in room.doors]
    goals, blocks = [], []
    for e in room.entities:
        if _family(e) == "bed":
            goals += [e.at(side * (e.size[0] / 2 + STEP_IN), 0) for side in (-1, 1)]
        elif _family(e) in DESTINATIONS and not item_of(e.category).encloses:
            goals.append(e.at(0, -e.size[1] / 2 - STEP_IN))
    if not starts or not goals:
        return None
    for e in _standing(room):
        margin = 0 if _family(e) in ("shower", "bathtub") else FOOT if _family(e) in DESTINATIONS else FOOT / 2
        blocks.append(e.footprint.buffer(margin, join_style="mitre"))
    ratios = Grid(room.shape, blocks).detours(np.array(starts), np.array(goals), 2 * FOOT)
    reached = ratios[np.isfinite(ratios)]
    return len(reached) / ratios.size, float(((reached - 1) / 2).clip(0, 1).mean()) if len(reached) else 1.0


def nest(a: Entity, b: Entity) -> bool:
    """May they share floor: a chair under a table, an appliance in casework?"""
    return _takes_in(a, b) or _takes_in(b, a)


def _takes_in(host: Entity, piece: Entity) -> bool:
    if _family(piece) == "chair":
        return _family(host) in SAT_AT
    set_in = piece.category in CASEWORK or bool(item_of(piece.category).fitted)
    return host.category in CASEWORK and set_in and piece.category != host.category


def overlap_clearance(room: Room) -> float:
    """Overlap among pieces and with the floor before doors, from 0 (best) to 100."""
    pieces = _standing(room)
    if not pieces:
        return 0.0
    prints = np.array([e.footprint for e in pieces])
    shared: list[list[shapely.Geometry]] = [[] for _ in pieces]
    for i, j in shapely.STRtree(prints).query(prints, "intersects").T:
        if i != j and not nest(pieces[i], pieces[j]):
            shared[i].append(prints[i] & prints[j])
    covered = np.array([shapely.union_all(parts) for parts in shared])
    of_pieces = (shapely.area(covered) / shapely.area(prints).clip(1e-9)).mean()
    taken, of_doors = shapely.union_all(prints), 0.0
    for door in room.doors:
        ends, inward = np.array([door.a, door.b]), 3 * FOOT * inward_of(door, room)
        zone = shapely.Polygon([*ends, *(ends[::-1] + inward)])
        of_doors += (zone & taken).area / zone.area / len(room.doors)
    return float(100 * (0.5 * of_pieces + 0.2 * shapely.union_all(covered).area / room.area + 0.3 * of_doors))
