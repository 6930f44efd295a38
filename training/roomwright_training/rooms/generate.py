"""Training rooms, furnished by the designer and written shard by shard, so that a stopped run resumes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Room

from ..jobs import write_lacking
from .designer import design
from .outlines import random_room, random_type
from .real_rooms import real_outlines

REAL_SHARE = 0.12


def designed_room(rng: np.random.Generator, outlines: list[Room], room_type: str | None = None) -> Room:
    """A room whose entities are what the model would place, in order: runs and groups stand for their parts."""
    while True:
        real = outlines and rng.random() < REAL_SHARE
        room = outlines[rng.integers(len(outlines))] if real else random_room(rng, room_type or random_type(rng))
        programme = programme_for(room.room_type, room.area)
        if programme and (anchors := design(room, programme, rng).floor.anchors):
            return replace(room, entities=anchors)


def generate(folder: Path, shards: range, size: int, real_rooms: Path | None, jobs: int | None = None) -> int:
    """Each shard's number is its seed. Returns how many were not there yet."""
    folder.mkdir(parents=True, exist_ok=True)
    return write_lacking({folder / f"{shard:05}.jsonl": partial(_write, size, real_rooms) for shard in shards}, jobs)


def _write(size: int, real_rooms: Path | None, path: Path) -> None:
    rng, outlines = np.random.default_rng(int(path.stem)), real_outlines(real_rooms) if real_rooms else []
    write_records([room_record(designed_room(rng, outlines)) for _ in range(size)], path)
