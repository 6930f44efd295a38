"""Batches of simulated scans, each turned and stretched anew."""

import itertools
import math
from collections.abc import Iterator
from multiprocessing.queues import Queue
from queue import Empty
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from roomwright.errors import RoomwrightError
from roomwright.sbm.devices import best_device
from roomwright.scan.voxels import Voxels

from .samples import Sample

MOST_SCANS = 20_000
HEAD_START = 60  # scans that are taken in as fast as they come
USES = 5  # of each later scan, at the least: simulating one costs about as much as learning from it
PATIENCE = 60  # seconds for one scan

Held = tuple[Tensor, ...]  # a sample, on the device


class Batch(NamedTuple):
    voxels: Voxels
    surfaces: Tensor  # (cells,)
    owners: Tensor  # (cells,): a row of `boxes.flatten(0, 1)`, or -1
    boxes: Tensor  # (B, E, 7)
    categories: Tensor  # (B, E)


class Pool:
    """The newest scans."""

    def __init__(self, coming: Queue) -> None:
        self.coming, self.scans, self.made = coming, list[Held](), 0

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        for drawn in itertools.count(size, size):
            while len(self.scans) < size or (self.made < HEAD_START + drawn / USES and not self.coming.empty()):
                self._take()
            del self.scans[:-MOST_SCANS]
            picks = (len(self.scans) * rng.random(size) ** 0.5).astype(int)  # newer scans have been seen less often
            yield batch_of([self.scans[i] for i in picks], rng)

    def _take(self) -> None:
        try:
            self.scans.append(held(self.coming.get(timeout=PATIENCE)))
        except Empty:
            raise RoomwrightError(f"no scan was simulated in {PATIENCE} s; run again to resume") from None
        self.made += 1


def held(sample: Sample) -> Held:
    return tuple(torch.from_numpy(part).to(best_device()) for part in sample)


def _moves(count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 10): turn, mirror, scale across and up, shift (3), tilt (2), and the share of points to keep."""
    turn = rng.integers(4, size=count) * math.pi / 2 + rng.normal(0, np.where(rng.random(count) < 0.12, 1, 0.015))
    mirror, scale = rng.choice([-1, 1], count), rng.normal(1, 0.035, (count, 2))
    shift, tilt = rng.normal(0, (1, 1, 0.015), (count, 3)), rng.normal(0, 0.002, (count, 2))
    kept = np.where(rng.random(count) < 0.75, 1, rng.uniform(0.3, 1, count))
    return np.column_stack([turn, mirror, scale, shift, tilt, kept])


def _moved(points: Tensor, moves: Tensor) -> Tensor:
    turn, mirror, wide, high, dx, dy, dz, tilt_x, tilt_y, _ = moves.unbind(-1)
    x, y, cos, sin = points[..., 0] * wide, points[..., 1] * wide * mirror, turn.cos(), turn.sin()
    z = points[..., 2] * high + dz + tilt_x * x + tilt_y * y
    return torch.stack([x * cos - y * sin + dx, x * sin + y * cos + dy, z], -1)


def batch_of(samples: list[Held], rng: np.random.Generator) -> Batch:
    device = samples[0][0].device
    moves = torch.tensor(_moves(len(samples), rng), dtype=torch.float, device=device)
    rows = torch.cat([rows for rows, _ in samples])
    lengths = torch.tensor([len(rows) for rows, _ in samples], device=device)
    scene = torch.repeat_interleave(lengths, output_size=len(rows))
    chosen = (torch.rand(len(rows), device=device) < moves[scene, -1]).nonzero()[:, 0]
    rows, scene = rows[chosen], scene[chosen]
    voxels = Voxels.of(_moved(rows[:, :3] / 1000, moves[scene]), scene)

    boxes, each = pad_sequence([boxes for _, boxes in samples], batch_first=True), moves[:, None]
    facing = boxes[..., 6:7] * each[..., 1:2] + each[..., :1]
    placed = torch.cat([_moved(boxes, each), boxes[..., 3:6] * each[..., [2, 2, 3]], facing], -1)
    one = scene.new_zeros(len(voxels.cells)).scatter_(0, voxels.cells.parent, torch.arange(len(rows), device=device))
    surfaces, owners = rows[one, 3:].long().unbind(1)
    owners = (owners + voxels.cells.scene * boxes.shape[1]).where(owners >= 0, -1)
    return Batch(voxels, surfaces, owners, placed, boxes[..., 7].long())
