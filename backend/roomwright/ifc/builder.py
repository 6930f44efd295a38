"""Writing a building's fabric: extruded products, their types, and doors and windows in real openings."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..shapes.outlines import rect
from . import joinery
from .authoring import Author, Instance, upright
from .joinery import Part
from .representations import assignable, mapped

CONTAINS, AGGREGATES, MADE_OF = "IfcRelContainedInSpatialStructure", "IfcRelAggregates", "IfcRelAssociatesMaterial"
TYPES = "IfcRelDefinesByType"
_ENDS = {
    CONTAINS: ("RelatingStructure", "RelatedElements"),
    AGGREGATES: ("RelatingObject", "RelatedObjects"),
    MADE_OF: ("RelatingMaterial", "RelatedObjects"),
}


class Builder:
    """Frames are world matrices in metres. Relationships are gathered until `finish`."""

    def __init__(self, author: Author, colours: Mapping[str, str]) -> None:
        self.author, self.colours = author, joinery.COLOURS | dict(colours)
        self.related: dict[tuple[str, Instance], list[Instance]] = defaultdict(list)

    def product(self, ifc_class: str, name: str, within: Instance, frame: np.ndarray, **attributes: Any) -> Instance:
        """Placed relative to `within`."""
        author = self.author
        parent, into_parent = author.once(("frame", within), lambda: author.frame_of(within))
        placement = author.create("IfcLocalPlacement", parent, author.axes(into_parent @ frame))
        return author.rooted(ifc_class, name, Name=name, ObjectPlacement=placement, **attributes)

    def place(self, ifc_class: str, name: str, whole: Instance, frame: np.ndarray, **attributes: Any) -> Instance:
        """A site, a building, a storey or a space."""
        part = self.product(ifc_class, name, whole, frame, CompositionType="ELEMENT", **attributes)
        self.related[AGGREGATES, whole].append(part)
        return part

    def element(self, ifc_class: str, name: str, storey: Instance, frame: np.ndarray, **attributes: Any) -> Instance:
        element = self.product(ifc_class, name, storey, frame, **attributes)
        self.related[CONTAINS, storey].append(element)
        return element

    def shape(self, *views: Instance) -> Instance:
        return self.author.create("IfcProductDefinitionShape", Representations=views)

    def body(self, *parts: Part) -> Instance:
        return self.swept(*((material, [outline], bottom, top) for material, outline, bottom, top in parts))

    def swept(self, *parts: tuple[str, list[np.ndarray], float, float]) -> Instance:
        """As `body`, from outlines that are followed by their holes."""
        author, items = self.author, []
        for material, rings, bottom, top in parts:
            items.append(author.prism(rings, upright(0, 0, bottom), top - bottom))
            if material:
                author.create("IfcStyledItem", items[-1], [self._style(material)])
        return author.create("IfcShapeRepresentation", author.body_context(), "Body", "SweptSolid", items)

    def type(self, ifc_class: str, name: str, parts: list[Part], **attributes: Any) -> Instance:
        """The one of that name, which an earlier edit may have made."""
        author = self.author
        if kind := author.find(next(author.guids(name))):
            return kind
        if parts:
            shape = author.create("IfcRepresentationMap", author.axes(np.eye(4)), self.body(*parts))
            attributes["RepresentationMaps"] = [shape]
        return author.rooted(ifc_class, name, Name=name, **attributes)

    def door_type(self, name: str, parts: list[Part], operation: str = "NOTDEFINED") -> Instance:
        if self.author.is_2x3:
            return self._style_2x3("IfcDoorStyle", name, parts, operation)
        return self.type("IfcDoorType", name, parts, PredefinedType="DOOR", OperationType=operation)

    def window_type(self, width: float, height: float) -> Instance:
        name = f"Window {1000 * width:.0f} x {1000 * height:.0f}"
        parts = joinery.glazed(width, height, math.ceil(width))
        if self.author.is_2x3:
            return self._style_2x3("IfcWindowStyle", name, parts, "NOTDEFINED")
        return self.type("IfcWindowType", name, parts, PredefinedType="WINDOW", PartitioningType="NOTDEFINED")

    def fill(
        self, wall: Instance, storey: Instance, frame: np.ndarray, kind: Instance, size: tuple[float, float, float]
    ) -> Instance:
        """A door or a window in a new opening, whose `size` is its width, its depth about X, and its height."""
        author, (width, depth, height) = self.author, size
        void = self.shape(self.body(("", rect(0, -depth / 2, width, depth / 2), 0, height)))
        predefined = {} if author.is_2x3 else {"PredefinedType": "OPENING"}
        opening = self.product("IfcOpeningElement", "Opening", wall, frame, Representation=void, **predefined)
        ifc_class = kind.is_a().removesuffix("Type").removesuffix("Style")
        filler = self.product(ifc_class, kind.Name, opening, frame, Representation=mapped(author, kind))
        filler.OverallWidth, filler.OverallHeight = author.lengths([width, height])
        key = opening.GlobalId
        author.rooted("IfcRelVoidsElement", f"{key}/void", RelatingBuildingElement=wall, RelatedOpeningElement=opening)
        author.rooted(
            "IfcRelFillsElement", f"{key}/fill", RelatingOpeningElement=opening, RelatedBuildingElement=filler
        )
        self.related[TYPES, kind].append(filler)
        self.related[CONTAINS, storey].append(filler)
        return filler

    def material(self, name: str) -> Instance:
        return self.author.named("IfcMaterial", name) or self.author.create("IfcMaterial", name)

    def finish(self) -> None:
        for (ifc_class, one), many in self.related.items():
            if ifc_class == TYPES:
                self.author.assign_type(one, many)
            else:
                ends = dict(zip(_ENDS[ifc_class], (one, many), strict=True))
                self.author.rooted(ifc_class, f"{ifc_class}/{many[0].GlobalId}", **ends)
        self.related.clear()

    def _style_2x3(self, ifc_class: str, name: str, parts: list[Part], operation: str) -> Instance:
        unknown = {"ConstructionType": "NOTDEFINED", "ParameterTakesPrecedence": False, "Sizeable": False}
        return self.type(ifc_class, name, parts, OperationType=operation, **unknown)

    def _style(self, material: str) -> Instance:
        author = self.author
        if not (style := author.named("IfcSurfaceStyle", material)):
            rgb = (round(channel / 255, 3) for channel in bytes.fromhex(self.colours[material][1:]))
            look = author.create(
                "IfcSurfaceStyleRendering",
                author.create("IfcColourRgb", None, *rgb),
                0.65 * (material == "Glass"),
                ReflectanceMethod="NOTDEFINED",
            )
            style = author.create("IfcSurfaceStyle", material, "BOTH", [look])
        return assignable(author, style)
