"""Rooms like a given one, in its own model and in a library."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..documents import open_document
from ..errors import InputError
from ..files import ASSETS, AnyPath
from ..networks import networks
from ..rooms.likeness import Filter, Shelf, is_furnished
from ..rooms.room import Room
from ..wishes import checked_filter, one_room
from .store import Source, open_library

if TYPE_CHECKING:
    from ..sbm.embedder import Embedder

STARTER = ASSETS / "starter-library.sqlite"
Scope = Literal["model", "library", "both"]


@dataclass(frozen=True)
class Hit:
    room: Room
    similarity: float  # from 0 to 1
    project: str
    key: int | None = None  # its number in the library; None for a room of the model itself
    generated: bool = False

    @property
    def reference(self) -> str:
        """What `reuse` takes to name this room."""
        return self.room.id if self.key is None else f"library:{self.key}"


class _Stock(NamedTuple):
    shelf: Shelf
    keys: np.ndarray
    source: np.ndarray  # each row's key in `sources`
    sources: dict[int, Source]


def embed(rooms: AnyPath | Sequence[Room], *, weights: AnyPath | None = None) -> np.ndarray:
    """A unit row for each room of a list or a file, in order. A room that is `unfit` gets zeros."""
    listed = open_document(Path(rooms)).rooms if isinstance(rooms, str | PathLike) else rooms
    return networks(weights).embedder.vectors(listed)


def similar(
    model: AnyPath,
    room: str,
    *,
    library: AnyPath | None = None,
    scope: Scope = "both",
    only: Filter | None = None,
    count: int = 10,
    weights: AnyPath | None = None,
) -> list[Hit]:
    """The rooms most like the one of that name, number or GlobalId. Without a library, the starter is searched."""
    rooms = open_document(Path(model)).rooms
    query = rooms[one_room(room, rooms)]
    return similar_to(query, rooms, model, library=library, scope=scope, only=only, count=count, weights=weights)


def similar_to(
    room: Room,
    rooms: Sequence[Room] = (),
    model: AnyPath = "",
    *,
    library: AnyPath | None = None,
    scope: Scope = "both",
    only: Filter | None = None,
    count: int = 10,
    weights: AnyPath | None = None,
) -> list[Hit]:
    """`similar`, for a room that has been read. `rooms` are those of its model, and `model` is that file."""
    only = checked_filter(only or Filter())
    if room.unfit:
        raise InputError(f"{room.title} cannot be compared: {room.unfit}")
    if count < 1:
        raise InputError(f"ask for one room or more, not {count}")
    if scope not in ("model", "library", "both"):
        raise InputError(f"the scope is model, library or both, not {scope}")
    (vector,), hits = embed([room], weights=weights), []
    if scope != "library":
        usable = tuple(other for other in rooms if not other.unfit)
        itself = np.array([other == room for other in usable], bool)
        nearest = _model_shelf(usable, networks(weights).embedder).nearest(vector, only, count, itself)
        hits += [Hit(usable[row], similarity, Path(model).stem) for row, similarity in nearest]
    if scope != "model":
        hits += _in_library(Path(library or STARTER), vector, str(Path(model).resolve()), only, count, weights)
    return sorted(hits, key=lambda hit: -hit.similarity)[:count]


def library_room(key: int, library: AnyPath | None = None) -> Room:
    with open_library(Path(library or STARTER)) as store:
        if not (room := store.rooms([key]).get(key)):
            raise InputError(f"{library or 'the starter library'} has no room {key}; search again for its number")
    return room


@lru_cache(maxsize=2)
def _model_shelf(rooms: tuple[Room, ...], embedder: "Embedder") -> Shelf:
    about = [r.room_type or "" for r in rooms], [r.area for r in rooms], list(map(is_furnished, rooms))
    return Shelf.of(embedder.vectors(rooms), *about)


_last: dict[tuple, _Stock] = {}


def _in_library(
    path: Path, vector: np.ndarray, model: str, only: Filter, count: int, weights: AnyPath | None
) -> list[Hit]:
    """What the library holds of the model itself is left out, as the model may have changed since."""
    embedder = networks(weights).embedder
    with open_library(path) as store, store.snapshot():
        status = path.stat()
        state = (path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, embedder.identity)
        if not (stock := _last.get(state)):
            keys, source, types, areas, furnished, makers, blobs = list(zip(*store.rows(), strict=True)) or [()] * 7
            # A search changes nothing, so vectors of other weights are made anew in memory. `index` stores them.
            stale = store.rooms([key for key, maker in zip(keys, makers, strict=True) if maker != embedder.identity])
            renewed = dict(zip(stale, embedder.vectors(list(stale.values())).astype("<f4"), strict=True))
            flat = np.frombuffer(b"".join(map(renewed.get, keys, blobs)), "<f4")
            shelf = Shelf.of(flat.reshape(-1, embedder.width), types, areas, furnished)
            _last.clear()
            _last[state] = stock = _Stock(shelf, np.array(keys), np.array(source), store.sources())
        itself = next((number for number, s in stock.sources.items() if s.path == model), -1)
        nearest = stock.shelf.nearest(vector, only, count, stock.source == itself)
        rooms = store.rooms([int(stock.keys[row]) for row, _ in nearest])
    found = [(int(stock.keys[row]), stock.sources[stock.source[row]], similarity) for row, similarity in nearest]
    return [Hit(rooms[key], similarity, s.project, key, s.generated) for key, s, similarity in found]
