"""Files that hold rooms, IFC and JSON Lines, behind one face."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from .errors import InputError, RoomwrightError
from .ifc.authoring import SCAN_PSET
from .ifc.copies import own_types_in
from .ifc.damage import blaming_the_model
from .ifc.editor import PIN_PSET, Editor
from .ifc.files import open_model, save_model
from .ifc.furniture import FurnitureWriter
from .ifc.guidance import read_guidance
from .ifc.lined_up import lined_up_with
from .ifc.new_model import model_of
from .ifc.piece import OwnType, Piece
from .ifc.read import read_rooms
from .rooms.guess import type_rooms
from .rooms.jsonl import Record, entity_record, read_records, room_record, write_records
from .rooms.outcome import Outcome
from .rooms.room import Room

SUFFIXES = (".ifc", ".ifczip", ".jsonl")


def is_lines(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl"


class IfcDocument:
    def __init__(self, path: Path) -> None:
        self.model = open_model(path)
        survey = read_rooms(self.model)
        guidance = read_guidance(self.model)
        self.rooms, self.notes = [_as_guided(room, guidance) for room in survey.rooms], list(survey.notes)
        self._own_types: dict[str, OwnType] = {}
        self._keep(Editor(self.model).pieces(SCAN_PSET))

    def keep_pinned(self) -> None:
        self._keep(Editor(self.model).pieces(PIN_PSET))

    def _keep(self, pieces: list[Piece]) -> None:
        """Count those that are pinned, as scanned ones are, or were moved in the add-on as the user's own."""
        kept = {piece.guid for piece in pieces if piece.stays}
        self.rooms = [
            replace(room, entities=tuple(replace(e, ours=False) if e.guid in kept else e for e in room.entities))
            for room in self.rooms
        ]

    def leave_out_building(self) -> None:
        """From now on, only the new pieces are saved."""
        self.model = lined_up_with(self.model)

    def copyable(self, room: Room) -> Collection[str]:
        """The GlobalIds that new pieces may be a `copy_of`."""
        self._own_types |= own_types_in(self.model, room)
        return self._own_types.keys()

    def save(self, changed: dict[int, Outcome], path: Path) -> None:
        """`changed` holds outcomes by the room's index. One that cannot be written is replaced by the reason."""
        if is_lines(path):
            records = [room_record(room) for room in self.rooms]
            return write_records(_updated(records, self.rooms, changed), path)
        writer, stale = FurnitureWriter(self.model), list[str]()
        with blaming_the_model(), writer.many_rooms():
            for index, outcome in changed.items():
                try:
                    stale += self._add(writer, self.rooms[index], outcome)
                except RoomwrightError as error:
                    changed[index] = Outcome(self.rooms[index], skipped=str(error))
        writer.remove(stale)
        return save_model(self.model, path)

    def _add(self, writer: FurnitureWriter, before: Room, outcome: Outcome) -> list[str]:
        """Returns the GlobalIds of the pieces that the new ones replace."""
        if before.problem:
            return []
        new = outcome.layouts[0].entities if outcome.layouts else ()
        writer.add(outcome.room, new, [self._own_types.get(e.copy_of or "") for e in new])
        kept = {e.guid for e in outcome.room.entities}
        return [e.guid for e in before.entities if e.guid and e.guid not in kept]


class LinesDocument:
    def __init__(self, path: Path) -> None:
        pairs = list(read_records(path))
        self.records, self.notes = [record for record, _ in pairs], list[str]()
        # Lines stand alone, so one room's guessed type must not depend on the others.
        self.rooms = [room if room.room_type or room.problem else type_rooms([room])[0] for _, room in pairs]

    def copyable(self, room: Room) -> Collection[str]:
        return ()

    def save(self, changed: dict[int, Outcome], path: Path) -> None:
        if is_lines(path):
            return write_records(_updated(self.records, self.rooms, changed), path)
        rooms = [changed[i].room if i in changed else room for i, room in enumerate(self.rooms)]
        if any(not e.ours for room in rooms for e in room.entities):
            raise InputError("rooms that already hold others' furniture cannot go from JSON Lines to IFC; write .jsonl")
        buildings = [str(record.get("building") or "") for record in self.records]
        placed = [replace(r, storey=f"{b} {r.storey}".strip()) for b, r in zip(buildings, rooms, strict=True)]
        return save_model(model_of([room for room in placed if not room.problem], path.stem), path)


Document = IfcDocument | LinesDocument


def open_document(path: Path) -> Document:
    return LinesDocument(path) if is_lines(path) else IfcDocument(path)


def _as_guided(room: Room, guidance: Record) -> Room:
    """With the type that the user gave it in the add-on."""
    given = guidance.get(f"Room {room.id}", {}).get("type")
    return replace(room, room_type=given, type_source="given") if given else room


def _updated(records: Sequence[Record], rooms: Sequence[Room], changed: dict[int, Outcome]) -> list[Record]:
    """Each line keeps every field and piece that it had, but for our own pieces where they were replaced."""
    updated = list(records)
    for index, outcome in changed.items():
        record = {**records[index], "skipped": outcome.skipped, "missing": list(outcome.missing)}
        record |= {"remarks": list(outcome.remarks)} if outcome.remarks else {}
        if not outcome.room.problem and (outcome.layouts or not record.get("room_type")):
            typed = outcome.room.room_type != rooms[index].room_type or not record.get("room_type")
            record |= {"room_type": outcome.room.room_type, "type_source": outcome.room.type_source} if typed else {}
        if outcome.layouts:
            best, *others = (list(map(entity_record, layout.entities)) for layout in outcome.layouts)
            theirs = [e for e in record.get("entities") or () if e.get("ours") is not True]
            record |= {"entities": theirs + best, "alternatives": others}
        updated[index] = record
    return updated
