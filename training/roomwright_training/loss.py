"""DDEP's teacher-forced losses, one a head."""

import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.sbm.heads import BINS, Heads, Scene
from roomwright.sbm.model import SBM
from roomwright.sbm.tokens import FIRST_WALL, KINDS

from .corpus import Batch
from .examples import CATEGORY, DEPTH, OFFSET, OFFSET_BIN, SHARE, SIZE, TURN, WALL, WIDTH


def _some(rows: Tensor, multiple: int) -> Tensor:
    """A round number of the rows: bfloat16 kernels are compiled anew for each shape."""
    return rows[torch.randperm(len(rows))[: len(rows) // multiple * multiple or len(rows)]]


def losses(model: SBM, batch: Batch, bfloat16: bool = False) -> dict[str, Tensor]:
    """Means over the batch's pieces."""
    labels, values, corners, step, targets, real = batch
    step, kind = step.long(), labels[..., 0] * real
    embedded = model.embed(labels[real], values[real], step[real])
    x = embedded.new_zeros(*real.shape, embedded.shape[-1]).index_put((real,), embedded)
    sees = real[:, None] & (step[:, None] <= step[..., None])  # (B, T, T)
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        hidden, _ = model.backbone(x, sees[:, None])
        placing = _placing(model.heads, hidden, sees, kind, corners, targets)

    # A negative category is one that is given, and not to be learned.
    asked = real & (targets[..., CATEGORY] >= 0)
    logits, category = model.heads.category(hidden[asked].float()), targets[asked][:, CATEGORY].long()
    return {"category": F.cross_entropy(logits, category, reduction="sum") / max(len(category), 1), **placing}


def _placing(
    heads: Heads, hidden: Tensor, sees: Tensor, kind: Tensor, corners: Tensor, targets: Tensor
) -> dict[str, Tensor]:
    room, token = _some(((kind > 0) & (targets[..., WALL] >= 0)).nonzero(), 64).T
    truth, rows = targets[room, token], torch.arange(len(room))
    wall, size, turn, offset_bin = truth[:, [WALL, SIZE, TURN, OFFSET_BIN]].long().T
    is_wall = kind[:, FIRST_WALL:] == KINDS.index("wall")
    most = int(is_wall.sum(1).max())
    walls = hidden[:, FIRST_WALL : FIRST_WALL + most]
    query = heads.ask(hidden[room, token], truth[:, CATEGORY].abs().long())
    wall_logits, size_logits, turn_logits = heads.walls(query, heads.wall_key(walls).index_select(0, room))
    shaped = sees[room, token] & (kind[room] >= KINDS.index("wall"))
    scene = Scene(heads.keys(hidden).index_select(0, room), corners[room], shaped)
    lane = heads.lane(query, scene, wall, walls[room, wall], truth[:, [WIDTH, DEPTH]], turn)
    position_logits, placed = heads.positions(lane, truth[:, OFFSET])
    position = truth[:, SHARE] * BINS
    free = _some((offset_bin >= 0).nonzero()[:, 0], 32)
    chosen = {
        "wall": (wall_logits.masked_fill(~is_wall[room, :most], -1e4), wall),
        "size": (size_logits[rows, wall], size),
        "turn": (turn_logits[rows, wall], turn),
        "offset": (heads.offsets(lane.take(free)), offset_bin[free]),
        "position": (position_logits, position.long()),
    }
    sums = {name: F.cross_entropy(*pair, reduction="sum") for name, pair in chosen.items()}
    sums["residual"] = F.mse_loss(heads.residuals(placed, position.floor()), position.frac(), reduction="sum")
    return {name: total / max(len(room), 1) for name, total in sums.items()}
