"""The encoder's four losses: masked token, room type, geometry, and triplets graded by how alike rooms are."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.rooms.likeness import SHARES
from roomwright.sbm.model import SBM
from roomwright.sbm.tokens import CATEGORICAL, COLUMNS, KINDS

from .corpus import Batch
from .views import LOG_AREA, MAY_HIDE, TYPE

FAMILY = CATEGORICAL.index("family")
CELLS = 8  # rooms are compared on a grid over their bounding boxes
_LINE = torch.linspace(-1, 1, 2 * CELLS + 1)[1::2]
_GRID = torch.cartesian_prod(_LINE, _LINE)
_SQUARE = torch.arange(CELLS**2).view(CELLS, CELLS)
# The eight ways to turn and mirror the grid; the last four swap its axes.
_TURNS = torch.stack([g.flip(axes).flatten() for g in (_SQUARE, _SQUARE.T) for axes in ((), (0,), (1,), (0, 1))])


def encoder_losses(model: SBM, batch: Batch, bfloat16: bool = False) -> dict[str, Tensor]:
    labels, values, corners, _, targets, real = batch
    kind, family, room_type = labels[..., 0] * real, labels[..., FAMILY].long() * real, targets[:, 0, TYPE].long()
    masked = (family > 0) & (torch.rand(real.shape) < 0.08)
    hides = torch.rand(len(real)) < 0.5 * targets[:, 0, MAY_HIDE]
    labels = labels.clone()
    labels[..., FAMILY][masked] = 0
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        hidden = model.encode(labels, values, real, room_type * ~hides)
    traits = model.summary(hidden.float(), kind)

    extent = (corners * (kind == KINDS.index("wall"))[..., None, None]).abs().amax((1, 2)).clamp(min=0.1)
    counts = [(kind == KINDS.index(name)).sum(1).sqrt() for name in ("door", "window")]
    sides = (extent[:, 0] / extent[:, 1]).log().abs(), values[:, 1, COLUMNS["layout"]][:, 1].log()
    measures = torch.stack([targets[:, 0, LOG_AREA], *sides, *counts], 1)

    shape, contents = _likeness(kind, family, corners / extent[:, None, None], extent)
    furnished = family.any(1) & family.any(1)[:, None]
    truth = SHARES[0] * (room_type == room_type[:, None]) + SHARES[1] * shape + SHARES[2] * contents
    telling = (~hides | family.any(1)).nonzero()[:, 0]  # an empty room of hidden type may be anything
    vectors = traits.vectors()[telling]
    guessed = model.summary.masked(hidden[masked].float())
    return {
        "masked": 0.1 * F.cross_entropy(guessed, family[masked], reduction="sum") / max(len(guessed), 1),
        "type": 0.4 * F.cross_entropy(traits.room_type, room_type - 1),
        "geometry": 0.3 * F.smooth_l1_loss(traits.measures, measures),
        "triplet": 3 * _triplets(vectors @ vectors.T, truth[telling][:, telling]),
        "shape": 30 * _misjudged(traits.shape, shape, torch.ones_like(furnished)),
        "contents": 10 * _misjudged(traits.contents, contents, furnished),
    }


def _triplets(found: Tensor, truth: Tensor) -> Tensor:
    """Of two rooms, the more alike must be nearer to the anchor, by half of what it is more alike."""
    gap, lead = (x[:, :, None] - x[:, None] for x in (truth, found))
    return ((gap / 2 - lead).relu() * (gap > 0)).sum() / (gap > 0).sum().clamp(min=1)


def _misjudged(vectors: Tensor, truth: Tensor, pairs: Tensor) -> Tensor:
    """Pairs that are alike, or are taken to be, count most: only they are ever shown."""
    found = vectors @ vectors.T
    weight = (0.1 + torch.maximum(truth, found.detach()) ** 2) * pairs
    return (weight * (found - truth) ** 2).sum() / weight.sum().clamp(min=1)


def _likeness(kind: Tensor, family: Tensor, corners: Tensor, extent: Tensor) -> tuple[Tensor, Tensor]:
    """Of each pair's shapes and of their contents, (B, B) from 0 to 1, each at the turn or mirror that suits best."""
    a, b = (torch.view_as_complex(corners[:, :, i, None] - _GRID) for i in (0, 1))  # (B, T, cells)
    winding = ((b * a.conj()).angle() * (kind == KINDS.index("wall"))[..., None]).sum(1)
    splats = (-((corners.mean(2)[:, :, None] - _GRID) ** 2).sum(-1) / 0.25).exp()

    def agreement(maps: Tensor) -> Tensor:  # (B, channels, cells) -> (B, B, 8)
        return torch.einsum("acx,bctx->abt", maps, maps[..., _TURNS])

    def placed(channels: Tensor) -> Tensor:
        maps = channels.float().mT @ F.normalize(splats, dim=-1)
        both, own = agreement(maps), maps.square().sum((1, 2))
        return (2 * both + 1e-6) / (own + own[:, None] + 1e-6)[..., None]

    inside = (winding.abs() > math.pi).float()
    shared = agreement(inside[:, None])
    outline = shared / ((inside.sum(1) + inside.sum(1)[:, None])[..., None] - shared).clamp(min=1)
    stretch = torch.stack([(extent[:, None] / e).log().abs().sum(-1) for e in (extent, extent.flip(1))], -1)
    outline = outline * (-stretch).exp().repeat_interleave(4, -1)
    doors, windows = (placed((kind == KINDS.index(name))[..., None]) for name in ("door", "window"))
    shape = outline * (0.55 + 0.3 * doors + 0.15 * windows)

    names, numbered = family.unique(return_inverse=True)
    pieces = F.one_hot(numbered) * (names > 0)  # (B, T, kinds)
    counts = pieces.sum(1) ** 0.3
    stock = torch.minimum(counts, counts[:, None]).sum(-1) / torch.maximum(counts, counts[:, None]).sum(-1).clamp(min=1)
    return shape.amax(-1), stock * (0.75 + 0.25 * placed(pieces).amax(-1))
