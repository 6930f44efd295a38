"""The encoder's four losses: masked token, room type, geometry, and triplets graded by how alike rooms are."""

from contextlib import nullcontext
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.rooms.likeness import SHARES
from roomwright.sbm.devices import sent
from roomwright.sbm.model import SBM
from roomwright.sbm.tokens import CATEGORICAL, COLUMNS, KINDS

from .corpus import IGNORE, Batch
from .floor_plans import extent_of, floor_mask, grid
from .loss import mean_entropy
from .views import LOG_AREA, MAY_HIDE, TYPE

FAMILY = CATEGORICAL.index("family")
CELLS = 8  # rooms are compared on a grid over their bounding boxes


@cache
def _turns(device: torch.device) -> Tensor:
    """The eight ways to turn and mirror the grid; the last four swap its axes."""
    square = torch.arange(CELLS**2, device=device).view(CELLS, CELLS)
    return torch.stack([g.flip(axes).flatten() for g in (square, square.T) for axes in ((), (0,), (1,), (0, 1))])


def encoder_losses(model: SBM, batch: Batch, bfloat16: bool = False) -> dict[str, Tensor]:
    labels, family, about = batch.labels.clone(), batch.labels[..., FAMILY].long(), batch.targets[:, 0]
    masked = (family > 0) & (torch.rand(family.shape) < 0.08)
    hides = torch.rand(len(family)) < 0.5 * about[:, MAY_HIDE]
    telling = (~hides | family.any(1)).nonzero()[:, 0]  # an empty room of hidden type may be anything
    labels[..., FAMILY][masked] = 0
    labels, values, corners, family, about, masked, hides, telling = sent(
        model, labels, batch.values, batch.corners, family, about, masked, hides, telling
    )
    kind, room_type = labels[..., 0], about[:, TYPE].long()
    with torch.autocast(values.device.type, torch.bfloat16) if bfloat16 else nullcontext():
        hidden = model.encode(labels, values, room_type * ~hides)
    traits = model.summary(hidden.float(), kind)

    extent = extent_of(kind, corners)
    counts = [(kind == KINDS.index(name)).sum(1).sqrt() for name in ("door", "window")]
    sides = (extent[:, 0] / extent[:, 1]).log().abs(), values[:, 1, COLUMNS["layout"]][:, 1].log()
    measures = torch.stack([about[:, LOG_AREA], *sides, *counts], 1)

    pieces = F.one_hot(family, len(model.vocabulary.families) + 1)[..., 1:]
    shape, contents = _likeness(kind, pieces, corners / extent[:, None, None], extent)
    furnished = family.any(1) & family.any(1)[:, None]
    truth = SHARES[0] * (room_type == room_type[:, None]) + SHARES[1] * shape + SHARES[2] * contents
    vectors = traits.vectors()[telling]
    guessed = model.summary.masked(hidden.float()).flatten(0, 1)
    return {
        "masked": 0.1 * mean_entropy(guessed, family.where(masked, IGNORE).flatten()),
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


def _likeness(kind: Tensor, pieces: Tensor, corners: Tensor, extent: Tensor) -> tuple[Tensor, Tensor]:
    """Of each pair's shapes and of their contents, (B, B) from 0 to 1, each at the turn or mirror that suits best."""
    cells = grid(CELLS, kind.device)
    splats = (-((corners.mean(2)[:, :, None] - cells) ** 2).sum(-1) / 0.25).exp()

    def agreement(maps: Tensor) -> Tensor:  # (B, channels, cells) -> (B, B, 8)
        return torch.einsum("acx,bctx->abt", maps, maps[..., _turns(kind.device)])

    def placed(channels: Tensor) -> Tensor:
        maps = channels.float().mT @ F.normalize(splats, dim=-1)
        both, own = agreement(maps), maps.square().sum((1, 2))
        return (2 * both + 1e-6) / (own + own[:, None] + 1e-6)[..., None]

    inside = floor_mask(kind, corners, cells)
    shared = agreement(inside[:, None])
    outline = shared / ((inside.sum(1) + inside.sum(1)[:, None])[..., None] - shared).clamp(min=1)
    stretch = torch.stack([(extent[:, None] / e).log().abs().sum(-1) for e in (extent, extent.flip(1))], -1)
    outline = outline * (-stretch).exp().repeat_interleave(4, -1)
    doors, windows = (placed((kind == KINDS.index(name))[..., None]) for name in ("door", "window"))
    shape = outline * (0.55 + 0.3 * doors + 0.15 * windows)

    counts = pieces.sum(1) ** 0.3
    stock = torch.minimum(counts, counts[:, None]).sum(-1) / torch.maximum(counts, counts[:, None]).sum(-1).clamp(min=1)
    return shape.amax(-1), stock * (0.75 + 0.25 * placed(pieces).amax(-1))
