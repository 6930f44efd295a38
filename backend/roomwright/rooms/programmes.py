"""What a room of each type should hold, from `assets/programmes.toml`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from ..files import read_asset
from .catalogue import item_of
from .room import Entity


@dataclass(frozen=True)
class Want:
    """Between `least` and `most` pieces, of any of the categories."""

    any: tuple[str, ...]
    least: int = 0
    most: int = 1
    worth: float = 1.0  # what each such piece adds to a layout's score
    max_width: float = math.inf
    exact: bool = False  # the user named this very category, so its relatives don't count

    @property
    def name(self) -> str:
        return " or ".join(self.any)

    def count(self, entities: Iterable[Entity]) -> int:
        """A single bed counts where a double is wanted: the family decides. A cubicle counts by its toilet."""
        if self.exact:
            return sum(e.category in self.any for e in entities)
        families = {item_of(name).family for name in self.any}
        return sum(item_of(e.category).family in families and e.category != "toilet cubicle" for e in entities)


@dataclass(frozen=True)
class Programme:
    name: str
    wants: tuple[Want, ...]
    zone_area: float = math.inf  # a larger room is laid out zone by zone

    def guided(self, include: Mapping[str, int], exclude: Iterable[str]) -> "Programme":
        """With the user's wishes: exactly so many of each of `include`, and none of `exclude`."""
        banned, wants = set(exclude), []
        asked = {name: Want((name,), count, count, exact=True) for name, count in include.items()}
        for want in self.wants:
            left = tuple(name for name in want.any if name not in banned)
            if named := [
                name
                for name in include
                if name in want.any or item_of(name).family == item_of(want.any[0]).family == "bed"
            ]:
                wants += [asked.pop(name) for name in named if name in asked]
            elif left:
                wants.append(replace(want, any=left))
        return replace(self, wants=(*wants, *asked.values()))


@cache
def _table() -> dict[str, dict]:
    return read_asset("programmes.toml")


def programme_names() -> list[str]:
    return list(_table())


def programme_for(room_type: str | None, area: float) -> Programme | None:
    """The programme for a room, with its counts settled by the area; None for a type that stays empty.

    >>> programme_for("bedroom", 14).name, programme_for("bedroom", 8).name, programme_for("stairs", 8)
    ('main bedroom', 'single bedroom', None)
    """
    for name, entry in _table().items():
        if area >= entry.get("for", {name: 0}).get(room_type, math.inf):
            offered = [w for w in entry["wants"] if w.get("min_area", 0) <= area < w.get("max_area", math.inf)]
            zone_area = entry.get("zone_area", math.inf)
            return Programme(name, tuple(_want(w, area, area > zone_area) for w in offered), zone_area)
    return None


def _want(entry: dict, area: float, zoned: bool) -> Want:
    least, most = entry.get("count", (0, 1))
    if zoned:
        most = math.ceil(most * area / 30)  # each zone has its own share
    if "area_each" in entry:
        most = max(least, 1, min(most, int(area / entry["area_each"])))
    return Want(tuple(entry["any"]), least, most, entry.get("worth", 1.0), entry.get("max_width", math.inf))
