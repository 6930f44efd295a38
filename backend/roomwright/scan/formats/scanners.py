"""E57, LAS, LAZ and PCD."""

import re
import struct
from pathlib import Path

import numpy as np

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, cloud_of

E57_COLOURS = "colorRed", "colorGreen", "colorBlue"
CHUNK = 1 << 25  # bytes of a LAS file that are unpacked at a time
LONGEST_HEADER, MOST_FIELDS = 1 << 16, 4096  # of a PCD file


def read_e57(path: Path) -> Cloud:
    """Every station, where its pose puts it."""
    import pye57

    class File(pye57.E57):
        def make_buffer(self, field_name: str, capacity: int, **options: bool) -> tuple:
            if field_name not in E57_COLOURS:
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
            colours.append(np.column_stack([station.get(name, blank) for name in E57_COLOURS]))
            del station
    if not points:
        raise InputError("it holds no points")
    return cloud_of(np.concatenate(points), np.concatenate(colours))


def read_las(path: Path) -> Cloud:
    import laspy

    with laspy.open(path, read_evlrs=False) as file:
        count, size, done = file.header.point_count, file.header.point_format.size, 0
        limits.check_points(count, size)
        points = np.empty((count, 3))
        colours = np.empty((count, 3), np.uint16) if "red" in file.header.point_format.dimension_names else None
        for chunk in file.chunk_iterator(CHUNK // size):
            part = slice(done, done := done + len(chunk))
            points[part, 0], points[part, 1], points[part, 2] = chunk.x, chunk.y, chunk.z
            if colours is not None:
                colours[part] = np.column_stack([chunk.red, chunk.green, chunk.blue])
    if done < count:
        raise InputError("it is cut short")
    return cloud_of(points, colours)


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
