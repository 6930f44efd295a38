"""What an interactive editor needs beyond adding and removing: pins, moves, and pieces read back one by one."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import ifcopenshell
import ifcopenshell.util.element

from ..rooms.catalogue import catalogue
from ..rooms.room import OTHER, Entity, Room
from .authoring import Instance, has_property_set, upright
from .contents import our_entity
from .damage import UNREADABLE
from .furniture import PIECE_PSET, FurnitureWriter, pose_of
from .own_types import origin_from
from .piece import OwnType, Piece, Pose
from .placements import Placements
from .removal import delete
from .spaces import space_for

PIN_PSET = "Roomwright_Pin"
PIECE_CLASSES = ("IfcFurnishingElement", "IfcFlowTerminal", "IfcBuildingElementProxy")


def entity_of(piece: Piece, floor: float, ours: bool = True) -> Entity:
    x, y, z, angle = piece.pose
    return Entity(
        piece.category, (x, y), piece.size, angle - math.pi / 2, round(z - floor, 6), piece.cutouts, ours=ours
    )


def new_piece(entity: Entity, floor: float, own: OwnType | None = None) -> Piece:
    pose = pose_of(entity, floor)
    return Piece(entity.category, entity.size, pose, pose, entity.cutouts, own=own)


class Editor(FurnitureWriter):
    def pieces(self, marked: str = PIECE_PSET) -> list[Piece]:
        """Ours, or those of them that have another property set."""
        elements = (element for name in PIECE_CLASSES for element in self.author.model.by_type(name))
        marked_ones = (element for element in elements if has_property_set(element, marked))
        placements = Placements(self.author.metres_per_unit)
        return [piece for element in marked_ones if (piece := self.read(element, placements))]

    def read(self, element: Instance, placements: Placements | None = None) -> Piece | None:
        """None for what is not one of our pieces, or is too damaged to count as one."""
        if not (values := _values(element, PIECE_PSET)):
            return None
        scale, entity = self.author.metres_per_unit, None
        with suppress(*UNREADABLE):
            entity = our_entity(
                self.author.model, element, values, (placements or Placements(scale)).of(element), scale
            )
        if entity is None or (entity.category not in catalogue() and entity.category != OTHER):
            return None
        piece = replace(new_piece(entity, 0.0), guid=element.GlobalId)
        origin, kind = origin_from(values, scale), ifcopenshell.util.element.get_type(element)
        if origin and kind:
            piece = replace(piece, own=OwnType(kind.GlobalId, kind.Name or "", piece.size, origin))
        pin = _values(element, PIN_PSET)
        with suppress(KeyError, TypeError, ValueError):  # the command line writes no pins
            return replace(piece, pinned=pin["Pinned"] is True, home=Pose(*map(float, str(pin["Home"]).split())))
        return piece

    def place(self, room: Room, pieces: Sequence[Piece], container: Instance | None = None) -> list[str]:
        """`add`, with each piece's pin. A GlobalId follows from the home, so moving a piece does not change it."""
        entities = [entity_of(replace(piece, pose=piece.home), room.elevation) for piece in pieces]
        guids = self.add(room, entities, [piece.own for piece in pieces], container)
        for guid, piece in zip(guids, pieces, strict=True):
            if piece.pose != piece.home:
                self.move(replace(piece, guid=guid), room)
            self.pin(replace(piece, guid=guid))
        return guids

    def pin(self, piece: Piece) -> None:
        """Record the piece's pin and its home, which shows later that it was moved."""
        author = self.author
        element = author.model.by_guid(piece.guid)
        if before := _values(element, PIN_PSET):
            author.forget()
            delete(author.model, [author.model.by_id(before["id"])])
        home = " ".join(f"{value:z.4f}" for value in piece.home)
        author.attach_properties(element, PIN_PSET, {"Pinned": ("IfcBoolean", piece.pinned), "Home": ("IfcText", home)})

    def move(self, piece: Piece, room: Room | None) -> None:
        """Put a piece where its pose says, and into the space of the room that it now stands in."""
        author = self.author
        element = author.model.by_guid(piece.guid)
        before = ifcopenshell.util.element.get_container(element)
        space = space_for(author, room) if room else before
        parent, into_parent = author.frame_of(space)
        placement = element.ObjectPlacement
        unused = [placement.RelativePlacement]
        placement.PlacementRelTo = parent
        placement.RelativePlacement = author.axes(
            into_parent @ upright(*piece.pose.of(piece.own.origin if piece.own else Pose()))
        )
        unused = [axes for axes in unused if not author.model.get_total_inverses(axes)]
        if space != before:
            for relation in element.ContainedInStructure:
                if rest := [other for other in relation.RelatedElements if other != element]:
                    relation.RelatedElements = rest
                else:
                    unused.append(relation)
            self._contain(space, [element])
        author.forget()
        delete(author.model, unused)


def _values(element: Instance, name: str) -> dict:
    return ifcopenshell.util.element.get_pset(element, name, should_inherit=False) or {}
