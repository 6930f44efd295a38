"""From rooms to vectors, with the backbone in encoder-only mode."""

import math
from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property

import numpy as np
import torch
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from ..rooms.frame import mirrored, own_frame
from ..rooms.likeness import KINS, PART
from ..rooms.naming import FURNISHED_TYPES
from ..rooms.room import Room
from .devices import best_device, sent
from .model import SBM, one_thread
from .summary import Traits
from .tokens import Tokenizer

BATCH = 128
MANY = 1000  # fewer rooms are embedded before a GPU has woken up


class Embedder:
    def __init__(self, model: SBM, identity: str) -> None:
        self.model, self.identity = model, identity  # vectors are comparable only under one identity
        types = model.vocabulary.types
        kins = [next((kin for kin in KINS if name in kin), (name,)) for name in types]
        distinct = list(dict.fromkeys(kins))
        # From the odds of each type to half of them, and half of each kin's.
        self._spread = (
            torch.cat([torch.eye(len(types)), F.one_hot(torch.tensor(list(map(distinct.index, kins))))], 1) / 2
        )
        self.width = self._spread.shape[1] + 2 * PART

    @cached_property
    def _accelerated(self) -> SBM:
        return deepcopy(self.model).to(best_device())

    def vectors(self, rooms: Sequence[Room]) -> np.ndarray:
        """A unit row for each room, or zeros for one that is unfit. Moving, turning or mirroring changes nothing."""
        found, usable = np.zeros((len(rooms), self.width), np.float32), [i for i, r in enumerate(rooms) if not r.unfit]
        model = self._accelerated if len(usable) >= MANY else self.model
        with one_thread():
            for first in range(0, len(usable), BATCH):
                rows = usable[first : first + BATCH]
                found[rows] = self._batch(model, [rooms[i] for i in rows])
        return found

    def _batch(self, model: SBM, rooms: list[Room]) -> np.ndarray:
        """Each room is seen together with its mirror image."""
        vocabulary = self.model.vocabulary
        views = [view for room in rooms for view in (room, mirrored(room))]
        tokens = [Tokenizer(own_frame(view).room(view), vocabulary).envelope(None) for view in views]
        labels = pad_sequence([torch.from_numpy(t.labels) for t in tokens], batch_first=True)
        values = pad_sequence([torch.from_numpy(t.values) for t in tokens], batch_first=True, padding_value=math.nan)
        types = torch.tensor([vocabulary.type(_known_type(view)) for view in views])
        labels, values, given = sent(model, labels, values, types)
        traits = model.summary(model.encode(labels, values, given), labels[..., 0])
        room_type, shape, contents, measures = (part.cpu().unflatten(0, (-1, 2)).mean(1) for part in traits)
        # The network can be talked out of a stated type by an unusual shape, but the architect knows better.
        stated = F.one_hot(types[::2], len(vocabulary.types) + 1)
        room_type = torch.where(stated[:, :1] > 0, room_type, stated[:, 1:].log())
        room_type = (room_type.softmax(1) @ self._spread).log()
        return Traits(room_type, F.normalize(shape), F.normalize(contents), measures).vectors().numpy()


def _known_type(room: Room) -> str | None:
    """The network judges a room's use better than a guess does, but has not learned corridors and stairs by sight."""
    return None if room.type_source == "guess" and room.room_type in FURNISHED_TYPES else room.room_type
