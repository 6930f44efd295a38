"""The paper's baseline for retrieval: a room written as text, and embedded by a general text encoder."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from roomwright.rooms.frame import own_frame
from roomwright.rooms.room import Room


def described(room: Room) -> str:
    """
    >>> described(Room("", ((0, 0), (4, 0), (4, 3), (0, 3)), room_type="office"))
    'Office of 12.0 square metres, 4.0 by 3.0 m, with 4 walls, 0 doors and 0 windows. Furniture: none.'
    """
    width, depth = np.ptp(own_frame(room).ring(room.polygon), axis=0)
    counts = Counter(e.category for e in room.entities).most_common()
    return (
        f"{(room.room_type or 'room').capitalize()} of {room.area:.1f} square metres, {width:.1f} by {depth:.1f} m, "
        f"with {len(room.polygon)} walls, {len(room.doors)} doors and {len(room.windows)} windows. "
        f"Furniture: {', '.join(f'{count} {name}' for name, count in counts) or 'none'}."
    )


class TextEncoder:
    """Needs the `benchmark` extra."""

    def __init__(self, name: str) -> None:
        from sentence_transformers import SentenceTransformer

        self.model = SentenceTransformer(name, device="cpu")

    def __call__(self, rooms: Sequence[Room]) -> np.ndarray:
        texts = [f"query: {described(room)}" for room in rooms]  # the prefix that E5 asks for in symmetric tasks
        return self.model.encode(texts, normalize_embeddings=True)
