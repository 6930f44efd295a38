"""The scan model's figures: on real scans, on simulated ones, beside its controls, and against the clock."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import laspy
import numpy as np
import torch
from tabulate import tabulate

from roomwright.errors import InputError
from roomwright.scan.cloud import Cloud
from roomwright.scan.network import ScanModel
from roomwright.scan.scan import Scan
from roomwright.scan.scene import Scene
from roomwright.scan.storey import Storey
from roomwright.scan.vocabulary import GROUP_OF
from roomwright.scanning import open_scan

from .baseline import classical, classical_click
from .picture import picture, write_sheet
from .scoring import Checker, f1
from .simulate import Simulated, Simulator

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
            target, at = truth["box"][int(box.split("_")[1])], scan.frame.result(np.array(point))
            mask = scan.mask(at)
            for intensity in INTENSITIES:
                steered = [*filter(None, [scan.steer(mask, intensity=intensity)])]
                clicks[f"learned, {intensity:.0%} intensity"] += checker.click(target, steered)
            plain = Scene((*filter(None, [classical_click(scan.levelled, scan.frame.from_result(at))]),))
            clicks["classical"] += checker.click(target, list(scan.in_result(plain).elements))
    if sheet:
        write_sheet(pictures, sheet)

    def row(label: str, some: list[dict]) -> list:
        walls = [[s[key] for s in some if s[key] is not None] for key in ("wall_recall", "wall_precision")]
        boxes = [[s[key] for s in some if s[key]["f1"] is not None] for key in ("box", "box_class", "door", "window")]
        return [label, *(statistics.mean(w) if w else None for w in walls), *(f1(b) if b else None for b in boxes)]

    rows = [row(name, [score]) for name, score in scores["learned"].items()]
    rows += [row(f"all, {method}", list(each.values())) for method, each in scores.items()]
    headers = ["Real scan", "Wall recall", "Wall precision", "Furniture F1@0.25", "with family", "Doors", "Windows"]
    steering = [
        [
            name,
            c["clicks"],
            100 * c["hits"] / c["clicks"],
            100 * c["exact"] / c["clicks"],
            2 * c["hits"] / (c["clicks"] + c["boxes"]),
        ]
        for name, c in clicks.items()
    ]
    titles = ["Real clicks", "Count", "Hit, %", "One right box, %", "F1@0.25"]
    return (
        f"{tabulate(rows, headers, 'github', floatfmt='.2f')}\n\n{tabulate(steering, titles, 'github', floatfmt='.2f')}"
    )


def _table(title: str, counts: dict[str, list[Counts]], scans: list[Simulated]) -> str:
    """Crowded and sparse are the thirds of the scans with the most pieces, and the fewest points, for their floor."""
    floors = np.array([len(np.unique(scan.points[:, :2] // 0.5 @ np.array([1, 1j]))) for scan in scans])
    third = max(1, len(scans) // 3)
    crowded = np.argsort([len(scan.scene.of("furniture")) for scan in scans] / floors)[-third:]
    sparse = np.argsort([len(np.unique(scan.points // 0.05 @ np.array([1, 1e3, 1e6]))) for scan in scans] / floors)[
        :third
    ]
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


def write_cloud(points: np.ndarray, path: Path) -> None:
    header = laspy.LasHeader(point_format=0)
    header.scales = np.full(3, 0.001)
    data = laspy.LasData(header)
    data.x, data.y, data.z = points.T
    data.write(str(path))


def _thickened(scan: Simulated, count: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return scan.points[np.sort(rng.integers(len(scan.points), size=count))] + 0.006 * rng.standard_normal(
        (count, 3), np.float32
    )


def _timings(simulator: Simulator, weights: Path | None) -> Iterator[list]:
    with tempfile.TemporaryDirectory() as folder:
        path, options = Path(folder, "cloud.las"), ["--weights", str(weights)] if weights else []
        for count, rooms in ((1_000_000, 1), (1_000_000, 4), (20_000_000, 10)):
            # Seeds are tried in order until that many rooms fit together.
            scans = (simulator.scan(seed, "phone", rooms, whole=True) for seed in range(1000))
            simulated = next(scan for scan in scans if len(scan.scene.levels[0].seen) == rooms)
            write_cloud(_thickened(simulated, count), path)
            start = time.perf_counter()
            command = [sys.executable, "-c", PEAK, "scan", str(path), "-o", str(Path(folder, "out.ifc")), *options]
            peak = int(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])
            cold = time.perf_counter() - start
            for _ in range(2 if count < 2e6 else 1):
                start = time.perf_counter()
                (scan := open_scan(path, weights=weights)).predict()
                warm, clicks = time.perf_counter() - start, []
            for element in simulated.scene.of("furniture")[:9]:
                point = simulated.points[simulated.owners == simulated.scene.elements.index(element)][0]
                start = time.perf_counter()
                scan.steer(scan.mask(scan.frame.result(point)))
                clicks.append(time.perf_counter() - start)
            area = len(np.unique(simulated.points[:, :2] // 0.25 @ np.array([1, 1j]))) / 16
            yield [f"{count:,} points, {area:.0f} m²", warm, statistics.median(clicks), max(clicks), cold, peak / 2**20]


PEAK = (
    "import resource; from roomwright.cli import main; code = main();"
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss); raise SystemExit(code)"
)


def speed_table(simulator: Simulator, weights: Path | None) -> str:
    headers = [
        "Simulated LAS file",
        "File to scene, warm, s",
        "Median click, s",
        "Worst click, s",
        "Command, to IFC, s",
        "Peak, GB",
    ]
    return tabulate(list(_timings(simulator, weights)), headers, "github", floatfmt=".2f")
