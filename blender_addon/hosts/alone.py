"""Without Bonsai. Our pieces live in the scene, so Blender's undo covers them, and Save IFC writes them to the file."""

import hashlib
import json
import uuid
from pathlib import Path

import bpy

from .. import floors, guidance, state, worker
from ..library import Piece, Record, RoomwrightError
from ..progress import Job, announce, status
from . import Change, meshes

PIECE, ROOM = "roomwright_piece", "roomwright_room"  # a piece's record, and the room that it or a floor was made for
SHELL = "roomwright_above"  # on what shows the building: the floor that it lies wholly above
LOOK, HOME = "roomwright_look", "roomwright_model"  # on a piece's mesh, and on our collection
FLOOR_COLOUR = "f0ece2ff"
STEP = 0.9  # a room up to this much higher is on the same floor

_written: list[str] = []  # digests of what was saved since Blender started, which undo must not forget


def open_file(path: str) -> Job[None]:
    announce(f"Reading {Path(path).name}")
    digest = _digest(path)
    opened = yield from worker.call("open_file", path=path)
    pieces, levels = list(map(Piece.of, opened.pop("pieces"))), opened.pop("levels")
    looks = yield from _fetch(pieces, path, {})
    # Nothing is left that can fail or be cancelled, so the model that was open can go.
    stored = state.current()
    meshes.remove([obj for obj in bpy.context.scene.objects if PIECE in obj or SHELL in obj])
    stored.forget_project()
    stored.take(opened | {"source": path, "digest": digest}, uuid.uuid4().hex)
    _collection().name = Path(path).name
    lowest = min((room.record["elevation"] for room in stored.rooms), default=0) - 1000
    for number, level in enumerate(levels, 1):
        above = lowest if level["above"] is None else level["above"]
        _shell(meshes.mesh_from(f"Building {number}", level["mesh"]), above).hide_select = True
    for room in stored.rooms:
        if not room.record["problem"]:
            _shell(_floor(room.title, room.record), room.record["elevation"] - STEP - 0.1)[ROOM] = room.name
    _show([(None, piece) for piece in pieces], looks, {})
    state.reveal_active(stored, bpy.context)


def refresh(force: bool = False) -> Job[None]:
    """The building cannot be edited here."""
    yield


def path() -> str:
    return state.current().facts["source"]


def file() -> Job[str]:
    yield
    return path()


def objects() -> list[bpy.types.Object]:
    return [obj for obj in bpy.context.scene.objects if PIECE in obj]


def piece(obj: bpy.types.Object) -> Piece:
    return Piece.of(state.parsed(obj[PIECE])).at(floors.pose_of(obj))


def edit(changes: list[Change]) -> Job[list[bpy.types.Object]]:
    added = [(change.room["id"], new) for change in changes for new in change.added]
    known = {obj.data[LOOK]: obj.data for obj in objects() if LOOK in obj.data}
    looks = yield from _fetch([new for _, new in added], state.current().facts["source"], known)
    made = _show(added, looks, known)
    meshes.remove([obj for change in changes for obj in change.removed])
    state.reveal_active(state.current(), bpy.context)
    return made


def pin(objects: list[bpy.types.Object], pinned: bool) -> Job[None]:
    yield
    for obj in objects:
        obj[PIECE] = json.dumps(piece(obj).with_pin(pinned).record)


def file_guidance() -> None:
    """Save IFC does."""


def save(path: str) -> Job[None]:
    yield from _write(path, None)


def add_scan(path: str, scan: Record) -> Job[str]:
    built = yield from _write(path, scan)
    yield from open_file(path)
    return built


def show_scanned() -> None:
    """Spaces are shown as floors here."""


def room_shown_by(obj: bpy.types.Object) -> str | None:
    return obj.get(ROOM) if SHELL in obj else None


def reveal(elevation: float) -> None:
    """Hide what is overhead."""
    overhead = {room.name for room in state.current().rooms if room.record["elevation"] > elevation + STEP}
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        if SHELL in obj or PIECE in obj:
            hidden = obj[SHELL] > elevation - 0.1 if SHELL in obj else floors.room_of(obj) in overhead
            if obj.hide_get() != hidden:
                obj.hide_set(hidden)


def _write(path: str, scan: Record | None) -> Job[str]:
    """The opened file with the scene's pieces. Returns what was built of the `scan`."""
    stored = state.current()
    source = stored.facts["source"]
    over_source = Path(path).is_file() and Path(source).is_file() and Path(path).samefile(source)
    if over_source and _digest(path) not in (stored.facts["digest"], *_written):
        raise RoomwrightError(f"{path} has changed since it was opened; save under another name")
    pieces = []
    for obj in sorted(objects(), key=lambda obj: obj.session_uid):  # the original before its copies, which are new
        pieces.append((floors.room_of(obj) or obj.get(ROOM), piece(obj).record))
        yield
    used = {room for room, _ in pieces}
    content = {"rooms": [room.record for room in stored.rooms if room.name in used], "pieces": pieces, "scan": scan}
    announce(f"Writing {Path(path).name}")
    status.stoppable = False  # or the user could not tell whether it was saved
    try:
        return (
            yield from worker.call(
                "save_file", source=source, target=path, guidance=guidance.gathered(stored), **content
            )
        )
    finally:
        if over_source:  # even a worker that died may have written it
            _written.append(_digest(path))
            stored.survey = json.dumps(stored.facts | {"digest": _written[-1]})


def _digest(path: str) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _fetch(pieces: list[Piece], source: str, known: dict[str, bpy.types.Mesh]) -> Job[dict[str, Record]]:
    if not (wanted := {new.look: new.record for new in pieces if new.look not in known}):
        return {}
    return (yield from worker.call("piece_meshes", pieces=list(wanted.values()), source=source))


def _show(
    pieces: list[tuple[str | None, Piece]], looks: dict[str, Record], known: dict[str, bpy.types.Mesh]
) -> list[bpy.types.Object]:
    for look, record in looks.items():
        known[look] = meshes.mesh_from(look, record)
        known[look][LOOK] = look
    made, collection = [], _collection()
    for room, new in pieces:
        obj = bpy.data.objects.new(new.own.name if new.own else new.category.capitalize(), known[new.look])
        obj.matrix_basis = floors.matrix_of(new.pose)
        obj.lock_rotation, obj.lock_scale = (True, True, False), (True,) * 3  # only a place and a heading are saved
        obj[PIECE], obj[ROOM] = json.dumps(new.record), room or floors.room_of(obj) or ""
        collection.objects.link(obj)
        made.append(obj)
    return made


def _floor(title: str, room: Record) -> bpy.types.Mesh:
    """Something to click on for a room, a hair above the slab."""
    corners = floors.triangles(floors.rings_of(room), room["elevation"] + 0.006)
    mesh = bpy.data.meshes.new(title)
    mesh.from_pydata(corners, [], [(i, i + 1, i + 2) for i in range(0, len(corners), 3)])
    mesh.materials.append(meshes.material(FLOOR_COLOUR))
    return mesh


def _shell(mesh: bpy.types.Mesh, above: float) -> bpy.types.Object:
    obj = bpy.data.objects.new(mesh.name, mesh)
    obj[SHELL] = above
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    _collection().objects.link(obj)
    return obj


def _collection() -> bpy.types.Collection:
    top = bpy.context.scene.collection
    if not (collection := next((child for child in top.children_recursive if HOME in child), None)):
        collection = bpy.data.collections.new("Roomwright")
        collection[HOME] = True
        top.children.link(collection)
    return collection
