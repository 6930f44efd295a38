"""PCD, of the Point Cloud Library."""

import re
import struct
from pathlib import Path

import numpy as np

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, cloud_of

LONGEST_HEADER, MOST_FIELDS = 1 << 16, 4096


def read_pcd(path: Path) -> Cloud:
    from pypcd4 import MetaData, PointCloud

    with path.open("rb") as file:
        if not (header := re.match(rb".*?^DATA.*?\n", file.read(LONGEST_HEADER), re.DOTALL | re.MULTILINE)):
            raise InputError("it is cut short or damaged: it has no PCD header")
        about = MetaData.parse_header(header[0].decode("utf-8-sig", "replace").splitlines())
        limits.check(sum(about.count), MOST_FIELDS, "numbers to a point")
        dtype = about.build_dtype()
        limits.check_points(about.points, dtype.itemsize)
        file.seek(header.end())
        if about.data == "ascii":  # pypcd4 takes a blank at the end of a line for a column
            rows = np.loadtxt(file, dtype, max_rows=about.points, ndmin=1)
        elif about.data == "binary" or struct.unpack("<II", file.read(8))[1] == about.points * dtype.itemsize:
            rows = PointCloud.from_path(path).pc_data
        else:
            raise InputError("it is damaged: it unpacks to another size than its points have")
    if len(rows) < about.points:
        raise InputError("it is cut short")
    packed = next((rows[name] for name in ("rgb", "rgba") if name in about.fields), None)
    colours = None if packed is None else packed.copy().view(np.uint8).reshape(-1, 4)[:, 2::-1]
    return cloud_of(np.column_stack([rows[axis] for axis in "xyz"]), colours)
