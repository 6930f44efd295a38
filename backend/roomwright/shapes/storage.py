"""Cupboards, chests and shelves."""

from .outlines import disc, rect
from .parts import FRONT, bays, books, carcass, cross, doors, drawers, legs, plinth
from .sketch import Sketch


def wardrobe(s: Sketch, w: float, d: float, h: float) -> None:
    plinth(s, w, d, 0.07)
    carcass(s, "oak", w, d, 0.07, h)
    doors(s, "white", 0.015, w - 0.015, 0.08, h - 0.015, grip=h / 2)
    y = (d + FRONT) / 2
    s.line([(0, y), (w, y)])
    for i, (a, b) in enumerate(bays(0.06, w - 0.06, 0.14)):
        x, lean = (a + b) / 2, 0.025 if i % 3 else -0.025
        s.line([(x - lean, y - 0.34 * d), (x + lean, y + 0.34 * d)])


def cupboard(s: Sketch, w: float, d: float, h: float) -> None:
    plinth(s, w, d, 0.07)
    carcass(s, "white", w, d, 0.07, h)
    doors(s, "white", 0, w, 0.07, h, grip=0.55 * h)
    cross(s, 0, FRONT, w, d)


def bathroom_cabinet(s: Sketch, w: float, d: float, h: float) -> None:
    _on_legs(s, "white", w, d, h)
    drawers(s, "oak", 0, w, 0.12, 0.42 * h, tall=0.3)
    doors(s, "oak", 0, w, 0.42 * h, h - 0.02, grip=0.62 * h)
    cross(s, 0, FRONT, w, d)


def nightstand(s: Sketch, w: float, d: float, h: float) -> None:
    _on_legs(s, "oak", w, d, h)
    drawers(s, "white", 0.015, w - 0.015, 0.13, h - 0.02, tall=0.17)
    s.line(disc(w / 2, (d + FRONT) / 2, min(w, d) / 4), closed=True)


def dresser(s: Sketch, w: float, d: float, h: float) -> None:
    _on_legs(s, "oak", w, d, h)
    for a, b in bays(0.015, w - 0.015, 0.65):
        drawers(s, "white", a, b, 0.13, h - 0.02)


def sideboard(s: Sketch, w: float, d: float, h: float) -> None:
    _on_legs(s, "walnut", w, d, h)
    doors(s, "oak", 0.015, 2 * w / 3, 0.13, h - 0.02, grip=0.65 * h)
    drawers(s, "oak", 2 * w / 3, w - 0.015, 0.13, h - 0.02)
    s.line([(2 * w / 3, FRONT), (2 * w / 3, d)])


def shoe_cabinet(s: Sketch, w: float, d: float, h: float) -> None:
    _on_legs(s, "oak", w, d, h)
    drawers(s, "sage", 0.015, w - 0.015, 0.13, h - 0.02, tall=0.4)


def _on_legs(s: Sketch, material: str, w: float, d: float, h: float) -> None:
    legs(s, material, w, d, 0.12, 0.065)
    carcass(s, material, w, d, 0.12, h - 0.02)
    s.box(material, 0, 0.01, w, d, h - 0.02, h)


def tv_stand(s: Sketch, w: float, d: float, h: float) -> None:
    legs(s, "black", w, d, 0.1, 0.07)
    s.box("walnut", 0, FRONT / 2, w, d, 0.1, 0.12)
    s.box("walnut", 0, 0, w, d, h - 0.025, h, plan=True)
    s.box("walnut", w / 3, FRONT, 2 * w / 3, d, h / 2 + 0.04, h / 2 + 0.055)
    for a, b in ((0, w / 3), (2 * w / 3, w)):
        s.box("walnut", a, FRONT, b, d, 0.12, h - 0.025)
        drawers(s, "oak", a, b, 0.12, h - 0.025, tall=0.3)


def filing_cabinet(s: Sketch, w: float, d: float, h: float) -> None:
    plinth(s, w, d, 0.05)
    carcass(s, "steel", w, d, 0.05, h)
    drawers(s, "enamel", 0.015, w - 0.015, 0.06, h - 0.02, tall=0.33)
    s.line([(0, FRONT), (w, d)])


def bookcase(s: Sketch, w: float, d: float, h: float) -> None:
    s.area("oak", rect(0, 0, w, d))
    s.box("oak", 0, d - 0.01, w, d, 0, h)
    s.box("oak", 0, 0, w, d - 0.01, h - 0.025, h)
    s.box("oak", 0, 0, 0.025, d - 0.01, 0, h - 0.025, plan=True)
    shelves = bays(0.05, h - 0.025, 0.36)
    for z, _ in shelves:
        s.box("oak", 0.025, 0.005, w - 0.025, d - 0.01, z, z + 0.022)
    for i, (a, b) in enumerate(bays(0.025, w, 0.8)):
        s.box("oak", b - 0.025, 0, b, d - 0.01, 0, h - 0.025, plan=True)
        s.line([(a, 0), (b - 0.025, d)])
        for j, (z0, z1) in enumerate(shelves):
            books(s, a, b - 0.025, 0.04, d - 0.03, z0 + 0.022, z1 - z0 - 0.022, 3 * i + j)


def shelving(s: Sketch, w: float, d: float, h: float) -> None:
    s.area("steel", rect(0, 0, w, d))
    spans = bays(0, w - 0.03, 0.9)
    for x in (0, *(end for _, end in spans)):
        for y in (0, d - 0.03):
            s.box("black", x, y, x + 0.03, y + 0.03, 0, h)
    for z in (0.1, *(top for _, top in bays(0.1, h - 0.03, 0.44))):
        s.box("steel", 0.005, 0.005, w - 0.005, d - 0.005, z, z + 0.025)
    for a, b in spans:
        cross(s, a + 0.015, 0, b + 0.015, d)
        s.box("wool", a + 0.08, 0.04, (a + b) / 2, d - 0.04, 0.125, 0.38)


def coat_rack(s: Sketch, w: float, d: float, h: float) -> None:
    y = d / 2
    s.box("oak", 0, 0, w, d, 0.15, 0.17, plan=True)
    s.box("oak", 0, 0, w, d, h - 0.02, h)
    for x in (0.005, w - 0.03):
        s.box("black", x, 0, x + 0.025, d, 0, 0.025)
        s.box("black", x, y - 0.012, x + 0.025, y + 0.012, 0.025, h - 0.02)
    s.rod("steel", (0.03, y, h - 0.12), (w - 0.03, y, h - 0.12), 0.012)
    s.line([(0, y), (w, y)])
    for i, (a, b) in enumerate(bays(0.08, w - 0.08, 0.17)):
        x, hem = (a + b) / 2, h * (0.4, 0.52, 0.46)[i % 3]
        coat = [(0.01, hem), (d - 0.01, hem), (d - 0.03, h - 0.24), (y, h - 0.13), (0.03, h - 0.24)]
        s.profile(("blue", "wool", "terracotta")[i % 3], coat, x - 0.045, x + 0.045)
        s.line([(x - 0.02, 0.04), (x + 0.02, d - 0.04)])
