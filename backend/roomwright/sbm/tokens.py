"""BIM-token bundles: one sparse column of features for each element of a room, tied to its walls."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..rooms.catalogue import item_of, kind_of
from ..rooms.room import Entity, Opening, Room
from ..rooms.walls import Walls, walls_of
from ..rules.floor import LEAN
from ..rules.geometry import cast, gaps, segments_of
from ..rules.groups import FLAT
from .vocabulary import Vocabulary

KINDS = ("padding", "topology", "layout", "start", "wall", "door", "window", "obstacle", "fixed", "entity")
CONDITIONS = ("solid", "open", "in", "out", "none", "column", "stair", "ceiling", "void", "keep clear", "other")
CATEGORICAL = ("kind", "programme", "category", "family", "edge", "condition", "turn")
# Each continuous row and its number of members. Those with several are embedded jointly.
CONTINUOUS = {"layout": 3, "ends": 4, "wall": 6, "pose": 4, "size": 3, "t": 1, "offset": 1, "level": 1}
COLUMNS = {
    name: slice(end - count, end)
    for (name, count), end in zip(CONTINUOUS.items(), np.cumsum([*CONTINUOUS.values()]).tolist(), strict=True)
}
FIRST_WALL = 2  # after the topology and layout tokens
MOST_OF_A_KIND = 32


class Tokens(NamedTuple):
    """Absent cells are 0 in `labels` and NaN in `values`. Lengths are metres, about the room's middle."""

    labels: np.ndarray  # (T, 7)
    values: np.ndarray  # (T, 23)
    corners: np.ndarray  # (T, 4, 2); a wall or an opening is a, b, b, a

    @staticmethod
    def join(parts: Sequence["Tokens"]) -> "Tokens":
        return Tokens(*map(np.concatenate, zip(*parts, strict=True)))


class Reference(NamedTuple):
    """A piece's place in wall-referenced coordinates."""

    wall: int
    turn: int
    offset: float
    along: float


def refer(entity: Entity, walls: Walls) -> Reference:
    """The wall that the piece leans on, else the nearest one behind it."""
    item = item_of(entity.category)
    along, before = (a[:, 0] for a in walls.locate(np.array([entity.center])))
    quarters = (entity.facing - walls.angle) / (math.pi / 2)
    turn = np.rint(quarters).astype(int) % (2 if item.symmetric else 4)
    offset = before - np.where(turn % 2, entity.size[0], entity.size[1]) / 2
    beyond = np.maximum(-along, along - walls.length).clip(0)
    usual = (turn == 0) | (np.isin(turn, item.wall_turns) & (offset <= LEAN) & ~walls.open)
    misfit = 100 * np.abs(quarters - np.rint(quarters)) + 30 * (beyond > 0.02) + 3 * beyond + 30 * (before < 0)
    wall = int((np.abs(offset) + misfit + 15 * ~usual + 0.01 * turn).argmin())
    return Reference(wall, int(turn[wall]), float(offset[wall]), float(along[wall]))


class Tokenizer:
    """For one room, which should be in its own frame."""

    def __init__(self, room: Room, vocabulary: Vocabulary) -> None:
        self.room, self.vocabulary, self.walls = room, vocabulary, walls_of(room)
        self.middle = np.reshape(room.shape.bounds, (2, 2)).mean(0)

    def envelope(self, programme: str | None) -> Tokens:
        """The encoder's input: topology, layout, walls, doors, windows, obstacles and the pieces that stay."""
        room = self.room
        return Tokens.join(
            [
                self._token("topology", programme=self.vocabulary.programme(programme)),
                self._token("layout", layout=(room.area**0.5, room.shape.length / 4, min(room.height, 2.5))),
                *self._walls(),
                *(self._opening("door", door) for door in room.doors[:MOST_OF_A_KIND]),
                *(self._opening("window", window) for window in room.windows[:MOST_OF_A_KIND]),
                *self._obstacles(),
                *(self.entity(e, "fixed") for e in _telling(room.entities)[:MOST_OF_A_KIND]),
            ]
        )

    def start(self) -> Tokens:
        return self._token("start")

    def entity(self, entity: Entity, kind: str = "entity") -> Tokens:
        wall, turn, offset, along = refer(entity, self.walls)
        return self._token(
            kind,
            entity.corners,
            category=self.vocabulary.category(entity.category) if kind == "entity" else 0,
            family=self.vocabulary.family(kind_of(entity.category)),
            edge=wall + 1,
            turn=turn + 1,
            pose=(*(entity.center - self.middle), math.cos(entity.facing), math.sin(entity.facing)),
            size=entity.size,
            t=along / self.walls.length[wall],
            offset=offset,
        )

    def _token(self, kind: str, corners: np.ndarray | None = None, **cells: Any) -> Tokens:
        cells["kind"] = KINDS.index(kind)
        values = np.full((1, sum(CONTINUOUS.values())), np.nan, np.float32)
        for name in COLUMNS.keys() & cells.keys():
            values[0, COLUMNS[name]] = cells[name]
        placed = np.zeros((4, 2)) if corners is None else corners - self.middle
        labels = np.array([[cells.get(name, 0) for name in CATEGORICAL]], np.int16)
        return Tokens(labels, values, placed[None].astype(np.float32))

    def _segment(self, kind: str, ends: np.ndarray, edge: int, **cells: Any) -> Tokens:
        pose = (*(ends.mean(0) - self.middle), *self.walls.inward[edge])
        flat = (ends - self.middle).ravel()
        return self._token(kind, ends[[0, 1, 1, 0]], edge=edge + 1, ends=flat, pose=pose, **cells)

    def _unbroken(self, openings: tuple[Opening, ...]) -> np.ndarray:
        """Each wall's longest stretch between the openings."""
        walls = self.walls
        ends = np.array([p for o in openings for p in (o.a, o.b)]).reshape(-1, 2)
        u, v = (a.reshape(len(walls), -1, 2) for a in walls.locate(ends))
        on = np.abs(v).max(2) < 0.15
        first, last = np.where(on, u.min(2), np.inf), np.where(on, u.max(2), -np.inf)
        wall, start, end = gaps(first, last, 0 * walls.length, walls.length)
        longest = np.zeros(len(walls))
        np.maximum.at(longest, wall, end - start)
        return longest

    def _walls(self) -> list[Tokens]:
        room, walls = self.room, self.walls
        depth = cast(walls.middle + 0.01 * walls.inward, walls.inward, segments_of(room.shape)).min(1).clip(0, 15)
        measures = np.c_[walls.length, depth, self._unbroken(room.doors), self._unbroken(room.doors + room.windows)]
        ends = np.stack([walls.start, walls.start + walls.along * walls.length[:, None]], 1)
        return [
            self._segment(
                "wall",
                ends[i],
                i,
                condition=_condition("open" if walls.open[i] else "solid"),
                wall=(*measures[i], *walls.corner[i]),
            )
            for i in range(len(walls))
        ]

    def _opening(self, kind: str, opening: Opening) -> Tokens:
        ends = np.array([opening.a, opening.b])
        along, before = self.walls.locate(ends)
        beyond = np.maximum(-along.mean(1), along.mean(1) - self.walls.length).clip(0)
        wall = int((np.abs(before).max(1) + beyond).argmin())
        return self._segment(
            kind,
            ends[along[wall].argsort()],
            wall,
            condition=_condition(opening.swing),
            t=along[wall].mean() / self.walls.length[wall],
            size=(opening.width, 0, 0),
            level=np.nan if opening.sill is None else opening.sill,
        )

    def _obstacles(self) -> list[Tokens]:
        shapes = [(o, shapely.MultiPoint(o.polygon).oriented_envelope) for o in self.room.obstacles]
        tokens = []
        for obstacle, box in sorted(shapes, key=lambda pair: -pair[1].area)[:MOST_OF_A_KIND]:
            if box.area > 0:
                corners = shapely.get_coordinates(box.normalize())[:4]
                (dx, dy), depth = corners[1] - corners[0], math.dist(corners[1], corners[2])
                width = math.hypot(dx, dy)
                tokens.append(
                    self._token(
                        "obstacle",
                        corners,
                        condition=_condition(obstacle.kind),
                        pose=(*(corners.mean(0) - self.middle), -dy / width, dx / width),
                        size=(width, depth, min(obstacle.top, 2.5)),
                        level=max(obstacle.bottom, 0),
                    )
                )
        return tokens


def _telling(entities: Sequence[Entity]) -> list[Entity]:
    """The pieces that shape a layout, the largest first. A worktop stands for the units under it."""
    tops = [e.footprint for e in entities if e.category == "worktop"]

    def covered(e: Entity) -> bool:
        return e.category in ("base cabinet", "filler") and bool(shapely.contains_xy(tops, *e.center).any())

    kept = (e for e in entities if e.z < 1 and e.top > FLAT and kind_of(e.category) != "chair" and not covered(e))
    return sorted(kept, key=lambda e: -e.size[0] * e.size[1])


def _condition(name: str | None) -> int:
    return CONDITIONS.index(name) + 1 if name in CONDITIONS else 0
