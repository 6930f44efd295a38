"""From a file to a file, as users do it."""

import codecs
import csv
import html
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roomwright import api
from roomwright.ifc import read
from roomwright.ifc.editor import Editor
from roomwright.ifc.files import open_model
from roomwright.ifc.guidance import write_guidance
from small_building import UNITS, Building, box

NAMES = ["Bedroom", "Kitchen", "Bathroom", "Office", "Living room"]


def flat(rooms, *how, **where):
    building = Building(*how, **where)
    for n, (name, width, depth) in enumerate(rooms):
        building.space(name, box(7 * n, 0, 7 * n + width, depth), Name=str(n + 1))
    return building


def records(model):
    return set(map(str, model))


@settings(max_examples=12)
@given(
    rooms=st.lists(st.tuples(st.sampled_from(NAMES), st.floats(2.5, 6), st.floats(2.5, 5)), min_size=1, max_size=2),
    schema=st.sampled_from(["IFC2X3", "IFC4", "IFC4X3"]),
    unit=st.sampled_from(list(UNITS)),
    turn=st.floats(0, 6),
    seed=st.integers(0, 99),
)
def test_furnishing_and_then_clearing_gives_back_the_original_entities(
    tmp_path_factory, rooms, schema, unit, turn, seed
):
    path = tmp_path_factory.mktemp("flat") / "flat.ifc"
    building = flat(rooms, schema, unit, origin=(40, -9, 3), turn=turn)
    building.piece("Chair", box(0.1, 0.1, 0.55, 0.6), 0.85)
    building.model.write(path)
    before = records(open_model(path))
    api.furnish(path, path, api.Wishes(seed))
    editor = Editor(model := open_model(path))
    assert editor.remove(piece.guid for piece in editor.pieces())
    assert records(model) == before


def as_windows_saves_it(folder, text):
    (path := folder / "Haus Müller (2).IFC").write_bytes(codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n"))
    return path


def zipped_in_a_folder(folder, text):
    with zipfile.ZipFile(path := folder / "住宅.IfcZIP", "w") as archive:
        archive.writestr("export/Model.IFC", text)
    return path


@pytest.mark.parametrize("save", [as_windows_saves_it, zipped_in_a_folder])
@pytest.mark.parametrize("name", ["BEDROOM", "СПАЛЬНЯ"])
def test_a_file_as_people_save_it_gives_the_clean_files_layout(tmp_path, save, name):
    def layout(path):
        (outcome,) = api.furnish(path, folder / "Möbliert 1.IFC").outcomes
        return outcome.layouts[0].entities

    (folder := tmp_path / "Mes projets d'été").mkdir()
    flat([("Bedroom", 4, 3.5)]).model.write(clean := tmp_path / "clean.ifc")
    assert layout(save(folder, flat([(name, 4, 3.5)]).model.to_string().encode())) == layout(clean) != ()


def test_a_name_stays_text_from_the_model_to_the_report_the_schedule_and_the_library(run, tmp_path):
    name, project = "=cmd|' /C calc'!A0 <script>alert(1)</script> Bedroom", "%' OR '1'='1"
    flat([(name, 4, 3.5)]).model.write(model := tmp_path / f"{project}.ifc")
    flat([("Bedroom", 4, 3)]).model.write(other := tmp_path / "other.ifc")
    report, schedule, library = tmp_path / "r.html", tmp_path / "s.csv", tmp_path / "firm.sqlite"
    run("furnish", model, "-o", tmp_path / "out.ifc", "--room", name, "--report", report, "--schedule", schedule)
    page = report.read_text(encoding="utf-8")
    assert "<script" not in page and name in html.unescape(page)
    assert {row["Room name"] for row in csv.DictReader(schedule.read_text("utf-8-sig").splitlines())} == {f"'{name}"}
    api.index([model, other], library)
    assert [(hit.project, hit.room.name) for hit in api.similar(other, "1", library=library)] == [(project, name)]
    assert api.forget([project], library) == [str(model)]
    assert [hit.project for hit in api.similar(model, name, library=library)] == ["other"]


def test_a_type_that_was_given_in_blender_holds_on_the_command_line(tmp_path):
    model = flat([("Bedroom", 4, 3.5)]).model
    guid = model.by_type("IfcSpace")[0].GlobalId
    write_guidance(model, {f"Room {guid}": {"type": "kitchen", "wishes": {}, "wheelchair": False}})
    model.write(path := tmp_path / "flat.ifc")
    assert [(room.room_type, room.type_source) for room in api.rooms(path)[0]] == [("kitchen", "given")]


@pytest.mark.parametrize("name", ["huge.ifc", "huge.jsonl"])
def test_a_file_past_the_limit_is_refused_unread(run, tmp_path, name):
    with (path := tmp_path / name).open("wb") as file:
        file.truncate(2**30)  # which takes no room
    assert run("rooms", path) == (1, "", f"roomwright: {path} is more than the limit of 1,000 MB\n")


def test_a_model_with_too_many_spaces_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MOST_SPACES", 1)
    flat([("Bedroom", 4, 3.5)] * 2).model.write(path := tmp_path / "flat.ifc")
    assert run("rooms", path) == (1, "", "roomwright: the model has 2 spaces, and the limit is 1; export it in parts\n")


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(option):
    command = [sys.executable, "-X", "importtime", "-m", "roomwright", option]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "roomwright" in done.stdout and "roomwright.cli" in imported
    assert not imported & {"torch", "numpy", "ifcopenshell"}
