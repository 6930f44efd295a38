"""Adding entities to somebody else's model, in its schema and units.

`ifcopenshell.api` is not used, because it stamps owner histories and edits relationships that are already there.
"""

import math
import uuid
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeAlias

import ifcopenshell
import ifcopenshell.guid
import ifcopenshell.util.unit
import numpy as np
from numpy.typing import ArrayLike

from .. import __version__
from ..errors import InputError
from .placements import Placements

Instance: TypeAlias = ifcopenshell.entity_instance

SCAN_PSET = "Roomwright_Scan"  # on all that was made from a scan
MARK = "Roomwright"  # on the contexts, styles and owner history that we add, so that they can be taken out again
FORMAT_VERSION = 1  # of our property sets
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_OID, MARK)


class Author:
    """Holds entities of the model, so it must not outlive an edit by anyone else."""

    def __init__(self, model: ifcopenshell.file) -> None:
        projects = model.by_type("IfcProject")
        if not projects:
            raise InputError("the model has no IfcProject")
        self.model = model
        self.project = projects[0]
        self.is_2x3 = model.schema == "IFC2X3"
        self.metres_per_unit = ifcopenshell.util.unit.calculate_unit_scale(model)
        self._cache: dict[Hashable, Any] = {}
        self._created: list[Instance] = []
        self._changed: list[tuple[Instance, str, Any]] = []
        self._blocks = 0

    def create(self, ifc_class: str, *values: Any, **named: Any) -> Instance:
        self._created.append(self.model.create_entity(ifc_class, *values, **named))
        return self._created[-1]

    def shared(self, ifc_class: str, *values: Any) -> Instance:
        """One entity for all who ask for the same values."""
        key = ifc_class, *(value.id() if isinstance(value, ifcopenshell.entity_instance) else value for value in values)
        return self.once(key, lambda: self.create(ifc_class, *values))

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    def forget(self) -> None:
        """To be called when entities have been deleted."""
        self._cache.clear()

    def change(self, entity: Instance, attribute: str, value: Any) -> None:
        self._changed.append((entity, attribute, getattr(entity, attribute)))
        setattr(entity, attribute, value)

    def append(self, entity: Instance, attribute: str, values: Sequence[Instance]) -> None:
        self.change(entity, attribute, (*(getattr(entity, attribute) or ()), *values))

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Take back the block's edits if it fails. The model's own transactions are left to Bonsai's undo."""
        if not self._blocks:  # nothing earlier can be taken back, and a large edit would hoard it
            self._created.clear()
            self._changed.clear()
        created, changed = len(self._created), len(self._changed)  # an outer block's
        self._blocks += 1
        try:
            yield
        except BaseException:
            self.forget()
            while len(self._changed) > changed:
                setattr(*self._changed.pop())
            while len(self._created) > created:
                self.model.remove(self._created.pop())
            raise
        finally:
            self._blocks -= 1

    def find(self, guid: str | None) -> Instance | None:
        try:
            return self.model.by_guid(guid) if guid else None
        except RuntimeError:
            return None

    def named(self, ifc_class: str, name: str) -> Instance | None:
        return next((entity for entity in self.model.by_type(ifc_class) if entity.Name == name), None)

    def guids(self, key: str) -> Iterator[str]:
        """The GlobalIds that `key` stands for in this project: always the same, and as many as it takes."""
        seed = self.once("project", lambda: self.project.GlobalId)
        return (ifcopenshell.guid.compress(uuid.uuid5(_NAMESPACE, f"{seed}/{key}/{n}").hex) for n in count())

    def rooted(self, ifc_class: str, key: str, **named: Any) -> Instance:
        """An IfcRoot, with the first free GlobalId of `key` unless one is given."""
        guid = named.pop("GlobalId", None) or next(guid for guid in self._unused(key) if self.find(guid) is None)
        return self.create(ifc_class, guid, self.once("history", self._history), **named)

    def _unused(self, key: str) -> Iterator[str]:
        """Goes on from the last, or a thousand walls of one name would each try all before them."""
        return self.once(("guids", key), lambda: self.guids(key))

    def lengths(self, metres: ArrayLike, digits: int = 6) -> Any:
        """In the project's unit, as plain floats or lists, to at least `digits` decimals of a metre."""
        places = digits + math.ceil(math.log10(self.metres_per_unit) - 1e-9)
        return (np.round(np.divide(metres, self.metres_per_unit), places) + 0.0).tolist()

    def point(self, metres: ArrayLike, digits: int = 6) -> Instance:
        return self.shared("IfcCartesianPoint", tuple(self.lengths(metres, digits)))

    def direction(self, vector: ArrayLike) -> Instance:
        return self.shared("IfcDirection", tuple((np.round(np.asarray(vector, float), 10) + 0.0).tolist()))

    def axes(self, matrix: np.ndarray) -> Instance:
        """The IfcAxis2Placement3D of a matrix in metres. Its origin is its own, since editors move that in place."""
        origin = self.create("IfcCartesianPoint", self.lengths(matrix[:3, 3]))
        return self.create("IfcAxis2Placement3D", origin, self.direction(matrix[:3, 2]), self.direction(matrix[:3, 0]))

    def frame_of(self, product: Instance) -> tuple[Instance | None, np.ndarray]:
        """A placement to be relative to and the matrix from the world into it; the world itself, if in doubt."""
        matrix = Placements(self.metres_per_unit).of(product)
        if matrix is not None and np.allclose(matrix[:3, :3] @ matrix[:3, :3].T, np.eye(3), rtol=0, atol=1e-7):
            return product.ObjectPlacement, np.linalg.inv(matrix)
        return None, np.eye(4)

    def polyline(self, points: ArrayLike, digits: int = 6) -> Instance:
        corners = [self.shared("IfcCartesianPoint", tuple(point)) for point in self.lengths(points, digits)]
        return self.create("IfcPolyline", corners)

    def prism(self, rings: Sequence[np.ndarray], matrix: np.ndarray, height: float) -> Instance:
        """An outline and its holes, none of them closed, extruded upwards in the frame of `matrix`."""
        outer, *holes = (self.polyline([*ring, ring[0]]) for ring in rings)
        if holes:
            profile = self.create("IfcArbitraryProfileDefWithVoids", "AREA", None, outer, holes)
        else:
            profile = self.create("IfcArbitraryClosedProfileDef", "AREA", None, outer)
        up = self.direction((0, 0, 1))
        return self.create("IfcExtrudedAreaSolid", profile, self.axes(matrix), up, self.lengths(height))

    def typing(self, kind: Instance) -> Sequence[Instance]:
        return kind.ObjectTypeOf if self.is_2x3 else kind.Types

    def assign_type(self, kind: Instance, products: list[Instance]) -> None:
        if typing := self.typing(kind):  # the schema allows a type only one such relationship
            self.append(typing[0], "RelatedObjects", products)
        else:
            self.rooted("IfcRelDefinesByType", f"{kind.GlobalId}/rel", RelatedObjects=products, RelatingType=kind)

    def attach_properties(self, product: Instance, name: str, values: Mapping[str, tuple[str, Any]]) -> None:
        """Give `product` a property set of its own, from {property: (IFC value type, value)}."""
        values = {"FormatVersion": ("IfcInteger", FORMAT_VERSION), **values}
        properties = [self._property(key, *value) for key, value in values.items()]
        key = f"{product.GlobalId}/{name}"
        pset = self.rooted("IfcPropertySet", key, Name=name, HasProperties=properties)
        self.rooted(
            "IfcRelDefinesByProperties", f"{key}/rel", RelatedObjects=[product], RelatingPropertyDefinition=pset
        )

    def _property(self, name: str, kind: str, value: Any) -> Instance:
        return self.once(
            ("property", name, value),
            lambda: self.create("IfcPropertySingleValue", name, None, self.model.create_entity(kind, value)),
        )

    def body_context(self) -> Instance:
        return self.once("body", lambda: self._context("Model", "MODEL_VIEW", 3))

    def plan_context(self) -> Instance:
        return self.once("plan", lambda: self._context("Plan", "PLAN_VIEW", 2))

    def axis_context(self) -> Instance:
        return self.once("axis", lambda: self._context("Plan", "GRAPH_VIEW", 2, "Axis"))

    def _context(self, kind: str, view: str, dimensions: int, identifier: str = "Body") -> Instance:
        for context in self.model.by_type("IfcGeometricRepresentationSubContext"):
            if (context.ContextType, context.ContextIdentifier, context.TargetView) == (kind, identifier, view):
                return context
        parents = self.model.by_type("IfcGeometricRepresentationContext", include_subtypes=False)
        parent = next((p for p in parents if (p.ContextType or "").lower() == kind.lower()), None)
        if parent is None:
            origin = self.create(f"IfcAxis2Placement{dimensions}D", self.point(np.zeros(dimensions)))
            parent = self.create("IfcGeometricRepresentationContext", MARK, kind, dimensions, 1e-5, origin)
            self.append(self.project, "RepresentationContexts", [parent])
        return self.create(
            "IfcGeometricRepresentationSubContext",
            ContextIdentifier=identifier,
            ContextType=kind,
            ParentContext=parent,
            TargetView=view,
            UserDefinedTargetView=MARK,
        )

    def _history(self) -> Instance | None:
        if not self.is_2x3:  # only there is it required
            return None
        histories = self.model.by_type("IfcOwnerHistory")
        if ours := next(filter(is_our_history, histories), None):
            return ours
        maker = self.create("IfcOrganization", Name=MARK)
        return self.create(
            "IfcOwnerHistory",
            OwningUser=self.create("IfcPersonAndOrganization", self.create("IfcPerson", FamilyName=MARK), maker),
            OwningApplication=self.create("IfcApplication", maker, __version__, MARK, MARK),
            ChangeAction="ADDED",
            # The model's date and not the clock's, so that the same input gives the same file.
            CreationDate=max((history.CreationDate or 0 for history in histories), default=0),
        )


def is_our_history(history: Instance) -> bool:
    return getattr(history.OwningApplication, "ApplicationIdentifier", None) == MARK


def has_property_set(product: Instance, name: str) -> bool:
    definitions = (getattr(rel, "RelatingPropertyDefinition", None) for rel in getattr(product, "IsDefinedBy", ()))
    return any(getattr(definition, "Name", None) == name for definition in definitions)


def upright(x: float, y: float, z: float, angle: float = 0.0) -> np.ndarray:
    """The matrix of a frame at a point, turned about Z."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])
