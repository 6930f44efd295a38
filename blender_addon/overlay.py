"""The active room in the viewport, with its door swings, clearances, paths and faults."""

from itertools import pairwise
from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from . import floors
from .bundled import Record
from .watch import seen

LIFT = 0.02  # above the floor, which would flicker through it
TINT, OUTLINE = (0.2, 0.55, 1.0, 0.08), (0.1, 0.5, 1.0, 1.0)
CLEARANCE, FAULT = (1.0, 0.65, 0.1, 0.22), (1.0, 0.1, 0.1, 0.3)
SWING, PATH = (0.75, 0.3, 0.05, 1.0), (0.05, 0.6, 0.25, 1.0)

Stroke = tuple[str, tuple[float, ...], bool, Any]  # the primitive, its colour, whether solids hide it, and its points

_handles: list[object] = []
_cache: dict[str, Any] = {}


def strokes(room: Record, review: Record) -> list[Stroke]:
    z, rings = room["elevation"] + LIFT, floors.rings_of(room)

    def filled(areas: list) -> list:
        return [corner for area in areas for corner in floors.triangles(area, z)]

    def lined(lines: list) -> list:
        return [end for line in lines for step in pairwise(floors.in_scene(line, z)) for end in step]

    outline = lined([[*ring, ring[0]] for ring in rings])
    return [
        ("TRIS", TINT, True, filled([rings])),
        ("TRIS", CLEARANCE, True, filled(review.get("clearances", []))),
        ("TRIS", FAULT, False, filled(review.get("faults", []))),
        ("LINES", SWING, True, lined(review.get("swings", []))),
        ("LINES", PATH, True, lined(review.get("paths", []))),
        ("LINES", (*OUTLINE[:3], 0.3), False, outline),
        ("LINES", OUTLINE, True, outline),
    ]


def _shader(kind: str) -> Any:
    return gpu.shader.from_builtin("UNIFORM_COLOR" if kind == "TRIS" else "POLYLINE_UNIFORM_COLOR")


def _draw() -> None:
    stored = bpy.context.scene.roomwright
    if not (stored.room and seen.brief and bpy.context.space_data.overlay.show_overlays):
        return
    review = (stored.show_overlay and seen.review) or {}
    if _cache.get("key") != (seen.brief["room"], review):
        _cache["key"] = seen.brief["room"], review
        _cache["batches"] = batches_of(strokes(*_cache["key"]))
    paint(_cache["batches"])


def batches_of(strokes: list[Stroke]) -> list[Stroke]:
    """With batches on the GPU in place of their points."""
    return [
        (kind, colour, hidden, batch_for_shader(_shader(kind), kind, {"pos": points}))
        for kind, colour, hidden, points in strokes
        if points
    ]


def paint(batches: list[Stroke]) -> None:
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_mask_set(False)  # the layers lie in one plane
    for kind, colour, hidden, batch in batches:
        gpu.state.depth_test_set("LESS_EQUAL" if hidden else "NONE")
        shader = _shader(kind)
        shader.uniform_float("color", colour)
        if kind == "LINES":
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", 1.5 * bpy.context.preferences.system.ui_scale)
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.depth_mask_set(True)
    gpu.state.blend_set("NONE")


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _cache.clear()
