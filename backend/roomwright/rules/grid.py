"""Shortest walks on the paper's grid: 320 cells along the room's long side, 8-connected."""

import numpy as np
import shapely

CELLS = 320
AT_ONCE = 16  # starts; each holds a distance for every cell


class Grid:
    def __init__(self, floor: shapely.Polygon, blocks: list[shapely.Polygon]) -> None:
        x0, y0, x1, y1 = floor.bounds
        self.cell = max(x1 - x0, y1 - y0) / CELLS
        x, y = np.meshgrid(*(np.arange(a + self.cell / 2, b, self.cell) for a, b in ((x0, x1), (y0, y1))))
        self.free = shapely.contains_xy(floor - shapely.union_all(blocks), x, y)
        self.centres = np.stack([x[self.free], y[self.free]], 1)

    def detours(self, starts: np.ndarray, goals: np.ndarray, leeway: float) -> np.ndarray:
        """Walk over straight line, (starts, goals); infinite where there is no walk.

        An end that is blocked moves to the nearest free cell within `leeway`.
        """
        from scipy import sparse, spatial  # not in Blender, which imports this package too

        if not len(self.centres):
            return np.full((len(starts), len(goals)), np.inf)
        tree = spatial.KDTree(self.centres, leafsize=64, balanced_tree=False)
        (start_gap, first), (goal_gap, last) = tree.query(starts), tree.query(goals)
        number = np.full(np.add(self.free.shape, 2), -1, np.int32)
        number[1:-1, 1:-1][self.free] = np.arange(len(self.centres))
        steps, (row, column) = np.array([(0, 1), (1, -1), (1, 0), (1, 1)]), self.free.nonzero()
        neighbour = number[row[:, None] + 1 + steps[:, 0], column[:, None] + 1 + steps[:, 1]]
        cell, step = (neighbour >= 0).nonzero()
        lengths = self.cell * np.hypot(*steps.T)[step]
        graph = sparse.csr_array((lengths, (cell, neighbour[cell, step])), (len(row), len(row)))
        batches = np.split(first, range(AT_ONCE, len(first), AT_ONCE))
        walks = np.vstack([sparse.csgraph.dijkstra(graph, directed=False, indices=some)[:, last] for some in batches])
        straight = np.linalg.norm(self.centres[first, None] - self.centres[last], axis=2)
        near = (start_gap[:, None] <= leeway) & (goal_gap <= leeway)
        return np.where(near, walks / straight.clip(1e-6), np.inf)
