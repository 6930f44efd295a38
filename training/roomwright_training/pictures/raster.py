"""Coloured triangles as a picture in parallel projection, lit by the sun and the sky."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

OVERSAMPLE = 2
SKY_LAMPS = 28  # each casts its own shadow, and together they make soft ones
SHADOW_MAP = 800  # pixels across
_BATCH = 40_000  # rows of triangles painted at a time, which bounds the memory
_INDEX_BITS = 28
_DEPTH_STEP = 1e-5  # m
_NOTHING = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Camera:
    """Maps metres to pixels to the right, pixels down and metres away."""

    matrix: np.ndarray  # (3, 3)
    offset: np.ndarray
    shape: tuple[int, int]  # rows, columns
    pixel: float  # m

    @classmethod
    def framing(cls, points: np.ndarray, eye: np.ndarray, pixels: int, margin: float = 0.0) -> "Camera":
        """Looking from the direction `eye`, with so many pixels along the longer side."""
        right = _unit(np.cross((0, 0, 1), eye))
        axes = np.column_stack([right, np.cross(right, eye), -eye])
        seen = points.reshape(-1, 3) @ axes
        span = np.ptp(seen[:, :2], axis=0)
        pixel = span.max() * (1 + 2 * margin) / pixels
        columns, rows = np.maximum(1, np.round((span + 2 * margin * span.max()) / pixel / OVERSAMPLE)) * OVERSAMPLE
        scale = np.array([1 / pixel, 1 / pixel, 1])
        offset = (margin * span.max() - seen.min(0)) * scale
        return cls(axes * scale, offset, (int(rows), int(columns)), pixel)

    def project(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix.astype(points.dtype) + self.offset.astype(points.dtype)


def direction(azimuth: float, altitude: float) -> np.ndarray:
    """A unit vector, from degrees: azimuth 0 points along -Y and 90 along +X."""
    a, h = math.radians(azimuth), math.radians(altitude)
    return np.array([math.sin(a) * math.cos(h), -math.cos(a) * math.cos(h), math.sin(h)])


def picture(triangles: np.ndarray, colours: np.ndarray, eye: np.ndarray, pixels: int = 1800) -> Image.Image:
    """Triangles (n, 3, 3) in metres, with RGBA colours (n, 4) from 0 to 1, standing on white ground."""
    triangles = triangles - triangles.min((0, 1))
    camera = Camera.framing(triangles, eye, OVERSAMPLE * pixels, margin=0.05)
    opaque = colours[:, 3] > 0.9
    solid = triangles[opaque]
    normals = _unit(np.cross(solid[:, 1] - solid[:, 0], solid[:, 2] - solid[:, 0]))
    normals *= np.where(normals @ eye < 0, -1, 1)[:, None]  # exporters do not agree on the winding
    # One more entry each, for the ground: that is where an index of -1 leads.
    normals = np.vstack([normals, (0, 0, 1)]).astype(np.float32)
    paint = np.vstack([colours[opaque, :3], (1, 1, 1)]).astype(np.float32)

    index, depth = z_buffer(camera, solid)
    points = _surface_points(camera, depth, eye)
    facing = normals[index]
    coarse = np.s_[::OVERSAMPLE, ::OVERSAMPLE]
    sky = _sky(solid, points[coarse], facing[coarse]).repeat(OVERSAMPLE, 0).repeat(OVERSAMPLE, 1)
    sun = direction(math.degrees(math.atan2(eye[0], -eye[1])) - 50, 62)
    light = 0.42 + 0.42 * sky + 0.16 / np.float32(sun[2]) * _lamp(solid, points, facing, sun, 3 * SHADOW_MAP)
    light += 0.2 * (1 - facing[..., 2].clip(0, 1))  # what the floor throws back onto upright faces
    light[index < 0] = np.minimum(1, 1.1 * light[index < 0])  # faint shadows would smudge the page
    light *= 1 - 0.35 * _edges(points, facing, index, camera.pixel)
    image = paint[index] * light[..., None] ** 0.7

    pane, pane_depth = z_buffer(camera, triangles[~opaque])
    glazed = pane_depth < depth
    tint = colours[~opaque][pane[glazed]]
    image[glazed] += (tint[:, :3] - image[glazed]) * np.maximum(tint[:, 3:], 0.3)
    return Image.fromarray((255 * image.clip(0, 1) + 0.5).astype(np.uint8)).reduce(OVERSAMPLE)


def z_buffer(camera: Camera, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel the nearest triangle and its depth; -1 and infinity where there is none."""
    height, width = camera.shape
    corners = camera.project(triangles)
    corners = np.take_along_axis(corners, corners[..., 1:2].argsort(1), 1)  # top, middle, bottom
    first, last = (np.ceil(corners[:, i, 1] - 0.5).clip(0, height).astype(int) for i in (0, 2))
    owners, rows = _ranges(first, last)
    nearest = np.full(height * width, _NOTHING)
    for start in range(0, len(rows), _BATCH):
        owner, row = owners[start : start + _BATCH], rows[start : start + _BATCH]
        top, middle, bottom = corners[owner].swapaxes(0, 1)
        y = row[:, None] + 0.5
        a = _at_height(top, bottom, y)
        b = _at_height(middle, np.where(y < middle[:, 1:2], top, bottom), y)
        begin, end = np.ceil(np.sort([a[:, 0], b[:, 0]], 0) - 0.5).clip(0, width).astype(int)
        slope = (b[:, 2] - a[:, 2]) / np.where(end > begin, b[:, 0] - a[:, 0], 1)
        span, column = _ranges(begin, end)
        depth = (a[:, 2] + slope * (0.5 - a[:, 0]))[span] + slope[span] * column
        # With the depth in the high bits, the least key is the nearest triangle.
        keys = (depth / _DEPTH_STEP).astype(np.int64) << _INDEX_BITS | owner[span]
        np.minimum.at(nearest, (row * width)[span] + column, keys)
    nearest = nearest.reshape(camera.shape)
    hit, depth = nearest != _NOTHING, (nearest >> _INDEX_BITS).astype(np.float32) * _DEPTH_STEP
    return np.where(hit, nearest & (2**_INDEX_BITS - 1), -1), np.where(hit, depth, np.inf)


def _ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Many ranges laid end to end: which one each member belongs to, and its value."""
    counts = stops - starts
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (stops - counts.cumsum())[owners]


def _at_height(a: np.ndarray, b: np.ndarray, y: np.ndarray) -> np.ndarray:
    return a + (b - a) * (y - a[:, 1:2]) / (b - a)[:, 1:2]


def _surface_points(camera: Camera, depth: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """The point that each pixel shows, on the ground if on nothing else."""
    right, down, away = inverse = np.linalg.inv(camera.matrix).astype(np.float32)
    rows, columns = (np.arange(count, dtype=np.float32)[:, None] + 0.5 for count in camera.shape)
    near = (rows * down)[:, None] + (columns * right - camera.offset.astype(np.float32) @ inverse)
    return near + np.where(np.isfinite(depth), depth, near[..., 2] / np.float32(eye[2]))[..., None] * away


def _sky(solid: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The light of an overcast sky; 1 on open ground."""
    heights = np.degrees(np.arcsin((np.arange(SKY_LAMPS) + 0.5) / SKY_LAMPS * 0.75 + 0.25))
    lamps = np.array([direction(137.5 * i, altitude) for i, altitude in enumerate(heights)])
    light = np.zeros(points.shape[:2], np.float32)
    for lamp in lamps:
        light += _lamp(solid, points, normals, lamp, SHADOW_MAP)
    return light / np.float32(lamps[:, 2].sum())


def _lamp(solid: np.ndarray, points: np.ndarray, normals: np.ndarray, towards: np.ndarray, pixels: int) -> np.ndarray:
    """The light from one direction, with its shadows."""
    camera = Camera.framing(solid, towards, pixels, margin=0.01)
    blockers = z_buffer(camera, solid)[1]
    # Lifted off its surface, a point is not shadowed by that surface's own pixels.
    x, y, depth = np.moveaxis(camera.project(points + np.float32(camera.pixel) * normals), -1, 0)
    cell = y.astype(np.int32).clip(0, camera.shape[0] - 1), x.astype(np.int32).clip(0, camera.shape[1] - 1)
    return (depth < blockers[cell]) * np.maximum(normals @ towards.astype(np.float32), 0)


def _edges(points: np.ndarray, normals: np.ndarray, index: np.ndarray, pixel: float) -> np.ndarray:
    """The pixels at a crease or a step."""
    edges = np.zeros(index.shape, np.float32)
    for down, right in ((1, 0), (0, 1)):
        here = np.nonzero(np.diff(index, axis=right))
        there = here[0] + down, here[1] + right
        crease = (normals[here] * normals[there]).sum(1) < 0.75
        step = np.abs((normals[here] * (points[here] - points[there])).sum(1)) > 1.5 * pixel
        edges[here] = np.maximum(edges[here], crease | step)
    return edges


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
