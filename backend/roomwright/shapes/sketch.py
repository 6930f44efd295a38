"""The pad on which a shape function draws a piece, in 3D and in plan at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike

from .outlines import Outline, disc, rect, scaled, shrunk
from .solids import Box, Solid, loft


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line of a plan symbol. One with a `fill` is closed, and hides what was drawn before it."""

    points: np.ndarray  # (n, 2); a closed line repeats its first point
    fill: str | None = None  # a material
    dashed: bool = False  # above the cut, or under the worktop


@dataclass(frozen=True, eq=False)
class Shape:
    solids: tuple[Solid, ...]
    symbol: tuple[Stroke, ...]
    level: float  # plans stack symbols by this height above the underside: a chair goes under its table

    @property
    def material(self) -> str:
        """What most of it is made of."""
        volumes: Counter[str] = Counter()
        for solid in self.solids:
            volumes[solid.material] += round(solid.volume * 1e6)
        return volumes.most_common(1)[0][0]

    def visible_lines(self) -> list[np.ndarray]:
        """The symbol for a drawing that has no fills and no dash patterns: hidden lines left out, dashes cut."""
        lines: list[np.ndarray] = []
        cover = shapely.Polygon()
        for stroke in reversed(self.symbol):
            line = shapely.LineString(stroke.points)
            for part in shapely.get_parts(line if cover.is_empty else shapely.line_merge(line - cover)):
                if part.length > 0.005:
                    points = shapely.get_coordinates(part)
                    lines += _dashes(points) if stroke.dashed else [points]
            if stroke.fill:
                cover |= shapely.Polygon(stroke.points)
        return lines


def _dashes(points: np.ndarray) -> list[np.ndarray]:
    dashes = []
    for a, b in pairwise(points):
        count = max(1, round(np.linalg.norm(b - a) / 0.15))
        dashes += list(np.linspace(a, b, 2 * count).reshape(count, 2, 2))
    return dashes


class Sketch:
    """Coordinates run from the front left corner: X to the right, Y to the back, Z up, in metres.

    `plan=True` also draws a solid's outline into the symbol.
    """

    def __init__(self, level: float, cutouts: Sequence[Box]) -> None:
        self.level = level
        self.cutouts = cutouts
        self.solids: list[Solid] = []
        self.symbol: list[Stroke] = []

    def stack(self, material: str, *levels: tuple[Outline, float], plan: bool = False) -> None:
        """A solid through outlines at given heights."""
        self.solids.append(loft(material, [np.insert(outline, 2, z, axis=1) for outline, z in levels]))
        if plan:
            self.area(material, max((outline for outline, _ in levels), key=lambda o: np.ptp(o, axis=0).prod()))

    def prism(self, material: str, outline: Outline, z0: float, z1: float, plan: bool = False) -> None:
        self.stack(material, (outline, z0), (outline, z1), plan=plan)

    def box(
        self, material: str, x0: float, y0: float, x1: float, y1: float, z0: float, z1: float, plan: bool = False
    ) -> None:
        self.prism(material, rect(x0, y0, x1, y1), z0, z1, plan)

    def cushion(self, material: str, outline: Outline, z0: float, z1: float, plan: bool = False) -> None:
        """A prism with a soft top."""
        bevel = min(0.035, 0.45 * (z1 - z0), 0.2 * np.ptp(outline, axis=0).min())
        self.stack(material, (outline, z0), (outline, z1 - bevel), (shrunk(outline, bevel), z1), plan=plan)

    def bowl(self, material: str, outside: Sequence[tuple[Outline, float]], mouth: Outline, floor: float) -> None:
        """A stack with a hollow from `mouth` down to the height `floor`, drawn in plan too."""
        top = outside[-1][1]
        self.stack(material, *outside, (mouth, top), (scaled(mouth, 0.78), floor), plan=True)
        self.area(material, mouth)

    def face(self, material: str, outline: Outline, y0: float, y1: float) -> None:
        """An outline in X and Z, as seen from the front, given depth."""
        self.solids.append(loft(material, [np.insert(outline, 1, y, axis=1) for y in (y0, y1)]))

    def profile(self, material: str, outline: ArrayLike, x0: float, x1: float) -> None:
        """A convex outline in Y and Z, as seen from the side, given width."""
        self.solids.append(loft(material, [np.insert(np.array(outline, float), 0, x, axis=1) for x in (x0, x1)]))

    def rod(self, material: str, a: ArrayLike, b: ArrayLike, radius: float) -> None:
        along = np.subtract(b, a)
        side = np.cross(along, np.eye(3)[np.abs(along).argmin()])
        axes = np.array([side, np.cross(along, side)])
        ring = disc(0, 0, radius, 8) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
        self.solids.append(loft(material, [ring + a, ring + b]))

    def area(self, material: str, outline: ArrayLike) -> None:
        """A filled outline, in plan only."""
        self.symbol.append(Stroke(_closed(outline), material))

    def line(self, points: ArrayLike, closed: bool = False, dashed: bool = False) -> None:
        """A line, in plan only."""
        self.symbol.append(Stroke(_closed(points) if closed else np.array(points, float), dashed=dashed))

    def finish(self, origin: np.ndarray, scale: np.ndarray) -> Shape:
        return Shape(
            tuple(replace(solid, vertices=(solid.vertices - origin) * scale) for solid in self.solids),
            tuple(replace(stroke, points=(stroke.points - origin[:2]) * scale[:2]) for stroke in self.symbol),
            float(self.level * scale[2]),
        )


def _closed(outline: ArrayLike) -> np.ndarray:
    points = np.array(outline, float)
    return np.vstack([points, points[:1]])
