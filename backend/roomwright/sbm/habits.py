"""A firm's habits: a second network for the kinds of room that its projects hold. Other rooms never meet it."""

from typing import NamedTuple

from ..rooms.programmes import Programme
from ..rooms.room import Layout, Room
from .furnisher import Furnisher
from .model import SBM


class Habits(NamedTuple):
    model: SBM
    programmes: list[str]


class TunedFurnisher(Furnisher):
    def __init__(self, model: SBM, habits: Habits) -> None:
        super().__init__(model)
        self._tuned, self._taught = Furnisher(habits.model), habits.programmes

    def layouts(self, room: Room, programme: Programme, seed: int = 0) -> list[Layout]:
        return (self._tuned.layouts if programme.name in self._taught else super().layouts)(room, programme, seed)
