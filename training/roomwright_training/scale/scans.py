"""Scans of one storey of ten rooms, and of a building ten times as large."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from roomwright.scan.scene import Scene

from ..scans.benchmark import write_cloud
from .measure import Row, call, command
from .scanned_block import scanned_block

BLOCKS = (1, 5), (3, 17)  # storeys, and rooms on each side of the corridor
SEED = 7


def rows(folder: Path) -> Iterator[Row]:
    for storeys, rooms_a_side in BLOCKS:
        cloud, (points, truth) = folder / f"block-{storeys}.laz", scanned_block(storeys, rooms_a_side, SEED)
        write_cloud(points, cloud)
        size = f"{len(points) / 1e6:.1f} million points, {sum(len(level.seen) for level in truth.levels)} rooms"
        del points
        yield command("scan to IFC", size, "scan", cloud, "-o", cloud.with_suffix(".ifc"))
        opened = f"scan = api.open_scan({str(cloud)!r})"
        yield call("scan to a scene", size, f"{opened}; scan.predict()", before="import roomwright.scan.scan")
        first, second = (f"scan.steer(scan.mask({top}))" for top in _tops(truth)[:2])
        yield call("a second click on a storey", size, second, before=f"{opened}; {first}")


def _tops(truth: Scene) -> list[list[float]]:
    return [
        np.add(desk.center, (0, 0, desk.size[2] / 2)).tolist() for desk in truth.elements if desk.category == "desk"
    ]
