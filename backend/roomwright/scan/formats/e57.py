"""E57."""

from pathlib import Path

import numpy as np

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, cloud_of

COLOURS = "colorRed", "colorGreen", "colorBlue"


def read_e57(path: Path) -> Cloud:
    """Every station, where its pose puts it."""
    import pye57

    class File(pye57.E57):
        def make_buffer(self, field_name: str, capacity: int, **options: bool) -> tuple:
            if field_name not in COLOURS:
                return super().make_buffer(field_name, capacity, **options)
            values = np.empty(capacity, np.float32)  # pye57's own bytes overflow on 16-bit colour
            return values, pye57.libe57.SourceDestBuffer(self.image_file, field_name, values, capacity, True, True)

    points, colours = [], []
    with File(str(path)) as file:
        counts = [file.get_header(index).point_count for index in range(file.scan_count)]
        limits.check_points(sum(counts))
        for index in np.flatnonzero(counts).tolist():
            station = file.read_scan(index, colors=True, ignore_missing_fields=True)
            points.append(np.column_stack([station[f"cartesian{axis}"] for axis in "XYZ"]))
            blank = np.zeros(len(points[-1]), np.uint8)
            colours.append(np.column_stack([station.get(name, blank) for name in COLOURS]))
            del station
    if not points:
        raise InputError("it holds no points")
    return cloud_of(np.concatenate(points), np.concatenate(colours))
