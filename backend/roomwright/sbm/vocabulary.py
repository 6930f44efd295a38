"""The names that a set of weights knows. It travels in the weights file, so the catalogue can grow past it."""

from dataclasses import dataclass

from ..rooms.catalogue import items
from ..rooms.programmes import programme_names
from ..rooms.room import OTHER

END = 0  # the category that closes a layout; every named index starts at 1, and 0 is an absent cell


@dataclass(frozen=True)
class Vocabulary:
    programmes: list[str]
    categories: list[str]
    families: list[str]

    @staticmethod
    def current() -> "Vocabulary":
        placed = [item for item in items().values() if item.stands]
        return Vocabulary(programme_names(), [i.name for i in placed], sorted({OTHER, *(i.family for i in placed)}))

    def programme(self, name: str | None) -> int:
        return self.programmes.index(name) + 1 if name in self.programmes else 0

    def family(self, name: str) -> int:
        return self.families.index(name if name in self.families else OTHER) + 1

    def category(self, name: str) -> int | None:
        """A piece that is newer than the weights is placed like the first of its family that they know."""
        known = items()
        kin = (c for c in self.categories if c in known and known[c].family == known[name].family)
        like = name if name in self.categories else next(kin, None)
        return None if like is None else self.categories.index(like) + 1
