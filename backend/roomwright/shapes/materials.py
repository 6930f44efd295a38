"""What furniture is made of, from `assets/materials.toml`."""

from dataclasses import dataclass
from functools import cache

from ..files import read_asset


@dataclass(frozen=True)
class Material:
    name: str
    category: str
    colour: str  # "#rrggbb"
    transparency: float = 0.0

    @property
    def rgb(self) -> tuple[float, ...]:
        return tuple(channel / 255 for channel in bytes.fromhex(self.colour[1:]))


@cache
def materials() -> dict[str, Material]:
    return {key: Material(**entry) for key, entry in read_asset("materials.toml").items()}
