"""Train the SBM in both modes at once. A run keeps a checkpoint beside its weights and resumes from it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from roomwright.errors import InputError
from roomwright.files import replacing
from roomwright.rooms.jsonl import read_records
from roomwright.rooms.room import Room
from roomwright.sbm.model import SBM, Config, load_weights, save_weights
from roomwright.sbm.vocabulary import Vocabulary

from .corpus import Batch, Corpus, Example
from .designer import finished
from .encoder_loss import encoder_losses
from .examples import designed_examples, peoples_examples
from .loss import losses
from .muon import Muon
from .real_rooms import peoples_layouts
from .views import neighbourly_batches, views


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int = 128
    rate: float = 2.5e-3
    report_every: int = 1000

    def rate_at(self, step: int) -> float:
        """A short warm-up, a plateau, and a fall to nothing over the last 60%."""
        return self.rate * min((step + 1) / 200, 1, (1 - step / self.steps) / 0.6)


def _placing(rooms: list[Room], vocabulary: Vocabulary, rng: np.random.Generator) -> list[Example]:
    return [e for room in rooms for e in designed_examples(room, vocabulary, rng)]


def _comparing(rooms: list[Room], vocabulary: Vocabulary, rng: np.random.Generator) -> list[Example]:
    return [e for room in rooms[::2] for e in views(finished(room), vocabulary, rng)]


def shard_corpus(path: Path, vocabulary: Vocabulary, examples: Callable[..., list[Example]]) -> Corpus:
    """A shard's examples, tokenised once and kept beside it."""
    kept = path.with_suffix(f".{examples.__name__.strip('_')}.npz")
    if not kept.exists() or np.load(kept)["vocabulary"] != repr(vocabulary):
        rng = np.random.default_rng(list(path.name.encode()))
        made = Corpus.of(examples([room for _, room in read_records(path)], vocabulary, rng))
        with replacing(kept) as scratch, scratch.open("wb") as file:
            np.savez(file, *made.columns, lengths=made.lengths, vocabulary=repr(vocabulary))
    arrays = np.load(kept)
    return Corpus(Example(*(arrays[f"arr_{i}"] for i in range(len(Example._fields)))), arrays["lengths"])


def _shards(folder: Path) -> list[Path]:
    if len(shards := sorted(folder.glob("*.jsonl"))) < 2:
        raise InputError(
            f"{folder} needs two shards or more, as the first is held out; run `roomwright-train generate`"
        )
    return shards


def _batches(
    shards: list[Path], people: list[list[Corpus]], vocabulary: Vocabulary, size: int, rng: np.random.Generator
) -> Iterator[tuple[Batch, Batch]]:
    """One pass of DDEP's examples, each batch with one for the encoder."""
    placing, comparing = (
        Corpus.join([*more, *(shard_corpus(shard, vocabulary, examples) for shard in shards)])
        for more, examples in zip(people, (_placing, _comparing), strict=True)
    )
    return zip(placing.batches(size, rng), neighbourly_batches(comparing, size // 2, rng), strict=False)


def _losses(model: SBM, batches: tuple[Batch, Batch], bfloat16: bool = False) -> dict[str, Tensor]:
    return losses(model, batches[0], bfloat16) | encoder_losses(model, batches[1], bfloat16)


def _optimisers(model: SBM) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which it trains in far fewer steps, and AdamW for the rest."""
    hidden = [m.weight for m in model.modules() if isinstance(m, nn.Linear) and min(m.weight.shape) >= 48]
    rest = [p for p in model.parameters() if not any(p is h for h in hidden)]
    return [
        Muon(hidden),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]


@torch.no_grad()
def mean_losses(model: SBM, batches: Iterable[tuple[Batch, Batch]]) -> dict[str, float]:
    found = defaultdict(list)
    for batch in batches:
        for name, loss in _losses(model, batch).items():
            found[name].append(float(loss))
    return {name: float(np.mean(values)) for name, values in found.items()}


def fit(
    folder: Path,
    weights: Path,
    schedule: Schedule,
    config: Config,
    real_rooms: Path | None = None,
    start: Path | None = None,
    bfloat16: bool = False,
) -> Iterator[tuple[int, float, dict[str, float]]]:
    """Yields the step, the training loss and the held-out losses each time that it has saved."""
    torch.manual_seed(0)
    model = load_weights(start).requires_grad_() if start else SBM(Vocabulary.current(), config)
    vocabulary, optimisers, done = model.vocabulary, _optimisers(model), 0
    rng, people = np.random.default_rng(0), list[list[Corpus]]([[], []])
    held_out = list(_batches(_shards(folder)[:1], people, vocabulary, schedule.batch, rng))
    if rooms := peoples_layouts(real_rooms) if real_rooms else []:
        people[0].append(Corpus.of([e for room in rooms for e in peoples_examples(room, vocabulary)]))
        people[1].append(Corpus.of([e for room in rooms for e in views(room, vocabulary, rng)]))
    weights.parent.mkdir(parents=True, exist_ok=True)
    checkpoint, parts = weights.with_suffix(".checkpoint"), list[SBM | torch.optim.Optimizer]([model, *optimisers])
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    # Each pass reads the folder anew, so training can start while rooms are still being generated.
    rng, recent = np.random.default_rng(done), []
    batches = (b for _ in count() for b in _batches(_shards(folder)[1:], people, vocabulary, schedule.batch, rng))
    for step, batch in zip(range(done + 1, schedule.steps + 1), batches, strict=False):
        loss = torch.stack([*_losses(model, batch, bfloat16).values()]).sum()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step - 1)
            optimiser.step()
        model.zero_grad()
        recent.append(loss.item())
        if step % schedule.report_every == 0 or step == schedule.steps:
            save_weights(model, weights)
            with replacing(checkpoint) as scratch:
                torch.save((step, [part.state_dict() for part in parts]), scratch)
            yield step, math.fsum(recent) / len(recent), mean_losses(model, held_out)
            recent.clear()
