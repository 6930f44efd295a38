"""Coloured triangles for Blender to show, where Bonsai is not there to do it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import ifcopenshell
import ifcopenshell.geom
import numpy as np

from ..ifc.meshes import THREADS, Element, kernel_settings
from ..ifc.piece import Piece, Record
from ..shapes import materials, shape_of
from .buffers import encoded

_UNSTYLED = (0.8, 0.8, 0.8, 1.0)


class Mesh(NamedTuple):
    vertices: np.ndarray  # (n, 3)
    faces: np.ndarray  # (m, 3)
    colours: np.ndarray  # (m, 4): sRGB and opacity

    def moved(self, matrix: np.ndarray) -> "Mesh":
        return self._replace(vertices=self.vertices @ matrix[:3, :3].T + matrix[:3, 3])


def drawn(piece: Piece) -> list[Mesh]:
    """One of our shapes, in its own frame."""
    meshes = []
    for solid in shape_of(piece.category, piece.size, piece.cutouts).solids:
        finish, faces = materials()[solid.material], solid.triangles
        meshes.append(Mesh(solid.vertices, faces, np.tile((*finish.rgb, 1 - finish.transparency), (len(faces), 1))))
    return meshes


def coloured(model: ifcopenshell.file, elements: Sequence[Element]) -> Iterator[tuple[Element, Mesh]]:
    """Those of the elements that have a body, in world metres."""
    if not elements:
        return
    settings, scale = kernel_settings(model)
    for shape in ifcopenshell.geom.iterate(settings, model, THREADS, include=list(elements)):
        geometry = shape.geometry
        faces = np.frombuffer(geometry.faces_buffer, np.int32).reshape(-1, 3)
        if len(faces):
            looks = [(m.diffuse.r(), m.diffuse.g(), m.diffuse.b(), 1 - m.transparency) for m in geometry.materials]
            palette = np.nan_to_num([*looks, _UNSTYLED], nan=1.0).clip(0, 1)
            vertices = np.frombuffer(geometry.verts_buffer, np.float64).reshape(-1, 3)
            mesh = Mesh(vertices, faces, palette[list(geometry.material_ids)])
            yield model.by_id(shape.id), mesh.moved(scale * np.reshape(shape.transformation.matrix, (4, 4)).T)


def mesh_record(meshes: Sequence[Mesh]) -> Record:
    """Several meshes as one, in the buffers that Blender takes whole."""
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    colours = (np.concatenate([mesh.colours for mesh in meshes]) * 255).round().astype(np.uint8)
    palette, slots = np.unique(colours.view(">u4"), return_inverse=True)
    buffers = {
        "vertices": np.concatenate([mesh.vertices for mesh in meshes]).astype(np.float32),
        "faces": np.concatenate([m.faces + start for m, start in zip(meshes, starts, strict=True)]).astype(np.int32),
        "slots": slots.astype(np.int32),
    }
    record: Record = {name: encoded(values) for name, values in buffers.items()}
    return record | {"colours": [f"{colour:08x}" for colour in palette]}
