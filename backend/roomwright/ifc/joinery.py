"""The bodies of doors and windows, from the left jamb along X and about the middle of the wall."""

from itertools import pairwise

import numpy as np

from ..shapes.outlines import rect

Part = tuple[str, np.ndarray, float, float]  # material, outline, bottom, top

COLOURS = {"Birch veneer": "#d9bf95", "Aluminium": "#4a4f55", "Glass": "#b5dbe6"}
_LINING = 0.06  # half of its depth


def flush_door(width: float, height: float, hand: str | None) -> list[Part]:
    """A lining, a leaf and, if it is known to hang on the "LEFT" or the "RIGHT", its handles."""
    grip = width - 0.22 if hand == "LEFT" else 0.1
    return [
        *(("Birch veneer", rect(x, -_LINING, x + 0.03, _LINING), 0, height - 0.03) for x in (0, width - 0.03)),
        ("Birch veneer", rect(0, -_LINING, width, _LINING), height - 0.03, height),
        ("Birch veneer", rect(0.033, -0.02, width - 0.033, 0.02), 0.008, height - 0.033),
        *([("Aluminium", rect(grip, -_LINING, grip + 0.12, _LINING), 1.04, 1.06)] if hand else []),
    ]


def glazed(width: float, height: float, panes: int) -> list[Part]:
    """A frame, its mullions and the glass."""
    bar, half = 0.05, 0.035
    posts = np.linspace(0, width - bar, panes + 1)
    return [
        *(("Aluminium", rect(0, -half, width, half), z, z + bar) for z in (0, height - bar)),
        *(("Aluminium", rect(x, -half, x + bar, half), bar, height - bar) for x in posts),
        *(("Glass", rect(a + bar, -0.012, b, 0.012), bar, height - bar) for a, b in pairwise(posts)),
    ]
