"""The buttons, and `bpy.ops.roomwright`. Each hands over to a function of `actions`."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context

from . import actions, hosts, installer, state, viewport
from .bundled import RoomwrightError
from .progress import Job
from .running import JobOperator

FRESH = {"SKIP_SAVE"}
SCOPES = [
    ("ROOM", "Room", "the active room"),
    ("STOREY", "Storey", "every room on the active room's storey"),
    ("ALL", "All", "every room"),
]


def whole_path(text: str) -> str:
    """Whole, as the worker has a working folder of its own; empty if it was."""
    return text and str(Path(bpy.path.abspath(text)).absolute())


def _scope(properties: Any) -> str:
    return next(words for key, _, words in SCOPES if key == properties.scope)


class FileOperator(JobOperator):
    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.ifc;*.ifczip", options={"HIDDEN"})

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class DialogOperator(JobOperator):
    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)


class Install(JobOperator):
    """Download PyTorch and the backend's other packages into this extension's own folder"""

    bl_idname, bl_label = "roomwright.install", "Install Backend"
    bl_options: ClassVar[set[str]] = set()
    exclusive = False
    sam: BoolProperty(name="SAM", description="Only add SAM's packages to the installed backend", options=FRESH)

    def job(self, context: Context) -> Job[str]:
        return installer.install_sam() if self.sam else installer.install()


class OpenIfc(FileOperator):
    """Open an IFC model and find its rooms"""

    bl_idname, bl_label = "roomwright.open_ifc", "Open IFC"

    def job(self, context: Context) -> Job[str]:
        said = yield from actions.open_ifc(whole_path(self.filepath))
        viewport.frame(bpy.context, list(state.current().rooms))
        return said


class SaveIfc(FileOperator):
    """Write the model with its furniture as it now stands"""

    bl_idname, bl_label = "roomwright.save_ifc", "Save IFC"
    bl_options: ClassVar[set[str]] = set()
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        if not self.filepath and (source := state.current().facts.get("source")):
            self.filepath = str(Path(source).with_stem(f"{Path(source).stem}-furnished"))
        return FileOperator.invoke(self, context, event)

    def job(self, context: Context) -> Job[str]:
        return actions.save_ifc(whole_path(self.filepath))


class ReadRooms(JobOperator):
    """Read the rooms of the model as it now is"""

    bl_idname, bl_label = "roomwright.read_rooms", "Find Rooms"

    def job(self, context: Context) -> Job[str]:
        return actions.read_rooms()


class Furnish(JobOperator):
    bl_idname, bl_label = "roomwright.furnish", "Furnish"
    scope: EnumProperty(name="Scope", items=SCOPES, options=FRESH)
    replace: BoolProperty(name="Replace", description="Also redo the rooms that were furnished before", options=FRESH)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        rest = "Pinned and moved pieces stay" if properties.scope == "ROOM" else "Those furnished before are left"
        return f"Furnish {_scope(properties)}. {rest}"

    def job(self, context: Context) -> Job[str]:
        return actions.furnish(self.scope, self.replace)


class Alternative(JobOperator):
    """Show another layout of the active room. Pinned and moved pieces stay"""

    bl_idname, bl_label = "roomwright.alternative", "Show Alternative"
    step: IntProperty(name="Step", default=1, min=-100, max=100, options=FRESH)

    def job(self, context: Context) -> Job[str]:
        return actions.show_alternative(self.step)


class Clear(JobOperator):
    bl_idname, bl_label = "roomwright.clear", "Clear"
    scope: EnumProperty(name="Scope", items=SCOPES, options=FRESH)
    keep_pinned: BoolProperty(name="Keep Pinned", options=FRESH)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Remove Roomwright's pieces from {_scope(properties)}. Other furniture stays"

    def job(self, context: Context) -> Job[str]:
        return actions.clear(self.scope, self.keep_pinned)


class Pin(JobOperator):
    """Choose whether the selected pieces stay where they are when their room is laid out again"""

    bl_idname, bl_label = "roomwright.pin", "Pin"
    pinned: BoolProperty(name="Pinned", default=True, options=FRESH)

    def job(self, context: Context) -> Job[str]:
        return actions.pin(self.pinned)


def _swap_choices() -> dict[str, tuple[str, list[float] | None]]:
    stored = state.current()
    sizes = stored.choices.get("sizes", {})
    ours = {f"{name}, {actions.size_text(size)}": (name, size) for name in sizes for size in sizes[name]}
    return {f"{item.name}, {state.parsed(item.record)['name']}": (item.name, None) for item in stored.mapped} | ours


class Swap(DialogOperator):
    """Give the selected pieces another type, and pin them"""

    bl_idname, bl_label = "roomwright.swap", "Swap Type"
    piece: StringProperty(
        name="Type", search=lambda self, context, text: list(_swap_choices()), search_options=set(), options=FRESH
    )

    def job(self, context: Context) -> Job[str]:
        return actions.swap(*_swap_choices().get(self.piece, (self.piece, None)))


class Ask(DialogOperator):
    """Ask for so many of a piece in the active room's next layout"""

    bl_idname, bl_label = "roomwright.ask", "Ask For"
    piece: StringProperty(name="Piece", search=state.offering("ask"), options=FRESH)
    count: IntProperty(name="Count", default=1, min=1, max=200, options=FRESH)

    def job(self, context: Context) -> Job[None]:
        return actions.ask(self.piece, self.count)


class Exclude(DialogOperator):
    """Leave a piece, or a family such as beds, out of the active room's next layout"""

    bl_idname, bl_label = "roomwright.exclude", "Exclude"
    piece: StringProperty(name="Piece", search=state.offering("exclude"), options=FRESH)

    def job(self, context: Context) -> Job[None]:
        return actions.ask(self.piece, 0)


class SetType(JobOperator):
    """Say what the active room is used for"""

    bl_idname, bl_label = "roomwright.set_type", "Set Room Type"
    room_type: StringProperty(name="Type", options=FRESH)

    def job(self, context: Context) -> Job[None]:
        return actions.set_type(self.room_type)


class ListTypes(JobOperator):
    """List the furniture types of the library, or of the project if no library is named"""

    bl_idname, bl_label = "roomwright.list_types", "List Types"

    def job(self, context: Context) -> Job[str]:
        return actions.list_types(whole_path(state.current().library))


class MapType(JobOperator):
    """Use this type, at its real size, for each new piece of the category"""

    bl_idname, bl_label = "roomwright.map_type", "Use This Type"
    category: StringProperty(name="Category", options=FRESH)
    type: StringProperty(name="Type", description="Its name or GlobalId", options=FRESH)
    library: StringProperty(name="Library", description="An IFC file; if empty, the project", options=FRESH)
    front: EnumProperty(name="Front", items=state.FRONTS, options=FRESH)

    def job(self, context: Context) -> Job[str]:
        quarters = next(turns for side, *_, turns in state.FRONTS if side == self.front)
        return actions.map_type(self.category, self.type, whole_path(self.library), quarters)


class Forget(JobOperator):
    """Take this off the list"""

    bl_idname, bl_label = "roomwright.forget", "Remove"
    what: EnumProperty(items=[("WISH", "Wish", "Of the active room"), ("TYPE", "Type", "One of your own")])
    name: StringProperty()

    def job(self, context: Context) -> Job[None]:
        yield
        stored = state.current()
        items = stored.mapped if self.what == "TYPE" else stored.room and stored.room.wishes
        if not items or self.name not in items:
            raise RoomwrightError(f'"{self.name}" is not on the list')
        items.remove(items.find(self.name))


class _RoomOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.roomwright.room and hosts.current())


class PickRoom(_RoomOperator):
    """Choose a room by clicking inside it"""

    bl_idname, bl_label = "roomwright.pick_room", "Pick Room"

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click inside a room.  Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"PASS_THROUGH"}
        if event.type == "LEFTMOUSE":
            if not (guid := viewport.room_under(context, event.mouse_x, event.mouse_y)):
                self.report({"WARNING"}, "There is no room there")
                return {"RUNNING_MODAL"}
            state.current().active = state.current().rooms.find(guid)
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        return {"FINISHED"}


class FrameRoom(_RoomOperator):
    """Turn the view to the active room"""

    bl_idname, bl_label = "roomwright.frame_room", "Frame Room"

    def execute(self, context: Context) -> set[str]:
        viewport.frame(context, [context.scene.roomwright.room])
        return {"FINISHED"}


CLASSES = (
    *(Install, OpenIfc, SaveIfc, ReadRooms, Furnish, Alternative, Clear, Pin, Swap),
    *(Ask, Exclude, SetType, ListTypes, MapType, Forget, PickRoom, FrameRoom),
)
