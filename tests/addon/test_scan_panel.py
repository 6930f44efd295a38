"""The Scan panel's operators, on the simulated example scan. Nothing here depends on how good the weights are."""

import json
import math
import shutil
from collections import Counter
from contextlib import nullcontext

import bpy
import numpy as np
import pytest
import studio
from mathutils import Vector
from studio import backend, module, objects, piece, press, saved_rooms, stored
from test_sidebar import drawn

EXAMPLE = studio.ROOT / "assets/example-scan.laz"
SURVEY = (612_000.0, 5_432_000.0, 400.0)


def scan():
    return bpy.context.scene.roomwright_scan


def cloud():
    return module("scan.memory").shown()


def load(path=EXAMPLE):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.ed.undo_push()
    with studio.remembering() if path == EXAMPLE else nullcontext():
        press("load_scan", filepath=str(path))


def panel():
    return drawn(module("scan.panel").ROOMWRIGHT_PT_scan, *module("scan.panel").CLASSES[1:2])


def choose(kind):
    """The largest of its kind."""
    indices = [i for i, result in enumerate(scan().results) if result.record["kind"] == kind]
    scan().active = max(indices, key=lambda i: math.prod(scan().results[i].record["size"][:2]))
    bpy.ops.ed.undo_push()
    return scan().result.record


def seen_from_above(element):
    boxes, down = module("scan.boxes"), Vector((0, 0, -1))
    start = boxes.frame_of(element, scan().origin.inverse()).translation - 20 * down
    return cloud().point_along(start, down, 0, boxes.cloud_matrix(), boxes.cloud_slab())


def give(*elements):
    """Results that do not come from the weights."""
    scan().take({"elements": list(elements), "levels": []}, [])
    bpy.ops.ed.undo_push()


def element(kind, x, y, z, size, facing, category=""):
    return {"kind": kind, "center": [x, y, z], "size": size, "facing": facing, "category": category, "deviation": None}


def bedroom(x=0.0, y=0.0, z=0.0):
    walls = ((2, 0, 4, 1), (4, 1.75, 3.5, 2), (2, 3.5, 4, 3), (0, 1.75, 3.5, 0))
    return (
        *(element("wall", x + u, y + v, z + 1.25, [w, 0, 2.5], turns * math.pi / 2) for u, v, w, turns in walls),
        element("door", x + 0.7, y, z + 1.05, [0.9, 0, 2.1], math.pi / 2),
        element("door", x + 0.7, y - 0.15, z + 1.05, [0.9, 0, 2.1], -math.pi / 2),
        element("furniture", x + 2, y + 2.45, z + 0.45, [1.6, 2.1, 0.9], -math.pi / 2, "double bed"),
    )


def classes_in(path):
    count = "import ifcopenshell, json, sys; print(json.dumps([e.is_a() for e in ifcopenshell.open(sys.argv[1])]))"
    return Counter(json.loads(backend("-c", count, path)))


def test_from_a_cloud_to_a_furnished_model(host, tmp_path):
    load()
    assert "Z up" in scan().facts["found"]
    press("scan_colours", code=True)
    assert {(255, 0, 0), (0, 255, 0)} <= set(map(tuple, np.unique(cloud().code, axis=0).tolist()))
    press("predict")
    assert {"roomwright.click_objects", "Create BIM…"} <= set(panel())
    press("create_bim", filepath=str(tmp_path / "flat.ifc"))
    scanned = objects()
    assert stored().rooms and scanned and all(piece(obj).pinned for obj in scanned)
    press("furnish", scope="ROOM")
    assert set(scanned) <= set(objects())
    press("clear", scope="ROOM")
    press("furnish", scope="ROOM")
    assert any(not piece(obj).pinned for obj in objects())


class TestWithoutAModel:
    """The same with Bonsai and without."""

    def test_a_click_brings_back_a_deleted_piece_and_each_step_can_be_undone(self):
        load()
        press("predict")
        point, count = seen_from_above(choose("furniture")), len(scan().results)
        press("delete_result")
        scan().kind = "furniture"
        press("click_at", point=point)
        assert scan().result.theirs and module("scan.boxes").result_at(point) is not None
        press("click_again", grow=-1)
        press("click_again", grow=2)
        usual, trimmed, grown = map(len, list(cloud().masks.values())[-3:])
        assert 0 < trimmed <= usual <= grown > trimmed
        assert len(scan().theirs()) == 1
        clicked = scan().theirs()
        press("predict")
        assert scan().theirs() == clicked
        for _ in range(4):
            bpy.ops.ed.undo()
        assert (len(scan().results), scan().theirs()) == (count - 1, [])

    def test_predict_brings_back_what_was_deleted_or_relabelled_only_when_asked(self):
        load()
        press("predict")
        predicted = scan().scene
        for kind in ("furniture", "wall"):
            choose(kind)
            press("delete_result")
        choose("door")
        press("relabel", label="mirror")
        corrected = Counter(result.name for result in scan().results)
        press("predict")
        assert Counter(result.name for result in scan().results) == corrected
        scan().active = [result.theirs for result in scan().results].index(True)
        press("delete_result")
        press("predict", restore=True)
        assert scan().scene == predicted

    def test_the_ceiling_is_cut_away_for_the_mouse_too(self):
        load()
        level, middle = scan().facts["levels"][0], element("furniture", *scan().facts["middle"], [1, 1, 1], 0)
        scan().cut = 1.0
        assert seen_from_above(middle).z < level["floor"] + 1.01

    def test_relabelling_turning_and_deleting(self):
        load()
        give(*bedroom())
        choose("furniture")
        press("relabel", label="sofa")
        press("turn_result")
        assert (scan().result.name, scan().result.record["size"]) == ("sofa", [2.1, 1.6, 0.9])
        choose("wall")
        with pytest.raises(RuntimeError, match="only be deleted"):
            press("relabel", label="door")
        choose("door")
        press("relabel", label="window")
        assert Counter(result.name for result in scan().results) == {"wall": 4, "window": 2, "sofa": 1}
        press("relabel", label="mirror")
        assert Counter(result.name for result in scan().results) == {"wall": 4, "mirror": 1, "sofa": 1}
        bpy.ops.ed.undo()
        press("delete_result")
        assert Counter(result.name for result in scan().results) == {"wall": 4, "sofa": 1}

    def test_results_outlive_the_blend_file_and_the_scan_moving(self, tmp_path):
        load(shutil.copy(EXAMPLE, tmp_path / f"Wohnung ä{EXAMPLE.suffix.upper()}"))
        give(*bedroom())
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scan.blend"))
        module("scan.memory").forget()
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scan.blend"))
        assert "Show Cloud" in panel()
        with pytest.raises(RuntimeError, match="Show Cloud"):
            press("predict")
        press("load_scan", filepath=str(EXAMPLE))
        assert (scan().scene["elements"], bool(cloud())) == (list(bedroom()), True)

    def test_an_object_in_millimetres_with_y_up_is_levelled_and_can_be_overridden(self):
        load()
        height = scan().facts["levels"][0]["ceiling"] - scan().facts["levels"][0]["floor"]
        mesh, points = bpy.data.meshes.new("Cloud"), cloud().points[::3]
        mesh.vertices.add(len(points))
        mesh.vertices.foreach_set("co", points.ravel())
        mesh.color_attributes.new("Col", "BYTE_COLOR", "POINT").data.foreach_set(
            "color_srgb", np.tile(np.float32([1, 0.2, 0, 1]), len(points))
        )
        obj = bpy.data.objects.new("Cloud", mesh)
        obj.scale, obj.rotation_euler.x = (1000,) * 3, -math.pi / 2
        bpy.context.scene.collection.objects.link(obj)
        studio.select(obj)
        press("scan_object")
        (level,) = scan().facts["levels"]
        assert scan().facts["found"].startswith("Y up") and "unit mm" in scan().facts["found"]
        assert (level["ceiling"] - level["floor"], *cloud().colours[0]) == pytest.approx((height, 255, 51, 0), abs=0.05)
        scan().use_heading, scan().heading = True, math.radians(20)
        press("reload_scan")
        assert "walls at 20.0°" in scan().facts["found"]

    def test_a_bad_file_is_named_and_loses_nothing(self, tmp_path):
        load()
        give(*bedroom())
        (tmp_path / "empty.ply").touch()
        with pytest.raises(RuntimeError, match=r"empty\.ply: it is empty"):
            press("load_scan", filepath=str(tmp_path / "empty.ply"))
        with pytest.raises(RuntimeError, match=r"must end in \.ifc"):
            press("create_bim", filepath=str(tmp_path / "flat.dwg"))
        assert (len(scan().results), bool(cloud())) == (7, True)


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    load()
    path = tmp_path_factory.mktemp("survey") / "site.xyz"
    np.savetxt(path, cloud().points[::4].astype(float) + SURVEY, fmt="%.3f")
    return path


def test_survey_coordinates_reach_the_file_and_stay_out_of_blender(host, surveyed, tmp_path):
    load(surveyed)
    assert module("scan.boxes").cloud_matrix().translation.length < 1
    give(*bedroom(*SURVEY))
    press("create_bim", filepath=str(tmp_path / "site.ifc"))
    (bed,), (room,) = objects(), saved_rooms(tmp_path / "site.ifc")
    assert min(math.dist(corner, SURVEY[:2]) for corner in room["polygon"]) < 0.001
    box = module("scan.boxes").frame_of(bedroom(*SURVEY)[-1], scan().origin.inverse())
    assert (box.translation.xy - bed.location.xy).length < 0.001 and bed.location.xy.length < 10


def test_a_scan_joins_the_open_model_and_a_second_press_replaces_it(host, models, tmp_path):
    studio.open_model(models / "bedroom.ifc")
    press("load_scan", filepath=str(EXAMPLE))
    give(*bedroom(30))
    before, target = studio.census(), str(tmp_path / "both.ifc")
    press("create_bim", filepath=target, into_model=True)
    assert (len(stored().rooms), len(objects())) == (2, 1)
    bpy.ops.ed.undo()
    assert studio.census() == before
    press("create_bim", filepath=target, into_model=True)
    studio.choose("0.01")
    press("furnish", scope="ROOM")
    give(*bedroom(31))
    press("create_bim", filepath=target, into_model=True, furniture=False)
    press("save_ifc", filepath=target)
    rooms = {room["number"]: room for room in saved_rooms(target)}
    assert (len(rooms), rooms["0.01"]["room_type"], rooms["0.01"]["entities"]) == (2, "bedroom", [])
    assert min(x for x, _ in rooms["0.01"]["polygon"]) == pytest.approx(31)
    assert [classes_in(target)[name] for name in ("IfcWall", "IfcDoor", "IfcBuildingStorey")] == [8, 2, 1]


def test_a_scan_in_map_coordinates_finds_its_place_in_a_georeferenced_model(host, models, surveyed, tmp_path):
    studio.open_model(models / "on-map.ifc")
    press("load_scan", filepath=str(surveyed))
    give(*bedroom(*SURVEY))
    press("create_bim", filepath=str(tmp_path / "both.ifc"), into_model=True)
    (bed,) = objects()
    assert piece(bed).pose == pytest.approx((2.45, 28, 0, -math.pi / 2), abs=0.001)

    studio.open_model(models / "bedroom.ifc")
    press("load_scan", filepath=str(surveyed))
    give(*bedroom(*SURVEY))
    with pytest.raises(RuntimeError, match="over 10 km from the open model"):
        press("create_bim", filepath=str(tmp_path / "both.ifc"), into_model=True)
