"""The sidebar. It draws what the scene and `watch` hold, and computes nothing."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, UILayout

from . import actions, environment, hosts, state
from .bundled import Record
from .watch import seen
from .widgets import RoomPanel, Sidebar, button, centred, chooser, draw_backend, enabled_if, say

SCORES = {"Cov": "Coverage", "Nav": "Navigability", "OC": "Overlap"}
MOST_REMARKS = 8


def _type_caption(room: Record) -> str:
    return (room["room_type"] or "no type").capitalize()


def _is_guess(room: Record) -> bool:
    return room["type_source"] == "guess"


def _draw_model(layout: UILayout, stored: state.State) -> None:
    row = layout.row(align=True)
    if hosts.bonsai_has_model():
        button(row, "read_rooms", "Refresh Rooms" if stored.reading else None, "FILE_REFRESH")
        return
    button(row, "open_ifc", icon="FILE_FOLDER")
    if source := stored.facts.get("source"):
        button(row, "save_ifc", icon="FILE_TICK")
        layout.label(text=Path(source).name, translate=False)


def _draw_room(layout: UILayout, context: Context, room: state.RoomItem) -> None:
    record = room.record
    row = layout.row(align=True)
    row.label(text=room.title, translate=False)
    button(row, "pick_room", "", "EYEDROPPER")
    button(row, "frame_room", "", "ZOOM_SELECTED")
    row = layout.split(factor=0.7)
    row.menu("ROOMWRIGHT_MT_room_type", text=_type_caption(record) + " (a guess)" * _is_guess(record))
    row.label(text=f"{room.area:.1f} m²")
    column = layout.column(align=True)
    main = column.row()
    main.scale_y, main.enabled = 1.5, not record["problem"]
    button(main, "furnish", "Furnish Room", "HOME", scope="ROOM")
    row = column.row(align=True)
    button(row, "furnish", "Furnish Storey", scope="STOREY")
    button(row, "furnish", "Furnish All", scope="ALL")
    halves = layout.split(factor=0.6)
    row = enabled_if(halves, seen.counts.get(room.name))
    button(row, "alternative", "", "TRIA_LEFT", step=-1)
    centred(row, f"Layout {room.alternative + 1}")
    button(row, "alternative", "", "TRIA_RIGHT", step=1)
    row = halves.row(align=True)
    button(row, "clear", icon="TRASH")
    row.operator_menu_enum("roomwright.clear", "scope", text="", icon="DOWNARROW_HLT")
    if remark := record["problem"] or room.remark:
        say(layout, context, remark, "ERROR")


class ROOMWRIGHT_UL_rooms(bpy.types.UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active: Any, name: str, index: int
    ) -> None:
        count, record = seen.counts.get(item.name), item.record
        title = layout.split(factor=0.55)
        mark = "CANCEL" if record["problem"] else "ERROR" if count and item.remark else "CHECKMARK" if count else "DOT"
        title.label(text=item.title, icon=mark, translate=False)
        kind = title.row()
        kind.active = False
        kind.label(text=_type_caption(record), icon="QUESTION" if _is_guess(record) else "NONE")

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        """The active room's storey, unless the user is searching."""
        if sought := self.filter_name.casefold():
            shown = (sought in f"{room.title} {room.record['room_type']}".casefold() for room in data.rooms)
        else:
            storey = data.room.storey_id
            shown = (room.storey_id == storey for room in data.rooms)
        return [self.bitflag_filter_item * flag for flag in shown], []


class ROOMWRIGHT_MT_storey(bpy.types.Menu):
    bl_label = "Storey"

    def draw(self, context: Context) -> None:
        rooms = context.scene.roomwright.rooms
        firsts = {room.storey_id: index for index, room in reversed(list(enumerate(rooms)))}
        for index in firsts.values():
            chooser(self.layout, "scene.roomwright.active", index, text=rooms[index].storey)


class ROOMWRIGHT_MT_room_type(bpy.types.Menu):
    bl_label = "Room Type"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"  # a menu's own would block
        columns = self.layout.column_flow(columns=3)
        for kind in context.scene.roomwright.choices["room_types"]:
            button(columns, "set_type", kind.capitalize(), room_type=kind)
        button(columns, "set_type", "As in the Model", "LOOP_BACK", room_type="")


class ROOMWRIGHT_PT_rooms(Sidebar):
    bl_label = "Rooms"

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, context.scene.roomwright
        if stored.format > state.FORMAT:
            say(layout, context, state.TOO_NEW, "ERROR")
            return
        if environment.is_ready():
            _draw_model(layout, stored)
        if RoomPanel.poll(context):
            layout.menu("ROOMWRIGHT_MT_storey", text=stored.room.storey, icon="SORTSIZE", translate=False)
            layout.template_list("ROOMWRIGHT_UL_rooms", "", stored, "rooms", stored, "active", rows=7)
            _draw_room(layout, context, stored.room)
        draw_backend(layout, context)
        for note in stored.facts.get("notes", ()):
            say(layout, context, note, "INFO")


class ROOMWRIGHT_PT_guidance(RoomPanel):
    bl_label = "Guidance"

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, context.scene.roomwright
        row = layout.row(align=True)
        button(row, "ask", "Ask For…", "ADD")
        button(row, "exclude", "Exclude…", "REMOVE")
        for wish in stored.room.wishes:
            row = layout.row(align=True)
            row.prop(wish, "count", text=wish.name.capitalize() if wish.count else f"No {wish.name}")
            button(row, "forget", "", "X", what="WISH", name=wish.name)
        if piece := seen.piece:
            layout.label(text=f"{piece.category.capitalize()}, {actions.size_text(piece.size)}")
            row = layout.row(align=True)
            text, icon = ("Unpin", "PINNED") if piece.stays else ("Pin", "UNPINNED")
            button(row, "pin", text, icon, pinned=not piece.stays)
            button(row, "swap", "Swap Type…", "UV_SYNC_SELECT")
        else:
            layout.label(text="Select a piece to pin or swap it")
        row = layout.row()
        row.label(text=f"{seen.pinned} of {seen.counts.get(stored.room.name, 0)} pinned")
        row.prop(stored, "seed")
        row = layout.row()
        row.prop(stored.room, "wheelchair")
        row.prop(stored, "preset", text="")


class ROOMWRIGHT_PT_review(RoomPanel):
    bl_label = "Overlay and Scores"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.roomwright, "show_overlay", text="")

    def draw(self, context: Context) -> None:
        if not (review := seen.review):
            self.layout.label(text="Scoring…" if seen.reviewing else "Not scored")
            return
        row = self.layout.row(align=True)
        for key, name in SCORES.items():
            column = row.column(align=True)
            column.label(text=name)
            column.label(text=review.get("scores", {}).get(key, "–"))
        for remark in review["remarks"][:MOST_REMARKS]:
            say(self.layout, context, remark, "ERROR")


class ROOMWRIGHT_PT_types(RoomPanel):
    bl_label = "Your Own Types"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, context.scene.roomwright
        for item in stored.mapped:
            row = layout.row(align=True)
            row.label(text=f"{item.name.capitalize()}: {state.parsed(item.record)['name']}", translate=False)
            button(row, "forget", "", "X", what="TYPE", name=item.name)
        layout.prop(stored, "library", placeholder="This project")
        button(layout, "list_types", icon="FILE_REFRESH")
        if stored.offered:
            layout.prop_search(stored, "offer", stored, "offered")
            layout.prop(stored, "offer_category")
            layout.prop(stored, "offer_front")
        if (offer := stored.offered.get(stored.offer)) and stored.offer_category:
            record = state.parsed(offer.record)
            chosen = {"type": record["guid"], "library": record["library"], "front": stored.offer_front}
            button(layout, "map_type", icon="CHECKMARK", category=stored.offer_category, **chosen)


CLASSES = (
    *(ROOMWRIGHT_UL_rooms, ROOMWRIGHT_MT_storey, ROOMWRIGHT_MT_room_type),
    *(ROOMWRIGHT_PT_rooms, ROOMWRIGHT_PT_guidance, ROOMWRIGHT_PT_review, ROOMWRIGHT_PT_types),
)
