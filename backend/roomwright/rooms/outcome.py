"""What furnishing made of one room."""

from dataclasses import dataclass

from .room import Layout, Room


@dataclass(frozen=True)
class Scores:
    """The paper's metrics for one room; None where one does not apply."""

    cov: float | None
    nav: float | None
    sr: float | None
    df: float | None
    oc: float


@dataclass(frozen=True)
class Outcome:
    """`room.entities` holds the existing pieces and those of the best layout."""

    room: Room
    layouts: tuple[Layout, ...] = ()  # the best first, then its alternatives
    skipped: str | None = None  # why nothing was added
    missing: tuple[str, ...] = ()
    scores: Scores | None = None
    remarks: tuple[str, ...] = ()  # on a reused layout: what moved or was left out
