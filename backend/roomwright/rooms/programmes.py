"""What a room of each type should hold, from `assets/programmes.toml`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from .catalogue import CASEWORK, Item, item_of, items
from .room import Entity, Room
from .standards import SHIPPED, Standards, in_force

LEAST_ZONE = 30  # m2; a room that is just too large for one zone is halved


@dataclass(frozen=True)
class Want:
    """Between `least` and `most` pieces, of any of the categories."""

    any: tuple[str, ...]
    least: int = 0
    most: int = 1
    worth: float = 1.0  # what each such piece adds to a layout's score
    max_width: float = math.inf
    last_resort: tuple[str, ...] = ()  # those of `any` that are taken only where the others do not fit
    exact: bool = False  # the user named this very category, so its relatives don't count
    once: bool = False  # one zone of a large room has it for all

    @property
    def name(self) -> str:
        first_choice = [name for name in self.any if name not in self.last_resort]
        return " or ".join(first_choice) if first_choice and not self.exact else self.any[0]

    @property
    def is_major(self) -> bool:
        """The search weighs whole layouts against one another up to the last such want, and then only fills in."""
        return self.least > 0 or self.worth > 1

    @cached_property
    def placed(self) -> list[Item]:
        """Those of its pieces that the model places; the others come with a host."""
        return [item for item in map(item_of, self.any) if item.stands]

    @cached_property
    def met_by(self) -> frozenset[str]:
        """A single bed counts where a double is wanted: the family decides."""
        if self.exact:
            return frozenset(self.any)
        families = {item_of(name).family for name in self.any}
        return frozenset(name for name, item in items().items() if item.family in families and not item.encloses)

    def yields_to(self, asked: str) -> bool:
        """Does a piece that the user asks for take its place? Any bed does that for any other."""
        return asked in self.any or item_of(asked).family == item_of(self.any[0]).family == "bed"

    def count(self, entities: Iterable[Entity]) -> int:
        return sum(e.category in self.met_by for e in entities)


@dataclass(frozen=True)
class Programme:
    name: str
    wants: tuple[Want, ...]
    zone_area: float = math.inf  # a larger room is laid out zone by zone
    banned: frozenset[str] = frozenset()
    own: bool = False  # it holds wants that the model has not learned for such a room

    def counts(self, entities: Iterable[Entity]) -> tuple[int, ...]:
        """How many pieces each want has. What two wants share goes to the first until that is full."""
        counts, fitted = [0] * len(self.wants), False
        for entity in entities:
            fitted |= entity.category in CASEWORK
            if takers := [i for i, want in enumerate(self.wants) if entity.category in want.met_by]:
                counts[next((i for i in takers if counts[i] < self.wants[i].most), takers[0])] += 1
        # Units without a worktop of their own are still a run.
        return tuple(max(n, fitted and "kitchen run" in want.any) for want, n in zip(self.wants, counts, strict=True))

    def missing(self, entities: Iterable[Entity]) -> tuple[str, ...]:
        """The essential wants that are short of pieces, but for those whose pieces only come with others."""
        pairs = zip(self.wants, self.counts(entities), strict=True)
        return tuple(
            want.name if not count else f"{want.least - count} more of {want.name}"
            for want, count in pairs
            if want.placed and count < want.least
        )

    def afresh(self) -> "Programme":
        """For other standards than those under which its wants have looked up their pieces."""
        return replace(self, wants=tuple(map(replace, self.wants)))

    def for_zone(self, zone: Room, whole: float, found: Iterable[int], counts: Iterable[int]) -> "Programme":
        """What the next zone of a room of `whole` m² holds, given each want's count before the first zone and now.

        Of what the user asked for, any zone may take all that is still due.
        """
        asked, met = [], []
        for want, at_first, count in zip(self.wants, found, counts, strict=True):
            if want.exact:
                due = int(want.most - count) + want.count(zone.entities)
                asked.append(replace(want, least=due, most=due))
            if want.exact or at_first >= max(want.least, 1) or (want.once and count):
                met.append(want)
        usual = _programme(self.name, zone.area, whole, math.inf).guided({}, self.banned)
        rest = (want for want in usual.wants if not any(want.met_by & other.met_by for other in met))
        return replace(usual, wants=(*asked, *rest))

    def guided(self, include: Mapping[str, int], exclude: Iterable[str]) -> "Programme":
        """With the user's wishes: exactly so many of each of `include`, and none of `exclude`."""
        banned, wants = frozenset(exclude), []
        asked = {name: Want((name,), count, count, exact=True) for name, count in include.items()}
        for want in self.wants:
            left = tuple(name for name in want.any if name not in banned)
            if named := [name for name in include if want.yields_to(name)]:
                wants += [_with_groups(asked.pop(name), left) for name in named if name in asked]
            elif left:
                wants.append(replace(want, any=left))
        return replace(self, wants=(*wants, *asked.values()), banned=banned)


def _with_groups(asked: Want, usual: Iterable[str]) -> Want:
    """Desks that are asked for may stand in groups, where they usually do."""
    groups = (g.name for g in map(item_of, usual) if not g.ifc and [c.piece for c in g.companions] == [asked.name])
    return replace(asked, any=(*asked.any, *groups))


def programme_names() -> list[str]:
    return list(SHIPPED.programmes)


def programme_for(room_type: str | None, area: float) -> Programme | None:
    """The programme for a room, with its counts settled by the area; None for a type that stays empty.

    >>> programme_for("bedroom", 14).name, programme_for("bedroom", 8).name, programme_for("stairs", 8)
    ('main bedroom', 'single bedroom', None)
    """
    for name, entry in in_force.get().programmes.items():
        if area >= entry.get("for", {name: 0}).get(room_type, math.inf):
            return _programme(name, area, area, entry.get("zone_area", math.inf)) if entry["wants"] else None
    return None


def _programme(name: str, area: float, whole: float, zone_area: float) -> Programme:
    """The whole room's area decides which pieces, and the area to be laid out how many."""
    offered, learned = _offered(in_force.get(), name, whole), _offered(SHIPPED, name, area)
    own = any(want not in learned for want in offered)
    return Programme(name, tuple(_want(w, area, area > zone_area) for w in offered), zone_area, own=own)


def _offered(standards: Standards, name: str, area: float) -> list[dict]:
    wants = standards.programmes.get(name, {}).get("wants", ())
    return [
        w | {"count": tuple(w.get("count", (0, 1)))}
        for w in wants
        if w.get("min_area", 0) <= area < w.get("max_area", math.inf)
    ]


def _want(entry: dict, area: float, zoned: bool) -> Want:
    least, most = entry["count"]
    once = entry.get("once", False)
    if zoned and not once:
        most = math.ceil(most * area / LEAST_ZONE)  # each zone has its own share
    if "area_each" in entry:
        most = max(least, 1, min(most, int(area / entry["area_each"])))
    fallback, widest = tuple(entry.get("else", ())), entry.get("max_width", math.inf)
    return Want((*entry["any"], *fallback), least, most, entry.get("worth", 1.0), widest, fallback, once=once)
