"""What the labeller and the parser are asked to get right."""

from functools import cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from roomwright.scan.boxes import boxes_of, fields_of, overlap, within
from roomwright.scan.labeller import Labels, kinship
from roomwright.scan.parser import SECTIONS, Parser, Tokens
from roomwright.scan.vocabulary import COLOUR_OF, GROUP_OF, SECTION_GROUPS, SECTION_OF
from roomwright.scan.voxels import Voxels, padded

from ..loop.trainer import Losses
from .batches import Batch

SEEDS = 14  # simulated clicks a scan
STEERED = 0.25  # the share of scans that are shown only the clicked objects' colours
SURFACE_WEIGHTS = (1.5, 0.6, 0.5, 0.8, 2.0, 2.0, 1.5)
BUDGET = 1.0  # of a token's routing
NEVER = -1e4


class Lesson(NamedTuple):
    """What the parser is shown, and what it is to write."""

    code: Tensor  # (cells, 3)
    shapes: Tensor
    wanted: Tensor  # (B * E,)
    owners: Tensor  # (tokens, sections)
    shares: Tensor  # (tokens, 3): how much of each truly is furniture, wall and opening


class _Clicks(NamedTuple):
    """Simulated ones, each on a voxel of an element."""

    elements: Tensor  # (B, seeds)
    real: Tensor  # (B, seeds): a scan may have fewer elements than seeds
    logits: Tensor  # (B, seeds, voxels): of the labeller's masks
    truth: Tensor
    voxels: Tensor  # (B, voxels): those that are no padding


@cache
def _constant(values: tuple, device: torch.device) -> Tensor:
    return torch.tensor(values, device=device)  # once, as a copy to a GPU waits for all its work


def _table(values: tuple, like: Tensor) -> Tensor:
    return _constant(values, like.device)


def _majority(places: Tensor, owners: Tensor, size: int, elements: int) -> Tensor:
    """For each of `size` places, the commonest of its owners, or -1."""
    pairs, counts = (places * elements + owners).where(owners >= 0, -1).unique(return_counts=True)
    votes = (counts * elements + pairs % elements).where(pairs >= 0, -1)
    best = places.new_full((size,), -1).scatter_reduce(0, (pairs // elements).clamp(min=0), votes, "amax")
    return (best % elements).where(best >= 0, -1)


def _best(scores: Tensor, owners: Tensor, elements: int) -> Tensor:
    """For each element, its row with the highest of `scores` (0 to 1), or -1."""
    ranked = (scores.detach() * 2**20).long() * len(scores) + torch.arange(len(scores), device=scores.device)
    rows = (owners >= 0).nonzero()[:, 0]
    best = owners.new_full((elements,), -1).scatter_reduce(0, owners[rows], ranked[rows], "amax")
    return (best % len(scores)).where(best >= 0, -1)


def _evened(owners: Tensor, elements: int) -> Tensor:
    """Weights that keep large elements from drowning small ones."""
    return torch.bincount(owners, minlength=elements).float()[owners].rsqrt()


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-3)


def labeller_losses(labels: Labels, batch: Batch, steering: float = STEERED) -> tuple[Losses, Lesson]:
    (scenes, most), fine, marks = batch.categories.shape, batch.voxels.grids[0], labels.marks
    elements, sections = scenes * most, _table(SECTION_OF, marks)[batch.categories.flatten()]
    things = _majority(fine.parent, batch.owners.where(sections[batch.owners] > 0, -1), len(fine), elements)
    rows = (things >= 0).nonzero()[:, 0]
    centres = batch.boxes.flatten(0, 1)[things[rows], :3]

    one = _best(torch.rand(len(fine), device=marks.device), things, elements).view(scenes, most)
    chosen = (torch.rand_like(one, dtype=torch.float) + (one >= 0)).topk(min(SEEDS, most), 1).indices
    seeds, clicked = one.gather(1, chosen), chosen + most * torch.arange(scenes, device=marks.device)[:, None]
    logits = kinship(marks[seeds], padded(marks, fine.scene, scenes))  # (B, seeds, voxels)
    owned = padded(things, fine.scene, scenes, -2)[:, None]
    truth, logits, real = owned == clicked[..., None], logits.where(owned > -2, NEVER), (seeds >= 0).float()
    chances, sizes = logits.sigmoid(), truth.sum(-1)
    dice = 1 - (2 * (chances * truth).sum(-1) + 1) / (chances.sum(-1) + sizes + 1)
    # Far-off members would otherwise outweigh all else at first.
    wrong = F.softplus(logits.where(~truth, -logits)).log1p().sum(-1) / (sizes + 30)

    misses = F.cross_entropy(labels.surfaces, batch.surfaces, reduction="none")
    losses = {
        "surface": 3 * _mean(misses, _table(SURFACE_WEIGHTS, marks)[batch.surfaces]),
        "centre": _mean((marks[rows, :3] - centres).abs().sum(1), _evened(things[rows], elements)),
        "mask": _mean(dice + 0.2 * wrong.clamp(max=20), real),
    }
    groups, wanted = _shown(labels, batch, _Clicks(chosen, seeds >= 0, logits, truth, owned[:, 0] > -2), steering)
    return losses, _lesson(batch, groups, labels.shapes, wanted, sections)


@torch.no_grad()
def _shown(labels: Labels, batch: Batch, clicks: _Clicks, steering: float) -> tuple[Tensor, Tensor]:
    """Each cell's group as the parser is to see it, and which elements it is to write: all, or a few clicked ones."""
    (scenes, seeds), fine, device = clicks.real.shape, batch.voxels.grids[0], clicks.real.device
    eased = clicks.logits + torch.randn(scenes, seeds, 1, device=device)
    masks = torch.where(torch.rand(scenes, seeds, 1, device=device) < 0.8, eased > 0, clicks.truth)
    steered = torch.rand(scenes, device=device) < steering
    counts = 1 + (7 * torch.rand(scenes, 1, device=device) ** 2).long()
    active = clicks.real & (torch.arange(seeds, device=device) < counts)
    colours = _table(SECTION_GROUPS, masks)[_table(SECTION_OF, masks)[batch.categories.gather(1, clicks.elements)]]
    painted = ((masks & active[..., None]) * colours[..., None].to(torch.int8)).amax(1)[clicks.voxels].long()
    wanted = (~steered[:, None]).expand_as(batch.categories).scatter(1, clicks.elements, active | ~steered[:, None])
    clicked = painted[fine.parent] * labels.in_things(fine)
    return torch.where(steered[batch.voxels.cells.scene], clicked, _noisy(labels, batch)), wanted.flatten()


def _noisy(labels: Labels, batch: Batch) -> Tensor:
    """The labeller's groups, with slips such as it makes on real scans; now and then the true ones."""
    device, (scenes, most) = batch.owners.device, batch.categories.shape
    true = torch.rand(scenes, device=device)[batch.voxels.cells.scene] < 0.1
    groups = torch.where(true, _table(GROUP_OF, batch.owners)[batch.surfaces], labels.groups)
    slip = torch.rand(scenes * most, device=device)[batch.owners]
    patchy = torch.rand(len(batch.voxels.grids[3]), device=device)
    for grid in batch.voxels.grids[3::-1]:
        patchy = patchy[grid.parent]
    sound = ((slip > 0.06) | (patchy > 0.7) | (batch.owners < 0)) & (patchy > 0.01)
    return groups.where(sound, (slip * 997).long() % 4 // 2 * 2)  # a slip makes it other or wall, by chance


def _lesson(batch: Batch, groups: Tensor, shapes: Tensor, wanted: Tensor, sections: Tensor) -> Lesson:
    fine, grid = batch.voxels.grids[:2]
    places = grid.parent[fine.parent] * SECTIONS + sections[batch.owners]
    owners = _majority(places, batch.owners, len(grid) * SECTIONS, len(wanted)).view(-1, SECTIONS)
    colours = _table(COLOUR_OF, groups).float()
    shares = grid.mean(fine.mean(colours[_table(GROUP_OF, groups)[batch.surfaces]]))
    return Lesson(colours[groups], shapes, wanted, owners, shares)


def _box_loss(fields: Tensor, logits: Tensor, at: Tensor, boxes: Tensor, categories: Tensor) -> Tensor:
    error = fields - fields_of(boxes, at)
    offset = (within(error[..., :2], boxes[..., 6]) / (0.2 + 0.5 * boxes[..., 3:5])).abs().sum(-1)
    sizes = (error[..., 2:].abs() * _table((1, 1, 1.5, 1, 1, 0.3, 0.3, 0.25, 0.25), fields)).sum(-1)
    sections = _table(SECTION_OF, fields)
    allowed = logits.where(sections == sections[categories][..., None], NEVER)
    return offset + sizes + 0.5 * F.cross_entropy(allowed, categories, reduction="none")


def parser_losses(parser: Parser, batch: Batch, lesson: Lesson) -> Losses:
    tokens = parser.encode(batch.voxels, lesson.code, lesson.shapes, len(batch.boxes))
    boxes, categories, elements = batch.boxes.flatten(0, 1), batch.categories.flatten(), len(lesson.wanted)
    row, section = (lesson.owners >= 0).nonzero().unbind(1)
    owner, fields, at = lesson.owners[row, section], tokens.fields[row, section], tokens.at[row]
    weights = _evened(owner, elements) * _table((0.4, 1.3, 1.3), at)[section]
    quality = overlap(boxes[owner], boxes_of(fields.detach(), at))[0].sqrt() * lesson.wanted[owner]
    target = torch.zeros_like(tokens.scores).index_put((row, section), quality)
    stress = torch.ones_like(target).index_put((row, section), (weights / weights.mean()).clamp(max=4))
    scoring = F.binary_cross_entropy_with_logits(
        tokens.scores, target, stress * _table((0.5, 1.5, 1.5), at), reduction="sum"
    )
    losses = {
        "score": 4 * scoring / (len(row) + 1),
        "box": 1.5 * _mean(_box_loss(fields, tokens.categories[row], at, boxes[owner], categories[owner]), weights),
    }
    losses |= _script_losses(parser, tokens, batch, lesson)
    if tokens.routing is not None:
        losses |= _routing_losses(tokens.routing, lesson.shares, batch.voxels, len(batch.boxes))
    return losses


def _script_losses(parser: Parser, tokens: Tokens, batch: Batch, lesson: Lesson) -> Losses:
    """The true script, surest element first. Pointing at any element that is still to come is right."""
    (scenes, most), decoder, grids = batch.categories.shape, parser.decoder, batch.voxels.grids
    owners = lesson.owners.where(lesson.wanted[lesson.owners], -1)
    chances = tokens.scores.detach().sigmoid().flatten()
    best = _best(chances, owners.flatten(), scenes * most).view(scenes, most)
    closing = torch.arange(SECTIONS, device=best.device).expand(scenes, -1)
    places = (best % SECTIONS + 0.9 * (1 - chances[best])).where(best >= 0, SECTIONS)
    places, order = torch.cat([places, closing + 0.95], 1).sort(1)
    rank, steps = order.argsort(1)[:, :most].flatten(), int((places < SECTIONS).sum(1).max())
    places, order = places[:, :steps], order[:, :steps]
    real, sections, closes = places < SECTIONS, places.long().clamp(max=SECTIONS - 1), order >= most
    order = order.clamp(max=most - 1)
    row, written = best.gather(1, order).clamp(min=0) // SECTIONS, real & ~closes
    features, fields, at = tokens.features[row], tokens.fields[row, sections], tokens.at[row]

    words = F.pad(decoder.word(features, fields.detach(), at) * written[..., None], (0, 0, 1, -1))
    memory = padded(parser.memory(tokens, batch.voxels), grids[-1].scene, scenes)
    states = decoder(words, sections, memory, padded(grids[-1].scene, grids[-1].scene, scenes, -1) < 0)
    added, close = decoder.pointing(states, padded(decoder.located(tokens.features, tokens.at), grids[1].scene, scenes))

    # Each token's turn in the script: -1 if it has none, and 0 for padding, which has always passed.
    turns = padded((rank[owners] + 1).where(owners >= 0, -1).short(), grids[1].scene, scenes).mT
    each = torch.arange(scenes, device=best.device)[:, None]
    turns, now = turns[each, sections], torch.arange(steps, device=best.device)[:, None]
    logits = added + padded(tokens.scores.detach(), grids[1].scene, scenes).mT[each, sections]
    right = logits.where(turns > now, NEVER).logsumexp(-1)
    stray = logits.where(turns < 0, NEVER).logsumexp(-1)
    following = torch.stack([right, stray, close]).logsumexp(0) - close.where(closes, right)

    fields, categories = decoder.corrected(states, features, fields.detach(), tokens.categories[row].detach())
    truth = batch.boxes[each, order].flatten(0, 1), batch.categories[each, order].flatten()
    misses = _box_loss(fields.flatten(0, 1), categories.flatten(0, 1), at.flatten(0, 1), *truth)
    return {"next": 0.1 * _mean(following.where(real, 0), real), "corrected": 0.3 * _mean(misses, written.flatten())}


def _routing_losses(routing: Tensor, shares: Tensor, voxels: Voxels, scenes: int) -> Losses:
    routed, present = (padded(rows, voxels.grids[1].scene, scenes).sum(1) + 1e-3 for rows in (routing, shares))
    predicted, empirical = routed / routed.sum(1, keepdim=True), present / present.sum(1, keepdim=True)
    return {
        "ratio": 0.1 * F.kl_div(predicted.log(), empirical, reduction="batchmean"),
        "budget": 0.05 * (routing.sum(1) - BUDGET).square().mean(),
        "entropy": 0.01 * (predicted * predicted.log()).sum(1).mean(),
    }
