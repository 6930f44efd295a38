"""How alike rooms are, from their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .naming import broad_type
from .room import OTHER, Room

SHARES = (0.64, 0.23, 0.13)  # of the type, the shape with its openings, and the contents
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
        rows = np.flatnonzero(allowed)
        found = self.similarity(vector)[rows].round(5)  # so that twins tie, and keep their order
        best = np.flatnonzero(found >= np.partition(found, -count)[-count]) if count < len(rows) else range(len(rows))
        order = np.array(best, int)[np.argsort(-found[best], kind="stable")[:count]]
        return list(zip(rows[order].tolist(), found[order].tolist(), strict=True))
