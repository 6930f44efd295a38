"""The furniture that Roomwright knows, from `assets/catalogue.toml`."""

from dataclasses import dataclass
from functools import cache

from ..files import read_asset
from .room import Size


@dataclass(frozen=True)
class Item:
    name: str
    ifc: str
    family: str
    sizes: tuple[Size, ...]
    z: float = 0.0


@cache
def catalogue() -> dict[str, Item]:
    return {
        name: Item(name, e["ifc"], e.get("family", name), tuple(map(tuple, e["sizes"])), e.get("z", 0.0))
        for name, e in read_asset("catalogue.toml").items()
    }
