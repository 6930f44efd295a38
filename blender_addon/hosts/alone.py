"""Without Bonsai. Our pieces live in the scene, so Blender's undo covers them, and Save IFC writes them to the file."""

import hashlib
import json
import uuid
from pathlib import Path

import bpy

from .. import floors, guidance, state, worker
from ..bundled import Piece, Record, RoomwrightError
from ..progress import Job, announce, sliced, status
from . import Change, levels, meshes
from .levels import ABOVE

PIECE, ROOM = "roomwright_piece", "roomwright_room"  # a piece's record, and the room that it or a floor was made for
LOOK = "roomwright_look"  # on a piece's mesh
FLOOR_COLOUR = "f0ece2ff"
DEEP = 1000.0  # so far below the lowest room, nothing is ever overhead

_written: list[str] = []  # digests of what was saved since Blender started, which undo must not forget


def open_file(path: str) -> Job[None]:
    announce(f"Reading {Path(path).name}")
    digest = _digest(path)
    opened = yield from worker.call("open_file", path=path)
    pieces, parts = list(map(Piece.of, opened.pop("pieces"))), opened.pop("levels")
    looks = yield from _fetch(pieces, path, {})
    status.stoppable = False  # nothing is left that can fail, so the model that was open can go
    stored = state.current()
    yield from meshes.remove([obj for obj in bpy.context.scene.objects if PIECE in obj or ABOVE in obj])
    levels.remove_empty()
    stored.forget_project()
    stored.take(opened | {"source": path, "digest": digest}, uuid.uuid4().hex)
    levels.home().name = Path(path).name
    yield from _show_building(parts)
    yield from _show([(None, piece) for piece in pieces], looks, {})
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
    known = {mesh[LOOK]: mesh for mesh in {obj.data for obj in objects()} if LOOK in mesh}
    looks = yield from _fetch([new for _, new in added], path(), known)
    status.stoppable = False  # or half of the change would stay
    made = yield from _show(added, looks, known)
    yield from meshes.remove([obj for change in changes for obj in change.removed])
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
    return obj.get(ROOM) if ABOVE in obj else None


def reveal(elevation: float) -> None:
    heights = levels.room_heights()
    levels.reveal(elevation, lambda obj: heights.get(floors.room_of(obj)) if PIECE in obj else obj.get(ABOVE))


def _write(path: str, scan: Record | None) -> Job[str]:
    """The opened file with the scene's pieces. Returns what was built of the `scan`."""
    stored = state.current()
    source = stored.facts["source"]
    over_source = Path(path).is_file() and Path(source).is_file() and Path(path).samefile(source)
    if over_source and _digest(path) not in (stored.facts["digest"], *_written):
        raise RoomwrightError(f"{path} has changed since it was opened; save under another name")
    announce(f"Writing {Path(path).name}")
    ordered = sorted(objects(), key=lambda obj: obj.session_uid)  # the original before its copies, which are new
    pieces = yield from sliced((floors.room_of(obj) or obj.get(ROOM), piece(obj).record) for obj in ordered)
    used = {room for room, _ in pieces}
    rooms = [room.record for room in stored.rooms if room.name in used]
    content = {"rooms": rooms, "pieces": pieces, "guidance": guidance.gathered(stored), "scan": scan}
    status.stoppable = False  # or the user could not tell whether it was saved
    try:
        return (yield from worker.call("save_file", source=source, target=path, **content))
    finally:
        if over_source:  # even a worker that died may have written it
            _written.append(_digest(path))
            stored.survey = json.dumps(stored.facts | {"digest": _written[-1]})


def _digest(path: str) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _fetch(pieces: list[Piece], source: str, known: dict[str, bpy.types.Mesh]) -> Job[dict[str, Record]]:
    if not (wanted := {new.look: new for new in pieces if new.look not in known}):
        return {}
    return (yield from worker.call("piece_meshes", pieces=[new.record for new in wanted.values()], source=source))


def _show(
    pieces: list[tuple[str | None, Piece]], looks: dict[str, Record], known: dict[str, bpy.types.Mesh]
) -> Job[list[bpy.types.Object]]:
    """They join the scene together at the end, as Blender goes through all of its objects after each such step."""
    for look, record in looks.items():
        known[look] = meshes.mesh_from(look, record)
        known[look][LOOK] = look
        yield
    made = yield from sliced(_object(new, known[new.look], room) for room, new in pieces)
    heights = levels.room_heights()
    levels.put([(obj, heights.get(obj[ROOM], -DEEP)) for obj in made])
    return made


def _object(new: Piece, mesh: bpy.types.Mesh, room: str | None) -> bpy.types.Object:
    obj = bpy.data.objects.new(new.own.name if new.own else new.category.capitalize(), mesh)
    obj.matrix_basis = floors.matrix_of(new.pose)
    obj.lock_rotation, obj.lock_scale = (True, True, False), (True,) * 3  # only a place and a heading are saved
    obj[PIECE], obj[ROOM] = json.dumps(new.record), room or floors.room_of(obj) or ""
    return obj


def _show_building(parts: list[Record]) -> Job[None]:
    heights, shown = levels.room_heights(), []
    for number, part in enumerate(parts, 1):
        above = min(heights.values(), default=0) - DEEP if part["above"] is None else part["above"]
        shown.append(_fixed(meshes.mesh_from(f"Building {number}", part["mesh"]), above))
        shown[-1].hide_select = True
        yield
    for room in state.current().rooms:
        if not room.record["problem"]:
            shown.append(_fixed(_floor(room.title, room.record), heights[room.name]))
            shown[-1][ROOM] = room.name
            yield
    levels.put([(obj, obj[ABOVE]) for obj in shown])


def _floor(title: str, room: Record) -> bpy.types.Mesh:
    """Something to click on for a room, a hair above the slab."""
    corners = floors.triangles(floors.rings_of(room), room["elevation"] + 0.006)
    mesh = bpy.data.meshes.new(title)
    mesh.from_pydata(corners, [], [(i, i + 1, i + 2) for i in range(0, len(corners), 3)])
    mesh.materials.append(meshes.material(FLOOR_COLOUR))
    return mesh


def _fixed(mesh: bpy.types.Mesh, above: float) -> bpy.types.Object:
    obj = bpy.data.objects.new(mesh.name, mesh)
    obj[ABOVE] = above
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    return obj
