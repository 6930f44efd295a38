"""From files and folders into a library."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..batches.pool import Progress, Workers
from ..errors import InputError
from ..files import AnyPath, check_outputs, digest_of, stamp_of
from ..networks import networks
from .projects import place_of, project_files, read_project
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
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = iter,
) -> Indexed:
    """Add the rooms of files, and of the files in folders, to a library. It is made if need be."""
    files, done = [path.absolute() if scheduler else path for path in project_files(paths)], Indexed()
    check_outputs([library], [*files, weights])
    with open_library(Path(library), create=True) as store:
        due = _due(files, store, done)
        with Workers(jobs, scheduler).attempts(dict.fromkeys(due, read_project)) as attempts:
            embedder = networks(weights).embedder  # while the first files are read
            for _, (path, rooms, failure) in zip(progress(list(due)), attempts, strict=True):
                if rooms:
                    store.put(due[path], rooms, embedder.vectors(rooms), embedder.identity)
                    done.added[path] = len(rooms)
                else:
                    done.failed[path] = failure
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


def _due(files: Sequence[Path], store: Library, done: Indexed) -> dict[Path, Source]:
    """The files whose content the library lacks. The others are entered in `done`."""
    known, due = store.sources(), dict[Path, Source]()
    by_path, by_digest = {s.path: n for n, s in known.items()}, {s.digest: n for n, s in known.items()}
    coming = set[str]()
    for path in files:
        here = by_path.get(place := place_of(path))
        try:
            source = Source(place, path.stem, stamp_of(path))
            if here is not None and known[here].stamp == source.stamp:
                done.unchanged.append(path)
                continue
            source = source._replace(digest=digest_of(path))
        except OSError as error:
            done.failed[path] = f"cannot read {path}: {error.strerror}"
            continue
        same = by_digest.get(source.digest) if here is None else here
        if same is not None and known[same].digest == source.digest:
            if same == here or not Path(known[same].path).exists():  # touched or moved, and not copied
                store.relocate(same, source)
                known[same] = source
            done.unchanged.append(path)
        elif here is None and source.digest in coming:
            done.unchanged.append(path)
        else:
            due[path] = source
            coming.add(source.digest)
    return due
