"""The Scan panel, from loading a cloud down to Create BIM."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from .. import environment
from ..actions import size_text
from ..state import TOO_NEW, parsed
from ..widgets import RoomPanel, Sidebar, button, chooser, draw_backend, enabled_if, say
from . import actions, clicking, memory, state

ICONS = {"wall": "MOD_BUILD", "door": "MESH_PLANE", "window": "MESH_GRID", "furniture": "CUBE"}
STEP = 0.25  # of Grow and Trim


def _draw_source(layout: UILayout, context: Context, stored: state.ScanState) -> None:
    row = layout.row(align=True)
    button(row, "load_scan", "Load Scan…", "FILE_FOLDER")
    button(row, "scan_object", icon="OUTLINER_OB_POINTCLOUD")
    if stored.facts:
        say(layout, context, f"{stored.facts['found']}.")
    if stored.named:
        header, body = layout.panel("roomwright_scan_levelling", default_closed=True)
        header.label(text=f"Levelling of {stored.named}", translate=False)
        if body:
            body.prop(stored, "up")
            body.prop(stored, "unit")
            for name in ("heading", "floor"):
                row = body.row()
                row.prop(stored, f"use_{name}")
                enabled_if(row, getattr(stored, f"use_{name}")).prop(stored, name, text="")
            button(body, "reload_scan", "Level Again", "FILE_REFRESH")


def _draw_view(layout: UILayout, stored: state.ScanState) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    if memory.shown():
        row.prop(stored, "show_cloud", text="", icon="HIDE_OFF" if stored.show_cloud else "HIDE_ON")
        for code, text in ((False, "Own Colours" if stored.facts["coloured"] else "Shaded"), (True, "Code")):
            row.operator("roomwright.scan_colours", text=text, depress=code == stored.code).code = code
    else:
        button(row, "reload_scan", "Show Cloud", "HIDE_OFF")
    row = column.row(align=True)
    if len(stored.facts["levels"]) > 1:
        row.menu("ROOMWRIGHT_MT_scan_storey", text=f"Level {stored.storey}")
    row.prop(stored, "cut")


def _draw_steering(layout: UILayout, stored: state.ScanState) -> None:
    main = layout.row(align=True)
    main.scale_y = 1.5
    button(main, "predict", icon="SHADERFX")
    if stored.deleted:
        button(main, "predict", "", "LOOP_BACK", restore=True)
    main.operator("roomwright.click_objects", icon="RESTRICT_SELECT_OFF", depress=clicking.tool.active)
    if clicking.tool.active or stored.click:
        column = layout.column(align=True)
        column.row(align=True).prop(stored, "kind", expand=True)
        row = column.split(factor=0.75, align=True)
        row.prop(stored, "intensity")
        row.prop(stored, "use_sam", toggle=True)
        grown = parsed(stored.click)["where"]["grow"] if stored.click else 0
        row = column.row(align=True)
        for text, icon, step in (("Trim", "REMOVE", -STEP), ("Grow", "ADD", STEP), ("Redo", "FILE_REFRESH", 0)):
            possible = stored.click and abs(grown + step) <= 1 and not (step and stored.use_sam)
            button(enabled_if(row, possible), "click_again", text, icon, grow=step)


def _draw_results(layout: UILayout, context: Context, stored: state.ScanState) -> None:
    say(layout, context, actions.summary())
    layout.template_list("ROOMWRIGHT_UL_results", "", stored, "results", stored, "active", rows=5)
    kind, row = stored.result and stored.result.record["kind"], layout.row(align=True)
    row.prop(stored, "show_results", text="", icon="HIDE_OFF" if stored.show_results else "HIDE_ON")
    for verb, text, possible in (
        ("relabel", "Relabel…", kind not in (None, "wall")),
        ("turn_result", "Turn", kind == "furniture"),
        ("delete_result", "Delete", bool(kind)),
    ):
        button(enabled_if(row, possible), verb, text)
    main = layout.row()
    main.scale_y = 1.5
    button(main, "create_bim", "Create BIM…", "HOME")


class ROOMWRIGHT_UL_results(bpy.types.UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active: Any, name: str, index: int
    ) -> None:
        row, element = layout.split(factor=0.48), item.record
        mark = "RESTRICT_SELECT_OFF" if item.theirs else ICONS[element["kind"]]
        row.label(text=state.caption(item.name), icon=mark)
        size = row.row()
        size.active = False
        size.label(text=size_text(round(side, 2) for side in element["size"] if side))

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        """The storey that is shown, with the walls last."""
        sought, results = self.filter_name.casefold(), data.results
        shown = (sought in result.name.casefold() and data.is_on_storey(result.record) for result in results)
        keys = [(index, (result.name == "wall", result.name.casefold())) for index, result in enumerate(results)]
        order = bpy.types.UI_UL_list.sort_items_helper(keys, lambda entry: entry[1])
        return [self.bitflag_filter_item * flag for flag in shown], order


class ROOMWRIGHT_MT_scan_storey(bpy.types.Menu):
    bl_label = "Storey"

    def draw(self, context: Context) -> None:
        for index, level in enumerate(state.current().facts["levels"]):
            text = f"Level {index}, at {level['floor']:z.2f} m"
            chooser(self.layout, "scene.roomwright_scan.storey", index, text=text)


class ROOMWRIGHT_PT_scan(Sidebar):
    bl_label = "Scan"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return environment.is_ready()

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, state.current()
        if stored.format > state.FORMAT:
            say(layout, context, TOO_NEW, "ERROR")
            return
        _draw_source(layout, context, stored)
        if stored.facts:
            _draw_view(layout, stored)
        if memory.shown():
            _draw_steering(layout, stored)
        if stored.results:
            _draw_results(layout, context, stored)
        if RoomPanel.poll(context):  # whose own progress and errors are then far above
            draw_backend(layout, context)


CLASSES = (ROOMWRIGHT_UL_results, ROOMWRIGHT_MT_scan_storey, ROOMWRIGHT_PT_scan)
