"""From a point cloud's file to a model's, or to a scene script."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import InputError
from .files import AnyPath, check_outputs, replacing
from .scan.scene import KINDS, Element, Kind, Scene, with_clicked
from .scan.script import script_of

if TYPE_CHECKING:
    from .scan.scan import Scan

SUFFIXES = (".ifc", ".ifczip", ".txt")


@dataclass(frozen=True)
class Click:
    point: tuple[float, ...]  # in the file's own coordinates and unit; or a column and a row of `photograph`
    kind: Kind | None = None  # "furniture", "door" or "window", where the labels are not to decide
    grow: float = 0.0  # from -1, which trims the mask, to 1
    intensity: float = 1.0
    sam: str | None = None  # a SAM model, to make the mask
    photograph: str | None = None  # the name of an RGB-D frame


@dataclass(frozen=True)
class Scanned:
    scene: Scene
    found: str  # the up axis, tilt, unit, wall direction and storeys
    summary: str
    notes: tuple[str, ...]


def open_scan(cloud: AnyPath, weights: AnyPath | None = None, **hints: Any) -> "Scan":
    """Read and level a cloud once, to predict and click it many times. `hints` are up, unit, heading and floor."""
    from .scan.level import Hints
    from .scan.read import read_cloud

    told, read = Hints(**hints), read_cloud(cloud)  # before torch is imported, so that bad input is refused at once
    from .scan.scan import Scan

    return Scan(read, told, weights)


def scan(
    cloud: AnyPath,
    output: AnyPath,
    clicks: Sequence[Click] = (),
    *,
    furniture: bool = True,
    weights: AnyPath | None = None,
    **hints: Any,
) -> Scanned:
    """Write what a cloud shows. A model gains the clicked objects; a .txt holds them alone."""
    path = Path(output)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
    check_outputs([path], [cloud, weights])
    opened, text = open_scan(cloud, weights, **hints), path.suffix.lower() == ".txt"
    clicked = [_clicked(opened, click) for click in clicks]
    notes = tuple(f"nothing was found at {_said(c)}" for c, element in zip(clicks, clicked, strict=True) if not element)
    start = Scene(levels=opened.levels) if text and clicks else opened.predict()
    scene = reduce(with_clicked, filter(None, clicked), start)
    if not scene.elements and not (text and clicks):
        raise InputError(f"{cloud} shows no walls and no furniture")
    if not text:
        from .ifc.scanned import write_scene

        return Scanned(
            scene, opened.found, str(write_scene(scene, path, source=Path(cloud).name, furniture=furniture)), notes
        )
    scene = Scene(tuple(e for e in scene.elements if furniture or e.kind != "furniture"), scene.levels)
    with replacing(path) as scratch:
        scratch.write_text(script_of(scene), encoding="utf-8")
    return Scanned(scene, opened.found, ", ".join(f"{kind}: {len(scene.of(kind))}" for kind in KINDS), notes)


def _said(click: Click) -> str:
    return ",".join(f"{value:.10g}" for value in click.point)


def _clicked(opened: "Scan", click: Click) -> Element | None:
    try:
        point = (
            opened.seen_at(click.photograph, *click.point)
            if click.photograph
            else opened.frame.result(np.array(click.point, float))
        )
        mask = opened.mask(point, click.grow, click.sam, photograph=click.photograph)
    except InputError as error:
        raise InputError(f"cannot click at {_said(click)}: {error}") from error
    return opened.steer(mask, click.kind, click.intensity)
