"""The network in its two roles, loaded once for each weights file, and only when needed: torch is slow to import."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .files import ASSETS, AnyPath

if TYPE_CHECKING:
    from .sbm.embedder import Embedder
    from .sbm.furnisher import Furnisher


class Networks(NamedTuple):
    furnisher: "Furnisher"
    embedder: "Embedder"


def networks(weights: AnyPath | None = None) -> Networks:
    path = Path(weights or ASSETS / "sbm.safetensors")
    return _load(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> Networks:
    from .sbm.embedder import Embedder
    from .sbm.furnisher import Furnisher
    from .sbm.model import load_weights

    model = load_weights(path)
    return Networks(Furnisher(model), Embedder(model, hashlib.sha256(path.read_bytes()).hexdigest()[:16]))
