"""A scan from the disk."""

import warnings
from pathlib import Path

from ..errors import InputError
from ..files import AnyPath
from . import limits
from .cloud import Cloud, cloud_of
from .formats.e57 import read_e57
from .formats.frames import is_frames, read_frames
from .formats.las import read_las
from .formats.pcd import read_pcd
from .formats.ply import read_ply
from .formats.scenes import read_scene
from .formats.text import read_text
from .meshes import cloud_of_mesh

__all__ = ["SUFFIXES", "cloud_of", "cloud_of_mesh", "is_frames", "read_cloud"]

READERS = {
    ".ply": read_ply,
    ".e57": read_e57,
    ".las": read_las,
    ".laz": read_las,
    ".pcd": read_pcd,
    **dict.fromkeys([".pts", ".xyz", ".txt", ".csv", ".asc"], read_text),
    **dict.fromkeys([".obj", ".glb", ".gltf"], read_scene),
}
SUFFIXES = tuple(READERS)


def read_cloud(path: AnyPath) -> Cloud:
    """The points of a file, or of a folder of posed RGB-D frames, in its own coordinates."""
    path = Path(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # of overflows and empty tables, in a damaged file
            return read_frames(path) if path.is_dir() else _read_file(path)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # each library has its own, and lets NumPy's and struct's through
        cause = str(error).strip().partition("\n")[0][:100]
        raise InputError(f"cannot read {path}: it is cut short or damaged ({cause})") from error


def _read_file(path: Path) -> Cloud:
    size = path.stat().st_size
    if path.suffix.lower() not in READERS:
        raise InputError(f"a scan is one of {', '.join(SUFFIXES)}, or a folder of RGB-D frames")
    if not size:
        raise InputError("it is empty")
    limits.check(size, limits.BYTES, "bytes")
    return READERS[path.suffix.lower()](path)
