"""How alike rooms are, from their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .naming import broad_type
from .room import OTHER, Room

SHARES = (0.64, 0.23, 0.13)  # of the type, the shape with its openings, and the contents
# Types of one kin share half of the type's part, so a WC is nearer to a bathroom than to an office.
KINS = (
    ("bathroom", "washroom", "toilet", "public toilet"),
    ("living room", "living dining", "open-plan living", "studio", "dining room", "waiting room"),
    ("kitchen", "break room"),
    ("office", "study", "meeting room", "classroom"),
    ("storage", "dressing room", "laundry"),
    ("corridor", "entrance hall", "stairs"),
)
PART = 48  # width of the shape's part of a vector, and of the contents', which comes last


@dataclass(frozen=True)
class Filter:
    """Which rooms a search may find."""

    types: Sequence[str] = ()  # any, if empty; "bedroom" takes in main and single ones
    least_area: float = 0.0
    most_area: float = float("inf")
    furnished: bool | None = None


def is_furnished(room: Room) -> bool:
    """A radiator or a nameless box alone is no layout."""
    return any(e.category != OTHER for e in room.entities)


class Shelf(NamedTuple):
    """Rooms that can be searched, one row each."""

    vectors: np.ndarray
    type_names: list[str]
    types: np.ndarray  # indices into `type_names`
    areas: np.ndarray
    furnished: np.ndarray
    has_contents: np.ndarray

    @staticmethod
    def of(vectors: np.ndarray, types: Sequence[str], areas: Sequence[float], furnished: Sequence[bool]) -> "Shelf":
        names, numbers = np.unique(np.array(types, str), return_inverse=True)
        filled = np.asarray(vectors[:, -PART:].any(1))
        return Shelf(vectors, names.tolist(), numbers, np.array(areas), np.array(furnished, bool), filled)

    def similarity(self, vector: np.ndarray) -> np.ndarray:
        """From 0 to 1. Where either room is empty contents don't count, so a furnished room's empty twin scores 1."""
        found = self.vectors @ vector
        found[self.has_contents != vector[-PART:].any()] /= (1 - SHARES[2]) ** 0.5
        return found.clip(0, 1)

    def nearest(self, vector: np.ndarray, only: Filter, count: int, barred: np.ndarray) -> list[tuple[int, float]]:
        """Rows with their similarity, the most similar first."""
        allowed = ~barred & (self.areas >= only.least_area) & (self.areas <= only.most_area)
        if only.types:
            allowed &= np.array([bool({t, broad_type(t)} & set(only.types)) for t in self.type_names], bool)[self.types]
        if only.furnished is not None:
            allowed &= self.furnished == only.furnished
        found = np.where(allowed, self.similarity(vector), -1)
        least = np.partition(found, -count)[-count] if count < len(found) else 0
        rows = np.flatnonzero(found >= max(least, 0))
        rounded = found[rows].round(5)  # so that twins tie, and keep their order
        order = np.argsort(-rounded, kind="stable")[:count]
        return list(zip(rows[order].tolist(), rounded[order].tolist(), strict=True))
