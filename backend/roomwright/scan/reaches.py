"""How far things go on along the axes. Convolutions take very long to learn to measure, and this is cheap."""

import torch
from torch import Tensor

from .voxels import Grid, Voxels

PLAN, SPACE = [1, 7, 3, 5], [4, 22, 10, 16, 12, 14]  # the neighbours along -X, +X, -Y, +Y, and -Z, +Z
DOUBLINGS = 6  # so a run is followed for 6.4 m
OF_SHAPE, OF_CODE = 2 * (len(PLAN) + len(SPACE)), 2 * 3 * len(PLAN)


def runs(grid: Grid, member: Tensor) -> Tensor:
    """For each set of members (n, sets), how many follow each one in a row: (n, sets, directions).

    >>> grid = Voxels.of(torch.tensor([[0.0, 0, 0], [0.11, 0, 0], [0.21, 0, 0]])).grids[0]
    >>> runs(grid, torch.ones(3, 1, dtype=torch.bool))[:, 0, :2].tolist()
    [[0, 2], [1, 1], [2, 0]]
    """
    beside, own = grid.neighbours[:, PLAN if grid.flat else SPACE].long(), torch.arange(len(grid), device=member.device)
    linked = torch.nn.functional.pad(member, (0, 0, 0, 1))[beside].mT & member[..., None]
    ahead, steps = beside[:, None].where(linked, own[:, None, None]), linked.short()
    for _ in range(DOUBLINGS):
        steps, ahead = steps + steps.gather(0, ahead), ahead.gather(0, ahead)
    return steps


def _scaled(steps: Tensor) -> Tensor:
    return torch.cat([steps / 20, (steps / 2).log1p() / 2], -1).flatten(1)


def of_shape(voxels: Voxels) -> Tensor:
    """(voxels, OF_SHAPE): of anything at all, in space and in plan."""
    fine, plan = voxels.grids[0], voxels.plan
    in_space, in_plan = (runs(grid, torch.ones_like(grid.keys, dtype=torch.bool)[:, None]) for grid in (fine, plan))
    return _scaled(torch.cat([in_space, in_plan[plan.parent]], -1))


def of_code(voxels: Voxels, code: Tensor) -> Tensor:
    """(voxels, OF_CODE): of each colour in plan, from each voxel's mean colour. A wall runs on across its openings."""
    plan = voxels.plan
    amounts = code.new_zeros(len(plan), 3).index_add_(0, plan.parent, code)
    amounts[:, 1] += amounts[:, 2]
    return _scaled(runs(plan, amounts > 0.15)[plan.parent]) * code.repeat_interleave(2 * len(PLAN), 1)
