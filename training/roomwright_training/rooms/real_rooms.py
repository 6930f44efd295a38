"""The real rooms that may be trained on. The evaluation files of the same folder are never opened here."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from roomwright.rooms.jsonl import read_records
from roomwright.rooms.room import Room

FURNISHED = ("ithor.jsonl", "robocasa.jsonl", "r2v.jsonl")
EMPTY = ("shells/r2v.jsonl",)
_DOORS_KNOWN = ("r2v.jsonl", *EMPTY)


def _read(folder: Path, names: tuple[str, ...]) -> list[Room]:
    return [room for name in names for _, room in read_records(folder / name) if room.room_type and not room.problem]


@cache
def real_outlines(folder: Path) -> list[Room]:
    """Emptied rooms for the designer to furnish."""
    return [replace(room, entities=()) for room in _read(folder, _DOORS_KNOWN) if room.doors or room.open_sides]


def peoples_layouts(folder: Path) -> list[Room]:
    return [room for room in _read(folder, FURNISHED) if room.entities]
