"""Finding past projects' files, and reading several at a time."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from ..documents import SUFFIXES, is_lines, open_document
from ..errors import InputError
from ..files import AnyPath
from ..rooms.jsonl import room_from
from ..rooms.room import Room

MOST_READERS = 4  # a large model takes gigabytes


@contextmanager
def reader_pool() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_READERS))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def read_project(path: Path) -> list[Room]:
    """Each model is read by a process of its own, since a damaged one can crash the geometry kernel."""
    if is_lines(path):
        rooms = open_document(path).rooms
    else:
        command = [sys.executable, "-P", "-X", "utf8", "-m", "roomwright", "rooms", "--json", "--", str(path)]
        reader = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if reader.returncode:
            _, explained, cause = reader.stderr.strip().rpartition("roomwright: ")
            raise InputError(cause if explained else f"{path} is damaged: reading it failed with {reader.returncode}")
        lines = (line for line in reader.stdout.split("\n") if line.startswith("{"))
        rooms = [room_from(json.loads(line), number) for number, line in enumerate(lines, 1)]
    if not (usable := [room for room in rooms if not room.unfit]):
        raise InputError(f"{path} has no usable rooms")
    return usable


def place_of(path: AnyPath) -> str:
    return str(Path(path).resolve())


def project_files(paths: Sequence[AnyPath]) -> list[Path]:
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        inside = (p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file() and p.name[0] != ".")
        found |= {place_of(file): file for file in (sorted(inside) if path.is_dir() else [path])}
    if not found:
        raise InputError(f"there is no {', '.join(SUFFIXES)} file in {', '.join(map(str, paths))}")
    return list(found.values())
