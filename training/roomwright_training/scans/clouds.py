"""Simulated points as a scanner's file."""

from pathlib import Path

import laspy
import numpy as np

from roomwright.files import replacing


def write_cloud(points: np.ndarray, path: Path) -> None:
    """As LAS, or as LAZ if it is so named."""
    header = laspy.LasHeader(point_format=0)
    header.scales, header.offsets = np.full(3, 0.001), points[0].round(-3)
    data = laspy.LasData(header)
    data.x, data.y, data.z = points.T
    with replacing(path) as scratch, scratch.open("wb") as file:
        data.write(file, do_compress=path.suffix.lower() == ".laz")
