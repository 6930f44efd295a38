"""Files of generated rooms as corpora. Each is tokenised once, and the result kept beside it."""

import hashlib
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roomwright.errors import InputError
from roomwright.files import replacing
from roomwright.rooms.catalogue import item_of
from roomwright.rooms.jsonl import read_records
from roomwright.sbm.vocabulary import Vocabulary

from ..jobs import write_lacking
from ..rooms.designer import finished
from .corpus import Corpus, Example
from .examples import designed_examples
from .views import views

FEW = 2  # shards, which are tokenised before another process has started


class Corpora(NamedTuple):
    placing: Corpus  # for DDEP
    comparing: Corpus  # for the encoder

    @staticmethod
    def join(parts: list["Corpora"]) -> "Corpora":
        return Corpora(*(Corpus.join(list(same)) for same in zip(*parts, strict=True)))


def split(folder: Path) -> tuple[Path, list[Path]]:
    """The shard that is held out, and those to train on."""
    if len(shards := sorted(folder.glob("*.jsonl"))) < 2:
        raise InputError(
            f"{folder} needs two shards or more, as the first is held out; run `roomwright-train generate`"
        )
    return shards[0], shards[1:]


def read_shards(shards: list[Path], vocabulary: Vocabulary) -> Corpora:
    """New ones are tokenised on all cores."""
    writers = {_kept(shard, vocabulary): partial(_tokenise, shard, vocabulary) for shard in shards}
    write_lacking(writers, 1 if len(shards) <= FEW else None)
    return Corpora.join(list(map(_read, writers)))


def _kept(shard: Path, vocabulary: Vocabulary) -> Path:
    digest = hashlib.sha256(shard.read_bytes() + repr(vocabulary).encode()).hexdigest()
    return shard.with_suffix(f".{digest[:12]}.npz")


def _tokenise(shard: Path, vocabulary: Vocabulary, path: Path) -> None:
    rooms, rng = [room for _, room in read_records(shard)], np.random.default_rng(list(shard.name.encode()))
    if problem := next((room.problem for room in rooms if room.problem), None):
        raise InputError(f"{shard} cannot be trained on: {problem}")
    if strange := {e.category for room in rooms for e in room.entities if not item_of(e.category).stands}:
        raise InputError(f"{shard} is not from `generate`, as it holds a {min(strange)}; for projects, use `finetune`")
    placing = Corpus.of([e for room in rooms for e in designed_examples(room, vocabulary, rng)])
    comparing = Corpus.of([e for room in rooms[::2] for e in views(finished(room), vocabulary, rng)])
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, *placing.columns, placing.lengths, *comparing.columns, comparing.lengths)


def _read(path: Path) -> Corpora:
    with np.load(path) as file:
        arrays, n = list(file.values()), len(Example._fields)
    return Corpora(*(Corpus(Example(*part[:n]), part[n]) for part in (arrays[: n + 1], arrays[n + 1 :])))
