"""Where a space without a body lies: by its plan curves, or else in one of the enclosures of the walls."""

from collections.abc import Sequence

import ifcopenshell.geom
import ifcopenshell.util.element
import numpy as np
import shapely

from .enclosures import Enclosure
from .fabric import Fabric, footprint
from .meshes import Element, kernel_settings
from .plans import EMPTY, union


def drawn_plan(space: Element, fabric: Fabric) -> shapely.Geometry:
    """The area within a space's FootPrint or other plan curves."""
    placed = fabric.placement(space)
    if placed is None or not space.Representation:
        return EMPTY
    settings, scale = kernel_settings(fabric.model)
    settings.set("dimensionality", ifcopenshell.ifcopenshell_wrapper.CURVES_SURFACES_AND_SOLIDS)
    for view in space.Representation.Representations or ():
        try:
            mesh = ifcopenshell.geom.create_shape(settings, view)
        except RuntimeError:
            continue
        xy = (scale * np.reshape(mesh.verts, (-1, 3)) @ placed[:3, :3].T + placed[:3, 3])[:, :2].round(5)
        lines = shapely.linestrings(xy[np.reshape(mesh.edges, (-1, 2)).astype(int)])
        if (area := union([shapely.build_area(shapely.union_all(lines))])).area:
            return area
    return EMPTY


def match(spaces: Sequence[Element], found: Sequence[Enclosure], fabric: Fabric) -> dict[Element, Enclosure]:
    """The enclosure of each space that the model ties to one; the strongest ties are settled first."""
    placed = {space: fabric.placement(space) for space in spaces}
    origins = {space: shapely.Point(matrix[:2, 3]) for space, matrix in placed.items() if matrix is not None}
    # An origin that spaces share is just their storey's.
    origins = {space: at for space, at in origins.items() if list(origins.values()).count(at) == 1}
    ties = [(_tie(s, origins.get(s), enclosure, fabric), s, enclosure) for s in spaces for enclosure in found]
    matched: dict[Element, Enclosure] = {}
    for strength, space, enclosure in sorted(ties, key=lambda tie: -tie[0]):
        if strength > 0.5 and space not in matched and enclosure not in matched.values():
            matched[space] = enclosure
    if len(spaces) == len(found) == 1:
        return {spaces[0]: found[0]}
    return matched


def _tie(space: Element, origin: shapely.Point | None, enclosure: Enclosure, fabric: Fabric) -> float:
    """The evidence of a space's contents, its bounding elements, its origin and its stated area."""
    shape, strength = enclosure.shape, 0.0
    contents = [e for relation in space.ContainsElements for e in relation.RelatedElements]
    if held := [body.hull.centroid for e in contents if (body := fabric.bodies.get(e.id()))]:
        strength += 3 * float(np.mean(shapely.dwithin(held, shape, 0.05)))
    bounds = {relation.RelatedBuildingElement for relation in space.BoundedBy} - {None}
    if around := [footprint(body) for e in bounds if not e.is_a("IfcSlab") and (body := fabric.bodies.get(e.id()))]:
        near = shapely.dwithin(around, shape, 0.1)
        lined = (shape.boundary & union(around).buffer(0.1)).length / shape.length
        strength += float(2 * np.mean(near) * lined)
    if origin and (away := shape.distance(origin)) < 0.5:  # often on the axis or the far face of a wall
        strength += 1.0 - away
    quantities = ifcopenshell.util.element.get_psets(space, qtos_only=True).values()
    areas = [q[key] for q in quantities for key in ("NetFloorArea", "GrossFloorArea") if isinstance(q.get(key), float)]
    return strength + 0.6 * any(abs(area - shape.area) < 0.03 * shape.area for area in areas)
