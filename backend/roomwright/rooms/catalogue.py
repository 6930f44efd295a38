"""The furniture that Roomwright knows, from `assets/catalogue.toml`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .room import OTHER, Size
from .standards import SHIPPED, Standards, in_force


@dataclass(frozen=True)
class Clearance:
    """Floor that must stay free around a piece and its seats."""

    front: float = 0.0
    back: float = 0.0
    sides: float = 0.0
    one_side: float = 0.0  # at whichever side has room for it: to move over from a wheelchair
    sides_from: float = 0.0  # the side strips start this far from the back, which leaves room for a nightstand
    front_width: float | None = None  # less than the piece's own, as before a bath
    up_to: float = 0.0  # a tight clearance also serves sizes this wide


@dataclass(frozen=True)
class Companion:
    """A piece whose place follows from another's. One with a `worth` is left out where it does not fit."""

    piece: str
    at: str
    worth: float | None = None
    most: int | None = None


@dataclass(frozen=True, eq=False)
class Item:
    """One entry of the catalogue; docs/catalogue.md explains the fields."""

    name: str
    family: str
    sizes: tuple[Size, ...]
    ifc: str = ""
    z: float = 0.0
    stands: tuple[str, ...] = ()
    casework: bool = False
    fitted: str | None = None
    hole: Sequence[float] = ()
    passable: bool = False
    decor: bool = False
    sole: bool = False
    headroom: float = 0.0
    reach: str = "front"
    clear: Clearance = Clearance()
    tight: Clearance | None = None
    companions: tuple[Companion, ...] = ()
    likes: dict[str, float] = field(default_factory=dict)
    relations: tuple[tuple[str, str, Any], ...] = ()  # relation, family, its numbers

    @cached_property
    def extents(self) -> np.ndarray:
        """The width and depth of each size, (sizes, 2)."""
        return np.array(self.sizes)[:, :2]

    @property
    def symmetric(self) -> bool:
        """The same from the back as from the front, as a table is."""
        return self.clear.front == self.clear.back > 0

    @property
    def encloses(self) -> bool:
        """As a cubicle does its toilet, by which it counts."""
        return any(companion.at == "inside" for companion in self.companions)

    @property
    def wall_turns(self) -> list[int]:
        """How it may stand against a wall, in quarter turns from having its back to it."""
        return [0] * ("wall" in self.stands) + [1, 3] * ("side" in self.stands)

    def clearance(self, size: Size) -> Clearance:
        """The smallest size is the last resort, so it may make do with less room."""
        return self.tight if self.tight and size[0] <= max(self.sizes[-1][0], self.tight.up_to) else self.clear

    def nearest_size(self, size: Size) -> int:
        return min(
            range(len(self.sizes)), key=lambda i: abs(self.sizes[i][0] - size[0]) + abs(self.sizes[i][1] - size[1])
        )


LONGEST = 20  # m; no side of a piece or of its clearance is longer
CASEWORK = ("worktop", "base cabinet", "filler", "wall cabinet")  # what a kitchen run is made of
RELATIONS = ("near", "away", "faces", "backs_on", "beside", "lines_up")


def _item(name: str, entry: dict[str, Any]) -> Item:
    relations = tuple((kind, family, n) for kind in RELATIONS for family, n in entry.pop(kind, {}).items())
    return Item(
        name=name,
        family=entry.pop("family", name),
        sizes=tuple(map(tuple, entry.pop("sizes"))),
        stands=tuple(entry.pop("stands", ())),
        clear=Clearance(**entry.pop("clear", {})),
        tight=Clearance(**entry.pop("tight")) if "tight" in entry else None,
        companions=tuple(Companion(**c) for c in entry.pop("with", ())),
        relations=relations,
        **entry,
    )


Sizes = tuple[tuple[str, Size], ...]
own_sizes: ContextVar[Sizes] = ContextVar("own_sizes", default=())
_UNKNOWN = Item(OTHER, OTHER, ((0.5, 0.5, 0.8),), reach="none")


@contextmanager
def resized(sizes: Mapping[str, Size]) -> Iterator[None]:
    """Within the block, each of these categories comes in one size only: that of the user's own type."""
    token = own_sizes.set(tuple((name, (w, d, h)) for name, (w, d, h) in sorted(sizes.items())))
    try:
        yield
    finally:
        own_sizes.reset(token)


@lru_cache(maxsize=16)
def _items(standards: Standards, sizes: Sizes = ()) -> dict[str, Item]:
    if not sizes:
        return {name: _item(name, dict(entry)) for name, entry in standards.pieces.items()}
    usual = _items(standards)
    # Every entry is new, as claims are remembered by entry and a host's claim depends on its companions' sizes.
    own: dict[str, dict[str, Any]] = {
        name: {"sizes": (size,), "clear": usual[name].clearance(size), "tight": None} for name, size in sizes
    }
    return {name: replace(item, **own.get(name, {})) for name, item in usual.items()}


def items() -> dict[str, Item]:
    """Every entry: pieces, and the groups that stand for several."""
    return _items(in_force.get(), own_sizes.get())


def catalogue() -> dict[str, Item]:
    """The pieces that can be written to a file."""
    return {name: item for name, item in items().items() if item.ifc}


def item_of(category: str) -> Item:
    """The entry for a category; an unknown piece is a bare box."""
    return items().get(category, _UNKNOWN)


def stand_in(item: Item, trained: Sequence[str]) -> Item:
    """The piece among those that weights know which is most like this one, in the sizes that they learned."""
    shipped = _items(SHIPPED)
    own = shipped[item.name]

    def manner(piece: Item) -> tuple:
        return piece.fitted, piece.casework, "free" in piece.stands

    def unlikeness(other: Item) -> tuple:
        apart = min(math.dist((*size, other.z), (*own.sizes[0], own.z)) for size in other.sizes)
        return manner(other) != manner(own), other.family != own.family, not set(own.stands) <= set(other.stands), apart

    return own if item.name in trained else min((shipped[name] for name in trained), key=unlikeness)


def kind_of(category: str) -> str:
    """The family, with all floor units as one: models draw a kitchen as units, as a worktop, or as both."""
    return "worktop" if category in ("base cabinet", "filler") else item_of(category).family
