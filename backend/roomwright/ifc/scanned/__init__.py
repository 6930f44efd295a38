"""A scanned scene as a building: joined walls, doors and windows, slabs, spaces and furniture."""

import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import ifcopenshell
import ifcopenshell.guid
import numpy as np

from ...errors import InputError
from ...files import AnyPath
from ...scan.scene import Scene
from ..editor import Editor
from ..files import check_name, save_model
from ..new_model import blank_model
from ..piece import FAR, Pose
from .storeys import Storey, storeys_of
from .writer import Writer


@dataclass(frozen=True)
class Built:
    counts: dict[str, int]  # by what was made, in the singular
    notes: tuple[str, ...]  # what was assumed or left out, in the user's words

    def __str__(self) -> str:
        """
        >>> print(Built({"wall": 4, "door": 1, "window": 0}, ("4 walls have an assumed thickness",)))
        4 walls, 1 door; 4 walls have an assumed thickness
        """
        counts = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in self.counts.items() if count)
        return "; ".join((counts, *self.notes))


def write_scene(scene: Scene, path: AnyPath, *, source: str = "", furniture: bool = True) -> Built:
    """Write a new IFC4 model to an .ifc or .ifczip file, in the scene's own coordinates.

    `source` names the scan. Without `furniture`, the rooms are empty but keep the types that it showed.
    """
    path = Path(path)
    check_name(path)
    source = source or path.stem
    guid = ifcopenshell.guid.compress(uuid.uuid5(uuid.NAMESPACE_OID, repr(scene)).hex)
    model = blank_model(Path(source).stem, guid)
    built = add_scene(model, scene, source=source, furniture=furniture)
    save_model(model, path)
    return built


def add_scene(model: ifcopenshell.file, scene: Scene, *, source: str, furniture: bool = True) -> Built:
    """Add all of a scene to a model, or nothing. It is given in the model's world coordinates."""
    if not scene.elements:
        raise InputError("there is nothing to build: no walls and no furniture were found")
    x, y, z = np.nan_to_num(np.median([element.center for element in scene.elements], axis=0)).round().tolist()
    # A site at survey coordinates leaves small numbers to all that is on it, and gives Bonsai its false origin.
    origin = Pose(x, y) if max(abs(x), abs(y)) > FAR else Pose()
    storeys = storeys_of(scene.moved(0, (-origin.x, -origin.y, 0)))
    editor = Editor(model)
    with editor.author.all_or_nothing():
        Writer(editor, origin, source, furniture).add(storeys, origin._replace(z=z * (abs(z) > FAR)))
    return _summary(storeys, furniture)


def _summary(storeys: list[Storey], furniture: bool) -> Built:
    counts = Counter({"storey": len(storeys), "space": 0, "wall": 0, "door": 0, "window": 0, "piece": 0})
    for storey in storeys:
        pieces = sum(len(room.entities) for room in storey.rooms) + len(storey.outside)
        counts.update([hole.kind for hole in storey.holes], space=len(storey.rooms), wall=len(storey.walls))
        counts.update(piece=pieces * furniture)
    numbers = {
        "walls with an assumed thickness": sum(wall.assumed for storey in storeys for wall in storey.walls),
        "doors and windows left out, as they lie in no wall": sum(len(storey.homeless) for storey in storeys),
        "pieces in no space": furniture * sum(len(storey.outside) for storey in storeys),
    }
    return Built(dict(counts), tuple(f"{what}: {number}" for what, number in numbers.items() if number))
