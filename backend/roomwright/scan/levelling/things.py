"""Loose things told from the building's fabric, without knowing which axis is up."""

import numpy as np

from ..cells import clusters_of, keys_of
from .patches import Patches

ACROSS, ALONG = 0.22, 0.3  # the size of a cell of a line, in metres


def things_of(patches: Patches) -> np.ndarray:
    """For each patch the number of its thing, or -1. The patches are in metres, and square to the axes.

    Walls, slabs, beams and recesses run along some axis from one side of a room to the other; furniture seldom does.
    """
    least = np.ptp(np.quantile(patches.points, [0.01, 0.99], axis=0), axis=0).min()
    points = patches.points * np.clip(2.4 / (least + 1e-9), 1, 4)  # under too small a unit, a room would be one thing
    fabric = np.any([_runs_along(axis, points, patches.normals) for axis in range(3)], axis=0)
    for axis in range(3):  # what shows of a wall between furniture lies in the plane of the rest
        facing = np.abs(patches.normals[:, axis]) > 0.9
        plane = ((points[facing, axis] - points[:, axis].min()) / 0.04).astype(int)
        if len(plane):
            area = np.convolve(np.bincount(plane, (patches.areas * fabric)[facing]), np.ones(3))[1:-1]
            fabric[facing] |= area[plane] > 0.01 * patches.areas.sum()
    things = np.full(len(fabric), -1)
    if not fabric.all():
        things[~fabric] = clusters_of(points[~fabric], 0.17)
    return things


def _runs_along(axis: int, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    cells = np.roll(points, 2 - axis, axis=1) / (ACROSS, ACROSS, ALONG)
    place = cells[:, 2] - cells[:, 2].min()
    parallel, runs = np.abs(normals[:, axis]) < 0.5, np.zeros(len(points), bool)
    for offset in (0, 0.5):  # a plane may lie on the border of two cells
        lines, line = np.unique(keys_of(cells[:, :2] + offset, 1), return_inverse=True)
        first, last = np.full(len(lines), np.inf), np.zeros(len(lines))
        np.minimum.at(first, line, place)
        np.maximum.at(last, line, place)
        filled = np.unique((line << 32)[parallel] + place[parallel].astype(int)) >> 32
        length = (np.bincount(filled, minlength=len(lines)) - 0.5) * ALONG
        runs |= (length > np.clip(0.85 * (last - first) * ALONG, 1.8, 3.0))[line]
    return runs & parallel
