"""Whole models: reading Bonsai's, and opening and saving a file where there is no Bonsai."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import ifcopenshell
import ifcopenshell.api.geometry
import ifcopenshell.util.geolocation
import ifcopenshell.util.unit
import numpy as np

from ..errors import InputError
from ..ifc.authoring import upright
from ..ifc.copies import own_types_in
from ..ifc.damage import UNREADABLE
from ..ifc.editor import Editor
from ..ifc.exchange import packed, unpacked
from ..ifc.files import check_name, open_model, save_model
from ..ifc.guidance import read_guidance, write_guidance
from ..ifc.piece import FAR, Piece, Pose, Record
from ..ifc.read import Survey, read_rooms
from ..ifc.scan_edit import add_scan
from ..rooms.programmes import programme_for
from ..rooms.room import Room
from .layouts import choices
from .meshes import Mesh, coloured, mesh_record

OVERHEAD = 1.9  # what begins this far above a floor is hidden with the storey above


def read_snapshot(path: str, moved: dict[str, list[list[float]]]) -> Record:
    """`moved` has the world matrices, by entity number, of what Bonsai will only write once the user saves."""
    model = open_model(Path(path))
    for number, matrix in moved.items():
        ifcopenshell.api.geometry.edit_object_placement(model, model.by_id(int(number)), np.array(matrix))
    return _survey_record(model, read_rooms(model))


def open_file(path: str) -> Record:
    """The rooms, our pieces, and all else as one mesh for each level."""
    model = open_model(Path(path))
    survey, pieces = read_rooms(model), Editor(model).pieces()
    ours = {piece.guid for piece in pieces}
    elements = [e for e in model.by_type("IfcElement") if e.GlobalId not in ours and not e.is_a("IfcFeatureElement")]
    meshes = [mesh for _, mesh in coloured(model, elements)]
    origin = _origin(survey.rooms, meshes)
    floors = sorted({round(room.elevation, 1) for room in survey.rooms if room.polygon})
    levels = defaultdict(list)
    for mesh in meshes:
        level = int(np.searchsorted(np.add(floors, OVERHEAD), mesh.vertices[:, 2].min()))
        levels[level].append(mesh.moved(upright(*origin.inverse())))
    return _survey_record(model, survey) | {
        "origin": origin,
        "pieces": [piece.record for piece in pieces],
        "levels": [
            {"above": floors[level - 1] if level else None, "mesh": mesh_record(parts)}
            for level, parts in sorted(levels.items())
        ],
    }


def save_file(
    source: str,
    target: str,
    rooms: list[Record],
    pieces: list[tuple[str, Record]],
    guidance: Record,
    scan: Record | None,
) -> str:
    """Write `source` to `target` with just these pieces of ours, each given with its room's id.

    `scan` holds the arguments of `add_scan`. Returns what was built of it.
    """
    check_name(Path(target))
    model = open_model(Path(source))
    _set_pieces(model, rooms, pieces)
    write_guidance(model, guidance)
    built = add_scan(model, **scan) if scan else ""
    save_model(model, Path(target))
    return built


def _set_pieces(model: ifcopenshell.file, rooms: list[Record], pieces: list[tuple[str, Record]]) -> None:
    editor, by_id = Editor(model), {room["id"]: unpacked(room) for room in rooms}
    absent, new = {piece.guid: piece for piece in editor.pieces()}, defaultdict(list)
    for room_id, piece in ((room_id, Piece.of(record)) for room_id, record in pieces):
        if not (before := absent.pop(piece.guid, None)):
            new[room_id].append(piece)
            continue
        if not piece.pose.is_near(before.pose):
            editor.move(piece, by_id.get(room_id))
        if piece.stays != before.stays or not piece.pose.is_near(before.pose):
            editor.pin(piece)
    editor.remove(filter(None, absent))
    with editor.many_rooms():
        for room_id, some in new.items():
            if room_id not in by_id:
                raise InputError(f"a {some[0].category} stands in no room; move it into one, or delete it")
            editor.place(by_id[room_id], some)


def _survey_record(model: ifcopenshell.file, survey: Survey) -> Record:
    rooms = [
        {"title": room.title, "area": room.area, "usual": _takes_furniture(room), "record": packed(room)}
        for room in survey.rooms
    ]
    own = {guid: asdict(kind) for room in survey.rooms for guid, kind in own_types_in(model, room.bare).items()}
    facts = {"notes": survey.notes, "schema": model.schema, "on_map": _on_map(model)}
    return facts | {"rooms": rooms, "choices": choices(), "own_types": own, "guidance": read_guidance(model)}


def _on_map(model: ifcopenshell.file) -> Pose:
    """The model's frame within its map's, in metres. It is the same if the model is not georeferenced."""
    try:
        matrix = ifcopenshell.util.geolocation.auto_local2global(model, np.eye(4), should_return_in_map_units=False)
    except UNREADABLE:
        return Pose()
    x, y, z = (matrix[:3, 3] * ifcopenshell.util.unit.calculate_unit_scale(model)).tolist()
    return Pose(x, y, z, math.atan2(matrix[1, 0], matrix[0, 0]))


def _takes_furniture(room: Room) -> bool:
    return not room.problem and bool(programme_for(room.room_type, room.area))


def _origin(rooms: Sequence[Room], meshes: Sequence[Mesh]) -> Pose:
    """Where in the model Blender's origin is to lie."""
    points = [(*room.polygon[0], room.elevation) for room in rooms if room.polygon] or [m.vertices[0] for m in meshes]
    middle = np.median(points, axis=0).round() if points else np.zeros(3)
    return Pose(*middle.tolist()) if np.abs(middle).max() > FAR else Pose()
