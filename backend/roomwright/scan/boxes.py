"""Upright boxes as rows (x, y, z, width, depth, height, facing), and as the numbers that the network predicts.

Those have no jump anywhere: a box is the same turned by a quarter with its sides swapped, so its heading is given
four times over, its elongation twice over, and its front apart.
"""

import math

import torch
from torch import Tensor

FIELDS = 11
THINNEST = 0.1


def _unit(angle: Tensor) -> Tensor:
    return torch.stack([angle.cos(), angle.sin()], -1)


def fields_of(boxes: Tensor, at: Tensor) -> Tensor:
    """As seen from `at`: offset (2), bottom, top, mean size, elongation (2), heading (2), front (2)."""
    (width, depth), facing = boxes[..., 3:5].clamp(min=THINNEST).log().unbind(-1), boxes[..., 6]
    z, half = boxes[..., 2] - at[..., 2], boxes[..., 5] / 2
    heights = torch.stack([z - half, z + half, (width + depth) / 2], -1)
    elongation = (depth - width)[..., None] / 2 * _unit(2 * facing)
    return torch.cat([boxes[..., :2] - at[..., :2], heights, elongation, _unit(4 * facing), _unit(facing)], -1)


def boxes_of(fields: Tensor, at: Tensor) -> Tensor:
    """The inverse of `fields_of`.

    >>> box, at = torch.tensor([1, 2, 0.4, 2, 0.9, 0.8, 2.5]), torch.ones(3)
    >>> torch.allclose(boxes_of(fields_of(box, at), at), box, atol=1e-5)
    True
    """
    heading, front = torch.atan2(fields[..., 8], fields[..., 7]) / 4, torch.atan2(fields[..., 10], fields[..., 9])
    facing = heading + ((front - heading) / (math.pi / 2)).round() * (math.pi / 2)
    stretch, mean = (fields[..., 5:7] * _unit(2 * facing)).sum(-1), fields[..., 4]
    bottom, top = fields[..., 2], fields[..., 3]
    width, depth = (mean - stretch).clamp(max=4).exp(), (mean + stretch).clamp(max=4).exp()
    rest = [at[..., 2] + (bottom + top) / 2, width, depth, (top - bottom).clamp(min=0.05), facing]
    return torch.cat([at[..., :2] + fields[..., :2], torch.stack(rest, -1)], -1)


def within(offsets: Tensor, facing: Tensor) -> Tensor:
    """Offsets in plan (..., 2), along a box's width and along its depth."""
    cos, sin = facing.cos(), facing.sin()
    return torch.stack(
        [offsets[..., 0] * sin - offsets[..., 1] * cos, offsets[..., 0] * cos + offsets[..., 1] * sin], -1
    )


def overlap(a: Tensor, b: Tensor, thinnest: float = 0.25) -> tuple[Tensor, Tensor]:
    """Roughly, with `b` squared up to `a`: their IoU, and the share of `b` that lies in `a`."""
    gap = torch.cat([within(b[..., :2] - a[..., :2], a[..., 6]), b[..., 2:3] - a[..., 2:3]], -1).abs()
    size, other = a[..., 3:6].clamp(min=thinnest), b[..., 3:6].clamp(min=thinnest)
    other = other.lerp(other[..., [1, 0, 2]], (b[..., 6:] - a[..., 6:]).sin().square())
    common = ((size + other) / 2 - gap).clamp(min=0).minimum(size.minimum(other)).prod(-1)
    return common / (size.prod(-1) + other.prod(-1) - common), common / other.prod(-1)
