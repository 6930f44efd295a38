"""Small meshes of rooms, made of rectangles, and scans of them. Metres, Z up, the floor at zero."""

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from roomwright.scan.cloud import Cloud

BED = (0.1, 1.0, 0), (2.1, 2.6, 0.55)
WARDROBE = (3.0, 3.4, 0), (4.4, 4.0, 2.1)
DESK = (3.4, 0.5, 0.7), (4.8, 1.2, 0.74)
DOOR = (1.0, 1.9, 0, 2.05)  # from, to, bottom, top in the wall along y = 0
WINDOW = (1.2, 2.6, 0.9, 2.1)  # in the wall along x = 5


def rectangle(corner, u, v):
    return np.array([[corner, u, v]], float)


def box(low, high):
    """Its top and its four sides."""
    low, high = np.array(low, float), np.array(high, float)
    x, y, z = np.diag(high - low)
    return np.array([[low, x, z], [low, y, z], [high, -x, -z], [high, -y, -z], [high, -x, -y]])


def wall(a, b, height, hole=None):
    start, length = np.array([*a, 0.0]), np.hypot(*np.subtract(b, a))
    along = np.array([*np.subtract(b, a), 0]) / length
    parts = [(0, length, 0, height)]
    if hole:
        left, right, bottom, top = hole
        parts = [(0, left, 0, height), (right, length, 0, height), (left, right, 0, bottom), (left, right, top, height)]
    return np.array([[start + along * u + (0, 0, z), along * (v - u), (0, 0, h - z)] for u, v, z, h in parts])


def slab(low, high, z):
    return rectangle((*low, z), (high[0] - low[0], 0, 0), (0, high[1] - low[1], 0))


def shell(width=5.0, depth=4.0, height=2.6, floor=True, ceiling=True):
    return np.concatenate(
        [
            wall((0, 0), (width, 0), height, DOOR),
            wall((width, 0), (width, depth), height, WINDOW),
            wall((width, depth), (0, depth), height),
            wall((0, depth), (0, 0), height),
            *[slab((0, 0), (width, depth), 0)] * floor,
            *[slab((0, 0), (width, depth), height)] * ceiling,
        ]
    )


def furniture():
    legs = [box((x, y, 0), (x + 0.05, y + 0.05, 0.7)) for x in (3.4, 4.75) for y in (0.5, 1.15)]
    return np.concatenate([box(*BED), box(*WARDROBE), box(*DESK), *legs])


def bedroom(**options):
    return np.concatenate([shell(**options), furniture()])


def moved(rectangles, by):
    return rectangles + np.array([by, (0, 0, 0), (0, 0, 0)])


def mesh_of(rectangles):
    corner, u, v = rectangles.transpose(1, 0, 2)
    vertices = np.stack([corner, corner + u, corner + u + v, corner + v], axis=1).reshape(-1, 3)
    return vertices, (4 * np.arange(len(corner))[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)


def scan_of(*rectangles, density=500, noise=0.004):
    """`density` points to the square metre."""
    rng = np.random.default_rng(0)
    corner, u, v = np.concatenate(rectangles).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(u, v), axis=1)
    which = rng.choice(len(areas), int(density * areas.sum()), p=areas / areas.sum())
    s, t = rng.random((2, len(which), 1))
    return Cloud(corner[which] + s * u[which] + t * v[which] + rng.normal(0, noise, (len(which), 3)))


def posed(cloud, turn=0, tilt=0, roll=0, unit=1.0, offset=(0, 0, 0)):
    """Turned about Z, tilted about Y and rolled about X, in degrees; then moved, and given in another unit."""
    rotation = Rotation.from_euler("zyx", [turn, tilt, roll], degrees=True)
    return Cloud((rotation.apply(cloud.points) + offset) / unit, cloud.colours)


def write_frames(folder):
    """Two RGB-D frames of a red wall at x = 3, from (1, 2, 1.5). The second has lost its pose."""
    for name in ("color", "depth", "pose"):
        (folder / name).mkdir()
    np.savetxt(folder / "intrinsics.txt", [[20, 0, 15.5], [0, 20, 11.5], [0, 0, 1]])
    for name, pose in enumerate(
        [[[0, 0, 1, 1], [-1, 0, 0, 2], [0, -1, 0, 1.5], [0, 0, 0, 1]], np.full((4, 4), -np.inf)]
    ):
        Image.new("RGB", (64, 48), (200, 10, 10)).save(folder / f"color/{name}.png")
        Image.fromarray(np.full((24, 32), 2000, np.uint16)).save(folder / f"depth/{name}.png")
        np.savetxt(folder / f"pose/{name}.txt", pose)
