"""Which rooms are learned from and which are not, and the account of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import OTHER, Room

from .lessons import UNKNOWN, Lesson, lesson_of

FEWEST, MOST = 3, 500  # rooms of a kind: to make a habit, and that a run has the steps to learn from


class Syllabus:
    def __init__(self, rooms: Sequence[Room]) -> None:
        self.lessons = defaultdict[str, list[Lesson]](list)  # by their programme
        self.unused = defaultdict[str, list[Room]](list)  # by what they have that rules them out
        for i in np.random.default_rng(0).permutation(len(rooms)):  # so that every project has its share of the most
            self._add(rooms[i])
        for name in [name for name, some in self.lessons.items() if len(some) < FEWEST]:
            why = f"fewer than {FEWEST} usable rooms of their kind"
            self.unused[why] += [lesson.room for lesson in self.lessons.pop(name)]

    def _add(self, room: Room) -> None:
        programme = programme_for(room.room_type, room.area)
        if programme and len(self.lessons.get(programme.name, ())) >= MOST:
            self.unused[f"{MOST} of their kind chosen already"].append(room)
        elif isinstance(lesson := lesson_of(room), str):
            self.unused[lesson].append(room)
        else:
            self.lessons[lesson.programme.name].append(lesson)

    def account(self) -> Iterator[str]:
        skipped = defaultdict(list)
        for name, some in sorted(self.lessons.items()):
            yield f"Used {len(some)} rooms as {name}: {_listed(e.category for each in some for e in each.anchors)}"
            for reason, piece in (pair for lesson in some for pair in lesson.skipped):
                skipped[reason].append(piece.label or OTHER if reason == UNKNOWN else piece.category)
        for reason, names in sorted(skipped.items()):
            yield f"Skipped pieces {reason}: {_listed(names)}"
        for reason, rooms in sorted(self.unused.items()):
            yield f"Skipped rooms with {reason}: {_listed(room.name or room.title for room in rooms)}"


def _listed(names: Iterable[str], most: int = 8) -> str:
    """The commonest first.

    >>> _listed("abacad", 2)
    'a (3), b (1), and 2 more'
    """
    counts = Counter(sorted(names))
    shown = counts.most_common(most)
    rest = counts.total() - sum(count for _, count in shown)
    return ", ".join([f"{name} ({count})" for name, count in shown] + [f"and {rest} more"] * (rest > 0))
