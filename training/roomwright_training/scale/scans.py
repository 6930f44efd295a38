"""Scans of one storey of eleven rooms, and of a building ten times as large. Both lie askew, on a survey grid."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..scans.clouds import write_cloud
from .measure import Row, call, command
from .scanned_block import scanned_block

BLOCKS = (1, 5), (3, 17)  # storeys, and rooms on each side of the corridor
SEED, TURN, SHIFT = 7, 0.4, (652_000.0, 5_431_000.0, 312.0)
WARM = "import roomwright.scan.scan"


def rows(folder: Path) -> Iterator[Row]:
    for storeys, rooms_a_side in BLOCKS:
        cloud, (points, truth) = folder / f"block-{storeys}.laz", scanned_block(storeys, rooms_a_side, SEED)
        write_cloud(Rotation.from_euler("z", TURN).apply(points) + SHIFT, cloud)
        size = f"{len(points) / 1e6:.1f} million points, {sum(len(level.seen) for level in truth.levels)} rooms"
        del points
        yield command("scan to IFC", size, "scan", cloud, "-o", cloud.with_suffix(".ifc"))
        desks = [piece for piece in truth.moved(TURN, SHIFT).elements if piece.category == "desk"]
        tops = (np.add(desk.center, (0, 0, desk.size[2] / 2)).tolist() for desk in desks[:2])
        first, second = (f"scan.steer(scan.mask({top}))" for top in tops)
        yield call("another click", size, second, before=f"scan = api.open_scan({str(cloud)!r}); {first}")
        yield call("scan to a script", size, f"api.scan({str(cloud)!r}, {str(cloud.with_suffix('.txt'))!r})", WARM)
