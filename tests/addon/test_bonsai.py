"""With real Bonsai, whose file the add-on shares."""

import sys
from collections import Counter
from xml.etree import ElementTree

import bpy
import pytest
import test_scan_panel
from studio import census, choose, layout, module, move, objects, open_model, press, select, settle, stored

pytestmark = pytest.mark.only_host("bonsai")


@pytest.fixture
def tool(host):
    return sys.modules["bonsai.tool"]


def test_pieces_are_ordinary_bonsai_objects(bedroom, tool):
    from ifcopenshell.util.element import get_container, get_type

    (bed,) = objects("double bed")
    element = tool.Ifc.get_entity(bed)
    assert (bed.name, bed.users_collection[0].name) == ("IfcFurniture/Double bed", "IfcBuildingStorey/Ground floor")
    assert get_container(element).LongName == "Main bedroom"
    assert bed.data == tool.Ifc.get_object(get_type(element)).data
    assert all(map(tool.Ifc.get_entity, bed.data.materials))
    assert not tool.Ifc.is_moved(bed)
    select(bed)
    bpy.ops.bim.override_object_delete("EXEC_DEFAULT", True)
    assert not objects("double bed")
    press("furnish", scope="ROOM")
    assert objects("double bed")


def test_a_moved_wall_counts_before_it_is_saved(models, tool):
    open_model(models / "bedroom.ifc")
    east = tool.Ifc.get_object(sorted(tool.Ifc.get().by_type("IfcWall"), key=lambda wall: wall.id())[1])
    move(east, -0.2, 0)
    press("furnish", scope="ROOM")
    assert stored().room.area == pytest.approx(4.4 * 4.2)
    assert max(x for _, x, _ in layout()) < 4.4


def test_an_unsaved_edit_counts_and_our_own_need_no_second_reading(bedroom, tool):
    reading = stored().reading
    tool.Ifc.get().set_history_size(3)
    select(objects("double bed")[0])
    for pinned in (True, False) * 2:
        press("pin", pinned=pinned)
    move(objects("double bed")[0], 0.02, 0)
    press("alternative", step=1)
    bpy.ops.ed.undo()
    press("clear", scope="ROOM")
    assert stored().reading == reading

    space = tool.Ifc.get_object(tool.Ifc.get().by_guid(stored().room.name))
    bpy.ops.bim.enable_editing_attributes(obj=space.name)
    space.BIMAttributeProperties.attributes["LongName"].string_value = "Office"
    bpy.ops.bim.edit_attributes("EXEC_DEFAULT", True, obj=space.name)
    press("furnish", scope="ROOM")
    assert stored().room.record["room_type"] in ("office", "study")
    assert not objects("double bed")


def test_selecting_a_space_picks_its_room(house, tool):
    room = stored().rooms[5]
    space = tool.Ifc.get_object(tool.Ifc.get().by_guid(room.name))
    space.hide_select = False
    select(space)
    settle()
    assert stored().room == room


@pytest.mark.parametrize("step", ["show_piece", "release"])
def test_a_failure_midway_leaves_all_as_it_was(bedroom, monkeypatch, step):
    shown, calls = module("hosts.bonsai_objects").Objects, []
    real = getattr(shown, step)

    def failing(*arguments):
        calls.append(real(*arguments))
        if len(calls) == (2 if step == "show_piece" else 20):
            raise OSError("out of luck")
        return calls[-1]

    press("set_type", room_type="office")
    before, placed = census(), layout()
    monkeypatch.setattr(shown, step, failing)
    with pytest.raises(RuntimeError, match="out of luck"):
        press("furnish", scope="ROOM")
    assert (census(), layout()) == (before, placed)
    for _ in range(3):  # the failure, the type, the first press
        bpy.ops.ed.undo()
    assert not objects()
    for _ in range(3):
        bpy.ops.ed.redo()
    assert (census(), layout()) == (before, placed)


def test_a_job_stopped_at_any_turn_leaves_all_as_it_was(house):
    choose("WC")
    before, host = census(), module("hosts").current()
    press("furnish", scope="ROOM")
    pieces = list(map(host.piece, objects()))
    bpy.ops.ed.undo()
    for turns in range(1, len(pieces) + 2):
        job = host.edit([module("hosts").Change(stored().room.record, pieces, [])])
        for _ in range(turns):
            next(job)
        job.close()
        assert census() == before


def test_a_plan_drawing_shows_each_symbol_once(bedroom, tool, tmp_path):
    press("save_ifc", filepath=str(tmp_path / "house.ifc"))
    properties = bpy.context.scene.DocProperties
    properties.target_view = "PLAN_VIEW"
    properties.location_hint = str(tool.Ifc.get().by_type("IfcBuildingStorey")[0].id())
    bpy.ops.bim.load_drawings()
    bpy.ops.bim.add_drawing()
    drawing = next(e for e in tool.Ifc.get().by_type("IfcAnnotation") if e.ObjectType == "DRAWING")
    bpy.ops.bim.expand_target_view(target_view="PLAN_VIEW")
    properties.active_drawing_index = [item.ifc_definition_id for item in properties.drawings].index(drawing.id())
    bpy.ops.bim.activate_drawing(drawing=drawing.id())
    bpy.ops.bim.create_drawing()
    symbols = {obj.data.name for obj in objects()}
    (sheet,) = (path for path in (tmp_path / "drawings").glob("*.svg"))
    groups = ElementTree.parse(sheet).iter("{http://www.w3.org/2000/svg}g")
    drawn = Counter(g.get("{http://www.ifcopenshell.org/ns}guid") for g in groups if len(g))
    assert {drawn[tool.Ifc.get_entity(obj).GlobalId] for obj in objects()} == {1}

    bpy.ops.bim.activate_model()
    press("clear", scope="ALL")
    assert not [mesh for mesh in bpy.data.meshes if mesh.name in symbols]


def test_scanned_walls_can_be_rebuilt_from_their_axes_layers_and_joins(tool, tmp_path):
    test_scan_panel.load()
    test_scan_panel.give(*test_scan_panel.bedroom())
    press("create_bim", filepath=str(tmp_path / "room.ifc"))
    walls = [tool.Ifc.get_object(wall) for wall in tool.Ifc.get().by_type("IfcWall")]
    walls[0].location -= 0.5 * walls[0].matrix_world.col[1].xyz
    for wall in walls:
        wall.select_set(True)
    bpy.context.view_layer.objects.active = walls[0]
    bpy.context.view_layer.update()
    bpy.ops.bim.recalculate_wall()
    bpy.context.view_layer.update()
    assert sorted(round(wall.dimensions.x, 2) for wall in walls) == [3.4, 3.4, 4.4, 4.4]
