"""The furniture schedule: what stands in each room, with like pieces counted together."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..rooms.outcome import Outcome
from ..rooms.room import OTHER, Entity, Room
from ..shapes import piece_name
from .text import printable

COLUMNS = (
    *("Storey", "Room number", "Room name", "Room type", "Room id"),
    *("Piece", "Width (mm)", "Depth (mm)", "Height (mm)", "Count", "Source"),
)
# Where a formula could start: a cell's beginning, and after a semicolon, at which some locales split cells.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


class Kind(NamedTuple):
    existing: bool
    name: str
    size: tuple[int, ...]  # mm

    @classmethod
    def of(cls, entity: Entity) -> "Kind":
        name = entity.label if entity.category == OTHER and entity.label else piece_name(entity.category)
        return cls(not entity.ours, name, tuple(round(1000 * side) for side in entity.size))


def counted(room: Room) -> list[tuple[Kind, int]]:
    """Our pieces by name, then the existing ones."""
    return sorted(Counter(map(Kind.of, room.entities)).items())


def schedule_csv(outcomes: Sequence[Outcome]) -> str:
    """A row for each kind of piece in each room. Text that a spreadsheet would run gets an apostrophe before it."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(COLUMNS)
    for room in (outcome.room for outcome in outcomes):
        for kind, count in counted(room):
            words = room.storey, room.number, room.name, room.room_type or "", room.id, kind.name
            source = "existing" if kind.existing else "Roomwright"
            writer.writerow([*(_FORMULA.sub(r"\1'", printable(text)) for text in words), *kind.size, count, source])
    return stream.getvalue()
