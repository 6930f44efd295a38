"""Times each of the add-on's features on generated inputs of the usual size, and of ten times that.

    .venv-bpy/bin/python tests/addon/benchmark.py FOLDER [--bonsai] [--only PART...]

Inputs that FOLDER lacks are generated there first. "Held" is the longest that Blender's own thread worked without a
break, which is how long a window would stand still. Memory is Blender's and the worker's together, after the job.
It runs on Linux.
"""

import argparse
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PROFILE = os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="roomwright-profile-")  # before bpy starts

import bpy
import studio
import test_scan_panel
import test_sidebar
from studio import module, press, stored

TABLE = os.fdopen(os.dup(1), "w", buffering=1)
turns = []  # seconds of Blender's thread, for each stretch between two chances to draw


def watch_turns():
    operator = module("running").JobOperator
    checked = operator._checked

    def timed(self, context):
        job = checked(self, context)
        try:
            while True:
                turn(job.__next__)
                yield
        except StopIteration as end:
            return end.value

    operator._checked = timed


def turn(work):
    start = time.thread_time()
    try:
        return work()
    finally:
        turns.append(time.thread_time() - start)


def used(pid):
    """A process's processor seconds and megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) * os.sysconf("SC_PAGE_SIZE") >> 20


@contextmanager
def row(job, size):
    turns.clear()
    worker = module("worker")._running().process.pid
    start, own, (before, _) = time.perf_counter(), time.thread_time(), used(worker)
    yield
    seconds, own, (after, megabytes) = time.perf_counter() - start, time.thread_time() - own, used(worker)
    times = " | ".join(f"{value:.2f}" for value in (seconds, after - before, own, max(turns, default=own)))
    print(f"| {job} | {size} | {times} | {megabytes + used('self')[1]} |", file=TABLE)


def timed_press(job, size, operator, **options):
    with row(job, size):
        getattr(bpy.ops.roomwright, operator)(**options)
        turn(bpy.context.view_layer.update)
        turn(bpy.ops.ed.undo_push)


def review(size):
    watch = module("watch")
    with row("Review after a change", size):
        watch.touch()
        watch.seen.due = 0
        while turn(watch.update):
            pass


def open_model(path, size):
    bpy.ops.wm.read_homefile(use_empty=True)
    timed_press("Open", size, "open_ifc", filepath=str(path))


def rooms(folder, output):
    for count in (100, 1000):
        size = f"{count} rooms"
        open_model(folder / f"rooms-{count}.ifc", size)
        timed_press("Furnish Storey", size, "furnish", scope="STOREY")
        timed_press("Furnish All", size, "furnish", scope="ALL")
        furnished(size, output)


def furnished(size, output):
    with row("Choose a room", size):
        stored().active = len(stored().rooms) - 2
    stored().seed += 1
    timed_press("Furnish Room", size, "furnish", scope="ROOM")
    review(size)
    with row("Draw the sidebar", size):
        test_sidebar.drawn(*module("panels").CLASSES[-4:])
        test_sidebar.listed(module("panels").ROOMWRIGHT_UL_rooms, stored(), "rooms")
    timed_press("Find Similar Rooms", size, "find_similar")
    timed_press("Find Similar Rooms again", size, "find_similar")
    timed_press("Save", size, "save_ifc", filepath=str(output / f"{size}.ifc"))
    timed_press("Clear All", size, "clear", scope="ALL")


def offices(folder, output):
    for area in (200, 2000):
        size = f"an office of {area} m²"
        studio.open_model(folder / f"office-{area}.ifc")
        timed_press("Furnish Room", size, "furnish", scope="ROOM")
        review(size)


def libraries(folder, output):
    preferences = module("environment").preferences()
    studio.open_model()
    for count in (50, 500):
        size = f"{count} projects"
        preferences.room_library = str(shutil.copy(folder / f"library-{count}.sqlite", output))
        timed_press("Find Similar Rooms", size, "find_similar")
        timed_press("Find Similar Rooms again", size, "find_similar")
        timed_press("Add a project", size, "add_to_library", directory=str(folder), files=[{"name": "rooms-100.ifc"}])


def scans(folder, output):
    for name in ("flat", "building"):
        size = f"a scan of a {name}"
        bpy.ops.wm.read_homefile(use_empty=True)
        timed_press("Load Scan", size, "load_scan", filepath=str(folder / f"{name}.laz"))
        timed_press("Predict", size, "predict")
        with row("Draw the Scan panel", size):
            test_scan_panel.panel()
            test_sidebar.listed(module("scan.panel").ROOMWRIGHT_UL_results, test_scan_panel.scan(), "results")
        pieces = (e for e in test_scan_panel.scan().scene["elements"] if e["kind"] == "furniture")
        with row("Find the point under the mouse", size):
            point = test_scan_panel.seen_from_above(next(filter(test_scan_panel.scan().is_on_storey, pieces)))
        timed_press("Click", size, "click_at", point=point)
        timed_press("Create BIM", size, "create_bim", filepath=str(output / f"{name}.ifc"))


PARTS = {part.__name__: part for part in (rooms, offices, libraries, scans)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bonsai", action="store_true", help="it and its packages must be on PYTHONPATH")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    studio.backend(studio.ROOT / "tests/addon/make_large.py", args.folder)
    os.dup2(2, 1)  # what Blender and Bonsai print stays out of the table
    with tempfile.TemporaryDirectory() as output:
        studio.install(studio.build(output))
        if args.bonsai:
            studio.enable_bonsai()
        watch_turns()
        studio.open_model()
        press("furnish", scope="ROOM")  # the worker is warm from here on
        print("| Job | Size | Seconds | Worker CPU | Blender CPU | Held | MB |\n" + "| --- " * 7 + "|", file=TABLE)
        for name in args.only:
            PARTS[name](args.folder.resolve(), Path(output))
    shutil.rmtree(PROFILE)
    print(f"Blender {bpy.app.version_string}, load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", file=TABLE)
    os._exit(0)  # the bpy module hangs at exit with Bonsai loaded


if __name__ == "__main__":
    main()
