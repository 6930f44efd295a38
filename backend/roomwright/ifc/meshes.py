"""Bodies of IFC products as triangles in world metres, and the shadows that they cast on a plan."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.util.unit
import numpy as np
import shapely

from .plans import EMPTY, union

Element: TypeAlias = ifcopenshell.entity_instance
_Meshes = dict[str, tuple[np.ndarray, np.ndarray]]  # vertices and faces, which a type's occurrences share

EXACT = "opencascade"
QUICK = "hybrid-cgal-simple-opencascade"  # several times faster, but coarse on curves and slow at openings
THREADS = max(2, os.cpu_count() or 1)  # on one, IfcOpenShell gives up at the first element that it cannot build
DETAILED = 400  # triangles, beyond which a shadow is only approximate
CELL = 0.1  # m: the detail that an approximate shadow may fill in


@dataclass(eq=False)
class Body:
    element: Element
    vertices: np.ndarray  # (n, 3)
    faces: np.ndarray  # (m, 3)

    def __post_init__(self) -> None:
        self.low, self.high = self.vertices.min(0), self.vertices.max(0)
        self.bottom, self.top = float(self.low[2]), float(self.high[2])

    @property
    def triangles(self) -> np.ndarray:
        return self.vertices[self.faces]

    @cached_property
    def hull(self) -> shapely.Geometry:
        return shapely.linestrings(self.vertices[:, :2]).convex_hull

    @cached_property
    def plan(self) -> shapely.Geometry:
        """The shadow from above. Empty for an upright sheet."""
        if len(self.faces) == 12 and abs(plan_areas(self.triangles).sum() / 2 - self.hull.area) < 1e-7 < self.hull.area:
            return self.hull  # a box, as most walls are
        return shadow(self.triangles, exact=not self.element.is_a("IfcElement") or self.element.is_a("IfcSlab"))

    @cached_property
    def upright(self) -> bool:
        """Whether it has just one underside and one top, both level."""
        z = self.vertices[:, 2]
        return bool(np.all((z < self.bottom + 0.005) | (z > self.top - 0.005))) and not np.any(
            (np.ptp(z[self.faces], axis=1) > 0.01) & (plan_areas(self.triangles) > 1e-5)
        )

    def plan_below(self, z: float, near: shapely.Geometry | None = None) -> shapely.Geometry:
        """The shadow of the part under a level; with `near`, complete only around there."""
        if z <= self.bottom:
            return EMPTY
        if self.upright or (z >= self.top and (near is None or len(self.faces) <= DETAILED)):
            return self.plan
        triangles = self.triangles
        if near is not None:
            low, high = np.reshape(near.bounds, (2, 2))
            xy = triangles[..., :2]
            triangles = triangles[((xy.max(1) >= low) & (xy.min(1) <= high)).all(1)]
        return shadow(triangles, below=z)


def plan_areas(triangles: np.ndarray) -> np.ndarray:
    u, v = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2


def shadow(triangles: np.ndarray, below: float = np.inf, exact: bool = False) -> shapely.Geometry:
    """What triangles (n, 3, 3) cover in plan, counting only their parts under a level."""
    triangles = triangles[(plan_areas(triangles) > 1e-8) & (triangles[..., 2].min(1) < below)]
    if not len(triangles):
        return EMPTY
    points, kept = triangles[..., :2], triangles[..., 2] <= below
    if not kept.all():
        ends = np.roll(triangles, -1, axis=1)
        crosses = kept != np.roll(kept, -1, axis=1)
        t = (below - triangles[..., 2]) / np.where(crosses, ends[..., 2] - triangles[..., 2], 1)
        points = np.concatenate([points, points + (ends[..., :2] - points) * t[..., None]], axis=1)
        kept = np.concatenate([kept, crosses], axis=1)
    groups = np.arange(len(triangles))
    if len(triangles) > DETAILED and not exact:
        # Triangles whose corners share the same grid cells are merged into one hull.
        cells = ((triangles[..., :2] - triangles[..., :2].min((0, 1))) // CELL).astype(np.int64) @ (1, 2**31)
        cells.sort(axis=1)
        cells[:, 1] = np.where(cells[:, 1] == cells[:, 2], cells[:, 0], cells[:, 1])
        groups = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(groups, kind="stable")
    indices = np.repeat(groups[order], kept[order].sum(1))
    hulls = shapely.convex_hull(shapely.linestrings(points[order][kept[order]], indices=indices))
    return union(hulls[shapely.area(hulls) > 1e-9])


def merged(element: Element, parts: Sequence[Body]) -> Body:
    """Several bodies as one."""
    starts = np.cumsum([0, *(len(p.vertices) for p in parts[:-1])])
    faces = [p.faces + start for p, start in zip(parts, starts, strict=True)]
    return Body(element, np.concatenate([p.vertices for p in parts]), np.concatenate(faces))


def tessellate(
    model: ifcopenshell.file, elements: Sequence[Element], kernel: str = EXACT, cut: bool = False
) -> dict[int, Body]:
    """Bodies by entity number, for those elements that have one. `cut` subtracts their openings."""
    bodies = {b.element.id(): b for b in _iterate(model, elements, kernel, cut, 1)}  # threads cost more than they save
    rest = [e for e in elements if e.id() not in bodies]
    return bodies | {b.element.id(): b for b in _iterate(model, rest, EXACT, cut, THREADS)}


def body_of(model: ifcopenshell.file, element: Element, cut: bool = False) -> Body | None:
    """`tessellate` for one element, without the pass over the whole model with which that begins."""
    settings, scale = kernel_settings(model)
    settings.set("disable-opening-subtractions", not cut)
    try:
        return _body(model, ifcopenshell.geom.create_shape(settings, element), scale, {})
    except RuntimeError:
        return None


def kernel_settings(model: ifcopenshell.file) -> tuple[ifcopenshell.geom.settings, float]:
    """And the metres in a unit of what the kernel then gives. It ignores the units of a project with a library."""
    settings = ifcopenshell.geom.settings()
    settings.set("no-normals", True)
    if model.schema == "IFC2X3" or len(model.by_type("IfcContext")) == 1:
        return settings, 1.0
    settings.set("convert-back-units", True)
    return settings, ifcopenshell.util.unit.calculate_unit_scale(model)


def _iterate(
    model: ifcopenshell.file, elements: Sequence[Element], kernel: str, cut: bool, threads: int
) -> Iterator[Body]:
    if not elements:
        return
    settings, scale = kernel_settings(model)
    settings.set("disable-opening-subtractions", not cut)
    try:
        shapes = ifcopenshell.geom.iterator(settings, model, threads, include=list(elements), geometry_library=kernel)
        more = shapes.initialize()
    except RuntimeError:  # a build without this kernel, or a model without a usable context
        return
    meshes: _Meshes = {}
    while more:
        if body := _body(model, shapes.get(), scale, meshes):
            yield body
        more = shapes.next()


def _body(model: ifcopenshell.file, shape: Any, scale: float, meshes: _Meshes) -> Body | None:
    mesh = shape.geometry
    if mesh.id not in meshes:
        vertices = np.frombuffer(mesh.verts_buffer, np.float64).reshape(-1, 3)
        used, faces = np.unique(np.frombuffer(mesh.faces_buffer, np.int32), return_inverse=True)
        meshes[mesh.id] = vertices[used], faces.reshape(-1, 3)
    vertices, faces = meshes[mesh.id]
    matrix = np.reshape(shape.transformation.matrix, (4, 4))  # by columns
    world = scale * (vertices @ matrix[:3, :3] + matrix[3, :3])
    return Body(model.by_id(shape.id), world, faces) if len(vertices) > 2 and np.isfinite(world).all() else None
