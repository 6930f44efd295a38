"""Rooms for the encoder, two views of each, in batches that hold near neighbours."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roomwright.rooms.frame import mirrored, own_frame
from roomwright.rooms.naming import EMPTY_TYPES
from roomwright.rooms.room import Room
from roomwright.sbm.tokens import Tokenizer
from roomwright.sbm.vocabulary import Vocabulary

from .corpus import Batch, Corpus, Example

TYPE, MAY_HIDE, LOG_AREA = range(3)  # columns of `Example.targets`, the same for each token
NEIGHBOURS = 8


def views(room: Room, vocabulary: Vocabulary, rng: np.random.Generator) -> Iterator[Example]:
    """The room, then its mirror image with all, some or none of its pieces."""
    if unfurnished := rng.random() < 0.04:  # no rooms of these types are designed, yet they must be told apart
        room = replace(room, room_type=str(rng.choice([t for t in EMPTY_TYPES if vocabulary.type(t)])), entities=())
    kept = rng.random(len(room.entities)) < rng.choice([0, 0.6, 1], p=(0.35, 0.4, 0.25))
    thinned = replace(room, entities=tuple(e for e, keep in zip(room.entities, kept, strict=True) if keep))
    for view in (room, mirrored(thinned)):
        tokens = Tokenizer(own_frame(view).room(view), vocabulary).envelope(None)
        targets = np.array([vocabulary.type(room.room_type), not unfurnished, math.log(room.area)], np.float32)
        yield Example(*tokens, np.zeros(len(tokens.labels), np.int16), np.tile(targets, (len(tokens.labels), 1)))


def neighbourly_batches(corpus: Corpus, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Endless. Random rooms are too easy to tell apart, so each batch is a few runs of one type and like area."""
    about = corpus.columns.targets[corpus.starts[::2]]
    while True:
        order = np.lexsort((about[:, LOG_AREA] + rng.normal(0, 0.12, len(about)), about[:, TYPE]))
        for firsts in rng.integers(len(order), size=(100, max(1, size // (2 * NEIGHBOURS)), 1)):
            rooms = order.take(firsts + np.arange(NEIGHBOURS), mode="wrap")
            yield corpus.padded((2 * rooms.reshape(-1, 1) + (0, 1)).ravel())
