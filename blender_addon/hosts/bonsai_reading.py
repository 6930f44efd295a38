"""What is known of Bonsai's live file: its rooms, which the worker reads from a copy, and our pieces."""

import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from bonsai import tool

from .. import floors, state, worker
from ..bundled import Piece, Pose, RoomwrightError
from ..progress import Job, announce, counted, sliced
from .bonsai_undo import last_foreign_edit

if TYPE_CHECKING:
    from roomwright.ifc import authoring, editor, furniture
else:
    from ..backend.roomwright.ifc import authoring, editor, furniture

_read: dict[str, Any] = {}  # the last reading, and the stamp of the model that it is true of
_ours: dict[str, bool] = {}  # by GlobalId
_saved: dict[tuple, Piece] = {}  # as the file has them, by `_version`, since reading one takes milliseconds


def refresh(force: bool = False) -> Job[None]:
    stored = state.current()
    if not force and is_of_this_model() and _read["stamp"] == _stamp():
        return
    _ours.clear()
    _saved.clear()
    yield from sliced(map(_is_ours, _furniture()))
    bpy.context.view_layer.update()
    moved = {}
    for element, obj in counted("Checking object", _building()):
        if tool.Ifc.is_edited(obj):  # a shape that Bonsai would otherwise write only on saving
            bpy.ops.bim.update_representation(obj=obj.name)
        if tool.Ifc.is_moved(obj):
            moved[element.id()] = np.array(tool.Surveyor.get_absolute_matrix(obj)).tolist()
        yield
    yield from _copy_model()
    announce("Finding the rooms", 0.5)
    survey = yield from worker.call("read_snapshot", path=str(_copy()), moved=moved)
    stored.take(survey | {"origin": _origin()}, uuid.uuid4().hex)
    _read.update(reading=stored.reading, stamp=_stamp())


def is_of_this_model() -> bool:
    """Whether the scene's rooms were read from the project that is open."""
    return _read.get("reading") == state.current().reading and _read["stamp"][0] is tool.Ifc.get()


def note_space() -> None:
    """A space of our own making is no reason to read again."""
    _read["stamp"] = _stamp()


def note_piece(element: Any, placed: Piece) -> None:
    """One that was just written need not be read."""
    _ours[element.GlobalId], _saved[_version(element)] = True, placed


def file() -> Job[str]:
    yield from refresh(force=not _copy().exists())
    return str(_copy())


def objects() -> list[bpy.types.Object]:
    return [obj for element in filter(_is_ours, _furniture()) if (obj := tool.Ifc.get_object(element))]


def piece(obj: bpy.types.Object) -> Piece:
    element = tool.Ifc.get_entity(obj)
    if not (saved := _saved.get(key := _version(element)) or editor.Editor(tool.Ifc.get()).read(element)):
        raise RoomwrightError(f"the {furniture.PIECE_PSET} properties of {obj.name} are damaged; remove that set")
    _saved[key], pose = saved, floors.pose_of(obj)
    return saved.at(pose.of(saved.own.origin.inverse()) if saved.own else pose)


def _version(element: Any) -> tuple:
    """Changes with each of our own edits of a piece and with its undoing, as those replace a property set."""
    return element[0], *(relation.id() for relation in element.IsDefinedBy)


def _furniture() -> list[Any]:
    return [element for name in editor.PIECE_CLASSES for element in tool.Ifc.get().by_type(name)]


def _is_ours(element: Any) -> bool:
    if (guid := element[0]) not in _ours:  # the GlobalId, which is slower to get by name
        _ours[guid] = authoring.has_property_set(element, furniture.PIECE_PSET)
    return _ours[guid]


def _building() -> list[tuple[Any, bpy.types.Object]]:
    """All that bears on the rooms, with its objects."""
    model, ours = tool.Ifc.get(), {element.id() for element in filter(_is_ours, _furniture())}
    elements = (e for name in ("IfcElement", "IfcSpatialStructureElement") for e in model.by_type(name))
    return [(e, obj) for e in elements if e.id() not in ours and (obj := tool.Ifc.get_object(e))]


def _stamp() -> tuple:
    """Changes when the building may have: with an edit by anyone else, or an object that was moved."""
    places = [
        (floors.world_matrix(obj).copy().freeze(), tool.Ifc.is_edited(obj, ignore_scale=True)) for _, obj in _building()
    ]
    return tool.Ifc.get(), last_foreign_edit(), places


def _copy() -> Path:
    return Path(bpy.app.tempdir, "roomwright-copy.ifc")


def _copy_model() -> Job[None]:
    """Entity by entity, as writing a large file at once would freeze Blender."""
    model = tool.Ifc.get()
    announce("Copying the model", 0.2)
    with _copy().open("w", encoding="utf-8") as stream:
        head, data, tail = type(model)(schema=model.schema_identifier).to_string().partition("DATA;\n")
        stream.write(head + data)
        for number, entity in enumerate(model):
            stream.write(f"{entity.to_string()};\n")
            if not number % 100:
                yield
        stream.write(tail)


def _origin() -> Pose:
    """Bonsai's false origin and rotation, as it applies them to an object at rest."""
    probe = bpy.data.objects.new("Roomwright probe", None)
    matrix = np.array(tool.Surveyor.get_absolute_matrix(probe))
    bpy.data.objects.remove(probe)
    x, y, z = matrix[:3, 3].tolist()
    return Pose(x, y, z, float(np.arctan2(matrix[1, 0], matrix[0, 0])))
