"""What cannot be: two pieces in one place, a sofa for one, a door for a cat, a wardrobe that faces its wall."""

import math
from dataclasses import replace

import numpy as np

from .pieces import local
from .scene import Element

SEATS = ("chair", "office chair", "bar stool", "bench", "armchair")
TABLES = ("desk", "dining table", "round table", "kitchen island")
LONG = ("kitchen run", "wall cabinet", "bookcase", "wardrobe")  # written in lengths, where they are very long
# The narrow kind, the wide kind, and the width between them.
BY_WIDTH = (("armchair", "sofa", 1.25), ("single bed", "double bed", 1.25), ("side table", "coffee table", 0.7))
SMALLEST = {"door": (0.5, 1.5), "window": (0.3, 0.3)}  # width and height
CLASH = 0.3  # the share of a piece that may lie in another


def usable(opening: Element) -> bool:
    width, height = SMALLEST[opening.kind]
    return opening.size[0] >= width and opening.size[2] >= height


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
    along, out, _ = local(wall, np.array([piece.center]))[0]
    against = abs(along) < wall.size[0] / 2 and 0 < out < piece.size[1] / 2 + 0.12
    return replace(piece, facing=piece.facing + math.pi) if against and piece.normal @ wall.normal < -0.9 else piece


def immured(piece: Element, walls: list[Element]) -> bool:
    """Whether its middle lies just behind a face, and before none: it is a window's sill, or the like."""
    outs = [
        out
        for wall in walls
        if math.dist(wall.center[:2], piece.center[:2]) < wall.size[0] / 2 + 0.3
        for along, out, _ in local(wall, np.array([piece.center]))
        if abs(along) < wall.size[0] / 2 and abs(out) < 0.3
    ]
    return bool(outs) and bool(max(outs) < -0.02)


def _bounds(piece: Element, other: Element) -> np.ndarray:
    """The other's least and greatest width, depth and height (2, 3), in the piece's frame."""
    own = local(piece, np.column_stack([other.entity().corners, [other.bottom, other.top] * 2]))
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
    kept: list[Element] = []
    for new in pieces:
        for index, piece in enumerate(kept):
            if math.dist(piece.center, new.center) > (max(piece.size) + max(new.size)) * 0.75 + 0.2:
                continue
            if joined := _joined(piece, new):
                kept[index] = joined
            if joined or _clash(piece, new) > CLASH:
                break
        else:
            kept.append(new)
    return kept
