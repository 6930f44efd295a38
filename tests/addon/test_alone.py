"""Without Bonsai, where the scene holds the pieces until Save IFC."""

import shutil

import bpy
import pytest
from studio import (
    HOUSE,
    backend,
    census,
    choose,
    layout,
    move,
    objects,
    open_model,
    press,
    saved_layout,
    saved_rooms,
    stored,
)

pytestmark = pytest.mark.only_host("alone")


def guids(path):
    return {e["guid"] for room in saved_rooms(path) for e in room["entities"]}


def test_work_goes_on_from_a_blend_file(bedroom, tmp_path):
    press("ask", piece="armchair")
    move(objects("double bed")[0], 0.05, 0)
    placed = layout()
    bpy.context.view_layer.layer_collection.children[0].exclude = True  # its objects then have no world matrix
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))
    assert (stored().format, stored().room.wishes.keys()) == (1, ["armchair"])
    press("save_ifc", filepath=str(tmp_path / "out.ifczip"))
    assert saved_layout(tmp_path / "out.ifczip") == placed


def test_saving_over_the_source_again_and_again_adds_nothing_twice(host, tmp_path):
    path = shutil.copy(HOUSE, tmp_path / "house.ifc")
    open_model(path)
    choose("main bedroom")
    press("furnish", scope="ROOM")
    press("save_ifc", filepath=str(path))
    first = guids(path)
    bpy.ops.ed.undo()
    bpy.ops.ed.redo()
    move(objects("double bed")[0], 0.05, 0)
    press("save_ifc", filepath=str(path))
    assert (guids(path), saved_layout(path)) == (first, layout())


def test_a_source_that_someone_else_changed_is_not_overwritten(host, tmp_path):
    path = shutil.copy(HOUSE, tmp_path / "house.ifc")
    open_model(path)
    backend("-m", "roomwright", "furnish", path, "-o", path, "--room", "WC")
    theirs = path.read_bytes()
    with pytest.raises(RuntimeError, match="has changed since it was opened"):
        press("save_ifc", filepath=str(path))
    assert path.read_bytes() == theirs


def test_copied_and_deleted_pieces_are_saved_as_they_are_shown(bedroom, tmp_path):
    press("save_ifc", filepath=str(tmp_path / "first.ifc"))
    open_model(tmp_path / "first.ifc")
    (bed,) = objects("double bed")
    bpy.data.objects.remove(next(obj for obj in objects() if obj != bed))
    bed.users_collection[0].objects.link(copy := bed.copy())
    move(copy, 0.1, 0.1)
    press("save_ifc", filepath=str(tmp_path / "second.ifc"))
    assert saved_layout(tmp_path / "second.ifc") == layout()
    assert len(guids(tmp_path / "second.ifc") - guids(tmp_path / "first.ifc")) == 1


def test_a_bad_file_is_named_and_the_open_model_stays(bedroom, tmp_path):
    (tmp_path / "cut.ifc").write_bytes(HOUSE.read_bytes()[:5000])
    before = census()
    for name, cause in (("cut.ifc", "cut.ifc is truncated"), ("absent.ifc", "no such file")):
        with pytest.raises(RuntimeError, match=cause):
            press("open_ifc", filepath=str(tmp_path / name))
    assert census() == before


def test_storeys_overhead_are_hidden(host, models):
    open_model(models / "tower.ifc")
    press("furnish", scope="ALL")
    assert {round(obj.location.z) >= 3 for obj in objects() if obj.visible_get()} == {False}
    stored().active = 3
    assert all(obj.visible_get() for obj in objects())


def test_a_piece_that_was_moved_to_another_storey_is_hidden_with_that(host, models):
    open_model(models / "tower.ifc")
    press("furnish", scope="ALL")
    low, high = (end(objects("desk"), key=lambda obj: obj.location.z) for end in (min, max))
    stored().active = 3
    low.location.z, high.location.z = high.location.z, low.location.z
    stored().active = 0
    assert (low.visible_get(), high.visible_get()) == (False, True)


def test_a_scene_with_one_collection_and_objects_hidden_one_by_one_opens_whole(host, models):
    """As version 0.1 saved it."""
    open_model(models / "tower.ifc")
    press("furnish", scope="ALL")
    (home,), hidden = bpy.context.scene.collection.children, [obj for obj in bpy.data.objects if not obj.visible_get()]
    for obj in bpy.data.objects:
        home.objects.link(obj)
    bpy.data.batch_remove(home.children)
    for obj in hidden:
        obj.hide_set(True)
    stored().active = 3
    assert hidden and all(obj.visible_get() for obj in bpy.data.objects)
    stored().active = 0
    assert [obj for obj in bpy.data.objects if not obj.visible_get()] == hidden


def test_without_a_model_the_operators_say_so(host):
    bpy.ops.wm.read_homefile(use_empty=True)
    with pytest.raises(RuntimeError, match="No model is open"):
        press("furnish", scope="ALL")
