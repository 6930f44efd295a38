"""Rooms and scenes between two of our own processes. Unlike JSON Lines, this form loses nothing and checks nothing."""

from dataclasses import asdict, replace
from typing import Any

from ..rooms.room import Entity, Obstacle, Opening, Room
from ..scan.scene import Element, Level, Scene
from .piece import Record

_OPENINGS = ("doors", "windows", "open_sides", "wet_walls")
_PARTS = dict.fromkeys(_OPENINGS, Opening) | {"obstacles": Obstacle, "entities": Entity}


def packed(room: Room) -> Record:
    """Without our own pieces, which the editor keeps track of."""
    return asdict(replace(room, entities=tuple(e for e in room.entities if not e.ours)))


def unpacked(record: Record) -> Room:
    parts = {key: tuple(kind(**_frozen(part)) for part in record.get(key, ())) for key, kind in _PARTS.items()}
    return Room(**_frozen(record | parts))


def unpacked_scene(record: Record) -> Scene:
    """From what `asdict` made of one."""
    elements = tuple(Element(**_frozen(element)) for element in record["elements"])
    return Scene(elements, tuple(Level(**_frozen(level)) for level in record["levels"]))


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _frozen(member) for key, member in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
