"""A mesh or a point cloud of the Blender scene, as a file for the worker. Imported late, as it needs NumPy."""

import hashlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import state
from ..bundled import Pose, RoomwrightError

TYPES = ("MESH", "POINTCLOUD")


def export(obj: bpy.types.Object) -> Path:
    """With its modifiers, where it stands in the open model. The file is named after what it holds."""
    if obj.type not in TYPES:
        raise RoomwrightError(f"{obj.name} is neither a mesh nor a point cloud")
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    # Geometry nodes that turn vertices into points for display leave an empty mesh.
    data = next((d for d in (shown.data, obj.data) if (a := d.attributes.get("position")) and len(a.data)), None)
    if data is None:
        raise RoomwrightError(f"{obj.name} has no points")
    matrix = np.array(shown.matrix_world, float)
    world = _values(data.attributes["position"].data, "vector", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    x, y, z, turn = Pose(*state.current().facts.get("origin", ()))
    plan = (world[:, 0] + 1j * world[:, 1]) * np.exp(1j * turn)
    triangles = _values(data.loop_triangles, "vertices", 3, np.int32) if obj.type == "MESH" else np.zeros((0, 3), int)
    arrays: dict[str, Any] = {
        "vertices": np.column_stack([plan.real + x, plan.imag + y, world[:, 2] + z]),
        "triangles": triangles,
    }
    if (colours := _colours(data, len(world))) is not None:
        arrays["colours"] = colours
    digest = hashlib.sha256(b"".join(values.tobytes() for values in arrays.values())).hexdigest()
    path = Path(bpy.app.tempdir, f"roomwright-{digest[:16]}.npz")
    np.savez(path, **arrays)
    return path


def _colours(data: Any, count: int) -> np.ndarray | None:
    layers = (layer for layer in data.attributes if layer.data_type in ("FLOAT_COLOR", "BYTE_COLOR"))
    if not (layer := next((layer for layer in layers if layer.domain in ("POINT", "CORNER")), None)):
        return None
    values = (255 * _values(layer.data, "color_srgb", 4)[:, :3].clip(0, 1)).round().astype(np.uint8)
    if layer.domain == "POINT":
        return values
    colours = np.zeros((count, 3), np.uint8)
    colours[_values(data.loops, "vertex_index", 1, np.int32)[:, 0]] = values
    return colours


def _values(items: Any, name: str, width: int, dtype: type = np.float32) -> np.ndarray:
    values: np.ndarray = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)
