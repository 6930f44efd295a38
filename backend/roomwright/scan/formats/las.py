"""LAS and LAZ."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, cloud_of

CHUNK = 1 << 25  # bytes that are unpacked at a time
RECORDS = struct.Struct("<96xII")  # in the header: where the points begin, and how many records lie before them
SHORTEST_RECORD = 54


def read_las(path: Path) -> Cloud:
    import laspy

    with path.open("rb") as raw:
        start, records = RECORDS.unpack(raw.read(RECORDS.size))
    if not records * SHORTEST_RECORD < start <= path.stat().st_size:  # laspy would read on until memory is full
        raise InputError("it is cut short or damaged: its header announces more than it holds")
    with laspy.open(path, read_evlrs=False) as file:
        count, size, done = file.header.point_count, file.header.point_format.size, 0
        limits.check_points(count, size)
        if file.header.are_points_compressed:
            _check_chunks(path, file.header)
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


def _check_chunks(path: Path, header: Any) -> None:
    """lazrs ends the whole process when a LAZ file's table of chunks asks for more memory than there is."""
    import lazrs

    size = path.stat().st_size
    with path.open("rb") as file:

        def number(place: int, code: str) -> int:
            file.seek(place)
            return struct.unpack(code, file.read(struct.calcsize(code)))[0]

        table = number(header.offset_to_point_data, "<q")
        table = number(size - 8, "<q") if table == -1 else table  # as a writer that cannot seek leaves it
        if not 0 < table < size or number(table + 4, "<I") > size // header.point_format.size:
            raise InputError("it is cut short or damaged: its table of chunks is lost")
        file.seek(header.offset_to_point_data)
        chunks = lazrs.read_chunk_table(file, lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data))
    if any(points > limits.POINTS or packed > size for points, packed in chunks):
        raise InputError("it is damaged: its table of chunks announces more than it holds")
