"""Chairs and sofas."""

import numpy as np

from .outlines import disc, oval, rect
from .parts import bays, legs
from .sketch import Sketch


def chair(s: Sketch, w: float, d: float, h: float) -> None:
    seat = s.level = 0.53 * h
    for x in (0.02, w - 0.05):
        s.box("oak", x, 0.03, x + 0.03, 0.06, 0, seat - 0.05)
        s.box("oak", x, d - 0.09, x + 0.03, d - 0.06, 0, seat)
        s.profile("oak", [(d - 0.09, seat), (d - 0.06, seat), (d, h), (d - 0.025, h)], x, x + 0.03)
    s.box("oak", 0.01, 0.02, w - 0.01, d - 0.07, seat - 0.06, seat - 0.02)
    s.prism("wool", rect(0, 0, w, d - 0.09, 0.06), seat - 0.02, seat + 0.01, plan=True)
    s.profile("oak", [(d - 0.07, h - 0.17), (d - 0.05, h - 0.17), (d - 0.02, h), (d - 0.04, h)], 0, w)
    s.area("oak", rect(0, d - 0.07, w, d, 0.02))


def office_chair(s: Sketch, w: float, d: float, h: float) -> None:
    seat = s.level = 0.48 * h
    x, y = w / 2, d / 2
    for turn in np.arange(5) * 0.4 * np.pi:
        foot = x + (x - 0.04) * np.sin(turn), y + (y - 0.04) * np.cos(turn)
        s.rod("black", (x, y, 0.12), (*foot, 0.065), 0.018)
        s.prism("black", disc(*foot, 0.025, 8), 0, 0.055)
    s.prism("steel", disc(x, y, 0.028, 8), 0.1, seat - 0.07)
    s.cushion("blue", rect(0.06, 0.02, w - 0.06, d - 0.1, 0.1), seat - 0.07, seat, plan=True)
    s.box("black", x - 0.03, d - 0.11, x + 0.03, d - 0.02, seat - 0.08, seat - 0.05)
    s.box("black", x - 0.03, d - 0.04, x + 0.03, d - 0.01, seat - 0.08, 0.8 * h)
    s.face("blue", rect(0.08, seat + 0.08, w - 0.08, h, 0.1), d - 0.09, d - 0.04)
    s.area("blue", rect(0.08, d - 0.1, w - 0.08, d - 0.02, 0.04))
    for a in (0.01, w - 0.06):
        s.box("black", a + 0.01, y, a + 0.04, y + 0.04, seat - 0.06, seat + 0.17)
        s.box("black", a, 0.3 * d, a + 0.05, 0.72 * d, seat + 0.17, seat + 0.195, plan=True)


def bar_stool(s: Sketch, w: float, d: float, h: float) -> None:
    s.prism("black", oval(0.01, 0.01, w - 0.01, d - 0.01), 0, 0.02)
    s.prism("steel", disc(w / 2, d / 2, 0.025, 8), 0.02, h - 0.06)
    s.box("steel", w / 2 - 0.01, 0.06, w / 2 + 0.01, d / 2, 0.35 * h, 0.35 * h + 0.02)
    s.box("steel", 0.2 * w, 0.04, 0.8 * w, 0.06, 0.35 * h, 0.35 * h + 0.02)
    s.cushion("walnut", oval(0, 0, w, d), h - 0.06, h, plan=True)
    s.line(oval(0.04, 0.04, w - 0.04, d - 0.04), closed=True)


def armchair(s: Sketch, w: float, d: float, h: float) -> None:
    _upholstered(s, w, d, h, "ochre", arm=0.12)


def sofa(s: Sketch, w: float, d: float, h: float) -> None:
    _upholstered(s, w, d, h, "blue", arm=0.17)


def _upholstered(s: Sketch, w: float, d: float, h: float, fabric: str, arm: float) -> None:
    seat = 0.52 * h
    legs(s, "walnut", w, d, 0.12, 0.08, 0.05)
    s.box(fabric, arm / 2, 0.03, w - arm / 2, d - 0.02, 0.12, seat - 0.14)
    s.cushion(fabric, rect(0.02, d - 0.15, w - 0.02, d, 0.04), 0.12, 0.88 * h, plan=True)
    for a, b in bays(arm, w - arm, 0.68):
        s.cushion(fabric, rect(a, 0, b, d - 0.15, 0.05), seat - 0.14, seat, plan=True)
        s.cushion(fabric, rect(a + 0.005, d - 0.3, b - 0.005, d - 0.13, 0.06), seat - 0.02, h, plan=True)
    for a in (0, w - arm):
        s.cushion(fabric, rect(a, 0.02, a + arm, d - 0.01, 0.05), 0.12, 0.72 * h, plan=True)


def bench(s: Sketch, w: float, d: float, h: float) -> None:
    legs(s, "black", w, d, h - 0.03, 0.05)
    s.box("oak", 0.05, 0.05, w - 0.05, d - 0.05, 0.3 * h, 0.3 * h + 0.02)
    for x in (0.03, w - 0.07):
        s.box("black", x, 0.01, x + 0.04, d - 0.01, h - 0.06, h - 0.03)
    for a, b in bays(-0.005, d + 0.005, 0.12):
        s.box("oak", 0, a + 0.005, w, b - 0.005, h - 0.03, h, plan=True)
