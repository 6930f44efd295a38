"""Pieces into a model, and out again."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

import ifcopenshell
import ifcopenshell.util.element
import numpy as np

from ..errors import InputError
from ..rooms.room import OTHER, Entity, Room
from ..shapes import piece_name
from .authoring import Author, Instance, has_property_set, upright
from .furniture_types import Design, is_our_type, occurrence_class, type_for
from .own_types import origin_properties, own_type_for
from .piece import OwnType, Pose
from .removal import Doomed, delete
from .representations import mapped
from .spaces import give_parent, space_for

PIECE_PSET = "Roomwright_Piece"


def pose_of(entity: Entity, floor: float) -> Pose:
    return Pose(*entity.center, floor + entity.z, entity.facing + math.pi / 2)


class FurnitureWriter:
    """Edits one model. It remembers entities, so make a new one after anyone else has edited the model."""

    def __init__(self, model: ifcopenshell.file) -> None:
        self.author = Author(model)
        self._untyped: dict[Instance, list[Instance]] | None = None

    @contextmanager
    def many_rooms(self) -> Iterator[None]:
        """Pieces join their types at the block's end, since a type's whole list is written anew each time it grows."""
        self._untyped = untyped = defaultdict[Instance, list[Instance]](list)
        yield
        self._untyped = None
        for kind, pieces in untyped.items():
            self.author.assign_type(kind, pieces)

    def add(
        self,
        room: Room,
        entities: Sequence[Entity],
        own: Sequence[OwnType | None] = (),
        container: Instance | None = None,
    ) -> list[str]:
        """Put new pieces into a room's space, all of them or none, and return their GlobalIds in order.

        A derived room gets its space or that space's shape first, even if there are no pieces.
        `own` holds, for each piece, the user's type that it is to have, or None for one of ours.
        A `container` takes the place of the room's space.
        """
        author = self.author
        for entity in entities:
            numbers = [*entity.center, *entity.size, *np.ravel(entity.cutouts), entity.facing, entity.z, room.elevation]
            if not np.isfinite(numbers).all():
                raise InputError(f"a {entity.category} in {room.title} has no finite place or size")
        with author.all_or_nothing():
            space = container or space_for(author, room)
            frame = author.frame_of(space)
            pieces, by_type = [], defaultdict(list)
            for entity, theirs in zip_longest(entities, own):
                design = Design.of(entity)
                kind = own_type_for(author, theirs) if theirs else type_for(author, design)
                pieces.append(self._piece(room, entity, design, kind, theirs, *frame))
                by_type[kind].append(pieces[-1])
            if pieces:
                self._contain(space, pieces)
            if pieces and not container and not space.Decomposes:
                give_parent(author, space, room)  # Bonsai cannot show what stands in a space of no storey
            for kind, alike in by_type.items():
                if self._untyped is None:
                    author.assign_type(kind, alike)
                else:
                    self._untyped[kind] += alike
            return [piece.GlobalId for piece in pieces]

    def remove(self, guids: Iterable[str], notify: Doomed | None = None) -> list[str]:
        """Delete those of the pieces that are ours, and all that only they used. Returns their GlobalIds.

        Spaces stay, as the user may have built on them. `notify` is shown each entity just before it goes.
        """
        author, model = self.author, self.author.model
        found = {guid: author.find(guid) for guid in guids}
        ours = {guid: e for guid, e in found.items() if e and e.is_a("IfcElement") and has_property_set(e, PIECE_PSET)}
        kinds = {ifcopenshell.util.element.get_type(piece) for piece in ours.values()} - {None}
        author.forget()
        delete(model, ours.values(), notify)
        delete(model, [kind for kind in kinds if not author.typing(kind) and is_our_type(author, kind)], notify)
        return list(ours)

    def _piece(
        self,
        room: Room,
        entity: Entity,
        design: Design,
        kind: Instance,
        own: OwnType | None,
        parent: Instance | None,
        into_parent: np.ndarray,
    ) -> Instance:
        author = self.author
        x, y = entity.center
        pose = pose_of(entity, room.elevation)
        axes = author.axes(into_parent @ upright(*(pose.of(own.origin) if own else pose)))
        name = own.name if own and entity.category == OTHER else piece_name(entity.category)
        piece = author.rooted(
            occurrence_class(author, kind),
            f"{room.id}/{design.tag}/{x:.3f}/{y:.3f}/{entity.z:.3f}",
            Name=name,
            ObjectType=name,
            ObjectPlacement=author.create("IfcLocalPlacement", parent, axes),
            Representation=mapped(author, kind),
        )
        sides = zip(("Width", "Depth", "Height"), author.lengths(np.divide(design.size, 1000)), strict=True)
        properties = {
            "Category": ("IfcLabel", entity.category),
            **{name: ("IfcLengthMeasure", length) for name, length in sides},
            **(origin_properties(author, own.origin) if own else {}),
        }
        author.attach_properties(piece, PIECE_PSET, properties)
        return piece

    def _contain(self, space: Instance, pieces: list[Instance]) -> None:
        key = f"{space.GlobalId}/contents"
        self.author.rooted("IfcRelContainedInSpatialStructure", key, RelatedElements=pieces, RelatingStructure=space)
