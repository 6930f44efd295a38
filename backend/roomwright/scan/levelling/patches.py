"""A cloud as some thousands of small patches of surface.

Nothing here looks at the file's axes or unit, so a cloud gives the same patches however it was turned or scaled.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from ..cells import one_a_cell
from ..cloud import SEED, middle_of, parts, some

NEIGHBOURS = 14
FEWEST, PLENTY = 200_000, 2_000_000  # points that patches are made from; a large building takes more


@dataclass(frozen=True, eq=False)
class Patches:
    points: np.ndarray  # (P, 3)
    normals: np.ndarray  # (P, 3), of either sign
    flatness: np.ndarray  # (P,), from 0 to 1
    areas: np.ndarray  # (P,), of the surface that each stands for
    spacing: float  # of the points that they were made from

    def turned(self, axes: np.ndarray, scale: float = 1.0) -> "Patches":
        """With the rows of `axes` as X, Y and Z."""
        points, normals = self.points @ axes.T * scale, self.normals @ axes.T
        return Patches(points, normals, self.flatness, self.areas * scale**2, self.spacing * scale)

    def where(self, rows: np.ndarray | slice) -> "Patches":
        return Patches(self.points[rows], self.normals[rows], self.flatness[rows], self.areas[rows], self.spacing)

    @cached_property
    def lying(self) -> np.ndarray:
        return (np.abs(self.normals[:, 2]) > 0.97) & (self.flatness > 0.3)

    @cached_property
    def standing(self) -> np.ndarray:
        return (np.abs(self.normals[:, 2]) < 0.2) & (self.flatness > 0.3)


class Sampler:
    """Makes patches that are spread evenly whatever the scanner's density. They are measured from `middle`."""

    def __init__(self, points: np.ndarray) -> None:
        few = points[some(len(points), 5000)]
        self.points, self.middle = points, middle_of(few)
        distances = np.linalg.norm(few - self.middle, axis=1)
        self.axes = np.linalg.eigh(np.cov(few[distances <= np.quantile(distances, 0.98)].T))[1]
        self.extents = np.ptp(np.quantile((few - self.middle) @ self.axes, [0.01, 0.99], axis=0), axis=0)

    def patches(self) -> Patches:
        """Of a size that suits the cloud's own proportions."""
        finest = max(self.extents.max() / 1500, 1e-9)
        patches = self._spaced(max(self.extents.min() / 40, 3 * finest))  # the least extent is mostly a room's height
        # Where it is a whole building's, there is much more surface than one room of that volume would have.
        for _ in range(2):
            area = patches.areas.sum()
            if (finer := max(self.extents.prod() / (7 * area + 1e-30), finest)) < patches.spacing / 1.4:
                patches = self._spaced(finer, area)
        return self._flattest(patches)

    def finer(self, patches: Patches, spacing: float) -> Patches:
        return self._flattest(self._spaced(spacing, patches.areas.sum()))

    def _flattest(self, patches: Patches) -> Patches:
        """Noise hides the planes from patches that are too small, and a wall's other face from those too large."""
        if patches.flatness.mean() > 0.45:
            return patches
        others = (self._spaced(factor * patches.spacing, patches.areas.sum()) for factor in (0.5, 1.8))
        return max(patches, *others, key=lambda each: each.flatness.mean())

    def _spaced(self, spacing: float, area: float = 0.0) -> Patches:
        cells = area / spacing**2
        wanted = max(min(4 * cells, PLENTY), cells)  # with fewer than one a cell, a slab's two faces would blur
        count = max(int(round(wanted, -5)), FEWEST)  # in steps, so that rounding changes nothing
        sample = self.points.take(some(len(self.points), max(count, len(self.points) // 10)), axis=0) - self.middle
        return _patches(sample, self.axes, spacing)


def _patches(sample: np.ndarray, axes: np.ndarray, spacing: float) -> Patches:
    kept = one_a_cell(sample @ axes, spacing)
    even = sample[kept]
    share = min(1.0, max(9000 / len(even), 0.15))
    # Each point of the sample has its own lot, so that one more or less among the kept changes no other's.
    centres = even[np.random.default_rng(SEED).random(len(sample))[kept] < share]
    normals, flatness, radii = planes_at(centres, even)
    areas = np.pi * np.minimum(radii, 3 * np.median(radii)) ** 2 / NEIGHBOURS / share
    return Patches(centres, normals, flatness, areas, spacing)


def planes_at(centres: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The normal, flatness and radius of the points round each centre."""
    tree = cKDTree(points, balanced_tree=False)
    found = [_planes(centres[part], tree) for part in parts(max(len(centres), 1))]
    normals, flatness, radii = map(np.concatenate, zip(*found, strict=True))
    return normals, flatness, radii


def _planes(centres: np.ndarray, tree: cKDTree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    distances, near = tree.query(centres, list(range(1, min(NEIGHBOURS, tree.n) + 1)))
    around = tree.data.take(near, axis=0)
    offsets = around - around.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)
    # A scan line's points lie in any plane, so thickness is measured against the lesser of the two widths.
    thickness = (spreads[:, 0] + 1e-3 * spreads[:, 2] + 1e-30) / (spreads[:, 1] + 1e-30)
    return directions[:, :, 0], np.exp(-np.abs(thickness) / 0.15), distances[:, -1]
