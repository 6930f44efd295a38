"""The levels of a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import ifcopenshell.util.element
import numpy as np

from .fabric import Fabric, Role, ancestors, text
from .floors import DROP
from .meshes import Element


@dataclass(frozen=True)
class Storey:
    guid: str | None
    name: str
    level: float  # world Z

    @property
    def title(self) -> str:
        return self.name or f"Level {self.level:+.2f} m"


def storeys_of(fabric: Fabric) -> list[Storey]:
    """From the lowest up. A model without storeys has one, at the foot of its walls."""
    feet: dict[Element | None, list[float]] = {}
    for wall in fabric.near([Role.WALL]):
        feet.setdefault(ifcopenshell.util.element.get_container(wall.element), []).append(wall.bottom)
    found = []
    for storey in fabric.model.by_type("IfcBuildingStorey"):
        placed = fabric.placement(storey)
        stated = storey.Elevation * fabric.scale if isinstance(storey.Elevation, float) else 0.0
        level = stated if placed is None else float(placed[2, 3])
        # Some exporters leave every storey at the origin, and place only the walls.
        if storey in feet and min(feet[storey]) > level + 2 * DROP:
            level = float(np.median(feet[storey]))
        found.append(Storey(storey.GlobalId, next(iter(text(storey, "Name", "LongName")), ""), level))
    if not found and feet:
        found.append(Storey(None, "", min(map(min, feet.values()))))
    return sorted(found, key=lambda storey: storey.level)


def storey_of(space: Element, floor: float | None, storeys: Sequence[Storey]) -> Storey:
    """The storey that a space belongs to, or else the one at its floor."""

    def among(wholes: Iterable[Element | None]) -> Storey | None:
        guids = {whole.GlobalId for whole in wholes if whole}
        return next((storey for storey in storeys if storey.guid in guids), None)

    if own := among(ancestors(space)) or among([ifcopenshell.util.element.get_container(space)]):
        return own
    return min(storeys, key=lambda storey: abs(storey.level - (floor or 0.0)), default=Storey(None, "", floor or 0.0))
