"""What the panels share."""

import textwrap
from typing import Any

import bpy
from bpy.types import Context, UILayout

from . import environment, hosts, state
from .progress import status

ABSENT = "Roomwright needs PyTorch and a few other packages, which take about 1.5 GB."
OUTDATED = "The backend's packages must be brought up to date for this version."
LETTER, MARGIN = 6.2, 14  # a letter's width in pixels, and the letters that an icon and the borders take


class Sidebar(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Roomwright"


class RoomPanel(Sidebar):
    @classmethod
    def poll(cls, context: Context) -> bool:
        stored = context.scene.roomwright
        return bool(stored.format == state.FORMAT and stored.room and environment.is_ready() and hosts.current())


def say(layout: UILayout, context: Context, text: str, icon: str = "NONE") -> None:
    """A label that wraps, which Blender's own do not."""
    letters = max(16, int(context.region.width / context.preferences.system.ui_scale / LETTER) - MARGIN)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text[:1].upper() + text[1:], letters)):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def button(layout: UILayout, verb: str, text: str | None = None, icon: str = "NONE", **values: Any) -> None:
    drawn = layout.operator(f"roomwright.{verb}", icon=icon, **({} if text is None else {"text": text}))
    for key, value in values.items():
        setattr(drawn, key, value)


def chooser(layout: UILayout, path: str, index: int, **look: Any) -> None:
    """A button that sets the number at a path from the context."""
    drawn = layout.operator("wm.context_set_int", translate=False, **look)
    drawn.data_path, drawn.value = path, index


def centred(row: UILayout, text: str) -> None:
    middle = row.row()
    middle.alignment = "CENTER"
    middle.label(text=text)


def enabled_if(layout: UILayout, condition: object) -> UILayout:
    cell = layout.row(align=True)
    cell.enabled = bool(condition)
    return cell


def draw_backend(layout: UILayout, context: Context) -> None:
    if status.busy:
        layout.progress(factor=status.fraction, text=status.doing + " (Esc cancels)" * status.stoppable)
    elif status.failure:
        say(layout.box(), context, status.failure, "ERROR")
    if not environment.is_ready():
        if not status.busy:
            say(layout, context, OUTDATED if environment.installed() else ABSENT, "INFO")
        button(layout, "install", icon="IMPORT")
    elif context.area.type == "PREFERENCES" and not environment.named_python():
        button(layout, "install", "Reinstall Backend", "FILE_REFRESH")
        button(layout, "install", "Install SAM", "IMPORT", sam=True)
