"""PLY, OBJ and GLB, and points on the surface of a mesh."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ..cloud import Cloud, check_header, cloud_of, parts

SAMPLES = 250_000, 12_000_000  # the fewest and the most on one mesh
SPREAD = np.array([0.7548776662466927, 0.5698402909980532])  # multiples of these fill a square evenly
# trimesh stumbles over comments that are not UTF-8, and over the bare "element face 0" that PCL writes.
IDLE_LINES = re.compile(rb"^(comment|obj_info|element \w+ 0(?=\s+element|\s*\Z)).*\n", re.MULTILINE)
HARMONIC = 0.28209479177387814  # the constant spherical harmonic, in which splats store their colour


def cloud_of_mesh(vertices: np.ndarray, triangles: np.ndarray, colours: np.ndarray | None = None) -> Cloud:
    """Points about 1.5 cm apart on a mesh of rooms, whatever its unit. `colours` are the vertices'.

    A mesh without faces gives its vertices.
    """
    vertices, triangles = np.asarray(vertices, np.float64), np.asarray(triangles, np.int64).reshape(-1, 3)
    if not len(triangles):
        return cloud_of(vertices, colours)
    if triangles.min() < 0 or triangles.max() >= len(vertices):
        raise InputError("its faces name vertices that it lacks")
    triangles = triangles[np.isfinite(vertices).all(axis=1)[triangles].all(axis=1)]
    a, b, c = vertices[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    if not areas.any():
        return cloud_of(vertices, colours)
    count = _count(np.concatenate([a + b, b + c, c + a]) / 2, areas)
    running = np.cumsum(areas) * (count / areas.sum())
    values = vertices if colours is None else np.hstack([vertices, np.asarray(colours)[:, :3]])
    found = np.empty((count, values.shape[1]))
    for part in parts(count):
        numbers = np.arange(*part.indices(count))
        a, b, c = values.take(triangles[np.searchsorted(running, numbers + 0.5)].T, axis=0)
        shares = np.outer(numbers + 0.5, SPREAD) % 1
        shares = np.where(shares[:, :1] + shares[:, 1:] > 1, 1 - shares, shares)
        found[part] = a + shares[:, :1] * (b - a) + shares[:, 1:] * (c - a)
    if colours is None:
        return cloud_of(found)
    return cloud_of(np.ascontiguousarray(found[:, :3]), found[:, 3:].astype(np.asarray(colours).dtype))


def _count(edge_middles: np.ndarray, areas: np.ndarray) -> int:
    """Rooms, flats and houses all enclose about half a metre of space to their surface, which stands in for a unit."""
    spread = np.cov(edge_middles.T, aweights=np.tile(areas, 3), bias=True)
    depth = np.sqrt(max(np.linalg.det(12 * spread), 0)) / areas.sum()
    wanted = areas.sum() / (depth / 45) ** 2 if depth > 1e-3 * np.sqrt(areas.sum()) / 4 else SAMPLES[0]
    return int(np.clip(2 ** (np.ceil(2 * np.log2(wanted)) / 2), *SAMPLES))  # in steps, so that rounding changes nothing


def read_ply(path: Path) -> Cloud:
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file:
        header, end, body = file.read(1 << 16).partition(b"end_header")
        check_header(header, rb"element\s+vertex")
        tidy = io.BytesIO(IDLE_LINES.sub(b"", header) + end + body + file.read())
    with tidy:
        mesh = load_ply(tidy, fix_texture=False, skip_materials=True)
    if "vertices" not in mesh:
        raise InputError("it holds no points")
    elements = mesh["metadata"]["_ply_raw"]
    if "chunk" in elements:
        raise InputError("it holds compressed splats; export them uncompressed")
    if any(e["length"] and e["length"] != len(_column(e, next(iter(e["properties"])))) for e in elements.values()):
        raise InputError("it is cut short")
    vertex = elements["vertex"]
    if "f_dc_0" in vertex["properties"]:
        return _splats(mesh["vertices"], vertex)
    faces = mesh.get("faces")
    if faces is None or not len(faces):
        return cloud_of(mesh["vertices"], mesh.get("vertex_colors"))
    from trimesh.geometry import triangulate_quads

    return cloud_of_mesh(mesh["vertices"], triangulate_quads(faces), mesh.get("vertex_colors"))


def _column(element: dict[str, Any], name: str) -> np.ndarray:
    return element["data"][name]


def _splats(centres: np.ndarray, vertex: dict[str, Any]) -> Cloud:
    """The centres of the Gaussians, but for faint ones and the largest, which are haze and not surface."""

    def columns(*names: str) -> np.ndarray:
        return np.column_stack([_column(vertex, name) for name in names])

    solid = columns("opacity")[:, 0] > -1.5  # a logit: 18%
    size = columns("scale_0", "scale_1").max(axis=1)  # a logarithm
    solid &= size < np.median(size) + 3
    colours = (0.5 + HARMONIC * columns("f_dc_0", "f_dc_1", "f_dc_2")).clip(0, 1)
    return cloud_of(centres[solid], colours[solid])


def read_scene(path: Path) -> Cloud:
    """OBJ or GLB: every part where its node puts it, with textures read at the vertices."""
    import trimesh

    kind = path.suffix[1:].lower()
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


def _vertex_colours(shape: Any) -> np.ndarray:
    visual = shape.visual.to_color() if shape.visual.kind == "texture" else shape.visual
    colours = np.reshape(visual.vertex_colors, (-1, 4))[:, :3]
    return np.broadcast_to(colours if len(colours) else np.uint8(102), (len(shape.vertices), 3))
