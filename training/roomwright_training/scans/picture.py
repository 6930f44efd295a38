"""Scans with scenes drawn over them, to look at."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from roomwright.files import replacing
from roomwright.scan.scene import Scene

SIDE, CUT, LEAN = 640, 2.05, 0.3  # pixels; the height of the cut; how far the view leans from a plan
TINTS = np.array([(150, 150, 150), (235, 110, 90), (90, 190, 110), (80, 130, 250)])  # by group
INKS = {"wall": (0, 90, 0), "door": (200, 0, 200), "window": (0, 60, 255), "furniture": (0, 0, 0)}


def picture(points: np.ndarray, groups: np.ndarray, scene: Scene, title: str) -> Image.Image:
    floor = scene.levels[0].floor if scene.levels else float(np.percentile(points[:, 2], 1))
    shown = np.flatnonzero(points[:, 2] < floor + CUT)
    shown = shown[np.argsort(points[shown, 2])]
    low, high = np.percentile(points[shown, :2], (0.2, 99.8), axis=0) + np.array([[-0.4, -0.4], [0.4, 0.9]])
    scale = SIDE / (high - low).max()

    def pixels(xy: np.ndarray, z: np.ndarray | float) -> np.ndarray:
        return (xy + np.outer(np.subtract(z, floor) * LEAN, (0.35, 1)) - low) * (scale, -scale) + (0, SIDE - 1)

    canvas = np.full((SIDE + 1, SIDE + 1, 3), 255, np.uint8)
    x, y = pixels(points[shown, :2], points[shown, 2]).astype(int).clip(0, SIDE - 1).T
    height = points[shown, 2:] - floor
    shade = np.where((height < 0.06) & (groups[shown, None] == 0), 1.45, 0.85 + 0.25 * np.sin(9 * height))
    canvas[y, x] = canvas[y, x + 1] = (TINTS[groups[shown]] * shade).clip(0, 255)
    image = Image.fromarray(canvas)
    draw = ImageDraw.Draw(image)
    for element in scene.elements:
        corners, ink = element.entity().corners, INKS[element.kind]
        rings = [pixels(corners[[0, 1, 2, 3, 0]], z) for z in (element.bottom, element.top)]
        for ring in rings[:1] if element.kind == "wall" else rings:
            draw.line(ring.ravel().tolist(), ink, 1 if element.kind == "furniture" else 3)
        if element.kind != "wall":
            draw.line(rings[1][:2].ravel().tolist(), ink, 3)
            for a, b in zip(*rings, strict=True):
                draw.line([*a, *b], ink)
            draw.text(tuple(rings[1][:4].mean(0)), element.category, (0, 0, 160), anchor="mm")
    draw.text((4, 4), title, (0, 0, 0))
    return image


def write_sheet(pictures: Sequence[Image.Image], path: Path, columns: int = 3) -> None:
    sheet = Image.new("RGB", (SIDE * columns, SIDE * -(-len(pictures) // columns)), "white")
    for index, each in enumerate(pictures):
        sheet.paste(each, (index % columns * SIDE, index // columns * SIDE))
    with replacing(path) as scratch:
        sheet.save(scratch, "PNG")
