"""Tune a copy of the network on a firm's furnished projects."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from roomwright.batches.pool import Workers
from roomwright.errors import InputError
from roomwright.files import ASSETS, check_outputs
from roomwright.library.projects import project_files, read_project
from roomwright.rooms.catalogue import kind_of
from roomwright.rooms.frame import mirrored
from roomwright.rooms.room import OTHER, Room
from roomwright.sbm.habits import Habits
from roomwright.sbm.model import SBM
from roomwright.sbm.vocabulary import Vocabulary
from roomwright.sbm.weights import Weights, read_weights, save_habits

from ..loop.trainer import Schedule, Trainer
from ..rooms.generate import designed_room
from ..rooms.outlines import KINDS
from ..sbm.corpus import IGNORE, Batch, Corpus, Example
from ..sbm.examples import CATEGORY, designed_examples, example
from ..sbm.loss import losses
from .lessons import UNKNOWN, Lesson, lesson_of

FEWEST = 3  # rooms of a kind, to make a habit
PASSES, BATCH, RATE = 30, 32, 6e-4
STEPS = (100, 1200)
REHEARSED = 80  # generated rooms for each kind


class Tuning(NamedTuple):
    minutes: float = 8.0  # for everything
    trust: float = 2.0
    start: Path | None = None

    def base(self) -> Weights:
        return read_weights(self.start or ASSETS / "sbm.safetensors")


def finetune(projects: Sequence[Path], output: Path, tuning: Tuning) -> Iterator[str]:
    """Yields lines that say what was used and what was skipped. Reading gets half of the time at most."""
    began, files = time.monotonic(), project_files(projects)
    if output.suffix.lower() != ".safetensors":
        raise InputError(f"the weights' name must end in .safetensors, unlike {output}")
    check_outputs([output], [*files, tuning.start])
    base, rooms = tuning.base(), list[Room]()
    with Workers().attempts(dict.fromkeys(files, read_project)) as attempts:
        for read, (path, found, failure) in enumerate(attempts, 1):
            rooms += found or ()
            yield f"Read {path}: {len(found)} rooms" if found else f"Skipped a file: {failure}"
            if read < len(files) and time.monotonic() - began > 30 * tuning.minutes:
                yield f"There was no time for {len(files) - read} of the files; allow more with --minutes"
                break
    yield from learn(rooms, base, output, tuning._replace(minutes=tuning.minutes - (time.monotonic() - began) / 60))


def learn(rooms: Sequence[Room], base: Weights, output: Path, tuning: Tuning) -> Iterator[str]:
    deadline, vocabulary = time.monotonic() + 60 * max(tuning.minutes, 0.1), base.model.vocabulary
    lessons, unused = _lessons(rooms, vocabulary)
    yield from _account(lessons, unused)
    if not lessons:
        raise InputError(f"there is nothing to learn from: that takes {FEWEST} furnished rooms of one kind")
    torch.manual_seed(0)
    rng, model = np.random.default_rng(0), SBM(vocabulary, replace(base.model.config, trust=tuning.trust))
    model.load_state_dict(base.model.state_dict())
    own = Corpus.of([e for some in lessons.values() for lesson in some for e in _examples(lesson, vocabulary)])
    rehearsal = _rehearsal(lessons, vocabulary, rng, (3 * time.monotonic() + deadline) / 4)
    corpora = [own, Corpus.of(rehearsal)] if rehearsal else [own]
    steps = int(np.clip(PASSES * len(own.lengths) / BATCH, *STEPS))
    trainer = Trainer(model, _losses, Schedule(steps, BATCH, RATE, minutes=max(deadline - time.monotonic(), 3) / 60))
    draws = ([c.padded(rng.integers(len(c.lengths), size=BATCH)) for c in corpora] for _ in range(steps))
    course = [sum(report.values()) for report in trainer.run(draws)]
    save_habits(base, Habits(model, sorted(lessons)), output)
    yield f"Wrote {output} after {trainer.step} steps, in which the loss went from {course[0]:.1f} to {course[-1]:.1f}"


def _lessons(rooms: Sequence[Room], vocabulary: Vocabulary) -> tuple[dict[str, list[Lesson]], dict[str, list[Room]]]:
    """By their programme; and the other rooms, by what they have that rules them out."""
    lessons, unused = defaultdict(list), defaultdict(list)
    for room in rooms:
        if isinstance(lesson := lesson_of(room), str):
            unused[lesson].append(room)
        elif not all(vocabulary.category(e.category) for e in lesson.anchors):
            unused["a piece of a family that the weights do not know"].append(room)
        else:
            lessons[lesson.programme.name].append(lesson)
    for name in [name for name, some in lessons.items() if len(some) < FEWEST]:
        unused[f"fewer than {FEWEST} usable rooms of their kind"] += [lesson.room for lesson in lessons.pop(name)]
    return lessons, unused


def _account(lessons: dict[str, list[Lesson]], unused: dict[str, list[Room]]) -> Iterator[str]:
    skipped = defaultdict(list)
    for name, some in sorted(lessons.items()):
        yield f"Used {len(some)} rooms as {name}: {_listed(e.category for lesson in some for e in lesson.anchors)}"
        for reason, piece in (pair for lesson in some for pair in lesson.skipped):
            skipped[reason].append(piece.label or OTHER if reason == UNKNOWN else piece.category)
    yield from (f"Skipped pieces {reason}: {_listed(names)}" for reason, names in skipped.items())
    yield from (f"Skipped rooms with {why}: {_listed(r.name or r.title for r in some)}" for why, some in unused.items())


def _listed(names: Iterable[str], most: int = 8) -> str:
    """The commonest first.

    >>> _listed("abacad", 2)
    'a (3), b (1), and 2 more'
    """
    counts = Counter(names)
    shown = counts.most_common(most)
    rest = counts.total() - sum(count for _, count in shown)
    return ", ".join([f"{name} ({count})" for name, count in shown] + [f"and {rest} more"] * (rest > 0))


def _examples(lesson: Lesson, vocabulary: Vocabulary) -> Iterator[Example]:
    mirror = mirrored(replace(lesson.room, entities=tuple(lesson.anchors))).entities
    for room, anchors in ((lesson.room, lesson.anchors), (mirrored(lesson.room), list(mirror))):
        yield example(room, anchors, lesson.programme.name, vocabulary)


def _rehearsal(
    lessons: dict[str, list[Lesson]], vocabulary: Vocabulary, rng: np.random.Generator, deadline: float
) -> list[Example]:
    """Generated rooms of the same kinds, so that the network still knows where pieces go that the firm never drew.

    The first piece of each family that the firm does draw is left to the firm.
    """
    taught = {
        room_type: {kind_of(e.category) for lesson in some for e in lesson.anchors}
        for name, some in lessons.items()
        for room_type in sorted({name, *(str(lesson.room.room_type) for lesson in some)} & KINDS.keys())
    }
    found = []
    for room_type in list(taught) * REHEARSED:
        if time.monotonic() > deadline:
            break
        for made in designed_examples(designed_room(rng, [], room_type), vocabulary, rng):
            category = made.targets[:, CATEGORY]
            kinds = [kind_of(vocabulary.categories[int(c) - 1]) if c > 0 else None for c in category]
            made.targets[[kinds.index(kind) for kind in taught[room_type] if kind in kinds]] = IGNORE
            made.targets[category <= 0] = IGNORE
            category[:] = -np.abs(category)  # which pieces to choose is the firm's to say
            found += [made] * bool((category != IGNORE).any())
    return found


def _losses(model: SBM, batches: list[Batch]) -> dict[str, Tensor]:
    return {f"{name} {i}": loss for i, batch in enumerate(batches) for name, loss in losses(model, batch).items()}
