"""How well vectors group and rank real rooms: ours, a plain descriptor's and a text encoder's."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from tabulate import tabulate

from roomwright import api
from roomwright.documents import is_lines
from roomwright.errors import InputError
from roomwright.files import replacing
from roomwright.networks import networks
from roomwright.rooms.catalogue import items, kind_of
from roomwright.rooms.frame import own_frame
from roomwright.rooms.jsonl import read_records
from roomwright.rooms.likeness import is_furnished
from roomwright.rooms.naming import FURNISHED_TYPES, broad_type
from roomwright.rooms.room import OTHER, Room
from roomwright.rules.matching import match

from .room_text import TextEncoder

FEWEST = 10  # rooms of a type, for it to be measured
TOP = 10
Embed = Callable[[Sequence[Room]], np.ndarray]


class Sample:
    """Furnished rooms whose type a person has stated, with the building of each."""

    def __init__(self, files: Sequence[Path]) -> None:
        found = [(building, room) for path in files for building, room in _with_buildings(path) if _is_labelled(room)]
        counts = Counter(broad_type(room.room_type or "") for _, room in found)
        found = [(b, room) for b, room in found if counts[broad_type(room.room_type or "")] >= FEWEST]
        if len({broad_type(room.room_type or "") for _, room in found}) < 2 or len({b for b, _ in found}) < 2:
            raise InputError(f"measuring takes {FEWEST} furnished, named rooms each of two types, from two buildings")
        self.rooms = [room for _, room in found]
        self.types = np.array([broad_type(room.room_type or "") for room in self.rooms])
        buildings = np.array([building for building, _ in found])
        self.apart = buildings != buildings[:, None]  # only rooms of other buildings may be found
        self.akin = self.apart & (self.types == self.types[:, None])
        kinds = [{kind_of(e.category) for e in room.entities} - {OTHER} for room in self.rooms]
        self.overlap = np.array([[len(a & b) / len(a | b) for b in kinds] for a in kinds])
        self.fit, own = np.zeros_like(self.overlap), [own_frame(room).room(room) for room in self.rooms]
        for i, j in np.argwhere(np.triu(self.akin)):
            self.fit[i, j] = self.fit[j, i] = match(own[i], own[j]).score

    def nmi(self, vectors: np.ndarray) -> float:
        """Of k-means with one cluster a type, over ten seeds."""
        runs = (KMeans(len(set(self.types)), n_init=10, random_state=seed).fit_predict(vectors) for seed in range(10))
        return float(np.mean([normalized_mutual_info_score(self.types, clusters) for clusters in runs]))

    def triplet_accuracy(self, alike: np.ndarray) -> float:
        rows = zip(alike, self.akin, self.apart & ~self.akin, strict=True)
        wins = [row[same][:, None] > row[other] for row, same, other in rows]
        return 100 * sum(w.sum() for w in wins) / sum(w.size for w in wins)

    def entity_overlap(self, alike: np.ndarray) -> float:
        return 100 * float(_best(self.overlap, alike, self.apart)[:, :5].mean())

    def ndcg(self, alike: np.ndarray, gain: np.ndarray) -> float:
        found, ideal = (_best(gain, order, self.akin) @ (1 / np.log2(np.arange(TOP) + 2)) for order in (alike, gain))
        return 100 * float((found[ideal > 0] / ideal[ideal > 0]).mean())


def _is_labelled(room: Room) -> bool:
    stated = room.type_source in ("given", "name") and room.room_type in FURNISHED_TYPES
    return stated and not room.unfit and is_furnished(room)


def _with_buildings(path: Path) -> list[tuple[str, Room]]:
    if is_lines(path):
        return [(f"{path} {record.get('building')}", room) for record, room in read_records(path)]
    return [(str(path), room.bare) for room in api.rooms(path)[0]]


def _best(values: np.ndarray, order: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Each row's first `TOP` allowed values, by falling `order`."""
    return np.take_along_axis(values * allowed, np.argsort(np.where(allowed, -order, np.inf), 1)[:, :TOP], 1)


def descriptors(rooms: Sequence[Room]) -> np.ndarray:
    """Area, aspect, and the counts of doors, windows and each kind of piece, all standardised."""
    kinds, rows = sorted({*map(kind_of, items()), OTHER}), []
    for room in rooms:
        width, depth = np.ptp(own_frame(room).ring(room.polygon), axis=0)
        counts = Counter(kind_of(e.category) for e in room.entities)
        numbers = len(room.doors), len(room.windows), *(counts[kind] for kind in kinds)
        rows.append([math.log(room.area), abs(math.log(width / depth)), *np.log1p(numbers)])
    return (rows - np.mean(rows, 0)) / np.std(rows, 0).clip(0.1)


def retrieval_table(files: Sequence[Path], weights: Path | None, text_model: str | None, figure: Path | None) -> str:
    sample, rows, pictured = Sample(files), [], {}
    nameless = [replace(room, room_type=None) for room in sample.rooms]
    makers: dict[str, Embed] = {"Roomwright": networks(weights).embedder.vectors, "Plain descriptor": descriptors}
    makers |= {text_model: TextEncoder(text_model)} if text_model else {}
    for name, embed in makers.items():
        began = time.process_time()
        given = embed(sample.rooms)
        cost, pictured[name] = 1000 * (time.process_time() - began) / len(given), embed(nameless)
        squares = (given**2).sum(1)
        alike = 2 * given @ given.T - squares - squares[:, None]
        gains = (sample.fit + sample.overlap) / 2, sample.fit, sample.overlap
        grouping = sample.nmi(given), sample.nmi(pictured[name]), sample.triplet_accuracy(alike)
        rows.append((name, *grouping, sample.entity_overlap(alike), *(sample.ndcg(alike, g) for g in gains), cost))
    if figure:
        _draw(figure, {name: v for name, v in pictured.items() if makers[name] is not descriptors}, sample.types)
    headers = ["Vectors", "NMI, type given", "NMI, type hidden", "Triplets %", "Entity overlap %", "nDCG"]
    headers += ["nDCG, shape", "nDCG, pieces", "CPU ms a room"]
    table = tabulate(rows, headers, "github", floatfmt=["", ".3f", ".3f", *[".1f"] * 6])
    about = f"{len(sample.rooms)} rooms: {dict(Counter(sample.types.tolist()).most_common())}"
    return f"{about}. No ranking can pass an entity overlap of {sample.entity_overlap(sample.overlap):.1f}%.\n{table}"


def _draw(path: Path, vectors: dict[str, np.ndarray], types: np.ndarray) -> None:
    from matplotlib.figure import Figure
    from umap import UMAP

    figure = Figure((5.5 * len(vectors), 5.2), dpi=100, layout="constrained")
    for axes, (name, rows) in zip(figure.subplots(1, len(vectors), squeeze=False)[0], vectors.items(), strict=True):
        flat = UMAP(metric="cosine", random_state=0, n_jobs=1, min_dist=0.4).fit_transform(rows)
        for room_type in sorted(set(types)):
            axes.scatter(*flat[types == room_type].T, s=12, label=room_type)
        axes.set(title=f"{name}, type hidden", xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png")
