"""The names that a set of weights knows. It travels in the weights file, so the catalogue can grow past it."""

from dataclasses import dataclass

from ..rooms.catalogue import item_of, items, kind_of, stand_in
from ..rooms.naming import ROOM_TYPES, broad_type
from ..rooms.programmes import programme_names
from ..rooms.room import OTHER

END = 0  # the category that closes a layout; every named index starts at 1, and 0 is an absent cell


@dataclass(frozen=True)
class Vocabulary:
    programmes: list[str]
    categories: list[str]
    families: list[str]
    types: list[str]

    @staticmethod
    def current() -> "Vocabulary":
        placed = [name for name, item in items().items() if item.stands]
        types = list(dict.fromkeys(broad_type(name) for name in ROOM_TYPES if name != "other"))
        return Vocabulary(programme_names(), placed, sorted({OTHER, *map(kind_of, items())}), types)

    def type(self, name: str | None) -> int:
        return self.types.index(broad) + 1 if name and (broad := broad_type(name)) in self.types else 0

    def programme(self, name: str | None) -> int:
        return self.programmes.index(name) + 1 if name in self.programmes else 0

    def family(self, name: str) -> int:
        return self.families.index(name if name in self.families else OTHER) + 1

    def category(self, name: str) -> int:
        """A piece that is newer than the weights counts as the one most like it."""
        like = name if name in self.categories else stand_in(item_of(name), self.categories).name
        return self.categories.index(like) + 1
