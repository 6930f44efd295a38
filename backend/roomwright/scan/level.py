"""A cloud stood upright, in metres and square to its walls."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from . import limits
from .cells import one_a_cell
from .cloud import Cloud, Photograph, parts, some
from .frame import SWAPS, Frame
from .levelling.directions import floor_normal, plumbed, upright_axes
from .levelling.evidence import objection
from .levelling.patches import Patches, Sampler
from .levelling.stance import UNITS, stances
from .levelling.storeys import Storey, storeys_of
from .scene import Level

CELL = 0.02
BATCH = 1 << 21  # points that are thinned at a time, so that a dense cloud is never sorted whole
FARTHEST = 1500.0  # metres from the middle, as far as voxels are numbered
FEWEST_POINTS = 500
SPACING = 0.07  # metres; coarser patches would blur a slab's two faces into one


@dataclass(frozen=True)
class Hints:
    """The user's word, in place of what would be found."""

    up: str | None = None  # "x", "-x", "y", "-y", "z" or "-z"; a tilt from it is still taken out
    unit: str | float | None = None  # a name in UNITS, or metres to one of the file's
    heading: float | None = None  # of the walls, in degrees from the result's +X
    floor: float | None = None  # the lowest floor's height, in the result's frame

    def __post_init__(self) -> None:
        if self.up is not None and self.up not in SWAPS:
            raise InputError(f"the up axis must be one of {', '.join(SWAPS)}, not {self.up}")
        if self.unit is not None and not 0 < (self.metres or 0) < math.inf:
            raise InputError(f"the unit must be one of {', '.join(UNITS)} or a length in metres, not {self.unit}")
        if not math.isfinite((self.heading or 0) + (self.floor or 0)):
            raise InputError("the heading and the floor's height must be numbers")

    @property
    def metres(self) -> float | None:
        return UNITS.get(self.unit) if isinstance(self.unit, str) else self.unit


@dataclass(frozen=True, eq=False)
class Levelled:
    """Everything here is in the working frame, which depends on the points alone and not on how the file holds them."""

    points: np.ndarray  # (M, 3) float32, at most one a cell
    colours: np.ndarray | None
    levels: tuple[Level, ...]
    frame: Frame
    found: str  # one line for the user
    photographs: tuple[Photograph, ...] = ()


def level(cloud: Cloud, hints: Hints = Hints()) -> Levelled:
    """Raises InputError for a cloud that is no room."""
    frame, patches = _stood_up(cloud, hints)
    lift = float(frame.result(frame.middle)[2])
    storeys = storeys_of(patches, None if hints.floor is None else hints.floor - lift)
    if None in (hints.up, hints.unit, hints.floor) and (reason := objection(patches, storeys)):
        raise _no_room(reason)
    # The floor lies in the middle of a layer of cells, where rounding cannot share it out between two.
    frame = _centred(frame, cloud, storeys[0].floor + lift - CELL / 2, hints.heading is None)
    drop = frame.shift[2] - lift
    levels = tuple(Level(storey.floor - drop, storey.ceiling - drop) for storey in storeys)
    points, kept = _thinned(cloud.points, frame)
    colours = None if cloud.colours is None else cloud.colours.take(kept, axis=0)
    photographs = tuple(_moved(photograph, frame) for photograph in cloud.photographs)
    return Levelled(points, colours, levels, frame, _found(frame, storeys, lift), photographs)


def _no_room(reason: str) -> InputError:
    return InputError(f"the cloud is no room: {reason}")


def _check_size(patches: Patches, up: np.ndarray, unit: float) -> None:
    extents = np.ptp(np.quantile(patches.points @ upright_axes(up, patches).T, [0.005, 0.995], axis=0), axis=0) * unit
    limits.check(extents[:2].max(), limits.WIDTH, "m from end to end", "the cloud")
    limits.check(extents[2], limits.HEIGHT, "m from bottom to top", "the cloud")
    limits.check(patches.areas.sum() * unit**2, limits.SURFACE, "m² of surface", "the cloud")


def _stood_up(cloud: Cloud, hints: Hints) -> tuple[Frame, Patches]:
    """A frame that lacks only its origin, and the patches in its directions and in metres from its middle."""
    if len(cloud.points) < FEWEST_POINTS:
        raise _no_room(f"it has only {len(cloud.points)} points")
    sampler = Sampler(cloud.points)
    patches = sampler.patches()
    best = max(stances(cloud, patches, hints.up, hints.metres), key=lambda stance: stance.score, default=None)
    if best is None:
        raise _no_room(f"it shows no walls, or is no building up to {limits.WIDTH} m long and {limits.HEIGHT} m high")
    _check_size(patches, best.up, best.unit)
    up = best.up
    if patches.spacing * best.unit > 1.35 * SPACING:
        patches = sampler.finer(patches, SPACING / best.unit)
        up = plumbed(patches, up)
    frame = Frame(up, best.unit, sampler.middle)
    upright = patches.turned(frame.axes, frame.unit)
    if upright.standing.any():
        up = floor_normal(upright, [storey.floor for storey in storeys_of(upright)]) @ frame.axes
        frame = replace(frame, up=up)
    x, y, _ = frame.upright @ upright_axes(up, patches)[0]
    frame = replace(frame, turn=math.atan2(y, x) if hints.heading is None else math.radians(hints.heading))
    patches = patches.turned(frame.axes, frame.unit)
    if not patches.standing.any():
        raise _no_room("it shows no walls")
    return frame, patches


def _centred(frame: Frame, cloud: Cloud, height: float, may_turn: bool) -> Frame:
    """With the origin amid the points, and the quarter turn that has them lean most towards +X."""
    plan = frame.result(cloud.points[some(len(cloud.points), 20_000)])
    sides = np.quantile(frame.from_result(plan)[:, :2], np.linspace(0.02, 0.98, 25), axis=0)
    x, y = sides[[0, -1]].mean(axis=0)
    lean = sides.mean(axis=0) - (x, y)
    origin = complex(x, y) * np.exp(1j * frame.turn)
    quarters = round(math.atan2(lean[1], lean[0]) / (math.pi / 2)) if may_turn else 0
    turn = math.remainder(frame.turn + quarters * math.pi / 2, math.tau)
    return replace(frame, turn=turn, shift=(float(origin.real), float(origin.imag), float(height)))


def _thinned(points: np.ndarray, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """The points that are kept, in the working frame, and their indices."""
    matrix, offset = frame.axes.T * frame.unit, frame.working(frame.middle)
    working = np.empty(points.shape, np.float32)
    for part in parts(len(points)):
        working[part] = (points[part] - frame.middle) @ matrix + offset
    batches = []
    for part in parts(len(points), BATCH):
        rows = part.start + one_a_cell(working[part], CELL)
        batches.append(rows[(np.abs(working[rows, 0]) < FARTHEST) & (np.abs(working[rows, 1]) < FARTHEST)])
    kept = np.concatenate(batches)
    if len(batches) > 1:
        kept = kept[one_a_cell(working.take(kept, axis=0), CELL)]
    return working.take(kept, axis=0), kept


def _moved(photograph: Photograph, frame: Frame) -> Photograph:
    pose = np.eye(4)
    pose[:3, :3] = frame.axes @ photograph.pose[:3, :3] * frame.unit
    pose[:3, 3] = frame.working(photograph.pose[:3, 3])
    return replace(photograph, pose=pose)


def _found(frame: Frame, storeys: list[Storey], lift: float) -> str:
    unit = next((name for name, metres in UNITS.items() if metres == frame.unit), f"{frame.unit:g} m")
    heading = round((math.degrees(frame.turn) + 45) % 90 - 45, 1) + 0.0
    heights = "; ".join(
        f"floor at {storey.floor + lift:z.2f} m, {storey.ceiling - storey.floor:.2f} m high"
        + ("" if storey.ceiling_area else " (estimated)")
        for storey in storeys
    )
    return (
        f"{frame.axis.upper()} up, tilted {math.degrees(frame.tilt):.1f}°, unit {unit}, walls at {heading:.1f}°, "
        f"{len(storeys)} {'storey' if len(storeys) == 1 else 'storeys'}: {heights}"
    )
