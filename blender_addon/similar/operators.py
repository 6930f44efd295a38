"""The panel's buttons."""

from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty
from bpy.types import Context

from .. import environment, floors, hosts, state, viewport
from ..operators import FRESH, whole_path
from ..progress import Job
from ..running import JobOperator
from . import actions, search


def _library() -> str:
    return whole_path(environment.preferences().room_library)


class FindSimilar(JobOperator):
    """List the rooms that are most like the active one"""

    bl_idname, bl_label = "roomwright.find_similar", "Find Similar Rooms"

    def job(self, context: Context) -> Job[str]:
        return actions.find_similar(_library())


class UseLayout(JobOperator):
    """Give the active room this room's layout. Pinned and moved pieces stay"""

    bl_idname, bl_label = "roomwright.use_layout", "Use This Layout"
    index: IntProperty(name="Hit", options=FRESH)

    def job(self, context: Context) -> Job[str]:
        return actions.use_layout(self.index)


class ApplyToSimilar(JobOperator):
    """Give the ticked rooms the active room's layout. Pinned and moved pieces stay"""

    bl_idname, bl_label = "roomwright.apply_to_similar", "Apply to Similar Rooms"

    def job(self, context: Context) -> Job[str]:
        return actions.apply_to_similar()


class ShowHit(JobOperator):
    """Select this room and turn the view to it. The active room stays as it is"""

    bl_idname, bl_label = "roomwright.show_hit", "Show"
    bl_options: ClassVar[set[str]] = set()
    index: IntProperty(name="Hit", options=FRESH)

    def job(self, context: Context) -> Job[None]:
        yield
        room, host = actions.room_of(actions.hit_at(self.index).record), hosts.current()
        assert host
        host.reveal(room.record["elevation"])
        spaces = [obj for obj in context.view_layer.objects if host.room_shown_by(obj) == room.name]
        shown = {*spaces, *floors.by_room(host.objects())[room.name]}
        for obj in shown.intersection(context.view_layer.objects).union(context.selected_objects):
            obj.select_set(obj in shown)
        context.view_layer.objects.active = None  # or the sidebar would follow it, and leave the hits
        viewport.frame(context, [room])


class TickAll(bpy.types.Operator):
    """Tick or untick every hit in this model"""

    bl_idname, bl_label = "roomwright.tick_all", "Tick All"
    ticked: BoolProperty(default=True, options=FRESH)

    def execute(self, context: Context) -> set[str]:
        for hit in search.current().hits:
            hit.ticked = self.ticked and hit.record["guid"] in state.current().rooms
        return {"FINISHED"}


class AddToLibrary(JobOperator):
    """Add the rooms of the chosen files, or of a whole folder, to the library"""

    bl_idname, bl_label = "roomwright.add_to_library", "Add Projects"
    bl_options: ClassVar[set[str]] = set()
    exclusive = False
    directory: StringProperty(subtype="DIR_PATH")
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=FRESH)
    filter_glob: StringProperty(default="*.ifc;*.ifczip;*.jsonl", options={"HIDDEN"})

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def job(self, context: Context) -> Job[str]:
        names = [file.name for file in self.files] or [""]
        return actions.add_to_library([str(Path(whole_path(self.directory), name)) for name in names], _library())


CLASSES = (FindSimilar, UseLayout, ApplyToSimilar, ShowHit, TickAll, AddToLibrary)
