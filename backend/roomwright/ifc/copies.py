"""Which of the user's pieces can be copied as further occurrences of their own types."""

import math
from collections import Counter
from contextlib import suppress

import ifcopenshell
import ifcopenshell.util.element
import numpy as np
from ifcopenshell.util.placement import get_cartesiantransformationoperator3d, get_local_placement

from ..rooms.room import Entity, Room
from .authoring import Author, Instance
from .damage import UNREADABLE
from .furniture import pose_of
from .furniture_types import is_our_type
from .piece import OwnType, Pose


def own_types_in(model: ifcopenshell.file, room: Room) -> dict[str, OwnType]:
    """By each piece's GlobalId. L-shaped and holed pieces are not offered, as a copy cannot be mirrored."""
    author, boxes, found = Author(model), Counter(e.guid for e in room.entities), {}
    for piece in room.entities:
        if piece.guid and boxes[piece.guid] == 1 and not piece.cutouts and (element := author.find(piece.guid)):
            with suppress(*UNREADABLE):
                if own := _own_type(author, element, piece, room.elevation):
                    found[piece.guid] = own
    return found


def _own_type(author: Author, element: Instance, piece: Entity, floor: float) -> OwnType | None:
    """None unless the piece's body is exactly its type's, upright and unscaled."""
    kind = ifcopenshell.util.element.get_type(element)
    if not kind or is_our_type(author, kind):
        return None
    offered = {m for m in kind.RepresentationMaps or () if m.MappedRepresentation.RepresentationIdentifier == "Body"}
    bodies = (shape for shape in element.Representation.Representations if shape.RepresentationIdentifier == "Body")
    parts = [item for body in bodies for item in body.Items]
    if not parts or {getattr(item, "MappingSource", None) for item in parts} != offered:
        return None
    first, *others = (get_cartesiantransformationoperator3d(item.MappingTarget) for item in parts)
    placed = get_local_placement(element.ObjectPlacement) @ first
    (cos, sin), (x, y, z) = placed[:2, 0], (placed[:3, 3] * author.metres_per_unit).tolist()
    upright = np.allclose(placed[:3, :3], [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], atol=1e-4)
    if not upright or abs(math.hypot(cos, sin) - 1) > 1e-4 or not all(np.allclose(first, other) for other in others):
        return None
    within = pose_of(piece, floor).inverse().of(Pose(x, y, z, math.atan2(sin, cos)))
    return OwnType(kind.GlobalId, kind.Name or piece.label, piece.size, within)
