"""A pool of simulated scans that other processes keep filling, and batches drawn from it, turned and stretched."""

import logging
import math
import multiprocessing
import queue
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from roomwright.scan.vocabulary import CATEGORIES
from roomwright.scan.voxels import Voxels

from .simulate import Simulated, Simulator

MOST_POINTS, MOST_SCANS = 220_000, 20_000
USES = 5  # of each scan, at the least: simulating one costs about as much as learning from it
FIRST_TRAINING_SEED = 1_000_000  # those below are for measuring

Sample = tuple[Any, ...]  # millimetres, surface and owner (N, 5); boxes and categories (E, 8)


class Batch(NamedTuple):
    voxels: Voxels
    surfaces: Tensor  # (cells,)
    owners: Tensor  # (cells,): a row of `boxes.flatten(0, 1)`, or -1
    boxes: Tensor  # (B, E, 7)
    categories: Tensor  # (B, E)


def sample_of(scan: Simulated) -> Sample:
    rows = np.column_stack([(scan.points * 1000).round(), scan.surfaces, scan.owners]).astype(np.int16)
    boxes = [(*e.center, *e.size, e.facing, CATEGORIES.index(e.category or e.kind)) for e in scan.scene.elements]
    kept = np.random.default_rng(0).random(len(rows)) < MOST_POINTS / len(rows)
    return rows[kept], np.array(boxes, np.float32).reshape(-1, 8)


def _simulate(make: Callable[[], Simulator], seeds: range, finished: Any) -> None:
    simulator = make()
    for seed in seeds:
        try:
            if (scan := simulator.scan(seed)).scene.elements:
                finished.put(sample_of(scan))
        except Exception:  # one freak room is not worth a run
            logging.exception("seed %d is left out", seed)


class Pool:
    def __init__(self, make: Callable[[], Simulator], workers: int, first_seed: int, device: torch.device) -> None:
        context, self.device, self.made, self.drawn = multiprocessing.get_context("spawn"), device, 0, 0
        self.samples: list[Sample] = []
        self.finished = context.Queue(2 * workers)
        seeds = range(FIRST_TRAINING_SEED + first_seed, 1 << 62)
        self.workers = [
            context.Process(target=_simulate, args=(make, seeds[n::workers], self.finished), daemon=True)
            for n in range(workers)
        ]
        for worker in self.workers:
            worker.start()

    def close(self) -> None:
        for worker in self.workers:
            worker.kill()

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        self.drawn += count
        while len(self.samples) < count or (self.made < 60 + self.drawn / USES and not self.finished.empty()):
            try:
                self.samples.append(tuple(torch.from_numpy(a).to(self.device) for a in self.finished.get(timeout=60)))
            except queue.Empty:
                raise RuntimeError("the simulating processes have stopped") from None
            self.made += 1
        del self.samples[:-MOST_SCANS]
        # Newer scans have been seen less often.
        picks = (len(self.samples) * rng.random(count) ** 0.5).astype(int)
        return batch_of([self.samples[i] for i in picks], rng)


def batch_of(samples: list[Sample], rng: np.random.Generator) -> Batch:
    count, device = len(samples), samples[0][0].device
    turn = rng.integers(4, size=count) * math.pi / 2 + rng.normal(0, np.where(rng.random(count) < 0.12, 1, 0.015))
    mirror, scale = rng.choice([-1, 1], count), rng.normal(1, 0.035, (count, 2))
    shift, tilt = rng.normal(0, (1, 1, 0.015), (count, 3)), rng.normal(0, 0.002, (count, 2))
    kept = np.where(rng.random(count) < 0.75, 1, rng.uniform(0.3, 1, count))
    moves = torch.tensor(np.column_stack([turn, mirror, scale, shift, tilt, kept]), dtype=torch.float, device=device)

    def moved(points: Tensor, moves: Tensor) -> Tensor:
        turn, mirror, wide, high, dx, dy, dz, tx, ty, _ = moves.unbind(-1)
        x, y, cos, sin = points[..., 0] * wide, points[..., 1] * wide * mirror, turn.cos(), turn.sin()
        return torch.stack(
            [x * cos - y * sin + dx, x * sin + y * cos + dy, points[..., 2] * high + dz + tx * x + ty * y], -1
        )

    rows = torch.cat([rows for rows, _ in samples])
    lengths = torch.tensor([len(rows) for rows, _ in samples], device=device)
    scene = torch.repeat_interleave(lengths, output_size=len(rows))
    chosen = (torch.rand(len(rows), device=device) < moves[scene, -1]).nonzero()[:, 0]
    rows, scene = rows[chosen], scene[chosen]
    voxels = Voxels.of(moved(rows[:, :3] / 1000, moves[scene]), scene)

    boxes, each = pad_sequence([boxes for _, boxes in samples], batch_first=True), moves[:, None]
    facing = boxes[..., 6:7] * each[..., 1:2] + each[..., :1]
    placed = torch.cat([moved(boxes, each), boxes[..., 3:6] * each[..., [2, 2, 3]], facing], -1)
    one = scene.new_zeros(len(voxels.cells)).scatter_(0, voxels.cells.parent, torch.arange(len(rows), device=device))
    surfaces, owners = rows[one, 3:].long().unbind(1)
    owners = (owners + voxels.cells.scene * boxes.shape[1]).where(owners >= 0, -1)
    return Batch(voxels, surfaces, owners, placed, boxes[..., 7].long())
