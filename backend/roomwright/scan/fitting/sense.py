"""What cannot be: two pieces in one place, a sofa for one, a table in the air, a wardrobe that faces its wall."""

import math
from dataclasses import replace

import numpy as np

from ..scene import Element, neighbours
from .lines import squared

SEATS = ("chair", "office chair", "bar stool", "bench", "armchair")
TABLES = ("desk", "dining table", "round table", "kitchen island")
LONG = ("kitchen run", "wall cabinet", "bookcase", "wardrobe")  # written in lengths, where they are very long
# The narrow kind, the wide kind, and the width between them.
BY_WIDTH = (("armchair", "sofa", 1.25), ("single bed", "double bed", 1.25), ("side table", "coffee table", 0.7))
HUNG = ("tv", "wall cabinet", "urinal", "washbasin")
CLASH = 0.3  # the share of a piece that may lie in another


def among_walls(pieces: list[Element], walls: list[Element]) -> list[Element]:
    """On the floor, and clear of the walls. Those that lie within one are dropped."""
    around = ([walls[index] for index in near] for near in neighbours(pieces, walls, 0.5))
    return [_settled(piece, near) for piece, near in zip(pieces, around, strict=True) if not immured(piece, near)]


def _settled(piece: Element, walls: list[Element]) -> Element:
    piece = replace(standing(piece), facing=squared(piece.facing, 3))
    for wall in walls:
        piece = turned_from(_clear_of(piece, wall), wall)
    return named(piece)


def standing(element: Element) -> Element:
    """On the floor, unless it is well above it."""
    hung = element.kind == "window" or element.category in HUNG
    if element.kind != "door" and element.bottom > (0.03 if hung else 0.3):
        return element
    height = max(element.top, 0.05)
    return replace(element, center=(*element.center[:2], height / 2), size=(*element.size[:2], height))


def _clear_of(piece: Element, wall: Element) -> Element:
    """Square to a wall that it nearly stands against, and cut back to its face."""
    corners = piece.entity().corners - wall.center[:2]
    along, out = corners @ wall.along, corners @ wall.normal
    shared = min(along.max(), wall.size[0] / 2) - max(along.min(), -wall.size[0] / 2)
    skew = math.remainder(wall.facing - piece.facing, math.pi / 2)
    if shared < 0.15 or not -0.25 < out.min() < 0.04 or out.mean() < 0 or abs(skew) > math.radians(7):
        return piece
    piece = replace(piece, facing=piece.facing + skew)
    side = int(abs(piece.normal @ wall.normal) > 0.5)
    size, gap = list(piece.size), out.mean() - piece.size[side] / 2
    size[side] = max(size[side] + gap, 0.04)
    x, y = piece.center[:2] + wall.normal * (size[side] / 2 - out.mean())
    return replace(piece, center=(float(x), float(y), piece.center[2]), size=(float(size[0]), float(size[1]), size[2]))


def named(piece: Element) -> Element:
    """
    >>> named(Element("furniture", (0, 0, 0.4), (0.8, 0.8, 0.8), 0, "sofa")).category
    'armchair'
    """
    for narrow, wide, limit in BY_WIDTH:
        if piece.category in (narrow, wide):
            width = min(piece.size[:2]) if "bed" in wide else max(piece.size[:2])
            return replace(piece, category=narrow if width < limit else wide)
    return piece


def turned_from(piece: Element, wall: Element) -> Element:
    """About, if its front is against the wall."""
    along, out, _ = wall.local(np.array(piece.center))
    against = abs(along) < wall.size[0] / 2 and 0 < out < piece.size[1] / 2 + 0.12
    return replace(piece, facing=piece.facing + math.pi) if against and piece.normal @ wall.normal < -0.9 else piece


def immured(piece: Element, walls: list[Element]) -> bool:
    """Whether its middle lies just behind a face, and before none: it is a window's sill, or the like."""
    places = ((wall, wall.local(np.array(piece.center))) for wall in walls)
    outs = [out for wall, (along, out, _) in places if abs(along) < wall.size[0] / 2 and abs(out) < 0.3]
    return bool(outs) and bool(max(outs) < -0.02)


def _bounds(piece: Element, other: Element) -> np.ndarray:
    """The other's least and greatest width, depth and height (2, 3), in the piece's frame."""
    own = piece.local(np.column_stack([other.entity().corners, [other.bottom, other.top] * 2]))
    return np.array([own.min(0), own.max(0)])


def _joined(piece: Element, other: Element) -> Element | None:
    """As one, if the other carries it on."""
    if other.category != piece.category or piece.category not in LONG or piece.normal @ other.normal < 0.98:
        return None
    (low, high), half = _bounds(piece, other), np.array(piece.size) / 2
    in_line = max(np.abs(low + half)[1:].max(), np.abs(high - half)[1:].max()) < 0.3
    if not in_line or max(low[0] - half[0], -half[0] - high[0]) > 0.1:
        return None
    start, end = min(low[0], -half[0]), max(high[0], half[0])
    x, y = (piece.center[:2] + piece.along * (start + end) / 2).tolist()
    return replace(piece, center=(x, y, piece.center[2]), size=(float(end - start), *piece.size[1:]))


def _clash(piece: Element, other: Element) -> float:
    """The share of the other that lies in the piece. Seats go under tables."""
    if any(a.category in SEATS and b.category in TABLES for a, b in ((piece, other), (other, piece))):
        return 0.0
    height = max(min(piece.top, other.top) - max(piece.bottom, other.bottom), 0)
    return (piece.entity().footprint & other.entity().footprint).area * height / math.prod(other.size)


def untangled(pieces: list[Element]) -> list[Element]:
    """Surer pieces come first, and stay."""
    kept: dict[int, Element] = {}
    for index, (new, near) in enumerate(zip(pieces, neighbours(pieces, pieces, 0.2), strict=True)):
        rivals = (kept[other] for other in near if other in kept)
        if all(_joined(piece, new) or _clash(piece, new) <= CLASH for piece in rivals):
            kept[index] = new
    return _whole(list(kept.values()))


def _whole(pieces: list[Element]) -> list[Element]:
    """With the lengths of each long piece joined, in whatever order they were written."""
    while True:
        whole = dict(enumerate(pieces))
        for index, near in enumerate(neighbours(pieces, pieces, 0.2)):
            for other in (other for other in near if other > index and index in whole and other in whole):
                if joined := _joined(whole[index], whole[other]):
                    whole[index] = joined
                    del whole[other]
        if len(whole) == len(pieces):
            return pieces
        pieces = list(whole.values())
