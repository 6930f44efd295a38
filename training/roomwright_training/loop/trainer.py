"""Gradient steps for any of the networks: on a GPU where there is one, and shared among torchrun's processes."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, distributed, nn

from roomwright.sbm.devices import best_device

from .muon import Muon
from .processes import agreed

Losses = dict[str, Tensor]  # each with its weight in it
Objective = Callable[[Any, Any], Losses]  # of a model on a batch


@dataclass(frozen=True)
class Schedule:
    """A run ends with its steps or its minutes, whichever are spent first."""

    steps: float = math.inf
    batch: int = 128
    rate: float = 2.5e-3
    reports: int = 10
    minutes: float = math.inf


class _Measured(nn.Module):
    """Processes can share only what happens within a module's `forward`."""

    def __init__(self, model: nn.Module, objective: Objective) -> None:
        super().__init__()
        self.model, self.objective = model, objective

    def forward(self, batch: Any) -> Losses:
        return self.objective(self.model, batch)


class Trainer:
    """Muon steps the hidden matrices, which it trains in far fewer steps, and AdamW the rest.

    `steepest`, `hidden`, `parts` and `rate` suit the layout model; other networks override them.
    """

    steepest = 2.0  # the norm that gradients are clipped to

    def __init__(self, model: nn.Module, objective: Objective, schedule: Schedule) -> None:
        torch.backends.cuda.matmul.allow_tf32 = True
        self.model, self.objective, self.schedule = model.to(best_device()).requires_grad_(), objective, schedule
        self.step, self.seconds, self.progress = 0, 0.0, 0.0
        hidden = self.hidden()
        rest = [p for p in model.parameters() if not any(p is h for h in hidden)]
        adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self.optimisers = [Muon(hidden), adam] if hidden else [adam]

    def hidden(self) -> list[Tensor]:
        return [m.weight for m in self.model.modules() if isinstance(m, nn.Linear) and min(m.weight.shape) >= 48]

    def parts(self) -> Iterable[nn.Module]:
        """Those whose gradients are clipped apart."""
        return [self.model]

    def rate(self) -> float:
        """A short warm-up, a plateau, and a fall to nothing over the last 60%."""
        return self.schedule.rate * min(0.02 + self.progress / 0.03, 1, (1 - self.progress) / 0.6)

    def run(self, batches: Iterable) -> Iterator[dict[str, float]]:
        """Yields the mean losses since the last time, `reports` times in all."""
        measured: nn.Module = _Measured(self.model, self.objective)
        if distributed.is_initialized():
            measured = nn.parallel.DistributedDataParallel(measured, find_unused_parameters=True)
        recent, reports, due = defaultdict[str, list[Tensor]](list), self.schedule.reports, iter(batches)
        first_step, began = self.step, time.monotonic() - self.seconds
        self.progress = self._progress(first_step)
        while self.progress < 1 and (batch := next(due, None)) is not None:
            if not recent:
                measured.train()
            self._descend(losses := measured(batch))
            for name, loss in losses.items():
                recent[name].append(loss.detach())
            self.step, self.seconds = self.step + 1, agreed(time.monotonic() - began)  # all must stop at one step
            before, self.progress = self.progress, self._progress(first_step)
            if int(self.progress * reports) > int(before * reports):
                measured.eval()
                yield {name: float(torch.stack(values).mean()) for name, values in recent.items()}
                recent.clear()
        measured.eval()

    def _progress(self, first_step: int) -> float:
        """The minutes are for the steps that were left at the start."""
        done, spent = first_step / self.schedule.steps, self.seconds / 60 / self.schedule.minutes
        return max(self.step / self.schedule.steps, done + (1 - done) * spent)

    def _descend(self, losses: Losses) -> None:
        torch.stack([*losses.values()]).sum().backward()
        norms = torch.stack([nn.utils.clip_grad_norm_(part.parameters(), self.steepest) for part in self.parts()])
        sound = bool(norms.isfinite().all())  # one freak batch would ruin every weight
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.rate()
            if sound:
                optimiser.step()
            optimiser.zero_grad()
