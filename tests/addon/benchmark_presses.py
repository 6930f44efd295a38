"""Times registering, and Furnish Room from the press to the objects, in every room of a model that takes furniture.

    .venv-bpy/bin/python tests/addon/benchmark_presses.py MODEL [--bonsai]
    blender --python tests/addon/benchmark_presses.py -- MODEL [--bonsai]

In a window it takes every fourth room, and waits until the pieces are drawn.
Set BLENDER_USER_RESOURCES to an empty folder, as the zip is built and installed into that profile.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
import studio


def registering():
    studio.addon_utils.disable(studio.PACKAGE)
    for name in [name for name in sys.modules if name.startswith(studio.PACKAGE)]:
        del sys.modules[name]
    start = time.perf_counter()
    studio.addon_utils.enable(studio.PACKAGE, default_set=True)
    return time.perf_counter() - start


def presses(frames):
    """Yields whenever Blender should have a turn."""
    status, stored = studio.module("progress").status, studio.stored
    programmed = [i for i, room in enumerate(stored().rooms) if room.usual]
    programmed, times = programmed[:: 1 if bpy.app.background else 4], []
    for index in (programmed[0], *programmed):  # the first only warms up
        stored().active, stored().seed = index, len(times)  # a new seed, so that no layout is a remembered one
        studio.settle()
        while not bpy.app.background:  # until the window has drawn the change of room
            frames.clear()
            yield 0.2
            if not frames:
                break
        start = time.perf_counter()
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.ops.roomwright.furnish("INVOKE_DEFAULT", True, scope="ROOM")
        while status.busy:
            yield
        made = time.perf_counter()
        frames.clear()
        while not (frames or bpy.app.background):
            yield
        times.append((stored().room.area, made - start, time.perf_counter() - start))
        assert not status.failure, status.failure
    for label, largest in (("up to 30 m²", 30), ("all", float("inf"))):
        _, *columns = zip(*(row for row in times[1:] if row[0] <= largest), strict=True)
        for what, values in zip(("objects", "drawn")[: 2 - bpy.app.background], columns, strict=False):
            quick = sum(value <= 0.5 for value in values)
            print(
                f"{label}, {what}: median {statistics.median(values):.2f} s, most {max(values):.2f} s, "
                f"{quick} of {len(values)} rooms within 0.5 s"
            )
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)
    os._exit(0)


def main(model, *options):
    studio.install(studio.build(tempfile.mkdtemp()))
    print(f"Blender {bpy.app.version_string}: registering takes {1000 * registering():.0f} ms")
    if "--bonsai" in options:
        studio.enable_bonsai()
    bpy.ops.ed.undo_push()
    studio.press("open_ifc", filepath=model)
    frames = []
    bpy.types.SpaceView3D.draw_handler_add(frames.append, (True,), "WINDOW", "POST_PIXEL")
    turns = presses(frames)
    if bpy.app.background:
        list(turns)
    bpy.app.timers.register(lambda: next(turns) or 0.002)


main(*sys.argv[sys.argv.index("--") + 1 if "--" in sys.argv else 1 :])
