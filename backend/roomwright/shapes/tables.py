"""Tables and desks. One sits at a desk's front."""

from .outlines import disc, oval, rect, scaled
from .parts import FRONT, bays, drawers, legs
from .sketch import Sketch


def dining_table(s: Sketch, w: float, d: float, h: float) -> None:
    legs(s, "oak", w, d, h - 0.035, 0.07, 0.065)
    s.box("oak", 0.06, 0.06, w - 0.06, d - 0.06, h - 0.09, h - 0.035)
    s.prism("oak", rect(0, 0, w, d, 0.03), h - 0.035, h, plan=True)


def round_table(s: Sketch, w: float, d: float, h: float) -> None:
    _pedestal(s, w, d, h, "oak", foot=0.5)


def side_table(s: Sketch, w: float, d: float, h: float) -> None:
    _pedestal(s, w, d, h, "walnut", foot=0.7)


def _pedestal(s: Sketch, w: float, d: float, h: float, material: str, foot: float) -> None:
    ring = oval(0, 0, w, d)
    s.stack("black", (scaled(ring, foot), 0), (scaled(ring, 0.1), 0.06), (scaled(ring, 0.1), h - 0.03))
    s.prism(material, oval(0, 0, w, d, 32), h - 0.03, h, plan=True)


def coffee_table(s: Sketch, w: float, d: float, h: float) -> None:
    legs(s, "walnut", w, d, h - 0.03, 0.09)
    s.box("walnut", 0.09, 0.09, w - 0.09, d - 0.09, 0.35 * h, 0.35 * h + 0.018)
    s.prism("walnut", rect(0, 0, w, d, 0.12), h - 0.03, h, plan=True)


def meeting_table(s: Sketch, w: float, d: float, h: float) -> None:
    spans = bays(0.25 * min(w, 2), w - 0.25 * min(w, 2), 1.8)
    for x in (spans[0][0], *(end for _, end in spans)):
        s.box("black", x - 0.04, 0.2 * d, x + 0.04, 0.8 * d, 0, 0.03)
        s.box("black", x - 0.025, 0.4 * d, x + 0.025, 0.6 * d, 0.03, h - 0.04)
    s.prism("oak", rect(0, 0, w, d, 0.15), h - 0.04, h - 0.002, plan=True)
    s.box("steel", w / 2 - 0.18, d / 2 - 0.05, w / 2 + 0.18, d / 2 + 0.05, h - 0.002, h, plan=True)


def desk(s: Sketch, w: float, d: float, h: float) -> None:
    for x in (0.05, w - 0.11):
        s.box("black", x, 0.04, x + 0.06, d - 0.04, 0, 0.03)
        s.box("black", x, d / 2 - 0.04, x + 0.06, d / 2 + 0.04, 0.03, h - 0.03)
    s.box("white", 0.11, d - 0.1, w - 0.11, d - 0.085, 0.5 * h, h - 0.03)
    _writing_top(s, w, d, h, "white")
    s.prism("black", disc(w - 0.15, d - 0.1, 0.035, 8), h - 0.003, h, plan=True)


def writing_desk(s: Sketch, w: float, d: float, h: float) -> None:
    legs(s, "oak", w, d, h - 0.03, 0.06, 0.045)
    s.box("oak", 0.05, FRONT, w - 0.05, d - 0.05, h - 0.11, h - 0.03)
    for a, b in bays(0.09, w - 0.09, 0.5):
        drawers(s, "white", a, b, h - 0.11, h - 0.03)
    _writing_top(s, w, d, h, "oak")


def _writing_top(s: Sketch, w: float, d: float, h: float, material: str) -> None:
    s.box(material, 0, 0, w, d, h - 0.03, h - 0.003, plan=True)
    s.prism("sage", rect(w / 2 - 0.28, 0.04, w / 2 + 0.28, 0.58 * d, 0.02), h - 0.003, h, plan=True)


def school_desk(s: Sketch, w: float, d: float, h: float) -> None:
    legs(s, "steel", w, d, h - 0.025, 0.04, 0.035)
    s.box("steel", 0.04, 0.3 * d, w - 0.04, d - 0.04, h - 0.14, h - 0.125)
    s.box("steel", 0.04, d - 0.05, w - 0.04, d - 0.04, h - 0.125, h - 0.025)
    s.prism("oak", rect(0, 0, w, d, 0.03), h - 0.025, h, plan=True)
    s.line([(0.1, d - 0.07), (w - 0.1, d - 0.07)])
