"""Train the SBM in both modes at once. A run keeps its best weights, and a checkpoint beside them to resume from."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from roomwright.sbm.model import SBM, Config
from roomwright.sbm.vocabulary import Vocabulary
from roomwright.sbm.weights import read_weights, save_weights

from ..loop.checkpoints import checkpoint_of, resume, save_checkpoint
from ..loop.processes import process_group
from ..loop.trainer import Losses, Schedule, Trainer
from ..rooms.real_rooms import peoples_layouts
from .augment import turned
from .corpus import Batch, Corpus
from .encoder_loss import encoder_losses
from .examples import peoples_examples
from .loss import losses
from .shards import Corpora, read_shards, split
from .views import neighbourly_batches, views

Pair = tuple[Batch, Batch]


def _pairs(corpora: Corpora, size: int, rng: np.random.Generator) -> Iterator[Pair]:
    """One pass of DDEP's examples, each batch with one for the encoder."""
    comparing = neighbourly_batches(corpora.comparing, min(size // 2, 256), rng)
    return zip(corpora.placing.batches(size, rng), comparing, strict=False)


def _losses(model: SBM, pair: Pair, bfloat16: bool = False) -> Losses:
    return losses(model, pair[0], bfloat16) | encoder_losses(model, pair[1], bfloat16)


@torch.no_grad()
def mean_losses(model: SBM, pairs: list[Pair]) -> dict[str, float]:
    """With the same tokens masked each time."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        found = [_losses(model, pair) for pair in pairs]
    return {name: float(torch.stack([each[name] for each in found]).mean()) for name in found[0]}


def _tests(shard: Path, vocabulary: Vocabulary, size: int) -> list[Pair]:
    return list(_pairs(read_shards([shard], vocabulary), size, np.random.default_rng(0)))


def _people(real_rooms: Path, vocabulary: Vocabulary) -> Corpora:
    rooms, rng = peoples_layouts(real_rooms), np.random.default_rng(0)
    return Corpora(
        Corpus.of([e for room in rooms for e in peoples_examples(room, vocabulary)]),
        Corpus.of([e for room in rooms for e in views(room, vocabulary, rng)]),
    )


def _endless(
    folder: Path, people: list[Corpora], vocabulary: Vocabulary, size: int, share: slice, rng: np.random.Generator
) -> Iterator[Pair]:
    """Each pass reads the folder anew, so training can start while rooms are still being generated."""
    while True:
        shards = split(folder)[1]
        corpora = Corpora.join([read_shards(shards[share] or shards, vocabulary), *people])
        yield from ((turned(placing, rng), comparing) for placing, comparing in _pairs(corpora, size, rng))


def fit(
    folder: Path,
    weights: Path,
    schedule: Schedule,
    config: Config,
    real_rooms: Path | None = None,
    start: Path | None = None,
    bfloat16: bool = False,
) -> Iterator[str]:
    """Yields a line with the losses each time that it has saved."""
    held_out, checkpoint = split(folder)[0], checkpoint_of(weights)
    with process_group() as (rank, processes):
        torch.manual_seed(rank)
        model = read_weights(start).model if start else SBM(Vocabulary.current(), config)
        trainer, vocabulary = Trainer(model, partial(_losses, bfloat16=bfloat16), schedule), model.vocabulary
        best = resume(trainer, checkpoint, "best") if checkpoint.exists() else math.inf
        if trainer.step >= schedule.steps:
            yield f"{checkpoint} has had {trainer.step} steps already; raise --steps, or remove it to start again"
            return
        tests = _tests(held_out, vocabulary, schedule.batch) if rank == 0 else []
        people = [_people(real_rooms, vocabulary)] if real_rooms else []
        share, rng = slice(rank, None, processes), np.random.default_rng([trainer.step, rank])
        for trained in trainer.run(_endless(folder, people, vocabulary, schedule.batch, share, rng)):
            if rank == 0:
                found = mean_losses(model, tests)
                if (total := sum(found.values())) < best or not weights.exists():
                    best = total
                    save_weights(model, weights)
                save_checkpoint(trainer, checkpoint, best=best)
                heads = ", ".join(f"{name} {loss:.3f}" for name, loss in found.items())
                yield f"step {trainer.step}: loss {sum(trained.values()):.3f}; held out {total:.3f} ({heads})"
