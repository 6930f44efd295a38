"""A scene as text, in SpatialLM's format."""

import math
import re

import numpy as np

from .scene import OFF_WALL, Element, Scene, host_of, neighbours

# A catalogue name that means nothing to other programs.
RUN, COUNTER = "kitchen run", "kitchen counter"


def script_of(scene: Scene) -> str:
    """Walls, doors, windows, then boxes. A box's front looks along its own -Y.

    >>> print(script_of(Scene((Element("furniture", (1, 2, 0.4), (2, 0.9, 0.8), -math.pi / 2, "sofa"),))), end="")
    bbox_0=Bbox(sofa,1.0000,2.0000,0.4000,0.0000,2.0000,0.9000,0.8000)
    """
    walls, lines = scene.of("wall"), []
    for n, wall in enumerate(walls):
        a, b = wall.ends
        lines.append(f"wall_{n}=Wall({_numbers(*a, wall.bottom, *b, wall.bottom, wall.size[2], 0)})")
    numbers = {wall: n for n, wall in enumerate(walls)}
    for kind in ("door", "window"):
        near = zip(scene.of(kind), neighbours(scene.of(kind), walls, 2 * OFF_WALL), strict=True)
        hosted = [(e, numbers[host]) for e, rows in near if (host := host_of(e, [walls[row] for row in rows]))]
        for n, (e, number) in enumerate(hosted):
            lines.append(f"{kind}_{n}={kind.title()}(wall_{number},{_numbers(*e.center, e.size[0], e.size[2])})")
    for n, e in enumerate(scene.of("furniture")):
        angle = math.remainder(e.facing + math.pi / 2, math.tau)
        name = e.category.replace(RUN, COUNTER).replace(" ", "_")
        lines.append(f"bbox_{n}=Bbox({name},{_numbers(*e.center, angle, *e.size)})")
    return "".join(f"{line}\n" for line in lines)


def scene_of(script: str) -> Scene:
    """The elements of a script. It records neither storeys nor deviations."""
    walls, others = {}, []
    for name, kind, fields in re.findall(r"(\w+)=(\w+)\((.*)\)", script):
        head, *rest = fields.split(",")
        if kind == "Wall":
            ax, ay, z, bx, by, _, height, _ = map(float, (head, *rest))
            walls[name] = Element.between("wall", np.array([ax, ay]), np.array([bx, by]), z, z + height)
        elif kind == "Bbox":
            x, y, z, angle, w, d, h = map(float, rest)
            category = head.replace("_", " ").replace(COUNTER, RUN)
            others.append(Element("furniture", (x, y, z), (w, d, h), angle - math.pi / 2, category))
        else:
            x, y, z, w, h = map(float, rest)
            others.append(Element(kind.lower(), (x, y, z), (w, 0.0, h), walls[head].facing))
    return Scene((*walls.values(), *others))


def _numbers(*values: float) -> str:
    return ",".join(f"{value:.4f}" for value in values)
