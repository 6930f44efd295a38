"""What a piece may like about a spot, each from about 0 to 1. The catalogue gives the weights."""

from collections.abc import Callable

import numpy as np

from ..rooms.catalogue import item_of
from .floor import LEAN
from .geometry import FAR, distances
from .spots import AHEAD, BEHIND, Spots

FLUSH = 0.06
WORKTOP_HEIGHT = 0.88

Like = Callable[[Spots], np.ndarray | float]


def between(value: np.ndarray, low: float, high: float, fade: float) -> np.ndarray:
    """1 inside the range, falling to 0 over `fade` outside it."""
    return (1 - np.maximum(low - value, value - high) / fade).clip(0, 1)


def _balance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return 1 - np.abs(a - b) / (a + b + 0.6)


def _size(s: Spots) -> np.ndarray:
    areas = [w * d for w, d, _ in s.item.sizes]
    return np.sqrt(((s.width * s.depth - min(areas)) / max(max(areas) - min(areas), 1e-6)).clip(0, 1))


def _window_beside(s: Spots) -> np.ndarray:
    """The metres of window along one of its sides, up to 1."""
    x, y = s.windows
    shared = np.minimum(y.max(2), s.y1[:, None]) - np.maximum(y.min(2), s.y0[:, None])
    return (shared.clip(0, 1) * (np.abs(x).max(2) < s.x1[:, None] + 0.3)).max(1, initial=0)


def _far_from_door(s: Spots) -> np.ndarray:
    return (distances(s.center, s.site.doors).min(1, initial=FAR) / (0.9 * s.site.area**0.5)).clip(0, 1)


def _sees_door(s: Spots) -> np.ndarray:
    """Someone at a desk looks past its back."""
    x, y = s.own(s.site.doors.mean(1))
    gaze = 1 if s.item.family == "desk" else -1
    return (gaze * y / (np.hypot(x, y) + 1e-6) + 0.4).max(1, initial=0).clip(0, 1)


def _side_light(s: Spots) -> np.ndarray:
    x, y = (np.ptp(ends, axis=2) for ends in s.windows)
    return (y / np.hypot(x, y) * between(s.to_windows - s.x1[:, None], 0, 1.5, 3)).max(1, initial=0)


def _faces_blank_wall(s: Spots) -> np.ndarray:
    in_view = s.blank[:, AHEAD] & (s.to_anything[:, AHEAD] > s.to_walls[:, AHEAD] - 0.01)
    return in_view @ (0.6, 0.2, 0.2) * between(s.to_walls[:, AHEAD[0]], 2.1, 3.6, 1.2)


def _wet_wall(s: Spots) -> np.ndarray | float:
    """How short its pipes are. A bath or a shower has its taps on any wall that it touches; others at their back."""
    if not s.site.room.wet_walls:
        return 0.0
    if s.item.family in ("bathtub", "shower"):
        return between(distances(s.center, s.site.wet_walls).min(1) - s.x1, -9, 0.1, 0.5)
    apart = distances(s.center - s.front * s.y1[:, None], s.site.wet_walls).min(1)
    return np.where(apart < 0.15, 1.0, 0.4 * between(apart, 0, 0, 1.5))


def _shares_pipes(s: Spots) -> np.ndarray | float:
    """The share of the room's other fixtures that touch the wall behind this one."""
    others = [e for e in s.floor.entities if "shares_pipes" in item_of(e.category).likes]
    if not others:
        return 0.0
    _, y = s.own(np.concatenate([e.corners for e in others]))
    on_wall = (np.abs(y - s.y1[:, None]) < 0.2).reshape(len(y), -1, 4).sum(2) >= 2
    return on_wall.mean(1)


def _flanks_sofa(s: Spots) -> np.ndarray:
    """At right angles to the sofa, looking at the floor before it."""
    sofas = s.floor.family("sofa")
    if not sofas:
        return 0.6 * (s.to_walls[:, BEHIND] <= LEAN)
    sofa = sofas[0]
    x, y = (v[:, 0] for v in s.own(np.array([sofa.at(0, -sofa.size[1] / 2 - 0.85)])))
    across = np.abs(s.front @ (np.cos(sofa.facing), np.sin(sofa.facing))) < 0.3
    return across * between(x, -0.15, 0.15, 0.5) * between(-y - sofa.size[0] / 2, 0.2, 0.7, 0.8)


def _lengthwise(s: Spots) -> np.ndarray:
    """Does its width lie along the room's length?"""
    walls = s.to_walls
    return 1.0 * (walls[:, :2].sum(1) + s.x1 - s.x0 >= walls[:, [AHEAD[0], BEHIND]].sum(1) + s.y1 - s.y0)


def _worktop_beside(s: Spots) -> np.ndarray | float:
    beside = (s.gaps[:2] / 0.45).clip(0, 1)
    return 0.6 * beside.min(0) + 0.4 * beside.mean(0) if s.floor.runs else 0.0


def _ends_run(s: Spots) -> np.ndarray:
    """At the end of a run, and not in its corner."""
    parallel, across = s.to_runs
    return 1.0 * (parallel[:, :2].min(1) < 0.03) - (across[:, :4].min(1) < 0.5)


def _joins_run(s: Spots) -> np.ndarray | float:
    """A second run makes an L with the first, or else a galley."""
    if not s.floor.runs:
        return 0.0
    parallel, across = s.to_runs
    galley = between(parallel[:, AHEAD[0]], 1.1, 1.7, 0.5)
    return np.where(across[:, :2].min(1) < 0.03, 1.0, 2.5 * galley - 2.2)


def _enough_worktop(s: Spots) -> np.ndarray:
    """How much nearer it brings the runs' length to what a room of this area needs."""

    def content(length: np.ndarray | float) -> np.ndarray:
        return np.minimum(length / need, 2 - length / need)

    need = min(max(1.8 + 0.4 * s.site.area, 3.0), 6.0)
    had = sum(run.size[0] for run in s.floor.runs)
    return content(had + s.width) - content(had) - 0.3 * (s.width < 1.4)


LIKES: dict[str, Like] = {
    "base": lambda s: 1.0,
    "size": _size,
    "centred": lambda s: _balance(s.to_walls[:, 0], s.to_walls[:, 1]),
    "middle": lambda s: (_balance(*s.gaps[:2]) + _balance(*s.gaps[2:])) / 2,
    "corner": lambda s: 1.0 * (s.to_walls[:, :2].min(1) < FLUSH) * (s.to_walls[:, BEHIND] <= LEAN),
    "alcove": lambda s: between(s.to_walls[:, :2].max(1), 0, 2 * FLUSH, 0.45),
    "short_of_corner": lambda s: ((s.gaps[:2] > FLUSH) & (s.to_walls[:, :2].T < 0.9)).sum(0),
    "flush": lambda s: 1.0 * (s.gaps[:2].min(0) < FLUSH),
    "tucked_in": lambda s: between(s.gaps[:2].min(0), 0, 0.3, 0.4),
    "awkward_gap": lambda s: ((s.gaps[:2] > FLUSH) & (s.gaps[:2] < 0.45)).sum(0),
    "gap_behind": lambda s: 1.0 * (s.gaps[3] > LEAN) * (s.gaps[3] < 0.9),
    "jostles": lambda s: ((s.gaps[:2] < 0.2) & (s.to_walls[:, :2].T > 0.25)).sum(0),
    "adrift": lambda s: 1.0 * (np.minimum(s.to_walls[:, BEHIND], s.to_walls[:, :2].min(1)) > LEAN),
    "lengthwise": _lengthwise,
    "room_ahead": lambda s: ((s.gaps[2] - s.item.clear.front) / 0.6).clip(0, 1),
    "room_beside": lambda s: (s.gaps[:2].min(0) / 0.85).clip(0, 1),
    "room_around": lambda s: (s.gaps / 0.9).clip(0, 1).mean(0),
    "window_behind": lambda s: s.backing.max(1, initial=0),
    "low_window_behind": lambda s: (s.backing * (s.site.sills < WORKTOP_HEIGHT - 0.1)).max(1, initial=0),
    "glazed": lambda s: (s.glazed.sum(1) - 1.0).clip(0) / s.width,
    "window_beside": _window_beside,
    "daylight": lambda s: between(s.to_windows.min(1, initial=FAR) - s.x1, -9, 0.4, 3.0),
    "side_light": _side_light,
    "far_from_door": _far_from_door,
    "sees_door": _sees_door,
    "faces_blank_wall": _faces_blank_wall,
    "wet_wall": _wet_wall,
    "shares_pipes": _shares_pipes,
    "blank_wall_behind": lambda s: s.blank[:, BEHIND] * between(s.to_walls[:, BEHIND], 0, 2.4, 2.0),
    "flanks_sofa": _flanks_sofa,
    "worktop_beside": _worktop_beside,
    "ends_run": _ends_run,
    "in_run_corner": lambda s: between(s.to_runs[1][:, :4].min(1), 0, 0.1, 0.3),
    "joins_run": _joins_run,
    "enough_worktop": _enough_worktop,
}
