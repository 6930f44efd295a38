"""Fitting the furniture that was written to its points."""

from dataclasses import replace

import numpy as np

from ..nearby import Nearby
from ..scene import Element

ROUNDS = 3
MOVES = 0.5  # how far beyond its written box a piece may find cells in all of them
TURNS = np.radians(np.arange(-45, 45, 3))
FEWEST, CONVINCING = 30, 200  # cells
STRAYS = 0.01  # the share of cells that a side may leave out
GROW, SHRINK = 0.6, 0.65  # how far a side moves towards its points, outwards and inwards
REACH, ASTRAY = 0.15, 1.7  # how far from a box its cells may lie, in metres, and their centres, in rough half sizes


def _extent(values: np.ndarray) -> np.ndarray:
    """Least and greatest of each column, without strays."""
    skipped = int(len(values) * STRAYS)
    return np.sort(values, 0)[[skipped, -1 - skipped]]


def _turned(piece: Element, points: np.ndarray) -> Element:
    """To the heading at which its points take least floor, if that is clearly less."""
    plan = points[:: 1 + len(points) // 400, :2] - piece.center[:2]
    cos, sin = np.cos(piece.facing + TURNS), np.sin(piece.facing + TURNS)
    areas = np.prod(
        [np.ptp(_extent(plan @ axes), axis=0) + 0.05 for axes in (np.array([cos, sin]), np.array([sin, -cos]))], 0
    )
    best = areas.argmin()
    return (
        replace(piece, facing=piece.facing + float(TURNS[best]))
        if areas[best] < 0.88 * areas[len(TURNS) // 2]
        else piece
    )


def refitted(piece: Element, points: np.ndarray) -> Element:
    """Each side moves part of the way to the points, as they are never all of a piece, nor only of it."""
    if len(points) < FEWEST:
        return piece
    turned = _turned(piece, points)
    outwards, half = np.array([[-1], [1]]), np.array(piece.size) / 2
    change = _extent(turned.local(points)) * outwards - half
    shrink = SHRINK if turned is piece else np.array([0.9, 0.9, SHRINK])
    low, high = (half + change * np.where(change > 0, GROW, shrink)) * outwards
    (u, v, z), (width, depth, height) = ((low + high) / 2).tolist(), np.maximum(high - low, 0.04).tolist()
    x, y = (turned.center[:2] + u * turned.along + v * turned.normal).tolist()
    return replace(turned, center=(x, y, piece.center[2] + z), size=(width, depth, height))


def confirmed(doubtful: list[Element], sure: list[Element], cells: Nearby) -> list[Element]:
    """The sure pieces, and those doubtful ones that hold many furniture cells which no other piece does."""
    kept, free = [], np.ones(len(cells.points), bool)
    for index, piece in enumerate((*sure, *doubtful)):
        rows = cells.around(piece.entity().corners, 0.1)
        rows = rows[(np.abs(piece.local(cells.points[rows])) < np.array(piece.size) / 2 + 0.06).all(1)]
        if index < len(sure) or free[rows].sum() > max(CONVINCING, 0.55 * len(rows)):
            kept.append(piece)
            free[rows] = False
    return kept


def fitted_pieces(pieces: list[Element], cells: Nearby, centres: np.ndarray) -> list[Element]:
    """Furniture cells, each with the centre that the labeller gave it, go to the piece that suits them best.

    A piece that is left with few of the cells in its box only repeats another, and is dropped.
    """
    points, around = cells.points, [cells.around(piece.entity().corners, MOVES) for piece in pieces]
    fitted = dict(enumerate(pieces))
    for _ in range(ROUNDS):
        least, owners, inside = np.full(len(points), np.inf), np.full(len(points), -1), {}
        for index, piece in fitted.items():
            rows, size = around[index], np.array(piece.size)
            outside = np.linalg.norm(np.maximum(np.abs(piece.local(points[rows])) - size / 2, 0), axis=1)
            astray = np.linalg.norm(piece.local(centres[rows]) / (0.2 + 0.25 * size), axis=1)
            cost = outside / 0.15 + astray
            won = (outside < REACH) & (cost < least[rows]) & (astray < ASTRAY)
            least[rows[won]], owners[rows[won]], inside[index] = cost[won], index, np.count_nonzero(outside == 0)
        members = {index: around[index][owners[around[index]] == index] for index in fitted}
        fitted = {
            index: refitted(pieces[index], points[rows])
            for index, rows in members.items()
            if len(rows) >= max(FEWEST, 0.45 * inside[index])
        }
    return list(fitted.values())
