"""Training the scan model on scans that are simulated meanwhile."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from roomwright.sbm.devices import best_device
from roomwright.scan.network import Config, ScanModel, load_weights, save_weights

from ..loop.muon import Muon
from .batches import Batch, Pool
from .losses import Losses, labeller_losses, parser_losses, total
from .simulate import Simulator

REPORT = 30  # seconds between reports, at which the weights are saved


@dataclass(frozen=True)
class Budget:
    seconds: float
    scans: int = 16  # a batch
    workers: int = 1
    rate: float = 4e-3
    first_seed: int = 0
    spent: float = 0.0  # by a run that was stopped

    def rate_at(self, step: int, elapsed: float) -> float:
        return self.rate * min((step + 1) / 60, 1, max(0.01, 1.4 * (1 - elapsed / self.seconds)))


class Learner:
    """Muon for the hidden matrices, AdamW for the rest."""

    def __init__(self, model: nn.Module) -> None:
        self.parameters = list(model.parameters())
        hidden = [p for p in self.parameters if p.dim() == 2 and min(p.shape) >= 32 and p.numel() > 5000]
        rest = [p for p in self.parameters if not any(p is h for h in hidden)]
        adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self.optimisers = (Muon(hidden), adam) if hidden else (adam,)

    def learn(self, losses: Losses, rate: float) -> None:
        total(losses).backward()
        sound = nn.utils.clip_grad_norm_(self.parameters, 5.0).isfinite()
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            if sound:
                optimiser.step()
            optimiser.zero_grad()


def mixed_precision() -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_available())


def run(
    make: Callable[[], Simulator], budget: Budget, learn: Callable[[Batch, float], Losses]
) -> Iterator[tuple[float, str]]:
    """Call `learn` with batches and rates until the time is up, and now and then give the time and mean losses."""
    torch.set_float32_matmul_precision("high")
    rng, sums = np.random.default_rng(budget.first_seed), defaultdict[str, list](list)
    with closing(Pool(make, budget.workers, budget.first_seed, best_device())) as pool:
        step, reported, start = 0, budget.spent, time.monotonic() - budget.spent
        while reported < budget.seconds:
            batch = pool.draw(budget.scans, rng)
            for name, loss in learn(batch, budget.rate_at(step, time.monotonic() - start)).items():
                sums[name].append(loss.detach())
            step += 1
            if (elapsed := time.monotonic() - start) >= min(reported + REPORT, budget.seconds):
                means = ", ".join(f"{name} {torch.stack(values).mean():.3f}" for name, values in sums.items())
                yield elapsed, f"{elapsed:.0f} s, step {step}, {pool.made} scans: {means}"
                reported = elapsed
                sums.clear()


def fit(
    make: Callable[[], Simulator], output: Path, budget: Budget, config: Config, start: Path | None
) -> Iterator[str]:
    """A stopped run leaves a .progress file beside its weights, and goes on from there with new scans."""
    if (progress := output.with_suffix(".progress")).exists():
        spent = float(progress.read_text())
        start, budget = output, replace(budget, spent=spent, first_seed=budget.first_seed + round(spent * 1000))
    torch.manual_seed(budget.first_seed)
    model = (load_weights(start) if start else ScanModel(config)).train().requires_grad_().to(best_device())
    learner = Learner(model)

    def learn(batch: Batch, rate: float) -> Losses:
        with mixed_precision():
            losses, lesson = labeller_losses(model.labeller(batch.voxels), batch)
            losses |= parser_losses(model.parser, batch, lesson)
        learner.learn(losses, rate)
        return losses

    for elapsed, line in run(make, budget, learn):
        save_weights(model, output)
        progress.write_text(str(elapsed))
        yield line
    progress.unlink(missing_ok=True)
