"""PyTorch's ways to do what a training step does around its layers."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch_functions import leaves
from worker import Ways

LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "classes": functional.cross_entropy,
    "binary": functional.binary_cross_entropy_with_logits,
    "squared": functional.mse_loss,
}
OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adamw": partial(torch.optim.AdamW, lr=0.1, weight_decay=0.01),
    "sgd": partial(torch.optim.SGD, lr=0.1),
}


def loss_gradient(name: str, y: Tensor, targets: Tensor) -> Ways:
    (tracked,) = leaves(y)
    with torch.inference_mode(False):
        targets = targets.long() if name == "classes" else targets.clone()

    def run() -> object:
        with torch.inference_mode(False), torch.enable_grad():
            return torch.autograd.grad(LOSSES[name](tracked, targets), tracked)[0]

    return {"eager": run}


def optimizer_step(name: str, out: Tensor, first_weights: Tensor, gradients: Tensor) -> Ways:
    """Copy in the weights and their gradients, and take a fused step."""
    grad, parameters = torch.empty_like(gradients), list(out)
    for parameter, row in zip(parameters, grad, strict=True):
        parameter.grad = row
    optimizer = OPTIMIZERS[name](parameters, fused=True)

    def run() -> object:
        out.copy_(first_weights)
        grad.copy_(gradients)
        optimizer.step()
        return out

    return {"fused": run}


def find_ways(name: str, out: Tensor, first: Tensor, second: Tensor) -> Ways:
    if name == "embedding":
        return {"index_select": partial(torch.index_select, second, 0, first.long(), out=out)}
    if name in LOSSES:
        return loss_gradient(name, first, second)
    return optimizer_step(name, out, first, second)
