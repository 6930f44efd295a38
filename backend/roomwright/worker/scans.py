"""Scans: showing one, predicting its elements, steering by clicks, and building the result."""

import json
import math
from dataclasses import asdict, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..ifc.exchange import unpacked_scene
from ..ifc.piece import Record
from ..ifc.scanned import write_scene
from ..rooms.catalogue import catalogue
from ..scan.cloud import some
from ..scan.scene import Element, Kind, shared_volume, with_clicked
from ..scan.vocabulary import COLOUR_OF, FURNITURE
from .buffers import encoded

if TYPE_CHECKING:
    from ..scan.scan import Scan

MOST_SHOWN = 2_000_000
SAME = 0.25  # two elements that share this much of their volume are one


def load_scan(source: Record) -> Record:
    """`source` has the `path`, the `hints` and a `stamp` that changes with the file.

    The points that are shown come about `middle`, which keeps them exact in single precision.
    """
    from .shading import shaded, spacing_of

    scan = _scan(source)
    shown = _shown(scan)
    middle = np.median(scan.points[some(len(scan.points), 10_000)], axis=0).round()
    points = (scan.points[shown] - middle).astype(np.float32)
    colours = shaded(points, scan.levels, middle[2]) if scan.colours is None else scan.colours[shown]
    facts = {
        "found": scan.found,
        "coloured": scan.colours is not None,
        "count": len(scan.points),
        "middle": middle.tolist(),
        "bounds": np.quantile(points[some(len(points), 10_000)], (0.01, 0.99), axis=0).round(2).tolist(),
        "levels": [asdict(level) for level in scan.levels],
        "labels": sorted({*FURNITURE, *catalogue()}),
    }
    return {"facts": facts, "points": encoded(points), "colours": encoded(colours), "spacing": spacing_of(points)}


def colour_code(source: Record) -> str:
    scan = _scan(source)
    return encoded((255 * np.array(COLOUR_OF, np.uint8))[scan.groups[_shown(scan)]])


def predict_scan(source: Record, kept: Record, deleted: Record) -> Record:
    """Without what repeats an element of the scene `deleted`.

    The elements of the scene `kept` take the place of what duplicates them, and come back as `theirs`.
    """
    scene, unwanted, theirs = _scan(source).predict(), unpacked_scene(deleted).elements, []
    scene = replace(scene, elements=tuple(e for e in scene.elements if not any(_is_same(e, u) for u in unwanted)))
    for element in unpacked_scene(kept).elements:
        scene = with_clicked(scene, element)
        theirs.append(asdict(scene.elements[-1]))  # a door has been seated in its wall
    return {"scene": asdict(scene), "theirs": theirs}


def click_scan(source: Record, scene: Record, click: Record, kind: Kind | None, intensity: float) -> Record:
    """`click` holds the arguments of `Scan.mask`. The mask has one bit for each point that is shown.

    The scene ends with what was found, and is None if nothing was.
    """
    scan = _scan(source)
    mask = scan.mask(**click)
    element = scan.steer(mask, kind, intensity) if mask.any() else None
    return {
        "mask": encoded(np.packbits(mask[_shown(scan)])),
        "scene": element and asdict(with_clicked(unpacked_scene(scene), element)),
    }


def write_scan(scene: Record, path: str, source: str, furniture: bool) -> str:
    """As a new model. Returns what was built."""
    return str(write_scene(unpacked_scene(scene), path, source=source, furniture=furniture))


def _is_same(a: Element, b: Element) -> bool:
    """The two faces of a thin wall share a volume too, but look apart."""
    if a.kind != b.kind or math.dist(a.center, b.center) > max(*a.size, *b.size):
        return False
    return (a.kind == "furniture" or a.normal @ b.normal > 0) and shared_volume(a, b) >= SAME


def _scan(source: Record) -> "Scan":
    return _loaded(json.dumps(source, sort_keys=True))


@lru_cache(maxsize=1)
def _loaded(key: str) -> "Scan":
    from ..scan.level import Hints
    from ..scan.read import cloud_of_mesh, read_cloud
    from ..scan.scan import Scan

    source = json.loads(key)
    hints = Hints(**source["hints"])
    if not source["object"]:
        return Scan(read_cloud(source["path"]), hints)
    with np.load(source["path"]) as arrays:
        return Scan(cloud_of_mesh(**arrays), hints)


def _shown(scan: "Scan") -> np.ndarray:
    return some(len(scan.points), MOST_SHOWN)
