"""Which of a room's pieces belong together, and where such an ensemble would stand in a room of other measures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..rooms.catalogue import CASEWORK, item_of
from ..rooms.room import OTHER, Entity
from .floor import LEAN
from .geometry import cast
from .metrics import DESTINATIONS
from .site import Site

Ensemble = list[Entity]  # the main piece first
ATTENDS = 0.8  # a companion stands this near its host
NUDGES = (0.03, 0.08, 0.15, 0.25, 0.4, 0.6)


def is_kitchen(piece: Entity) -> bool:
    return piece.category in (*CASEWORK, "inset sink") or bool(item_of(piece.category).fitted)


def is_major(piece: Entity) -> bool:
    """One that the room is there for."""
    return is_kitchen(piece) or item_of(piece.category).family in (*DESTINATIONS - {"dresser"}, "table")


def ensembles(pieces: Sequence[Entity]) -> list[Ensemble]:
    """The kitchen and toilets first, as a room cannot do without them, and then by size."""
    joined = [{i} for i in range(len(pieces))]

    def join(i: int, j: int) -> None:
        both = joined[i] | joined[j]
        for member in both:
            joined[member] = both

    for i, j in combinations(range(len(pieces)), 2):
        a, b = pieces[i], pieces[j]
        akin = (is_kitchen(a) and is_kitchen(b)) or a.category == b.category == "desk" or (a.guid and a.guid == b.guid)
        if (akin and a.footprint.dwithin(b.footprint, 0.05)) or _rests_on(a, b) or _rests_on(b, a):
            join(i, j)
    for i, piece in enumerate(pieces):
        hosts = [
            (piece.footprint.distance(host.footprint), j) for j, host in enumerate(pieces) if _attends(piece, host)
        ]
        if hosts and min(hosts)[0] < ATTENDS:
            join(i, min(hosts)[1])
    found = [sorted((pieces[i] for i in sorted(group)), key=_rank) for group in dict.fromkeys(map(frozenset, joined))]
    return sorted(
        found, key=lambda ensemble: (not is_kitchen(ensemble[0]), ensemble[0].category != "toilet", _rank(ensemble[0]))
    )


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


def places(ensemble: Ensemble, source: Site, target: Site) -> Iterator[Ensemble]:
    """At its distances from the walls that it stands by, and else in proportion; then ever further from there."""
    main = ensemble[0]
    axes = np.subtract([main.at(1, 0), main.at(0, 1)], main.center)
    local = (np.concatenate([e.corners for e in ensemble]) - main.center) @ axes.T
    (low, high), (new_low, new_high) = (np.reshape(site.room.shape.bounds, (2, 2)) for site in (source, target))
    center = new_low + (main.center - low) / (high - low) * (new_high - new_low)
    free = []
    for axis, first, last in zip(axes, local.min(0), local.max(0), strict=True):
        before, after = _gaps(source, np.array(main.center), axis) - (-first, last)
        now = _gaps(target, center, axis) - (-first, last)
        share = before / max(before + after, 1e-6)
        if min(before, after) <= LEAN:
            gap = max(before, 0) if before <= after else now.sum() - max(after, 0)
        else:
            gap = share * now.sum()
        if max(before, after, *now) < 50:  # else a ray has left the room
            center = center + axis * (gap - now[0])
        free.append(min(before, after) > LEAN)
    yield posed(ensemble, center, main.facing)
    # A piece leaves a wall at its side sooner than the one at its back.
    for axis, step in ((axis, step) for step in NUDGES for axis in axes[: 1 + free[1]]):
        yield from (posed(ensemble, center + side * step * axis, main.facing) for side in (-1, 1))


def _gaps(site: Site, point: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """From a point to the walls, against an axis and along it."""
    return cast(np.array([point, point]), np.array([-axis, axis]), site.outline).min(1)
