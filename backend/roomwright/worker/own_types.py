"""The real size and shape of the user's own types."""

import math
from dataclasses import asdict
from pathlib import Path

import ifcopenshell
import numpy as np

from ..errors import InputError
from ..ifc.authoring import Author, Instance, upright
from ..ifc.files import open_model
from ..ifc.own_types import offered_types
from ..ifc.piece import OwnType, Piece, Pose, Record
from ..ifc.representations import mapped
from ..rooms.naming import category_from_words
from ..wishes import Wishes
from .meshes import Mesh, coloured, drawn, mesh_record

# The usual height of the top of each fixture that may hang on a wall.
HUNG = {"washbasin": 0.85, "vanity": 0.85, "kitchen sink": 0.9, "utility sink": 0.9, "toilet": 0.42}


def list_types(path: str) -> list[Record]:
    """With the category that each one's name suggests."""
    model = open_model(Path(path))
    named = sorted((kind.Name or kind.GlobalId, kind.GlobalId) for kind in offered_types(model))
    return [{"name": name, "guid": guid, "category": category_from_words(name) or ""} for name, guid in named]


def measure_type(path: str, name: str, category: str, quarters: int, library: bool, schema: str) -> Record:
    """`name` may be a GlobalId. `quarters` is how far to turn the type so that its front looks along -Y."""
    model = open_model(Path(path))
    if model.schema != schema:
        raise InputError(f"{path} is {model.schema} and the project is {schema}; a library must have the same schema")
    if not (kind := next((kind for kind in offered_types(model) if name in (kind.GlobalId, kind.Name)), None)):
        raise InputError(f'there is no furniture type "{name}" with a shape in {path if library else "the project"}')
    turn = quarters * math.pi / 2
    vertices = _body(model, kind).moved(upright(0, 0, 0, turn)).vertices
    low, high = vertices.min(0), vertices.max(0)
    low[2] -= _hanging_height(category, low[2], high[2])
    size = tuple((high - low).round(4).tolist())
    Wishes(sizes={category: size}).checked()
    x, y = (-(low + high)[:2] / 2).tolist()
    return asdict(OwnType(kind.GlobalId, kind.Name or name, size, Pose(x, y, -float(low[2]), turn), path * library))


def piece_meshes(pieces: list[Record], source: str) -> dict[str, Record]:
    """By their look, each in the piece's own frame."""
    models: dict[str, ifcopenshell.file] = {}
    meshes = {}
    for piece in map(Piece.of, pieces):
        if own := piece.own:
            path = own.library or source
            model = models[path] = models.get(path) or open_model(Path(path))
            if not (kind := Author(model).find(own.guid)):
                raise InputError(f"the type {own.name} is no longer in {path}")
            meshes[piece.look] = mesh_record([_body(model, kind).moved(upright(*own.origin))])
        else:
            meshes[piece.look] = mesh_record(drawn(piece))
    return meshes


def _hanging_height(category: str, bottom: float, top: float) -> float:
    """The gap under a wall-hung fixture: as it is modelled, or else what brings a bare bowl to the usual height."""
    if category not in HUNG:
        return 0.0
    if 0.02 < bottom < 1.0:
        return bottom
    return HUNG[category] - (top - bottom) if top - bottom < 0.7 * HUNG[category] else 0.0


def _body(model: ifcopenshell.file, kind: Instance) -> Mesh:
    """What an occurrence at the origin looks like. The model is our own copy, so one may be added."""
    author = Author(model)
    placement = author.create("IfcLocalPlacement", None, author.axes(np.eye(4)))
    sample = author.rooted(
        "IfcFurnishingElement", "sample", ObjectPlacement=placement, Representation=mapped(author, kind)
    )
    for _, mesh in coloured(model, [sample]):
        return mesh
    raise InputError(f"the type {kind.Name} has no 3D body")
