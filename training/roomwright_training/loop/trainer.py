"""Gradient steps for any of the networks: on a GPU where there is one, and shared among torchrun's processes."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, distributed, nn

from roomwright.sbm.devices import best_device

from .muon import Muon

Losses = Callable[[Any, Any], dict[str, Tensor]]  # of a model on a batch


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int = 128
    rate: float = 2.5e-3
    reports: int = 10
    minutes: float = math.inf  # a slow machine takes fewer steps

    def rate_at(self, progress: float) -> float:
        """A short warm-up, a plateau, and a fall to nothing over the last 60%."""
        return self.rate * min(0.02 + progress / 0.03, 1, (1 - progress) / 0.6)


@contextmanager
def process_group() -> Iterator[tuple[int, int]]:
    """This process's rank, and how many there are."""
    if not distributed.is_torchelastic_launched():
        yield 0, 1
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield distributed.get_rank(), distributed.get_world_size()
    finally:
        distributed.destroy_process_group()


class _Objective(nn.Module):
    def __init__(self, model: nn.Module, losses: Losses) -> None:
        super().__init__()
        self.model, self.losses = model, losses

    def forward(self, batch: Any) -> Tensor:
        return torch.stack([*self.losses(self.model, batch).values()]).sum()


class Trainer:
    """Muon steps the hidden matrices, which it trains in far fewer steps, and AdamW the rest."""

    def __init__(self, model: nn.Module, losses: Losses, schedule: Schedule) -> None:
        torch.backends.cuda.matmul.allow_tf32 = True
        self.model, self.losses, self.schedule = model.to(best_device()).requires_grad_(), losses, schedule
        self.step, self.progress = 0, 0.0
        hidden = [m.weight for m in model.modules() if isinstance(m, nn.Linear) and min(m.weight.shape) >= 48]
        rest = [p for p in model.parameters() if not any(p is h for h in hidden)]
        self.optimisers = [Muon(hidden), torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)]

    def run(self, batches: Iterable) -> Iterator[float]:
        """Yields the mean loss since the last time, `reports` times in all."""
        objective: nn.Module = _Objective(self.model, self.losses)
        if distributed.is_initialized():
            objective = nn.parallel.DistributedDataParallel(objective, find_unused_parameters=True)
        parameters, recent, reports = list(self.model.parameters()), [], self.schedule.reports
        self.progress = before = self.step / self.schedule.steps
        began = time.monotonic()
        objective.train()
        for batch in batches:
            if self.progress >= 1:
                break
            loss = objective(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(parameters, 2.0)
            for optimiser in self.optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = self.schedule.rate_at(self.progress)
                optimiser.step()
                optimiser.zero_grad()
            recent.append(loss.detach())
            self.step, reported = self.step + 1, int(self.progress * reports)
            spent = _agreed((time.monotonic() - began) / 60 / self.schedule.minutes)
            self.progress = max(self.step / self.schedule.steps, before + (1 - before) * spent)
            if int(self.progress * reports) > reported:
                objective.eval()
                yield float(torch.stack(recent).mean())
                objective.train()
                recent.clear()
        objective.eval()


def _agreed(value: float) -> float:
    """The first process's, since all must stop at the same step."""
    if not distributed.is_initialized():
        return value
    distributed.broadcast(shared := torch.tensor(value, device=best_device()), 0)
    return float(shared)
