"""PyTorch's ways to compute formulas.

A workload's operation is formula_infer_ or formula_train_, and then a Python lambda of its inputs.
In training the last input is the gradient of the lambda's result.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch_functions import leaves
from worker import Ways

Formula = Callable[..., Tensor]


def formula_of(text: str) -> Formula:
    formula: Formula = eval(text, {"torch": torch, "F": torch.nn.functional})
    return formula


def value_and_gradients(formula: Formula, inputs: list[Tensor], dy: Tensor) -> tuple[Tensor, ...]:
    with torch.inference_mode(False), torch.enable_grad():
        y = formula(*inputs)
        return y.detach(), *torch.autograd.grad(y, inputs, dy)


def find_ways(name: str, prepare: Callable[[str], Formula], op: str, *inputs: Tensor) -> Ways:
    """Return the forward pass, followed in training by the backward pass."""
    _, mode, text = op.split("_", 2)
    formula = prepare(text)
    if mode == "infer":
        return {name: partial(formula, *(x.detach() for x in inputs))}
    *tracked, dy = leaves(*inputs)
    return {name: partial(value_and_gradients, formula, tracked, dy.detach())}
