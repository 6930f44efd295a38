"""The cloud, the last click's mask and the results in the viewport. They are no objects, so nothing snaps to them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import blf
import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..bundled import Pose, Record
from ..overlay import Stroke, batches_of, paint
from ..state import parsed
from . import boxes, memory, state

if TYPE_CHECKING:
    from .cloud import Cloud

COLOURS = {
    "wall": (0.1, 0.75, 0.3),
    "door": (0.1, 0.35, 1.0),
    "window": (0.1, 0.75, 1.0),
    "furniture": (1.0, 0.2, 0.15),
}
CHOSEN, MASK = (1.0, 0.85, 0.0), (1.0, 0.55, 0.0)
DOT = 1.9  # times the points' spacing, which closes the gaps between them
LETTERS = 11  # pixels high
LEAST_NAMED = 45  # pixels across, below which a piece's name would only be clutter

_VERTEX = """
void main() {
  gl_Position = projection * vec4(pos, 1.0);
  gl_PointSize = clamp(view.z / gl_Position.w, 1.5, 14.0);
  if (pos.z < view.x || pos.z > view.y) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
  }
  tint = vec4(pow(colour, vec3(2.2)), 1.0);
}
"""

_handles: list[object] = []
_cache: dict[str, Any] = {}


def strokes(elements: list[tuple[Record, bool]], into: Pose) -> list[Stroke]:
    """For `overlay.batches_of`, from elements and whether each is the chosen one. A piece's front is tinted."""
    drawn: dict[tuple[str, tuple[float, ...], bool], list] = defaultdict(list)
    for element, chosen in elements:
        corners, colour = boxes.corners_of(element, into), CHOSEN if chosen else COLOURS[element["kind"]]
        lines = [corners[end] for edge in boxes.EDGES for end in edge]
        drawn["LINES", (*colour, 1.0 if chosen else 0.4), False] += lines
        drawn["LINES", (*colour, 1.0), True] += lines
        if chosen or element["kind"] != "wall":
            drawn["TRIS", (*colour, 0.18), False] += [corners[boxes.FRONT[i]] for i in (0, 1, 2, 0, 2, 3)]
    return [(*look, points) for look, points in drawn.items()]


@cache
def _shader() -> Any:
    passed = gpu.types.GPUStageInterfaceInfo("roomwright_points")
    passed.flat("VEC4", "tint")
    info = gpu.types.GPUShaderCreateInfo()
    info.push_constant("MAT4", "projection")
    info.push_constant("VEC3", "view")  # the lowest and the highest Z, and a point's pixels at 1 m
    info.vertex_in(0, "VEC3", "pos")
    info.vertex_in(1, "VEC3", "colour")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "pixel")
    info.vertex_source(_VERTEX)
    info.fragment_source("void main() { pixel = tint; }")
    return gpu.shader.create_from_info(info)


def _batch(cloud: "Cloud", name: str, key: str, make: Callable[[], tuple[Any, Any]]) -> Any:
    """It is sent to the GPU once, and cut there."""
    if cloud.batches.get(name, ("",))[0] != key:
        points, colours = make()
        values = {"pos": points, "colour": colours.astype("float32")}
        cloud.batches[name] = key, batch_for_shader(_shader(), "POINTS", values)
    return cloud.batches[name][1]


def _draw_cloud(cloud: "Cloud", stored: state.ScanState) -> None:
    view, shader = bpy.context.region_data, _shader()
    code = cloud.code if stored.code else None

    def everything() -> tuple[Any, Any]:
        return cloud.points, cloud.colours / 255 if code is None else _tinted(cloud.colours, code / 255)

    batches = [_batch(cloud, "cloud", f"{code is None}", everything)]
    key = parsed(stored.click)["mask"] if stored.click else ""
    if len(mask := cloud.masks.get(key, ())):
        batches.append(_batch(cloud, "mask", key, lambda: (cloud.points[mask], _tinted(cloud.colours[mask], MASK))))
    gpu.state.program_point_size_set(True)
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    shader.bind()
    shader.uniform_float("projection", view.perspective_matrix @ boxes.cloud_matrix())
    pixels = DOT * cloud.spacing * view.window_matrix[1][1] * bpy.context.region.height / 2
    shader.uniform_float("view", (*boxes.cloud_slab(), pixels))
    for batch in batches:
        batch.draw(shader)
    gpu.state.program_point_size_set(False)
    gpu.state.depth_test_set("NONE")


def _tinted(colours: Any, tint: Any) -> Any:
    """With enough of the points' own light to show their shape."""
    return (0.35 + 0.65 * colours.mean(axis=1, keepdims=True) / 255) * tint


def _results(stored: state.ScanState) -> Record:
    """The batches and the names of this storey's results, made again when they have changed."""
    key = [result.element for result in stored.results], stored.active, stored.storey, stored.origin
    if _cache.get("key") != key:
        shown = [(r, i == stored.active) for i, r in enumerate(stored.results) if stored.is_on_storey(r.record)]
        shown.sort(key=lambda entry: not entry[1])  # the chosen one's name gives way to no other
        into = stored.origin.inverse()
        pieces = (result for result, _ in shown if result.record["kind"] == "furniture")
        named = [(state.caption(piece.name), boxes.corners_of(piece.record, into)[1::2]) for piece in pieces]
        _cache.update(key=key, names=named, batches=batches_of(strokes([(r.record, c) for r, c in shown], into)))
    return _cache


def _visible() -> state.ScanState | None:
    stored = state.current()
    return stored if stored.format == state.FORMAT and stored.facts else None


def _draw() -> None:
    if stored := _visible():
        if stored.show_cloud and (cloud := memory.shown()):
            _draw_cloud(cloud, stored)
        if stored.show_results:
            paint(_results(stored)["batches"])


def _draw_names() -> None:
    if not ((stored := _visible()) and stored.show_results):
        return
    context = bpy.context
    scale = context.preferences.system.ui_scale
    blf.size(0, LETTERS * scale)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    written: list[tuple[float, float, float]] = []
    for name, top in _results(stored)["names"]:
        spots = [location_3d_to_region_2d(context.region, context.region_data, corner) for corner in top]
        if None not in spots and max((spots[0] - spots[3]).length, (spots[1] - spots[2]).length) > LEAST_NAMED * scale:
            (x, y), half = sum(spots, Vector((0, 0))) / 4, blf.dimensions(0, name)[0] / 2
            if all(abs(x - u) > half + other or abs(y - v) > LETTERS * scale for u, v, other in written):
                written.append((x, y, half))
                blf.position(0, x - half, y, 0)
                blf.draw(0, name)
    blf.disable(0, blf.SHADOW)


def register() -> None:
    for draw, stage in ((_draw, "POST_VIEW"), (_draw_names, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _cache.clear()
    _shader.cache_clear()
    memory.forget()
