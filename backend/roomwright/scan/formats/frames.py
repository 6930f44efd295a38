"""A folder of posed RGB-D frames: intrinsics.txt, and files of the same names in depth/, pose/ and color/."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from ...errors import InputError
from .. import limits
from ..cloud import Cloud, Photograph, cloud_of, some

PIXELS = 8_000_000  # of all frames together; longer recordings are read at every second pixel, or third...
MOST_READ = 2000  # frames; those of a longer recording lie close together, and are skipped evenly
RANGE = 8.0  # metres; depth cameras only guess beyond it


def is_frames(folder: Path) -> bool:
    """Whether a folder is meant as one recording, even one that lacks a part."""
    return sum((folder / name).exists() for name in ("intrinsics.txt", "depth", "pose")) >= 2


def read_frames(folder: Path) -> Cloud:
    photographs = _photographs(folder)
    points, colours = [], []
    read = [photographs[index] for index in some(len(photographs), MOST_READ)]
    for photograph in read:
        depth = depth_of(photograph)
        step = int(np.ceil(np.sqrt(depth.size * len(read) / PIXELS)))
        rows, columns = (step * index for index in np.nonzero(_trusted(depth)[::step, ::step]))
        rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(photograph.intrinsics).T
        points.append(rays * depth[rows, columns, None] @ photograph.pose[:3, :3].T + photograph.pose[:3, 3])
        if photograph.colour:
            colours.append(picture_of(photograph.colour, depth.shape)[rows, columns])
    cloud = cloud_of(np.concatenate(points), np.concatenate(colours) if len(colours) == len(points) else None)
    return replace(cloud, photographs=photographs)


def depth_of(photograph: Photograph) -> np.ndarray:
    """In metres; 0 where nothing was measured."""
    with _opened(photograph.depth) as picture:
        if not picture.mode.startswith("I"):
            raise InputError(f"depth/{photograph.depth.name} is not a 16-bit picture of millimetres")
        return np.asarray(picture, np.float32) / 1000


def picture_of(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    """(rows, columns, 3), at the size of the depth picture."""
    with _opened(path) as picture:
        return np.asarray(picture.convert("RGB").resize((shape[1], shape[0])))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as picture:
            limits.check(picture.width * picture.height, limits.PIXELS, f"pixels in {path.parent.name}/{path.name}")
            yield picture
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path.parent.name}/{path.name} is cut short or damaged ({error})") from error


def _trusted(depth: np.ndarray) -> np.ndarray:
    """Pixels on an edge mix two depths, and would float between an object and its background."""
    trusted = (depth > 0) & (depth < RANGE)
    for values, flags in ((depth, trusted), (depth.T, trusted.T)):
        smooth = np.abs(values[1:] - values[:-1]) < 0.05 * values[1:]
        flags[1:] &= smooth
        flags[:-1] &= smooth
    return trusted


def _photographs(folder: Path) -> tuple[Photograph, ...]:
    depths, poses, colours = (
        {path.stem: path for path in sorted(folder.glob(f"{name}/[!.]*")) if path.suffix.lower() in suffixes}
        for name, suffixes in (("depth", [".png"]), ("pose", [".txt"]), ("color", [".jpg", ".jpeg", ".png"]))
    )
    if not depths or not (folder / "intrinsics.txt").is_file():
        raise InputError("a folder of RGB-D frames needs intrinsics.txt, depth/*.png and pose/*.txt")
    limits.check(len(depths), limits.FRAMES, "frames")
    if missing := sorted(depths.keys() - poses.keys()):
        raise InputError(f"pose/{missing[0]}.txt is missing")
    intrinsics = _matrix(folder / "intrinsics.txt", 3)
    frames = [Photograph(colours.get(name), path, intrinsics, _matrix(poses[name], 4)) for name, path in depths.items()]
    if tracked := tuple(frame for frame in frames if np.isfinite(frame.pose).all()):
        return tracked
    raise InputError("none of its poses is finite")


def _matrix(path: Path, size: int) -> np.ndarray:
    try:
        return np.loadtxt(path, encoding="utf-8-sig", usecols=range(size), max_rows=size).reshape(size, size)
    except ValueError as error:
        raise InputError(f"{path.parent.name}/{path.name} is not a {size} by {size} matrix") from error
