"""The panel's buttons."""

from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context
from mathutils import Vector

from .. import hosts, viewport
from .. import state as model
from ..bundled import RoomwrightError
from ..operators import FRESH, FileOperator, whole_path
from ..progress import Job
from ..running import JobOperator
from . import actions, boxes, state

SUFFIXES = "ply e57 las laz pcd pts xyz txt csv asc obj glb gltf"


class _ScanOperator(JobOperator):
    def job(self, context: Context) -> Job[str | None]:
        state.current().check_format()
        return self.work(context)

    def work(self, context: Context) -> Job[str | None]:
        raise NotImplementedError


def _load_and_frame() -> Job[str]:
    said = yield from actions.load()
    corners = [boxes.cloud_matrix() @ Vector(end) for end in state.current().facts["bounds"]]
    viewport.frame_points(bpy.context, corners, margin=1.1)
    return said


class LoadScan(_ScanOperator, FileOperator):
    """Load a point cloud, a mesh, or a folder of posed RGB-D frames"""

    bl_idname, bl_label = "roomwright.load_scan", "Load Scan"
    filter_glob: StringProperty(default=";".join(f"*.{suffix}" for suffix in SUFFIXES.split()), options={"HIDDEN"})

    def work(self, context: Context) -> Job[str]:
        actions.name_source(whole_path(self.filepath), None)
        return _load_and_frame()


class UseObject(_ScanOperator):
    """Take the active mesh or point cloud as the scan"""

    bl_idname, bl_label = "roomwright.scan_object", "Use Object"

    def work(self, context: Context) -> Job[str]:
        if not context.view_layer.objects.active:
            raise RoomwrightError("select a mesh or a point cloud first")
        actions.name_source("", context.view_layer.objects.active)
        return _load_and_frame()


class ReloadScan(_ScanOperator):
    """Read the scan again, with the overrides as they are now. The results stay unless that changes the cloud"""

    bl_idname, bl_label = "roomwright.reload_scan", "Reload Scan"

    def work(self, context: Context) -> Job[str]:
        return _load_and_frame()


class ShowColours(_ScanOperator):
    bl_idname, bl_label = "roomwright.scan_colours", "Colour the Cloud"
    code: BoolProperty(name="Four-Colour Code", options=FRESH)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Furniture red, walls green, openings blue, the rest black" if properties.code else "As it was scanned"

    def work(self, context: Context) -> Job[None]:
        return actions.show_colours(self.code)


class Predict(_ScanOperator):
    bl_idname, bl_label = "roomwright.predict", "Predict"
    restore: BoolProperty(name="Restore", description="Bring back the results that were deleted", options=FRESH)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.restore:
            return "Predict, and bring back the results that you deleted"
        return "Find the walls, doors, windows and furniture. Your clicks, corrections and deletions stay"

    def work(self, context: Context) -> Job[str]:
        return actions.predict(self.restore)


class ClickAt(_ScanOperator):
    """Find the object at a point of the cloud"""

    bl_idname, bl_label = "roomwright.click_at", "Click Object"
    point: FloatVectorProperty(name="Point", options=FRESH)
    eye: FloatVectorProperty(name="Eye", description="Where it is seen from, for SAM", options=FRESH)

    def work(self, context: Context) -> Job[str]:
        return actions.click(tuple(self.point), tuple(self.eye) if self.properties.is_property_set("eye") else None)


class ClickAgain(_ScanOperator):
    bl_idname, bl_label = "roomwright.click_again", "Redo Click"
    grow: FloatProperty(name="Grow", description="Below 0 it trims", min=-2, max=2, options=FRESH)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        mask = " and a larger mask" if properties.grow > 0 else " and a smaller mask" if properties.grow else ""
        return f"Redo the last click with the settings above{mask}"

    def work(self, context: Context) -> Job[str]:
        return actions.click_again(self.grow)


class DeleteResult(_ScanOperator):
    """Delete the chosen result"""

    bl_idname, bl_label = "roomwright.delete_result", "Delete Result"

    def work(self, context: Context) -> Job[str]:
        return actions.delete()


@cache
def _items(labels: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Cached, as Blender does not keep the strings alive."""
    return [(label, state.caption(label), "") for label in labels]


class Relabel(_ScanOperator):
    """Say what the chosen result is"""

    bl_idname, bl_label = "roomwright.relabel", "Relabel"
    bl_property = "label"
    label: EnumProperty(name="Label", items=lambda self, context: _items(actions.labels()), options=FRESH)

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def work(self, context: Context) -> Job[None]:
        return actions.relabel(self.label)


class TurnResult(_ScanOperator):
    """Make the next side of the chosen piece its front"""

    bl_idname, bl_label = "roomwright.turn_result", "Turn"

    def work(self, context: Context) -> Job[None]:
        return actions.turn()


class CreateBim(_ScanOperator, FileOperator):
    """Make joined walls, doors, windows, slabs, spaces and furniture of the results"""

    bl_idname, bl_label = "roomwright.create_bim", "Create BIM"
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    furniture: BoolProperty(
        name="Furniture",
        description="Keep the scanned furniture, pinned. Without it the rooms are empty",
        default=True,
        options=FRESH,
    )
    into_model: BoolProperty(name="Add to Open Model", description="Write the open model too", options=FRESH)
    replace: BoolProperty(
        name="Replace Earlier BIM",
        description="Remove what was made of a scan of this name before, with your edits to it and the pieces in it",
        default=True,
        options=FRESH,
    )

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        if hosts.bonsai_has_model():
            return context.window_manager.invoke_props_dialog(self, title="Create BIM in the Open Project")
        stored = state.current()
        folder = Path(stored.path or bpy.data.filepath or Path.home() / "scan").parent
        self.filepath = str(folder / f"{Path(stored.named).stem}.ifc")  # and not the last scan's
        return FileOperator.invoke(self, context, event)

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "furniture")
        if hosts.current() and not hosts.bonsai_has_model():
            self.layout.prop(self, "into_model")
        if self.into_model or hosts.bonsai_has_model():
            self.layout.prop(self, "replace")

    def work(self, context: Context) -> Job[str]:
        said = yield from actions.create_bim(whole_path(self.filepath), self.furniture, self.into_model, self.replace)
        viewport.frame(bpy.context, list(model.current().rooms))
        return said


CLASSES = (
    *(LoadScan, UseObject, ReloadScan, ShowColours, Predict, ClickAt, ClickAgain),
    *(DeleteResult, Relabel, TurnResult, CreateBim),
)
