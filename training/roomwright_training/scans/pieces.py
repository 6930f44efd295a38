"""Furniture in endless variations, so that the scan model does not learn the catalogue's few shapes by heart.

Each function draws a piece `w` wide, `d` deep and `h` high, centred over the origin, with its front towards -Y.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .soup import Soup, block, placed, post, sheet

Parts = Iterator[Soup]


def _legs(rng: Generator, w: float, d: float, top: float) -> Parts:
    radius, inset = rng.uniform(0.01, 0.04), rng.uniform(0.04, 0.04 + 0.12 * min(w, d))
    for x in (-1, 1):
        for y in (-1, 1):
            yield post(x * (w / 2 - inset), y * (d / 2 - inset), radius, (0, top))


def _rumpled(rng: Generator, x: tuple[float, float], y: tuple[float, float], top: float, hem: float) -> Soup:
    """A cloth that lies at `top` and hangs to `hem`."""
    u, v = np.meshgrid(np.linspace(*x, 14), np.linspace(*y, 14))
    z = top + np.abs(rng.normal(0, rng.uniform(0.003, 0.05), u.shape))
    z[(0, -1), :] = z[:, (0, -1)] = hem
    for grid, (low, high) in ((u.T, x), (v, y)):
        grid[1], grid[-2] = low + 0.04, high - 0.04
    return sheet(np.stack([u, v, z], -1))


def bed(rng: Generator, w: float, d: float, h: float) -> Parts:
    top, x = min(h - 0.08, rng.uniform(0.3, 0.7)), (-w / 2, w / 2)
    under = rng.choice([0, rng.uniform(0.05, 0.5) * top])
    yield block(x, (-d / 2, d / 2), (under, top - 0.12))
    yield from _legs(rng, w, d, under + 0.01)
    yield block(np.multiply(x, rng.uniform(0.9, 1)), (0.04 - d / 2, d / 2 - 0.05), (top - 0.2, top), 0.2)
    if h > top + 0.25:
        yield block(x, (d / 2 - rng.uniform(0.03, 0.15), d / 2), (0.1, h))
    if rng.random() < 0.15:
        yield block(x, (-d / 2, 0.05 - d / 2), (0.1, min(h, top + 0.2)))
    if rng.random() < 0.85:
        yield _rumpled(rng, x, (-d / 2, d / 2 - rng.uniform(0.1, 0.7)), top + 0.02, rng.uniform(0.05, top))
    for middle in np.linspace(-w / 2, w / 2, 5)[[1, 3]] if w > 1.2 else [0]:
        for _ in range(rng.integers(1, 3)):
            back, half = d / 2 - rng.uniform(0.05, 0.3), rng.uniform(0.22, 0.36)
            rise = min(h, top + rng.uniform(0.1, 0.45))
            yield block((middle - half, middle + half), (back - rng.uniform(0.2, 0.5), back), (top - 0.03, rise), 0.6)


def sofa(rng: Generator, w: float, d: float, h: float) -> Parts:
    soft, under = rng.choice([0, 0.2, 0.3, 0.5]), rng.choice([0.02, rng.uniform(0.05, 0.25)])
    seat, arm, back = rng.uniform(0.36, 0.5), rng.uniform(0.05, min(0.3, w / 5)), rng.uniform(0.12, 0.3)
    front = d / 2 - min(d, rng.uniform(0.85, 1.05))  # a deeper sofa is an L
    yield block((-w / 2, w / 2), (front, d / 2), (under, seat - 0.1), soft / 2)
    yield block((-w / 2, w / 2), (d / 2 - back, d / 2), (under, h - rng.uniform(0, 0.12)), soft)
    yield from _legs(rng, w, d, under + 0.03)
    arms = rng.uniform(seat + 0.08, max(h, seat + 0.1)) if rng.random() < 0.85 else seat - 0.1
    for side in (-1, 1):
        yield block((side * w / 2, side * (w / 2 - arm)), (front, d / 2), (under, arms), soft)
    edges = np.linspace(arm - w / 2, w / 2 - arm, max(1, round(w / rng.uniform(0.7, 1.1))) + 1)
    for x in pairwise(edges):
        yield block(x, (front, d / 2 - back), (seat - 0.17, seat), 0.3)
        yield block(x, (d / 2 - back - rng.uniform(0.05, 0.2), d / 2 - 0.08), (seat - 0.05, h), 0.5)
    if front + d / 2 > 0.25:
        side = rng.choice([-1, 1])
        yield block((side * w / 2, side * (w / 2 - 0.9)), (-d / 2, front + 0.1), (under, seat), soft)
        if rng.random() < 0.5:
            yield block((side * w / 2, side * (w / 2 - back)), (-d / 2, d / 2), (under, h), soft)
    for x in rng.uniform(0.25 - w / 2, w / 2 - 0.25, rng.poisson(w / 2)):
        yield block((x - 0.22, x + 0.22), (d / 2 - back - 0.35, d / 2 - back), (seat, min(h, seat + 0.4)), 0.7)


def chair(rng: Generator, w: float, d: float, h: float, swivels: bool = False) -> Parts:
    seat = min(h, rng.uniform(0.42, 0.52) if swivels or h < 0.97 or rng.random() < 0.5 else rng.uniform(0.6, 0.75))
    soft, half, thick = rng.choice([0, 0.3, 0.6]), w / 2 * (0.82 if swivels else 1), rng.uniform(0.02, 0.09)
    yield block((-half, half), (-d / 2, d / 2 - 0.05), (seat - thick, seat), soft)
    back = block((-half, half), (d / 2 - thick, d / 2), (seat + rng.uniform(0, 0.6) * (h - seat), h), soft)
    back[..., 1] -= (h - back[..., 2]) * rng.uniform(0, 0.2)
    yield back
    if swivels:
        yield post(0, 0, 0.03, (0.08, seat))
        yield post(0, d / 2 - 0.08, 0.03, (seat, (seat + h) / 2))
        for turn in rng.uniform(0, 2) + np.arange(5) * math.tau / 5:
            yield placed(block((0, w / 2), (-0.025, 0.025), (0.02, 0.1)), turn, 0)
    else:
        yield from _legs(rng, w, d, seat)
        yield from (post(side * (half - 0.03), d / 2 - 0.05, 0.018, (seat, h - 0.05)) for side in (-1, 1))
    if rng.random() < (0.7 if swivels else 0.2):
        for side in (-1, 1):
            yield block((side * w / 2, side * (w / 2 - 0.06)), (-d / 4, d / 3), (seat + 0.17, seat + 0.22))
            yield post(side * (w / 2 - 0.03), 0, 0.02, (seat, seat + 0.2))


def office_chair(rng: Generator, w: float, d: float, h: float) -> Parts:
    return chair(rng, w, d, h, swivels=True)


def table(rng: Generator, w: float, d: float, h: float, roundness: float = 0.0, drawers: bool = False) -> Parts:
    x, y, under = (-w / 2, w / 2), (-d / 2, d / 2), h - rng.choice([0.025, 0.04, 0.1, 0.14])
    yield block(x, y, (under, h), roundness or rng.choice([0, 0, 0, 0.3, 0.6]), 0.05)
    style = rng.random()
    if style < (0.5 if roundness else 0.15):
        for at in [0] if w < 1.4 else [-w / 4, w / 4]:
            yield post(at, 0, rng.uniform(0.03, 0.2) * min(1, d), (0, under))
            yield post(at, 0, d / 3.5, (0, 0.03))
    elif style < 0.35:
        yield from (block((side * w / 2, side * (w / 2 - 0.04)), y, (0, under)) for side in (-1, 1))
    else:
        yield from _legs(rng, w * (1 - 0.25 * roundness), d * (1 - 0.25 * roundness), under)
    if h < 0.62 and rng.random() < 0.45:
        yield block(np.multiply(x, 0.92), np.multiply(y, 0.92), (0.08, rng.choice([0.11, under])), roundness, 0.05)
    if drawers:
        for side in rng.choice([-1, 1], rng.integers(3), replace=False):
            yield block((side * w / 2, side * (w / 2 - min(0.42, w / 3))), y, (rng.uniform(0, 0.4), under))
        if rng.random() < 0.3:
            yield block(x, (d / 2 - 0.05, d / 2 - 0.03), (0.3, under))
    elif h > 0.62 and rng.random() < 0.08:
        yield _rumpled(rng, x, y, h - 0.01, rng.uniform(0.1, 0.55))


def round_table(rng: Generator, w: float, d: float, h: float) -> Parts:
    return table(rng, w, d, h, roundness=1.0)


def side_table(rng: Generator, w: float, d: float, h: float) -> Parts:
    return table(rng, w, d, h, roundness=float(rng.random() < 0.4))


def desk(rng: Generator, w: float, d: float, h: float) -> Parts:
    return table(rng, w, d, h, drawers=True)


def cabinet(rng: Generator, w: float, d: float, h: float, open_share: float = 0.12) -> Parts:
    """Bays and shelves, each shut, or open and part full."""
    under = rng.uniform(0.05, min(0.25, h / 3)) if h < 1.3 and rng.random() < 0.35 else 0
    yield from _legs(rng, w, d, under + 0.01)
    xs = np.linspace(-w / 2, w / 2, max(1, round(w / rng.uniform(0.4, 0.95))) + 1)
    zs = np.linspace(under, h - 0.025, max(1, round(h / rng.uniform(0.3, 0.5))) + 1)
    y, full = (-d / 2, d / 2), rng.uniform(0.2, 1)
    yield from (block((-w / 2, w / 2), y, (z, z + 0.025)) for z in zs)
    yield from (block((x - 0.01, x + 0.01), y, (under, h)) for x in xs)
    if rng.random() < 0.75:
        yield block((-w / 2, w / 2), (d / 2 - 0.01, d / 2), (under, h))
    opened = rng.random() < open_share
    shut_below = rng.choice([0, 0, rng.uniform(0, h)]) if opened else h
    for x0, x1 in pairwise(xs):
        for z0, z1 in pairwise(zs):
            if z0 < shut_below:
                yield block((x0, x1), (-d / 2 - 0.004, 0), (z0, z1 + 0.02))
            elif rng.random() < full:
                a, b = np.sort(rng.uniform(x0 - 0.3, x1 + 0.3, 2)).clip(x0, x1)
                yield block((a, b), (rng.uniform(-0.45, 0) * d, d / 2), (z0, z0 + rng.uniform(0.4, 0.9) * (z1 - z0)))


def bookcase(rng: Generator, w: float, d: float, h: float) -> Parts:
    return cabinet(rng, w, d, h, open_share=1.0)


def tv_stand(rng: Generator, w: float, d: float, h: float) -> Parts:
    return cabinet(rng, w, d, h, open_share=0.5)


def counter(rng: Generator, w: float, d: float, h: float) -> Parts:
    """Units under a worktop, with a basin sunk into it."""
    x, y = (-w / 2, w / 2), (-d / 2, d / 2)
    yield block(x, (0.08 - d / 2, d / 2), (0, 0.12))
    yield block(x, (0.03 - d / 2, d / 2), (0.1, h - 0.2))
    yield block(x, (0.03 - d / 2, 0.08 - d / 2), (0.1, h))
    half = min(rng.uniform(0.2, 0.4), w / 2 - 0.05) * (rng.random() < 0.7)
    at = rng.uniform(half - w / 2, w / 2 - half)
    yield block((-w / 2, at - half), y, (h - 0.2, h))
    yield block((at + half, w / 2), y, (h - 0.2, h))
    yield block(x, (d / 2 - 0.1, d / 2), (h - 0.2, h))


def screen(rng: Generator, w: float, d: float, h: float) -> Parts:
    foot = 0.12 * h * (d > 0.13)
    yield block((-w / 2, w / 2), (-0.025, 0.025), (foot, h))
    yield block((-w / 5, w / 5), (-d / 2, d / 2), (0, 0.02) if foot else (h / 3, h / 2))
    yield post(0, 0.03, 0.03, (0, h / 2))


def appliance(rng: Generator, w: float, d: float, h: float) -> Parts:
    yield block((-w / 2, w / 2), (0.04 - d / 2, d / 2), (0.02, h), rng.choice([0, 0.1]))
    yield post(rng.uniform(-0.45, 0.45) * w, 0.02 - d / 2, 0.015, (0.45 * h, 0.8 * h))


def bench(rng: Generator, w: float, d: float, h: float) -> Parts:
    under = rng.choice([0.02, h - 0.1])
    yield block((-w / 2, w / 2), (-d / 2, d / 2), (under, h), rng.choice([0, 0.3, 1.0 if w < 0.7 else 0.2]), 0.3)
    yield from _legs(rng, w * 0.9, d * 0.9, under + 0.03)


def floor_lamp(rng: Generator, w: float, d: float, h: float) -> Parts:
    yield post(0, 0, w / 3, (0, 0.03))
    yield post(0, 0, 0.015, (0, h - 0.1))
    yield block((-w / 2, w / 2), (-d / 2, d / 2), (h - rng.uniform(0.12, 0.45), h), 1.0, rng.choice([0.05, 0.8]))


def plant(rng: Generator, w: float, d: float, h: float) -> Parts:
    pot = min(h / 2, rng.uniform(0.2, 0.5))
    yield post(0, 0, min(w / 2, rng.uniform(0.1, 0.22)), (0, pot))
    yield post(0, 0, 0.015, (0, 0.7 * h))
    leaves = rng.normal(0, 0.2, (rng.integers(40, 200), 1, 3)).clip(-0.45, 0.45) * (w, d, h - pot)
    yield leaves + rng.normal(0, 0.06, (len(leaves), 3, 3)) + (0, 0, (h + pot) / 2)


class Piece(NamedTuple):
    draw: Callable[[Generator, float, float, float], Parts] | None  # None takes the catalogue's shape
    sizes: tuple[float, ...]  # the least and the greatest width, depth and height
    chance: float  # how often it turns up where no designer put it


PIECES = {
    "double bed": Piece(bed, (1.35, 2.2, 1.95, 2.3, 0.45, 1.4), 4),
    "single bed": Piece(bed, (0.85, 1.25, 1.9, 2.15, 0.45, 1.1), 1),
    "nightstand": Piece(cabinet, (0.3, 0.6, 0.3, 0.5, 0.4, 0.7), 0.7),
    "wardrobe": Piece(cabinet, (0.8, 3.0, 0.5, 0.7, 1.8, 2.45), 2.5),
    "dresser": Piece(cabinet, (0.6, 1.6, 0.4, 0.55, 0.7, 1.3), 2),
    "desk": Piece(desk, (0.7, 2.0, 0.45, 0.9, 0.7, 0.82), 5),
    "office chair": Piece(office_chair, (0.52, 0.72, 0.52, 0.72, 0.8, 1.3), 2),
    "chair": Piece(chair, (0.4, 0.62, 0.42, 0.62, 0.74, 1.1), 3),
    "bar stool": Piece(side_table, (0.3, 0.45, 0.3, 0.45, 0.6, 0.82), 0.8),
    "armchair": Piece(sofa, (0.62, 1.1, 0.65, 1.0, 0.66, 1.1), 4),
    "sofa": Piece(sofa, (1.4, 3.3, 0.75, 1.1, 0.66, 1.0), 4),
    "bench": Piece(bench, (0.4, 1.5, 0.35, 0.65, 0.35, 0.5), 1.5),
    "coffee table": Piece(side_table, (0.7, 1.4, 0.45, 0.85, 0.3, 0.52), 3),
    "side table": Piece(side_table, (0.35, 0.8, 0.35, 0.65, 0.4, 0.7), 2.5),
    "dining table": Piece(table, (0.7, 3.2, 0.55, 1.4, 0.68, 0.95), 4),
    "round table": Piece(round_table, (0.7, 1.3, 0.7, 1.3, 0.7, 0.8), 1),
    "tv stand": Piece(tv_stand, (0.9, 2.2, 0.33, 0.55, 0.3, 0.7), 2),
    "tv": Piece(screen, (0.65, 1.7, 0.05, 0.25, 0.45, 1.0), 2),
    "bookcase": Piece(bookcase, (0.4, 4.4, 0.2, 0.45, 0.75, 2.9), 5),
    "sideboard": Piece(cabinet, (0.8, 2.2, 0.3, 0.55, 0.55, 1.1), 2),
    "cupboard": Piece(cabinet, (0.35, 1.3, 0.3, 0.68, 0.55, 2.3), 3),
    "kitchen run": Piece(counter, (1.0, 4.0, 0.56, 0.68, 0.85, 0.96), 1.5),
    "kitchen island": Piece(counter, (1.0, 2.4, 0.7, 1.1, 0.86, 1.0), 0.3),
    "wall cabinet": Piece(cabinet, (0.4, 1.8, 0.18, 0.4, 0.25, 0.9), 1.5),
    "refrigerator": Piece(appliance, (0.55, 0.92, 0.58, 0.8, 1.3, 2.0), 1),
    "cooker": Piece(None, (0.5, 0.9, 0.6, 0.68, 0.85, 0.92), 0.1),
    "washing machine": Piece(None, (0.58, 0.68, 0.55, 0.68, 0.82, 0.95), 0.2),
    "toilet": Piece(None, (0.36, 0.45, 0.5, 0.75, 0.7, 0.85), 0),
    "urinal": Piece(None, (0.3, 0.4, 0.27, 0.36, 0.55, 0.75), 0),
    "washbasin": Piece(None, (0.4, 0.7, 0.3, 0.5, 0.85, 1.0), 0),
    "vanity": Piece(counter, (0.6, 1.5, 0.42, 0.58, 0.8, 0.92), 0),
    "bathtub": Piece(None, (1.4, 1.8, 0.7, 0.8, 0.5, 0.68), 0),
    "shower": Piece(None, (0.8, 1.2, 0.8, 1.0, 1.9, 2.1), 0),
    "plant": Piece(plant, (0.35, 0.9, 0.35, 0.9, 0.6, 1.9), 1.2),
    "floor lamp": Piece(floor_lamp, (0.25, 0.5, 0.25, 0.5, 1.3, 1.85), 0.7),
}


def random_size(rng: Generator, category: str) -> np.ndarray:
    low, high = np.reshape(PIECES[category].sizes, (3, 2)).T
    size = low + (high - low) * rng.beta((1.1, 1.2, 1.2), (1.6, 1.4, 1.3))
    if category in ("tv", "round table", "plant", "floor lamp"):
        size[1:] = (size[1], 0.6 * size[0]) if category == "tv" else (size[0], size[2])
    if category == "sofa" and size[0] > 2 and rng.random() < 0.3:
        size[1] = rng.uniform(1.4, 2.6)
    return size
