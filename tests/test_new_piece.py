"""A new kind of furniture is added as docs/catalogue.md says, to a copy of the project, with the shipped weights."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import ifcopenshell
from ifcopenshell.util.element import get_type

import roomwright
from plans import box_room, faults, named
from roomwright.files import ASSETS
from roomwright.rooms.jsonl import room_record, write_records

ENTRY = """
[piano]
ifc = "IfcFurniture.USERDEFINED"
sizes = [[1.5, 0.6, 1.2]]
stands = ["wall"]
clear = { front = 1.0 }
likes = { window_behind = -2.0, centred = 1.0 }
"""
FUNCTION = """

def piano(s: Sketch, w: float, d: float, h: float) -> None:
    s.box("black", 0, 0.25, w, d, 0, h, plan=True)
    s.box("white", 0.05, 0, w - 0.05, 0.25, 0.62, 0.72, plan=True)
"""
RUN = """
import pickle, sys
from roomwright import api
usual = api.furnish("rooms.jsonl", "out.ifc", report="out.html", schedule="out.csv").outcomes
asked = api.furnish_room(usual[1].room.bare, api.Wishes(include={"Pianos": 2}))
pickle.dump([outcome.room for outcome in (*usual, asked)] + api.rooms("out.ifc")[0], sys.stdout.buffer)
"""


def test_an_entry_and_a_function_give_a_piece_that_is_placed_written_drawn_and_scheduled(tmp_path):
    package, assets = tmp_path / "roomwright", tmp_path / "roomwright" / "assets"
    shutil.copytree(Path(roomwright.__file__).parent, package)
    shutil.copytree(ASSETS, assets, ignore=shutil.ignore_patterns("*scan*", "*.sqlite"), dirs_exist_ok=True)
    for path, addition in ((assets / "catalogue.toml", ENTRY), (package / "shapes" / "decor.py", FUNCTION)):
        with path.open("a", encoding="utf-8") as file:
            file.write(addition)
    programmes, head = (assets / "programmes.toml").read_text("utf-8"), '{ any = ["floor lamp"] },'
    (assets / "programmes.toml").write_text(programmes.replace(head, '{ any = ["piano"] },' + head), "utf-8")
    rooms = [box_room("living room", 6.5, 5), box_room("meeting room", 7, 6, elevation=3.0)]
    write_records(map(room_record, rooms), tmp_path / "rooms.jsonl")

    done = subprocess.run([sys.executable, "-c", RUN], cwd=tmp_path, check=True, stdout=subprocess.PIPE)

    found = pickle.loads(done.stdout)
    assert [len(named(room, "piano")) for room in found] == [1, 0, 2, 1, 0]
    assert faults(found[0]) == faults(found[2]) == []
    model = ifcopenshell.open(tmp_path / "out.ifc")
    (kind,) = (get_type(e) for e in model.by_type("IfcFurniture") if e.Name.startswith("Piano"))
    assert [m.MappedRepresentation.ContextOfItems.ContextType for m in kind.RepresentationMaps] == ["Model", "Plan"]
    assert "Piano,1500,600,1200,1,Roomwright" in (tmp_path / "out.csv").read_text("utf-8")
    keys = "M70 5-70 5-70 30 70 30Z"  # in centimetres about the piece's middle
    assert keys in (tmp_path / "out.html").read_text("utf-8")
