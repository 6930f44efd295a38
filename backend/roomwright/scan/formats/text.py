"""XYZ and PTS: a point a line."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..cloud import Cloud, check_count, cloud_of

NUMBER = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)\s*", re.IGNORECASE)
# PTS opens each station with its number of points. Rows of separators alone come from spreadsheets.
NO_ROW = re.compile(r"\n[ \t]*(\d*)[ \t,;]*(?=\n)")
BLOCK = 1 << 23  # characters


@dataclass(frozen=True)
class Dialect:
    delimiter: str | None  # None for any blanks

    def plain(self, text: str) -> str:
        """Commas are decimal wherever something else parts the columns."""
        return text.replace('"', "") if self.delimiter == "," else text.replace('"', "").replace(",", ".")

    def fields(self, line: str) -> list[str]:
        return self.plain(line).partition("#")[0].split(self.delimiter)

    def numeric(self, line: str) -> list[int]:
        return [n for n, field in enumerate(self.fields(line)) if NUMBER.fullmatch(field)]


DIALECTS = [Dialect(delimiter) for delimiter in (";", "|", "\t", None, ",")]


def read_text(path: Path) -> Cloud:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(BLOCK) + file.readline()
        lines = text.split("\n", 300)[:300]
        dialect, first = _beginning(lines)
        names = next((line for line in reversed(lines[:first]) if len(re.findall(r"[^\W\d]+", line)) >= 3), "")
        declared = sum(int(line) for line in lines[:first] if line.strip().isdecimal())
        text, blocks = text.split("\n", first)[-1], []
        columns: list[int] = []
        while text:
            rows_and_counts = NO_ROW.split(f"\n{dialect.plain(text)}\n")
            declared += sum(int(count) for count in rows_and_counts[1::2] if count)
            if rows := "".join(rows_and_counts[::2]).split("\n")[1:-1]:
                columns = columns or _columns(dialect.fields(names.lstrip("#/ ")), rows[:300], dialect)
                numbers = _numbers(rows, columns, dialect)
                blocks.append((numbers[:, :3].copy(), numbers[:, 3:].astype(np.float32)))
            count = sum(len(points) for points, _ in blocks)
            check_count(max(declared, count))
            text = file.read(BLOCK) + file.readline()
    if count < declared and path.suffix.lower() == ".pts":
        raise InputError(f"it is cut short: it announces {declared:,} points and holds {count:,}")
    points, colours = map(np.concatenate, zip(*blocks, strict=True))
    blocks.clear()
    return cloud_of(points, colours if colours.size else None)


def _beginning(lines: list[str]) -> tuple[Dialect, int]:
    """The dialect that finds most numbers, and the first line that is a point."""
    counts = np.array([[len(dialect.numeric(line)) for line in lines] for dialect in DIALECTS])
    counts[counts < 3] = 0
    best = int(np.argmax(np.sum(counts, axis=1)))
    if not counts[best].any():
        raise InputError("it holds no points: no line of UTF-8 text has three numbers")
    return DIALECTS[best], int(np.flatnonzero(counts[best])[0])


def _numbers(rows: list[str], columns: list[int], dialect: Dialect) -> np.ndarray:
    try:
        return np.loadtxt(rows, delimiter=dialect.delimiter, usecols=columns, ndmin=2)
    except ValueError as error:
        broken = next(row for row in rows if not row.startswith("#") and not set(columns) <= set(dialect.numeric(row)))
        raise InputError(f"it is cut short or damaged: the line '{broken[:60].strip()}' lacks a number") from error


def _columns(names: list[str], rows: list[str], dialect: Dialect) -> list[int]:
    """Those of X, Y and Z, then of any colour: by the header, or else the first numbers and the likeliest after."""
    names = [re.sub(r"[(\[].*|[^a-z]", "", name.lower()) for name in names if not re.fullmatch(r"[(\[].*", name)]

    def named(*choices: str) -> list[int]:
        return next(([names.index(n) for n in c.split()] for c in choices if set(c.split()) <= set(names)), [])

    numeric = dialect.numeric(rows[0])
    position = named("x y z", "easting northing elevation", "easting northing height")
    if colour := named("r g b", "red green blue"):
        return (position or numeric[:3]) + colour
    numbers = _numbers([row for row in rows if dialect.numeric(row) == numeric], numeric, dialect)
    numbered = int(len(numeric) > 3 and len(numbers) > 3 and (np.diff(numbers[:, 0]) == 1).all())
    position, spreads = position or numeric[numbered : numbered + 3], {}
    for start in range(len(numeric) - 2):
        three = numbers[:, start : start + 3]
        if numeric[start] > max(position) and three.min() >= 0 and 1 < three.max() <= 65535 and not (three % 1).any():
            spreads[start] = np.ptp(three, axis=1).mean()  # channels go together; an intensity beside them does not
    start = min(spreads, key=lambda start: spreads[start], default=len(numeric))
    return position + numeric[start : start + 3]
