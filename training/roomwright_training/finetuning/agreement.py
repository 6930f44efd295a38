"""What fine-tuning does: on storeys that it has not seen, beside their author's layouts, and on generated rooms."""

import math
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from tabulate import tabulate

from roomwright import api
from roomwright.errors import InputError
from roomwright.library.projects import read_project
from roomwright.networks import LAYOUT_WEIGHTS
from roomwright.rooms.catalogue import item_of, kind_of
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import OTHER, Entity, Room
from roomwright.rules.metrics import scores
from roomwright.sbm.weights import read_weights

from ..rooms.outlines import KINDS, random_room
from .finetune import Tuning, learn

NEAR = 0.75
SEEDS = 3
SEED = 2**42  # no shard has this number


def matches(theirs: Sequence[Entity], ours: Sequence[Entity]) -> int:
    """Pairs of one family that stand within `NEAR` and face alike. No piece is in two."""

    def agree(a: Entity, b: Entity) -> bool:
        facing = math.cos(a.facing - b.facing)
        alike = (abs(facing) if item_of(a.category).symmetric else facing) > 0.85
        return alike and kind_of(a.category) == kind_of(b.category) and math.dist(a.center, b.center) < NEAR

    pairs = np.array([[agree(a, b) for b in ours] for a in theirs]).reshape(len(theirs), len(ours))
    return int(pairs[linear_sum_assignment(pairs, maximize=True)].sum())


def habits_table(model: Path, storeys: Sequence[str], count: int, tuning: Tuning) -> str:
    rooms = read_project(model)
    if strange := set(storeys) - (known := {room.storey for room in rooms}):
        raise InputError(f'{model} has no storey "{strange.pop()}", only {", ".join(sorted(known))}')
    if not (held_out := [r for r in rooms if r.storey in storeys and _main(r) and programme_for(r.room_type, r.area)]):
        raise InputError("the storeys to hold out have no furnished rooms")
    with tempfile.TemporaryDirectory() as folder:
        tuned, began = Path(folder, "tuned.safetensors"), time.process_time()
        said = list(learn([room for room in rooms if room.storey not in storeys], tuning.base(), tuned, tuning))
        said[-2:] = [f"Tuned in {time.process_time() - began:.0f} s of CPU time"]
        habits, rng = read_weights(tuned).habits, np.random.default_rng(SEED)
        assert habits
        groups = {"Held-out storeys": held_out}
        for name, own in (("Generated, of the tuned kinds", True), ("Generated, of other kinds", False)):
            if kinds := [kind for kind in KINDS if (kind in habits.programmes) == own]:
                groups[name] = [random_room(rng, kinds[i % len(kinds)]) for i in range(count)]
        rows = [
            (f"{name} ({len(some)})", when, *_measure(some, weights, SEEDS if some is held_out else 1))
            for name, some in groups.items()
            for when, weights in (("Before", tuning.start or LAYOUT_WEIGHTS), ("After", tuned))
        ]
    headers = ["Rooms", "Weights", "Recall", "Precision", "Complete %", "Pieces", "Cov", "Nav", "OC"]
    return "\n".join([*said, tabulate(rows, headers, "github", floatfmt=["", "", ".2f", ".2f", *[".1f"] * 4, ".2f"])])


def _main(room: Room) -> list[Entity]:
    """The pieces that do not come with a host."""
    return [e for e in room.entities if item_of(e.category).stands]


def _measure(rooms: list[Room], weights: Path, seeds: int) -> list[float | None]:
    """Recall is of the author's main pieces; precision, of our pieces of the families that the author used there."""
    rows, agreed, drawn, placed = [], 0, 0, 0
    for room, seed in ((room, seed) for room in rooms for seed in range(seeds)):
        emptied = replace(room, entities=tuple(e for e in room.entities if e.category == OTHER))
        outcome, theirs = api.furnish_room(emptied, api.Wishes(seed), weights=weights), _main(room)
        ours = [e for e in outcome.room.entities if kind_of(e.category) in {kind_of(t.category) for t in theirs}]
        agreed, drawn, placed = agreed + matches(theirs, ours), drawn + len(theirs), placed + len(ours)
        found = scores(outcome.room, programme_for(room.room_type, room.area))
        rows.append((100 * (not outcome.missing), len(outcome.room.entities), found.cov, found.nav, found.oc))
    agreement = [agreed / drawn, agreed / max(placed, 1)] if drawn else [None, None]
    return [*agreement, *np.nanmean(np.array(rows, float), 0)]
