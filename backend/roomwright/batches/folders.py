"""Finding the files of a batch."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..files import AnyPath


def files_in(
    paths: Sequence[AnyPath],
    suffixes: Collection[str],
    *,
    apart: Collection[Path] = (),
    is_one: Callable[[Path], bool] = lambda folder: False,
) -> list[Path]:
    """The files among `paths`, and those with one of the endings in the folders among them, each once.

    Hidden files and folders are passed over, as are the folders `apart`. A folder that `is_one` counts as a file.
    """
    passed, found = {folder.resolve() for folder in apart}, dict[Path, Path]()

    def walk(top: Path) -> Iterator[Path]:
        for folder, inner, names in os.walk(top, onerror=unreadable):
            if is_one(Path(folder)):
                inner.clear()
                yield Path(folder)
            else:
                inner[:] = [name for name in inner if name[0] != "." and Path(folder, name).resolve() not in passed]
                yield from (Path(folder, n) for n in names if n[0] != "." and Path(n).suffix.lower() in suffixes)

    def unreadable(error: OSError) -> None:
        found[Path(error.filename)] = Path(error.filename)  # so that it is reported as a file that failed

    for path in map(Path, paths):
        for file in sorted(walk(path)) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    if not found:
        raise InputError(f"there is no {', '.join(suffixes)} file in {', '.join(map(str, paths))}")
    return list(found.values())
