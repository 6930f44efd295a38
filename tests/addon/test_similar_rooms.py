"""The Similar Rooms panel's buttons, under each host."""

import json
import math

import bpy
import pytest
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
    saved_rooms,
    settle,
    stored,
)


@pytest.fixture
def preferences():
    yield module("environment").preferences()
    module("environment").preferences().room_library = ""


def find(**filters):
    search = bpy.context.window_manager.roomwright_similar
    usual = {"scope": "both", "furnished": "ANY", "room_type": "", "least_area": 0, "most_area": 0}
    for name, value in (usual | filters).items():
        setattr(search, name, value)
    press("find_similar")
    return [hit.record for hit in search.shown]


@pytest.fixture
def hotel(host, models):
    open_model(models / "hotel.ifc")
    choose("101")


def test_the_panel_and_the_command_line_find_the_same(house):
    room = choose("main bedroom")
    lines = backend("-m", "roomwright", "similar", HOUSE, "--room", room.name, "--count", 12, "--json").splitlines()
    expected = [(hit["name"], pytest.approx(hit["similarity"], abs=1e-4)) for hit in map(json.loads, lines)]
    assert [(hit["title"].split(" ", 1)[1], hit["similarity"]) for hit in find()] == expected


def test_each_hit_has_a_plan(house):
    choose("main bedroom")
    find()
    (previews,) = module("similar.search")._previews
    pictures = [tuple(preview.image_pixels) for preview in previews.values()]
    assert len(set(pictures)) == 12
    assert all(len(set(picture)) > 10 for picture in pictures)


def test_filters_and_scope(house):
    choose("main bedroom")
    assert {hit["generated"] for hit in find(scope="library")} == {True}
    assert {hit["generated"] for hit in find(scope="model")} == {False}
    hits = find(room_type="office", least_area=10, most_area=20, furnished="FURNISHED")
    assert {(hit["room_type"], 10 <= hit["area"] <= 20, hit["furnished"]) for hit in hits} == {("office", True, True)}
    assert find(scope="library", furnished="EMPTY") == []


def test_a_hits_layout_is_used_in_one_step(house):
    choose("main bedroom")
    find(scope="library")
    before = census()
    press("use_layout", index=0)
    assert objects("double bed") + objects("single bed")
    bpy.ops.ed.undo()
    assert census() == before


def test_hits_go_with_their_room(house):
    choose("main bedroom")
    find()
    choose("study")
    with pytest.raises(RuntimeError, match="no such hit"):
        press("use_layout", index=0)


def test_one_room_furnishes_the_ticked_ones_with_its_own_types_in_one_step(hotel, tmp_path):
    press("furnish", scope="ROOM")
    first = layout()
    find(scope="model")
    hits, before = module("similar.search").current().shown, census()
    assert [hit.name[:3] for hit in hits if hit.ticked] in (["102", "103"], ["103", "102"])
    press("apply_to_similar")
    assert len(layout()) == 3 * len(first) + 4
    assert sorted(p.own.name for p in map(piece, objects()) if p.own) == ["Hotel bed"] * 2 + ["Minibar"] * 2
    after = layout()
    bpy.ops.ed.undo()
    assert census() == before
    bpy.ops.ed.redo()
    assert layout() == after
    press("save_ifc", filepath=str(tmp_path / "out.ifc"))
    counts = [len(room["entities"]) for room in saved_rooms(tmp_path / "out.ifc")]
    assert counts == [len(first) + 2] * 3 + [0]


def test_a_moved_piece_is_copied_where_it_now_stands(hotel, host):
    press("furnish", scope="ROOM")
    theirs = [obj for obj in bpy.context.scene.objects if obj.name == "IfcFurnishingElement/Hotel bed"]
    (moved,) = theirs if host == "bonsai" else objects("wardrobe")
    before, category = moved.location.copy(), "double bed" if host == "bonsai" else "wardrobe"
    move(moved, 0.02, -0.02)
    find(scope="model")
    press("apply_to_similar")
    expected = before.x + 0.02 + 5 * math.cos(0.3), before.y - 0.02 + 5 * math.sin(0.3)
    assert min(math.dist(obj.location[:2], expected) for obj in objects(category)) < 0.003


def test_a_hit_in_the_model_can_be_shown(hotel):
    find(scope="model")
    press("show_hit", index=0)
    host, hit = module("hosts").current(), module("similar.search").current().shown[0]
    assert [host.room_shown_by(obj) for obj in bpy.context.selected_objects] == [hit.record["guid"]]
    settle()
    assert stored().room.title.startswith("101")


def test_projects_are_added_to_a_library_and_found(hotel, preferences, tmp_path):
    with pytest.raises(RuntimeError, match=r"(?i)name a library"):
        press("add_to_library", directory=str(HOUSE.parent))
    preferences.room_library = str(tmp_path / "firm.sqlite")
    press("add_to_library", directory=str(HOUSE.parent), files=[{"name": HOUSE.name}])
    assert {hit["project"] for hit in find(scope="library")} == {"example-house"}
