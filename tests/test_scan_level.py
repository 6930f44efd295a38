import math
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial import cKDTree

from roomwright.errors import InputError
from roomwright.scan import limits
from roomwright.scan.cloud import Cloud, cloud_of
from roomwright.scan.level import Hints, level
from roomwright.scan.read import read_cloud
from roomwright.scan.scene import Element, Scene
from scanned_rooms import BED, bedroom, box, furniture, moved, posed, rectangle, scan_of, shell, slab, wall

ROOM = scan_of(bedroom())
SURVEY = (650_000, 5_400_000, 310)
POSES = {
    "tilted": {"tilt": 10},
    "Y up": {"roll": -90},
    "X up": {"tilt": 90},
    "upside down": {"roll": 180},
    "millimetres": {"unit": 0.001},
    "centimetres": {"unit": 0.01},
    "feet": {"unit": 0.3048},
    "inches": {"unit": 0.0254},
    "turned": {"turn": 123},
    "far": {"offset": SURVEY},
    "all at once": {"turn": -70, "tilt": 10, "roll": -90, "unit": 0.001, "offset": SURVEY},
}


@pytest.fixture(scope="module")
def plain():
    return level(ROOM)


def heights(levelled):
    """Each storey's floor and ceiling, in the result's frame."""
    scene = Scene(levels=levelled.levels).moved(levelled.frame.turn, levelled.frame.shift)
    return [z for storey in scene.levels for z in (storey.floor, storey.ceiling)]


def assert_same(a, b):
    assert np.quantile(cKDTree(a.points).query(b.points[::20])[0], 0.98) < 0.003
    assert [storey.ceiling for storey in b.levels] == pytest.approx([storey.ceiling for storey in a.levels], abs=0.003)


def test_an_upright_room_in_metres_keeps_its_frame(plain):
    assert plain.found == "Z up, tilted 0.0°, unit m, walls at 0.0°, 1 storey: floor at 0.00 m, 2.60 m high"
    assert np.abs(plain.frame.result(ROOM.points) - ROOM.points).max() < 0.003
    assert plain.points.dtype == np.float32
    assert np.abs(plain.points).max() < 2.7


def test_thinning_leaves_one_real_point_a_cell_with_its_colour():
    dense = scan_of(bedroom(), density=2500)
    levelled = level(Cloud(dense.points, (dense.points * 40).clip(0).astype(np.uint8)))
    assert len(np.unique(np.floor(levelled.points / 0.02) @ (1, 1e3, 1e6))) == len(levelled.points) < len(dense.points)
    distances, index = cKDTree(levelled.frame.working(dense.points)).query(levelled.points[::50])
    assert distances.max() < 1e-5
    assert np.abs(levelled.colours[::50] - dense.points[index] * 40).max() < 1.5


@pytest.mark.parametrize("pose", POSES)
def test_the_working_frame_is_the_same_however_the_file_holds_the_cloud(plain, pose):
    assert_same(plain, level(posed(ROOM, **POSES[pose])))


@pytest.mark.parametrize("seed", range(6))
def test_any_pose(plain, seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(-180, 180), rng.uniform(-15, 15), 90 * rng.integers(4)
    assert_same(plain, level(posed(ROOM, *angles, rng.choice([1, 0.01, 0.001]), rng.normal(0, 1000, 3))))


def test_results_keep_the_origin_and_heading_of_the_file():
    surveyed = posed(ROOM, turn=30, offset=SURVEY)
    cloud = posed(surveyed, roll=-90, unit=0.001)
    levelled = level(cloud)
    frame = levelled.frame
    assert levelled.found.startswith("Y up, tilted 0.0°, unit mm, walls at 30.0°, 1 storey: floor at 310.00 m")
    assert np.abs(frame.result(cloud.points) - surveyed.points).max() < 0.003
    piece = Element("furniture", tuple(frame.working(cloud.points[0])), (1, 1, 1), 0)
    assert Scene((piece,)).moved(frame.turn, frame.shift).elements[0].center == pytest.approx(
        surveyed.points[0], abs=0.003
    )


def attic():
    """Knee walls of 1 m, and two slopes of 45 degrees."""
    gables = [wall((x, 0.2 * n), (x, 0.2 * n + 0.2), 3.5 - abs(0.2 * n - 2.4)) for x in (0, 6) for n in range(25)]
    slopes = [rectangle((0, y, 1), (6, 0, 0), (0, 2.5 - y, 2.5)) for y in (0, 5)]
    knees = [wall((0, y), (6, y), 1) for y in (0, 5)]
    return np.concatenate([slab((0, 0), (6, 5), 0), *gables, *slopes, *knees, box((2, 1, 0), (3.6, 3, 0.5))])


def storeys(count, **options):
    return np.concatenate([moved(bedroom(**options), (0, 0, 2.85 * n)) for n in range(count)])


BEAMS = np.concatenate([box((x, 0, 3.5), (x + 0.2, 4, 3.8)) for x in (0.7, 1.8, 2.9, 4)])
MEZZANINE = slab((0, 0), (4, 4), 2.6), slab((0, 0), (4, 4), 2.8), box((3.9, 0, 2.6), (4, 4, 3.8))
BUILDINGS = {
    "no ceiling": (bedroom(ceiling=False), [0, 2.6]),
    "a strip of floor": (np.concatenate([bedroom(floor=False), slab((2.2, 0), (3, 3), 0)]), [0, 2.6]),
    "cut at eye level": (np.concatenate([shell(height=1.9, ceiling=False), furniture()]), [0, 2.5]),
    "beams": (np.concatenate([bedroom(height=3.8), BEAMS]), [0, 3.8]),
    "a long table": (np.concatenate([shell(), slab((0.6, 0.8), (4.4, 3.2), 0.75)]), [0, 2.6]),
    "a lowered ceiling": (
        np.concatenate([bedroom(height=4), slab((0, 0), (1.5, 4), 2.3), box((1.5, 0, 2.3), (1.5, 4, 4))]),
        [0, 4],
    ),
    "a mezzanine": (
        np.concatenate([bedroom(width=8, height=5.4), *MEZZANINE, moved(box(*BED), (0, 0, 2.8))]),
        [0, 2.6, 2.8, 5.4],
    ),
    "the street below": (np.concatenate([bedroom(), slab((7, -2), (11, 6), -3)]), [0, 2.6]),
    "a flat": (np.concatenate([moved(bedroom(), (x, y, 0)) for x in (0, 5.12, 10.24) for y in (0, 4.2)]), [0, 2.6]),
    "a hall": (bedroom(width=18, depth=12, height=7), [0, 7]),
    "three storeys": (storeys(3), [0, 2.6, 2.85, 5.45, 5.7, 8.3]),
    "storeys of different plans": (
        np.concatenate([bedroom(width=8), moved(bedroom(), (5, 0, 2.85))]),
        [0, 2.6, 2.85, 5.45],
    ),
    "two storeys without ceilings": (storeys(2, ceiling=False), [0, 2.6, 2.85, 5.45]),
}


@pytest.mark.parametrize("name", BUILDINGS)
def test_storeys(name):
    rectangles, expected = BUILDINGS[name]
    levelled = level(posed(scan_of(rectangles, density=300), turn=20))
    assert levelled.found.startswith("Z up, tilted 0.0°, unit m, walls at 20.0°")
    assert heights(levelled) == pytest.approx(expected, abs=0.07)


def test_a_block_of_flats():
    places = [(5.12 * x, 4.15 * y, 2.85 * z) for x in range(3) for y in range(3) for z in range(4)]
    levelled = level(scan_of(*(moved(bedroom(), place) for place in places), density=150))
    assert heights(levelled)[::2] == pytest.approx([0, 2.85, 5.7, 8.55], abs=0.03)


def test_a_sloped_ceiling_is_no_storey():
    levelled = level(scan_of(attic()))
    assert (levelled.frame.axis, levelled.frame.tilt) == ("z", pytest.approx(0, abs=0.005))
    assert heights(levelled) == pytest.approx([0, 3.5], abs=0.15)


@pytest.mark.parametrize("options", [{"noise": 0.025, "density": 1500}, {"density": 40}], ids=["noisy", "sparse"])
def test_poor_scans(options):
    levelled = level(posed(scan_of(bedroom(), **options), tilt=6, roll=-90, unit=0.01))
    assert (levelled.frame.axis, levelled.frame.unit) == ("y", 0.01)
    assert math.degrees(levelled.frame.tilt) == pytest.approx(6, abs=0.5)
    assert levelled.levels[0].ceiling - levelled.levels[0].floor == pytest.approx(2.6, abs=0.04)


def test_doorways_tell_which_way_up_an_empty_room_is():
    walls = [wall(a, b, 2.6, (1, 2.6, 0, 2.05)) for a, b in pairwise([(0, 0), (5, 0), (5, 4), (0, 4), (0, 0)])]
    room = scan_of(*walls, slab((0, 0), (5, 4), 0), slab((0, 0), (5, 4), 2.6))
    assert level(posed(room, roll=180)).frame.axis == "-z"


def test_scattered_strays_do_not_hide_a_room(plain):
    strays = np.random.default_rng(0).uniform(-300, 300, (len(ROOM.points) // 20, 3))
    assert level(cloud_of(np.vstack([ROOM.points, strays]))).found == plain.found


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("WIDTH", 4, "end to end"), ("HEIGHT", 2, "to top"), ("SURFACE", 50, "m²")]
)
def test_too_large_a_building_is_refused(monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"{words}.*the limit is {value};"):
        level(ROOM)


def test_the_user_overrules_what_is_found():
    levelled = level(ROOM, Hints(up="-z", unit=1.25, heading=10, floor=-3.1))
    assert levelled.found.startswith("-Z up, tilted 0.0°, unit 1.25 m, walls at 10.0°, 1 storey: floor at -3.10 m")
    assert levelled.frame.turn == pytest.approx(math.radians(10))


@pytest.mark.parametrize("hint", [{"up": "north"}, {"unit": "ell"}, {"unit": 0}, {"floor": math.nan}])
def test_bad_hints(hint):
    with pytest.raises(InputError, match="must be"):
        Hints(**hint)


GROUND = slab((-3, -3), (12, 0), 0), slab((-3, 7), (12, 10), 0), slab((-3, 0), (0, 7), 0), slab((9, 0), (12, 7), 0)


@cache
def no_rooms():
    rng = np.random.default_rng(0)
    ball, (x, y) = rng.normal(size=(20_000, 3)), rng.uniform(0, 40, (2, 20_000))
    return {
        "noise": rng.uniform(0, 3, (20_000, 3)),
        "a sphere": 2 * ball / np.linalg.norm(ball, axis=1, keepdims=True),
        "terrain": np.column_stack([x, y, 1.5 * np.sin(x / 4) * np.cos(y / 5)]),
        "a plane": np.column_stack([x, y, 0 * x]) / 10,
        "a facade": scan_of(wall((0, 0), (6, 0), 3), slab((0, 0), (6, 3), 0)).points,
        "a house from outside": scan_of(box((0, 0, 0), (9, 7, 3)), *GROUND, density=150).points,
        "a crate": scan_of(box((0, 0, 0), (1, 1, 1))).points,
        "a line": np.outer(x, (1, 2, 3)),
        "one spot": np.ones((1000, 3)),
        "a few points": ball[:20],
    }


@pytest.mark.parametrize("name", no_rooms())
def test_what_is_no_room(name):
    with pytest.raises(InputError, match="no room"):
        level(Cloud(no_rooms()[name]))


def test_of_the_sample_files_only_one_is_a_room(shared):
    for path in (shared / "scans/formats").iterdir():
        if path.name == "room_scan1.pcd":
            assert level(read_cloud(path)).found.startswith("Z up")
        else:
            with pytest.raises(InputError, match="no room"):
                level(read_cloud(path))


def test_real_rooms_in_another_pose(shared):
    for path in sorted((shared / "scans/rooms").glob("*.ply"))[::2]:
        cloud = read_cloud(path)
        levelled = level(cloud)
        assert (levelled.frame.axis, levelled.frame.unit, len(levelled.levels)) == ("z", 1, 1), path.name
        assert_same(levelled, level(posed(cloud, **POSES["all at once"])))
