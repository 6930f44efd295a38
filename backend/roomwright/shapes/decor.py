"""Rugs, lamps, plants and boards."""

import numpy as np

from .outlines import disc, oval, rect, scaled
from .parts import cross
from .sketch import Sketch
from .solids import loft


def rug(s: Sketch, w: float, d: float, h: float) -> None:
    s.prism("wool", rect(0, 0, w, d, 0.03), 0, 0.7 * h, plan=True)
    s.box("linen", 0.12, 0.12, w - 0.12, d - 0.12, 0.7 * h, h, plan=True)


def floor_lamp(s: Sketch, w: float, d: float, h: float) -> None:
    shade = oval(0, 0, w, d)
    s.prism("black", scaled(shade, 0.7), 0, 0.025)
    s.prism("black", disc(w / 2, d / 2, 0.012, 8), 0.025, 0.8 * h)
    s.stack("linen", (shade, 0.8 * h), (scaled(shade, 0.65), h), plan=True)
    s.line(scaled(shade, 0.65), closed=True)
    cross(s, 0.27 * w, 0.27 * d, 0.73 * w, 0.73 * d)


def plant(s: Sketch, w: float, d: float, h: float) -> None:
    pot, middle = scaled(oval(0, 0, w, d), 0.6), np.array([w / 2, d / 2, 0])
    s.stack("terracotta", (scaled(pot, 0.72), 0), (pot, 0.27 * h), plan=True)
    s.prism("walnut", disc(w / 2, d / 2, 0.012, 8), 0.27 * h, 0.8 * h)
    for i in range(13):
        turn, rise = 2.4 * i, i / 12  # the golden angle, so that no leaf hides another
        out = np.array([np.cos(turn) * w, np.sin(turn) * d, 0]) * (0.49 - 0.2 * rise**2)
        side = np.array([-np.sin(turn) * w, np.cos(turn) * d, 0]) * 0.13
        stalk, up = middle + np.array([0, 0, h * (0.34 + 0.42 * rise)]), np.array([0, 0, 0.23 * h])
        steps = ((0, 0), (0.35, -0.9), (0.7, -0.8), (1, 0), (0.7, 0.8), (0.35, 0.9))
        blade = np.array([stalk + along * (out + up) + across * side for along, across in steps])
        s.solids.append(loft("leaf", [blade, blade + np.array([0, 0, 0.01 * h])]))
        s.area("leaf", blade[:, :2])


def whiteboard(s: Sketch, w: float, d: float, h: float) -> None:
    s.box("steel", 0.2 * w, 0, 0.8 * w, 0.7 * d, 0, 0.015, plan=True)
    s.box("steel", 0, 0.7 * d, w, d, 0, h, plan=True)
    s.box("ceramic", 0.025, 0.62 * d, w - 0.025, 0.7 * d, 0.025, h - 0.025)
    for i, colour in enumerate(("ochre", "blue", "terracotta")):
        s.box(colour, 0.1 + 0.13 * i, 0.58 * d, 0.2 + 0.13 * i, 0.62 * d, h - 0.22, h - 0.12)
