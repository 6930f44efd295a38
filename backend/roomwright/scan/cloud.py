"""Points as a file gives them: any unit, any way up, any origin."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from . import limits

SEED = 0x5CA9  # not 0, with which a generated cloud may have been drawn
STRAY = 10  # a point is stray beyond this many times the radius that holds 98% of the cloud
GULF = 100  # and so is up to a quarter of the cloud that lies this many times farther out than all the rest


@dataclass(frozen=True, eq=False)
class Photograph:
    """One RGB-D frame. Its pictures stay on the disk."""

    colour: Path | None
    depth: Path
    intrinsics: np.ndarray  # (3, 3), of the depth picture
    pose: np.ndarray  # (4, 4), camera to cloud; the camera looks along +Z with +Y down


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray  # (N, 3) float64
    colours: np.ndarray | None = None  # (N, 3) uint8
    photographs: tuple[Photograph, ...] = ()
    usual_up: str = "z"  # in its format


def cloud_of(points: np.ndarray, colours: np.ndarray | None = None) -> Cloud:
    """Without the points that are no measurements: NaNs, zeros that stand for missed returns, and far strays."""
    limits.check_points(len(points))
    points = np.ascontiguousarray(points, np.float64).reshape(-1, 3)
    reach = np.einsum("ij,ij->i", points, points)
    keep = np.isfinite(reach)
    if np.count_nonzero(reach == 0) > 1:
        keep &= reach > 0
    if not keep.any():
        raise InputError("it holds no points")
    valid = np.flatnonzero(keep)
    sample = points[valid[some(len(valid), 10_000)]]
    middle = middle_of(sample)
    limit = _reach(sample[some(len(sample), 1000)] - middle)
    for part in parts(len(points)):
        offsets = points[part] - middle
        keep[part] &= np.einsum("ij,ij->i", offsets, offsets) <= limit**2
    if not keep.all():
        points, colours = points[keep], None if colours is None else colours[keep]
    return Cloud(points, None if colours is None else _bytes_of(colours))


def _reach(offsets: np.ndarray) -> float:
    """How far from its middle a cloud's measurements lie, judged without those that lie alone."""
    gaps = np.sort(np.linalg.norm(offsets[:, None] - offsets, axis=2), axis=1)[:, :4].max(axis=1)
    distances = np.sort(np.linalg.norm(offsets[gaps <= STRAY * np.quantile(gaps, 0.75)], axis=1))
    gulfs = np.flatnonzero(distances[1:] > GULF * distances[:-1]) + 1
    near = min(gulfs[gulfs > 0.75 * len(distances)], default=len(distances))
    return STRAY * float(np.quantile(distances[:near], 0.98))


def middle_of(points: np.ndarray) -> np.ndarray:
    """Near the geometric median, which ignores strays and, unlike the median of each axis, turns with the points."""
    few = points[some(len(points), 40)]
    middle = few[np.median(np.linalg.norm(few[:, None] - few, axis=2), axis=1).argmin()]
    for _ in range(6):
        distances = np.linalg.norm(points - middle, axis=1)
        middle = middle + np.average(points - middle, axis=0, weights=1 / (distances + np.median(distances) + 1e-30))
    return middle


def some(total: int, count: int) -> np.ndarray:
    """Rising indices of at most `count` of `total` items: always the same, and in step with no scanner's rows."""
    if total <= count:
        return np.arange(total)
    return ((np.arange(count) + np.random.default_rng(SEED).random(count)) * (total / count)).astype(np.int64)


def parts(total: int, size: int = 1 << 16) -> list[slice]:
    """Arithmetic on a part at a time stays in the processor's cache, and needs no second copy of the cloud."""
    return [slice(start, start + size) for start in range(0, total, size)]


def _bytes_of(colours: np.ndarray) -> np.ndarray | None:
    """Formats give 0 to 1, 8 bits or 16 bits, and fill the fields with one value where nothing was measured."""
    colours = np.ascontiguousarray(np.asarray(colours)[:, :3])
    if colours.dtype.kind == "f":
        colours = np.nan_to_num(colours)
    low, high = colours.min(), colours.max()
    if low == high:
        return None
    if colours.dtype == np.uint8:
        return colours
    scale = 255 if high <= 1 else 1 if high <= 255 else 255 / 65535
    scaled = np.empty(colours.shape, np.uint8)
    for part in parts(len(colours)):
        scaled[part] = (colours[part] * np.float32(scale)).round().clip(0, 255)
    return scaled
