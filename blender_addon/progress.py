"""Work that takes time is a generator which yields often, so that Blender can draw in between or stop it."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
Job = Generator[None, None, T]


@dataclass
class Status:
    """What the sidebar says of the job in hand, or of the last one."""

    busy: bool = False
    stoppable: bool = True
    doing: str = ""
    fraction: float = 0.0
    failure: str = ""


status = Status()


def announce(doing: str, fraction: float = 0.0) -> None:
    status.doing, status.fraction = doing, fraction


def sliced(things: Iterable[T]) -> Job[list[T]]:
    """A list of what a lazy iterable gives, with a break after each."""
    found = []
    for thing in things:
        found.append(thing)
        yield
    return found


def batches(things: list[T], size: int) -> list[list[T]]:
    return [things[start : start + size] for start in range(0, len(things), size)]


def counted(doing: str, things: Sequence[T]) -> Iterator[T]:
    for done, thing in enumerate(things):
        announce(f"{doing} {done + 1} of {len(things)}" if len(things) > 1 else doing, done / len(things))
        yield thing
