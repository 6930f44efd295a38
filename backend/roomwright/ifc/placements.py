"""Where products stand in the world."""

import numpy as np
from ifcopenshell import entity_instance
from ifcopenshell.util.placement import get_axis2placement

from .damage import UNREADABLE


class Placements:
    """Remembers each parent's matrix, so it must not outlive an edit."""

    def __init__(self, metres_per_unit: float) -> None:
        self._scale, self._frames = metres_per_unit, dict[int, np.ndarray]()

    def of(self, product: entity_instance) -> np.ndarray | None:
        """A product's world matrix in metres, if it has a usable one."""
        try:
            matrix = self._frame(product.ObjectPlacement)
        except UNREADABLE:  # absent, on a grid, incomplete, or relative to itself
            return None
        return matrix if np.isfinite(matrix).all() else None

    def _frame(self, placement: entity_instance) -> np.ndarray:
        if (key := placement.id()) not in self._frames:
            matrix = np.array(get_axis2placement(placement.RelativePlacement), float)
            matrix[:3, 3] *= self._scale
            self._frames[key] = self._frame(parent) @ matrix if (parent := placement.PlacementRelTo) else matrix
        return self._frames[key]
