"""Things that differ by less than a scan can tell are given one size, so that a model has one type for them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from ..scene import Element, Scene

DOUBT = 0.06  # metres, on each of the three sides
FEWEST = 3  # that make a series
MADE_TO_MEASURE = ("kitchen run",)


def with_series(scene: Scene) -> Scene:
    elements, kinds = list(scene.elements), defaultdict(list)
    for index, element in enumerate(elements):
        if element.kind != "wall" and element.category not in MADE_TO_MEASURE:
            kinds[element.kind, element.category].append(index)
    for rows in kinds.values():
        for row, size in _series(np.array([elements[row].size for row in rows])).items():
            elements[rows[row]] = _resized(elements[rows[row]], size)
    return replace(scene, elements=tuple(elements))


def _series(sizes: np.ndarray) -> dict[int, list[float]]:
    """The size for each row that is one of a series. The commonest sizes gather theirs first.

    >>> _series(np.array([[0.88, 0, 2], [0.9, 0, 2.02], [0.93, 0, 2.04], [1.4, 0, 2]]))
    {0: [0.9, 0.0, 2.02], 1: [0.9, 0.0, 2.02], 2: [0.9, 0.0, 2.02]}
    """
    tree, found = cKDTree(sizes), dict[int, list[float]]()
    counts = tree.query_ball_point(sizes, DOUBT, p=np.inf, return_length=True)
    for seed in (seed for seed in np.argsort(-counts, kind="stable") if seed not in found):
        rows = [row for row in tree.query_ball_point(sizes[seed], DOUBT, p=np.inf) if row not in found]
        size = np.median(sizes[rows], axis=0).round(2)
        if len(rows := [row for row in sorted(rows) if np.abs(sizes[row] - size).max() <= DOUBT]) >= FEWEST:
            found |= dict.fromkeys(rows, size.tolist())
    return found


def _resized(element: Element, size: list[float]) -> Element:
    """With its back and its underside where they were."""
    width, depth, height = size
    x, y = (element.center[:2] + element.normal * (depth - element.size[1]) / 2).tolist()
    return replace(element, center=(x, y, element.bottom + height / 2), size=(width, depth, height))
