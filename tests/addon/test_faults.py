"""A worker that is killed, a Blender that is killed and a disk that is full cost the user nothing."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import bpy
import pytest
import test_scan_panel
from studio import (
    HOUSE,
    PACKAGE,
    census,
    choose,
    in_fresh_blender,
    layout,
    module,
    move,
    objects,
    open_model,
    press,
    saved_layout,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files, and reads /proc")


@contextmanager
def worker_killed(call, once_answered=False):
    """While the add-on waits for the answer to `call`. The press within the block must say so."""
    kind = module("worker")._Worker
    send = kind.send

    def fatal(self, name, arguments):
        number = send(self, name, arguments)
        if name == call:
            while once_answered and not self.process.stdout.readline().startswith(b'{"id": %d,' % number):
                pass
            self.process.kill()
        return number

    with pytest.MonkeyPatch.context() as patch, pytest.raises(RuntimeError, match=r"it was killed.*work is kept"):
        patch.setattr(kind, "send", fatal)
        yield


@contextmanager
def full_disk(pid):
    """For one process, whose writes fail beyond 50 kB of a file."""
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (50_000, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def has_ended(pid):
    for _ in range(300):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
        if state.stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.1)
    return False


@pytest.fixture
def worker_with_a_child(tmp_path, monkeypatch):
    """The worker starts with a child that shares its pipes, as a pool's would. Gives the file of the child's id."""
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nsleep 100 &\necho $! > "{tmp_path}/child"\nexec "$REAL_PYTHON" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("REAL_PYTHON", os.environ["ROOMWRIGHT_PYTHON"])
    monkeypatch.setenv("ROOMWRIGHT_PYTHON", str(python))
    return tmp_path / "child"


def test_killing_the_worker_at_any_job_loses_no_unsaved_work(bedroom, tmp_path):
    press("load_scan", filepath=str(test_scan_panel.EXAMPLE))
    test_scan_panel.give(*test_scan_panel.bedroom())
    choose("kitchen")
    before = census(), layout(), test_scan_panel.scan().scene
    for call, operator in (("lay_out", "furnish"), ("find_similar", "find_similar"), ("predict_scan", "predict")):
        with worker_killed(call):
            press(operator)
        assert (census(), layout(), test_scan_panel.scan().scene) == before
    for operator in ("predict", "find_similar", "furnish"):
        assert press(operator) == {"FINISHED"}
    assert set(before[1]) < set(layout())
    assert len(test_scan_panel.scan().results) > len(before[2]["elements"])


@pytest.mark.parametrize("name", ["house.ifc", "house.ifczip"])
def test_a_full_disk_leaves_the_old_file_and_the_unsaved_work_whole(bedroom, host, tmp_path, name):
    press("save_ifc", filepath=str(tmp_path / name))  # or a module's cache, written at its first import, is cut off too
    path = shutil.copy(HOUSE, (tmp_path / name).rename(tmp_path / f"other {name}"))
    press("furnish", scope="ALL")  # which fills more than 50 kB even when zipped
    before, placed = census(), layout()
    writer = os.getpid() if host == "bonsai" else module("worker")._worker.process.pid
    with full_disk(writer), pytest.raises(RuntimeError, match=f"Cannot write .*{name}: File too large"):
        press("save_ifc", filepath=str(path))
    assert (list(tmp_path.iterdir()), path.read_bytes(), census()) == ([path], HOUSE.read_bytes(), before)
    press("save_ifc", filepath=str(path))
    assert (list(tmp_path.iterdir()), saved_layout(path)) == ([path], placed)


@pytest.mark.only_host("alone")
def test_a_save_that_is_cut_off_before_or_after_the_writing_can_be_repeated(host, tmp_path):
    path = shutil.copy(HOUSE, tmp_path / "house.ifc")
    open_model(path)
    choose("main bedroom")
    press("furnish", scope="ROOM")
    with worker_killed("save_file"):
        press("save_ifc", filepath=str(path))
    assert path.read_bytes() == HOUSE.read_bytes()
    with worker_killed("save_file", once_answered=True):
        press("save_ifc", filepath=str(path))
    assert path.read_bytes() != HOUSE.read_bytes()
    move(objects("double bed")[0], 0.05, 0)
    press("save_ifc", filepath=str(path))
    assert (list(tmp_path.iterdir()), saved_layout(path)) == ([path], layout())


def test_a_dead_workers_child_neither_hangs_the_press_nor_lives_on(worker_with_a_child):
    bpy.ops.wm.read_homefile(use_empty=True)
    module("worker").stop()
    with worker_killed("load_scan", once_answered=True):
        press("load_scan", filepath="absent.laz")
    assert has_ended(int(worker_with_a_child.read_text()))


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 9)", "sys.exit()"])
def test_the_worker_and_its_children_end_with_blender(worker_with_a_child, ending):
    done = in_fresh_blender(
        f"import os\nworker = sys.modules['{PACKAGE}.worker']\n"
        "list(worker.call('known_piece', name='sofa', count=1))\nworker.tell('warm_up')\n"
        f"print('pid', worker._worker.process.pid, flush=True)\n{ending}"
    )
    assert has_ended(int(done.stdout.rpartition("pid ")[2].split()[0]))
    assert has_ended(int(worker_with_a_child.read_text()))
