"""What the add-on keeps in the scene, where undo and the .blend file look after it."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from . import guidance, hosts
from .bundled import Pose, Record, RoomwrightError

FORMAT = 1
TOO_NEW = "this file was saved by a newer Roomwright; update the add-on"
FRONTS = [  # numbered by the quarter turns that bring that side to -Y
    (side, f"Front {side}", f"The front of the type's own model looks along {side}", turns)
    for turns, side in enumerate(("-Y", "-X", "+Y", "+X"))
]


@lru_cache(maxsize=2**15)
def parsed(text: str) -> Any:
    """Stored JSON, which its readers share and must not change."""
    return json.loads(text)


def offering(key: str) -> Callable[[Any, bpy.types.Context, str], Iterable[str]]:
    """A text field's search through one of the backend's lists."""
    return lambda _, context, text: context.scene.roomwright.choices.get(key, ())


class Wish(bpy.types.PropertyGroup):
    """`name` is the piece."""

    count: IntProperty(name="Count", description="How many the room is to have; 0 leaves the piece out", min=0, max=200)


class RoomItem(bpy.types.PropertyGroup):
    """`name` is the space's GlobalId."""

    title: StringProperty()
    storey: StringProperty()
    storey_id: StringProperty()
    area: FloatProperty()
    usual: BoolProperty(description="Whether rooms of its type get furniture")
    surveyed: StringProperty(description="The room as the backend read it, in JSON")
    given_type: StringProperty()
    wishes: CollectionProperty(type=Wish)
    wheelchair: BoolProperty(name="Wheelchair", description="Keep a turning circle and transfer spaces in this room")
    alternative: IntProperty()
    remark: StringProperty(description="Why the last press added nothing, or left something out")

    @property
    def record(self) -> Record:
        given = {"room_type": self.given_type, "type_source": "given"} if self.given_type else {}
        return parsed(self.surveyed) | given

    def wish(self, piece: str, count: int) -> None:
        wish = self.wishes.get(piece) or self.wishes.add()
        wish.name, wish.count = piece, count


class TypeItem(bpy.types.PropertyGroup):
    """One of the user's types. In `mapped`, `name` is the category that it stands for."""

    record: StringProperty()


def reveal_active(self: "State", context: bpy.types.Context) -> None:
    if self.room and (host := hosts.current()):
        host.reveal(self.room.record["elevation"])


def _suggest_category(self: "State", context: bpy.types.Context) -> None:
    if (offer := self.offered.get(self.offer)) and (category := parsed(offer.record)["category"]):
        self.offer_category = category if category in self.choices["own"] else ""


class State(bpy.types.PropertyGroup):
    format: IntProperty(description="The version of what is stored here; 0 while nothing is")
    reading: StringProperty(description="Tells one reading of the model from another")
    survey: StringProperty(description="What holds for the whole model, in JSON", default="{}")
    filed: StringProperty(description="The user's choices as the IFC file holds them, in JSON", default="{}")
    rooms: CollectionProperty(type=RoomItem)
    active: IntProperty(name="Room", min=0, update=reveal_active)
    seed: IntProperty(name="Seed", description="The same seed gives the same layouts", min=0)
    preset: EnumProperty(name="Sizes", items=guidance.PRESETS)
    show_overlay: BoolProperty(name="Overlay", description="Show door swings, clearances and paths", default=True)

    library: StringProperty(name="Library", description="An IFC file; if empty, the project", subtype="FILE_PATH")
    offered: CollectionProperty(type=TypeItem)
    offer: StringProperty(name="Type", update=_suggest_category)
    offer_category: StringProperty(name="Use For", search=offering("own"), search_options=set())
    offer_front: EnumProperty(name="Front", items=FRONTS)
    mapped: CollectionProperty(type=TypeItem)

    @property
    def room(self) -> RoomItem | None:
        return self.rooms[self.active] if self.active < len(self.rooms) else None

    @property
    def facts(self) -> Record:
        return parsed(self.survey)

    @property
    def choices(self) -> Record:
        return self.facts.get("choices", {})

    @property
    def origin(self) -> Pose:
        """Blender's frame within the model's."""
        return Pose(*self.facts["origin"])

    def check_format(self) -> None:
        if self.format > FORMAT:
            raise RoomwrightError(TOO_NEW)

    def map_type(self, category: str, own: Record) -> None:
        item = self.mapped.get(category) or self.mapped.add()
        item.name, item.record = category, json.dumps(own)

    def forget_project(self) -> None:
        """Of the user's choices, only the types that come from a library hold for the next one."""
        self.rooms.clear()
        self.property_unset("filed")
        for name in [item.name for item in self.mapped if not parsed(item.record)["library"]]:
            self.mapped.remove(self.mapped.find(name))

    def take(self, survey: Record, reading: str) -> None:
        """Hold a new reading. What the user chose for a room stays with it."""
        active = self.room and self.room.name
        found = {entry["record"]["id"]: entry for entry in reversed(survey["rooms"])}
        for index in reversed([i for i, room in enumerate(self.rooms) if room.name not in found]):
            self.rooms.remove(index)
        for index, (guid, entry) in enumerate(reversed(found.items())):
            room = self.rooms.get(guid) or self.rooms.add()
            room.name, room.title, room.area, room.usual = guid, entry["title"], entry["area"], entry["usual"]
            record = entry["record"]
            room.storey, room.storey_id = record["storey"] or "Unnamed storey", record["storey_guid"] or ""
            room.surveyed = json.dumps(record)
            self.rooms.move(self.rooms.find(guid), index)
        if active not in found:
            active = next((room.name for room in self.rooms if room.usual), "")
        guidance.adopt(self, survey["guidance"])
        self.survey = json.dumps({key: value for key, value in survey.items() if key not in ("rooms", "guidance")})
        self.format, self.reading = FORMAT, reading
        self.active = max(0, self.rooms.find(active))


def current() -> State:
    return bpy.context.scene.roomwright


CLASSES = (Wish, RoomItem, TypeItem, State)


def register() -> None:
    bpy.types.Scene.roomwright = PointerProperty(type=State)


def unregister() -> None:
    del bpy.types.Scene.roomwright
