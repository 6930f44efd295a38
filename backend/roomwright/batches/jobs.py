"""A folder of models furnished, or of scans converted, into another of the same layout."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from .. import documents, scanning
from ..errors import InputError, OutputError
from ..files import ASSETS, AnyPath, is_same
from ..furnishing import furnish
from ..networks import LAYOUT_WEIGHTS, SCAN_WEIGHTS, layout_weights
from ..report.console import note_lines, summary
from ..standards import standards_files
from ..wishes import Wishes
from .folders import files_in
from .ledger import Entry, job_key
from .pool import Progress, Workers, size_of

_FILE_ENDINGS = {*documents.SUFFIXES, *scanning.SUFFIXES, ".html", ".csv"}


@dataclass(frozen=True)
class Batch:
    """By the files that were read."""

    done: dict[Path, str] = field(default_factory=dict)  # with each one's summary
    unchanged: list[Path] = field(default_factory=list)  # an earlier run made these
    failed: dict[Path, str] = field(default_factory=dict)  # with the cause


def furnish_folder(
    folder: AnyPath,
    output: AnyPath,
    wishes: Wishes | None = None,
    *,
    weights: AnyPath | None = None,
    reports: AnyPath | None = None,
    schedules: AnyPath | None = None,
    separate: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = iter,
) -> Batch:
    """`furnish` for each model in a folder and its subfolders. `reports` and `schedules` are folders too."""
    wishes, workers = (wishes or Wishes()).checked(), Workers(jobs, scheduler)
    inputs = [layout_weights(weights), *standards_files(wishes.standards)]
    weights = _own_weights(inputs[0], LAYOUT_WEIGHTS)
    wishes = replace(wishes, standards=[_anywhere(path) for path in inputs[1:]])
    source, target = _folders(folder, output)
    beside = {"report": (reports, ".html"), "schedule": (schedules, ".csv")}
    tables = {key: (_output_folder(place), suffix) for key, (place, suffix) in beside.items() if place}
    files = files_in([source], documents.SUFFIXES, apart=[target])
    options = replace(wishes, standards=()), separate, sorted(tables)
    entries = {path: Entry(target, path.relative_to(source), job_key(options, [path, *inputs])) for path in files}
    extras = {key: _places(files, source, *table) for key, table in tables.items()}
    due = [path for path in files if not (entries[path].is_done() and all(e[path].exists() for e in extras.values()))]
    job = partial(_furnished, wishes=wishes, weights=weights, separate=separate, jobs=workers.cores_each(due))
    calls = {path: partial(job, **{key: places[path] for key, places in extras.items()}) for path in due}
    return _run(entries, calls, workers, progress)


def scan_folder(
    folder: AnyPath,
    output: AnyPath,
    *,
    suffix: str = ".ifc",
    furniture: bool = True,
    weights: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = iter,
    **hints: Any,
) -> Batch:
    """`scan` for each cloud in a folder and its subfolders, into files that end in `suffix`."""
    from ..scan.level import Hints
    from ..scan.read import SUFFIXES, is_frames

    if suffix not in scanning.SUFFIXES:
        raise InputError(f"a scan is written as {', '.join(scanning.SUFFIXES)}, not as {suffix}")
    options, used = (Hints(**hints), furniture), Path(weights or SCAN_WEIGHTS)
    weights = _own_weights(used, SCAN_WEIGHTS)
    source, target = _folders(folder, output)
    files = files_in([source], SUFFIXES, apart=[target], is_one=lambda inner: inner != source and is_frames(inner))
    names = _places(files, source, Path(), suffix)
    entries = {path: Entry(target, names[path], job_key(options, [path, used])) for path in files}
    job = partial(_scanned, furniture=furniture, weights=weights, **hints)
    calls = {path: job for path, entry in entries.items() if not entry.is_done()}
    return _run(entries, calls, Workers(jobs, scheduler), progress)


def _furnished(source: Path, target: Path, **options: Any) -> str:
    for table in filter(None, map(options.get, ("report", "schedule"))):
        table.parent.mkdir(parents=True, exist_ok=True)
    result = furnish(source, target, **options)
    return summary(result.outcomes) + note_lines(result.notes)


def _scanned(source: Path, target: Path, **options: Any) -> str:
    done = scanning.scan(source, target, **options)
    return f"{done.summary}\nFound {done.found}\n{note_lines(done.notes)}"


def _run(entries: dict[Path, Entry], calls: dict[Path, partial], workers: Workers, progress: Progress) -> Batch:
    """The largest go first, so that no core waits for one at the end."""
    batch, due = Batch(unchanged=[p for p in entries if p not in calls]), sorted(calls, key=size_of, reverse=True)
    if due:
        with workers.attempts({path: partial(_made, calls[path], entries[path]) for path in due}) as attempts:
            for _, (path, said, failure) in zip(progress(due), attempts, strict=True):
                (batch.failed if failure else batch.done)[path] = failure or said or ""
    return Batch(dict(sorted(batch.done.items())), batch.unchanged, dict(sorted(batch.failed.items())))


def _made(call: Callable[[Path, Path], str], entry: Entry, source: Path) -> str:
    with entry.making() as target:
        return call(source, target)


def _places(files: Sequence[Path], source: Path, folder: Path, suffix: str) -> dict[Path, Path]:
    """Each file's place in another folder, with another ending. Those that would share one keep their own too."""
    places = {path: folder / path.relative_to(source).with_suffix(suffix) for path in files}
    uses = Counter(str(place).casefold() for place in places.values())
    return {
        path: place if uses[str(place).casefold()] == 1 and path.is_file() else place.with_name(path.name + suffix)
        for path, place in places.items()
    }


def _folders(source: AnyPath, target: AnyPath) -> tuple[Path, Path]:
    """As absolute paths, for workers on other machines."""
    if not Path(source).is_dir():
        raise InputError(f"{source} is not a folder")
    if is_same(source, target):
        raise OutputError(f"cannot write to {target}: a batch needs another folder than the one that it reads")
    return Path(source).absolute(), _output_folder(target)


def _output_folder(path: AnyPath) -> Path:
    folder = Path(path).absolute()
    if not folder.is_dir() and (folder.exists() or folder.suffix.lower() in _FILE_ENDINGS):
        raise OutputError(f"cannot write to {path}: the results of a folder go into a folder, not a file")
    return folder


def _own_weights(weights: Path, shipped: Path) -> Path | None:
    """A worker on another machine has its own copy of the shipped ones."""
    if not weights.is_file():
        raise InputError(f"the weights {weights} do not exist")
    return None if weights == shipped else weights.absolute()


def _anywhere(standards: Path) -> AnyPath:
    """A preset by its name, for the same reason."""
    return standards.stem if standards.is_relative_to(ASSETS) else standards.absolute()
