"""The user's choices between the scene and the IFC file. `roomwright.ifc.guidance` gives their form."""

import json
from typing import TYPE_CHECKING

from .bundled import Record

if TYPE_CHECKING:
    from .state import State

PRESETS = [("metric", "Metric", ""), ("us", "US", "")]
_UNGUIDED = {"type": "", "wishes": {}, "wheelchair": False}


def gathered(stored: "State") -> Record:
    """All that differs from the defaults. A library's path means nothing on another machine, and is left out."""
    found: Record = {f"Type {item.name}": json.loads(item.record) | {"library": ""} for item in stored.mapped}
    for room in stored.rooms:
        wishes = {wish.name: wish.count for wish in room.wishes}
        if (chosen := {"type": room.given_type, "wishes": wishes, "wheelchair": room.wheelchair}) != _UNGUIDED:
            found[f"Room {room.name}"] = chosen
    return found if stored.preset == PRESETS[0][0] else found | {"Preset": stored.preset}


def adopt(stored: "State", filed: Record) -> None:
    """Take what has changed in the file since it was last read or written. The scene's other choices stay."""
    before = json.loads(stored.filed)
    for name in (name for name in filed if filed[name] != before.get(name)):
        value, (kind, _, subject) = filed[name], name.partition(" ")
        if kind == "Type":
            stored.map_type(subject, value)
        elif kind == "Room" and (room := stored.rooms.get(subject)):
            room.given_type, room.wheelchair = value["type"], value["wheelchair"]
            room.wishes.clear()
            for piece, count in value["wishes"].items():
                room.wish(piece, count)
        elif kind == "Preset" and any(value == key for key, *_ in PRESETS):
            stored.preset = value
    stored.filed = json.dumps(filed)
