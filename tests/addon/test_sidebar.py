"""What the panels draw. bpy has no window, so they draw into a layout that checks each call against Blender's own."""

from types import SimpleNamespace

import bpy
from studio import module, objects, open_model, press, select, settle, stored

FUNCTIONS = bpy.types.UILayout.bl_rna.functions


class Button:
    def __init__(self, idname):
        group, name = idname.split(".")
        vars(self)["known"] = getattr(getattr(bpy.ops, group), name).get_rna_type().properties

    def __setattr__(self, name, value):
        assert name in self.known


class Sheet:
    def __init__(self):
        self.said = []

    def __getattr__(self, name):
        def draw(*arguments, **options):
            assert set(options) <= set(FUNCTIONS[name].parameters.keys())
            assert options.get("icon", "NONE") in FUNCTIONS["label"].parameters["icon"].enum_items
            assert name != "prop" or arguments[1] in arguments[0].bl_rna.properties
            self.said += [options.get("text") or (arguments[0] if name == "operator" else ""), options.get("icon")]
            return Button(arguments[0]) if name == "operator" else (self, self) if name == "panel" else self

        return draw


def view():
    return SimpleNamespace(
        scene=bpy.context.scene,
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1.0)),
        region=SimpleNamespace(width=2000),
        area=SimpleNamespace(type="VIEW_3D"),
    )


def drawn(*kinds):
    sheet = Sheet()
    for kind in kinds:
        kind.draw(SimpleNamespace(layout=sheet), view())
    return sheet.said


def listed(kind, data, name):
    """The items that a list shows."""
    flags, _ = kind.filter_items(SimpleNamespace(filter_name="", bitflag_filter_item=1), view(), data, name)
    return [item for item, flag in zip(getattr(data, name), flags, strict=True) if flag]


def sidebar():
    """Every text and icon."""
    settle()
    sheet, panels, context = Sheet(), module("panels"), view()
    panel = SimpleNamespace(layout=sheet)
    panels.ROOMWRIGHT_PT_rooms.draw(panel, context)
    if panels.ROOMWRIGHT_PT_guidance.poll(context):
        for kind in (kind for kind in panels.CLASSES if hasattr(kind, "draw") and kind != panels.ROOMWRIGHT_PT_rooms):
            kind.draw(panel, context)
        for room in stored().rooms:
            panels.ROOMWRIGHT_UL_rooms.draw_item(None, context, sheet, stored(), room, 0, stored(), "active", 0)
    return sheet.said


def test_an_empty_scene_offers_to_open_a_model(host):
    bpy.ops.wm.read_homefile(use_empty=True)
    assert "roomwright.open_ifc" in sidebar()
    assert "Furnish Room" not in sidebar()


def test_a_guess_is_marked_until_the_user_gives_a_type(host, models):
    open_model(models / "spaceless.ifc")
    assert "QUESTION" in sidebar()
    press("set_type", room_type="study")
    assert "Study" in sidebar()
    assert "QUESTION" not in sidebar()


def test_the_sidebar_shows_the_rooms_state_and_guidance(host, models):
    open_model(models / "bedroom.ifc")
    press("list_types")
    press("map_type", category="double bed", type="Studio double bed", front="+X")
    press("exclude", piece="plant")
    press("furnish", scope="ROOM")
    select(objects("double bed")[0])
    press("pin")
    expected = {"Layout 1", "No plant", "Unpin", "Double bed, 1500 × 2050 × 1100", "Double bed: Studio double bed"}
    assert expected | {f"1 of {len(objects())} pinned", "Coverage", "roomwright.map_type"} <= set(sidebar())
