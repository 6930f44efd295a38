"""Doors, windows and open sides, found on a room's outline by geometry alone."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from ..rooms.room import Obstacle, Opening
from .fabric import Fabric, Role
from .gaps import DEEP_REACH, Gap, Gaps
from .plans import covering, edges, frame, grown, left_of, level, point, polygons, rectangle, share, union

DOOR_CLEARANCE = 0.6
WINDOW_CLEARANCE = 0.3
REACH = 0.4  # how far the middle of a door or window may lie behind the outline
STEP = 0.5  # a door's threshold lies within this of the floor
WIDEST_DOORWAY = 2.4  # a wider hole in a wall is an open side
WIDEST_GAP = 1.3  # between the ends of two walls, to count as a doorway
WALL_REACH = 0.2  # how far behind the outline a wall may stand
DEAD_SPACE = 0.9  # or this far, if the floor between belongs to nothing


@dataclass(frozen=True)
class Openings:
    doors: tuple[Opening, ...]
    windows: tuple[Opening, ...]
    open_sides: tuple[Opening, ...]
    reserved: tuple[Obstacle, ...]  # room for doors and windows that are not on the outline, or not square to it


def openings_of(shape: shapely.Polygon, floor: float, ceiling: float, gaps: Gaps, fabric: Fabric) -> Openings:
    sides = edges(shape)
    near = [g for g in gaps.near(shape, floor - STEP, ceiling) if g.bottom > floor - STEP or g.top > floor + 1.2]
    fitted = union(g.plan for g in near if g.kind != "hole" and g.bottom < floor + 1.0 < g.top)
    doors, windows, glazing, wide, reserved = [], [], [], [], []
    for gap in near:
        sill = gap.bottom - floor
        jambs = (_jambs(gap, sides, REACH) or _deep_jambs(gap, sides, floor, fabric)) if gap.top > floor + 0.3 else None
        if gap.kind == "door":
            if sill < STEP:
                doors += [_door(gap, jambs)] if jambs else []
                if spare := _beyond(gap, jambs, shape, DOOR_CLEARANCE):
                    reserved += [Obstacle("keep clear", ring, 0.0, 2.0) for ring in covering(spare)]
        elif gap.kind == "window":
            windows += [replace(jambs, sill=max(sill, 0.0))] if jambs and gap.bottom < ceiling - 0.2 else []
            if sill < 1.8 and (spare := _beyond(gap, jambs, shape, WINDOW_CLEARANCE)):
                reserved += [Obstacle("ceiling", ring, max(sill + 0.5, 1.5)) for ring in covering(spare)]
        elif not jambs and gap.kind == "hole" and sill < 0.35 and shape.contains(gap.plan.centroid):
            through = rectangle(
                gap.center, gap.axis, (-gap.width / 2, gap.width / 2), (-DOOR_CLEARANCE, DOOR_CLEARANCE)
            )
            reserved += [Obstacle("keep clear", ring, 0.0, 2.0) for ring in covering(through & shape)]
        elif not jambs or sill > 1.8:
            continue
        elif gap.kind == "glazing":
            glazing.append(replace(jambs, sill=max(sill, 0.0)))
        elif share(gap.plan, grown(fitted, gap.depth)) > 0.5:
            continue  # the hole for a curtain wall, or for a door that does not say that it fills it
        elif sill > 0.35 or gap.top < floor + 1.6:
            windows.append(replace(jambs, sill=max(sill, 0.0)))
        elif gap.width > WIDEST_DOORWAY:
            wide.append(jambs)
        else:
            doors.append(replace(jambs, swing="none"))
    walls = union([fabric.walls(shape, floor, WALL_REACH), fitted])
    # A model of spaces alone says nothing of which sides are open.
    doorways, open_sides = _unwalled(sides, walls) if fabric.has_walls(floor) else ([], [])
    open_sides = [side for side in open_sides if not _faces_dead_space(side, floor, fabric)] + wide
    return Openings(
        _distinct(doors + doorways), _distinct(windows) + _joined(glazing), tuple(open_sides), tuple(reserved)
    )


def _jambs(gap: Gap, sides: np.ndarray, reach: float) -> Opening | None:
    """Where a gap lies on an outline, in the outline's direction."""
    uv = (sides - gap.center) @ frame(gap.axis).T
    run, rise = (uv[:, 1] - uv[:, 0]).T
    parallel = np.abs(rise) < 0.6 * np.abs(run)
    uv, run, rise = uv[parallel], run[parallel], rise[parallel]
    u = uv[..., 0].clip(-gap.width / 2, gap.width / 2)
    v = uv[:, :1, 1] + (u - uv[:, :1, 0]) * (rise / run)[:, None]
    behind = v.mean(1) * np.sign(run)  # from the side out to the gap's middle
    spans = np.ptp(u, axis=1)
    facing = (spans > 0.01) & (behind > -gap.depth / 2 - 0.1) & (behind < max(reach, gap.depth / 2 + 0.15))
    if not facing.any():
        return None
    best = np.argmax(np.where(facing, spans - 0.1 * np.abs(behind), -np.inf))
    facing &= (np.sign(run) == np.sign(run[best])) & (np.abs(behind - behind[best]) < 0.03 + np.abs(rise / run))
    ends = np.stack([u[facing], v[facing]], axis=-1).reshape(-1, 2)
    ends = ends[np.argsort(ends[:, 0] * np.sign(run[best]))[[0, -1]]]
    if np.ptp(ends[:, 0]) < min(0.3, gap.width / 2):
        return None
    a, b = gap.center + ends @ frame(gap.axis)
    return Opening(point(a), point(b))


def _deep_jambs(gap: Gap, sides: np.ndarray, floor: float, fabric: Fabric) -> Opening | None:
    """The jambs of a door or window in the outer leaf of a thick wall."""
    if gap.kind not in ("door", "window") or not (jambs := _jambs(gap, sides, DEEP_REACH)):
        return None
    reveal = shapely.MultiPoint([jambs.a, jambs.b, gap.center]).convex_hull
    return jambs if share(reveal, fabric.walls(reveal, floor)) > 0.7 else None


def _door(gap: Gap, jambs: Opening) -> Opening:
    """In IFC a leaf swings toward the door's +Y, and a left-hand one hangs at its low X."""
    operation = gap.operation
    if any(word in operation for word in ("SLIDING", "FOLDING", "ROLLING", "REVOLVING", "LIFTING")):
        return replace(jambs, swing="none")
    along = np.subtract(jambs.b, jambs.a) / jambs.width
    if "SWING" not in operation or gap.placed is None or abs(gap.placed[:2, 0] @ along) < 0.7:
        return jambs
    inward = "DOUBLE_SWING" in operation or gap.placed[:2, 1] @ left_of(along) > 0
    hinge: Literal["a", "b", "both"] = "both"
    if not operation.startswith("DOUBLE_DOOR"):
        hinge = "a" if operation.endswith("LEFT") == (gap.placed[:2, 0] @ along > 0) else "b"
    return replace(jambs, swing="in" if inward else "out", hinge=hinge)


def _beyond(gap: Gap, jambs: Opening | None, shape: shapely.Polygon, depth: float) -> shapely.Geometry | None:
    """The floor that a door or window needs as it is placed, if the floor before its jambs is not all of it."""
    axis = gap.axis if gap.placed is None else level(gap.placed[:2, 0])
    if axis is None:
        return None
    uv = (shapely.get_coordinates(gap.hull or gap.plan) - gap.center) @ frame(axis).T
    middle = gap.center + (uv.min(0) + uv.max(0)) / 2 @ frame(axis)
    half = abs(np.ptp(uv[:, 0]) / 2 - 0.08)  # less the frame
    close = rectangle(middle, axis, (-half, half), (-REACH, REACH)) & shape
    if close.area <= 0.05 * half:
        return None
    reach = depth + shapely.linestrings([middle - half * axis, middle + half * axis]).distance(close)
    needed = rectangle(middle, axis, (-half, half), (-reach, reach)) & shape
    if jambs:
        along = np.subtract(jambs.b, jambs.a) / jambs.width
        if (needed - rectangle(np.array(jambs.a), along, (0, jambs.width), (0, depth))).area < 0.015:
            return None
    return needed


def _unwalled(sides: np.ndarray, walls: shapely.Geometry) -> tuple[list[Opening], list[Opening]]:
    """Stretches with no wall behind them: the doorways within a wall, and the open sides."""
    lengths = np.linalg.norm(sides[:, 1] - sides[:, 0], axis=1)
    axes = (sides[:, 1] - sides[:, 0]) / lengths[:, None]
    strips = shapely.polygons(
        sides[:, [0, 1, 1, 0]] + left_of(axes)[:, None] * np.repeat([-WALL_REACH, 0.03], 2)[:, None]
    )
    doorways, stretches = [], []
    for (start, end), axis, length, behind in zip(
        sides, axes, lengths, shapely.intersection(strips, walls), strict=True
    ):
        along = [(shapely.get_coordinates(p) - start) @ axis for p in polygons(behind)]
        reached = 0.0
        for low, high in [*sorted((u.min(), u.max()) for u in along), (length, length)]:
            if (width := low - reached) > 0.02:
                stretch = Opening(point(start + reached * axis), point(end if low == length else start + low * axis))
                if 0.55 < width <= WIDEST_GAP and width < length - 0.3:
                    doorways.append(replace(stretch, swing="none"))
                else:
                    stretches.append(stretch)
            reached = max(reached, high)
    # Along a curve, many short stretches make one opening.
    chains = shapely.get_parts(shapely.line_merge(shapely.MultiLineString([(s.a, s.b) for s in stretches])))
    passable = {xy for chain in chains if chain.length > 0.45 for xy in chain.coords}
    return doorways, [s for s in stretches if s.a in passable]


def _faces_dead_space(side: Opening, floor: float, fabric: Fabric) -> bool:
    """Whether a space merely stops short of its wall, as under the eaves or before a lining."""
    start, axis = np.array(side.a), np.subtract(side.b, side.a) / side.width
    behind = rectangle(start, axis, (0.1 * side.width, 0.9 * side.width), (-DEAD_SPACE, -0.05))
    reach = behind - fabric.walls(behind, floor)
    strip = union(part for part in polygons(reach) if part.dwithin(_line(side), 0.06))
    far_end = rectangle(start, axis, (0, side.width), (-DEAD_SPACE, 0.02 - DEAD_SPACE))
    used = fabric.near([Role.SPACE, Role.STAIR], behind, floor + 0.2, floor + 1.0)
    return not strip.intersects(far_end) and all((body.plan & strip).area < 0.02 for body in used)


def _line(opening: Opening) -> shapely.LineString:
    return shapely.LineString([opening.a, opening.b])


def _distinct(openings: list[Opening]) -> tuple[Opening, ...]:
    """One of each: a door through a wall of several layers has a hole in every one."""
    kept, lines = list[Opening](), list[shapely.LineString]()
    for opening in sorted(openings, key=lambda o: (o.swing == "none", round(o.sill or 0, 2), -round(o.width, 3))):
        if not (kept and shapely.dwithin(lines, shapely.points([[opening.a], [opening.b]]), 0.02).all(0).any()):
            kept.append(opening)
            lines.append(_line(opening))
    return tuple(kept)


def _joined(panels: list[Opening]) -> tuple[Opening, ...]:
    """Glass panels in a row, or one above another, as one window with the lowest sill."""
    windows: list[Opening] = []
    for panel in panels:
        axis = np.subtract(panel.b, panel.a) / panel.width
        row = [
            w
            for w in windows
            if _line(w).dwithin(_line(panel), 0.2)
            and np.abs(np.subtract([w.a, w.b], panel.a) @ left_of(axis)).max() < 0.02
        ]
        ends = sorted((p for w in (*row, panel) for p in (w.a, w.b)), key=lambda p: np.subtract(p, panel.a) @ axis)
        windows = [w for w in windows if w not in row]
        windows.append(Opening(ends[0], ends[-1], sill=min(w.sill or 0.0 for w in (*row, panel))))
    return tuple(windows)
