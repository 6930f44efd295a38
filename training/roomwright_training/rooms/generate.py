"""Training rooms, furnished by the designer and written shard by shard, so that a stopped run resumes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Room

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


def generate(folder: Path, shards: range, size: int, real_rooms: Path | None) -> int:
    """On all cores. Each shard's number is its seed. Returns how many were not there yet."""
    folder.mkdir(parents=True, exist_ok=True)
    due = [path for shard in shards if not (path := folder / f"{shard:05}.jsonl").exists()]
    pool = Parallel(-1 if len(due) > 1 else 1, return_as="generator_unordered")
    jobs = pool(delayed(_write)(path, size, real_rooms) for path in due)
    list(tqdm(jobs, total=len(due), unit="shard", disable=None))
    return len(due)


def _write(path: Path, size: int, real_rooms: Path | None) -> None:
    rng, outlines = np.random.default_rng(int(path.stem)), real_outlines(real_rooms) if real_rooms else []
    write_records([room_record(designed_room(rng, outlines)) for _ in range(size)], path)
