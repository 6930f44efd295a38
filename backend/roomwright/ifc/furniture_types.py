"""One IFC type for each kind and size of piece."""

import hashlib
from dataclasses import dataclass

import ifcopenshell
import numpy as np

from ..rooms.catalogue import catalogue
from ..rooms.room import Entity
from ..shapes import piece_name, shape_of
from . import representations
from .authoring import MARK, Author, Instance

_RENAMED_IN_2X3 = {"IfcAudioVisualAppliance.DISPLAY": "IfcElectricAppliance.TV"}


@dataclass(frozen=True)
class Design:
    """What the pieces of one type have in common, in whole millimetres."""

    category: str
    size: tuple[int, ...]
    cutouts: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, entity: Entity) -> "Design":
        size, *cutouts = (tuple(round(1000 * value) for value in values) for values in (entity.size, *entity.cutouts))
        return cls(entity.category, size, tuple(sorted(cutouts)))

    @property
    def name(self) -> str:
        """
        >>> Design("double bed", (1600, 2100, 1000), ()).name
        'Double bed 1600 x 2100'
        >>> Design("worktop", (2400, 600, 30), ((-300, 0, 600, 400),)).name
        'Worktop 2400 x 600 x 30, cut-out at 900'
        """
        usual = self.size[2] == round(1000 * catalogue()[self.category].sizes[0][2])
        sides = " x ".join(map(str, self.size[: 2 if usual else 3]))
        holes = "".join(f", cut-out at {x + self.size[0] // 2}" for x, *_ in self.cutouts)
        return f"{piece_name(self.category)} {sides}{holes}"[:255]

    @property
    def tag(self) -> str:
        digest = hashlib.sha256(repr((self.category, self.size, self.cutouts)).encode()).hexdigest()
        return f"{MARK} {digest[:16]}"


def type_for(author: Author, design: Design) -> Instance:
    return author.once(design, lambda: _find(author, design.tag) or _create(author, design))


def is_our_type(author: Author, kind: Instance) -> bool:
    return kind == _find(author, getattr(kind, "Tag", None) or "")


def occurrence_class(author: Author, kind: Instance) -> str:
    if author.is_2x3 and not kind.is_a("IfcBuildingElementProxyType"):
        return "IfcFurnishingElement" if kind.is_a("IfcFurnishingElementType") else "IfcFlowTerminal"
    return kind.is_a().removesuffix("Type")


def _find(author: Author, tag: str) -> Instance | None:
    """Our GlobalIds follow from the tag, so a user's copy of our type, which gets a new one, is not taken for it."""
    candidates = map(author.find, author.guids(tag))
    return next(kind for kind in candidates if kind is None or getattr(kind, "Tag", None) == tag)


def _create(author: Author, design: Design) -> Instance:
    size, *cutouts = (tuple(value / 1000 for value in values) for values in (design.size, *design.cutouts))
    shape = shape_of(design.category, size, tuple(cutouts))
    origin = author.shared("IfcAxis2Placement3D", author.point(np.zeros(3)))
    # The body comes first: viewers that read only one representation take the first.
    views = representations.body(author, shape), representations.symbol(author, shape)
    ifc_class, attributes = _classify(author, design.category)
    kind = author.rooted(
        ifc_class,
        design.tag,
        Name=design.name,
        RepresentationMaps=[author.create("IfcRepresentationMap", origin, view) for view in views],
        Tag=design.tag,
        ElementType=piece_name(design.category),
        **attributes,
    )
    material = representations.material(author, shape.material)
    author.rooted(
        "IfcRelAssociatesMaterial", f"{design.tag}/material", RelatedObjects=[kind], RelatingMaterial=material
    )
    return kind


def _classify(author: Author, category: str) -> tuple[str, dict[str, str]]:
    """The type's class and its enumerated attributes, as far as the model's schema has them."""
    key = catalogue()[category].ifc
    name, predefined = (_RENAMED_IN_2X3.get(key, key) if author.is_2x3 else key).split(".")
    schema = ifcopenshell.ifcopenshell_wrapper.schema_by_name(author.model.schema_identifier)
    attributes = {}
    for attribute in schema.declaration_by_name(f"{name}Type").all_attributes():
        if attribute.name() == "AssemblyPlace":
            attributes["AssemblyPlace"] = "NOTDEFINED"
        elif attribute.name() == "PredefinedType":
            known = attribute.type_of_attribute().declared_type().enumeration_items()
            attributes["PredefinedType"] = predefined if predefined in known else "USERDEFINED"
    return f"{name}Type", attributes
