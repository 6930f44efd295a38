"""A stranger's first steps, for `make test-wheel`, which runs this in an empty folder with the installed wheel."""

import json
import subprocess
import sys
from pathlib import Path

import ifcopenshell

from roomwright.files import ASSETS


def run(program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def count(path, ifc_class):
    return len(ifcopenshell.open(path).by_type(ifc_class))


assert ASSETS.is_relative_to(sys.prefix), f"the assets came from {ASSETS}"
assert "furnish" in run("roomwright", "--help")
assert "finetune" in run("roomwright-train", "--help")

house = ASSETS / "example-house.ifc"
run("roomwright", "furnish", house, "-o", "house.ifc", "--report", "house.html", "--standards", "us")
assert count("house.ifc", "IfcFurniture") > 40
assert "<svg" in Path("house.html").read_text(encoding="utf-8")

hits = run("roomwright", "similar", house, "--room", "Study", "--in", "library", "--json").splitlines()
assert [json.loads(hit)["generated"] for hit in hits] == [True] * 10

run("roomwright", "scan", ASSETS / "example-scan.laz", "-o", "scan.ifc")
assert count("scan.ifc", "IfcWall") >= 4
assert count("scan.ifc", "IfcSpace") >= 1

assert "from 2 files" in run("roomwright", "index", ".", "-o", "firm.sqlite")
print("The installed wheel furnishes, finds similar rooms, converts a scan and indexes a folder.")
