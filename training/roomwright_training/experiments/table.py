"""The paper's controlled table: every method trained from nothing, on one split and one budget, and scored alike."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
import torch
from tabulate import tabulate

from roomwright.files import replacing
from roomwright.rooms.jsonl import read_records
from roomwright.rooms.programmes import Programme, programme_for
from roomwright.rooms.room import Entity, Room
from roomwright.rules.metrics import scores
from roomwright.sbm.furnisher import Furnisher
from roomwright.sbm.model import SBM, Config
from roomwright.sbm.vocabulary import Vocabulary

from ..benchmarks.alone import Sampler, sample, unruled
from ..benchmarks.layouts import programme_of
from ..jobs import write_lacking
from ..loop.trainer import Objective, Schedule, Trainer
from ..rooms.designer import finished
from ..sbm.corpus import Corpus
from ..sbm.loss import losses
from ..sbm.shards import read_shards, split
from .ablations import MAIN_FIRST, VARIANTS
from .atiss import ATISS
from .blt import BLT
from .boxes import Baseline

BASELINES: dict[str, type[ATISS | BLT]] = {"ATISS": ATISS, "BLT": BLT}
DESIGNER = "The designer's own layouts"
METHODS = (*BASELINES, *VARIANTS, DESIGNER)
MEASURES = {"Cov": 1, "Nav": 1, "SR": 2, "DF": 2, "OC": 1, "Outside %": 1, "Pieces": 1}  # with their decimals

Maker = Callable[[Room, Programme], tuple[Entity, ...]]
Rows = dict[str, list[float]]


class Budget(NamedTuple):
    steps: int
    batch: int
    rooms: int
    config: Config


def experiment_table(folder: Path, output: Path, budget: Budget, seeds: int, jobs: int | None = None) -> str:
    """Each figure is the mean over the seeds, and their standard deviation."""
    held_out, shards = split(folder)
    read_shards(shards, Vocabulary.current())
    output.mkdir(parents=True, exist_ok=True)
    # A run's figures are used again only for the same rooms and budget.
    frozen = hashlib.sha256(b"".join(map(Path.read_bytes, (held_out, *shards))) + repr(budget).encode()).hexdigest()
    runs = {
        output / f"{frozen[:8]}-{number}-{seed}.json": partial(_run, method, seed, folder, budget)
        for seed in range(seeds)
        for number, method in enumerate(METHODS)
    }
    write_lacking(runs, jobs)
    return summary([json.loads(path.read_text()) for path in runs])


def summary(runs: list[Rows]) -> str:
    table = []
    for name in dict.fromkeys(name for run in runs for name in run):
        found = np.array([run[name] for run in runs if name in run])
        spread = found.std(0, ddof=min(1, len(found) - 1))
        cells = zip(found.mean(0), spread, MEASURES.values(), strict=True)
        table.append([name, *(f"{mean:.{n}f} ± {deviation:.{n}f}" for mean, deviation, n in cells)])
    return tabulate(table, ["Method", *MEASURES], "github")


def _run(method: str, seed: int, folder: Path, budget: Budget, path: Path) -> None:
    held_out, shards = split(folder)
    # Real outlines have an id. They recur from shard to shard, so they are not held out.
    rooms = [room for _, room in read_records(held_out) if not room.id][: budget.rooms]
    if method == DESIGNER:
        rows = {method: _means(list(map(finished, rooms)))}
    else:
        makers = _makers(method, seed, read_shards(shards, Vocabulary.current()).placing, budget)
        rows = {name: _means([_refurnished(room, make) for room in rooms]) for name, make in makers.items()}
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(rows))


def _makers(method: str, seed: int, corpus: Corpus, budget: Budget) -> dict[str, Maker]:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)

    def train(model: torch.nn.Module, objective: Objective, corpus: Corpus) -> None:
        batches = (batch for _ in count() for batch in corpus.batches(budget.batch, rng))
        list(Trainer(model, objective, Schedule(budget.steps, budget.batch)).run(batches))
        model.cpu()

    def alone(sampler: Sampler) -> dict[str, Maker]:
        return {method: lambda room, programme: unruled(sampler, room, programme, rng)}

    if method in BASELINES:
        train(baseline := BASELINES[method](Vocabulary.current(), budget.config), Baseline.losses, corpus)
        return alone(baseline.sample)
    variant = VARIANTS[method]
    train(model := variant.network(Vocabulary.current(), budget.config), losses, variant.corpus(corpus))
    return alone(partial(sample, model, blind=variant.blind)) | (_ruled(model, seed) if method == MAIN_FIRST else {})


def _ruled(model: SBM, seed: int) -> dict[str, Maker]:
    """With masks alone, one layout grows, and the model's likelihood outvotes the rules' liking."""
    furnishers = {
        "The same, with masks and snapping": Furnisher(model.trusted(10.0), width=1),
        "The same, with ranking too": Furnisher(model),
        "Untrained, with masks and ranking": Furnisher(SBM(model.vocabulary, model.config).eval()),
    }
    return {name: partial(_best, furnisher, seed) for name, furnisher in furnishers.items()}


def _best(furnisher: Furnisher, seed: int, room: Room, programme: Programme) -> tuple[Entity, ...]:
    return furnisher.layouts(room, programme, seed)[0].entities


def _refurnished(room: Room, make: Maker) -> Room:
    return replace(room, entities=make(replace(room, entities=()), programme_of(room)))


def _means(rooms: list[Room]) -> list[float]:
    """Nav, SR and DF are of the rooms that have a door and a piece to walk to."""
    rows = []
    for room in rooms:
        found, prints = scores(room, programme_for(room.room_type, room.area)), [e.footprint for e in room.entities]
        outside = shapely.area(shapely.difference(prints, room.shape)).sum() / max(shapely.area(prints).sum(), 1e-9)
        rows.append((found.cov, found.nav, found.sr and found.sr / 100, found.df, found.oc, 100 * outside, len(prints)))
    return np.ma.masked_invalid(np.array(rows, float)).mean(0).filled(np.nan).tolist()
