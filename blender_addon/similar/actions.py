"""What the panel's buttons do, for either host."""

from collections.abc import Iterable
from pathlib import Path

from .. import actions, floors, state, worker
from ..bundled import Piece, Record, RoomwrightError
from ..hosts import Host
from ..progress import Job, announce, sliced
from ..state import RoomItem
from . import search


def find_similar(library: str) -> Job[str]:
    host = yield from actions.fresh_host()
    (active,), stored, asked = actions.rooms_in("ROOM"), state.current(), search.current()
    standing = floors.by_room(host.objects())
    searched = [active] if asked.scope == "library" else list(stored.rooms)
    rooms = yield from sliced(_with(room, map(host.piece, standing[room.name])) for room in searched)
    found = yield from worker.call(
        "find_similar",
        rooms=rooms,
        active=searched.index(active),
        model=host.path(),
        library=library,
        scope=asked.scope,
        only=asked.only,
        count=asked.count,
        pixels=search.PIXELS,
    )
    asked.take(active.name, found)
    return f"Found {actions.count_of(len(found), 'room')} like {active.title}"


def use_layout(index: int) -> Job[str]:
    host = yield from actions.fresh_host()
    (room,), record = actions.rooms_in("ROOM"), hit_at(index).record
    giver = _in_model(host, room_of(record)) if record["guid"] else {"room": record["room"], "pieces": []}
    done = yield from _give(host, giver, [room])
    got = [actions.count_of(number, "piece") + f" from {record['title']}" for number in done.values()]
    return f"{room.title}: {'; '.join(filter(None, [*got, room.remark]))}"


def apply_to_similar() -> Job[str]:
    host = yield from actions.fresh_host()
    (active,) = actions.rooms_in("ROOM")
    if not (rooms := [room_of(hit.record) for hit in search.current().shown if hit.ticked and hit.record["guid"]]):
        raise RoomwrightError("find similar rooms in this model, and tick those that should get the layout")
    done = yield from _give(host, _in_model(host, active), rooms)
    marked = sum(bool(room.remark) for room in rooms)
    said = f"Furnished {len(done)} of {actions.count_of(len(rooms), 'room')} like {active.title}"
    return said + f"; {marked} are marked, as something moved or was left out" * bool(marked)


def add_to_library(paths: list[str], library: str) -> Job[str]:
    if not library:
        raise RoomwrightError("name a library file first; it is made if it does not exist")
    announce(f"Indexing into {Path(library).name}")
    return " ".join((yield from worker.call("add_to_library", paths=paths, library=library)))


def hit_at(index: int) -> search.Hit:
    if not 0 <= index < len(hits := search.current().shown):
        raise RoomwrightError("there is no such hit; find the rooms that are like the active one first")
    return hits[index]


def room_of(hit: Record) -> RoomItem:
    if not (room := state.current().rooms.get(hit["guid"])):
        raise RoomwrightError(f"{hit['title']} is not in this model")
    return room


def _give(host: Host, giver: Record, rooms: list[RoomItem]) -> Job[dict[str, int]]:
    if not (theirs := giver["room"]["entities"]) and not giver["pieces"]:
        raise RoomwrightError("that room has no furniture to give")
    stored = state.current()
    known = stored.facts.get("own_types", {})
    own_types = {piece["guid"]: known[piece["guid"]] for piece in theirs if piece["guid"] in known}

    def ask(room: RoomItem, fixed: list[Piece]) -> Job[Record]:
        return worker.call("reuse_layout", giver=giver, taker=_with(room, fixed), own_types=own_types, seed=stored.seed)

    return (yield from actions.lay_out(host, rooms, floors.by_room(host.objects()), ask))


def _in_model(host: Host, room: RoomItem) -> Record:
    return _with(room, map(host.piece, floors.by_room(host.objects())[room.name]))


def _with(room: RoomItem, pieces: Iterable[Piece]) -> Record:
    return {"room": room.record, "pieces": [piece.record for piece in pieces]}
