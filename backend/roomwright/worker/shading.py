"""How to draw a cloud so that its shapes can be made out: the size of its points, and colours if it has none."""

from collections.abc import Sequence

import numpy as np

from ..scan.cells import keys_of
from ..scan.levelling.patches import planes_at
from ..scan.scene import Level

CELL = 0.05  # the points of a cell share one normal
LIGHT = np.array([0.25, 0.55, 0.8])
HEIGHTS = (0.0, 0.12, 0.6, 1.2, 2.4)  # above the floor
TINTS = ((150, 150, 155), (205, 185, 150), (245, 225, 190), (235, 235, 230), (215, 228, 245))


def spacing_of(points: np.ndarray) -> float:
    """About how far they are apart, in metres, on the surfaces that they cover."""
    return 2 * CELL * (len(np.unique(keys_of(points, 2 * CELL))) / len(points)) ** 0.5


def shaded(points: np.ndarray, levels: Sequence[Level], base: float) -> np.ndarray:
    """(N, 3) uint8: lit by their normals and tinted by their height. Their Z is measured from `base`."""
    _, first, cell = np.unique(keys_of(points, CELL), return_index=True, return_inverse=True)
    centres = points[first]
    light = 0.4 + 0.6 * np.abs(planes_at(centres, centres)[0] @ LIGHT)
    floors = np.array([level.floor for level in levels]) - base
    above = centres[:, 2] - floors[(np.searchsorted(floors, centres[:, 2] + 0.15) - 1).clip(0)]
    tints = np.column_stack([np.interp(above, HEIGHTS, channel) for channel in np.transpose(TINTS)])
    return (tints * light.clip(0, 1)[:, None]).astype(np.uint8)[cell]
