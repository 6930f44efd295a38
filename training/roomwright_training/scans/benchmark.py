"""The scan model's figures: on real scans, on simulated ones, beside its controls, and against the clock."""

import json
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from tabulate import tabulate

from roomwright.errors import InputError
from roomwright.scan.cells import one_a_cell
from roomwright.scan.cloud import Cloud
from roomwright.scan.network import ScanModel
from roomwright.scan.scan import Scan
from roomwright.scan.scene import Element, Scene
from roomwright.scan.storey import Storey
from roomwright.scan.vocabulary import GROUP_OF
from roomwright.scanning import open_scan

from ..scale import scans as scale
from .baseline import classical, classical_click
from .picture import picture, write_sheet
from .scoring import Checker, f1
from .simulate import Simulated

INTENSITIES = (1.0, 0.5, 0.25)
LAYOUT = ("wall", "door", "window")
Counts = dict[str, dict[str, int]]


def real_tables(folder: Path, checker: Checker, weights: Path | None, sheet: Path | None) -> str:
    """`folder` holds scans, their truths and a manifest."""
    scores, clicks, pictures = defaultdict[str, dict](dict), defaultdict[str, Counter[str]](Counter), []
    for entry in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        name, scan = entry["name"], open_scan(folder / f"{entry['name']}.ply", weights=weights)
        scene = scan.predict()
        pictures.append(picture(scan.points, scan.groups, scene, name))
        if not entry["labelled_by"]:
            continue
        truth = checker.tool.read(folder / f"{name}.txt")
        for method, found in (("learned", scene), ("classical", scan.in_result(classical(scan.levelled)))):
            scores[method][name] = checker.tool.score(truth, checker.read(found), 0.25, entry["complete"])
        for box, point in entry["clicks"].items():
            for method, element in _clicked(scan, scan.frame.result(np.array(point))):
                clicks[method] += checker.click(truth["box"][int(box.split("_")[1])], [element] if element else [])
    if sheet:
        write_sheet(pictures, sheet)
    return f"{_scores_table(scores)}\n\n{_clicks_table(clicks)}"


def _clicked(scan: Scan, point: np.ndarray) -> Iterator[tuple[str, Element | None]]:
    """What each method makes of a click."""
    mask = scan.mask(point)
    for intensity in INTENSITIES:
        yield f"learned, {intensity:.0%} intensity", scan.steer(mask, intensity=intensity)
    plain = classical_click(scan.levelled, scan.frame.from_result(point))
    yield "classical", plain and scan.in_result(Scene((plain,))).elements[0]


def _scores_table(scores: dict[str, dict]) -> str:
    def row(label: str, some: list[dict]) -> list:
        walls = [[s[key] for s in some if s[key] is not None] for key in ("wall_recall", "wall_precision")]
        boxes = [[s[key] for s in some if s[key]["f1"] is not None] for key in ("box", "box_class", "door", "window")]
        return [label, *(statistics.mean(w) if w else None for w in walls), *(f1(b) if b else None for b in boxes)]

    rows = [row(name, [score]) for name, score in scores["learned"].items()]
    rows += [row(f"all, {method}", list(each.values())) for method, each in scores.items()]
    headers = ["Real scan", "Wall recall", "Wall precision", "Furniture F1@0.25", "with family", "Doors", "Windows"]
    return tabulate(rows, headers, "github", floatfmt=".2f")


def _clicks_table(clicks: dict[str, Counter[str]]) -> str:
    rows = []
    for name, count in clicks.items():
        total, hits = count["clicks"], count["hits"]
        shares = 100 * hits / total, 100 * count["exact"] / total
        rows.append([name, total, *shares, 2 * hits / (total + count["boxes"])])
    return tabulate(rows, ["Real clicks", "Count", "Hit, %", "One right box, %", "F1@0.25"], "github", floatfmt=".2f")


def _table(title: str, counts: dict[str, list[Counts]], scans: list[Simulated]) -> str:
    """Crowded and sparse are the thirds of the scans with the most pieces, and the fewest points, for their floor."""
    floors, third = np.array([len(one_a_cell(scan.points[:, :2], 0.5)) for scan in scans]), max(1, len(scans) // 3)
    crowded = np.argsort([len(scan.scene.of("furniture")) for scan in scans] / floors)[-third:]
    sparse = np.argsort([len(one_a_cell(scan.points, 0.05)) for scan in scans] / floors)[:third]
    every = range(len(scans))
    columns: dict[str, tuple[tuple[str, ...], Iterable[int]]] = {
        "Layout F1@0.5": (LAYOUT, every),
        "Walls": (("wall",), every),
        "Thin openings": (LAYOUT[1:], every),
        "Furniture F1@0.25": (("box",), every),
        "with family": (("box_class",), every),
        "Clutter": (("box",), crowded),
        "Low support": ((*LAYOUT, "box"), sparse),
    }
    rows = [
        [name, *(f1(each[i][kind] for i in some for kind in kinds) for kinds, some in columns.values())]
        for name, each in counts.items()
    ]
    return tabulate(rows, [title, *columns], "github", floatfmt=".3f")


def simulated_table(scans: list[Simulated], checker: Checker, weights: Path | None) -> str:
    """Through levelling, as a user's scan goes. One that is refused counts as all missed."""
    counts = defaultdict[str, list[Counts]](list)
    for simulated in scans:
        try:
            scan = Scan(Cloud(simulated.points.astype(float)), weights=weights)
            found = scan.predict(), scan.in_result(classical(scan.levelled)), _given_labels(scan.model, simulated)
        except InputError:
            found = Scene(), Scene(), Scene()
        for name, scene in zip(("learned", "classical", "upper bound: true code and level"), found, strict=True):
            counts[name].append(checker.counts(simulated.scene, scene))
    return _table(f"{len(scans)} simulated scans", counts, scans)


def _given_labels(model: ScanModel, simulated: Simulated) -> Scene:
    storey = Storey(model, simulated.points.astype(np.float32), simulated.scene.levels[0].ceiling)
    groups = np.zeros(len(storey.voxels.cells), np.int64)
    groups[storey.cell_of] = np.array(GROUP_OF)[simulated.surfaces]
    return storey.predict(torch.from_numpy(groups))


def controls_table(scans: list[Simulated], checker: Checker, models: dict[str, ScanModel]) -> str:
    counts = defaultdict[str, list[Counts]](list)
    for simulated in scans:
        storey = Storey(
            next(iter(models.values())), simulated.points.astype(np.float32), simulated.scene.levels[0].ceiling
        )
        for name, storey.model in models.items():  # the labels are kept
            counts[name].append(checker.counts(simulated.scene, storey.predict()))
    return _table("Control", counts, scans)


def speed_table() -> str:
    with tempfile.TemporaryDirectory() as folder:
        return tabulate(list(scale.rows(Path(folder))), "keys", "github", floatfmt=".2f")
