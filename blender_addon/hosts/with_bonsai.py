"""With Bonsai. Pieces go into its live file, inside its undo, and the worker reads the rooms from a copy."""

import json
import uuid
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from bonsai import tool

from .. import floors, guidance, state, worker
from ..bundled import Piece, Pose, Record, RoomwrightError
from ..progress import Job, announce, batches, counted, status
from . import Change
from .bonsai_objects import Objects
from .bonsai_save import save_project
from .bonsai_undo import last_foreign_edit, undo_step

if TYPE_CHECKING:
    from roomwright.ifc import authoring, editor, exchange, furniture, scan_edit
    from roomwright.ifc.guidance import write_guidance
else:
    from ..backend.roomwright.ifc import authoring, editor, exchange, furniture, scan_edit
    from ..backend.roomwright.ifc.guidance import write_guidance

BATCH = 12  # pieces written or removed between two redraws

_read: dict[str, Any] = {}  # the last reading, and the stamp of the model that it is true of
_ours: dict[str, bool] = {}  # by GlobalId
_saved: dict[tuple, Piece] = {}  # as the file has them, by `_version`, since reading one takes milliseconds


def open_file(path: str) -> None:
    try:
        bpy.ops.bim.load_project(filepath=path, should_start_fresh_session=False)
    except RuntimeError as error:
        raise RoomwrightError(f"Bonsai cannot open {path}; the system console says why") from error


def refresh(force: bool = False) -> Job[None]:
    stored = state.current()
    if not force and _read.get("reading") == stored.reading and _read["stamp"] == _stamp():
        return
    _ours.clear()
    _saved.clear()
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


def path() -> str:
    return bpy.path.abspath(tool.Ifc.get_path() or "")


def file() -> Job[str]:
    yield from refresh(force=not _copy().exists())
    return str(_copy())


def objects() -> list[bpy.types.Object]:
    return [obj for element in _our_elements() if (obj := tool.Ifc.get_object(element))]


def piece(obj: bpy.types.Object) -> Piece:
    element = tool.Ifc.get_entity(obj)
    if not (saved := _saved.get(key := _version(element)) or editor.Editor(tool.Ifc.get()).read(element)):
        raise RoomwrightError(f"the {furniture.PIECE_PSET} properties of {obj.name} are damaged; remove that set")
    _saved[key], pose = saved, floors.pose_of(obj)
    return saved.at(pose.of(saved.own.origin.inverse()) if saved.own else pose)


def room_shown_by(obj: bpy.types.Object) -> str | None:
    element = tool.Ifc.get_entity(obj)
    return element.GlobalId if element and element.is_a("IfcSpace") else None


def reveal(elevation: float) -> None:
    """What is visible is for Bonsai's own tools to say."""


def edit(changes: list[Change]) -> Job[list[bpy.types.Object]]:
    model, made = tool.Ifc.get(), []
    shown = Objects(model)
    with undo_step(shown):
        writer = editor.Editor(model)
        for change in counted("Writing room", changes):
            for pieces in batches(change.added, BATCH):
                guids = writer.place(exchange.unpacked(change.room), pieces)
                _ours.update(dict.fromkeys(guids, True))
                yield
                if change.room["derived"]:
                    shown.show_space(model.by_guid(change.room["id"]))
                for guid, new in zip(guids, pieces, strict=True):
                    element = model.by_guid(guid)
                    _saved[_version(element)] = replace(new, guid=guid)
                    made.append(shown.show_piece(element, bool(new.own)))
                    yield
        # By their type, whose whole list of occurrences is rewritten for each batch that has one.
        doomed = sorted((obj for change in changes for obj in change.removed), key=lambda obj: obj.name)
        for some in counted("Removing, step", batches(doomed, BATCH)):
            writer.remove([tool.Ifc.get_entity(obj).GlobalId for obj in some], shown.release)
            yield
    if any(change.room["derived"] for change in changes):
        _read["stamp"] = _stamp()  # a space of our own making is no reason to read again
    return made


def pin(objects: list[bpy.types.Object], pinned: bool) -> Job[None]:
    yield
    pieces = [piece(obj).with_pin(pinned) for obj in objects]
    with undo_step(Objects(tool.Ifc.get())):
        writer = editor.Editor(tool.Ifc.get())
        for changed in pieces:
            writer.pin(changed)


def file_guidance() -> None:
    stored, model = state.current(), tool.Ifc.get()
    is_read = _read.get("reading") == stored.reading and _read["stamp"][0] is model
    if is_read and (chosen := guidance.gathered(stored)) != json.loads(stored.filed):
        with undo_step(Objects(model)):
            write_guidance(model, chosen)
        stored.filed = json.dumps(chosen)


def save(path: str) -> Job[None]:
    yield
    bpy.context.view_layer.update()
    file_guidance()
    save_project(Path(path))


def add_scan(path: str, scan: Record) -> Job[str]:
    model = tool.Ifc.get()
    shown = Objects(model)
    announce("Building", 0.1)
    yield
    with undo_step(shown):
        before = {product.id() for product in model.by_type("IfcProduct")}
        built = scan_edit.add_scan(model, **scan, notify=shown.release)
        new = [p for p in model.by_type("IfcProduct") if p.id() not in before and not p.is_a("IfcOpeningElement")]
        for some in counted("Making the objects, step", batches(sorted(new, key=lambda product: product.id()), BATCH)):
            shown.show_products(some)
            yield
    status.stoppable = False  # it is built, and only the rooms are left to read
    bpy.ops.bim.import_spatial_decomposition()  # Bonsai's list of storeys
    return built


def show_scanned() -> None:
    for space in tool.Ifc.get().by_type("IfcSpace"):
        if authoring.has_property_set(space, authoring.SCAN_PSET) and (obj := tool.Ifc.get_object(space)):
            obj.display_type = "WIRE"


def _version(element: Any) -> tuple:
    """Changes with each of our own edits of a piece and with its undoing, as those replace a property set."""
    return element[0], *(relation.id() for relation in element.IsDefinedBy)


def _our_elements() -> list[Any]:
    model, found = tool.Ifc.get(), []
    for element in (element for name in editor.PIECE_CLASSES for element in model.by_type(name)):
        if (guid := element[0]) not in _ours:  # the GlobalId, which is slower to get by name
            _ours[guid] = authoring.has_property_set(element, furniture.PIECE_PSET)
        if _ours[guid]:
            found.append(element)
    return found


def _building() -> list[tuple[Any, bpy.types.Object]]:
    """All that bears on the rooms, with its objects."""
    model, ours = tool.Ifc.get(), {element.id() for element in _our_elements()}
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
