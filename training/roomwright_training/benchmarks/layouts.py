"""Quality and speed: the model beside its teacher on new generated rooms, and whole files from a cold start."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from tabulate import tabulate

from roomwright.networks import networks
from roomwright.rooms.programmes import Programme, programme_for
from roomwright.rooms.room import Layout, Room
from roomwright.rules.finish import finish
from roomwright.rules.metrics import scores
from roomwright.sbm.furnisher import Furnisher
from roomwright.sbm.model import SBM

from ..rooms.designer import design
from ..rooms.outlines import random_room, random_type
from ..scale.measure import watched

SEED = 2**40  # no shard has this number
TESSELLATE = """
import os, sys, ifcopenshell, ifcopenshell.geom
for _ in ifcopenshell.geom.iterate(ifcopenshell.geom.settings(), ifcopenshell.open(sys.argv[1]), os.cpu_count()): pass
"""


def programme_of(room: Room) -> Programme:
    """For a room that is known to have one."""
    programme = programme_for(room.room_type, room.area)
    assert programme
    return programme


def layout_table(count: int, weights: Path | None) -> str:
    """The untrained network shows how much of the result is owed to the masks and the ranking alone."""
    rng = np.random.default_rng(SEED)
    rooms = [random_room(rng, random_type(rng)) for _ in range(count)]
    trained = networks(weights).furnisher
    torch.manual_seed(0)
    untrained = Furnisher(SBM(trained.model.vocabulary, trained.model.config).eval())

    def designer(room: Room, programme: Programme) -> list[Layout]:
        draft = design(room, programme, rng)
        return [Layout(finish(draft.floor, frozenset()), draft.final_score, programme.missing(draft.floor.entities))]

    makers = {"Model": trained.layouts, "Designer": designer, "Untrained network": untrained.layouts}
    rows = [(name, *_measure(rooms, make)) for name, make in makers.items()]
    quality, speed = ("Rules' score", "Complete %", "Pieces", "Cov", "Nav", "OC"), ("Median s", "95th % s", "Worst s")
    headers = ["Layouts by", *quality, *speed]
    return tabulate(rows, headers, "github", floatfmt=["", *[".1f"] * 5, ".2f", *[".3f"] * 3])


def _measure(rooms: list[Room], make: Callable[[Room, Programme], list[Layout]]) -> list[float]:
    rows, seconds = [], []
    for room in rooms:
        programme, began = programme_of(room), time.perf_counter()
        best = make(room, programme)[0]
        seconds.append(time.perf_counter() - began)
        found = scores(replace(room, entities=best.entities), programme)
        rows.append((best.score, 100 * (not best.missing), len(best.entities), found.cov, found.nav, found.oc))
    return [*np.nanmean(np.array(rows, float), 0), *np.percentile(seconds, [50, 95, 100])]


def model_table(models: Sequence[Path], weights: Path | None) -> str:
    """Whole processes, one after another. Tessellation uses every core."""
    rows = [(model.name, *cold_times(model, weights)) for model in models]
    headers = ["Model", "Tessellation s", "`rooms` s", "`furnish` s", "Peak MB"]
    return tabulate(rows, headers, "github", floatfmt=["", ".1f", ".1f", ".1f", ".0f"])


def cold_times(model: Path, weights: Path | None) -> tuple[float, float, float, float]:
    """Seconds to tessellate, to list the rooms and to furnish, and the last's megabytes; NaN for a refused model."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["-o", str(Path(folder, "out.ifc")), *(["--weights", str(weights)] if weights else [])]
        try:
            _, read, _ = watched("-m", "roomwright", "rooms", str(model))
            _, furnished, peak = watched("-m", "roomwright", "furnish", str(model), *options)
            _, tessellated, _ = watched("-c", TESSELLATE, str(model))
        except subprocess.CalledProcessError:  # the command has said why
            return np.nan, np.nan, np.nan, np.nan
    return tessellated, read, furnished, peak
