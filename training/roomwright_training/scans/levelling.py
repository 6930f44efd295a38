"""How often levelling is right, and how fast, on simulated scans."""

import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from tabulate import tabulate

from roomwright.errors import InputError
from roomwright.scan.cloud import Cloud
from roomwright.scan.level import level
from roomwright.scan.read import read_cloud

from .simulate import Simulator

FIRST_SEED = 900_000  # far from those on which the evidence was weighed
# Degrees of tilt and of roll, and the unit.
POSES = {"Z up, metres": (0, 0, 1.0), "Y up, tilted 10°, millimetres": (10, -90, 0.001), "Upside down": (0, 180, 1.0)}


def pose_table(scans: int) -> str:
    """Right means one storey, the unit, the up direction within 1° and the floor within 5 cm."""
    simulator, counts = Simulator.of([], None), {name: Counter[str]() for name in POSES}
    for seed in range(FIRST_SEED, FIRST_SEED + scans):
        points = simulator.scan(seed).points.astype(float)
        for name, (tilt, roll, unit) in POSES.items():
            rotation = Rotation.from_euler("zyx", [seed * 37, tilt, roll], degrees=True)
            try:
                levelled = level(Cloud(rotation.apply(points) / unit))
            except InputError:
                counts[name]["Refused"] += 1
                continue
            frame, floor = levelled.frame, rotation.apply(points.mean(axis=0) * (1, 1, 0)) / unit
            right = (len(levelled.levels), frame.unit) == (1, unit)
            right &= frame.up @ rotation.apply([0, 0, 1]) > np.cos(np.radians(1))
            right &= abs(frame.working(floor)[2] - levelled.levels[0].floor) < 0.05
            counts[name]["Right" if right else "Wrong"] += 1
    outcomes = "Right", "Wrong", "Refused"
    rows = [[name, *(count[outcome] for outcome in outcomes)] for name, count in counts.items()]
    return tabulate(rows, ["Pose", *outcomes], "github")


def speed_table(sizes: Sequence[int]) -> str:
    """A flat of four rooms, filled up to each size with jittered copies of its points, as a coloured binary PLY."""
    flat, rng, rows = Simulator.of([], None).scan(FIRST_SEED, "phone", 4, True).points, np.random.default_rng(1), []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "flat.ply")
        for size in sizes:
            points = np.resize(flat, (size, 3)) + 0.008 * rng.standard_normal((size, 3), np.float32)
            trimesh.PointCloud(points, rng.integers(0, 256, (size, 4), np.uint8)).export(path)
            del points
            start = time.process_time()
            level(read_cloud(path))
            seconds = time.process_time() - start
            tracemalloc.start()
            level(read_cloud(path))
            rows.append([f"{size:,}", f"{seconds:.2f} s", f"{tracemalloc.get_traced_memory()[1] / 1e6:,.0f} MB"])
            tracemalloc.stop()
    return tabulate(rows, ["Points", "Processor time", "Memory allocated at the peak"], "github")
