"""Roomwright for Python programs. The command line is a thin front end on these functions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .documents import SUFFIXES, open_document
from .errors import InputError, OutputError, RoomwrightError
from .files import ASSETS, replacing
from .report.page import report_html
from .report.schedule import schedule_csv
from .rooms.catalogue import resized
from .rooms.outcome import Outcome
from .rooms.programmes import programme_for
from .rooms.room import Room
from .rules.metrics import scores
from .wishes import Wishes

if TYPE_CHECKING:
    from .sbm.furnisher import Furnisher

__all__ = ["Result", "RoomwrightError", "Wishes", "check", "furnish", "furnish_room", "rooms"]

AnyPath = str | PathLike[str]
LARGEST_ROOM, MOST_CORNERS = 10_000, 2_000


@dataclass(frozen=True)
class Result:
    outcomes: list[Outcome]
    notes: list[str]  # about the model as a whole, such as where its walls don't close


def rooms(path: AnyPath) -> tuple[list[Room], list[str]]:
    """The rooms of an .ifc, .ifczip or .jsonl file, and notes about it."""
    document = open_document(Path(path))
    return document.rooms, document.notes


def furnish(
    source: AnyPath,
    target: AnyPath,
    wishes: Wishes | None = None,
    *,
    weights: AnyPath | None = None,
    report: AnyPath | None = None,
    schedule: AnyPath | None = None,
    progress: Callable[[list[int]], Iterable[int]] = iter,
) -> Result:
    """Write `source` to `target` with its rooms furnished. `progress` wraps the list of rooms, as tqdm does."""
    source, target, wishes = Path(source), Path(target), (wishes or Wishes()).checked()
    if target.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot tell what to write to {target}: its name must end in {', '.join(SUFFIXES)}")
    _check_outputs([target, report, schedule], [weights, None if _same(source, target) else source])
    document = open_document(source)
    chosen = wishes.chosen(document.rooms)
    _furnisher(weights)
    changed = {i: _outcome(chosen[i], wishes, weights) for i in progress(list(chosen))}
    document.save(changed, target)
    outcomes = [_scored(o, wishes) if report else o for o in changed.values()]
    _write_tables(source, Result(outcomes, document.notes), report, schedule)
    return Result(outcomes, document.notes)


def furnish_room(room: Room, wishes: Wishes | None = None, *, weights: AnyPath | None = None) -> Outcome:
    """One room's best layout and its alternatives, or the reason for none."""
    return _outcome(room, replace(wishes or Wishes(), rooms=[room.id]).checked(), weights)


def check(path: AnyPath, *, report: AnyPath | None = None, schedule: AnyPath | None = None) -> Result:
    """Score the furniture that is there, whoever placed it."""
    _check_outputs([report, schedule], [path])
    document, outcomes = open_document(Path(path)), []
    for room in document.rooms:
        programme = None if room.problem else programme_for(room.room_type, room.area)
        outcome = Outcome(room, skipped=room.problem, missing=programme.missing(room.entities) if programme else ())
        outcomes.append(_scored(outcome, Wishes()))
    _write_tables(Path(path), Result(outcomes, document.notes), report, schedule)
    return Result(outcomes, document.notes)


def _furnisher(weights: AnyPath | None) -> "Furnisher":
    path = Path(weights or ASSETS / "sbm.safetensors")
    return _load(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> "Furnisher":
    from .sbm.furnisher import Furnisher  # torch takes a second to import, and reading rooms does not need it

    return Furnisher(path)


def _outcome(room: Room, wishes: Wishes, weights: AnyPath | None) -> Outcome:
    with resized(wishes.sizes):
        return _laid_out(room, wishes, weights)


def _laid_out(room: Room, wishes: Wishes, weights: AnyPath | None) -> Outcome:
    if room.problem:
        return Outcome(room, skipped=room.problem)
    if room.area > LARGEST_ROOM or sum(map(len, (room.polygon, *room.holes))) > MOST_CORNERS:
        return Outcome(room, skipped=f"it is past the limit of {LARGEST_ROOM:,} m² or {MOST_CORNERS:,} corners")
    if not (programme := wishes.programme(room)):
        unknown = room.room_type in (None, "other")
        return Outcome(
            room, skipped="no furniture is known for its use" if unknown else f"{room.room_type}: left empty"
        )
    if any(e.ours for e in room.entities) and not wishes.replace:
        return Outcome(room, skipped="Roomwright has furnished it before", missing=programme.missing(room.entities))
    bare, furnisher = replace(room, entities=tuple(e for e in room.entities if not e.ours)), _furnisher(weights)
    try:
        layouts = furnisher.layouts(bare, programme, wishes.seed)
    except Exception as error:  # one odd room must not cost the user the rest of the building
        return Outcome(room, skipped=f"it could not be laid out ({type(error).__name__}: {error})")
    best = layouts[0]
    skipped = None if best.entities else "nothing fits" if best.missing or not bare.entities else "it has what it needs"
    return Outcome(replace(bare, entities=bare.entities + best.entities), tuple(layouts), skipped, best.missing)


def _scored(outcome: Outcome, wishes: Wishes) -> Outcome:
    room = outcome.room
    if room.problem or not room.entities:
        return outcome
    return replace(outcome, scores=scores(room, wishes.programme(room)))


def _same(a: AnyPath, b: AnyPath) -> bool:
    return Path(a).resolve() == Path(b).resolve()


def _check_outputs(outputs: Sequence[AnyPath | None], inputs: Sequence[AnyPath | None]) -> None:
    """Fail before the work, and never let one file of a run overwrite another."""
    taken = [path for path in inputs if path]
    for path in (Path(path) for path in outputs if path):
        if path.is_dir() or not path.parent.is_dir():
            raise OutputError(
                f"cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}"
            )
        if any(_same(path, other) for other in taken):
            raise OutputError(f"cannot write {path}: this run uses that file for something else")
        taken.append(path)


def _write_tables(source: Path, result: Result, report: AnyPath | None, schedule: AnyPath | None) -> None:
    if report:
        with replacing(Path(report)) as scratch:
            scratch.write_text(report_html(source.name, result.outcomes, result.notes), encoding="utf-8")
    if schedule:
        with replacing(Path(schedule)) as scratch:
            scratch.write_text(schedule_csv(result.outcomes), encoding="utf-8-sig")  # Excel needs the mark
