"""A shape's body, colours and plan symbol as IFC entities."""

from itertools import pairwise

import numpy as np

from ..shapes import Shape, Solid, materials
from .authoring import MARK, Author, Instance

_DIGITS = 4  # a tenth of a millimetre


def body(author: Author, shape: Shape) -> Instance:
    items = [(_solid_2x3 if author.is_2x3 else _mesh)(author, solid) for solid in shape.solids]
    for item, solid in zip(items, shape.solids, strict=True):
        author.create("IfcStyledItem", item, [_style(author, solid.material)])
    kinds = {"IfcTriangulatedFaceSet": "Tessellation", "IfcExtrudedAreaSolid": "SweptSolid", "IfcFacetedBrep": "Brep"}
    used = {kinds[item.is_a()] for item in items}
    kind = used.pop() if len(used) == 1 else "SolidModel"
    return author.create("IfcShapeRepresentation", author.body_context(), "Body", kind, items)


def symbol(author: Author, shape: Shape) -> Instance:
    def curve(line: np.ndarray) -> Instance:
        if author.is_2x3:
            return author.polyline(line, _DIGITS)
        closed = bool((line[0] == line[-1]).all())
        points = author.create("IfcCartesianPointList2D", author.lengths(line[: len(line) - closed], _DIGITS))
        segments = [author.model.create_entity("IfcLineIndex", [*range(1, len(line)), 1])] if closed else None
        return author.create("IfcIndexedPolyCurve", points, segments)

    curves = [curve(line) for line in shape.visible_lines()]
    return author.create("IfcShapeRepresentation", author.plan_context(), "Body", "Curve2D", curves)


def mapped(author: Author, kind: Instance) -> Instance:
    """The shape of an occurrence: each of its type's representations, in place."""
    in_place = author.once(
        "in place",
        lambda: author.create("IfcCartesianTransformationOperator3D", LocalOrigin=author.point(np.zeros(3))),
    )
    views = []
    for source in kind.RepresentationMaps:
        context, identifier, *_ = source.MappedRepresentation
        item = author.create("IfcMappedItem", source, in_place)
        views.append(author.create("IfcShapeRepresentation", context, identifier, "MappedRepresentation", [item]))
    return author.create("IfcProductDefinitionShape", None, None, views)


def material(author: Author, key: str) -> Instance:
    def make() -> Instance:
        extra = {} if author.is_2x3 else {"Category": materials()[key].category}
        return author.named("IfcMaterial", _name(key)) or author.create("IfcMaterial", _name(key), **extra)

    return author.once(("material", key), make)


def _name(key: str) -> str:
    return f"{MARK} {materials()[key].name}"  # apart from the user's own "Oak"


def _style(author: Author, key: str) -> Instance:
    def make() -> Instance:
        if not (style := author.named("IfcSurfaceStyle", _name(key))):
            finish = materials()[key]
            colour = author.create("IfcColourRgb", None, *(round(channel, 3) for channel in finish.rgb))
            look = author.create(
                "IfcSurfaceStyleRendering", colour, finish.transparency, ReflectanceMethod="NOTDEFINED"
            )
            style = author.create("IfcSurfaceStyle", _name(key), "BOTH", [look])
        return assignable(author, style)

    return author.once(("style", key), make)


def assignable(author: Author, style: Instance) -> Instance:
    """A surface style as a styled item of the model's schema takes it."""
    if not author.is_2x3:
        return style
    wrappers = [e for e in author.model.get_inverse(style) if e.is_a("IfcPresentationStyleAssignment")]
    return min(wrappers, key=Instance.id) if wrappers else author.create("IfcPresentationStyleAssignment", [style])


def _mesh(author: Author, solid: Solid) -> Instance:
    points = author.create("IfcCartesianPointList3D", author.lengths(solid.vertices, _DIGITS))
    return author.create("IfcTriangulatedFaceSet", points, Closed=True, CoordIndex=(solid.triangles + 1).tolist())


def _solid_2x3(author: Author, solid: Solid) -> Instance:
    """IFC2X3 has no meshes, and an extrusion takes a tenth of the entities of a boundary representation."""
    ring = solid.vertices[: len(solid.vertices) // 2]
    flat = np.ptp(ring, axis=0) < 1e-9
    sweep = solid.vertices[len(ring)] - ring[0]
    if not (solid.straight and np.array_equal(flat, np.abs(sweep) > 1e-9)):
        return _brep(author, solid)
    z = int(flat.argmax())
    x, y = (z + 1) % 3, (z + 2) % 3
    low, high = solid.vertices.min(0), solid.vertices.max(0)
    origin, span = np.where(flat, low, (low + high) / 2), author.lengths(high - low)
    outline = (ring - origin)[:, [x, y]]
    if len(outline) == 4 and np.ptp(np.abs(outline), axis=0).max() < 1e-9:
        centre = author.shared("IfcAxis2Placement2D", author.point((0, 0)))
        profile = author.shared("IfcRectangleProfileDef", "AREA", None, centre, span[x], span[y])
    else:
        curve = author.polyline([*outline, outline[0]], _DIGITS)
        profile = author.create("IfcArbitraryClosedProfileDef", "AREA", None, curve)
    turn = [None, None] if z == 2 else [author.direction(np.eye(3)[axis]) for axis in (z, x)]
    position = author.shared("IfcAxis2Placement3D", author.point(origin), *turn)
    return author.create("IfcExtrudedAreaSolid", profile, position, author.direction((0, 0, 1)), span[z])


def _brep(author: Author, solid: Solid) -> Instance:
    vertices = np.array(author.lengths(solid.vertices, _DIGITS))
    points = [author.create("IfcCartesianPoint", vertex) for vertex in vertices.tolist()]
    faces = []
    for face in solid.faces:
        corners = vertices[list(face)] - vertices[face[0]]
        planar = np.linalg.svd(corners, compute_uv=False)[-1] < 1e-6
        for part in [face] if planar else [(face[0], a, b) for a, b in pairwise(face[1:])]:
            loop = author.create("IfcPolyLoop", [points[i] for i in part])
            faces.append(author.create("IfcFace", [author.create("IfcFaceOuterBound", loop, True)]))
    return author.create("IfcFacetedBrep", author.create("IfcClosedShell", faces))
