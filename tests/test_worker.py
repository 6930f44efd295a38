"""The worker as the add-on uses it, through its pipes. The add-on's own tests are in tests/addon."""

import json
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest
import shapely

from roomwright import api
from roomwright.files import ASSETS
from roomwright.ifc.editor import entity_of
from roomwright.ifc.exchange import packed, unpacked
from roomwright.ifc.files import open_model, save_model
from roomwright.ifc.guidance import read_guidance, write_guidance
from roomwright.ifc.piece import Piece
from roomwright.rooms.room import Entity, Opening, Room
from roomwright.worker.layouts import lay_out
from roomwright.worker.models import open_file
from roomwright.worker.own_types import measure_type
from roomwright.worker.review import review
from small_building import Building, box

HOUSE = ASSETS / "example-house.ifc"
ROOM = Room(
    "r", ((0, 0), (5, 0), (5, 4), (0, 4)), doors=(Opening((0.2, 0), (1.1, 0), swing="in"),), room_type="bedroom"
)


def brief(room=ROOM, pieces=(), **wishes):
    return json.loads(json.dumps({"room": packed(room), "pieces": list(pieces), "wishes": wishes, "own": {}}))


def piece(category, size, x, y):
    return Piece(category, size, (x, y, 0, 0), (x, y, 0, 0)).record


def test_it_answers_in_turn_outlives_errors_and_ends_with_its_input():
    requests = [
        ("open_file", {"path": "absent.ifc"}),
        ("open_file", {}),
        ("known_piece", {"name": "Double Beds", "count": 1}),
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "roomwright.worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as worker:
        for number, (call, arguments) in enumerate(requests):
            print(json.dumps({"id": number, "call": call, "arguments": arguments}), file=worker.stdin, flush=True)
        answers = [json.loads(worker.stdout.readline()) for _ in requests]
    assert worker.returncode == 0
    assert answers[0] == {"id": 0, "error": "cannot read absent.ifc: No such file or directory"}
    assert answers[1]["error"].startswith("open_file failed unexpectedly (TypeError")
    assert answers[2] == {"id": 2, "result": "double bed"}


def test_rooms_cross_the_pipe_unchanged():
    rooms, _ = api.rooms(HOUSE)
    rooms.append(replace(ROOM, entities=(Entity("worktop", (1, 1), (2, 0.6, 0.03), 0, cutouts=((0, 0, 0.5, 0.4),)),)))
    assert [unpacked(json.loads(json.dumps(packed(room)))) for room in rooms] == rooms


def test_the_first_layout_is_the_apis():
    pieces = map(Piece.of, lay_out(brief(seed=3), 0)["pieces"])
    expected = api.furnish_room(ROOM, api.Wishes(seed=3)).layouts[0].entities
    assert [(p.category, p.pose[:2]) for p in pieces] == [(e.category, e.center) for e in expected]


def test_a_room_that_stays_empty_says_why():
    assert lay_out(brief(replace(ROOM, room_type="corridor")), 0) == {"pieces": None, "remark": "corridor: left empty"}


def test_alternatives_run_out():
    closet = replace(ROOM, polygon=((0, 0), (1.2, 0), (1.2, 0.7), (0, 0.7)))
    assert lay_out(brief(closet), 1) == {"pieces": None, "remark": "there is no other layout"}


@pytest.mark.parametrize(
    ("x", "y", "remark"),
    [
        (0.7, 0.4, "The wardrobe blocks a door"),
        (4.8, 2.0, "The wardrobe sticks out of the room"),
        (2.5, 2.5, "The double bed overlaps the wardrobe"),
        (3.0, 0.3, "The wardrobe cannot be reached"),  # its front is to the wall
    ],
)
def test_a_review_names_the_fault(x, y, remark):
    pieces = [piece("double bed", (1.6, 2.1, 1.0), 2.5, 2.95), piece("wardrobe", (1.0, 0.6, 2.1), x, y)]
    assert remark in review(brief(pieces=pieces))["remarks"]


def test_paths_go_around_the_furniture():
    bed = Piece.of(piece("double bed", (1.6, 2.1, 1.0), 2.5, 2.95))
    paths = review(brief(pieces=[bed.record]))["paths"]
    assert max(x for path in paths for x, _ in path) > 3.3
    assert not shapely.multilinestrings(paths).intersects(entity_of(bed, 0).footprint)


def test_guidance_is_replaced_whole_and_what_is_damaged_is_left_out():
    model = open_model(HOUSE)
    before, good = sorted(map(str, model)), {"Room a": {"type": "study", "wishes": {"desk": 2}, "wheelchair": False}}
    write_guidance(
        model, good | {"Room b": [], "Room c": good["Room a"] | {"type": "moon"}, "Type sofa": {"guid": "x"}}
    )
    assert read_guidance(model) == good
    write_guidance(model, {})
    assert sorted(map(str, model)) == before


def test_a_project_with_a_library_keeps_its_units(tmp_path):
    building = Building(unit="millimetre", origin=(10, 20, 3))
    building.space("Bedroom", box(0, 0, 4, 3))
    building.add("IfcSlab", building.prism(box(0, 0, 4, 3), -0.2, 0))
    building.rooted("IfcProjectLibrary")
    save_model(building.model, tmp_path / "a.ifc")
    opened = open_file(str(tmp_path / "a.ifc"))
    assert unpacked(opened["rooms"][0]["record"]).shape.bounds == (10, 20, 14, 23)
    vertices = np.frombuffer(b64decode(opened["levels"][0]["mesh"]["vertices"]), np.float32).reshape(-1, 3)
    assert vertices.max(0).tolist() == [14, 23, 3]


@pytest.mark.parametrize(
    ("category", "bottom", "top", "height", "origin"),
    [
        ("washbasin", 0.0, 0.2, 0.85, 0.65),  # a bare bowl is hung
        ("washbasin", 0.6, 0.8, 0.8, 0.0),  # as is one that is modelled in the air
        ("washbasin", 0.0, 0.9, 0.9, 0.0),
        ("side table", 0.6, 0.8, 0.2, -0.6),
    ],
)
def test_the_users_type_stands_or_hangs(tmp_path, category, bottom, top, height, origin):
    building = Building()
    (view,) = building.shape([building.prism(box(0, 0, 0.6, 0.4), bottom, top)]).Representations
    source = building.new("IfcRepresentationMap", building.axes(), view)
    building.rooted("IfcFurnitureType", Name="Mine", RepresentationMaps=[source])
    save_model(building.model, tmp_path / "a.ifc")
    own = measure_type(str(tmp_path / "a.ifc"), "Mine", category, 0, library=False, schema="IFC4")
    assert (*own["size"], *own["origin"]) == pytest.approx((0.6, 0.4, height, -0.3, -0.2, origin, 0))


def test_toilets_in_stalls_and_cubicles_are_no_fault(shared):
    rooms, _ = api.rooms(shared / "ifc/nibs-office.ifczip")
    toilets = [room for room in rooms if room.room_type == "public toilet"]
    laid_out = [brief(room, lay_out(brief(room), 0)["pieces"]) for room in toilets]
    assert len(laid_out) == 5
    assert [remark for one in laid_out for remark in review(one)["remarks"] if remark.startswith("The toilet")] == []
