"""The sizes, clearances and programmes that are in force: the shipped ones, as changed by a firm's files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..files import read_asset

Table = dict[str, Any]


@dataclass(frozen=True)
class Rules:
    """From `assets/rules.toml`; docs/customising.md explains the fields."""

    path: float
    least_path: float
    door: float
    least_door: float
    latch: float
    turning_circle: float
    squeeze: float
    kitchen_units: list[float]


@dataclass(frozen=True, eq=False)
class Standards:
    """Changes to the shipped files, in metres. Each is a table of rules, pieces and programmes; the last wins."""

    changes: tuple[Mapping[str, Table], ...] = ()

    def _changed(self, part: str) -> Iterator[tuple[str, Any]]:
        return (pair for change in self.changes for pair in change.get(part, {}).items())

    @cached_property
    def rules(self) -> Rules:
        """The least that a firm allows is not squeezed further, unless it says so."""
        changed = dict(self._changed("rules"))
        toilets = {key for name, entry in self._changed("pieces") if name == "toilet" for key in entry}
        has_own_least = {"least_path", "least_door"} & changed.keys() or {"clear", "tight"} & toilets
        if has_own_least:
            changed.setdefault("squeeze", 1)
        return Rules(**read_asset("rules.toml") | changed)

    @cached_property
    def pieces(self) -> Table:
        entries = read_asset("catalogue.toml")
        for name, entry in self._changed("pieces"):
            # An earlier `tight` would undercut a new clearance, and would be the only one of a lone size.
            if "clear" in entry or len(entry.get("sizes", ())) == 1:
                entries[name].pop("tight", None)
            entries[name] |= entry
        return entries

    @cached_property
    def programmes(self) -> Table:
        """New ones come first, as the first that suits a room is used."""
        entries = read_asset("programmes.toml")
        for name, entry in self._changed("programmes"):
            entries = ({} if name in entries else {name: {}}) | entries
            entries[name] = entries[name] | entry
        return entries

    @cached_property
    def squeezed(self) -> "Standards":
        """With the least room at doors, on paths and at a toilet cut down by the rule `squeeze`."""
        rules, toilet = self.rules, self.pieces["toilet"]
        least = {"least_door": rules.squeeze * rules.least_door, "least_path": rules.squeeze * rules.least_path}
        tight = {side: rules.squeeze * length for side, length in toilet.get("tight", toilet["clear"]).items()}
        return Standards((*self.changes, {"rules": least, "pieces": {"toilet": {"tight": tight}}}))


SHIPPED = Standards()
in_force: ContextVar[Standards] = ContextVar("in_force", default=SHIPPED)


@contextmanager
def following(standards: Standards) -> Iterator[None]:
    token = in_force.set(standards)
    try:
        yield
    finally:
        in_force.reset(token)


def rules() -> Rules:
    return in_force.get().rules
