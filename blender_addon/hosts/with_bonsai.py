"""With Bonsai. Pieces go into its live file, inside its undo."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bonsai import tool

from .. import guidance, state
from ..bundled import Record, RoomwrightError
from ..progress import Job, announce, batches, counted, status
from . import Change, bonsai_reading
from .bonsai_objects import Objects
from .bonsai_save import save_project
from .bonsai_undo import undo_step

if TYPE_CHECKING:
    from roomwright.ifc import authoring, editor, exchange, scan_edit
    from roomwright.ifc.guidance import write_guidance
else:
    from ..backend.roomwright.ifc import authoring, editor, exchange, scan_edit
    from ..backend.roomwright.ifc.guidance import write_guidance

BATCH = 12  # pieces written or removed between two redraws
MOST_STEPS = 50  # of a removal, or the time would grow with the square of the pieces

refresh, file = bonsai_reading.refresh, bonsai_reading.file
objects, piece = bonsai_reading.objects, bonsai_reading.piece


def open_file(path: str) -> None:
    try:
        bpy.ops.bim.load_project(filepath=path, should_start_fresh_session=False)
    except RuntimeError as error:
        raise RoomwrightError(f"Bonsai cannot open {path}; the system console says why") from error


def path() -> str:
    return bpy.path.abspath(tool.Ifc.get_path() or "")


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
                yield
                if change.room["derived"]:
                    shown.show_space(model.by_guid(change.room["id"]))
                for guid, new in zip(guids, pieces, strict=True):
                    element = model.by_guid(guid)
                    bonsai_reading.note_piece(element, replace(new, guid=guid))
                    made.append(shown.show_piece(element, bool(new.own)))
                    yield
        # By their type, whose whole list of occurrences is rewritten for each batch that has one.
        doomed = sorted((obj for change in changes for obj in change.removed), key=lambda obj: obj.name)
        for some in counted("Removing, step", batches(doomed, max(BATCH, len(doomed) // MOST_STEPS))):
            writer.remove([tool.Ifc.get_entity(obj).GlobalId for obj in some], shown.release)
            yield
    if any(change.room["derived"] for change in changes):
        bonsai_reading.note_space()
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
    if bonsai_reading.is_of_this_model() and (chosen := guidance.gathered(stored)) != json.loads(stored.filed):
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
