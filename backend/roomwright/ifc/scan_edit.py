"""The Scan panel's Create BIM within a model that exists, for either host."""

import ifcopenshell

from .exchange import unpacked_scene
from .piece import Pose, Record
from .removal import Doomed
from .scanned import add_scene
from .scanned.earlier import remove_scanned


def add_scan(
    model: ifcopenshell.file,
    scene: Record,
    pose: Pose,
    source: str,
    furniture: bool,
    replace: bool,
    notify: Doomed | None = None,
) -> str:
    """Build a scene that lies at `pose` in the model, and say what was made."""
    x, y, z, turn = pose
    if replace:
        remove_scanned(model, source, notify)
    return str(add_scene(model, unpacked_scene(scene).moved(turn, (x, y, z)), source=source, furniture=furniture))
