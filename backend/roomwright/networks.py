"""The network in its two roles, loaded once for each weights file, and only when needed: torch is slow to import."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .files import ASSETS, AnyPath

if TYPE_CHECKING:
    from .sbm.embedder import Embedder
    from .sbm.furnisher import Furnisher

VARIABLE = "ROOMWRIGHT_WEIGHTS"  # names the weights to use where no others are asked for


class Networks(NamedTuple):
    furnisher: "Furnisher"
    embedder: "Embedder"


def networks(weights: AnyPath | None = None) -> Networks:
    path = Path(weights or os.environ.get(VARIABLE) or ASSETS / "sbm.safetensors")
    return _load(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> Networks:
    from .sbm.embedder import Embedder
    from .sbm.furnisher import Furnisher
    from .sbm.habits import TunedFurnisher
    from .sbm.model import store_by_column
    from .sbm.weights import read_weights

    model, identity, habits = read_weights(path)
    for network in (model, *(habits[:1] if habits else ())):
        store_by_column(network)
    return Networks(TunedFurnisher(model, habits) if habits else Furnisher(model), Embedder(model, identity))
