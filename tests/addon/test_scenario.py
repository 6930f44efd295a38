"""What an architect does, under each host."""

import bpy
import pytest
from mathutils import Vector
from studio import (
    HOUSE,
    backend,
    census,
    choose,
    layout,
    module,
    move,
    objects,
    open_model,
    piece,
    press,
    saved_layout,
    saved_rooms,
    select,
    settle,
    stored,
)


def test_furnish_undo_redo_move_save_and_reopen(house, tmp_path):
    choose("main bedroom")
    empty = census()
    press("furnish", scope="ROOM")
    furnished, placed = census(), layout()
    assert objects("double bed")

    bpy.ops.ed.undo()
    assert census() == empty
    bpy.ops.ed.redo()
    assert census() == furnished

    (bed,) = objects("double bed")
    move(bed, 0.05, 0.1)
    moved = layout()
    assert len(set(moved) - set(placed)) == 1
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    assert saved_layout(tmp_path / "out.ifc") == moved

    open_model(tmp_path / "out.ifc")
    assert layout() == moved
    assert [p.category for p in map(piece, objects()) if p.stays] == ["double bed"]


def test_operator_and_python_api_agree(house, tmp_path):
    stored().seed = 7
    press("furnish", scope="ALL")
    press("save_ifc", filepath=str(tmp_path / "addon.ifc"))
    call = "import sys; from roomwright import api; api.furnish(*sys.argv[1:], api.Wishes(seed=7))"
    backend("-c", call, HOUSE, tmp_path / "api.ifc")
    ours, theirs = (
        [sorted((e["guid"], e["category"], e["size"], e["center"]) for e in room["entities"]) for room in rooms]
        for rooms in (saved_rooms(tmp_path / "addon.ifc"), saved_rooms(tmp_path / "api.ifc"))
    )
    assert sum(map(len, ours)) > 30
    assert ours == theirs


def test_furnish_all_is_one_undo_step(house):
    empty = census()
    press("furnish", scope="ALL")
    furnished = census()
    bpy.ops.ed.undo()
    assert census() == empty
    bpy.ops.ed.redo()
    assert census() == furnished


def test_clear_leaves_nothing_and_can_be_undone(house):
    choose("kitchen")
    empty = census()
    press("furnish", scope="ROOM")
    furnished = census()
    assert furnished != empty
    press("clear", scope="ROOM")
    assert census() == empty
    bpy.ops.ed.undo()
    assert census() == furnished
    bpy.ops.ed.redo()
    assert census() == empty


def test_furnishing_a_storey_leaves_furnished_rooms_and_other_storeys(host, models):
    open_model(models / "tower.ifc")
    stored().active = 2
    press("alternative", step=1)
    before = layout()
    press("furnish", scope="STOREY")
    assert set(before) < set(layout())
    assert [stored().rooms[guid].storey for guid in module("floors").by_room(objects())] == ["Upper"] * 2


@pytest.mark.parametrize("name", ["far", "feet", "spaceless", "stray"])
def test_pieces_land_in_their_room_in_awkward_models(host, models, tmp_path, name):
    open_model(models / f"{name}.ifc")
    press("set_type", room_type="bedroom")
    empty = census()
    press("furnish", scope="ROOM")
    assert max(obj.location.length for obj in objects()) < 100
    bpy.ops.ed.undo()
    assert census() == empty
    bpy.ops.ed.redo()
    move(objects("double bed")[0], 0.03, 0.03)
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    assert saved_layout(tmp_path / "out.ifc") == layout()


def test_clear_removes_only_our_pieces(host, models, tmp_path):
    open_model(models / "bedroom.ifc")
    press("furnish", scope="ALL")
    press("clear", scope="ALL")
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    assert [e["label"] for e in saved_rooms(tmp_path / "out.ifc")[0]["entities"]] == ["Dresser"]


def test_a_click_picks_the_room_that_is_seen(host, models):
    open_model(models / "tower.ifc")
    stored().active = 3
    press("furnish", scope="ROOM")
    seen, down = module("viewport").room_seen, Vector((0, 0, -1))
    assert seen(bpy.context, Vector((2, 2, 50)), down) == stored().rooms[2].name
    assert seen(bpy.context, Vector((7, 2, 50)), down) == stored().rooms[3].name
    assert seen(bpy.context, Vector((20, 2, 50)), down) is None


def test_a_piece_moved_next_door_belongs_to_that_room(bedroom, tmp_path):
    floors, here = module("floors"), stored().room
    other = next(room for room in stored().rooms if room.storey == here.storey and room.area > 8 and room != here)
    corners = floors.in_scene(other.record["polygon"], 0)
    (bed,) = objects("double bed")
    move(bed, *(sum(c[axis] for c in corners) / len(corners) - bed.location[axis] for axis in (0, 1)))
    press("clear", scope="ROOM")
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    held = {room["id"]: [e["category"] for e in room["entities"]] for room in saved_rooms(tmp_path / "out.ifc")}
    assert {guid: names for guid, names in held.items() if names} == {other.name: ["double bed"]}


def test_selecting_a_piece_picks_its_room(bedroom):
    guid = stored().room.name
    choose("bathroom")
    select(objects("double bed")[0])
    seen = settle()
    assert stored().room.name == guid
    assert seen.piece.category == "double bed"
    assert seen.counts == {guid: len(objects())}


def test_undo_leaves_the_user_in_their_room(house):
    stored().active = 9
    press("furnish", scope="ROOM")
    bpy.ops.ed.undo()
    assert (stored().active, objects()) == (9, [])


def test_a_newer_blend_file_is_refused(house):
    stored().format += 1
    with pytest.raises(RuntimeError, match="newer Roomwright"):
        press("furnish", scope="ROOM")


@pytest.mark.parametrize(("name", "cause"), [("out.txt", "must end in"), ("absent/out.ifc", "Cannot write")])
def test_a_bad_name_to_save_under_is_named(house, tmp_path, name, cause):
    with pytest.raises(RuntimeError, match=cause):
        press("save_ifc", filepath=str(tmp_path / name))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["duplex.ifc", "samplehouse4.ifc"])
def test_real_models_pass_the_outside_audit(host, shared, tmp_path, name):
    open_model(source := shared / "ifc" / name)
    if host == "bonsai":  # saving alone changes some values, such as an unknown IfcLogical
        press("save_ifc", filepath=str(source := tmp_path / "unfurnished.ifc"))
    before = census()
    press("furnish", scope="ALL")
    count = len(objects())
    bpy.ops.ed.undo()
    assert census() == before
    bpy.ops.ed.redo()
    press("save_ifc", filepath=str(tmp_path / name))
    assert count > 0
    assert f'"pieces": {count},' in backend(shared / "tools/audit_ifc.py", source, tmp_path / name)
