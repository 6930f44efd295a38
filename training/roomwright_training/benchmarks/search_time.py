"""How long a search of a large library takes."""

import math
import tempfile
import time
from pathlib import Path

import numpy as np

from roomwright import api
from roomwright.library.search import STARTER
from roomwright.library.store import Source, open_library
from roomwright.networks import networks


def search_time(size: int, weights: Path | None) -> str:
    """Whole warm searches, each for another room, in a library of starter rooms with jittered vectors."""
    rng, embedder = np.random.default_rng(0), networks(weights).embedder
    with open_library(STARTER) as starter:
        rooms = list(starter.rooms([key for key, *_ in starter.rows()]).values())
    vectors, seconds = embedder.vectors(rooms), []
    with tempfile.TemporaryDirectory() as folder:
        with open_library(path := Path(folder, "large.sqlite"), create=True) as library:
            for n in range(math.ceil(size / len(rooms))):
                library.put(
                    Source(str(n), str(n)), rooms, vectors * rng.normal(1, 0.02, vectors.shape), embedder.identity
                )
        for room in rooms[:101]:
            began = time.perf_counter()
            api.similar_to(room, library=path, scope="library", weights=weights)
            seconds.append(1000 * (time.perf_counter() - began))
    median, slow = np.percentile(seconds[1:], [50, 95])
    return f"A search of {size:,} rooms: first {seconds[0]:.0f} ms, then median {median:.1f} ms, 95th % {slow:.1f} ms"
