"""DDEP's teacher-forced losses, one a head."""

from contextlib import nullcontext

import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.sbm.devices import sent
from roomwright.sbm.heads import BINS, Scene
from roomwright.sbm.model import SBM
from roomwright.sbm.tokens import FIRST_WALL, KINDS

from .corpus import IGNORE, Batch
from .examples import CATEGORY, DEPTH, OFFSET, OFFSET_BIN, SHARE, SIZE, TURN, WALL, WIDTH


def mean_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    """Over the rows whose truth is not negative; 0 where there are none."""
    asked = truth >= 0
    return F.cross_entropy(logits, truth.where(asked, IGNORE), reduction="sum") / asked.sum().clamp(min=1)


def _some(rows: Tensor, multiple: int) -> Tensor:
    """A round number of the rows: bfloat16 kernels are compiled anew for each shape."""
    return rows[torch.randperm(len(rows))[: len(rows) // multiple * multiple or len(rows)]]


def losses(model: SBM, batch: Batch, bfloat16: bool = False) -> dict[str, Tensor]:
    """Means over the batch's pieces. Rows are picked on the host, so that a GPU is never waited for."""
    pieces = _some((batch.targets[..., WALL] >= 0).nonzero(), 64 if bfloat16 else 1)
    free = _some((batch.targets[pieces[:, 0], pieces[:, 1], OFFSET_BIN] >= 0).nonzero()[:, 0], 32 if bfloat16 else 1)
    most_walls = int((batch.labels[..., 0] == KINDS.index("wall")).sum(1).max())
    batch, (pieces, free) = Batch(*sent(model, *batch)), sent(model, pieces, free)
    with torch.autocast(pieces.device.type, torch.bfloat16) if bfloat16 else nullcontext():
        hidden, sees = model.read(batch.labels, batch.values, batch.step)
        placing = _placing(model, batch, hidden, sees, pieces, free, slice(FIRST_WALL, FIRST_WALL + most_walls))
    # A negative category is one that is given, and not to be learned.
    logits, category = model.heads.category(hidden.float()), batch.targets[..., CATEGORY].long()
    return {"category": mean_entropy(logits.flatten(0, 1), category.flatten()), **placing}


def _placing(
    model: SBM, batch: Batch, hidden: Tensor, sees: Tensor, pieces: Tensor, free: Tensor, among: slice
) -> dict[str, Tensor]:
    """`pieces` holds the room and token before each; `free`, those of them that may leave the wall."""
    heads, kind, (room, token) = model.heads, batch.labels[..., 0], pieces.T
    truth, rows, walls = batch.targets[room, token], torch.arange(len(room), device=room.device), hidden[:, among]
    wall, size, turn, offset_bin = (truth[:, column].long() for column in (WALL, SIZE, TURN, OFFSET_BIN))
    query = heads.ask(hidden[room, token], truth[:, CATEGORY].abs().long())
    wall_logits, size_logits, turn_logits = heads.walls(query, heads.wall_key(walls).index_select(0, room))
    shaped = sees[room, token] & (kind[room] >= KINDS.index("wall"))
    scene = Scene(heads.keys(hidden).index_select(0, room), batch.corners[room], shaped)
    lane = heads.lane(query, scene, wall, walls[room, wall], truth[:, WIDTH : DEPTH + 1], turn)
    position_logits, placed = heads.positions(lane, truth[:, OFFSET])
    position = truth[:, SHARE] * BINS
    chosen = {
        "wall": (wall_logits.masked_fill(kind[room, among] != KINDS.index("wall"), -1e4), wall),
        "size": (size_logits[rows, wall], size),
        "turn": (turn_logits[rows, wall], turn),
        "offset": (heads.offsets(lane.take(free)), offset_bin[free]),
        "position": (position_logits, position.long()),
    }
    sums = {name: F.cross_entropy(*pair, reduction="sum") for name, pair in chosen.items()}
    sums["residual"] = F.mse_loss(heads.residuals(placed, position.floor()), position.frac(), reduction="sum")
    return {name: total / max(len(room), 1) for name, total in sums.items()}
