"""From a cloud to a scene and a model, with the shipped weights."""

import json
import math
from dataclasses import replace

import ifcopenshell
import ifcopenshell.validate
import numpy as np
import pytest

from roomwright import api
from roomwright.files import ASSETS
from roomwright.scan.cloud import Cloud
from roomwright.scan.scan import Scan
from roomwright.scan.scene import Scene, shared_volume
from roomwright.scan.script import scene_of
from roomwright.scan.vocabulary import Group
from roomwright_training.scans.scoring import Checker
from scanned_rooms import bedroom, moved, posed, scan_of

EXAMPLE = ASSETS / "example-scan.laz"
TRUTH = scene_of(EXAMPLE.with_suffix(".txt").read_text())
BED = next(e for e in TRUTH.elements if e.category == "double bed")
ROOM = scan_of(bedroom())


@pytest.fixture(scope="module")
def flat():
    return api.open_scan(EXAMPLE)


@pytest.fixture(scope="module")
def predicted(flat):
    return flat.predict()


@pytest.fixture
def room_file(tmp_path):
    np.savetxt(path := tmp_path / "room.xyz", ROOM.points - (4, 3, 0), "%.3f")
    return path


def found(truth, scene):
    return np.mean([any(e.kind == t.kind and shared_volume(t, e) > 0.25 for e in scene.elements) for t in truth])


def on(element, scan):
    """A point on its top."""
    above = scan.points[np.hypot(*(scan.points[:, :2] - element.center[:2]).T) < 0.1]
    return above[above[:, 2] < element.top + 0.05][np.argmax(above[above[:, 2] < element.top + 0.05, 2])]


def test_the_example_flat_is_found(predicted):
    assert found(TRUTH.of("wall"), predicted) > 0.8
    assert found(TRUTH.of("door") + TRUTH.of("window"), predicted) > 0.5
    assert found(TRUTH.of("furniture"), predicted) > 0.7
    assert found(predicted.of("furniture"), TRUTH) > 0.7
    assert all(wall.deviation < 0.05 for wall in predicted.of("wall") if wall.size[0] > 1)


def test_the_same_cloud_gives_the_same_scene(flat, predicted):
    assert flat.predict() == predicted


def test_the_code_marks_the_bed_as_furniture(flat):
    assert flat.groups[np.linalg.norm(flat.points - on(BED, flat), axis=1).argmin()] == Group.FURNITURE
    assert set(np.unique(flat.groups)) == set(Group)


def test_a_click_brings_its_object_and_masks_grow(flat):
    trimmed, usual, grown = (flat.mask(on(BED, flat), grow) for grow in (-1, 0, 1))
    assert 0 < trimmed.sum() < usual.sum() < grown.sum()
    element = flat.steer(usual)
    assert element.kind == "furniture" and shared_volume(BED, element) > 0.4
    assert flat.steer(usual & False) is None


def test_the_user_says_what_a_click_is(flat):
    window = max(TRUTH.of("window"), key=lambda e: e.size[0])
    mask = flat.mask((*window.center[:2], window.bottom))
    assert flat.steer(mask, "door").kind == "door"


def test_the_pose_of_a_cloud_does_not_change_the_building():
    def measures(cloud):
        return sorted((e.kind, *np.round(sorted(e.size), 2)) for e in Scan(cloud).predict().elements)

    plain = measures(ROOM)
    other = measures(posed(ROOM, turn=-70, tilt=10, roll=-90, unit=0.001, offset=(650_000, 5_400_000, 310)))
    assert [row[0] for row in other] == [row[0] for row in plain]
    assert np.array([row[1:] for row in other]) == pytest.approx(np.array([row[1:] for row in plain]), abs=0.1)


def test_each_storey_gets_its_walls():
    upper = scan_of(moved(bedroom(), (0, 0, 2.9)))
    scene = Scan(Cloud(np.concatenate([ROOM.points, upper.points]))).predict()
    for level in scene.levels:
        lengths = [wall.size[0] for wall in scene.of("wall") if math.isclose(wall.bottom, level.floor, abs_tol=0.01)]
        assert sum(lengths) == pytest.approx(18, abs=0.6)
    assert [level.floor for level in scene.levels] == pytest.approx([0, 2.9], abs=0.03)


def test_a_scanned_room_is_a_valid_model_that_can_be_furnished(run, room_file, tmp_path):
    model, furnished = tmp_path / "room.ifc", tmp_path / "furnished.ifc"
    code, out, _ = run("scan", room_file, "-o", model, "--no-furniture")
    assert code == 0 and "Z up" in out
    ifcopenshell.validate.validate(ifcopenshell.open(model), logger := ifcopenshell.validate.json_logger())
    assert logger.statements == []
    (room,), _ = api.rooms(model)
    assert room.area == pytest.approx(20, abs=0.5) and not room.entities
    assert run("furnish", model, "-o", furnished, "--type", f"{room.id}=bedroom")[0] == 0
    assert any("bed" in e.category for e in api.rooms(furnished)[0][0].entities)


def test_with_a_click_a_script_holds_only_that_box(run, room_file, tmp_path):
    assert run("scan", room_file, "-o", tmp_path / "bed.TXT", "--click", "-2.9,-1.2,0.55")[0] == 0
    (box,) = scene_of((tmp_path / "bed.TXT").read_text()).elements
    assert box.center[:2] == pytest.approx((-2.9, -1.2), abs=0.3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--click", "1,2"], "X,Y,Z"),
        (["--click", "1,2,nan"], "X,Y,Z"),
        (["--click", "50,0,0"], "no point within"),
        (["--click", "007:1,2"], "no RGB-D frame called 007"),
        (["--click", "0,0,0", "--intensity", "2"], "intensity"),
        (["--up", "w"], "up axis"),
        (["--unit", "cubits"], "unit"),
        (["--weights", ASSETS / "sbm.safetensors"], "not for scans"),
    ],
)
def test_bad_options_get_one_line_and_keep_the_old_file(run, room_file, tmp_path, options, cause):
    (output := tmp_path / "old.txt").write_text("old")
    code, _, error = run("scan", room_file, "-o", output, *options)
    assert code == 1 and cause in error and error.count("\n") == 1
    assert output.read_text() == "old"


def test_a_scan_is_never_written_over(run, room_file):
    cloud = room_file.rename(room_file.with_suffix(".txt"))
    assert "uses that file" in run("scan", cloud, "-o", cloud)[2]


def test_a_real_room_and_a_real_photograph(shared, tmp_path):
    folder, checker = shared / "scans/rooms", Checker(shared / "tools")
    entry = next(e for e in json.loads((folder / "manifest.json").read_text()) if e["name"] == "hololens_loft_bedroom")
    scene = api.open_scan(folder / f"{entry['name']}.ply").predict()
    score = checker.tool.score(checker.tool.read(folder / f"{entry['name']}.txt"), checker.read(scene))
    assert min(score["wall_recall"], score["wall_precision"]) > 0.9 and score["box"]["hits"] >= 2
    click = api.Click((320, 400), "furniture", photograph="000")
    done = api.scan(shared / "scans/tum_fr1_rpy", tmp_path / "office.txt", [click])
    assert replace(done.scene, levels=()) != Scene()
