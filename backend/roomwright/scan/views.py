"""A picture of what lies round a clicked point, with its camera and depths. All in the working frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..errors import InputError
from .cells import one_a_cell
from .cloud import Photograph
from .formats.frames import depth_of, picture_of
from .levelling.patches import planes_at

SIZE = 512  # pixels
FOCAL = 330.0  # a view 76 degrees wide
DISTANCE = 2.6  # from which a bed or a wardrobe fits into the view
REACH = 4.5  # points further from the click are not drawn


@dataclass(frozen=True, eq=False)
class View:
    picture: np.ndarray  # (rows, columns, 3) uint8
    depth: np.ndarray  # (rows, columns); 0 where there is nothing
    intrinsics: np.ndarray
    pose: np.ndarray  # as a Photograph's

    def seen(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the points that nothing hides, and their (column, row)."""
        return _seen(points, self.depth, self.intrinsics, self.pose)

    def pixel_of(self, point: np.ndarray) -> np.ndarray:
        return _projected(point[None], self.intrinsics, self.pose)[0][0]

    def pixels_a_metre(self, point: np.ndarray) -> float:
        return float(self.intrinsics[0, 0] / np.linalg.norm(point - self.pose[:3, 3]))


def point_at(photograph: Photograph, column: int, row: int) -> np.ndarray:
    """What a pixel shows, in the frame of the photograph's pose. Pixels are those of the depth picture."""
    depth = depth_of(photograph)
    inside = 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]
    around = depth[max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4]
    if not inside or not around.any():
        raise InputError(f"{photograph.depth.name} has no depth at pixel {column}, {row}")
    ray = np.linalg.solve(photograph.intrinsics, [column, row, 1])
    return photograph.pose[:3] @ np.append(ray * (depth[row, column] or np.median(around[around > 0])), 1)


def photographed(photographs: Sequence[Photograph], click: np.ndarray) -> View | None:
    """The photograph that shows most room round the click, if any shows it."""

    def margin(photograph: Photograph) -> float:
        (pixel,), (distance,) = _projected(click[None], photograph.intrinsics, photograph.pose)
        return float(np.min(1 - np.abs(pixel / photograph.intrinsics[:2, 2] - 1)) * np.clip(distance, 0, DISTANCE))

    for photograph in sorted(photographs, key=margin, reverse=True):
        if photograph.colour and margin(photograph) > 0:
            depth, camera = depth_of(photograph), (photograph.intrinsics, photograph.pose)
            if len(_seen(click[None], depth, *camera)[0]):
                return View(picture_of(photograph.colour, depth.shape), depth, *camera)
    return None


def rendered(points: np.ndarray, colours: np.ndarray | None, click: np.ndarray, eye: np.ndarray | None = None) -> View:
    """From the direction of `eye`, or else from where the click is best seen."""
    near = np.flatnonzero(np.linalg.norm(points - click, axis=1) < REACH)
    offsets = points[near] - click
    coarse = offsets[one_a_cell(offsets, 0.04)]
    direction = _open_side(coarse) if eye is None else (eye - click) / max(np.linalg.norm(eye - click), 1e-9)
    # What stands between is cut away, as the ceiling is in a viewport.
    before = offsets @ direction < max(_clearances(coarse, direction[None])[0] - 0.05, 0.3)
    near, offsets = near[before], offsets[before]
    pose = _looking(click + DISTANCE * direction, -direction)
    intrinsics = np.array([[FOCAL, 0, SIZE / 2], [0, FOCAL, SIZE / 2], [0, 0, 1]])
    pixels, distances = _projected(points[near], intrinsics, pose)
    # Each point is a square as wide as the gaps beside it, so that nothing behind shows through.
    spacing = np.median(planes_at(offsets[np.argsort(np.linalg.norm(offsets, axis=1))[:500]], offsets)[2]) / 2
    nearest = _nearest(pixels, distances, np.clip(1.1 * spacing * FOCAL / distances.clip(0.1), 1, 10))
    drawn = nearest >= 0
    shown, where = np.unique(nearest[drawn], return_inverse=True)
    normals = planes_at(offsets[shown], coarse)[0]
    normals *= np.sign(np.sum(normals * (DISTANCE * direction - offsets[shown]), axis=1, keepdims=True))
    depth, picture = np.zeros((SIZE, SIZE)), np.full((SIZE, SIZE, 3), 255.0)
    depth[drawn] = distances[shown][where]
    shades = _shaded(normals @ pose[:3, :3], offsets[shown, 2]) if colours is None else colours[near[shown]]
    picture[drawn] = shades[where]
    # A dark line behind every edge parts an object from a background of its own colour.
    filled = np.where(drawn, depth, DISTANCE + REACH)
    picture *= np.interp(filled - ndimage.minimum_filter(filled, 5), [0.08, 0.3], [1, 0.4])[..., None]
    return View(picture.astype(np.uint8), depth, intrinsics, pose)


def _shaded(normals: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Softly lit, so that an object's faces look like one thing, and on a floor of another colour."""
    paint = np.where(on_floor(heights)[:, None], [120, 135, 150], [245, 220, 185])
    return paint * (0.62 + 0.38 * (normals @ [-0.35, -0.7, -0.62]))[:, None]


def on_floor(heights: np.ndarray) -> np.ndarray:
    """Which of the points in a view are as low as any."""
    return heights < np.quantile(heights, 0.03) + 0.05


def _nearest(pixels: np.ndarray, distances: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(SIZE, SIZE): which point each pixel shows, or -1."""
    order = np.argsort(distances)
    pixels, radii, none = pixels[order].round().astype(int), radii[order].round().astype(int), len(order)
    inside = (distances[order] > 0.1) & ((pixels >= 0) & (pixels < SIZE)).all(axis=1)
    ranks = np.full((SIZE, SIZE), none)
    for radius in np.unique(radii[inside]):
        layer, these = np.full((SIZE, SIZE), none), np.flatnonzero(inside & (radii == radius))
        np.minimum.at(layer, (pixels[these, 1], pixels[these, 0]), these)
        ranks = np.minimum(ranks, ndimage.minimum_filter(layer, 2 * radius + 1))
    return np.append(order, -1)[ranks]


def _open_side(offsets: np.ndarray) -> np.ndarray:
    """The direction from the click that is clear, looks at its surface, and leads into the room."""
    turn, rise = (grid.ravel() for grid in np.meshgrid(np.radians(np.arange(0, 360, 15)), np.radians([5, 25, 45])))
    directions = np.column_stack([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])
    normal = planes_at(np.zeros((1, 3)), offsets)[0][0]
    inwards = offsets.mean(axis=0) * (1, 1, 0)
    inwards /= max(np.linalg.norm(inwards), 0.5)
    clear = _clearances(offsets, directions).clip(0, 1.5)
    return directions[np.argmax(2 * clear + np.abs(directions @ normal) + directions @ inwards - np.abs(rise - 0.5))]


def _clearances(offsets: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How far a narrow cone from the click runs before it meets something."""
    lengths = np.linalg.norm(offsets, axis=1)
    far = lengths > 0.15
    along = (offsets[far] @ directions.T).astype(np.float32)
    return np.where(along > 0.975 * lengths[far, None], along, DISTANCE).min(axis=0, initial=DISTANCE)


def _looking(eye: np.ndarray, forward: np.ndarray) -> np.ndarray:
    right = np.cross(forward, [0, 0, 1] if abs(forward[2]) < 0.999 else [0, 1, 0])
    right /= np.linalg.norm(right)
    return np.vstack([np.column_stack([right, np.cross(forward, right), forward, eye]), [0, 0, 0, 1]])


def _projected(points: np.ndarray, intrinsics: np.ndarray, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(column, row) and depth."""
    local = (points - pose[:3, 3]) @ (intrinsics @ np.linalg.inv(pose[:3, :3])).T
    return local[:, :2] / local[:, 2:].clip(1e-3), local[:, 2]


def _seen(
    points: np.ndarray, depth: np.ndarray, intrinsics: np.ndarray, pose: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    pixels, distances = _projected(points, intrinsics, pose)
    pixels = pixels.round().astype(int)
    inside = np.flatnonzero((distances > 0) & ((pixels >= 0) & (pixels < depth.shape[::-1])).all(axis=1))
    surface = depth[pixels[inside, 1], pixels[inside, 0]]
    seen = inside[(surface > 0) & (np.abs(distances[inside] - surface) < 0.06 + 0.025 * surface)]
    return seen, pixels[seen]
