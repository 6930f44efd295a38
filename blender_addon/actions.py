"""What the buttons do, for either host. Each is a job that returns what to tell the user."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import bpy

from . import environment, floors, hosts, state, worker
from .bundled import Piece, Record, RoomwrightError
from .hosts import Change, Host
from .progress import Job, announce, counted
from .state import RoomItem

NO_MODEL = "no model is open: open an IFC file first"


def open_ifc(path: str) -> Job[str]:
    if hosts.bonsai_has_model():
        raise RoomwrightError("Bonsai has a project open; open another through its File menu")
    if not Path(path).is_file():
        raise RoomwrightError(f"cannot read {path}: there is no such file")
    if hosts.has_bonsai():
        from .hosts import with_bonsai

        with_bonsai.open_file(path)
    else:
        from .hosts import alone

        yield from alone.open_file(path)
    return (yield from read_rooms())


def read_rooms() -> Job[str]:
    yield from _host().refresh(force=True)
    worker.tell("warm_up")
    return f"Found {count_of(len(state.current().rooms), 'room')}"


def save_ifc(path: str) -> Job[str]:
    yield from _host().save(path)
    return f"Saved {path}"


def furnish(scope: str, replace: bool) -> Job[str]:
    """A single room is always laid out anew. Of several, those with unpinned pieces are left unless `replace`."""
    host = yield from fresh_host()
    rooms, standing = rooms_in(scope), floors.by_room(host.objects())

    def furnished(room: RoomItem) -> bool:
        return not all(host.piece(obj).pinned for obj in standing.get(room.name, ()))

    due = [room for room in rooms if scope == "ROOM" or replace or not furnished(room)]
    done = yield from _lay_out(host, due, standing, 0)
    if scope == "ROOM":
        return _outcome(rooms[0], done)
    said, before = f"Furnished {len(done)} of {count_of(len(rooms), 'room')}", len(rooms) - len(due)
    return f"{said}; {before} had furniture already" if before else said


def show_alternative(step: int) -> Job[str]:
    host = yield from fresh_host()
    (room,) = rooms_in("ROOM")
    if room.alternative + step < 0:
        return "This is the first layout"
    return _outcome(room, (yield from _lay_out(host, [room], floors.by_room(host.objects()), room.alternative + step)))


def clear(scope: str, keep_pinned: bool) -> Job[str]:
    host = yield from fresh_host()
    rooms, standing = rooms_in(scope), floors.by_room(host.objects())
    doomed = [obj for room in rooms for obj in standing[room.name]] + standing[None] * (scope == "ALL")
    doomed = [obj for obj in doomed if not (keep_pinned and host.piece(obj).stays)]
    if doomed:
        yield from host.edit([Change(rooms[0].record, [], doomed)])
    for room in rooms:
        room.alternative, room.remark = 0, ""
    return f"Removed {count_of(len(doomed), 'piece')}"


def pin(pinned: bool) -> Job[str]:
    host = yield from fresh_host()
    objects = _selected(host)
    yield from host.pin(objects, pinned)
    return f"{'Pinned' if pinned else 'Unpinned'} {count_of(len(objects), 'piece')}"


def swap(category: str, size: list[float] | None) -> Job[str]:
    """With no size, the pieces get the user's own type, or else the nearest size to the old one's."""
    host = yield from fresh_host()
    own, changes = None if size else _own_types().get(category), []
    for guid, objects in floors.by_room(_selected(host)).items():
        if guid is None:
            raise RoomwrightError("a selected piece stands in no room")
        added = []
        for obj in objects:
            record = yield from worker.call("swap", piece=host.piece(obj).record, category=category, size=size, own=own)
            added.append(Piece.of(record))
        changes.append(Change(state.current().rooms[guid].record, added, objects))
    made = yield from host.edit(changes)
    for obj in made:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = made[-1]
    return f"Swapped {count_of(len(made), 'piece')}"


def ask(piece: str, count: int) -> Job[None]:
    """A count of 0 excludes the piece."""
    yield from fresh_host()
    (room,) = rooms_in("ROOM")
    room.wish((yield from worker.call("known_piece", name=piece, count=count)), count)


def set_type(room_type: str) -> Job[None]:
    """An empty type goes back to the one that was read."""
    yield from fresh_host()
    if room_type and room_type not in state.current().choices["room_types"]:
        raise RoomwrightError(f'there is no room type "{room_type}"')
    (room,) = rooms_in("ROOM")
    room.given_type, room.alternative, room.remark = room_type, 0, ""


def list_types(library: str) -> Job[str]:
    path = library or (yield from _host().file())
    offers, stored = (yield from worker.call("list_types", path=path)), state.current()
    stored.offered.clear()
    for offer in offers:
        item = stored.offered.add()
        item.name, item.record = offer["name"], json.dumps(offer | {"library": library})
    stored.offer = offers[0]["name"] if offers else ""
    return f"Found {count_of(len(offers), 'furniture type')}"


def map_type(category: str, name: str, library: str, quarters: int) -> Job[str]:
    host, stored = (yield from fresh_host()), state.current()
    if category not in stored.choices["own"]:
        raise RoomwrightError(f'"{category}" is not a kind of piece that a type of yours can stand for')
    path = library or (yield from host.file())
    source = {"path": path, "library": bool(library), "schema": stored.facts["schema"]}
    own = yield from worker.call("measure_type", name=name, category=category, quarters=quarters, **source)
    stored.map_type(category, own)
    return f"Each new {category} will be {own['name']}, {size_text(own['size'])}"


def brief(room: RoomItem, pieces: Iterable[Piece]) -> Record:
    """All that the worker needs to know of a room."""
    firms = bpy.path.abspath(environment.preferences().standards)
    wishes = {
        "seed": state.current().seed,
        "standards": [name for name in (state.current().preset, firms, "wheelchair" * room.wheelchair) if name],
        "include": {wish.name: wish.count for wish in room.wishes if wish.count},
        "exclude": [wish.name for wish in room.wishes if not wish.count],
    }
    return {"room": room.record, "pieces": [piece.record for piece in pieces], "wishes": wishes, "own": _own_types()}


def size_text(size: Iterable[float]) -> str:
    return " × ".join(f"{1000 * side:.0f}" for side in size)


def _lay_out(host: Host, rooms: list[RoomItem], standing: floors.Groups, alternative: int) -> Job[dict[str, int]]:
    def ask(room: RoomItem, fixed: list[Piece]) -> Job[Record]:
        return worker.call("lay_out", brief=brief(room, fixed), alternative=alternative)

    return lay_out(host, rooms, standing, ask, alternative)


def lay_out(
    host: Host,
    rooms: list[RoomItem],
    standing: floors.Groups,
    ask: Callable[[RoomItem, list[Piece]], Job[Record]],
    alternative: int = 0,
) -> Job[dict[str, int]]:
    """`ask` gets each room with the pieces that stay. Returns how many pieces each got, for those that got any."""
    changes, answers = [], []
    for room in counted("Laying out room", rooms):
        present = {obj: host.piece(obj) for obj in standing[room.name]}
        fixed = [piece for piece in present.values() if piece.stays]
        answer = yield from ask(room, fixed)
        answers.append((room, answer))
        if answer["pieces"] is not None:
            loose = {obj: piece for obj, piece in present.items() if not piece.stays}
            changes.append(_difference(room, loose, list(map(Piece.of, answer["pieces"]))))
    if changes := [change for change in changes if change.added or change.removed]:
        announce("Making the pieces", 1.0)
        yield from host.edit(changes)
    for room, answer in answers:
        room.remark = answer["remark"] or ""
        if answer["pieces"] is not None:
            room.alternative = alternative
    return {room.name: len(answer["pieces"]) for room, answer in answers if answer["pieces"]}


def _difference(room: RoomItem, old: dict[bpy.types.Object, Piece], new: list[Piece]) -> Change:
    """A piece that is in both layouts is left alone, and so keeps its GlobalId and whatever the user gave it."""
    added = []
    for piece in new:
        twins = (obj for obj, other in old.items() if other.pose.is_near(piece.pose) and other.look == piece.look)
        if not old.pop(next(twins, None), None):
            added.append(piece)
    return Change(room.record, added, list(old))


def _outcome(room: RoomItem, done: dict[str, int]) -> str:
    got = [f"layout {room.alternative + 1}, {count_of(number, 'piece')}" for number in done.values()]
    return f"{room.title}: {'; '.join(filter(None, [*got, room.remark]))}"


def _host() -> Host:
    if not (host := hosts.current()):
        raise RoomwrightError(NO_MODEL)
    return host


def fresh_host() -> Job[Host]:
    host = _host()
    yield from host.refresh()
    return host


def rooms_in(scope: str) -> list[RoomItem]:
    stored = state.current()
    if not (active := stored.room):
        raise RoomwrightError("no room is chosen" if stored.rooms else "the model has no rooms")
    if scope == "ROOM":
        return [active]
    return [room for room in stored.rooms if scope == "ALL" or room.storey_id == active.storey_id]


def _selected(host: Host) -> list[bpy.types.Object]:
    if not (objects := [obj for obj in host.objects() if obj.select_get()]):
        raise RoomwrightError("select a piece that Roomwright has placed")
    return objects


def _own_types() -> dict[str, Record]:
    return {item.name: state.parsed(item.record) for item in state.current().mapped}


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
