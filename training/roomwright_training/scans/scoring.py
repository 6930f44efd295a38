"""Scores from the outside checker, `score_scan.py`, which shares no code with the product."""

import importlib
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from roomwright.errors import InputError
from roomwright.scan.scene import Element, Scene
from roomwright.scan.script import script_of


def f1(counts: Iterable[dict[str, int]]) -> float:
    """Pooled over scenes."""
    hits, truth, predicted = (
        sum(column)
        for column in zip(*((c["hits"], c["truth"], c["predicted"]) for c in counts), (0, 0, 0), strict=True)
    )
    return 2 * hits / max(truth + predicted, 1)


class Checker:
    def __init__(self, folder: Path) -> None:
        if not (folder / "score_scan.py").is_file():
            raise InputError(f"there is no score_scan.py in {folder}")
        sys.dont_write_bytecode = True
        sys.path.append(str(folder))
        self.tool: Any = importlib.import_module("score_scan")

    def read(self, scene: Scene) -> dict[str, list]:
        """As the checker reads the scene's file."""
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "scene.txt")).write_text(script_of(scene), encoding="utf-8")
            return self.tool.read(path)

    def counts(self, truth: Scene, predicted: Scene) -> dict[str, dict[str, int]]:
        """One-to-one matches: walls and openings as rectangles at IoU 0.5, furniture at 0.25."""
        true, found = self.read(truth), self.read(predicted)
        walls = ([(w.along, *w.center, w.size[0], w.size[2]) for w in s.of("wall")] for s in (truth, predicted))
        scores = self.tool.score(true, found)
        return {
            "wall": self.tool.matches(*walls, self.tool.opening_iou, 0.5),
            **{k: self.tool.matches(true[k], found[k], self.tool.opening_iou, 0.5) for k in ("door", "window")},
            **{k: scores[k] for k in ("box", "box_class")},
        }

    def click(self, target: tuple, found: list[Element]) -> Counter[str]:
        """Whether a box meets the clicked object's at IoU 0.25, and whether it is the only one."""
        boxes = self.read(Scene(tuple(found)))["box"]
        hit = bool(np.any([self.tool.box_iou(target, box) >= 0.25 for box in boxes]))
        return Counter(clicks=1, hits=hit, exact=hit and len(boxes) == 1, boxes=len(boxes))
