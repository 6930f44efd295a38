"""The hits, with their plans."""

from bpy.types import Context, UILayout

from .. import environment, state
from ..bundled import Record
from ..widgets import RoomPanel, button, centred, chooser, enabled_if, say
from . import search

PAGE = 4
CHOSEN = "window_manager.roomwright_similar.chosen"


def _origin(hit: Record) -> str:
    return f"This model, {hit['storey']}" if hit["guid"] else "Generated" if hit["generated"] else hit["project"]


def _draw_card(layout: UILayout, item: search.Hit, index: int, chosen: bool) -> None:
    hit, card = item.record, layout.box().column(align=True)
    card.template_icon(item.icon, scale=5.5)
    row, room = card.row(align=True), state.current().rooms.get(hit["guid"])
    chooser(row, CHOSEN, index, text=hit["title"], depress=chosen, icon="ERROR" if room and room.remark else "NONE")
    if room:
        row.prop(item, "ticked", text="", icon="CHECKBOX_HLT" if item.ticked else "CHECKBOX_DEHLT")
    card.label(text=f"{hit['similarity']:.0%}, {hit['area']:.1f} m²")
    faint = card.row()
    faint.active = False
    faint.label(text=_origin(hit), translate=False)


def _draw_page(layout: UILayout, hits: list[search.Hit], chosen: int) -> None:
    first, grid = chosen - chosen % PAGE, layout.grid_flow(row_major=True, columns=2, even_columns=True)
    for index, item in enumerate(hits[first : first + PAGE], first):
        _draw_card(grid, item, index, index == chosen)
    row = layout.row(align=True)
    chooser(row, CHOSEN, max(first - PAGE, 0), text="", icon="TRIA_LEFT")
    centred(row, f"{first + 1} to {min(first + PAGE, len(hits))} of {len(hits)}")
    chooser(row, CHOSEN, min(first + PAGE, len(hits) - 1), text="", icon="TRIA_RIGHT")


class ROOMWRIGHT_PT_similar(RoomPanel):
    bl_label = "Similar Rooms"

    def draw(self, context: Context) -> None:
        layout, asked = self.layout, search.current()
        layout.row().prop(asked, "scope", expand=True)
        layout.row().prop(asked, "furnished", expand=True)
        header, filters = layout.panel("roomwright_similar_filters", default_closed=True)
        header.label(text="Filters and Library")
        if filters:
            self._draw_filters(filters, asked)
        main = layout.split(factor=0.8, align=True)
        main.scale_y = 1.5
        button(main, "find_similar", icon="VIEWZOOM")
        main.prop(asked, "count", text="")
        if hits := asked.shown:
            chosen = min(asked.chosen, len(hits) - 1)
            _draw_page(layout, hits, chosen)
            self._draw_hit(layout, context, hits[chosen], chosen)
            if any(hit.record["guid"] for hit in hits):
                row, ticked = layout.row(align=True), sum(hit.ticked for hit in hits)
                button(row, "apply_to_similar", f"Apply to Similar Rooms ({ticked})", "DUPLICATE")
                button(row, "tick_all", "", "CHECKBOX_DEHLT" if ticked else "CHECKBOX_HLT", ticked=not ticked)
        elif asked.query == context.scene.roomwright.room.name:
            layout.label(text="No room passes the filters")

    def _draw_filters(self, layout: UILayout, asked: search.Search) -> None:
        layout.prop(asked, "room_type", placeholder="Any")
        row = layout.row(align=True)
        row.prop(asked, "least_area")
        row.prop(asked, "most_area")
        layout.prop(environment.preferences(), "room_library", text="", placeholder="Starter library")
        button(layout, "add_to_library", "Add Projects…", "ADD")

    def _draw_hit(self, layout: UILayout, context: Context, item: search.Hit, index: int) -> None:
        hit, row = item.record, layout.row(align=True)
        button(enabled_if(row, hit["furnished"]), "use_layout", icon="PASTEDOWN", index=index)
        if room := state.current().rooms.get(hit["guid"]):
            button(row, "show_hit", "", "ZOOM_SELECTED", index=index)
            if room.remark:
                say(layout, context, f"{room.title}: {room.remark}", "ERROR")


CLASSES = (ROOMWRIGHT_PT_similar,)
