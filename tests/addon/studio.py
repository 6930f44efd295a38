"""A clean Blender profile with the built zip in it, and ways to look at what the add-on did."""

import importlib
import json
import math
import os
import subprocess
import sys
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from unittest.mock import patch

import addon_utils
import bpy

ROOT = Path(__file__).resolve().parents[2]
HOUSE, SHARED = ROOT / "assets/example-house.ifc", ROOT.parent / "shared"
PACKAGE = "bl_ext.user_default.roomwright"
PYTHON = os.environ.setdefault("ROOMWRIGHT_PYTHON", str(ROOT / ".venv/bin/python"))
READER = """
import sys
from roomwright.cli import main
for line in sys.stdin:
    print(main(["rooms", line.strip(), "--json"]), flush=True)
"""

_answers = {}


def build(folder):
    subprocess.run([sys.executable, ROOT / "build_addon.py", "-o", folder], check=True, capture_output=True)
    return next(Path(folder).glob("*.zip"))


def install(archive):
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)


def enable_bonsai():
    addon_utils.enable("bonsai", default_set=True, persistent=True, handle_error=_reraise)


def _reraise(error):
    raise error


def module(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def in_fresh_blender(code):
    """With the same profile, and so the same installed zip."""
    start = "import bpy, addon_utils, sys\nbefore = set(sys.modules)\n"
    script = f"{start}addon_utils.enable('{PACKAGE}', default_set=True)\n{code}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=False)


def press(operator, **options):
    """As a button does, with a step of undo."""
    return getattr(bpy.ops.roomwright, operator)("EXEC_DEFAULT", True, **options)


def open_model(path=HOUSE):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.ed.undo_push()
    press("open_ifc", filepath=str(path))


@contextmanager
def remembering():
    """For the shipped house and scan, which many tests begin with: the worker reads each of them only once."""
    call = module("worker").call

    def remembered(name, /, **arguments):
        if (key := json.dumps([name, arguments])) not in _answers:
            _answers[key] = yield from call(name, **arguments)
        return deepcopy(_answers[key])

    with patch.object(module("worker"), "call", remembered):
        yield


def stored():
    return bpy.context.scene.roomwright


def choose(title):
    stored().active = next(i for i, room in enumerate(stored().rooms) if title.lower() in room.title.lower())
    bpy.ops.ed.undo_push()
    return stored().room


def objects(category=None):
    host = module("hosts").current()
    return [obj for obj in host.objects() if category in (None, host.piece(obj).category)]


def piece(obj):
    return module("hosts").current().piece(obj)


class Layout(list):
    """Each piece's category, x and y. Two are equal if they agree to a millimetre."""

    def __eq__(self, other):
        matched = (any(a[0] == b[0] and math.dist(a[1:], b[1:]) < 0.001 for b in other) for a in self)
        return len(self) == len(other) and all(matched)


def layout():
    return Layout(sorted((p.category, *p.pose[:2]) for p in map(piece, objects())))


def select(obj):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj


def move(obj, x, y):
    obj.location.x += x
    obj.location.y += y
    bpy.context.view_layer.update()
    bpy.ops.ed.undo_push()


def census():
    """Everything that an edit might leave behind."""
    found = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in ("objects", "meshes", "materials")}
    if module("hosts").bonsai_has_model():
        found["entities"] = sorted(map(str, sys.modules["bonsai.tool"].Ifc.get()))
    return found


def settle():
    """What the sidebar shows once its timer has done, since no timer fires here."""
    watch = module("watch")
    watch.touch()
    while watch.update():
        pass
    return watch.seen


def backend(*arguments):
    done = subprocess.run([PYTHON, "-EB", *map(str, arguments)], capture_output=True, text=True, check=False)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


@cache
def _reader():
    """One process for every `roomwright rooms`, as starting takes longer than reading. It ends with its input."""
    command = [PYTHON, "-EB", "-X", "utf8", "-c", READER]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def saved_rooms(path):
    print(path, file=_reader().stdin, flush=True)
    rooms = []
    while isinstance(said := json.loads(_reader().stdout.readline()), dict):
        rooms.append(said)
    assert said == 0, f"roomwright rooms {path} failed"
    return rooms


def saved_layout(path):
    ours = (e for room in saved_rooms(path) for e in room["entities"] if e["ours"])
    return Layout(sorted((e["category"], *e["center"]) for e in ours))
