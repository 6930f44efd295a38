"""Tune a copy of the network on a firm's furnished projects."""

import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from roomwright.batches.pool import Workers
from roomwright.errors import InputError
from roomwright.files import check_outputs
from roomwright.library.projects import project_files, read_project
from roomwright.networks import LAYOUT_WEIGHTS
from roomwright.rooms.frame import mirrored
from roomwright.rooms.room import Room
from roomwright.sbm.habits import Habits
from roomwright.sbm.model import SBM
from roomwright.sbm.vocabulary import Vocabulary
from roomwright.sbm.weights import Weights, read_weights, save_habits

from ..loop.trainer import Losses, Schedule, Trainer
from ..sbm.corpus import Batch, Corpus, Example
from ..sbm.examples import example
from ..sbm.loss import losses
from .lessons import Lesson
from .rehearsal import rehearsal
from .syllabus import FEWEST, Syllabus

PASSES, BATCH, RATE = 30, 32, 6e-4
STEPS = (100, 1200)
READING, REHEARSING = 0.5, 0.25  # the most that each gets of the time that is left
LEAST_SECONDS = 3  # of training


class Tuning(NamedTuple):
    minutes: float = 8.0  # for everything
    trust: float = 2.0
    start: Path | None = None

    def base(self) -> Weights:
        return read_weights(self.start or LAYOUT_WEIGHTS)


def finetune(projects: Sequence[Path], output: Path, tuning: Tuning) -> Iterator[str]:
    """Yields lines that say what was used and what was skipped."""
    began, files = time.monotonic(), project_files(projects)
    if output.suffix.lower() != ".safetensors":
        raise InputError(f"the weights' name must end in .safetensors, unlike {output}")
    check_outputs([output], [*files, tuning.start])
    base = tuning.base()
    rooms = yield from _read(files, began + READING * 60 * tuning.minutes)
    yield from learn(rooms, base, output, tuning._replace(minutes=tuning.minutes - (time.monotonic() - began) / 60))


def _read(files: list[Path], deadline: float) -> Generator[str, None, list[Room]]:
    rooms, waiting = list[Room](), dict.fromkeys(files, read_project)
    with Workers().attempts(waiting.copy()) as attempts:
        for path, found, failure in attempts:
            del waiting[path]
            rooms += found or ()
            yield f"Read {path}: {len(found)} rooms" if found else f"Skipped a file: {failure}"
            if time.monotonic() > deadline:
                break
    for path in waiting:
        yield f"Skipped a file: there was no time for {path}; allow more with --minutes"
    return rooms


def learn(rooms: Sequence[Room], base: Weights, output: Path, tuning: Tuning) -> Iterator[str]:
    deadline, syllabus = time.monotonic() + 60 * tuning.minutes, Syllabus(rooms)
    yield from syllabus.account()
    if not syllabus.lessons:
        raise InputError(f"there is nothing to learn from: that takes {FEWEST} furnished rooms of one kind")
    torch.manual_seed(0)
    rng, model = np.random.default_rng(0), base.model.trusted(tuning.trust)
    corpora = _corpora(syllabus, model.vocabulary, rng, deadline)
    steps = int(np.clip(PASSES * len(corpora[0].lengths) / BATCH, *STEPS))
    seconds = max(deadline - time.monotonic(), LEAST_SECONDS)
    yield f"Training for {steps} steps, or {seconds / 60:.1f} minutes if that is sooner"
    trainer = Trainer(model, _losses, Schedule(steps, BATCH, RATE, minutes=seconds / 60))
    draws = ([c.padded(rng.integers(len(c.lengths), size=BATCH)) for c in corpora] for _ in range(steps))
    course = [sum(report.values()) for report in trainer.run(draws)]
    save_habits(base, Habits(model, sorted(syllabus.lessons)), output)
    yield f"Wrote {output} after {trainer.step} steps, in which the loss went from {course[0]:.1f} to {course[-1]:.1f}"


def _corpora(syllabus: Syllabus, vocabulary: Vocabulary, rng: np.random.Generator, deadline: float) -> list[Corpus]:
    """The firm's rooms, then the rehearsed ones if there are any."""
    own = [e for some in syllabus.lessons.values() for lesson in some for e in _examples(lesson, vocabulary)]
    now = time.monotonic()
    rehearsed = rehearsal(syllabus.lessons, vocabulary, rng, now + REHEARSING * (deadline - now))
    return [Corpus.of(examples) for examples in (own, rehearsed) if examples]


def _examples(lesson: Lesson, vocabulary: Vocabulary) -> Iterator[Example]:
    """Each part that holds something to place, and its mirror image."""
    for room, anchors, _ in (part for part in lesson.parts if part.anchors):
        yield example(room, anchors, lesson.programme.name, vocabulary)
        flipped = list(mirrored(replace(room, entities=tuple(anchors))).entities)
        yield example(mirrored(room), flipped, lesson.programme.name, vocabulary)


def _losses(model: SBM, batches: list[Batch]) -> Losses:
    return {f"{name} {i}": loss for i, batch in enumerate(batches) for name, loss in losses(model, batch).items()}
