"""Parts that many pieces have."""

from itertools import pairwise

import numpy as np

from .outlines import disc, rect, scaled
from .sketch import Sketch

FRONT = 0.04  # a carcass begins this far back, behind its doors and their handles
GAP = 0.003


def bays(start: float, end: float, about: float) -> list[tuple[float, float]]:
    """Equal divisions, each about so long.

    >>> bays(0, 3, 1.4)
    [(0.0, 1.5), (1.5, 3.0)]
    """
    return list(pairwise(np.linspace(start, end, max(1, round((end - start) / about)) + 1).tolist()))


def legs(s: Sketch, material: str, w: float, d: float, top: float, inset: float, thick: float = 0.04) -> None:
    """Four tapered legs."""
    for x, y in rect(inset, inset, w - inset, d - inset):
        head = rect(x - thick / 2, y - thick / 2, x + thick / 2, y + thick / 2)
        s.stack(material, (scaled(head, 0.65), 0), (head, top))


def doors(s: Sketch, material: str, x0: float, x1: float, z0: float, z1: float, grip: float) -> None:
    """A row of doors whose handles meet in pairs, at the height `grip`."""
    for i, (a, b) in enumerate(bays(x0, x1, 0.48)):
        s.box(material, a + GAP, FRONT / 2, b - GAP, FRONT, z0 + GAP, z1 - GAP)
        x, reach = a + 0.04 if i % 2 else b - 0.052, 0.05 + 0.03 * (z1 - z0)
        s.box("black", x, 0, x + 0.012, FRONT / 2, grip - reach, grip + reach)


def drawers(s: Sketch, material: str, x0: float, x1: float, z0: float, z1: float, tall: float = 0.22) -> None:
    """A stack of drawers, each about so tall."""
    for a, b in bays(z0, z1, tall):
        s.box(material, x0 + GAP, FRONT / 2, x1 - GAP, FRONT, a + GAP, b - GAP)
        x, z, reach = (x0 + x1) / 2, 0.35 * a + 0.65 * b, min(0.09, (x1 - x0) / 5)
        s.box("black", x - reach, 0, x + reach, FRONT / 2, z - 0.006, z + 0.006)


def carcass(s: Sketch, material: str, w: float, d: float, z0: float, z1: float) -> None:
    """A cabinet's body, with the line of its fronts in plan."""
    s.box(material, 0, FRONT, w, d, z0, z1)
    s.area(material, rect(0, 0, w, d))
    s.line([(0, FRONT), (w, FRONT)])


def plinth(s: Sketch, w: float, d: float, top: float = 0.1) -> None:
    s.box("black", 0, 2 * FRONT, w, d, 0, top)


def cross(s: Sketch, x0: float, y0: float, x1: float, y1: float, dashed: bool = False) -> None:
    s.line([(x0, y0), (x1, y1)], dashed=dashed)
    s.line([(x0, y1), (x1, y0)], dashed=dashed)


def tap(s: Sketch, x: float, y: float, z0: float, z1: float, reach: float) -> None:
    """A mixer whose spout points to the front."""
    s.prism("steel", disc(x, y, 0.018, 8), z0, z1)
    s.box("steel", x - 0.012, y - reach, x + 0.012, y, z1 - 0.025, z1 - 0.005)
    s.box("steel", x, y - 0.007, x + 0.06, y + 0.007, z0 + 0.03, z0 + 0.044)
    s.area("steel", rect(x - 0.015, y - reach, x + 0.015, y + 0.018))


def drain(s: Sketch, x: float, y: float, z: float) -> None:
    s.prism("steel", disc(x, y, 0.025, 8), z, z + 0.003, plan=True)


def books(s: Sketch, x0: float, x1: float, y0: float, y1: float, z: float, tall: float, turn: int) -> None:
    """A few blocks of books; `turn` varies them from shelf to shelf."""
    covers = ("blue", "linen", "terracotta", "ochre", "sage")
    step = (x1 - x0) / 7
    start = x0 + step * (0, 4, 1, 3)[turn % 4]
    for i in range(3):
        x, top = start + i * step, z + tall * (0.8, 0.62, 0.72)[(turn + i) % 3]
        s.box(covers[(2 * turn + i) % 5], x + GAP, y0, x + step - GAP, y1, z, top)
