"""Where tensors are computed."""

import torch
from torch import Tensor, nn


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def sent(model: nn.Module, *tensors: Tensor) -> list[Tensor]:
    """From the host to where the model is, without waiting for the work that is queued there."""
    device = next(model.parameters()).device
    staged = (tensor.contiguous().pin_memory() if device.type == "cuda" else tensor for tensor in tensors)
    return [tensor.to(device, non_blocking=True) for tensor in staged]
