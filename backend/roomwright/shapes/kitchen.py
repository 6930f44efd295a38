"""The units of a kitchen run. The worktop is a piece of its own, and lies over them all."""

from .outlines import rect, scaled, shrunk
from .parts import FRONT, bays, carcass, doors, drain, drawers, plinth, tap
from .sketch import Sketch
from .solids import pierced

WORKTOP = 0.04  # thickness


def base_cabinet(s: Sketch, w: float, d: float, h: float) -> None:
    plinth(s, w, d)
    carcass(s, "sage", w, d, 0.1, h)
    doors(s, "sage", 0, w, 0.1, h - 0.16, grip=h - 0.28)
    drawers(s, "sage", 0, w, h - 0.16, h)


def filler(s: Sketch, w: float, d: float, h: float) -> None:
    plinth(s, w, d)
    s.box("sage", 0, FRONT / 2, w, d, 0.1, h)
    s.area("sage", rect(0, 0, w, d))


def worktop(s: Sketch, w: float, d: float, h: float) -> None:
    s.solids.append(pierced("stone", (0, 0, w, d), s.cutouts, 0, h))
    s.area("stone", rect(0, 0, w, d))
    for hole in s.cutouts:
        s.line(rect(*hole).clip(0, (w, d)), closed=True)


def wall_cabinet(s: Sketch, w: float, d: float, h: float) -> None:
    s.box("white", 0, FRONT, w, d, 0, h)
    doors(s, "white", 0, w, 0, h, grip=0.12)
    s.line(rect(0, 0, w, d), closed=True, dashed=True)


def kitchen_island(s: Sketch, w: float, d: float, h: float) -> None:
    back = max(0.66 * d, d - 0.3)  # the top overhangs behind, for stools
    s.box("black", 0.04, 2 * FRONT, w - 0.04, back - 0.03, 0, 0.1)
    s.box("sage", 0.02, FRONT, w - 0.02, back, 0.1, h - WORKTOP)
    for a, b in bays(0.02, w - 0.02, 0.65):
        drawers(s, "sage", a, b, 0.1, h - WORKTOP, tall=0.26)
    s.box("stone", 0, 0, w, d, h - WORKTOP, h, plan=True)
    s.line(rect(0.02, FRONT, w - 0.02, back), closed=True, dashed=True)


def kitchen_sink(s: Sketch, w: float, d: float, h: float) -> None:
    rim = min(0.9, h - 0.08)
    top, floor = rim - WORKTOP, rim - 0.2
    hole = (0.1, d / 2 - min(0.2, d / 3), w - 0.1, d / 2 + min(0.2, d / 3))
    plinth(s, w, d)
    s.box("sage", 0, FRONT, w, d, 0.1, floor)
    s.solids.append(pierced("sage", (0, FRONT, w, d), [hole], floor, top))
    doors(s, "sage", 0, w, 0.1, top, grip=top - 0.14)
    s.line(rect(0, 0, w, d), closed=True, dashed=True)
    _steel_bowl(s, *hole, floor, rim)
    tap(s, w / 2, hole[3] + 0.04, top, h, reach=0.2)


def inset_sink(s: Sketch, w: float, d: float, h: float) -> None:
    rim = min(0.2, h / 2)
    _steel_bowl(s, 0.02, 0.02, w - 0.02, d - 0.06, 0, rim)
    s.box("steel", 0, d - 0.06, w, d, rim, rim + 0.004)
    tap(s, w / 2, d - 0.025, rim, h, reach=0.45 * d)


def _steel_bowl(s: Sketch, x0: float, y0: float, x1: float, y1: float, floor: float, rim: float) -> None:
    """A bowl that hangs in the given hole, with a flange that covers its edge."""
    body, flange = rect(x0, y0, x1, y1, 0.05), rect(x0 - 0.02, y0 - 0.02, x1 + 0.02, y1 + 0.02, 0.03)
    outside = [(scaled(body, 0.85), floor), (body, rim), (flange, rim), (flange, rim + 0.004)]
    s.bowl("steel", outside, shrunk(body, 0.012), floor + 0.01)
    drain(s, (x0 + x1) / 2, (y0 + y1) / 2, floor + 0.01)


def cooker_hood(s: Sketch, w: float, d: float, h: float) -> None:
    canopy, flue = rect(0, 0, w, d), rect(0.3 * w, 0.5 * d, 0.7 * w, d)
    s.stack("steel", (canopy, 0), (canopy, 0.05), (flue, 0.4 * h), (flue, h))
    s.line(canopy, closed=True, dashed=True)
