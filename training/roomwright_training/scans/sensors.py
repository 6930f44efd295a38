"""How scanners see a world: rays from a walked path or from tripods, and the smoothing of a fused mesh."""

import math
from typing import NamedTuple

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.random import Generator
from scipy import ndimage

from roomwright.scan.vocabulary import Surface

from .soup import Soup, areas
from .world import GLASS


class Hits(NamedTuple):
    points: np.ndarray  # (N, 3)
    labels: np.ndarray  # (N, 2): surface and element

    def where(self, kept: np.ndarray) -> "Hits":
        return Hits(self.points[kept], self.labels[kept])


class Rays(NamedTuple):
    origins: np.ndarray
    headings: np.ndarray
    pitches: np.ndarray
    slips: np.ndarray  # each ray's error of registration
    reach: float
    noise: float  # along the ray, at 2 m


def walked(rng: Generator, stands: np.ndarray, count: int, thorough: bool) -> Rays:
    """A hand-held depth camera, which may never look up."""
    frames = len(stands) * (40 if thorough else rng.integers(6, 30))
    eyes = np.column_stack([stands[rng.integers(len(stands), size=frames)], rng.uniform(0.9, 1.8, frames)])
    up = 1.2 if thorough else rng.choice([rng.uniform(-0.1, 0.5), 1.2])
    heading, pitch = rng.uniform(0, math.tau, frames), np.arcsin(rng.uniform(-0.92, math.sin(up), frames))
    frame, spread = np.sort(rng.integers(frames, size=count)), rng.uniform(-0.5, 0.5, (2, count))
    slips = rng.normal(0, 0.012 * rng.random() ** 2, (frames, 3))
    reach = 9 if thorough else rng.uniform(3.5, 7)
    noise = 0.014 * rng.random() ** 2
    return Rays(eyes[frame], heading[frame] + spread[0], pitch[frame] + spread[1], slips[frame], reach, noise)


def lingering(rng: Generator, rays: Rays, targets: np.ndarray) -> Rays:
    """With some of the rays turned to `targets`, as people dwell on what interests them."""
    turned = rng.integers(len(rays.origins), size=len(targets))
    (x, y, z), headings, pitches = (targets - rays.origins[turned]).T, rays.headings.copy(), rays.pitches.copy()
    headings[turned], pitches[turned] = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    return rays._replace(headings=headings, pitches=pitches)


def tripods(rng: Generator, stands: np.ndarray, count: int) -> Rays:
    """A laser's grid of angles, blind beneath each station."""
    rows = round(math.sqrt(count / len(stands) / rng.uniform(2, 8)))
    turns = np.linspace(0, math.tau, count // len(stands) // rows, endpoint=False)
    row, station, turn = np.indices((rows, len(stands), len(turns))).reshape(3, -1)
    pitch, heading = np.linspace(-1.05, 1.4, rows)[row], turns[turn]
    eyes = np.column_stack([stands, rng.uniform(1.1, 1.7, len(stands))])
    slips = rng.normal(0, 0.002, eyes.shape)
    return Rays(eyes[station], heading, pitch, slips[station], 30, rng.uniform(0.0005, 0.005))


def cast(rng: Generator, soup: Soup, labels: np.ndarray, rays: Rays) -> Hits:
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, soup)
    heading, pitch, origins = (a.astype(np.float32) for a in (rays.headings, rays.pitches, rays.origins))
    directions = np.column_stack([np.cos(heading) * np.cos(pitch), np.sin(heading) * np.cos(pitch), np.sin(pitch)])
    found = scene.run(origins, directions, output=1)
    depth, label = np.minimum(found["tfar"], 99), labels[found["primID"]]
    noisy = depth + rng.standard_normal(len(depth), np.float32) * rays.noise * (0.5 + depth / 4)
    points = origins + directions * noisy[:, None] + rays.slips.astype(np.float32)
    return Hits(points, label).where((found["primID"] >= 0) & (depth < rays.reach) & (label[:, 0] != GLASS))


def sprinkled(rng: Generator, soup: Soup, labels: np.ndarray, density: float) -> Hits:
    """Points all over, seen or not."""
    which = np.repeat(np.arange(len(soup)), rng.poisson(areas(soup) * density))
    u, v = rng.random((2, len(which), 1), np.float32)
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    a, b, c = soup[which].transpose(1, 0, 2)
    return Hits(a + u * (b - a) + v * (c - a), labels[which])


def fused(rng: Generator, hits: Hits) -> Hits:
    """As a headset meshes a room: corners round off, gaps close, boards thicken and rods vanish.

    The occupied cells are blurred, a skin is drawn round them, and it is pulled back: part of the way, on things.
    """
    cell, blur, level = rng.uniform(0.045, 0.065), rng.uniform(0.7, 1.3), rng.uniform(0.35, 0.72)
    low = hits.points.min(0) - (5 + rng.random(3)) * cell
    at = tuple(((hits.points - low) / cell).round().astype(np.int32).T)
    source = np.full([axis.max() + 6 for axis in at], -1, np.int32)
    source[at] = np.arange(len(hits.points))
    field = ndimage.gaussian_filter((source >= 0).astype(np.float32), blur, truncate=2.5)
    field -= level / (blur * math.sqrt(math.tau))
    strides = np.array(field.strides) // field.itemsize
    (outside, normals), pull = _skin(field, strides), blur * math.sqrt(-2 * math.log(level))
    nearest, home = np.full(len(outside), -1), (outside + normals * pull).round().astype(np.int32) @ strides
    for step in (0, *strides, *-strides, *(strides @ np.array([[1, -1, 1, -1], [1, -1, -1, 1], [1, -1, 0, 0]]))):
        nearest = np.where(nearest < 0, source.ravel()[home + step], nearest)
    outside, normals, found = outside[nearest >= 0], normals[nearest >= 0], hits.where(nearest[nearest >= 0])
    exact = (normals * ((found.points - low) / cell - outside)).sum(1)
    thing = np.isin(found.labels[:, 0], (Surface.OTHER, Surface.FURNITURE))
    skin = outside + normals * np.where(thing, (0.75 * pull + 0.25 * exact) * rng.uniform(0.35, 1), exact)[:, None]
    slides = rng.uniform(-0.55, 0.55, (2, *skin.shape))
    spread = skin + slides - normals * (normals * slides).sum(-1, keepdims=True)
    return Hits((spread.reshape(-1, 3) * cell + low).astype(np.float32), np.tile(found.labels, (2, 1)))


def _skin(field: np.ndarray, strides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places between cells where the field is zero, and the unit directions in which it rises there."""
    flat = field.ravel()
    inside, skins, slopes = flat > 0, [], []
    for axis, stride in enumerate(strides):
        a = np.flatnonzero(inside[:-stride] != inside[stride:])
        share = (flat[a] / (flat[a] - flat[a + stride]))[:, None]
        before, after = (flat[i[:, None] + strides] - flat[i[:, None] - strides] for i in (a, a + stride))
        skins.append(np.column_stack(np.unravel_index(a, field.shape)) + share * np.eye(3)[axis])
        slopes.append(before + share * (after - before))
    normals = np.concatenate(slopes)
    return np.concatenate(skins), normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9)


def waves(rng: Generator, points: np.ndarray, length: float, count: int) -> np.ndarray:
    """Smooth noise (N, count) of about unit size."""
    frequencies = rng.normal(0, math.tau / length / 1.7, (3, 5)).astype(np.float32)
    phases = points @ frequencies + rng.uniform(0, 7, 5).astype(np.float32)
    return np.sin(phases) @ rng.normal(0, 0.63, (5, count)).astype(np.float32)
