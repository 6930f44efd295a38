"""The starter library: generated rooms, furnished by the model."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from roomwright import api
from roomwright.files import check_outputs, replacing
from roomwright.library.store import Source, open_library
from roomwright.networks import networks
from roomwright.rooms.room import Room

from .outlines import random_room, random_type

SEED = 2**41  # no shard has this number


def write_starter(path: Path, count: int, weights: Path | None = None) -> None:
    """Only rooms whose essentials all fit are worth showing."""
    check_outputs([path], [weights])
    rng, rooms, embedder = np.random.default_rng(SEED), list[Room](), networks(weights).embedder
    while len(rooms) < count:
        room_type, number = random_type(rng), str(len(rooms) + 1)
        room = replace(random_room(rng, room_type), id=number, number=number, name=room_type.capitalize())
        outcome = api.furnish_room(room, weights=weights)
        if room.doors and not outcome.skipped and not outcome.missing:
            rooms.append(outcome.room)
    with TemporaryDirectory() as folder:
        with open_library(made := Path(folder, "starter.sqlite"), create=True) as library:
            source = Source("", "Starter library", generated=True)
            library.put(source, rooms, embedder.vectors(rooms), embedder.identity)
        with replacing(path) as scratch:
            scratch.write_bytes(made.read_bytes())
