"""Many areas in plan, of which one question concerns only a few."""

from collections.abc import Iterable
from typing import Generic, TypeVar

import shapely

Thing = TypeVar("Thing")


class Areas(Generic[Thing]):
    def __init__(self, things: Iterable[Thing], areas: Iterable[shapely.Geometry]) -> None:
        self._things, self._tree = list(things), shapely.STRtree(list(areas))

    def near(self, place: shapely.Geometry, reach: float = 0.0) -> list[Thing]:
        """In the order in which they were given."""
        return [self._things[index] for index in sorted(self._tree.query(place, "dwithin", reach))]
