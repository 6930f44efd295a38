"""Training the scan model on scans that are simulated meanwhile."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from roomwright.scan.network import Config, ScanModel, load_weights, save_weights

from ..loop.checkpoints import checkpoint_of, resume, save_checkpoint
from ..loop.processes import process_group
from ..loop.trainer import Losses, Schedule, Trainer
from .batches import Batch, Pool
from .losses import labeller_losses, parser_losses
from .samples import simulating
from .simulate import Simulator

REPORTS = 2  # a minute; the weights are saved with each
FIRST_TRAINING_SEED = 1_000_000  # those below are for measuring
SEEDS_A_SECOND = 1000  # more than a run can use, so that a resumed one sees new scans


class Budget(NamedTuple):
    minutes: float
    batch: int = 16
    jobs: int = 1
    rate: float = 4e-3
    seed: int = 0

    def schedule(self) -> Schedule:
        return Schedule(math.inf, self.batch, self.rate, math.ceil(REPORTS * self.minutes), self.minutes)


class ScanTrainer(Trainer):
    steepest = 5.0

    def hidden(self) -> list[Tensor]:
        return [p for p in self.model.parameters() if p.dim() == 2 and min(p.shape) >= 32 and p.numel() > 5000]

    def rate(self) -> float:
        """A warm-up of 60 steps, and a fall over the last 70%."""
        return self.schedule.rate * min((self.step + 1) / 60, 1, max(0.01, 1.4 * (1 - self.progress)))


def mixed_precision() -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_available())


def objective(model: ScanModel, batch: Batch) -> Losses:
    with mixed_precision():
        losses, lesson = labeller_losses(model.labeller(batch.voxels), batch)
        return losses | parser_losses(model.parser, batch, lesson)


def train(trainer: Trainer, simulator: Simulator, budget: Budget, rank: int = 0, processes: int = 1) -> Iterator[str]:
    """Yields a line with the mean losses at each report."""
    first = budget.seed + round(trainer.seconds * SEEDS_A_SECOND) + rank
    with simulating(simulator, range(FIRST_TRAINING_SEED + first, 1 << 62, processes), budget.jobs) as samples:
        pool = Pool(samples)
        for losses in trainer.run(pool.batches(budget.batch, np.random.default_rng(first))):
            means = ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items())
            yield f"{trainer.seconds:.0f} s, step {trainer.step}, {pool.made} scans: {means}"


def fit(simulator: Simulator, output: Path, budget: Budget, config: Config, start: Path | None) -> Iterator[str]:
    """A stopped run leaves a checkpoint beside its weights, and goes on from there for the rest of its minutes."""
    checkpoint = checkpoint_of(output)
    resuming = checkpoint.exists()
    start = output if resuming else start
    with process_group() as (rank, processes):
        torch.manual_seed(budget.seed + rank)
        model = load_weights(start) if start else ScanModel(config)
        trainer = ScanTrainer(model, objective, budget.schedule())
        if resuming:
            trainer.seconds = resume(trainer, checkpoint, "seconds")
        for line in train(trainer, simulator, budget, rank, processes):
            if rank == 0:
                save_weights(model, output)
                save_checkpoint(trainer, checkpoint, seconds=trainer.seconds)
                yield line
        if rank == 0:
            checkpoint.unlink(missing_ok=True)
