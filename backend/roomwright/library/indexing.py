"""From files and folders into a library."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, RoomwrightError
from ..files import AnyPath, check_outputs
from ..networks import networks
from ..rooms.room import Room
from .projects import place_of, project_files, read_project, reader_pool
from .store import Library, Source, open_library

CHUNK = 2000  # rooms to a transaction


@dataclass(frozen=True)
class Indexed:
    added: dict[Path, int] = field(default_factory=dict)  # new or changed files, and how many rooms each has
    unchanged: list[Path] = field(default_factory=list)  # moved files and copies too
    failed: dict[Path, str] = field(default_factory=dict)


def index(
    paths: Sequence[AnyPath],
    library: AnyPath,
    *,
    weights: AnyPath | None = None,
    progress: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Indexed:
    """Add the rooms of files, and of the files in folders, to a library. It is made if need be."""
    files, done = project_files(paths), Indexed()
    check_outputs([library], [*files, weights])
    embedder = networks(weights).embedder
    with open_library(Path(library), create=True) as store, reader_pool() as readers:
        known, due = store.sources(), dict[Path, tuple[Source, Future[list[Room]]]]()
        for path in files:
            try:
                if source := _changed(path, store, known):
                    due[path] = source, readers.submit(read_project, path)
                    known[-len(due)] = source  # under no key of the library's, so that its copies are seen
                else:
                    done.unchanged.append(path)
            except OSError as error:
                done.failed[path] = f"cannot read {path}: {error.strerror}"
        for path in progress(list(due)):
            source, reading = due.pop(path)
            try:
                rooms = reading.result()
            except RoomwrightError as error:
                done.failed[path] = str(error)
            else:
                store.put(source, rooms, embedder.vectors(rooms), embedder.identity)
                done.added[path] = len(rooms)
        stale = store.stale(embedder.identity)
        for first in range(0, len(stale), CHUNK):
            found = store.rooms(stale[first : first + CHUNK])
            store.renew(list(found), embedder.vectors(list(found.values())), embedder.identity)
    return done


def forget(projects: Sequence[str], library: AnyPath) -> list[str]:
    """Take projects out of a library, each by its name or its file. Returns the files that they came from."""
    with open_library(Path(library)) as store:
        known, doomed = store.sources(), dict[int, str]()
        for name in projects:
            if not (found := {n: s.path for n, s in known.items() if name == s.project or place_of(name) == s.path}):
                raise InputError(f'{library} has no project "{name}"')
            if len(found) > 1:
                raise InputError(f'several projects are called "{name}"; name one of {", ".join(found.values())}')
            doomed |= found
        store.forget(list(doomed))
    return list(doomed.values())


def _changed(path: Path, store: Library, known: dict[int, Source]) -> Source | None:
    """None if the library has this file's content already."""
    status = path.stat()
    source = Source(place_of(path), path.stem, f"{status.st_size} {status.st_mtime_ns}")
    here = {number: other for number, other in known.items() if other.path == source.path}
    if any(other.stamp == source.stamp for other in here.values()):
        return None
    with path.open("rb") as file:
        source = source._replace(digest=hashlib.file_digest(file, "sha256").hexdigest())
    for number, other in (here or known).items():
        if other.digest == source.digest:
            if here or not Path(other.path).exists():
                store.relocate(number, source)
                known[number] = source
            return None
    return source
