"""What the user asks of a run, checked against the catalogue and the model's rooms."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain

from .errors import InputError
from .files import AnyPath
from .rooms.catalogue import LONGEST, catalogue, items, resized
from .rooms.likeness import Filter
from .rooms.naming import ROOM_TYPES, type_from_name, unaccented
from .rooms.programmes import Programme, programme_for
from .rooms.room import Room, Size
from .rooms.standards import following
from .standards import read_standards

MOST_OF_A_PIECE = 2_000


@dataclass(frozen=True)
class Wishes:
    """Rooms are named by name, number or GlobalId, and pieces as in the catalogue, in any case."""

    seed: int = 0
    rooms: Sequence[str] = ()  # only these; all if empty
    types: Mapping[str, str] = field(default_factory=dict)  # room -> its type
    include: Mapping[str, int] = field(default_factory=dict)  # piece -> how many
    exclude: Sequence[str] = ()  # pieces, or whole families such as "bed"
    replace: bool = False  # lay out anew where Roomwright has furnished before
    sizes: Mapping[str, Size] = field(default_factory=dict)  # piece -> the one size that it comes in, in metres
    standards: Sequence[AnyPath] = ()  # presets such as "wheelchair", and a firm's files; later ones win

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Within the block, the standards and the sizes are in force."""
        with following(read_standards(self.standards)), resized(self.sizes):
            yield

    def checked(self) -> "Wishes":
        """With pieces and types under their catalogue names."""
        if self.seed < 0:
            raise InputError("the seed must not be negative")
        read_standards(self.standards)
        include, types = self._included(), {room: _room_type(name) for room, name in self.types.items()}
        exclude = [name for name in self._excluded() if name not in include]
        return replace(self, include=include, exclude=exclude, types=types, sizes=self._sizes())

    def _included(self) -> dict[str, int]:
        include = {_known(name, items(), "piece"): count for name, count in self.include.items()}
        for name, count in include.items():
            if not items()[name].stands:
                raise InputError(f"a {name} only comes with another piece; ask for that one")
            if not 1 <= count <= MOST_OF_A_PIECE:
                raise InputError(f"ask for 1 to {MOST_OF_A_PIECE} of {name}, not {count}")
            if name in map(_plain, self.exclude):
                raise InputError(f"{name} is both asked for and excluded")
        return include

    def _excluded(self) -> list[str]:
        kinds = {item.name: (item.name, item.family) for item in items().values()}
        named = {_known(name, chain(*kinds.values()), "piece") for name in self.exclude}
        return sorted(name for name, kind in kinds.items() if named.intersection(kind))

    def _sizes(self) -> dict[str, Size]:
        sizes = {_known(name, catalogue(), "piece"): size for name, size in self.sizes.items()}
        for name, size in sizes.items():
            if len(size) != 3 or not all(0 < side <= LONGEST for side in size):
                raise InputError(f"a {name}'s size must be three lengths in metres, up to {LONGEST} each, not {size}")
        return sizes

    def chosen(self, rooms: Sequence[Room]) -> dict[int, Room]:
        """The rooms to work on, by index, with the types that were given."""
        typed = dict(enumerate(rooms))
        for name, room_type in self.types.items():
            typed |= {i: replace(rooms[i], room_type=room_type, type_source="given") for i in _named(name, rooms)}
        indices = sorted({i for name in self.rooms for i in _named(name, rooms)}) if self.rooms else typed
        chosen = {i: typed[i] for i in indices}
        programmes = [p for room in chosen.values() if not room.problem and (p := self.programme(room))]
        for name in self.include:
            if not self.rooms and not any(name in want.any for p in programmes for want in p.wants):
                raise InputError(f"no room here usually has a {name}; name the room that should get it")
        return chosen

    def programme(self, room: Room) -> Programme | None:
        """Where no room is named, an asked-for piece goes only to rooms that usually have its kind."""
        with self.applied():
            usual = programme_for(room.room_type, room.area)
        if usual is None:
            return Programme("", ()).guided(self.include, self.exclude) if self.rooms and self.include else None
        offered = {name for want in usual.wants for name in want.met_by | set(want.any)}
        return usual.guided({k: n for k, n in self.include.items() if self.rooms or k in offered}, self.exclude)


def checked_filter(only: Filter) -> Filter:
    if not only.least_area <= only.most_area:
        raise InputError(f"no area lies between {only.least_area:g} and {only.most_area:g} m²")
    return replace(only, types=[_room_type(name) for name in only.types])


def one_room(name: str, rooms: Sequence[Room]) -> int:
    first, *others = found = _named(name, rooms)
    if others:
        choices = ", ".join(rooms[i].number or rooms[i].id for i in found[:6])
        raise InputError(f'{len(found)} rooms are called "{name}"; give the number or id of one, such as {choices}')
    return first


@lru_cache(maxsize=2**14)
def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def _without_accents(text: str) -> str:
    return unaccented(_plain(text))


def _known(name: str, choices: Iterable[str], what: str) -> str:
    plain, known = _plain(name), list(dict.fromkeys(choices))
    for candidate in (plain, plain.removesuffix("s"), plain.removesuffix("es")):
        if candidate in known:
            return candidate
    raise InputError(f'there is no {what} "{name}"{_hint(plain, known)}')


def _hint(name: str, known: list[str]) -> str:
    close = [k for k in known if name and name in k] or difflib.get_close_matches(name, known)
    return f"; did you mean {' or '.join(dict.fromkeys(close[:4]))}?" if close else ""


def _room_type(name: str) -> str:
    return (_plain(name) not in ROOM_TYPES and type_from_name(name)) or _known(name, ROOM_TYPES, "room type")


def _named(name: str, rooms: Sequence[Room]) -> list[int]:
    """Accents tell rooms apart only where one has the name with just those."""
    for spelled in (_plain, _without_accents):
        labels = ((i, room.id, map(spelled, (room.name, room.number, room.title))) for i, room in enumerate(rooms))
        if found := [i for i, id_, names in labels if name == id_ or (spelled(name) and spelled(name) in names)]:
            return found
    raise InputError(f'there is no room "{name}"{_hint(_plain(name), [_plain(room.title) for room in rooms])}')
