"""The mouse in the viewport: clicking objects of the cloud, and picking results."""

from dataclasses import dataclass

import bpy
from bpy.types import Context, Event
from mathutils import Vector

from .. import viewport, watch
from ..progress import status
from . import boxes, memory, state

PIXELS = 2  # how near the mouse a point must be
STAND_OFF = 4.0  # an orthographic view has no eye, so it is put this far from the point


@dataclass
class Tool:
    active: bool = False


tool = Tool()


def point_under(context: Context, event: Event) -> tuple[Vector, Vector] | None:
    """The shown point of the cloud that is under the mouse, and the eye."""
    cloud, x, y = memory.shown(), event.mouse_x, event.mouse_y
    if not cloud or not (ray := viewport.ray_under(context, x, y)):
        return None
    start, direction = ray
    beside = viewport.ray_under(context, x + PIXELS, y) or ray
    widening = (direction - beside[1]).length
    if point := cloud.point_along(start, direction, widening, boxes.cloud_matrix(), boxes.cloud_slab()):
        return point, start if widening else point - STAND_OFF * direction
    return None


class ClickObjects(bpy.types.Operator):
    """Click objects in the cloud to add them. Ctrl-click chooses a result, and X deletes it"""

    bl_idname, bl_label = "roomwright.click_objects", "Click Objects"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(memory.shown())

    def invoke(self, context: Context, event: Event) -> set[str]:
        tool.active = not tool.active
        if not tool.active:
            return {"CANCELLED"}  # the one that is running sees this, and ends
        state.current().show_cloud = state.current().show_results = True
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        over = list(viewport.regions_under(context, event.mouse_x, event.mouse_y)) == ["WINDOW"]
        pressed = event.value == "PRESS"
        leaving = pressed and (event.type == "ESC" or (event.type == "RIGHTMOUSE" and over))
        if leaving or not (tool.active and memory.shown() and state.current().show_cloud):
            self.cancel(context)
            return {"FINISHED"} if leaving else {"FINISHED", "PASS_THROUGH"}
        if not status.busy:
            context.workspace.status_text_set("Click an object.  Ctrl-click chooses a result, X deletes it.  Esc ends")
        if over:
            context.window.cursor_modal_set("CROSSHAIR")
        else:
            context.window.cursor_modal_restore()
        if over and pressed and event.type in ("X", "DEL"):
            if state.current().result:
                bpy.ops.roomwright.delete_result("INVOKE_DEFAULT", True)
            return {"RUNNING_MODAL"}
        # Alt turns the view where there is no middle button, and beside the cloud are Blender's own gizmos.
        if over and pressed and event.type == "LEFTMOUSE" and not event.alt and (found := point_under(context, event)):
            if not event.ctrl:
                bpy.ops.roomwright.click_at("INVOKE_DEFAULT", True, point=found[0], eye=found[1])
            else:
                index = boxes.result_at(found[0])
                state.current().active = -1 if index is None else index
            return {"RUNNING_MODAL"}
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        tool.active = False
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        watch.redraw()


CLASSES = (ClickObjects,)
