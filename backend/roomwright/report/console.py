"""Tables and summaries for the terminal."""

from collections import defaultdict
from collections.abc import Sequence
from textwrap import indent
from typing import TYPE_CHECKING

from tabulate import tabulate

from ..rooms.outcome import Outcome
from ..rooms.room import Room
from .drawing import type_caption
from .measures import METRICS
from .text import printable

if TYPE_CHECKING:
    from ..api import Batch, Hit, Indexed

_TYPE_SOURCES = {"given": "given", "name": "its name", "contents": "its contents", "guess": "a guess"}


def _line(text: str) -> str:
    return " ".join(printable(text).split())


def _table(headers: Sequence[str], rows: list[list[str]], numbers: range) -> str:
    if not rows:
        return "No rooms were found.\n"
    align = ["right" if i in numbers else "left" for i in range(len(headers))]
    return tabulate([list(map(_line, row)) for row in rows], headers, disable_numparse=True, colalign=align) + "\n"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def note_lines(notes: Sequence[str], heading: str = "Note") -> str:
    return "".join(f"{heading}: {_line(note)}\n" for note in notes)


def rooms_table(rooms: Sequence[Room]) -> str:
    rows = [
        [
            *(
                room.storey,
                room.title,
                room.room_type or "",
                _TYPE_SOURCES.get(room.type_source, "") * bool(room.room_type),
            ),
            *(f"{room.area:.1f}", *(str(len(things)) for things in (room.doors, room.windows, room.entities))),
            *(room.id, room.problem or "found from the walls" * room.derived),
        ]
        for room in rooms
    ]
    return _table(["Storey", "Room", "Type", "From", "m²", "Doors", "Windows", "Pieces", "Id", ""], rows, range(4, 8))


def scores_table(outcomes: Sequence[Outcome]) -> str:
    def row(title: str, kind: str, some: Sequence[Outcome], remark: str) -> list[str]:
        return [title, kind, str(sum(len(o.room.entities) for o in some)), *(m.mean(some) for m in METRICS), remark]

    rows = [row(o.room.title, type_caption(o.room), [o], o.skipped or ", ".join(o.missing)) for o in outcomes]
    rows += [row("All rooms", "", outcomes, "")] if rows else []
    return _table(["Room", "Type", "Pieces", *(m.name for m in METRICS), "Lacks"], rows, range(2, 8))


def hits_table(hits: Sequence["Hit"]) -> str:
    def row(hit: "Hit") -> list[str]:
        room, project = hit.room, hit.project + " (generated)" * hit.generated
        numbers = f"{room.area:.1f}", str(len(room.entities)), f"{hit.similarity:.0%}"
        return [project, room.storey, room.title, type_caption(room), *numbers, hit.reference]

    return _table(
        ["Project", "Storey", "Room", "Type", "m²", "Pieces", "Alike", "Id"], list(map(row, hits)), range(4, 7)
    )


def index_summary(done: "Indexed") -> str:
    counts = _count(sum(done.added.values()), "room"), _count(len(done.added), "file")
    return f"Indexed {counts[0]} from {counts[1]}; {len(done.unchanged)} unchanged, {len(done.failed)} failed.\n"


def batch_summary(batch: "Batch", folder: str) -> str:
    """Each file's own summary under its name, then the counts."""
    files = "".join(f"{_line(str(path))}\n{indent(said, '  ')}" for path, said in batch.done.items())
    rest = f"{len(batch.unchanged)} done before, {len(batch.failed)} failed"
    return f"{files}Wrote {_count(len(batch.done), 'file')} to {folder}; {rest}.\n"


def summary(outcomes: Sequence[Outcome]) -> str:
    """What was added, what was guessed, what did not fit, and every skipped room under its reason."""
    done = [o for o in outcomes if not o.skipped]
    pieces = sum(len(o.layouts[0].entities) for o in done)
    lines = [f"Furnished {len(done)} of {_count(len(outcomes), 'room')} with {_count(pieces, 'piece')}."]
    groups = defaultdict(list)
    for outcome in done:
        if outcome.room.type_source == "guess":
            groups[f"Guessed to be {outcome.room.room_type} (--type overrides)"].append(outcome.room.title)
    for outcome in done:
        if outcome.missing:
            groups[f"No place for {', '.join(outcome.missing)}"].append(outcome.room.title)
    for outcome in outcomes:
        for remark in outcome.remarks:
            groups[remark[:1].upper() + remark[1:]].append(outcome.room.title)
    for outcome in outcomes:
        if outcome.skipped:
            lacks = f"; lacks {', '.join(outcome.missing)}" if outcome.missing else ""
            groups[f"Skipped ({outcome.skipped}{lacks})"].append(outcome.room.title)
    lines += [f"{heading}: {'; '.join(titles)}" for heading, titles in groups.items()]
    return "".join(f"{_line(line)}\n" for line in lines)
