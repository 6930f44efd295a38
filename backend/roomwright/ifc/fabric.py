"""Every body of a model that bears on its rooms, sorted by the part it plays and indexed by place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cache

import ifcopenshell
import ifcopenshell.util.element
import ifcopenshell.util.unit
import numpy as np
import shapely

from ..errors import InputError
from ..rooms.naming import category_from_words, names_a_wall, names_nothing_solid
from .authoring import has_property_set
from .damage import UNREADABLE
from .furniture import PIECE_PSET
from .meshes import EXACT, QUICK, Body, Element, body_of, tessellate
from .placements import Placements
from .plans import grown, union


class Role(Enum):
    WALL = auto()
    GLAZING = auto()  # a curtain wall or its panel
    COLUMN = auto()
    SLAB = auto()  # floors, roofs and their coverings
    BEAM = auto()
    STAIR = auto()
    RAILING = auto()
    PIECE = auto()  # furniture, fixtures, services and proxies
    OPENING = auto()
    SPACE = auto()


ENCLOSING = (Role.WALL, Role.GLAZING, Role.COLUMN)
_ROLES = {
    Role.OPENING: ("IfcOpeningElement", "IfcDoor", "IfcWindow"),
    Role.WALL: ("IfcWall",),
    Role.GLAZING: ("IfcCurtainWall", "IfcPlate"),
    Role.COLUMN: ("IfcColumn", "IfcChimney"),
    Role.SLAB: ("IfcSlab", "IfcRoof", "IfcCovering", "IfcFooting"),
    Role.BEAM: ("IfcBeam", "IfcMember"),
    Role.STAIR: ("IfcStair", "IfcStairFlight", "IfcRamp", "IfcRampFlight"),
    Role.RAILING: ("IfcRailing",),
    Role.PIECE: ("IfcFurnishingElement", "IfcDistributionElement", "IfcBuildingElementProxy", "IfcTransportElement",
                 "IfcEquipmentElement", "IfcElectricalElement", "IfcElementAssembly"),
    Role.SPACE: ("IfcSpace",),
}  # fmt: skip
_CURVES = ("IfcConic", "IfcBSplineCurve", "IfcCircleProfileDef", "IfcEllipseProfileDef", "IfcRevolvedAreaSolid")


class Index:
    """Things found by their extent in plan and in height."""

    def __init__(self, lows: Sequence[np.ndarray], highs: Sequence[np.ndarray]) -> None:
        self.low, self.high = np.reshape(lows, (-1, 3)), np.reshape(highs, (-1, 3))
        self.tree = shapely.STRtree(shapely.box(*self.low[:, :2].T, *self.high[:, :2].T))

    def near(self, area: shapely.Geometry | None, low: float, high: float, reach: float = 0.0) -> np.ndarray:
        """Positions of those whose boxes reach between two levels and, given an area, come near its box."""
        if area is None or not len(self.low):
            found = np.arange(len(self.low))
        else:
            x0, y0, x1, y1 = area.bounds  # a diagonal has the box's extent, and is quicker to make
            found = np.sort(self.tree.query(shapely.linestrings([(x0 - reach, y0 - reach), (x1 + reach, y1 + reach)])))
        return found[(self.high[found, 2] > low) & (self.low[found, 2] < high)]


class Fabric:
    def __init__(self, model: ifcopenshell.file) -> None:
        self.model = model
        try:
            self.scale = ifcopenshell.util.unit.calculate_unit_scale(model)
        except UNREADABLE as error:
            raise InputError("the model's length unit cannot be read") from error
        self.ours: list[Element] = []
        self.cut = cache(self._cut)
        self.placement = Placements(self.scale).of
        roles = {}
        for element in model.by_type("IfcElement") + model.by_type("IfcSpace"):
            role = role_of(element)
            if role is Role.PIECE and has_property_set(element, PIECE_PSET):
                self.ours.append(element)
            elif role and element.Representation and not _is_scenery(element):
                roles[element] = role
        # A door or window is measured by its opening, so its own intricate body is only the fallback.
        holes = {e: r.RelatingOpeningElement for e in roles if roles[e] is Role.OPENING for r in e.FillsVoids}
        self.bodies = self._tessellate({e: role for e, role in roles.items() if e not in holes})
        self.bodies |= self._tessellate({e: roles[e] for e, h in holes.items() if not h or h.id() not in self.bodies})
        self.roles = {b: _role_by_shape(b, role) for e, role in roles.items() if (b := self.bodies.get(e.id()))}
        self._by_role = {role: [b for b, r in self.roles.items() if r is role] for role in Role}
        self.spaces = {b.element.GlobalId: b for b in self._by_role[Role.SPACE]}
        self._index = {r: Index([b.low for b in v], [b.high for b in v]) for r, v in self._by_role.items()}

    def _tessellate(self, roles: dict[Element, Role]) -> dict[int, Body]:
        batches = defaultdict(list)
        for element, role in roles.items():
            cut = role in (Role.SLAB, Role.PIECE) and bool(element.HasOpenings)
            large = role in (Role.WALL, Role.SLAB, Role.STAIR, Role.GLAZING, Role.SPACE)
            with suppress(*UNREADABLE):  # a malformed shape is no body
                exact = cut or (large and self._is_curved(element))
                batches[EXACT if exact else QUICK, cut].append(element)
        return {k: b for how, batch in batches.items() for k, b in tessellate(self.model, batch, *how).items()}

    def _is_curved(self, element: Element) -> bool:
        # The walk stops above the faces of meshes, which are straight and many.
        return any(
            _is_curve(e.is_a(True)) or (e.is_a("IfcIndexedPolyCurve") and "ArcIndex" in str(e))
            for shape in element.Representation.Representations or ()
            for item in shape.Items or ()
            if not item.is_a("IfcFacetedBrep")
            for e in self.model.traverse(item, 7)
        )

    def _cut(self, body: Body) -> Body:
        """A wall with its openings subtracted, which is slow and seldom needed."""
        if not body.element.HasOpenings:
            return body
        return body_of(self.model, body.element, cut=True) or body

    def near(
        self,
        roles: Sequence[Role],
        area: shapely.Geometry | None = None,
        low: float = -np.inf,
        high: float = np.inf,
        reach: float = 0.0,
    ) -> list[Body]:
        """Bodies that reach between two levels and whose boxes come near `area`."""
        return [self._by_role[r][i] for r in roles for i in self._index[r].near(area, low, high, reach)]

    def walls(self, area: shapely.Geometry | None, floor: float, reach: float = 0.0) -> shapely.Geometry:
        """The plan of what encloses a floor: walls, columns, curtain walls, and a roof where it comes down."""
        plans = [footprint(b) for b in self.near(ENCLOSING, area, floor + 0.45, floor + 1.0, reach)]
        eaves = [b for b in self.near([Role.SLAB], area, floor + 1.5, floor + 0.6, reach) if not b.upright]
        return union(plans + [b.plan_below(floor + 0.6) for b in eaves])

    def has_walls(self, floor: float) -> bool:
        return bool(len(self._index[Role.WALL].near(None, floor + 0.45, floor + 1.0)))


def footprint(body: Body) -> shapely.Geometry:
    """A body's plan, with some thickness given to a mere sheet."""
    if not body.plan.is_empty:
        return body.plan
    return grown(shapely.multilinestrings(body.triangles[..., :2]), 0.01)


def ancestors(element: Element) -> Iterator[Element]:
    """What an element is a part of, nearest first."""
    seen = {element}
    while (relations := element.Decomposes) and (element := relations[0].RelatingObject) and element not in seen:
        seen.add(element)
        yield element


def text(element: Element | None, *attributes: str) -> list[str]:
    """Those of an entity's attributes that hold text."""
    values = (getattr(element, name, None) for name in attributes)
    return [v.strip() for v in values if isinstance(v, str) and v.strip()]


def names(element: Element) -> list[str]:
    """What an element and its type are called, the most telling first."""
    kind = ifcopenshell.util.element.get_type(element)
    return text(element, "Name", "ObjectType") + text(kind, "Name", "ElementType")


def role_of(element: Element) -> Role | None:
    """The part that an element plays by its class, or by the class of what it belongs to."""
    own = _role_of_class(element.is_a(True))
    if own in (Role.SPACE, Role.OPENING, Role.RAILING, Role.WALL):
        return own
    whole = next((e for e in ancestors(element) if e.is_a("IfcElement")), None)
    if whole is None or whole.is_a("IfcElementAssembly"):
        return own
    inherited = _role_of_class(whole.is_a(True))
    if own is Role.BEAM and inherited is Role.GLAZING:
        return Role.COLUMN  # a mullion
    if own is None and not element.is_a("IfcBuildingElementPart"):
        return None
    return own if own is Role.BEAM and inherited in (Role.SLAB, Role.WALL) else inherited or own


def _is_scenery(element: Element) -> bool:
    """Terrain, trees and lettering are slow to tessellate, and in nobody's way."""
    called = names(element) if element.is_a("IfcBuildingElementProxy") else []
    return any(map(names_nothing_solid, called)) and not any(map(category_from_words, called))


def _role_by_shape(body: Body, role: Role) -> Role:
    """Proxies stand in for anything, and a plate or a covering may lie or stand."""
    element, height = body.element, body.top - body.bottom
    if role is Role.GLAZING and height < 0.1:
        return Role.SLAB
    if role is Role.SLAB and element.is_a("IfcCovering") and height > 0.5 and _thickness(body) < 0.1:
        return Role.WALL
    if role is Role.PIECE and element.is_a("IfcBuildingElementProxy"):
        called = names(element)
        if any(map(category_from_words, called)):
            return role
        if height > 1.0 and any(map(names_a_wall, called)) and _thickness(body) < 0.7:
            return Role.WALL
        if len(body.faces) < 400 and height > 2.0 and body.hull.length > 2.4 and 0.04 < _thickness(body) < 0.4:
            return Role.WALL
        if body.upright and 0.05 < height < 0.5 and body.plan.area > 8:
            return Role.SLAB
    return role


def _thickness(body: Body) -> float:
    return 2 * body.plan.area / body.plan.length if body.plan.length else 0.0


@cache
def _lineage(qualified: str) -> frozenset[str]:
    """The supertypes of a class such as "IFC4.IfcWall", and itself."""
    schema, name = qualified.split(".")
    declaration, found = ifcopenshell.ifcopenshell_wrapper.schema_by_name(schema).declaration_by_name(name), set()
    declaration = declaration.as_entity()
    while declaration:
        found.add(declaration.name())
        declaration = declaration.supertype()
    return frozenset(found)


@cache
def _role_of_class(qualified: str) -> Role | None:
    return next((role for role, classes in _ROLES.items() if _lineage(qualified).intersection(classes)), None)


@cache
def _is_curve(qualified: str) -> bool:
    return not _lineage(qualified).isdisjoint(_CURVES)
