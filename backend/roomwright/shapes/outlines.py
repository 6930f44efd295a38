"""Convex outlines (n, 2), counter-clockwise. Those with round corners have 16 points, so any two can be lofted."""

import numpy as np

Outline = np.ndarray


def rect(x0: float, y0: float, x1: float, y1: float, radius: float = 0.0) -> Outline:
    if not radius:
        return np.array([(x1, y1), (x0, y1), (x0, y0), (x1, y0)])
    radius = min(radius, 0.48 * (x1 - x0), 0.48 * (y1 - y0))
    centres = rect(x0 + radius, y0 + radius, x1 - radius, y1 - radius)
    return centres.repeat(4, axis=0) + radius * _directions(np.add.outer(np.arange(4), np.arange(4) / 3).ravel() / 4)


def oval(x0: float, y0: float, x1: float, y1: float, points: int = 16) -> Outline:
    return fitted(_directions((np.arange(points) + 0.5) / points), x0, y0, x1, y1)


def disc(x: float, y: float, radius: float, points: int = 16) -> Outline:
    return oval(x - radius, y - radius, x + radius, y + radius, points)


def bowed(x0: float, y0: float, x1: float, y1: float) -> Outline:
    """Square at the back and round at the front, as a basin is."""
    return np.vstack([rect(x0, y0, x1, y1, 0.02)[:8], oval(x0, y0, x1, y1)[8:]])


def fitted(outline: Outline, x0: float, y0: float, x1: float, y1: float) -> Outline:
    """Stretched to fill a box."""
    return (outline - outline.min(0)) / np.ptp(outline, axis=0) * (x1 - x0, y1 - y0) + (x0, y0)


def shrunk(outline: Outline, margin: float) -> Outline:
    """Squeezed, so that its box is smaller by `margin` all round."""
    return fitted(outline, *(outline.min(0) + margin), *(outline.max(0) - margin))


def scaled(outline: Outline, factor: float) -> Outline:
    middle = (outline.min(0) + outline.max(0)) / 2
    return middle + (outline - middle) * factor


def _directions(turns: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
