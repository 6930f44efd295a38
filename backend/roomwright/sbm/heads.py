"""DDEP's chained heads: category, then wall with size and turn, then offset, then position along the wall."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .embedding import mlp, waves
from .tokens import FIRST_WALL

BINS = 48
OFFSET_STEP = 0.125
MOST_SIZES = 16
KEY, CHANNELS = 48, 6
# Tents, as centre and half-width: over the gap between a piece and an element, then over their centres' distance.
_GAP_TENTS = ((-0.15, 0.13), (0.0, 0.12), (0.25, 0.25), (0.65, 0.4), (1.4, 0.9))
_CENTRE_TENTS = ((0.0, 0.15), (0.0, 1.2), (0.0, 5.0))


class Scene(NamedTuple):
    """What each of N choices can see, T tokens each."""

    keys: Tensor  # (N, T, KEY)
    corners: Tensor  # (N, T, 4, 2)
    visible: Tensor  # (N, T)

    def take(self, rows: Tensor | slice) -> "Scene":
        return Scene(self.keys[rows], self.corners[rows], self.visible[rows])


class Lane(NamedTuple):
    """A piece that has its wall, size and turn, with the scene in that wall's coordinates."""

    query: Tensor  # (N, width)
    extent: Tensor  # (N, 2): the piece's, along the wall and out from it
    length: Tensor  # (N,): the wall's
    low: Tensor  # (N, T, 2): each token's box
    high: Tensor
    heading: Tensor  # (N, T, 2)
    keys: Tensor
    visible: Tensor

    def take(self, rows: Tensor) -> "Lane":
        return Lane(*(column[rows] for column in self))


class AxisHead(nn.Module):
    """Scores bins along one axis by how a piece there would lie to every element: on it, flush, near, in line.

    A plain linear layer has to learn that geometry anew for each length of wall.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.tents: Tensor
        tents = torch.tensor([(centre, -1 / reach) for centre, reach in _GAP_TENTS + _CENTRE_TENTS])
        self.register_buffer("tents", tents.T[..., None, None], persistent=False)
        self.query, self.relation = nn.Linear(width, 2 * KEY), nn.Linear(relations, KEY)
        self.weights = mlp(KEY, KEY, len(self.tents[0]) * CHANNELS)
        self.mix, self.plain = mlp(CHANNELS, 16, 1), mlp(width, width, BINS)

    def forward(self, query: Tensor, lane: Lane, axis: int, centres: Tensor, relations: Tensor) -> Tensor:
        low, high = lane.low[..., axis, None], lane.high[..., axis, None]
        apart = (centres[:, None] - (low + high) / 2).abs_()  # (N, T, BINS)
        gap = (apart - (high - low + lane.extent[:, axis, None, None]) / 2).clamp_(min=_GAP_TENTS[0][0])
        scale, shift = self.query(query)[:, None].chunk(2, -1)
        weights = self.weights(F.gelu((lane.keys + self.relation(relations)) * (1 + scale) + shift))
        weights = (weights * lane.visible[..., None]).unflatten(-1, (-1, CHANNELS)).transpose(1, 2).flatten(1, 2)
        centre, slope = self.tents.to(weights.dtype)
        measures = [gap.to(weights.dtype)] * len(_GAP_TENTS) + [apart.to(weights.dtype)] * len(_CENTRE_TENTS)
        basis = torch.stack(measures, 1).sub_(centre).abs_().mul_(slope).add_(1).relu_()  # (N, tents, T, BINS)
        field = basis.flatten(1, 2).mT @ weights  # (N, BINS, CHANNELS)
        return (self.plain(query) + field[..., 0] + self.mix(field)[..., 0]).float()


class Heads(nn.Module):
    def __init__(self, categories: int, width: int) -> None:
        super().__init__()
        self.category = nn.Linear(width, categories + 1)
        self.keys = nn.Linear(width, KEY)
        self.chosen, self.asking = nn.Embedding(categories + 1, width), mlp(width, 2 * width, width)
        self.wall_query, self.wall_key = nn.Linear(width, 2 * width), nn.Linear(width, width)
        self.pointer = mlp(width, 64, 1 + MOST_SIZES + 4)
        self.turned, self.lane_mlp = nn.Embedding(4, width), mlp(2 * width + 27, 2 * width, width)
        self.set_off = mlp(9, 32, width)
        self.offset, self.position = AxisHead(width, 6), AxisHead(width, 9)
        self.residual = mlp(width + 9, 32, 1)

    def ask(self, hidden: Tensor, category: Tensor) -> Tensor:
        x = hidden + self.chosen(category)
        return x + self.asking(x)

    def walls(self, query: Tensor, wall_keys: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits for the wall (N, W), and at each wall for the size (N, W, 16) and the turn (N, W, 4)."""
        scale, shift = self.wall_query(query)[:, None].chunk(2, -1)
        match = wall_keys * scale
        out = self.pointer(match + wall_keys + shift).float()
        return out[..., 0] + match.float().mean(-1) * 4, out[..., 1:-4], out[..., -4:]

    def lane(self, query: Tensor, scene: Scene, wall: Tensor, wall_hidden: Tensor, size: Tensor, turn: Tensor) -> Lane:
        """`size` is (N, 2): width and depth in metres."""
        start, end = scene.corners[torch.arange(len(wall), device=wall.device), FIRST_WALL + wall, :2].unbind(1)
        length = (end - start).norm(dim=-1)
        cos, sin = ((end - start) / length[:, None]).T[..., None, None]
        x, y = (scene.corners - start[:, None, None]).unbind(-1)
        local = torch.stack([x * cos + y * sin, y * cos - x * sin], -1)  # (N, T, 4, 2)
        extent = torch.where(turn[:, None] % 2 == 1, size.flip(1), size)
        measures = waves(torch.cat([extent, (length - extent[:, 0])[:, None]], 1)).flatten(1)
        query = query + self.lane_mlp(torch.cat([query + self.turned(turn), wall_hidden, measures], 1))
        heading = F.normalize(local[:, :, 1] - local[:, :, 0], dim=-1)
        return Lane(query, extent, length, local.amin(2), local.amax(2), heading, scene.keys, scene.visible)

    def offsets(self, lane: Lane) -> Tensor:
        """Logits (N, BINS) for a gap of so many `OFFSET_STEP` between wall and piece."""
        centres = OFFSET_STEP * torch.arange(BINS, device=lane.length.device) + lane.extent[:, 1:] / 2
        return self.offset(lane.query, lane, 1, centres, _bearings(lane))

    def positions(self, lane: Lane, offset: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (N, BINS) for equal shares of the wall's length, and the query for `residuals`."""
        query = lane.query + self.set_off(waves(offset))
        behind = offset[:, None] - lane.high[..., 1]
        ahead = lane.low[..., 1] - (offset + lane.extent[:, 1])[:, None]
        gaps = torch.stack([behind, ahead, 8 * torch.maximum(behind, ahead)], -1).tanh()
        centres = lane.length[:, None] * (torch.arange(BINS, device=offset.device) + 0.5) / BINS
        return self.position(query, lane, 0, centres, torch.cat([_bearings(lane), 2 * gaps], -1)), query

    def residuals(self, query: Tensor, bins: Tensor) -> Tensor:
        """Where in its bin the piece stands, from 0 to 1."""
        return self.residual(torch.cat([query, waves(bins / 8)], 1))[:, 0].float().sigmoid()


def _bearings(lane: Lane) -> Tensor:
    scale = torch.stack([lane.length, torch.full_like(lane.length, 2)], 1)[:, None]
    return torch.cat([(lane.low / scale).clamp(-1, 4), (lane.high / scale).clamp(-1, 4), lane.heading], -1)
