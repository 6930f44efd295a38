"""From placed runs and appliances to a fitted kitchen: base units, a continuous worktop and wall units."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from ..rooms.catalogue import item_of
from ..rooms.room import Entity
from ..rooms.standards import rules
from .blockers import Layer
from .floor import Floor
from .geometry import gaps

SLIVER = 0.015  # a narrower gap gets no filler

Stretch = tuple[float, float]  # along a run, in its own frame


def finish(floor: Floor, banned: frozenset[str]) -> tuple[Entity, ...]:
    """The floor's new pieces, with each run replaced by the units that make it up."""
    pieces = [e for e in floor.pieces if not item_of(e.category).casework and not _trapped_rug(e, floor)]
    fitted = [e for e in pieces if item_of(e.category).fitted]
    loose = [e for e in fitted if item_of(e.category).fitted == "in run" and not any(_in(r, e) for r in floor.runs)]
    runs = [*floor.runs, *(replace(e, category="kitchen run") for e in loose)]
    units = [unit for run in runs for unit in _units(run, [e for e in fitted if _in(run, e)], floor)]
    return (*pieces, *(unit for unit in units if unit.category not in banned))


def _trapped_rug(piece: Entity, floor: Floor) -> bool:
    """A rug lies under its seating group and under nothing else."""
    if piece.category != "rug":
        return False
    group = {"sofa", "armchair", *(item_of(c.piece).family for c in item_of("sofa").companions)}
    return any(item_of(e.category).family not in group and _in(piece, e) for e in floor.entities)


def _in(host: Entity, piece: Entity) -> bool:
    return host.footprint.intersection(piece.footprint).area > 0.005


def _extent(run: Entity, piece: Entity) -> Stretch:
    x = (piece.corners - run.center) @ np.subtract(run.at(1, 0), run.center)
    return max(float(x.min()), -run.size[0] / 2), min(float(x.max()), run.size[0] / 2)


def _rest(run: Entity, taken: list[Stretch]) -> list[Stretch]:
    half = np.array([run.size[0] / 2])
    first, last = np.array(taken).reshape(-1, 2).T
    _, starts, ends = gaps(first[None], last[None], -half, half)
    return [(a, b) for a, b in zip(starts.tolist(), ends.tolist(), strict=True) if b - a > SLIVER]


def _modules(start: float, end: float) -> Iterator[Stretch]:
    """Standard widths, and whatever is left over.

    >>> [round(b - a, 2) for a, b in _modules(0, 1.45)]
    [0.6, 0.8, 0.05]
    """
    units = rules().kitchen_units
    while (left := end - start + 0.001) > SLIVER:
        fitting = [unit for unit in units if unit <= left]
        width = units[0] if left >= units[0] + min(units) else max(fitting, default=end - start)
        yield start, start + width
        start += width


def _piece(run: Entity, category: str, stretch: Stretch) -> Entity:
    item, (start, end) = item_of(category), stretch
    depth, height = item.sizes[0][1] if category == "wall cabinet" else run.size[1], item.sizes[0][2]
    center = run.at((start + end) / 2, (run.size[1] - depth) / 2)
    return Entity(category, center, (round(end - start, 3), depth, height), run.facing, item.z, ours=True)


def _units(run: Entity, appliances: list[Entity], floor: Floor) -> Iterator[Entity]:
    taken, narrowest = {e: _extent(run, e) for e in appliances}, min(rules().kitchen_units) - 0.005
    # No door opens where the next leg of the run stands before this one.
    blind = [_extent(run, o) for o in floor.runs if o is not run and o.footprint.distance(run.footprint) < 0.02]
    blind = [(a, b) for a, b in blind if b - a > 0.1]
    modules = [module for rest in _rest(run, [*taken.values(), *blind]) for module in _modules(*rest)]
    yield from (_piece(run, "base cabinet" if b - a > narrowest else "filler", (a, b)) for a, b in modules)
    yield from (_piece(run, "filler", rest) for rest in _rest(run, [*taken.values(), *modules]))
    yield from _worktops(run, taken)
    below = [*modules, *blind, *(stretch for e, stretch in taken.items() if not _is_tall(e) and not _is_hooded(e))]
    if uppers := [_piece(run, "wall cabinet", (a, b)) for a, b in sorted(below) if b - a > narrowest]:
        yield from compress(uppers, floor.fit(uppers, Layer.AISLE | Layer.RUN))


def _worktops(run: Entity, taken: dict[Entity, Stretch]) -> Iterator[Entity]:
    holes = [((a + b) / 2, b - a, *hole) for e, (a, b) in taken.items() if (hole := item_of(e.category).hole)]
    for start, end in _rest(run, [stretch for e, stretch in taken.items() if _is_tall(e)]):
        cutouts = tuple(
            (round(x - (start + end) / 2, 3), 0.0, round(width - 2 * margin, 3), depth)
            for x, width, margin, depth in holes
            if start < x < end
        )
        yield replace(_piece(run, "worktop", (start, end)), cutouts=cutouts)


def _is_tall(appliance: Entity) -> bool:
    """Does it break the worktop?"""
    return not item_of(appliance.category).hole and appliance.top > item_of("worktop").z + 0.01


def _is_hooded(appliance: Entity) -> bool:
    return any(companion.at == "above" for companion in item_of(appliance.category).companions)
