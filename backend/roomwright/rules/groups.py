"""The pieces that follow from a placed one, and the floor that they claim together."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..rooms.catalogue import Clearance, Companion, Item, item_of
from ..rooms.room import Entity, Size
from ..rooms.standards import rules

TUCK = 0.15  # how far a chair is pushed under its table
DINER = 0.6  # table edge for one person
KNEE_ROOM = 0.5  # sofa to coffee table
ARM = 0.12  # a piece is usable from a path whose edge comes this near
STANDING = 1.7  # headroom over floor that people use
FLAT = 0.05  # a piece that is lower takes no floor
OVERHEAD = 1.0  # nor does one that begins higher
SEAT = 0.35  # what a chair at an existing table takes of the floor before it

Rect = tuple[float, float, float, float]  # x0, x1, y0, y1 in a piece's own frame
Pose = tuple[float, float, int]  # x, y, quarter turns from the host's facing


def _beside(host: Size, size: Size) -> list[Pose]:
    return [(s * ((host[0] + size[0]) / 2 + 0.03), (host[1] - size[1]) / 2, 0) for s in (-1, 1)]


def _at_back(host: Size, size: Size) -> list[Pose]:
    return [(0, (host[1] - size[1]) / 2, 0)]


def _seat(host: Size, size: Size) -> list[Pose]:
    return [(0, TUCK - (host[1] + size[1]) / 2, 2)]


def _seats(host: Size, size: Size) -> list[Pose]:
    count = max(1, int(host[0] / DINER + 1e-6))
    return [(((i + 0.5) / count - 0.5) * host[0], _seat(host, size)[0][1], 2) for i in range(count)]


def _ends(host: Size, size: Size) -> list[Pose]:
    x = (host[0] + size[1]) / 2 - TUCK
    return [(-x, 0, 1), (x, 0, 3)]


def _around(host: Size, size: Size) -> list[Pose]:
    if host[0] < 2 * DINER:
        return _ends(host, size)
    side = _seats(host, size)
    return side + [(x, -y, 0) for x, y, _ in side] + (_ends(host, size) if host[1] > 1.1 else [])


def _circle(host: Size, size: Size) -> list[Pose]:
    y = _seat(host, size)[0][1]
    return [(0, y, 2), (0, -y, 0), *_ends(host, size)]


def _pairs(host: Size, size: Size) -> list[Pose]:
    xs = [(i + 0.5) * size[0] - host[0] / 2 for i in range(round(host[0] / size[0]))]
    return [(x, y * size[1] / 2, turn) for x in xs for y, turn in ((-1, 0), (1, 2))]


def _rows(host: Size, size: Size) -> list[Pose]:
    aisle, seating = 0.7, 0.85
    xs = np.arange((size[0] - host[0]) / 2, host[0] / 2, size[0] + aisle)
    ys = np.arange((size[1] - host[1]) / 2, host[1] / 2, size[1] + seating)
    return [(float(x), float(y), 0) for x in xs for y in ys]


def _head(host: Size, size: Size) -> list[Pose]:
    """Before a class and to one side, looking at it."""
    return [((host[0] - size[0]) / 2, (host[1] + size[1]) / 2 + 0.5, 2)]


ARRANGEMENTS: dict[str, Callable[[Size, Size], list[Pose]]] = {
    "beside": _beside,
    "above": _at_back,
    "inside": _at_back,
    "top": lambda host, size: [(0, 0, 0)],
    "before": lambda host, size: [(0, -(host[1] + size[1]) / 2 - KNEE_ROOM, 0)],
    "under": lambda host, size: [(0, 0.2 - (host[1] + size[1]) / 2, 0)],
    "seat": _seat,
    "seats": _seats,
    "around": _around,
    "circle": _circle,
    "pairs": _pairs,
    "rows": _rows,
    "head": _head,
}


def companion_options(host: Entity, companion: Companion) -> list[list[Entity]]:
    """For each place that a companion can take, the piece in each size that suits the host, largest first."""
    item = item_of(companion.piece)
    sizes = list(item.sizes)
    if companion.at in ("top", "before"):
        sizes = [s for s in sizes if s[0] <= host.size[0] - (0.2 if companion.at == "top" else 0.7)] or sizes[-1:]
    elif companion.at == "above":
        sizes = [(host.size[0], *sizes[0][1:])]
    elif companion.worth is None:
        sizes = sizes[:1]
    z = host.top if companion.at == "top" else item.z
    by_size = [
        [
            Entity(item.name, host.at(x, y), size, host.facing + turn * math.pi / 2, z, ours=True)
            for x, y, turn in ARRANGEMENTS[companion.at](host.size, size)
        ]
        for size in sizes
    ]
    return [list(options) for options in zip(*by_size, strict=True)]


def parts_of(anchor: Entity) -> Iterator[Entity]:
    """The piece and all that always comes with it. A group gives only its parts."""
    item = item_of(anchor.category)
    if item.ifc or item.casework:
        yield anchor
    for companion in item.companions:
        if companion.worth is None:
            for options in companion_options(anchor, companion):
                yield from parts_of(options[0])


@dataclass(frozen=True, eq=False)
class Claim:
    """The floor that a piece takes, in its own frame."""

    body: Rect  # with its seats
    top: float
    clear: tuple[Rect, ...]
    either: tuple[Rect, ...]  # one of these must stay clear too
    access: tuple[tuple[Rect, ...], ...]  # a path must meet one rectangle of each
    parts: tuple[Entity, ...]


@lru_cache(maxsize=4096)
def claim_of(item: Item, size: Size, alone: bool = False) -> Claim:
    """`alone` is for a piece already in the model, whose seats are pieces of their own."""
    anchor = Entity(item.name, (0, 0), size, -math.pi / 2, item.z)
    parts = (anchor,) if alone else tuple(parts_of(anchor))
    corners = np.concatenate([e.corners for e in (anchor, *parts)])
    (x0, y0), (x1, y1) = corners.min(0).tolist(), corners.max(0).tolist()
    needs, body = item.clearance(size), (x0, x1, y0, y1)
    if alone and any(c.worth is None for c in item.companions):
        needs = replace(needs, front=needs.front + SEAT * bool(needs.front))
    wide, far = needs.one_side, y1 - needs.sides_from
    either = ((x0 - wide, x0, y0, far), (x1, x1 + wide, y0, far)) if wide else ()
    top = max(e.top for e in (anchor, *parts))
    return Claim(body, top, tuple(_clear(body, needs)), either, _access(body, needs, item.reach), parts)


def _clear(body: Rect, needs: Clearance) -> Iterator[Rect]:
    x0, x1, y0, y1 = body
    if needs.front:
        half = min(needs.front_width or math.inf, x1 - x0) / 2
        yield -half, half, y0 - needs.front, y1 + needs.back if needs.back else y0
    if needs.sides:
        yield x0 - needs.sides, x1 + needs.sides, y0, y1 - needs.sides_from


def _access(body: Rect, needs: Clearance, reach: str) -> tuple[tuple[Rect, ...], ...]:
    (x0, x1, y0, y1), arm = body, rules().path / 2 + ARM
    front, back = (x0 - 0.1, x1 + 0.1, y0 - arm, y0), (x0, x1, y1, y1 + arm)
    left, right = (x0 - arm, x0, y0 + 0.3, y1), (x1, x1 + arm, y0 + 0.3, y1)
    ways: dict[str, tuple[tuple[Rect, ...], ...]] = {
        "none": (),
        "front": ((front,),),
        "both": ((front,), (back,)),
        "seats": ((front,), (back,)) if needs.back else ((front, back, left, right),),
        "around": ((front, back, left, right),),
        "sides": ((left,), (right,)) if needs.sides and not needs.one_side else ((left, right),),
    }
    return ways[reach]


def own_claim(piece: Entity) -> Claim:
    """That of a piece which is in the model already."""
    return claim_of(item_of(piece.category), piece.size, alone=True)


def quads_at(entity: Entity, rects: tuple[Rect, ...]) -> np.ndarray:
    """Rectangles of a piece's own frame, in the room's: (n, 4, 2)."""
    at = entity.at
    return np.array([[at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1)] for x0, x1, y0, y1 in rects]).reshape(-1, 4, 2)
