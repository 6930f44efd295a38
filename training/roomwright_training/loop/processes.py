"""Sharing a run among the processes that torchrun starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed

from roomwright.sbm.devices import best_device


@contextmanager
def process_group() -> Iterator[tuple[int, int]]:
    """This process's rank, and how many there are. Blocks may be nested."""
    joins = distributed.is_torchelastic_launched() and not distributed.is_initialized()
    if joins and torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    if joins:
        distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    finally:
        if joins:
            distributed.destroy_process_group()


def agreed(value: float) -> float:
    """The first process's."""
    if not distributed.is_initialized():
        return value
    distributed.broadcast(shared := torch.tensor(value, device=best_device()), 0)
    return float(shared)
