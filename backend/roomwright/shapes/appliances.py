"""Things with a plug."""

from .kitchen import WORKTOP
from .outlines import disc, rect
from .parts import FRONT, GAP, carcass, cross, plinth
from .sketch import Sketch


def cooker(s: Sketch, w: float, d: float, h: float) -> None:
    top = h - 0.01 - WORKTOP
    plinth(s, w, d)
    s.box("steel", 0, 0.025, w, d, 0.1, top)
    s.box("screen", 0.04, 0.018, w - 0.04, 0.025, 0.24, top - 0.15)
    s.box("steel", 0.07, 0, w - 0.07, 0.018, top - 0.21, top - 0.19)
    for i in range(4):
        s.face("black", disc(w * (i + 1) / 5, top - 0.07, 0.02, 8), 0.005, 0.025)
    s.line(rect(0, 0, w, d), closed=True)
    s.box("screen", 0.02, 0.04, w - 0.02, d - 0.04, top, h - 0.002)
    s.area("steel", rect(0.02, 0.04, w - 0.02, d - 0.04))
    for i, (x, y) in enumerate(rect(0.28 * w, 0.3 * d, 0.72 * w, 0.7 * d)):
        radius = min(w, d) * (0.16 if i % 2 else 0.12)
        s.prism("steel", disc(x, y, radius), h - 0.002, h, plan=True)
        s.line(disc(x, y, radius / 2), closed=True)


def refrigerator(s: Sketch, w: float, d: float, h: float) -> None:
    s.level = h + 0.1  # a low one shows through its worktop
    plinth(s, w, d, 0.06)
    s.box("steel", 0, 0.07, w, d, 0.06, h)
    for z0, z1, grip in [(0.06, 0.4 * h, 0.3 * h), (0.4 * h, h, 0.52 * h)] if h > 1.2 else [(0.06, h, 0.75 * h)]:
        s.prism("enamel", rect(0, 0.025, w, 0.068, 0.015), z0 + GAP, z1 - GAP)
        s.box("black", 0.05, 0, 0.07, 0.025, grip - 0.07 * h, grip + 0.07 * h)
    s.area("enamel", rect(0, 0, w, d))
    s.line([(0, 0.07), (w, 0.07)])
    x, y, reach = w / 2, d / 2 + 0.03, min(w, d) / 4
    cross(s, x - 0.87 * reach, y - reach / 2, x + 0.87 * reach, y + reach / 2)  # a snowflake
    s.line([(x, y - reach), (x, y + reach)])


def dishwasher(s: Sketch, w: float, d: float, h: float) -> None:
    s.level = h + 0.1  # it shows through its worktop
    plinth(s, w, d)
    s.box("enamel", 0, FRONT, w, d, 0.1, h)
    s.box("steel", GAP, FRONT / 2, w - GAP, FRONT, 0.1, h - 0.1)
    s.box("screen", GAP, FRONT / 2, w - GAP, FRONT, h - 0.095, h - GAP)
    s.box("black", 0.08, 0, w - 0.08, FRONT / 2, h - 0.17, h - 0.15)
    s.line(rect(0, 0, w, d), closed=True, dashed=True)
    cross(s, 0, 0, w, d, dashed=True)


def washing_machine(s: Sketch, w: float, d: float, h: float) -> None:
    _drum(s, w, d, h, "steel")
    s.line(disc(w / 2, (d + FRONT) / 2, min(w, d) / 6), closed=True)


def dryer(s: Sketch, w: float, d: float, h: float) -> None:
    _drum(s, w, d, h, "black")
    s.box("steel", 0.05, 0.025, w / 2, FRONT, 0.05, 0.12)
    x, y, reach = w / 2, (d + FRONT) / 2, min(w, d) / 6
    cross(s, x - reach, y - reach, x + reach, y + reach)


def _drum(s: Sketch, w: float, d: float, h: float, ring: str) -> None:
    s.level = h + 0.1
    radius = min(0.35 * w, 0.26 * h)
    carcass(s, "enamel", w, d, 0, h)
    s.face(ring, disc(w / 2, 0.47 * h, radius), 0.008, FRONT)
    s.face("screen", disc(w / 2, 0.47 * h, 0.76 * radius), 0, 0.008)
    s.face("steel", disc(w / 2, h - 0.07, 0.033, 8), 0.015, FRONT)
    s.box("screen", 0.64 * w, 0.034, w - 0.05, FRONT, h - 0.095, h - 0.045)
    s.box("steel", 0.04, 0.034, 0.34 * w, FRONT, h - 0.105, h - 0.035)
    s.line(disc(w / 2, (d + FRONT) / 2, min(w, d) / 3), closed=True)


def tv(s: Sketch, w: float, d: float, h: float) -> None:
    y = d / 2
    s.prism("black", rect(0.32 * w, 0, 0.68 * w, d, 0.04), 0, 0.012, plan=True)
    s.box("black", w / 2 - 0.04, y + 0.02, w / 2 + 0.04, y + 0.04, 0.012, h / 2)
    s.box("black", 0, y - 0.02, w, y + 0.02, 0.07, h, plan=True)
    s.box("screen", 0.015, y - 0.023, w - 0.015, y - 0.02, 0.09, h - 0.015)
