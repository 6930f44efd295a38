"""PLY: points, Gaussian splats or a mesh."""

import io
import re
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, cloud_of
from ..meshes import cloud_of_mesh

LONGEST_HEADER = 1 << 16
ELEMENT = re.compile(r"^element\s+(\S+)\s+(\d+)\s*((?:^property.*\n)*)", re.MULTILINE)
TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
COLOURS = "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b"
HARMONIC = 0.28209479177387814  # the constant spherical harmonic, in which splats store their colour


def read_ply(path: Path) -> Cloud:
    with path.open("rb") as file:
        if not (found := re.match(rb"(.*?)end_header.*?\n", file.read(LONGEST_HEADER), re.DOTALL)):
            raise InputError("it is cut short or damaged: it has no PLY header")
    header = re.sub(r"^(comment|obj_info).*\n", "", found[1].decode("utf-8-sig", "replace"), flags=re.MULTILINE)
    elements = {name: (int(count), fields) for name, count, fields in ELEMENT.findall(header) if int(count)}
    if "chunk" in elements:
        raise InputError("it holds compressed splats; export them uncompressed")
    if "vertex" not in elements:
        raise InputError("it holds no points")
    count, fields = elements["vertex"]
    limits.check_points(count)
    if "face" in elements or next(iter(elements)) != "vertex" or "list" in fields.split():
        return _mesh(path, header, found.end(), {name: count for name, (count, _) in elements.items()})
    rows = _rows(path, header, found.end(), count, fields)
    names = set(rows.dtype.names or ())
    if "f_dc_0" in names:
        return _splats(rows)
    colours = next((_columns(rows, choice) for choice in COLOURS if names.issuperset(choice.split())), None)
    return cloud_of(_columns(rows, "x y z"), colours)


def _rows(path: Path, header: str, start: int, count: int, fields: str) -> np.ndarray:
    """trimesh would hold several copies of a large cloud, and twenty of one in ASCII."""
    properties = re.findall(r"property\s+(\S+)\s+(\S+)", fields)
    dtype = np.dtype([(name, TYPES.get(kind, kind)) for kind, name in properties])
    dtype = dtype.newbyteorder(">" if "binary_big_endian" in header else "<")
    with path.open("rb") as file:
        file.seek(start)
        if "format ascii" in header:  # with all the digits that were written, whatever type is declared
            rows = np.loadtxt(file, [(name, float) for _, name in properties], max_rows=count, ndmin=1)
        else:
            rows = np.fromfile(file, dtype, min(count, path.stat().st_size // dtype.itemsize))
    if len(rows) < count:
        raise InputError("it is cut short")
    return rows


def _columns(rows: np.ndarray, names: str) -> np.ndarray:
    return structured_to_unstructured(rows[names.split()])


def _splats(rows: np.ndarray) -> Cloud:
    """The centres of the Gaussians, but for faint ones and the largest, which are haze and not surface."""
    size = _columns(rows, "scale_0 scale_1").max(axis=1)  # a logarithm
    solid = (rows["opacity"] > -1.5) & (size < np.median(size) + 3)  # a logit: 18%
    colours = (0.5 + HARMONIC * _columns(rows, "f_dc_0 f_dc_1 f_dc_2")).clip(0, 1)
    return cloud_of(_columns(rows, "x y z")[solid], colours[solid])


def _mesh(path: Path, header: str, start: int, counts: dict[str, int]) -> Cloud:
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    limits.check(counts.get("face", 0), limits.TRIANGLES, "faces")
    limits.check(path.stat().st_size, limits.MESH_BYTES, "bytes of mesh")
    # trimesh stumbles over the bare "element face 0" that PCL writes.
    header = ELEMENT.sub(lambda element: element[0] * (element[1] in counts), header)
    with io.BytesIO(f"{header}end_header\n".encode() + path.read_bytes()[start:]) as tidy:
        mesh = load_ply(tidy, fix_texture=False, skip_materials=True)
    for name, element in mesh["metadata"]["_ply_raw"].items():
        if len(element["data"][next(iter(element["properties"]))]) != counts[name]:
            raise InputError("it is cut short")
    return cloud_of_mesh(mesh["vertices"], triangulate_quads(mesh.get("faces", [])), mesh.get("vertex_colors"))
