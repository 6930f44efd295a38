"""The doors, windows, holes and glass panels of a model, each measured as an upright box."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import ifcopenshell.util.element
import numpy as np
import shapely

from .damage import UNREADABLE
from .fabric import Fabric, Index, Role, footprint, text
from .meshes import Body, Element
from .plans import frame, level, main_axis, rectangle

DEEP_REACH = 0.8  # how far behind an outline the middle of a door or window may lie, through solid wall


@dataclass(frozen=True, eq=False)
class Gap:
    """A hole in a wall, or a glass panel, as an upright box."""

    kind: Literal["door", "window", "hole", "glazing"]
    center: np.ndarray
    axis: np.ndarray  # along the wall
    width: float
    depth: float
    bottom: float
    top: float
    placed: np.ndarray | None = None  # the door's or window's own matrix
    hull: shapely.Geometry | None = None  # all of its body in plan
    operation: str = ""
    hosted: bool = False  # it is cut into a wall, whose plan therefore covers it

    @property
    def plan(self) -> shapely.Polygon:
        u, v = self.width / 2, max(self.depth / 2, 0.02)
        return rectangle(self.center, self.axis, (-u, u), (-v, v))


class Gaps:
    """All the doors, windows, empty holes and glass panels of a model."""

    def __init__(self, fabric: Fabric) -> None:
        model = fabric.model
        found: list[Gap | None] = [_measure("glazing", b, None) for b in fabric.near([Role.GLAZING])]
        empty = [e for e in model.by_type("IfcOpeningElement") if not e.HasFillings]
        for element in (*model.by_type("IfcDoor"), *model.by_type("IfcWindow"), *empty):
            with suppress(*UNREADABLE):
                found.append((_empty if element.is_a("IfcOpeningElement") else _filled)(element, fabric))
        self.all = [gap for gap in found if gap]
        bounds = [np.reshape(gap.plan.bounds, (2, 2)) for gap in self.all]
        self._index = Index(
            [np.append(b[0], gap.bottom) for b, gap in zip(bounds, self.all, strict=True)],
            [np.append(b[1], gap.top) for b, gap in zip(bounds, self.all, strict=True)],
        )

    def near(self, area: shapely.Geometry | None, low: float, high: float) -> list[Gap]:
        return [self.all[i] for i in self._index.near(area, low, high, DEEP_REACH)]


def _filled(filler: Element, fabric: Fabric) -> Gap | None:
    """A door or window, by its opening's body, else its own, else its placement and stated size."""
    kind: Literal["door", "window"] = "door" if filler.is_a("IfcDoor") else "window"
    opening = next((r.RelatingOpeningElement for r in filler.FillsVoids), None)
    placed, host = fabric.placement(filler), opening and _host(opening, fabric)
    hole, own = opening and fabric.bodies.get(opening.id()), fabric.bodies.get(filler.id())
    width, height = (
        v * fabric.scale if isinstance(v, float) else 0 for v in (filler.OverallWidth, filler.OverallHeight)
    )
    if body := hole or own:
        gap = _measure(kind, body, host if hole else None, placed, width)
    elif placed is not None and width > 0 and (axis := level(placed[:2, 0])) is not None:
        z = placed[2, 3]
        gap = Gap(kind, placed[:2, 3] + axis * width / 2, axis, width, 0.1, z, z + (height or 2.0))
    else:
        return None
    kinds = (filler, ifcopenshell.util.element.get_type(filler))
    operations = [o for e in kinds for o in text(e, "OperationType") if "DEFINED" not in o]
    operation = next(iter(operations), "")
    return replace(gap, placed=placed, hull=body.hull if body else None, operation=operation, hosted=bool(host))


def _empty(opening: Element, fabric: Fabric) -> Gap | None:
    """An opening with nothing in it, if it goes through a wall and is more than a duct's."""
    body, host = fabric.bodies.get(opening.id()), _host(opening, fabric)
    if not body or not host or body.top - body.bottom < 0.5:
        return None
    gap = _measure("hole", body, host)
    behind = rectangle(gap.center, gap.axis, (-0.05, 0.05), (-gap.depth / 2 - 0.05, gap.depth / 2 + 0.05))
    is_niche = ((behind & footprint(host)) - body.hull).area > 0.002
    return None if is_niche or gap.width < 0.5 else gap


def _host(opening: Element, fabric: Fabric) -> Body | None:
    wall = next((r.RelatingBuildingElement for r in opening.VoidsElements), None)
    body = wall and fabric.bodies.get(wall.id())
    return body if body and fabric.roles[body] in (Role.WALL, Role.GLAZING) else None


def _measure(
    kind: Literal["door", "window", "hole", "glazing"],
    body: Body,
    host: Body | None,
    placed: np.ndarray | None = None,
    stated_width: float = 0.0,
) -> Gap:
    # Openings often reach far out of their wall, and placements do not always follow it.
    inside = body.hull & footprint(host) if host else body.hull
    area = inside if inside.area > 0.1 * body.hull.area else body.hull
    xy, axis = shapely.get_coordinates(area), main_axis(area)
    middle = np.array(area.centroid.coords[0])
    if host and area is inside:
        axes = frame(axis)
        lines = shapely.linestrings(middle + axes[:, None] * np.array([[-3.0], [3.0]]))
        axis = axes[np.argmax(shapely.length(shapely.intersection(lines, footprint(host))))]
    elif placed is not None and (own := level(placed[:2, 0])) is not None:
        along, across = np.ptp((xy - middle) @ frame(own).T, axis=0)
        if across < 0.3 * along or -0.05 < along - stated_width < 0.3:
            axis = own  # a leaf drawn open makes the body deeper than it is wide
    uv = (xy - middle) @ frame(axis).T
    width, depth = np.ptp(uv, axis=0)
    return Gap(kind, middle + (uv.min(0) + uv.max(0)) / 2 @ frame(axis), axis, width, depth, body.bottom, body.top)
