"""Train the SBM in both modes at once. A run keeps its best weights, and a checkpoint beside them to resume from."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from roomwright.sbm.model import SBM, Config
from roomwright.sbm.vocabulary import Vocabulary
from roomwright.sbm.weights import read_weights, save_weights

from ..loop.checkpoints import resume, save_checkpoint
from ..loop.trainer import Schedule, Trainer, process_group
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


def _losses(model: SBM, pair: Pair, bfloat16: bool = False) -> dict[str, Tensor]:
    return losses(model, pair[0], bfloat16) | encoder_losses(model, pair[1], bfloat16)


@torch.no_grad()
def mean_losses(model: SBM, pairs: list[Pair]) -> dict[str, float]:
    """With the same tokens masked each time."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        found = [_losses(model, pair) for pair in pairs]
    return {name: float(torch.stack([each[name] for each in found]).mean()) for name in found[0]}


def _people(real_rooms: Path, vocabulary: Vocabulary) -> Corpora:
    rooms, rng = peoples_layouts(real_rooms), np.random.default_rng(0)
    return Corpora(
        Corpus.of([e for room in rooms for e in peoples_examples(room, vocabulary)]),
        Corpus.of([e for room in rooms for e in views(room, vocabulary, rng)]),
    )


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
    with process_group() as (rank, processes):
        torch.manual_seed(rank)
        model = read_weights(start).model if start else SBM(Vocabulary.current(), config)
        trainer = Trainer(model, partial(_losses, bfloat16=bfloat16), schedule)
        checkpoint = weights.with_suffix(".checkpoint")
        best = resume(trainer, checkpoint) if checkpoint.exists() else math.inf
        held_out = read_shards([split(folder)[0]], model.vocabulary)
        tests = list(_pairs(held_out, schedule.batch, np.random.default_rng(0)))
        people = [_people(real_rooms, model.vocabulary)] if real_rooms else []
        rng = np.random.default_rng([trainer.step, rank])
        weights.parent.mkdir(parents=True, exist_ok=True)

        def pairs() -> Iterator[Pair]:
            """Each pass reads the folder anew, so training can start while rooms are still being generated."""
            while True:
                shards = split(folder)[1]
                corpora = Corpora.join([read_shards(shards[rank::processes] or shards, model.vocabulary), *people])
                yield from ((turned(own, rng), alike) for own, alike in _pairs(corpora, schedule.batch, rng))

        for loss in trainer.run(pairs()):
            if rank == 0:
                found = mean_losses(model, tests)
                if (total := sum(found.values())) < best:
                    best = total
                    save_weights(model, weights)
                save_checkpoint(trainer, best, checkpoint)
                yield trainer.step, loss, found
