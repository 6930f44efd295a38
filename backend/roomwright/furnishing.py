"""Furnish a file, or one room."""

import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from .children import serve
from .documents import IfcDocument, is_lines
from .errors import InputError
from .files import AnyPath, is_same
from .networks import networks
from .rooms.outcome import Outcome
from .rooms.room import Room
from .runs import Progress, Result, Run
from .standards import standards_files
from .wishes import Wishes

FURNISHED_BEFORE = "Roomwright has furnished it before"
ROOMS_A_JOB = 12  # fewer do not repay starting a process


def furnish(
    source: AnyPath,
    target: AnyPath,
    wishes: Wishes | None = None,
    *,
    weights: AnyPath | None = None,
    report: AnyPath | None = None,
    schedule: AnyPath | None = None,
    separate: bool = False,
    jobs: int = 1,
    progress: Progress = iter,
) -> Result:
    """Write `source` to `target` with its rooms furnished, or, if `separate`, only the new pieces.

    Up to `jobs` processes share the rooms, with the same result. `progress` wraps the list of rooms, as tqdm does.
    """
    if jobs < 1:
        raise InputError(f"the number of jobs must be 1 or more, not {jobs}")
    if separate and (is_same(source, target) or is_lines(Path(source)) or is_lines(Path(target))):
        raise InputError("separate furniture goes from an IFC model into another IFC file")
    wishes = (wishes or Wishes()).checked()
    run = Run(source, target, wishes, report, schedule)
    document = run.open(weights, *standards_files(wishes.standards))
    chosen = wishes.chosen(document.rooms)
    networks(weights)
    if separate and isinstance(document, IfcDocument):
        document.leave_out_building()
    done = zip(progress(list(chosen)), _outcomes(chosen, wishes, weights, jobs), strict=True)
    return run.save(document, dict(sorted(pair for _, pair in done)))


def _outcomes(
    rooms: dict[int, Room], wishes: Wishes, weights: AnyPath | None, jobs: int
) -> Iterator[tuple[int, Outcome]]:
    """Rooms that may be twins go to one process, which remembers its layouts. The largest go first."""
    alike: dict[tuple, dict[int, Room]] = defaultdict(dict)
    for index, room in sorted(rooms.items(), key=lambda pair: -pair[1].area):
        alike[room.room_type, round(room.area, 2)][index] = room
    if (jobs := min(jobs, len(alike) // ROOMS_A_JOB)) < 2:
        for group in alike.values():
            yield from _group(wishes, weights, group)
        return
    with ProcessPoolExecutor(jobs, initializer=serve, initargs=(os.getpid(),)) as pool:
        for outcomes in pool.map(partial(_group, wishes, weights), alike.values()):
            yield from outcomes


def _group(wishes: Wishes, weights: AnyPath | None, rooms: dict[int, Room]) -> list[tuple[int, Outcome]]:
    return [(index, _outcome(room, wishes, weights)) for index, room in rooms.items()]


def furnish_room(room: Room, wishes: Wishes | None = None, *, weights: AnyPath | None = None) -> Outcome:
    """One room's best layout and its alternatives, or the reason for none."""
    return _outcome(room, replace(wishes or Wishes(), rooms=[room.id]).checked(), weights)


def _outcome(room: Room, wishes: Wishes, weights: AnyPath | None) -> Outcome:
    with wishes.applied():
        return _laid_out(room, wishes, weights)


def _laid_out(room: Room, wishes: Wishes, weights: AnyPath | None) -> Outcome:
    if room.unfit:
        return Outcome(room, skipped=room.unfit)
    if not (programme := wishes.programme(room)):
        unknown = room.room_type in (None, "other")
        return Outcome(
            room, skipped="no furniture is known for its use" if unknown else f"{room.room_type}: left empty"
        )
    if room.bare != room and not wishes.replace:
        return Outcome(room, skipped=FURNISHED_BEFORE, missing=programme.missing(room.entities))
    bare, furnisher = room.bare, networks(weights).furnisher
    try:
        layouts = furnisher.layouts(bare, programme, wishes.seed)
    except Exception as error:  # one odd room must not cost the user the rest of the building
        return Outcome(room, skipped=f"it could not be laid out ({type(error).__name__}: {error})")
    best = layouts[0]
    skipped = None if best.entities else "nothing fits" if best.missing or not bare.entities else "it has what it needs"
    return Outcome(replace(bare, entities=bare.entities + best.entities), tuple(layouts), skipped, best.missing)
