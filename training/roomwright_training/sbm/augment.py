"""More rooms out of the same ones."""

import numpy as np
import torch

from roomwright.sbm.tokens import CATEGORICAL, COLUMNS, KINDS

from .corpus import Batch

EDGE = CATEGORICAL.index("edge")


def turned(batch: Batch, rng: np.random.Generator) -> Batch:
    """Each room is given some quarter turns, and its walls are numbered from another corner. The targets still hold."""
    labels, values, corners = (column.numpy().copy() for column in batch[:3])
    spin = (1j ** rng.integers(4, size=(len(labels), 1, 1))).astype(np.complex64)
    for name in ("ends", "pose"):
        values[..., COLUMNS[name]] = (values[..., COLUMNS[name]].copy().view(np.complex64) * spin).view(np.float32)
    corners = (corners.view(np.complex64) * spin[..., None]).view(np.float32)
    edge, walls = labels[..., EDGE], (labels[..., 0] == KINDS.index("wall")).sum(1, keepdims=True)
    labels[..., EDGE] = np.where(edge > 0, (edge + rng.integers(walls)) % walls + 1, 0)
    return Batch._make([*map(torch.from_numpy, (labels, values, corners)), *batch[3:]])
