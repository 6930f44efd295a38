"""What the user chose in the add-on, kept with the project so that it travels with the file.

Each property is a JSON text: `Room GLOBALID` holds a room's type, wishes and wheelchair setting, `Type CATEGORY` the
user's own type for a category, and `Preset` the standards.
"""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import ifcopenshell
from ifcopenshell.util.element import get_pset

from ..rooms.catalogue import catalogue
from ..rooms.naming import ROOM_TYPES
from .authoring import FORMAT_VERSION, Author
from .piece import OwnType, Record
from .removal import delete

GUIDANCE_PSET = "Roomwright_Guidance"


def read_guidance(model: ifcopenshell.file) -> Record:
    """By the property's name. What is damaged is left out, and so is a type that the project does not hold."""
    author, found = Author(model), {}
    if _is_newer(stored := _stored(author)):
        return {}
    for name, text in stored.items():
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            if value := _checked(author, name, json.loads(text)):
                found[name] = value
    return found


def write_guidance(model: ifcopenshell.file, guidance: Record) -> None:
    """In place of what the project held, unless a newer Roomwright wrote that."""
    author = Author(model)
    if _is_newer(stored := _stored(author)) or guidance == read_guidance(model):
        return
    if stored:
        delete(model, [model.by_id(stored["id"])])
    if guidance:
        texts = {name: ("IfcText", json.dumps(value)) for name, value in guidance.items()}
        author.attach_properties(author.project, GUIDANCE_PSET, texts)


def _stored(author: Author) -> Record:
    return get_pset(author.project, GUIDANCE_PSET) or {}


def _is_newer(stored: Record) -> bool:
    return stored.get("FormatVersion", FORMAT_VERSION) != FORMAT_VERSION


def _checked(author: Author, name: str, value: Any) -> Any:
    match name.partition(" "):
        case "Room", _, _ if value["type"] in ("", *ROOM_TYPES):
            wishes = {piece: int(count) for piece, count in value["wishes"].items()}
            return {"type": value["type"], "wishes": wishes, "wheelchair": bool(value["wheelchair"])}
        case "Type", _, category if category in catalogue() and author.find(value["guid"]):
            own = replace(OwnType.of(value), library="")
            return json.loads(json.dumps(asdict(own)))  # with lists for its tuples, as the add-on has it
        case "Preset", _, _:
            return str(value)
    return None
