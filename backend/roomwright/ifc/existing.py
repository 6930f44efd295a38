"""What a piece of the user's is, which boxes stand for it, and where they face."""

import math
from dataclasses import replace

import ifcopenshell.util.element
import numpy as np
import shapely

from ..rooms.catalogue import item_of
from ..rooms.naming import category_from_name, category_from_words, names_no_kind
from ..rooms.room import OTHER, Entity, Room, Size
from .fabric import Fabric, ancestors, footprint, names, text
from .meshes import Body, shadow
from .plans import boxes, frame, left_of, level, main_axis, point, polygons, share

_HIGH_BACKED = {"bed", "sofa", "armchair", "chair", "toilet", "washbasin", "kitchen sink"}
_SPLIT = {"worktop", "base cabinet", "wall cabinet", "desk", "sofa", "wardrobe", "cupboard", "shelving", "bench", OTHER}
_TYPICAL = (  # category, whether its top is flat, and the ranges of its length, breadth and height
    ("dining table", True, (0.8, 2.6), (0.7, 1.2), (0.7, 0.78)),
    ("double bed", None, (1.9, 2.3), (1.35, 2.1), (0.35, 1.3)),
    ("bathtub", None, (1.5, 1.9), (0.68, 0.85), (0.48, 0.68)),
    ("sofa", False, (1.5, 2.8), (0.75, 1.05), (0.7, 0.95)),
    ("base cabinet", None, (0.56, 4.5), (0.56, 0.66), (0.84, 0.95)),
    ("kitchen sink", False, (0.75, 2.0), (0.56, 0.66), (1.05, 1.3)),
    ("wardrobe", True, (0.8, 4.0), (0.55, 0.68), (1.8, 2.5)),
    ("coffee table", True, (0.8, 1.4), (0.45, 0.9), (0.33, 0.48)),
    ("chair", False, (0.38, 0.6), (0.38, 0.6), (0.75, 1.05)),
)


def identify(body: Body, floor: float) -> tuple[str, str]:
    """A piece's most telling name, and its category."""
    element = body.element
    wholes = [e for e in ancestors(element) if e.is_a("IfcElement")]
    kind = ifcopenshell.util.element.get_type(element)
    called = [name for e in (element, *wholes) for name in names(e)]
    stated = text(element, "PredefinedType") + text(kind, "PredefinedType") + text(element, "Description")
    if kind and not any(map(category_from_words, called + stated)) and not text(element, "Name"):
        stated += [name for twin in ifcopenshell.util.element.get_types(kind) for name in text(twin, "Name")][:3]
    telling = [name for name in called + stated if category_from_words(name)]
    may_be_furniture = not element.is_a("IfcDistributionElement") or element.is_a("IfcFlowTerminal")
    width, depth = np.ptp(body.vertices[:, :2] @ frame(main_axis(body.hull)).T, axis=0)
    size = (width, depth, body.top - body.bottom)
    if not telling or not may_be_furniture:
        is_content = element.is_a("IfcFurnishingElement") or element.is_a("IfcFlowTerminal")
        by_shape = is_content and all(map(names_no_kind, text(element, "Name")))
        return next(iter(called), ""), _by_shape(body, size, floor) if by_shape else OTHER
    category = category_from_name(telling[0], size)
    # Proxies and services are named after what they serve: a "kitchen door", a "bath light".
    usual = max(w * d for w, d, _ in item_of(category).sizes)
    if not element.is_a("IfcFurnishingElement") and not (usual / 12 < width * depth < usual * 12 and size[2] < 2.7):
        category = OTHER
    return telling[0], category


def _by_shape(body: Body, size: Size, floor: float) -> str:
    """What a nameless piece is, where its measures leave little doubt."""
    (_, short, height), z = size, body.bottom - floor
    if z > 0.1:
        return "wall cabinet" if z > 1.2 and 0.28 < short < 0.42 and height > 0.4 else OTHER
    flat = share(body.hull, shadow(body.triangles[body.triangles[..., 2].min(1) > body.top - 0.03])) > 0.8
    for category, has_flat_top, *ranges in _TYPICAL:
        if has_flat_top in (None, flat) and all(a <= v <= b for v, (a, b) in zip(size, ranges, strict=True)):
            return category
    return OTHER


def _has_tap(body: Body, floor: float) -> bool:
    """Does something slender rise from a kitchen unit's top?"""
    above = body.vertices[body.vertices[:, 2] > floor + 1.0, :2]
    return body.bottom < floor + 0.1 and 1.05 < body.top - floor < 1.35 and np.ptp(above, axis=0).max() < 0.35


def entities_of(body: Body, label: str, category: str, room: Room, fabric: Fabric) -> list[Entity]:
    axis, placed = main_axis(body.hull), fabric.placement(body.element)
    own = None if placed is None else level(placed[:2, 0])
    if own is not None and _box_area(body.hull, own) < 1.1 * _box_area(body.hull, axis):
        axis = own
    origin, z, height = body.low[:2], body.bottom - room.elevation, body.top - body.bottom
    if z > 1.1 and category in ("base cabinet", "cupboard"):
        category = "wall cabinet"
    elif category == "base cabinet" and _has_tap(body, room.elevation):
        category = "kitchen sink"
    elif z > 0.4 and category == "kitchen sink":
        category = "inset sink"
    may_bend = category in _SPLIT and body.hull.area > 1.0
    plan = footprint(body) if may_bend or category == "worktop" else body.hull
    pieces = []
    for low, high in boxes(shapely.transform(plan, lambda xy: (xy - origin) @ frame(axis).T), 3 if may_bend else 0):
        center, extent = origin + (low + high) / 2 @ frame(axis), np.maximum(high - low, 0.01)
        is_its_seat = may_bend and category == "desk" and extent.max() < 0.7
        options = [
            Entity(
                "chair" if is_its_seat else category,
                point(center),
                (float(extent[turn % 2]), float(extent[1 - turn % 2]), max(height, 0.005)),
                math.remainder(math.atan2(axis[1], axis[0]) + (turn - 1) * math.pi / 2, math.tau),
                z=max(z, 0.0),
                label=label,
                guid=body.element.GlobalId,
            )
            for turn in range(4)
        ]
        piece = max(options, key=lambda option: round(_plausibility(option, body, room), 2))
        pieces.append(replace(piece, cutouts=cutouts_of(piece, plan)) if category == "worktop" else piece)
    return pieces


def _box_area(hull: shapely.Geometry, axis: np.ndarray) -> float:
    return float(np.ptp(shapely.get_coordinates(hull) @ frame(axis).T, axis=0).prod())


def _plausibility(piece: Entity, body: Body, room: Room) -> float:
    """How well a facing fits: exporters agree on no front, so walls, proportions and a raised back decide."""
    (width, depth, height), item = piece.size, item_of(piece.category)

    def gap(y: float) -> float:
        ends = shapely.points([piece.at(x * width, y) for x in (-0.3, 0.3)])
        return float(np.where(shapely.within(ends, room.shape), shapely.distance(ends, room.shape.boundary), 0).max())

    score = max(0.0, 1 - gap(depth / 2) / 0.4) - 1.5 * max(0.0, 1 - gap(-depth / 2) / 0.4)
    if piece.category == OTHER:
        score += 0.2 * (width > depth)
    else:
        score -= 1.5 * min(abs(math.log(depth / size[1])) for size in item.sizes)
    if item.family in _HIGH_BACKED:
        crest = body.vertices[body.vertices[:, 2] > body.top - 0.12 * height, :2] - piece.center
        forward = crest @ (math.cos(piece.facing), math.sin(piece.facing))
        score -= 2.5 * (forward.min() + forward.max()) / depth
    return score


def cutouts_of(piece: Entity, plan: shapely.Geometry) -> tuple[tuple[float, float, float, float], ...]:
    across = left_of(np.array([math.cos(piece.facing), math.sin(piece.facing)]))
    holes = (shapely.Polygon(ring) for part in polygons(plan) for ring in part.interiors)
    found = []
    for hole in holes:
        if hole.area > 0.04 and piece.footprint.contains(hole.centroid):
            uv = (shapely.get_coordinates(hole) - piece.center) @ frame(across).T
            found.append((*point(((uv.min(0) + uv.max(0)) / 2).round(4)), *point(np.ptp(uv, axis=0).round(4))))
    return tuple(sorted(found))
