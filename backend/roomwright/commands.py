"""What each command does with its arguments, and what it prints."""

import re
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import api
from .batches.pool import Workers
from .errors import InputError
from .files import check_outputs, replacing
from .report import console
from .rooms.jsonl import room_record, to_line

SOME_FAILED = 3  # a batch's exit status; it is 1 if every file failed


def rooms(args: Namespace) -> None:
    found, notes = api.rooms(args.model)
    sys.stdout.write("".join(to_line(room_record(room)) for room in found) if args.json else console.rooms_table(found))
    sys.stderr.write(console.note_lines(notes))


def furnish(args: Namespace) -> int:
    include, types = dict(map(_counted, _listed(args.include))), dict(map(_typed, args.type))
    wishes = api.Wishes(args.seed, args.room, types, include, _listed(args.exclude), args.replace, {}, args.standards)
    if _is_batch(args, Path(args.model).is_dir()):
        options = {"reports": args.report, "schedules": args.schedule, **_batch_options(args, "Furnishing")}
        return _tell_batch(api.furnish_folder(args.model, args.output, wishes, separate=args.separate, **options), args)
    options = {"separate": args.separate, "jobs": Workers(args.jobs).cores, **_run_options(args)}
    _tell(api.furnish(args.model, args.output, wishes, **options), args)
    return 0


def reuse(args: Namespace) -> None:
    wishes = api.Wishes(
        args.seed, args.room, exclude=_listed(args.exclude), replace=args.replace, standards=args.standards
    )
    options = {"similarity": args.similar and args.similar / 100, "library": args.library, **_run_options(args)}
    _tell(api.reuse(args.model, args.output, args.giver, wishes, **options), args)


def check(args: Namespace) -> None:
    result = api.check(args.model, report=args.report, schedule=args.schedule, standards=args.standards)
    sys.stdout.write(console.scores_table(result.outcomes) + console.note_lines(result.notes))


def standards(args: Namespace) -> None:
    api.copy_standards(args.preset, args.output)
    print(f"Wrote the {args.preset} standards to {args.output}; use them with --standards")


def similar(args: Namespace) -> None:
    only = api.Filter(args.type, args.min_area, args.max_area, args.furnished)
    options = {"library": args.library, "scope": args.scope, "count": args.count, "weights": args.weights}
    hits = api.similar(args.model, args.room, only=only, **options)
    about = ("project", "similarity", "generated", "reference")
    lines = (to_line(room_record(hit.room) | {name: getattr(hit, name) for name in about}) for hit in hits)
    sys.stdout.write("".join(lines) if args.json else console.hits_table(hits))


def index(args: Namespace) -> int:
    done = api.index(args.paths, args.output, **_batch_options(args, "Indexing"))
    return _ended(console.index_summary(done), done.failed, bool(done.added or done.unchanged))


def forget(args: Namespace) -> None:
    sys.stdout.write(console.note_lines(api.forget(args.projects, args.library), "Forgot"))


def embed(args: Namespace) -> None:
    check_outputs([args.output], [args.model, args.weights])
    if Path(args.output).suffix.lower() != ".npy":
        raise InputError(f"cannot write {args.output}: its name must end in .npy")
    found, _ = api.rooms(args.model)
    vectors = api.embed(found, weights=args.weights)
    with replacing(Path(args.output)) as scratch, scratch.open("wb") as file:
        np.save(file, vectors)
    sys.stderr.write(console.note_lines([f"the row of {r.title} is zero: {r.unfit}" for r in found if r.unfit]))
    print(f"Wrote {len(vectors)} x {vectors.shape[1]} numbers to {args.output}")


def scan(args: Namespace) -> int:
    from .scan.read import is_frames

    clicks = [_click(text, args) for text in args.click]
    unit = float(args.unit) if re.fullmatch(r"\d*\.?\d+", args.unit or "") else args.unit and args.unit.lower()
    hints = {"up": args.up and args.up.lower(), "unit": unit, "heading": args.heading, "floor": args.floor}
    if _is_batch(args, Path(args.cloud).is_dir() and not is_frames(Path(args.cloud))):
        if clicks:
            raise InputError("--click takes one cloud, not a folder of them")
        options = {"suffix": f".{args.format or 'ifc'}", **_batch_options(args, "Converting"), **hints}
        return _tell_batch(api.scan_folder(args.cloud, args.output, furniture=args.furniture, **options), args)
    if args.format:
        raise InputError("--format is for a folder of clouds; one cloud's output goes by the ending of its name")
    done = api.scan(args.cloud, args.output, clicks, furniture=args.furniture, weights=args.weights, **hints)
    sys.stdout.write(f"Found {done.found}\n{done.summary}\n{console.note_lines(list(done.notes))}Wrote {args.output}\n")
    return 0


def _click(text: str, args: Namespace) -> api.Click:
    photograph, _, numbers = text.rpartition(":")
    try:
        point = np.asarray_chkfinite(numbers.split(","), float).reshape(2 if photograph else 3)
    except ValueError:
        raise InputError(f'--click takes X,Y,Z or FRAME:COLUMN,ROW, such as 1.2,-0.4,0.8, not "{text}"') from None
    return api.Click(tuple(point.tolist()), args.kind, args.grow, args.intensity, args.sam, photograph or None)


def _progress(doing: str, unit: str) -> Any:
    from tqdm import tqdm

    return partial(tqdm, desc=doing, unit=unit, leave=False, disable=None)


def _run_options(args: Namespace) -> dict[str, Any]:
    files = {"weights": args.weights, "report": args.report, "schedule": args.schedule}
    return {**files, "progress": _progress("Furnishing", "room")}


def _tell(result: api.Result, args: Namespace) -> None:
    sys.stdout.write(console.summary(result.outcomes) + console.note_lines(result.notes))
    for what, path in {"model": args.output, "report": args.report, "schedule": args.schedule}.items():
        if path:
            print(f"Wrote the {what} to {path}")


def _is_batch(args: Namespace, is_folder: bool) -> bool:
    if args.scheduler and not is_folder:
        raise InputError("--scheduler shares the files of a folder; give it a folder")
    return is_folder


def _batch_options(args: Namespace, doing: str) -> dict[str, Any]:
    workers = {"jobs": args.jobs, "scheduler": args.scheduler}
    return {**workers, "weights": args.weights, "progress": _progress(doing, "file")}


def _tell_batch(batch: api.Batch, args: Namespace) -> int:
    return _ended(console.batch_summary(batch, args.output), batch.failed, bool(batch.done or batch.unchanged))


def _ended(summary: str, failed: dict[Path, str], any_good: bool) -> int:
    sys.stderr.write(console.note_lines(list(failed.values()), "Failed"))
    sys.stdout.write(summary)
    return 0 if not failed else SOME_FAILED if any_good else 1


def _listed(values: list[str]) -> list[str]:
    return [name for value in values for name in value.split(",") if name.strip()]


def _counted(text: str) -> tuple[str, int]:
    """A piece and its count.

    >>> _counted("desk=4"), _counted("4 desks"), _counted("shower")
    (('desk', 4), ('desks', 4), ('shower', 1))
    """
    match = re.fullmatch(r"\s*(?:(\d+)\s+)?(.*?)\s*(?:[=:]\s*(\d+))?\s*", text, re.DOTALL)
    assert match
    return match[2], int(match[1] or match[3] or 1)


def _typed(text: str) -> tuple[str, str]:
    room, _, room_type = text.rpartition("=")
    if not room.strip() or not room_type.strip():
        raise InputError(f'--type takes ROOM=TYPE, such as "A103=kitchen", not "{text}"')
    return room.strip(), room_type
