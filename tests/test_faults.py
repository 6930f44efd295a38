"""Real kills, and a limit on the size of files that stands in for a full disk."""

import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from plans import any_room
from roomwright import api
from roomwright.errors import RoomwrightError
from roomwright.files import ASSETS, replacing
from roomwright.ifc.files import open_model, save_model
from roomwright.rooms.jsonl import room_record, write_records

HOUSE = ASSETS / "example-house.ifc"
# The kernel ends this process in the middle of its first write past 10 kB, with no chance to tidy up.
KILLED_WHILE_SAVING = """
import os, resource, signal, sys
from pathlib import Path
from roomwright.ifc.files import open_model, save_model
model = open_model(Path(sys.argv[1]))
if sys.argv[3] == "named":
    del os.O_TMPFILE
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
save_model(model, Path(sys.argv[2]))
"""


@contextmanager
def disk_full_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:  # Python 3.11 would keep a .pyc that was cut short
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        patch.setattr(sys, "dont_write_bytecode", True)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def names_in(folder):
    return [path.name for path in folder.iterdir()]


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("name", "scratch"), [("a.ifc", "nameless"), ("a.ifczip", "nameless"), ("a.ifc", "named")])
def test_a_kill_in_mid_write_leaves_the_old_file(tmp_path, name, scratch):
    (path := tmp_path / name).write_text("the old file")
    killed = subprocess.run([sys.executable, "-B", "-c", KILLED_WHILE_SAVING, HOUSE, path, scratch])
    assert (killed.returncode, path.read_text()) == (-signal.SIGXFSZ, "the old file")
    if scratch == "nameless" and sys.platform == "linux":
        assert names_in(tmp_path) == [name]
    save_model(open_model(HOUSE), path)
    assert (names_in(tmp_path), len(open_model(path).by_type("IfcSpace"))) == ([name], 12)


@pytest.mark.parametrize("name", ["a.ifc", "a.ifczip"])
def test_a_full_disk_leaves_the_old_file(tmp_path, name):
    (path := tmp_path / name).write_text("the old file")
    model = open_model(HOUSE)
    with disk_full_at(10_000), pytest.raises(RoomwrightError, match=f"cannot write .*{name}: File too large"):
        save_model(model, path)
    assert (names_in(tmp_path), path.read_text()) == ([name], "the old file")


def test_a_replaced_file_keeps_its_mode_and_may_have_the_longest_name(tmp_path):
    (path := tmp_path / ("n" * 255)).touch(0o640)
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_full_disk_leaves_the_library_as_it_was(tmp_path):
    (folder := tmp_path / "library").mkdir()
    library, first, second = folder / "firm.sqlite", tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    write_records([room_record(any_room(0))], first)
    write_records((room_record(any_room(seed)) for seed in range(1, 100)), second)
    with disk_full_at(1000), pytest.raises(RoomwrightError, match="is the disk full"):
        api.index([first], library)
    assert names_in(folder) == []
    api.index([first], library)
    before = library.read_bytes()
    with disk_full_at(len(before) + 10_000), pytest.raises(RoomwrightError, match="is the disk full"):
        api.index([second], library)
    assert (names_in(folder), library.read_bytes()) == ([library.name], before)
    assert api.index([first, second], library) == api.Indexed({second: 99}, [first])


def test_a_killed_batch_leaves_no_process_and_goes_on_where_it_was(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for n in range(4):
        write_records((room_record(any_room(seed)) for seed in range(3 * n, 3 * n + 3)), folder / f"{n}.jsonl")
    command = [sys.executable, "-m", "roomwright", "furnish", folder, "-o", out := tmp_path / "out", "--jobs", "1"]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as batch:
        until(lambda: len(list(out.glob("*.jsonl"))) > 1)
        family = batch.children(recursive=True)
        batch.kill()
    until(lambda: not any(map(is_running, family)))
    resumed = api.furnish_folder(folder, out, jobs=1)
    assert resumed.unchanged and len(resumed.done) + len(resumed.unchanged) == 4
    assert [len(api.rooms(path)[0]) for path in out.glob("*.jsonl")] == [3] * 4


def test_a_crash_ends_in_one_line(tmp_path):
    command = [sys.executable, "-m", "roomwright", "furnish", HOUSE, "-o", tmp_path / "out.ifc"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        until(program.children)[0].send_signal(signal.SIGSEGV)
        error = program.communicate()[1]
    assert (program.returncode, error.count("\n"), "example-house.ifc: it is damaged" in error) == (1, 1, True)
    assert names_in(tmp_path) == []
