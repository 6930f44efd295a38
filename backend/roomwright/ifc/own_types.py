"""The user's own furniture types: listing them, measuring them, and bringing them from a library."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ifcopenshell
import ifcopenshell.api.project

from ..errors import InputError
from .authoring import MARK, Author, Instance
from .files import open_model
from .piece import OwnType, Pose

_CLASSES = ("IfcFurnishingElementType", "IfcFlowTerminalType", "IfcBuildingElementProxyType")


def offered_types(model: ifcopenshell.file) -> list[Instance]:
    """Types that have a shape and could be furniture, but for ours."""
    kinds = (kind for name in _CLASSES for kind in model.by_type(name))
    return [kind for kind in kinds if kind.RepresentationMaps and not (kind.Tag or "").startswith(MARK)]


def own_type_for(author: Author, own: OwnType) -> Instance:
    """The type in the model. One from a library is appended, in the model's unit, and is not taken back on failure."""
    if kind := author.find(own.guid):
        return kind
    if not own.library:
        raise InputError(f"the type {own.name} is no longer in the project")
    library = author.once(("library", own.library), lambda: open_model(Path(own.library)))
    if library.schema != author.model.schema:
        raise InputError(f"{own.name} is an {library.schema} type, which an {author.model.schema} project cannot hold")
    if not (kind := Author(library).find(own.guid)):
        raise InputError(f"the type {own.name} is no longer in {own.library}")
    return ifcopenshell.api.project.append_asset(author.model, library=library, element=kind)


def origin_properties(author: Author, origin: Pose) -> dict[str, tuple[str, Any]]:
    """A piece is placed by its type's origin, so its property set says where in its box that lies."""
    lengths = zip("XYZ", author.lengths(origin[:3]), strict=True)
    turn = {"OriginTurn": ("IfcInteger", round(math.degrees(origin.angle)))}
    return {f"Origin{axis}": ("IfcLengthMeasure", length) for axis, length in lengths} | turn


def origin_from(values: Mapping[str, Any], metres_per_unit: float) -> Pose | None:
    """What `origin_properties` wrote, if anything."""
    numbers = [values.get(f"Origin{key}", "") for key in ("X", "Y", "Z", "Turn")]
    if not all(isinstance(number, int | float) for number in numbers):
        return None
    x, y, z = (metres_per_unit * length for length in numbers[:3])
    return Pose(x, y, z, math.radians(numbers[3]))
