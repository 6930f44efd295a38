"""How often levelling is right, on simulated scans."""

from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation
from tabulate import tabulate

from roomwright.errors import InputError
from roomwright.scan.cloud import Cloud
from roomwright.scan.level import level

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
