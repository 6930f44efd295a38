"""The filters and the last search's hits. They are kept in the window manager, so neither undo nor saving sees them."""

import base64
import json
from array import array

import bpy
import bpy.utils.previews
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .. import state
from ..bundled import Record

PIXELS = 160
TWIN = 0.98  # hits this similar are ticked to begin with
SCOPES = [
    ("model", "Model", "Search this model"),
    ("library", "Library", "Search the library"),
    ("both", "Both", "Search this model and the library"),
]
STATES = [("ANY", "Any", "Furnished or not"), ("FURNISHED", "Furnished", ""), ("EMPTY", "Empty", "")]

_previews: list[bpy.utils.previews.ImagePreviewCollection] = []


class Hit(bpy.types.PropertyGroup):
    found: StringProperty(description="What the backend says of it, in JSON")
    icon: IntProperty()
    ticked: BoolProperty(name="Ticked", description="Give this room the active room's layout")

    @property
    def record(self) -> Record:
        return state.parsed(self.found)


class Search(bpy.types.PropertyGroup):
    scope: EnumProperty(name="Search In", items=SCOPES, default="both")
    furnished: EnumProperty(name="Furniture", items=STATES)
    room_type: StringProperty(name="Type", description="Any, if empty", search=state.offering("room_types"))
    least_area: FloatProperty(name="From m²", min=0, precision=0, step=100)
    most_area: FloatProperty(name="To m²", description="0 sets no limit", min=0, precision=0, step=100)
    count: IntProperty(name="Rooms", description="How many to list", default=12, min=1, max=500)
    query: StringProperty(description="The GlobalId of the room that the hits are like")
    hits: CollectionProperty(type=Hit)
    chosen: IntProperty(name="Hit", min=0)

    @property
    def only(self) -> Record:
        """The backend's `Filter`."""
        return {
            "types": [self.room_type] * bool(self.room_type),
            "least_area": self.least_area,
            "most_area": self.most_area or float("inf"),
            "furnished": {"FURNISHED": True, "EMPTY": False}.get(self.furnished),
        }

    @property
    def shown(self) -> list[Hit]:
        """None once another room is active."""
        room = state.current().room
        return list(self.hits) if room and room.name == self.query else []

    def take(self, query: str, found: list[Record]) -> None:
        (previews,) = _previews
        previews.clear()
        self.hits.clear()
        for number, record in enumerate(found):
            preview, pixels = previews.new(str(number)), array("i", base64.b64decode(record.pop("thumbnail")))
            preview.image_size = preview.icon_size = PIXELS, PIXELS
            preview.image_pixels.foreach_set(pixels)
            preview.icon_pixels.foreach_set(pixels)
            hit = self.hits.add()
            hit.name, hit.found, hit.icon = record["title"], json.dumps(record), preview.icon_id
            hit.ticked = bool(record["guid"]) and record["similarity"] >= TWIN and not record["furnished"]
        self.query, self.chosen = query, 0


def current() -> Search:
    return bpy.context.window_manager.roomwright_similar


CLASSES = (Hit, Search)


def register() -> None:
    _previews.append(bpy.utils.previews.new())
    bpy.types.WindowManager.roomwright_similar = PointerProperty(type=Search)


def unregister() -> None:
    current().hits.clear()
    del bpy.types.WindowManager.roomwright_similar
    bpy.utils.previews.remove(_previews.pop())
