"""Which of a room's pieces belong together, and where such an ensemble would stand in a room of other measures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from ..rooms.catalogue import CASEWORK, item_of
from ..rooms.graphs import components
from ..rooms.room import OTHER, Entity
from .floor import LEAN
from .geometry import FAR, cast
from .metrics import DESTINATIONS
from .site import Site

Ensemble = list[Entity]  # the main piece first
ATTENDS = 0.8  # a companion stands this near its host
TOUCHING = 0.05
NUDGES = (0.03, 0.08, 0.15, 0.25, 0.4, 0.6)


def is_kitchen(piece: Entity) -> bool:
    return piece.category in (*CASEWORK, "inset sink") or bool(item_of(piece.category).fitted)


def is_major(piece: Entity) -> bool:
    """One that the room is there for."""
    return is_kitchen(piece) or item_of(piece.category).family in (*DESTINATIONS - {"dresser"}, "table")


def ensembles(pieces: Sequence[Entity]) -> list[Ensemble]:
    """The kitchen and toilets first, as a room cannot do without them, and then by size."""
    footprints = np.array([piece.footprint for piece in pieces], object)
    firsts, seconds = shapely.STRtree(footprints).query(footprints, "dwithin", ATTENDS)
    links, hosts = [], dict[int, tuple[float, int]]()
    for i, j, gap in zip(firsts, seconds, shapely.distance(footprints[firsts], footprints[seconds]), strict=True):
        if gap <= TOUCHING and (_akin(pieces[i], pieces[j]) or _rests_on(pieces[i], pieces[j])):
            links.append((i, j))
        if _attends(pieces[i], pieces[j]):
            hosts[i] = min(hosts.get(i, (gap, j)), (gap, j))
    links += [(i, j) for i, (_, j) in hosts.items()]
    found = [sorted((pieces[i] for i in group), key=_rank) for group in components(range(len(pieces)), links)]
    return sorted(found, key=lambda e: (not is_kitchen(e[0]), e[0].category != "toilet", _rank(e[0])))


def _akin(a: Entity, b: Entity) -> bool:
    """Are they parts of one thing, where they touch?"""
    return (is_kitchen(a) and is_kitchen(b)) or a.category == b.category == "desk" or bool(a.guid and a.guid == b.guid)


def _rank(piece: Entity) -> tuple[bool, float]:
    leads = bool(item_of(piece.category).stands) or piece.category in ("worktop", "school desk")
    return not leads, -round(piece.size[0] * piece.size[1], 3)


def _rests_on(piece: Entity, host: Entity) -> bool:
    return piece.z > host.z + 0.2 and host.category != "rug" and host.footprint.contains(piece.footprint.centroid)


def _attends(piece: Entity, host: Entity) -> bool:
    families = {item_of(companion.piece).family for companion in item_of(host.category).companions}
    return piece.category != OTHER and item_of(piece.category).family in families - {item_of(host.category).family}


def posed(ensemble: Ensemble, center: Sequence[float], facing: float) -> Ensemble:
    """Moved as one, so that the main piece stands there."""
    main = ensemble[0]
    turn = facing - main.facing
    spin = complex(math.cos(turn), math.sin(turn))
    spots = (complex(*center) + (complex(*e.center) - complex(*main.center)) * spin for e in ensemble)
    return [replace(e, center=(z.real, z.imag), facing=e.facing + turn) for e, z in zip(ensemble, spots, strict=True)]


def adjusted(ensemble: Ensemble, source: Site, target: Site) -> tuple[Ensemble, bool]:
    """At its distances from the walls that it stands by, and else in proportion; and whether its back is free."""
    main, axes = ensemble[0], _axes(ensemble[0])
    local = (np.concatenate([e.corners for e in ensemble]) - main.center) @ axes.T
    (low, high), (new_low, new_high) = (np.reshape(site.shape.bounds, (2, 2)) for site in (source, target))
    center = new_low + (main.center - low) / (high - low) * (new_high - new_low)
    for axis, first, last in zip(axes, local.min(0), local.max(0), strict=True):
        before, after = _gaps(source, np.array(main.center), axis) - (-first, last)
        now = _gaps(target, center, axis) - (-first, last)
        if free := min(before, after) > LEAN:
            gap = now.sum() * before / (before + after)
        else:
            gap = max(before, 0) if before <= after else now.sum() - max(after, 0)
        if max(before, after, *now) < FAR / 2:  # else a ray has left the room
            center = center + axis * (gap - now[0])
    return posed(ensemble, center, main.facing), bool(free)


def nudged(ensemble: Ensemble, free: bool) -> Iterator[Ensemble]:
    """Ever further from where it is: sideways, and to and fro if its back is `free`."""
    main = ensemble[0]
    for step, axis, side in product(NUDGES, _axes(main)[: 1 + free], (-1, 1)):
        yield posed(ensemble, main.center + side * step * axis, main.facing)


def _axes(piece: Entity) -> np.ndarray:
    return np.subtract([piece.at(1, 0), piece.at(0, 1)], piece.center)


def _gaps(site: Site, point: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """From a point to the walls, against an axis and along it."""
    return cast(np.array([point, point]), np.array([-axis, axis]), site.outline).min(1)
