"""Generated rooms of a firm's kinds, so that the network still knows where pieces go that the firm never drew."""

import time

import numpy as np

from roomwright.rooms.catalogue import kind_of
from roomwright.sbm.vocabulary import Vocabulary

from ..rooms.generate import designed_room
from ..rooms.outlines import KINDS
from ..sbm.corpus import IGNORE, Example
from ..sbm.examples import CATEGORY, designed_examples
from .lessons import Lesson

ROOMS = 80  # of each kind


def rehearsal(
    lessons: dict[str, list[Lesson]], vocabulary: Vocabulary, rng: np.random.Generator, deadline: float
) -> list[Example]:
    taught = {
        room_type: {kind_of(e.category) for lesson in some for e in lesson.anchors}
        for name, some in lessons.items()
        for room_type in sorted({name, *(str(lesson.room.room_type) for lesson in some)} & KINDS.keys())
    }
    found = []
    for room_type in list(taught) * ROOMS:
        if time.monotonic() > deadline:
            break
        for made in designed_examples(designed_room(rng, [], room_type), vocabulary, rng):
            _leave_to_the_firm(made.targets, taught[room_type], vocabulary)
            if (made.targets != IGNORE).any():
                found.append(made)
    return found


def _leave_to_the_firm(targets: np.ndarray, families: set[str], vocabulary: Vocabulary) -> None:
    """Which pieces to choose, and where the first of each of those families goes."""
    category = targets[:, CATEGORY]
    kinds = [kind_of(vocabulary.categories[int(c) - 1]) if c > 0 else None for c in category]
    targets[[kinds.index(kind) for kind in families if kind in kinds]] = IGNORE
    targets[category <= 0] = IGNORE
    category[:] = -np.abs(category)  # given, and not to be learned
