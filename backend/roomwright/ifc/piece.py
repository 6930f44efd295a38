"""One of our pieces as an editor knows it. Standard library only, as Blender without Bonsai has no Shapely."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

Record = dict[str, Any]

FAR = 1000.0  # metres from the origin, beyond which single precision blurs millimetres


class Pose(NamedTuple):
    """An upright frame: its origin in metres, and its turn about Z."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    angle: float = 0.0

    def of(self, inner: "Pose") -> "Pose":
        """A frame that is given within this one, as seen from outside.

        >>> [round(value, 2) for value in Pose(10, 0, 0, math.pi / 2).of(Pose(1, 0, 3))]
        [10.0, 1.0, 3, 1.57]
        """
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x, y = self.x + cos * inner.x - sin * inner.y, self.y + sin * inner.x + cos * inner.y
        return Pose(x, y, self.z + inner.z, self.angle + inner.angle)

    def inverse(self) -> "Pose":
        return Pose(angle=-self.angle).of(Pose(-self.x, -self.y, -self.z))

    def is_near(self, other: "Pose") -> bool:
        """Within what Blender's single precision blurs."""
        turn = math.remainder(self.angle - other.angle, math.tau)
        return math.dist(self[:3], other[:3]) < 0.002 and abs(turn) < 0.002


@dataclass(frozen=True)
class OwnType:
    """A type of the user's, which stands for a category."""

    guid: str
    name: str
    size: tuple[float, float, float]
    origin: Pose  # the type's frame within the piece's
    library: str = ""  # the file to take it from, if the project lacks it

    @classmethod
    def of(cls, record: Record) -> "OwnType":
        return cls(**{**record, "size": tuple(record["size"]), "origin": Pose(*record["origin"])})


@dataclass(frozen=True)
class Piece:
    category: str
    size: tuple[float, float, float]
    pose: Pose  # in the model's world: the middle of the underside, with the front towards -Y
    home: Pose  # where it was laid out or last unpinned
    cutouts: tuple[tuple[float, float, float, float], ...] = ()
    pinned: bool = False
    own: OwnType | None = None
    guid: str | None = None  # None until it is in a file

    @classmethod
    def of(cls, record: Record) -> "Piece":
        poses: Record = {key: Pose(*record[key]) for key in ("pose", "home")}
        shape: Record = {"size": tuple(record["size"]), "cutouts": tuple(map(tuple, record["cutouts"]))}
        own: Record = {"own": record["own"] and OwnType.of(record["own"])}
        return cls(**record | poses | shape | own)

    @property
    def record(self) -> Record:
        return vars(self) | {"own": self.own and dict(vars(self.own))}  # `asdict` takes twenty times as long

    @property
    def stays(self) -> bool:
        """Whether a new layout goes around it: a piece that the user moved counts as pinned."""
        return self.pinned or not self.pose.is_near(self.home)

    @property
    def look(self) -> str:
        """The same for pieces that can share a mesh."""
        if self.own:
            return f"{self.own.guid} {round(math.degrees(self.own.origin.angle))} {self.own.origin.z:z.3f}"
        millimetres = (round(1000 * value) for values in (self.size, *self.cutouts) for value in values)
        return " ".join((self.category, *map(str, millimetres)))

    def at(self, pose: Pose) -> "Piece":
        """Where an editor shows it. Its exact place is kept unless it was really moved."""
        return self if pose.is_near(self.pose) else replace(self, pose=pose)

    def with_pin(self, pinned: bool) -> "Piece":
        return replace(self, pinned=pinned, home=self.home if pinned else self.pose)
