"""E57, LAS, LAZ and PCD."""

import io
import re
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..cloud import Cloud, check_count, check_header, cloud_of

E57_COLOURS = "colorRed", "colorGreen", "colorBlue"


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
        check_count(sum(counts))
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

    with laspy.open(path) as file:
        count, done = file.header.point_count, 0
        check_count(count)
        points = np.empty((count, 3))
        colours = np.empty((count, 3), np.uint16) if "red" in file.header.point_format.dimension_names else None
        for chunk in file.chunk_iterator(1_000_000):
            part = slice(done, done := done + len(chunk))
            points[part] = np.column_stack([chunk.x, chunk.y, chunk.z])
            if colours is not None:
                colours[part] = np.column_stack([chunk.red, chunk.green, chunk.blue])
    if done < count:
        raise InputError("it is cut short")
    return cloud_of(points, colours)


def read_pcd(path: Path) -> Cloud:
    from pypcd4 import PointCloud

    with path.open("rb") as file:
        header = file.read(1 << 16)
    check_header(header, rb"POINTS")
    if b"DATA ascii" in header:  # pypcd4 takes a blank at the end of a line for a column
        pcd = PointCloud.from_fileobj(
            io.BytesIO(re.sub(r"[ \t]+$", "", path.read_text("utf-8-sig"), flags=re.M).encode())
        )
    else:
        pcd = PointCloud.from_path(path)
    rows = np.atleast_1d(pcd.pc_data)
    if len(rows) < pcd.metadata.points:
        raise InputError("it is cut short")
    packed = next((rows[name] for name in ("rgb", "rgba") if name in pcd.fields), None)
    colours = None if packed is None else packed.copy().view(np.uint8).reshape(-1, 4)[:, 2::-1]
    return cloud_of(np.column_stack([rows[axis] for axis in "xyz"]), colours)
