"""XYZ and PTS: a point a line."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, cloud_of

NUMBER = re.compile(r"\s*[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)\s*", re.IGNORECASE)
# PTS opens each station with its number of points. Rows of separators alone come from spreadsheets.
NO_ROW = re.compile(r'\s*(\d*)[\s,;|"]*(#.*)?')
BLOCK, LONGEST_LINE = 1 << 20, 10_000  # characters
SAMPLE = 300  # lines that show how the rest are written


@dataclass(frozen=True)
class Dialect:
    delimiter: str | None  # None for any blanks

    def plain(self, text: str) -> str:
        """Commas are decimal wherever something else parts the columns."""
        return text if self.delimiter == "," else text.replace(",", ".")

    def fields(self, line: str) -> list[str]:
        line = self.plain(line).partition("#")[0]
        return next(csv.reader([line], delimiter=self.delimiter)) if self.delimiter else line.replace('"', "").split()

    def numeric(self, line: str) -> list[int]:
        return [n for n, field in enumerate(self.fields(line)) if NUMBER.fullmatch(field)]

    def numbers(self, rows: list[str], columns: list[int]) -> np.ndarray:
        return np.loadtxt(rows, delimiter=self.delimiter, quotechar='"', usecols=columns, ndmin=2)


DIALECTS = [Dialect(delimiter) for delimiter in (";", "|", "\t", None, ",")]


def read_text(path: Path) -> Cloud:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        blocks = _blocks(file)
        lines = next(blocks, "").split("\n")
        dialect, first = _beginning(lines[:SAMPLE])
        columns = _columns(lines[:first], lines[first : first + SAMPLE], dialect)
        # Lines vary in length, so only a file that is clearly too long is refused unread.
        if (guess := len(lines) * path.stat().st_size // BLOCK) > 1.25 * limits.POINTS:
            limits.check(float(f"{guess:.2g}"), limits.POINTS, "points or so")
        announced, count, parts = _announced(lines[:first]), 0, []
        for block in chain(["\n".join(lines[first:])], blocks):
            numbers, more = _parsed(dialect.plain(block).split("\n"), columns, dialect)
            parts.append((numbers[:, :3].copy(), numbers[:, 3:].astype(np.float32)))
            announced, count = announced + more, count + len(numbers)
            limits.check_points(max(count, announced * (path.suffix.lower() == ".pts")))
    if count < announced and path.suffix.lower() == ".pts":
        raise InputError(f"it is cut short: it announces {announced:,} points and holds {count:,}")
    points, colours = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    return cloud_of(points, colours if colours.size else None)


def _blocks(file: TextIO) -> Iterator[str]:
    """Of whole lines."""
    while block := file.read(BLOCK):
        if len(rest := file.readline(LONGEST_LINE)) == LONGEST_LINE:
            raise InputError(f"it holds no points: a line has over {LONGEST_LINE:,} characters")
        yield block + rest


def _beginning(lines: list[str]) -> tuple[Dialect, int]:
    """The dialect that finds most numbers, and the first line that is a point."""
    counts = np.array([[len(dialect.numeric(line[:LONGEST_LINE])) for line in lines] for dialect in DIALECTS])
    counts[counts < 3] = 0
    best = int(np.argmax(np.sum(counts, axis=1)))
    if not counts[best].any():
        raise InputError("it holds no points: no line of UTF-8 text has three plain numbers")
    return DIALECTS[best], int(np.flatnonzero(counts[best])[0])


def _announced(lines: list[str]) -> int:
    return sum(int(found[1] or 0) for found in map(NO_ROW.fullmatch, lines) if found)


def _parsed(lines: list[str], columns: list[int], dialect: Dialect) -> tuple[np.ndarray, int]:
    """The numbers, and how many more points the lines announce."""
    with suppress(ValueError):  # nearly every block is all points
        if not NO_ROW.fullmatch(lines[0]):
            return dialect.numbers(lines, columns), 0
    rows = [line for line in lines if not NO_ROW.fullmatch(line)]
    try:
        return dialect.numbers(rows, columns) if rows else np.empty((0, len(columns))), _announced(lines)
    except ValueError as error:
        broken = next((row for row in rows if not set(columns) <= set(dialect.numeric(row))), rows[0])
        raise InputError(f"it is cut short or damaged: the line {broken[:60].strip()!r} lacks a number") from error


def _columns(header: list[str], lines: list[str], dialect: Dialect) -> list[int]:
    """Those of X, Y and Z, then of any colour: by the header, or else the first numbers and the likeliest after."""
    position = _named(header, dialect, "x y z", "easting northing elevation", "easting northing height")
    numeric = dialect.numeric(lines[0])
    if colour := _named(header, dialect, "r g b", "red green blue"):
        return (position or numeric[:3]) + colour
    numbers = dialect.numbers([dialect.plain(line) for line in lines if dialect.numeric(line) == numeric], numeric)
    numbered = int(len(numeric) > 3 and len(numbers) > 3 and (np.diff(numbers[:, 0]) == 1).all())
    position, spreads = position or numeric[numbered : numbered + 3], {}
    for start in range(len(numeric) - 2):
        three = numbers[:, start : start + 3]
        if numeric[start] > max(position) and three.min() >= 0 and 1 < three.max() <= 65535 and not (three % 1).any():
            spreads[start] = np.ptp(three, axis=1).mean()  # channels go together; an intensity beside them does not
    start = min(spreads, key=lambda start: spreads[start], default=len(numeric))
    return position + numeric[start : start + 3]


def _named(header: list[str], dialect: Dialect, *choices: str) -> list[int]:
    """The columns of the first choice of names that a line of the header has. Units in brackets do not count."""
    for line in reversed(header):
        fields = (field for field in dialect.fields(line.lstrip("#/ ")) if not field.startswith(("(", "[")))
        names = [re.sub(r"[(\[].*|[^a-z]", "", field.lower()) for field in fields]
        if found := next((choice.split() for choice in choices if set(choice.split()) <= set(names)), None):
            return [names.index(name) for name in found]
    return []
