"""From a storey's script and its labelled cells to its scene."""

from typing import NamedTuple

import numpy as np
import shapely

from ...rooms.room import Ring
from ..cells import one_a_cell
from ..nearby import Nearby
from ..scene import Element, Level, Scene
from ..vocabulary import Surface
from .lines import Evidence
from .openings import fitted_openings
from .pieces import confirmed, fitted_pieces
from .sense import among_walls, untangled
from .walls import fitted_walls

PLAN_CELL = 0.2
SMALLEST_SEEN = 12  # cells of the plan


class Written(NamedTuple):
    element: Element
    at: np.ndarray  # (3,): the token that was pointed at
    sure: bool


class Labelled(NamedTuple):
    """A row for each cell."""

    middles: np.ndarray
    surfaces: np.ndarray
    fronts: np.ndarray  # where the wall there faces, in plan
    centres: np.ndarray  # of the piece there


def fitted_scene(written: list[Written], labelled: Labelled, height: float) -> Scene:
    cells, surfaces, fronts, centres = labelled
    fabric, furniture = np.isin(surfaces, (Surface.WALL, Surface.DOOR, Surface.WINDOW)), surfaces == Surface.FURNITURE
    cover = cells[furniture | (surfaces == Surface.OTHER)]
    evidence = Evidence(cells[fabric], fronts[fabric], surfaces[fabric] == Surface.WALL, cover)
    walls = fitted_walls([(w.element, w.at[:2]) for w in written if w.element.kind == "wall"], evidence, height)
    openings = fitted_openings([w.element for w in written if w.element.kind in ("door", "window")], walls, evidence)
    pieces = _pieces([w for w in written if w.element.kind == "furniture"], cells[furniture], centres[furniture])
    seen = _outlines(cells[furniture | np.isin(surfaces, (Surface.FLOOR, Surface.CEILING))])
    return Scene((*walls, *openings, *untangled(among_walls(pieces, walls))), (Level(0.0, height, seen),))


def _pieces(written: list[Written], cells: np.ndarray, centres: np.ndarray) -> list[Element]:
    nearby = Nearby(cells)
    doubtful, sure = [w.element for w in written if not w.sure], [w.element for w in written if w.sure]
    return fitted_pieces(confirmed(doubtful, sure, nearby), nearby, centres)


def _outlines(points: np.ndarray) -> tuple[Ring, ...]:
    """Roughly where points lie in plan."""
    x, y = np.floor(points[one_a_cell(points[:, :2], PLAN_CELL), :2] / PLAN_CELL).T
    parts = shapely.get_parts(shapely.simplify(shapely.coverage_union_all(shapely.box(x, y, x + 1, y + 1)), 0.5))
    rings = (shapely.get_coordinates(part.exterior)[:-1] * PLAN_CELL for part in parts if part.area > SMALLEST_SEEN)
    return tuple(tuple(map(tuple, ring.tolist())) for ring in rings)
