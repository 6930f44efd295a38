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
STEP_IN = 1.05 * FOOT
DESTINATIONS = {"bed", "sofa", "wardrobe", "dresser", "desk", "refrigerator", "cooker", "kitchen sink"}
DESTINATIONS |= {"toilet", "washbasin", "utility sink", "shower", "bathtub"}


def scores(room: Room, programme: Programme | None) -> Scores:
    walk = navigability(room)
    nav, sr, df = (100 * (walk[0] - 0.35 * walk[1]), 100 * walk[0], walk[1]) if walk else (None, None, None)
    return Scores(coverage(room, programme) if programme else None, nav, sr, df, overlap_clearance(room))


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
    wanted |= {c.piece for name in wanted for c in item_of(name).companions} | set(
        CASEWORK if "worktop" in wanted else ()
    )
    extras = sum(e.category not in wanted for e in room.entities)
    return 100 * max(0.0, (earned / total if total else 1) - min(1, extras / 16))


def _standing(room: Room) -> list[Entity]:
    return [e for e in room.entities if e.z < 0.3 and e.top > FLAT and e.category != "toilet cubicle"]


def navigability(room: Room) -> tuple[float, float] | None:
    """The share of door-to-piece walks that are possible, and their mean detour. None without a door or a goal."""
    starts = [np.mean([d.a, d.b], 0) + STEP_IN * inward_of(d, room) for d in room.doors]
    goals, blocks = [], []
    for e in room.entities:
        if _family(e) == "bed":
            goals += [e.at(side * (e.size[0] / 2 + STEP_IN), 0) for side in (-1, 1)]
        elif _family(e) in DESTINATIONS and e.category != "toilet cubicle":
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
    return any(
        (_family(p) == "chair" and _family(q) in ("table", "desk", "kitchen island", "worktop"))
        or (
            p.category in CASEWORK
            and q.category != p.category
            and (q.category in CASEWORK or item_of(q.category).fitted)
        )
        for p, q in ((a, b), (b, a))
    )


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
