"""OBJ and glTF."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from .. import limits
from ..cloud import Cloud
from ..meshes import cloud_of_mesh

PACKINGS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
GLB_HEADER = 20  # bytes, which end with the length and the type of the JSON
GREY = np.uint8(102)  # trimesh's for no colour


def read_scene(path: Path) -> Cloud:
    """Every part where its node puts it, with textures read at the vertices."""
    import trimesh

    kind = path.suffix[1:].lower()
    limits.check(path.stat().st_size, limits.MESH_BYTES, "bytes of mesh")
    if kind != "obj":
        _check_gltf(_description(path))
    source = io.StringIO(path.read_text("utf-8-sig", "replace")) if kind == "obj" else path
    shapes = trimesh.load_scene(source, kind, trimesh.resolvers.FilePathResolver(path), process=False).dump()
    meshes = [shape for shape in shapes if isinstance(shape, trimesh.Trimesh) and len(shape.faces)]
    shapes = meshes or [shape for shape in shapes if isinstance(shape, trimesh.PointCloud)]
    if not shapes:
        raise InputError("it holds no points")
    starts = np.cumsum([0, *(len(shape.vertices) for shape in shapes)])
    triangles = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    cloud = cloud_of_mesh(
        np.concatenate([shape.vertices for shape in shapes]),
        np.concatenate(triangles or [np.empty((0, 3))]),
        np.concatenate([_vertex_colours(shape) for shape in shapes]),
    )
    return cloud if kind == "obj" else replace(cloud, usual_up="y")


def _description(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(GLB_HEADER)[12:16], "little") if path.suffix.lower() == ".glb" else -1
        return json.loads(file.read(min(length, limits.MESH_BYTES)))


def _check_gltf(gltf: dict[str, Any]) -> None:
    """A small file may announce vast arrays, or place one mesh very many times."""
    if packings := PACKINGS.intersection(gltf.get("extensionsRequired", ())):
        raise InputError(f"it is compressed with {min(packings)}; export it uncompressed")
    counts = [accessor["count"] for accessor in gltf.get("accessors", ())]
    placed = (gltf["meshes"][node["mesh"]] for node in gltf.get("nodes", ()) if "mesh" in node)
    parts = [(part, part["attributes"]["POSITION"]) for mesh in placed for part in mesh["primitives"]]
    limits.check_points(max([sum(counts[vertices] for _, vertices in parts), *counts]))
    corners = sum(counts[part["indices"]] for part, _ in parts if "indices" in part)
    limits.check(corners // 3, limits.TRIANGLES, "triangles")


def _vertex_colours(shape: Any) -> np.ndarray:
    visual = shape.visual.to_color() if shape.visual.kind == "texture" else shape.visual
    colours = np.reshape(visual.vertex_colors, (-1, 4))[:, :3]
    return np.broadcast_to(colours if len(colours) else GREY, (len(shape.vertices), 3))
