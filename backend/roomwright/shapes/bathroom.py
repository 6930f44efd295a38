"""Sanitary ware and what goes with it."""

import numpy as np

from .outlines import bowed, disc, fitted, oval, rect, shrunk
from .parts import FRONT, bays, cross, drain, drawers, legs, plinth, tap
from .sketch import Sketch


def toilet(s: Sketch, w: float, d: float, h: float) -> None:
    seat, tank = 0.52 * h, 0.73 * d
    pan = bowed(0.01, 0, w - 0.01, tank)
    foot = fitted(pan, 0.22 * w, 0.2 * d, 0.78 * w, tank)
    outside = [(foot, 0), (foot, 0.35 * seat), (pan, seat - 0.06), (pan, seat)]
    s.bowl("ceramic", outside, oval(0.18 * w, 0.08 * d, 0.82 * w, 0.62 * d), 0.65 * seat)
    s.prism("mirror", oval(0.3 * w, 0.2 * d, 0.7 * w, 0.5 * d), 0.65 * seat, 0.67 * seat)
    s.box("ceramic", 0.22 * w, tank, 0.78 * w, d - 0.01, 0, seat)
    s.prism("ceramic", rect(0.01, tank + 0.005, w - 0.01, d, 0.03), seat, h - 0.035)
    s.prism("ceramic", rect(0, tank - 0.005, w, d, 0.03), h - 0.035, h - 0.005, plan=True)
    s.prism("steel", disc(w / 2, (tank + d) / 2, 0.025, 8), h - 0.005, h, plan=True)


def urinal(s: Sketch, w: float, d: float, h: float) -> None:
    lip = bowed(0, 0, w, d)
    outside = [(fitted(lip, 0.35 * w, 0.65 * d, 0.65 * w, d), 0), (lip, 0.3 * h), (lip, 0.36 * h)]
    s.bowl("ceramic", outside, oval(0.04, 0.035, w - 0.04, d - 0.07), 0.28 * h)
    s.face("ceramic", rect(0, 0.2 * h, w, 0.88 * h, 0.1), d - 0.06, d)
    for x in (0, w - 0.025):
        s.profile("ceramic", [(d / 2, 0.36 * h), (d - 0.06, 0.36 * h), (d - 0.06, 0.74 * h)], x, x + 0.025)
    s.prism("steel", disc(w / 2, d - 0.03, 0.018, 8), 0.88 * h, h, plan=True)
    drain(s, w / 2, d / 2, 0.28 * h)


def washbasin(s: Sketch, w: float, d: float, h: float) -> None:
    rim = 0.85 * h
    edge, neck = bowed(0, 0, w, d), bowed(0.36 * w, 0.45 * d, 0.64 * w, d)
    belly = fitted(edge, 0.12 * w, 0.12 * d, 0.88 * w, d)
    outside = [(neck, 0), (neck, rim - 0.19), (belly, rim - 0.13), (edge, rim - 0.04), (edge, rim)]
    s.bowl("ceramic", outside, oval(0.09 * w, 0.08 * d, 0.91 * w, 0.76 * d), rim - 0.1)
    drain(s, w / 2, 0.42 * d, rim - 0.1)
    tap(s, w / 2, 0.87 * d, rim, h, reach=0.28 * d)


def vanity(s: Sketch, w: float, d: float, h: float) -> None:
    rim = 0.85 * h
    plinth(s, w, d, 0.12)
    s.box("oak", 0, FRONT, w, d, 0.12, rim - 0.12)
    for a, b in bays(0, w, 0.7):
        drawers(s, "oak", a, b, 0.12, rim - 0.12, tall=0.3)
        x, reach, top = (a + b) / 2, min(0.26, 0.4 * (b - a)), rect(a, 0, b, d, 0.005)
        s.bowl("ceramic", [(top, rim - 0.12), (top, rim)], oval(x - reach, 0.05, x + reach, d - 0.12), rim - 0.1)
        drain(s, x, d / 2 - 0.035, rim - 0.1)
        tap(s, x, d - 0.06, rim, h, reach=0.13)


def utility_sink(s: Sketch, w: float, d: float, h: float) -> None:
    rim = 0.8 * h
    tub = rect(0, 0, w, d, 0.03)
    legs(s, "steel", w, d, rim - 0.3, 0.06)
    s.box("steel", 0.06, 0.06, w - 0.06, d - 0.06, 0.15, 0.165)
    s.bowl(
        "enamel", [(shrunk(tub, 0.03), rim - 0.3), (tub, rim)], rect(0.04, 0.04, w - 0.04, d - 0.1, 0.05), rim - 0.27
    )
    drain(s, w / 2, d / 2 - 0.03, rim - 0.27)
    tap(s, w / 2, d - 0.05, rim, h, reach=0.18)


def bathtub(s: Sketch, w: float, d: float, h: float) -> None:
    rim = 0.8 * h
    edge = rect(0, 0, w, d, 0.02)
    panel = shrunk(edge, 0.012)
    outside = [(panel, 0), (panel, rim - 0.04), (edge, rim - 0.04), (edge, rim)]
    s.bowl("ceramic", outside, rect(0.08, 0.07, w - 0.08, d - 0.09, 0.24), 0.14)
    drain(s, 0.22 * w, d / 2, 0.14)
    tap(s, 0.22 * w, d - 0.045, rim, h, reach=0.15)


def shower(s: Sketch, w: float, d: float, h: float) -> None:
    tray, basin = rect(0, 0, w, d, 0.01), rect(0.05, 0.05, w - 0.05, d - 0.05, 0.05)
    s.bowl("ceramic", [(tray, 0), (tray, 0.06)], basin, 0.03)
    cross(s, 0.065, 0.065, w - 0.065, d - 0.065)
    drain(s, w / 2, d / 2, 0.03)
    s.box("glass", 0.025, 0.02, w - 0.025, 0.028, 0.06, h - 0.05)
    s.box("steel", 0.55 * w, 0, 0.55 * w + 0.015, 0.02, 0.45 * h, 0.6 * h)
    for x in (0.005, w - 0.025):
        s.box("steel", x, 0.015, x + 0.02, 0.035, 0.06, h - 0.05)
        s.box("glass", x + 0.006, 0.035, x + 0.014, d - 0.01, 0.06, h - 0.05)
    s.prism("steel", disc(w / 2, d - 0.03, 0.012, 8), h / 2, h)
    s.box("steel", w / 2 - 0.12, d - 0.06, w / 2 + 0.12, d, h / 2 - 0.04, h / 2)
    s.box("steel", w / 2 - 0.01, d - 0.28, w / 2 + 0.01, d - 0.03, h - 0.02, h)
    s.prism("steel", disc(w / 2, d - 0.28, 0.1), h - 0.04, h - 0.02)


def toilet_cubicle(s: Sketch, w: float, d: float, h: float) -> None:
    leaf = min(0.65, w - 0.16) if w < 1.3 else 0.9
    hinge, latch = (w - leaf) / 2, (w + leaf) / 2
    for x in (0, w - 0.02):
        s.box("sage", x, 0.04, x + 0.02, d, 0.15, h - 0.03, plan=True)
    for a, b in ((0, hinge), (latch, w)):
        s.box("sage", a, 0.02, b, 0.04, 0.15, h - 0.03, plan=True)
        s.prism("steel", disc((a + b) / 2, 0.03, 0.012, 8), 0, 0.15)
    s.box("white", hinge + 0.005, 0.02, latch - 0.005, 0.04, 0.15, h - 0.06)
    s.face("steel", disc(latch - 0.06, h / 2, 0.025, 8), 0, 0.02)
    s.box("steel", 0, 0.015, w, 0.045, h - 0.03, h)
    turns = np.linspace(0, np.pi / 2, 9)
    s.line([(hinge, 0.04), *(leaf * np.column_stack([np.cos(turns), np.sin(turns)]) + (hinge, 0.04))[::-1]])


def mirror(s: Sketch, w: float, d: float, h: float) -> None:
    frame = rect(0, 0, w, h, 0.06)
    s.face("black", frame, 0.2 * d, d)
    s.face("mirror", shrunk(frame, 0.015), 0, 0.2 * d)
    s.area("mirror", rect(0, 0, w, d))


def towel_rail(s: Sketch, w: float, d: float, h: float) -> None:
    y = 0.4 * d
    for x in (0.016, w - 0.016):
        s.prism("steel", disc(x, y, 0.015, 8), 0, h)
        for z in (0.1 * h, 0.9 * h):
            s.box("steel", x - 0.008, y, x + 0.008, d, z - 0.008, z + 0.008)
        s.line([(x, y), (x, d)])
    for a, b in bays(0, h, 0.13):
        s.rod("steel", (0.016, y, (a + b) / 2), (w - 0.016, y, (a + b) / 2), 0.009)
    s.area("steel", rect(0, y - 0.015, w, y + 0.015))
    s.box("blue", 0.2 * w, y - 0.022, 0.7 * w, y + 0.022, 0.35 * h, 0.8 * h, plan=True)
