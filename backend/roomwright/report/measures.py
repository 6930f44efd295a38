"""How the scores are named, explained and rounded for people."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ..rooms.outcome import Outcome


@dataclass(frozen=True)
class Metric:
    name: str  # in lower case, its field of `Scores`
    digits: int
    meaning: str

    def mean(self, outcomes: Sequence[Outcome]) -> str:
        """Over the rooms that it applies to."""
        values = [getattr(outcome.scores, self.name.lower(), None) for outcome in outcomes]
        known = [value for value in values if value is not None]
        return f"{fmean(known):z.{self.digits}f}" if known else "–"


METRICS = (
    Metric("Cov", 0, "Coverage: how much of what a room of this type should hold is there. 100 is best."),
    Metric("Nav", 0, "Navigability: SR less 35 times DF. 100 is best."),
    Metric("SR", 0, "Success rate: the percentage of walks from a door to an essential piece that are possible."),
    Metric("DF", 2, "Detour factor: 0 when those walks are straight, 1 when they are three times as long."),
    Metric("OC", 1, "Overlap and clearance: pieces that overlap or stand before a door, in percent. 0 is best."),
)
