"""A scan's source, results and view, kept in the scene, where undo and the .blend file look after them."""

import json
import math
from pathlib import Path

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

from .. import state, watch
from ..bundled import FAR, Pose, Record, RoomwrightError
from ..state import parsed

FORMAT = 1
FOUND = "AUTO", "Automatic", "As it is found from the points"
UPS = [FOUND, *((axis, axis.upper(), "") for axis in ("z", "y", "x", "-z", "-y", "-x"))]
_UNITS = {"m": "Metres", "cm": "Centimetres", "mm": "Millimetres", "in": "Inches", "ft": "Feet"}
UNITS = [FOUND, *((unit, name, "") for unit, name in _UNITS.items())]
KINDS = [
    ("any", "Any", "Let the model say what was clicked"),
    *(
        (kind, kind.capitalize(), f"What is clicked is {words}")
        for kind, words in (("furniture", "furniture"), ("door", "a door"), ("window", "a window"))
    ),
]
UNDER = 0.15  # a storey is shown from this far below its floor
FOOT = 0.8  # a result is on the storey of the point this far above its underside, or of its middle if that is lower


def caption(name: str) -> str:
    return name.capitalize().replace("Tv", "TV")


def _redraw(self: object, context: bpy.types.Context) -> None:
    watch.redraw()


class Result(bpy.types.PropertyGroup):
    """`name` is what it is called."""

    element: StringProperty(description="As the backend knows it, in JSON")
    theirs: BoolProperty(description="The user clicked or corrected it, so Predict keeps it")

    @property
    def record(self) -> Record:
        return parsed(self.element)

    def take(self, record: Record, theirs: bool) -> None:
        self.name, self.element, self.theirs = record["category"] or record["kind"], json.dumps(record), theirs


class ScanState(bpy.types.PropertyGroup):
    format: IntProperty(description="The version of what is stored here; 0 while nothing is")
    path: StringProperty(description="The file or folder that was last named")
    object: PointerProperty(type=bpy.types.Object, description="The object that was named instead")
    loaded: StringProperty(description="What the results are of, and what levelling found, in JSON", default="{}")

    up: EnumProperty(name="Up", items=UPS)
    unit: EnumProperty(name="Unit", items=UNITS)
    use_heading: BoolProperty(name="Walls At", description="Give the walls' direction")
    heading: FloatProperty(name="Walls At", description="From the X axis", subtype="ANGLE")
    use_floor: BoolProperty(name="Floor At", description="Give the lowest floor's height")
    floor: FloatProperty(name="Floor At", description="In metres, in the cloud's own coordinates")

    results: CollectionProperty(type=Result)
    deleted: CollectionProperty(type=Result)  # which Predict must not bring back
    levels: StringProperty(description="The storeys of the results, in JSON", default="[]")
    active: IntProperty(name="Result", default=-1, min=-1, update=_redraw)
    click: StringProperty(description="The last click and the results before it, in JSON")

    kind: EnumProperty(name="Clicked Object", items=KINDS)
    intensity: FloatProperty(
        name="Intensity",
        description="How strongly a click's mask stands out from the rest of the cloud",
        default=1.0,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    use_sam: BoolProperty(
        name="SAM", description="Take masks from the SAM model that the preferences name. Press Install SAM there first"
    )

    show_cloud: BoolProperty(name="Cloud", description="Show the points", default=True, update=_redraw)
    show_results: BoolProperty(name="Results", description="Show what was found", default=True, update=_redraw)
    code: BoolProperty(description="Whether the points are shown in the four-colour code")
    storey: IntProperty(name="Storey", min=0, update=_redraw)
    cut: FloatProperty(
        name="Cut At",
        description="Hide the points that are higher than this above the floor",
        default=1.9,
        min=0.1,
        soft_max=5.0,
        unit="LENGTH",
        update=_redraw,
    )

    @property
    def facts(self) -> Record:
        return parsed(self.loaded)

    @property
    def named(self) -> str:
        return self.object.name if self.object else Path(self.path).name

    @property
    def hints(self) -> Record:
        """The backend's `Hints`."""
        return {
            "up": None if self.up == FOUND[0] else self.up,
            "unit": None if self.unit == FOUND[0] else self.unit,
            "heading": math.degrees(self.heading) if self.use_heading else None,
            "floor": self.floor if self.use_floor else None,
        }

    @property
    def result(self) -> Result | None:
        return self.results[self.active] if 0 <= self.active < len(self.results) else None

    @property
    def scene(self) -> Record:
        return {"elements": [result.record for result in self.results], "levels": parsed(self.levels)}

    @property
    def slab(self) -> tuple[float, float]:
        """The heights between which the cloud is shown."""
        levels = self.facts["levels"]
        floor = levels[min(self.storey, len(levels) - 1)]["floor"]
        return floor - UNDER, floor + self.cut

    def is_on_storey(self, element: Record) -> bool:
        floors, height = [level["floor"] for level in self.facts["levels"]], element["center"][2]
        foot = min(height, height - element["size"][2] / 2 + FOOT)
        return max(sum(floor < foot for floor in floors) - 1, 0) == min(self.storey, len(floors) - 1)

    @property
    def in_model(self) -> Pose | None:
        """The scan's frame within the open model's: the same, its map's or Blender's, whichever brings it near."""
        model, middle = state.current().facts, Pose(*self.facts["middle"])
        if "origin" not in model:
            return None
        for pose in (Pose(), Pose(*model.get("on_map", ())).inverse(), Pose(*model["origin"])):
            if math.dist(pose.of(middle)[:3], model["origin"][:3]) < 10 * FAR:
                return pose
        return None

    @property
    def origin(self) -> Pose:
        """Blender's frame within the scan's."""
        if (pose := self.in_model) is not None:
            return pose.inverse().of(state.current().origin)
        middle = self.facts["middle"]
        return Pose(*middle) if max(map(abs, middle)) > FAR else Pose()

    def check_format(self) -> None:
        if self.format > FORMAT:
            raise RoomwrightError(state.TOO_NEW)

    def take(self, scene: Record, theirs: list[Record]) -> None:
        self.results.clear()
        for element in scene["elements"]:
            self.results.add().take(element, element in theirs)
        self.levels, self.active, self.click = json.dumps(scene["levels"]), -1, ""

    def reject(self, index: int) -> None:
        """Note that the user does not want a result as it is."""
        self.deleted.add().take(self.results[index].record, False)

    def theirs(self) -> list[Record]:
        return [result.record for result in self.results if result.theirs]


def current() -> ScanState:
    return bpy.context.scene.roomwright_scan


CLASSES = (Result, ScanState)


def register() -> None:
    bpy.types.Scene.roomwright_scan = PointerProperty(type=ScanState)


def unregister() -> None:
    del bpy.types.Scene.roomwright_scan
