import json
import re
import subprocess
import sys

import ifcopenshell
import pytest
from ifcopenshell.util.element import get_container, get_type
from ifcopenshell.util.placement import get_local_placement

from roomwright import api
from roomwright.files import ASSETS
from roomwright.ifc.editor import Editor
from small_building import Building, box

LINE = {
    "id": "b1",
    "room_type": "bedroom",
    "polygon": [[0, 0], [4, 0], [4, 3.5], [0, 3.5]],
    "doors": [{"a": [0.1, 0], "b": [0.9, 0]}],
}


@pytest.fixture(params=["IFC2X3", "IFC4"])
def flat(request, tmp_path):
    """A bedroom that has its wardrobe, and a corridor."""
    building = Building(request.param, "millimetre", origin=(100, 50, 3), turn=0.5)
    building.shell(6.2, 4)
    building.filler("IfcDoor", building.wall(4.5, 0, 4.7, 4), (4.7, 0.2, 0), turn=1.5708)
    building.space("Bedroom", box(0, 0, 4.5, 4), Name="1")
    building.space("Corridor", box(4.7, 0, 6.2, 4), Name="2")
    building.piece("Wardrobe", box(0, 0, 1.5, 0.6), 2.1)
    building.model.write(path := tmp_path / "flat.ifc")
    return path


def pieces(path):
    return [e for room in api.rooms(path)[0] for e in room.entities]


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_the_example_house_is_furnished_with_a_report_and_a_schedule(run, tmp_path):
    out, report, schedule = tmp_path / "out.ifczip", tmp_path / "r.html", tmp_path / "s.csv"
    code, said, _ = run("furnish", ASSETS / "example-house.ifc", "-o", out, "--report", report, "--schedule", schedule)
    assert code == 0
    assert f"with {len(pieces(out))} pieces" in said
    assert "No place for" not in said
    assert "<svg" in report.read_text(encoding="utf-8")
    assert "double bed" in schedule.read_text(encoding="utf-8").lower()


def test_what_is_there_stays_and_skipped_rooms_have_their_reason(run, flat, tmp_path):
    _, said, _ = run("furnish", flat, "-o", out := tmp_path / "out.ifc")
    assert "Skipped (corridor: left empty): 2 Corridor" in said
    assert [e.ours for e in pieces(out) if e.category == "wardrobe"] == [False]
    assert "double bed" in {e.category for e in pieces(out)}


def test_a_second_run_adds_nothing(run, flat, tmp_path):
    run("furnish", flat, "-o", once := tmp_path / "once.ifc")
    run("furnish", once, "-o", twice := tmp_path / "twice.ifc", "--seed", 5)
    assert twice.read_bytes() == once.read_bytes()


def test_replace_takes_out_only_our_own_pieces(run, flat):
    (theirs,) = pieces(flat)
    run("furnish", flat, "-o", flat)
    run("furnish", flat, "-o", flat, "--replace", "--type", "Bedroom=office", "--without", "plant,bookcase")
    assert theirs in pieces(flat)
    assert {"desk", "double bed", "plant"} & {e.category for e in pieces(flat)} == {"desk"}
    model = ifcopenshell.open(flat)
    assert not [t for t in model.by_type("IfcFurnitureType") if "bed" in t.Name.lower()]


def test_replace_keeps_a_pinned_piece(run, flat):
    run("furnish", flat, "-o", flat)
    editor = Editor(model := ifcopenshell.open(flat))
    editor.pin(next(piece for piece in editor.pieces() if piece.category == "double bed").with_pin(True))
    model.write(flat)
    (bed,) = (e for e in pieces(flat) if e.category == "double bed")
    run("furnish", flat, "-o", flat, "--replace", "--type", "Bedroom=study")
    assert bed in pieces(flat)
    assert {"desk", "writing desk"} & {e.category for e in pieces(flat)}


def test_separate_furniture_lines_up_with_the_model(run, flat, tmp_path):
    def places(path):
        model = ifcopenshell.open(path)
        ours = [e for e in model.by_type("IfcFurnishingElement") if get_type(e)]
        return {(e.GlobalId, get_container(e).GlobalId, *get_local_placement(e.ObjectPlacement).flat) for e in ours}

    run("furnish", flat, "-o", whole := tmp_path / "whole.ifc")
    run("furnish", flat, "-o", apart := tmp_path / "apart.ifc", "--separate")
    assert places(apart) == places(whole) != set()
    assert len(ifcopenshell.open(apart).by_type("IfcElement")) == len(places(apart))


def test_only_named_rooms_are_furnished(run, flat, tmp_path):
    run("furnish", flat, "-o", out := tmp_path / "out.ifc", "--room", "corridor", "--with", "plant=2")
    assert [e.category for e in pieces(out) if e.ours] == ["plant", "plant"]


def test_rooms_and_check_list_every_room(run, flat):
    for command in ("rooms", "check"):
        code, said, _ = run(command, flat)
        assert (code, "1 Bedroom" in said, "2 Corridor" in said) == (0, True, True)
    assert "double bed" in said


def test_json_lines_give_the_layout_that_the_model_gives(run, flat, tmp_path):
    (rooms := tmp_path / "rooms.jsonl").write_text(run("rooms", flat, "--json")[1], encoding="utf-8")
    run("furnish", rooms, "-o", out := tmp_path / "out.jsonl")
    run("furnish", flat, "-o", model := tmp_path / "out.ifc")
    found, expected = (sorted((e.category, *e.center) for e in pieces(path)) for path in (out, model))
    assert found == [pytest.approx(piece, abs=0.01) for piece in expected]


def test_a_line_keeps_its_own_fields_and_a_bad_one_stops_no_other(run, tmp_path):
    records = [{"id": "no shape"}, LINE | {"polygon": [[0, 0], [4, 4], [4, 0], [0, 4]]}, LINE | {"client": "Ås"}]
    (source := tmp_path / "in.jsonl").write_text("\r\n".join(map(json.dumps, records)), encoding="utf-8-sig")
    run("furnish", source, "-o", out := tmp_path / "out.jsonl")
    shapeless, crossed, good = lines(out)
    assert "lacks the field 'polygon'" in shapeless["skipped"]
    assert "crosses itself" in crossed["skipped"]
    assert records[2].items() <= good.items()
    assert good["entities"]


def test_json_lines_can_become_a_model(run, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(json.dumps(LINE))
    run("furnish", source, "-o", out := tmp_path / "out.ifc")
    assert "double bed" in {e.category for e in pieces(out)}


HOUSE = (ASSETS / "example-house.ifc").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ifc", None, "No such file"),
        ("a.ifc", b"", "empty"),
        ("a.ifc", HOUSE[: len(HOUSE) // 2], "truncated"),
        ("a.ifc", b"%PDF-1.7", "not an IFC"),
        ("a.ifc", HOUSE.replace(b"'IFC4'", b"'IFC2X2_FINAL'"), "IFC2X2_FINAL"),
        ("a.ifc", re.sub(rb"IFCWALL\('.{22}'", b"IFCWALL($", HOUSE), "has no GlobalId"),
        ("a.ifc", re.sub(rb"(IFCRELFILLSELEMENT\('.{22}',\$,\$,\$,)#\d+", rb"\g<1>1.5", HOUSE), "seems damaged"),
        ("a.jsonl", b'{"id": 1}\n{"id"', "line 2"),
    ],
    ids=["missing", "empty", "truncated", "other", "schema", "no GlobalId", "wrong kind", "json"],
)
def test_a_bad_file_gets_one_line_and_no_output(run, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    code, said, error = run("furnish", tmp_path / name, "-o", tmp_path / "out.ifc")
    assert (code, said, error.count("\n")) == (1, "", 1)
    assert cause in error.replace(str(tmp_path), "")
    assert {path.name for path in tmp_path.iterdir()} <= {name}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "out.txt"], "must end in"),
        (["-o", "nowhere/out.ifc"], "folder does not exist"),
        (["-o", "out.ifc", "--report", "flat.ifc"], "uses that file"),
        (["-o", "flat.ifc", "--report", "flat.ifc"], "uses that file"),
        (["-o", "flat.ifc", "--separate"], "another IFC file"),
        (["-o", "out.ifc", "--type", "office"], "ROOM=TYPE"),
        (["-o", "out.ifc", "--weights", "flat.ifc"], "not a Roomwright weights file"),
    ],
)
def test_a_bad_option_changes_nothing(run, flat, monkeypatch, options, cause):
    before = flat.read_bytes()
    monkeypatch.chdir(flat.parent)
    code, _, error = run("furnish", flat, *options)
    assert (code, cause in error) == (1, True)
    assert [path.read_bytes() for path in flat.parent.iterdir()] == [before]


def test_reading_rooms_does_not_import_torch():
    script = "import sys, roomwright.cli as c; c.main(['rooms', sys.argv[1]]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, ASSETS / "example-house.ifc"], check=True, capture_output=True)
