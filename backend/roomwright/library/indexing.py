"""From files and folders into a library."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..documents import SUFFIXES, is_lines, open_document
from ..errors import InputError, RoomwrightError
from ..files import AnyPath, check_outputs
from ..networks import networks
from ..rooms.jsonl import room_from
from ..rooms.room import Room
from .store import Library, Source, open_library

CHUNK = 2000  # rooms to a transaction
MOST_READERS = 4  # a large model takes gigabytes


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
    files, done = _files(paths), Indexed()
    check_outputs([library], [*files, weights])
    embedder = networks(weights).embedder
    with open_library(Path(library), create=True) as store, _readers() as readers:
        known, due = store.sources(), dict[Path, tuple[Source, Future[list[Room]]]]()
        for path in files:
            try:
                if source := _changed(path, store, known):
                    due[path] = source, readers.submit(_read, path)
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
            if not (found := {n: s.path for n, s in known.items() if name == s.project or _place(name) == s.path}):
                raise InputError(f'{library} has no project "{name}"')
            if len(found) > 1:
                raise InputError(f'several projects are called "{name}"; name one of {", ".join(found.values())}')
            doomed |= found
        store.forget(list(doomed))
    return list(doomed.values())


@contextmanager
def _readers() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_READERS))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _read(path: Path) -> list[Room]:
    """Each model is read by a process of its own, since a damaged one can crash the geometry kernel."""
    if is_lines(path):
        rooms = open_document(path).rooms
    else:
        command = [sys.executable, "-P", "-X", "utf8", "-m", "roomwright", "rooms", "--json", "--", str(path)]
        reader = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if reader.returncode:
            _, explained, cause = reader.stderr.strip().rpartition("roomwright: ")
            raise InputError(cause if explained else f"{path} is damaged: reading it failed with {reader.returncode}")
        lines = (line for line in reader.stdout.split("\n") if line.startswith("{"))
        rooms = [room_from(json.loads(line), number) for number, line in enumerate(lines, 1)]
    if not (usable := [room for room in rooms if not room.unfit]):
        raise InputError(f"{path} has no usable rooms")
    return usable


def _place(path: AnyPath) -> str:
    return str(Path(path).resolve())


def _files(paths: Sequence[AnyPath]) -> list[Path]:
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        inside = (p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file() and p.name[0] != ".")
        found |= {_place(file): file for file in (sorted(inside) if path.is_dir() else [path])}
    if not found:
        raise InputError(f"there is no {', '.join(SUFFIXES)} file in {', '.join(map(str, paths))}")
    return list(found.values())


def _changed(path: Path, store: Library, known: dict[int, Source]) -> Source | None:
    """None if the library has this file's content already."""
    status = path.stat()
    source = Source(_place(path), path.stem, f"{status.st_size} {status.st_mtime_ns}")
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
