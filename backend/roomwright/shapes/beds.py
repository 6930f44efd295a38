"""Beds, with the head at the back."""

from .outlines import rect
from .parts import bays, legs
from .sketch import Sketch


def double_bed(s: Sketch, w: float, d: float, h: float) -> None:
    _bed(s, w, d, h, "blue", pillows=2)


def single_bed(s: Sketch, w: float, d: float, h: float) -> None:
    _bed(s, w, d, h, "ochre", pillows=1)


def _bed(s: Sketch, w: float, d: float, h: float, cover: str, pillows: int) -> None:
    top, fold = min(0.52, 0.62 * h), d - 0.62
    legs(s, "oak", w, d, 0.14, 0.07, 0.07)
    s.box("oak", 0, 0, w, d - 0.06, 0.14, 0.29, plan=True)
    s.face("oak", rect(0, 0.14, w, h, 0.05), d - 0.06, d)
    s.area("oak", rect(0, d - 0.06, w, d))
    s.cushion("linen", rect(0.035, 0.035, w - 0.035, d - 0.06, 0.06), 0.29, top, plan=True)
    s.cushion(cover, rect(0.015, 0.015, w - 0.015, fold - 0.1, 0.06), 0.3, top + 0.035, plan=True)
    s.cushion("linen", rect(0.005, fold - 0.24, w - 0.005, fold, 0.04), 0.31, top + 0.055, plan=True)
    for a, b in bays(0.08, w - 0.08, (w - 0.16) / pillows):
        s.cushion("linen", rect(a + 0.04, d - 0.52, b - 0.04, d - 0.12, 0.09), top, top + 0.11, plan=True)
