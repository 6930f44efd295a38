"""A 3D cut-away of one storey, from a model's own geometry and colours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.util.element
import ifcopenshell.util.shape
import numpy as np
import shapely
from numpy.typing import ArrayLike
from PIL import Image
from shapely.affinity import translate

from roomwright.errors import InputError
from roomwright.ifc.authoring import Instance
from roomwright.ifc.meshes import THREADS, kernel_settings
from roomwright.ifc.read import read_rooms
from roomwright.report.drawing import main_direction
from roomwright.rooms.room import Room

from ..scans.soup import slab
from .raster import direction, picture

BASE, LOW_CUT, HIGH_CUT = -0.3, 1.0, 2.3  # m above the floor
NEAR = 1.0  # m: trees and other things further from the rooms are left out
AZIMUTH, ALTITUDE = 20, 48  # degrees, from the main direction of the walls
PLAIN, GLASS, SECTION = (0.92, 0.91, 0.88, 1), (0.71, 0.86, 0.9, 0.4), (0.24, 0.26, 0.29, 1)
PIECES = ("IfcFurnishingElement", "IfcFlowTerminal")
STRUCTURE = ("IfcWall", "IfcColumn", "IfcSlab", "IfcRoof")


@dataclass(frozen=True)
class Mesh:
    triangles: np.ndarray  # (n, 3, 3)
    colours: np.ndarray  # (n, 4)

    @classmethod
    def plain(cls, triangles: np.ndarray, colour: ArrayLike) -> "Mesh":
        return cls(triangles, np.tile(colour, (len(triangles), 1)))


def render(model: ifcopenshell.file, storey: str | None = None, pixels: int = 1800) -> Image.Image:
    """The storey of that name, or else the one with the most furniture."""
    rooms = _rooms_of(model, storey)
    floor = float(np.median([room.elevation for room in rooms]))
    inside = shapely.union_all(shapely.make_valid([room.shape for room in rooms]))
    azimuth = math.degrees(_long_side(inside, main_direction(rooms))) + AZIMUTH
    meshes, floored = [], False
    for element, mesh in _meshes(model, _elements(model, rooms)):
        heights = mesh.triangles[..., 2] - floor
        plan = shapely.multipoints(mesh.triangles[..., :2].reshape(-1, 2)).convex_hull
        if heights.max() < BASE or heights.min() > HIGH_CUT or not plan.dwithin(inside, NEAR):
            continue
        if any(map(element.is_a, PIECES)):
            meshes += [mesh] if BASE < heights.min() < 1.8 else []  # higher ones hang from the ceiling
            continue
        top = HIGH_CUT if _is_backdrop(plan, inside, azimuth) else LOW_CUT
        kept, section = cut(cut(mesh, floor + BASE, keep_below=False)[0], floor + top)
        meshes += [kept, Mesh.plain(section, SECTION if any(map(element.is_a, STRUCTURE)) else mesh.colours[0])]
        floored |= heights.max() < 0.1 and (plan & inside).area > 2
    if not floored:  # so that the furniture has something to stand on
        meshes.append(Mesh.plain(slab(inside, floor), PLAIN))
    triangles, colours = np.vstack([m.triangles for m in meshes]), np.vstack([m.colours for m in meshes])
    return picture(triangles, colours, direction(azimuth, ALTITUDE), pixels)


def cut(mesh: Mesh, z: float, keep_below: bool = True) -> tuple[Mesh, np.ndarray]:
    """The part of a mesh on one side of a level, and the triangles that would close it there."""
    kept = (mesh.triangles[..., 2] < z) == keep_below
    count = kept.sum(1)
    crossing = (count == 1) | (count == 2)
    tip_kept = count[crossing] == 1
    tip = (kept[crossing] == tip_kept[:, None]).argmax(1)  # the corner that is alone on its side
    order = (tip[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(mesh.triangles[crossing], order[..., None], 1).swapaxes(0, 1)
    ab, ac = (a + (end - a) * (z - a[:, 2:]) / (end - a)[:, 2:] for end in (b, c))
    parts = [((a, ab, ac), tip_kept), ((ab, b, c), ~tip_kept), ((ab, c, ac), ~tip_kept)]
    triangles = [mesh.triangles[count == 3], *(np.stack(corners, 1)[which] for corners, which in parts)]
    colours = [mesh.colours[count == 3], *(mesh.colours[crossing][which] for _, which in parts)]
    outline = shapely.union_all(shapely.linestrings(np.stack([ab, ac], 1)[..., :2]), grid_size=1e-4)
    return Mesh(np.vstack(triangles), np.vstack(colours)), slab(shapely.build_area(outline), z)


def _long_side(area: shapely.Geometry, angle: float) -> float:
    """`angle`, or the one square to it if the area reaches further that way."""
    points = shapely.get_coordinates(area)
    return max((angle, angle + math.pi / 2), key=lambda a: np.ptp(points @ (math.cos(a), math.sin(a))))


def _rooms_of(model: ifcopenshell.file, storey: str | None) -> list[Room]:
    storeys: dict[str, list[Room]] = {}
    for room in read_rooms(model).rooms:
        if room.polygon:
            storeys.setdefault(room.storey, []).append(room)
    if not storeys:
        raise InputError("the model has no rooms")
    if storey is None:
        return max(storeys.values(), key=lambda rooms: (sum(len(room.entities) for room in rooms), len(rooms)))
    if storey not in storeys:
        raise InputError(f"no storey with rooms is called {storey!r}; there are {', '.join(map(repr, storeys))}")
    return storeys[storey]


def _elements(model: ifcopenshell.file, rooms: list[Room]) -> list[Instance]:
    """What the storey contains, and all structure: its floor and its tall walls may belong to another."""
    found = {element for name in STRUCTURE for element in model.by_type(name)}
    for guid in {room.storey_guid for room in rooms} - {None}:
        found |= set(ifcopenshell.util.element.get_decomposition(model.by_guid(guid)))
    return [e for e in found if e.is_a("IfcElement") and not e.is_a("IfcFeatureElement")]


def _meshes(model: ifcopenshell.file, elements: list[Instance]) -> Iterator[tuple[Instance, Mesh]]:
    settings, scale = kernel_settings(model)
    settings.set("use-world-coords", True)
    settings.set("apply-default-materials", False)
    for shape in ifcopenshell.geom.iterate(settings, model, THREADS, include=elements):
        element, geometry = model.by_id(shape.id), shape.geometry
        triangles = scale * ifcopenshell.util.shape.get_vertices(geometry)[ifcopenshell.util.shape.get_faces(geometry)]
        styles = [(*m.diffuse.components, 1 - np.nan_to_num(m.transparency)) for m in geometry.materials]
        palette = np.array([*styles, GLASS if element.is_a("IfcWindow") else PLAIN])  # -1 stands for no style
        if len(triangles):
            yield element, Mesh(triangles, palette[list(geometry.material_ids)])


def _is_backdrop(plan: shapely.Geometry, inside: shapely.Geometry, azimuth: float) -> bool:
    """Whether something stands at the rooms' far side, where it hides none of them."""
    behind, before = (translate(plan, *(far * direction(azimuth, 0)[:2])) & inside for far in (-1.5, 1.5))
    return behind.area < 0.05 * before.area
