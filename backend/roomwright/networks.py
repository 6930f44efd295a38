"""The networks, loaded once for each weights file, and only when needed: torch is slow to import."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .files import ASSETS, AnyPath

if TYPE_CHECKING:
    from .sbm.embedder import Embedder
    from .sbm.furnisher import Furnisher
    from .scan.network import ScanModel

VARIABLE = "ROOMWRIGHT_WEIGHTS"  # names the layout weights to use where no others are asked for
LAYOUT_WEIGHTS, SCAN_WEIGHTS = ASSETS / "sbm.safetensors", ASSETS / "scan.safetensors"


class Networks(NamedTuple):
    """The layout model in its two roles."""

    furnisher: "Furnisher"
    embedder: "Embedder"


def networks(weights: AnyPath | None = None) -> Networks:
    return _networks(*_dated(layout_weights(weights)))


def layout_weights(weights: AnyPath | None = None) -> Path:
    return Path(weights or os.environ.get(VARIABLE) or LAYOUT_WEIGHTS)


def scan_model(weights: AnyPath | None = None) -> "ScanModel":
    return _scan_model(*_dated(weights or SCAN_WEIGHTS))


def _dated(weights: AnyPath) -> tuple[Path, int]:
    """So that a file which has been written anew is read anew."""
    path = Path(weights)
    return path, path.stat().st_mtime_ns if path.exists() else 0


@lru_cache(maxsize=2)
def _networks(path: Path, _modified: int) -> Networks:
    from .sbm.embedder import Embedder
    from .sbm.furnisher import Furnisher
    from .sbm.habits import TunedFurnisher
    from .sbm.model import store_by_column
    from .sbm.weights import read_weights

    model, identity, habits = read_weights(path)
    store_by_column(model)
    if habits:
        store_by_column(habits.model)
    return Networks(TunedFurnisher(model, habits) if habits else Furnisher(model), Embedder(model, identity))


@lru_cache(maxsize=1)
def _scan_model(path: Path, _modified: int) -> "ScanModel":
    from .scan.network import load_weights

    return load_weights(path)
