"""XYZ and PTS: a point a line."""

import re
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..cloud import Cloud, check_count, cloud_of

NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)"
ROW = re.compile(rf"(?:^|\s){NUMBER}\s+{NUMBER}\s+{NUMBER}(?:\s|$)", re.IGNORECASE)
COUNT = re.compile(r"\n *(\d+) *(?=\n)")  # PTS opens each station with its number of points
BLOCK = 1 << 23


def read_text(path: Path) -> Cloud:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(BLOCK) + file.readline()
        lines = text[: 1 << 16].splitlines()
        table = _separators(lines[:-1] or lines)
        lines = [line.translate(table).split() for line in lines]
        first, numeric = _first_row(lines)
        names = next((line for line in reversed(lines[:first]) if len(line) >= 3), [])
        declared = sum(int(line[0]) for line in lines[:first] if len(line) == 1 and line[0].isdecimal())
        text, blocks = text.split("\n", first)[-1], []
        while text:
            counts_and_rows = COUNT.split(f"\n{text.translate(table)}")
            declared += sum(map(int, counts_and_rows[1::2]))
            if (rows := "".join(counts_and_rows[::2])).strip():
                blocks.append(_numbers(rows, numeric))
            check_count(max(declared, sum(map(len, blocks))))
            text = file.read(BLOCK) + file.readline()
    if (count := sum(map(len, blocks))) < declared and path.suffix.lower() == ".pts":
        raise InputError(f"it is cut short: it announces {declared:,} points and holds {count:,}")
    position, colour = _columns([names[n] for n in numeric if n < len(names)], blocks[0])
    colours = np.concatenate([block[:, colour].astype(np.float32) for block in blocks]) if colour else None
    return cloud_of(np.concatenate([block[:, position] for block in blocks]), colours)


def _separators(lines: list[str]) -> dict[int, int]:
    """A table that leaves numbers with blanks between. Commas are decimal where something else parts the columns."""
    last = next((line for line in reversed(lines) if len(re.findall(r"\d+", line)) >= 3), "").replace('"', "")
    fields = re.split(r"[;|\s]+", last.strip())
    decimal = len(fields) >= 3 and not any(field.startswith(",") or field.endswith(",") for field in fields)
    return str.maketrans(',;|"\t', f"{'.' if decimal else ' '}    ")


def _first_row(lines: list[list[str]]) -> tuple[int, list[int]]:
    """Where the points begin, and which of their columns are numbers."""
    for index, line in enumerate(lines):
        if ROW.search(" ".join(line)) and not line[0].startswith(("#", "//")):
            return index, [n for n, field in enumerate(line) if re.fullmatch(NUMBER, field, re.IGNORECASE)]
    raise InputError("it holds no points: no line of UTF-8 text has three numbers")


def _numbers(rows: str, columns: list[int]) -> np.ndarray:
    try:
        return np.loadtxt(rows.split("\n"), usecols=columns, ndmin=2)
    except ValueError as error:
        for line in rows.split("\n"):
            fields = line.partition("#")[0].split()
            if fields and not all(n < len(fields) and re.fullmatch(NUMBER, fields[n], re.IGNORECASE) for n in columns):
                raise InputError(f"the line '{line[:60].strip()}' lacks some of the {len(columns)} numbers") from error
        raise


def _columns(names: list[str], rows: np.ndarray) -> tuple[list[int], list[int]]:
    """Those of position and of colour: by the header, or else the first three and the likeliest three after them."""
    names = [re.sub(r"[(\[].*|[^a-z]", "", name.lower()) for name in names]

    def named(*choices: str) -> list[int]:
        return next(([names.index(n) for n in c.split()] for c in choices if set(c.split()) <= set(names)), [])

    position = named("x y z", "easting northing elevation", "easting northing height") or [0, 1, 2]
    if colour := named("r g b", "red green blue"):
        return position, colour
    rows, spreads = rows[:5000], {}
    for start in range(max(position) + 1, rows.shape[1] - 2):
        three = rows[:, start : start + 3]
        if three.min() >= 0 and 1 < three.max() <= 65535 and not (three % 1).any():
            spreads[start] = np.ptp(three, axis=1).mean()  # channels go together; an intensity beside them does not
    start = min(spreads, key=lambda start: spreads[start], default=0)
    return position, [start, start + 1, start + 2] if spreads else []
