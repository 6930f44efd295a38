"""The directions in which a cloud's surfaces face."""

import numpy as np

from ..cloud import some
from .patches import Patches


def plumb_lines(patches: Patches) -> list[np.ndarray]:
    """Lines that might be vertical: those that much surface faces, and the one along the two main surfaces."""
    normals, weights = patches.normals, patches.areas * patches.flatness
    seeds = normals[some(len(normals), 300)]
    support = (np.abs(seeds.astype(np.float32) @ normals.astype(np.float32).T) > np.cos(np.radians(8))) @ weights
    lines: list[np.ndarray] = []
    least = 0.05 * support.max()
    while len(lines) < 5 and support.max() > least:
        lines.append(seeds[support.argmax()])
        support[np.abs(seeds @ lines[-1]) > np.cos(np.radians(20))] = 0
    if across := [line for line in lines[1:] if abs(line @ lines[0]) < 0.5]:
        third = np.cross(lines[0], across[0])
        third /= np.linalg.norm(third)
        if all(abs(third @ line) < np.cos(np.radians(20)) for line in lines):
            lines.append(third)
    return [plumbed(patches, line) for line in lines]


def plumbed(patches: Patches, line: np.ndarray) -> np.ndarray:
    """The direction near `line` to which the surfaces are most nearly level or upright."""
    normals, weights = patches.normals, patches.areas * patches.flatness
    for width in np.radians([8, 6, 4, 3, 3, 2, 2, 2]):
        rise = (normals @ line) ** 2
        pull = weights * (np.exp(-(1 - rise) / (2 * width**2)) - np.exp(-rise / (2 * width**2)))
        better = np.linalg.eigh((normals.T * pull) @ normals + 1e-3 * weights.sum() * np.outer(line, line))[1][:, 2]
        line = better * np.copysign(1, better @ line)
    return line


def floor_normal(patches: Patches, floors: list[float]) -> np.ndarray:
    """For patches that are nearly upright. A floor's whole breadth gives its slope better than its patches do."""
    points, areas = patches.points[patches.lying], patches.areas[patches.lying]
    nearest = np.abs(points[:, 2:] - floors).argmin(axis=1)
    terms = np.column_stack([points[:, :2], np.eye(len(floors))[nearest]])
    rise, fit = points[:, 2] - np.take(floors, nearest), np.zeros(terms.shape[1])
    doubt = np.diag([0.7, 0.7, *[1e-6] * len(floors)])  # so that a scrap of floor changes little
    for width in (0.08, 0.06, 0.04, 0.03, 0.03):
        weighted = terms.T * areas * np.exp(-(((rise - terms @ fit) / width) ** 2) / 2)
        fit = np.linalg.solve(weighted @ terms + doubt, weighted @ rise)
    normal = np.array([-fit[0], -fit[1], 1])
    return normal / np.linalg.norm(normal)


def upright_axes(up: np.ndarray, patches: Patches) -> np.ndarray:
    """Rows X, Y and Z, with Z along `up` and the main walls along X and Y."""
    x = np.cross(np.eye(3)[np.abs(up).argmin()], up)
    x /= np.linalg.norm(x)
    y = np.cross(up, x)
    weights = patches.areas * patches.flatness * np.exp(-((patches.normals @ up / 0.15) ** 2))
    angles = 4 * np.arctan2(patches.normals @ y, patches.normals @ x)  # so that a quarter turn is a full one
    # The start is a peak of the angles' smoothed density: a mean would fall between two wings of a building.
    waves = np.arange(1, 13)
    phases = np.exp(1j * angles)
    spectrum = weights @ np.cumprod(np.broadcast_to(phases[:, None], (len(phases), len(waves))), axis=1)
    tried = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    best = tried[(np.exp(-1j * np.outer(tried, waves)) @ (spectrum * np.exp(-((waves / 6) ** 2)))).real.argmax()]
    for _ in range(12):
        best = np.angle((weights * np.exp((np.cos(angles - best) - 1) / np.radians(4 * 3) ** 2)) @ phases)
    x = x * np.cos(best / 4) + y * np.sin(best / 4)
    return np.array([x, np.cross(up, x), up])
