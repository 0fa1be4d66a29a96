"""Formulas in PyTorch's eager mode. A workload's operation is a Python expression in x."""

from collections.abc import Callable
from functools import partial

import torch
from peer_torch import store, view
from worker import Ways, Workload, serve, threads

Formula = Callable[[torch.Tensor], torch.Tensor]


def formula_of(expression: str) -> Formula:
    formula: Formula = eval(f"lambda x: {expression}", {"torch": torch, "F": torch.nn.functional})
    return formula


def value_and_gradient(
    formula: Formula, x: torch.Tensor, dy: torch.Tensor
) -> tuple[torch.Tensor, ...]:
    y = formula(x)
    return y.detach(), *torch.autograd.grad(y, x, dy)


def find_ways(name: str, prepare: Callable[[str], Formula], workload: Workload) -> Ways:
    """Return the forward pass, followed by the backward pass if the workload has a gradient."""
    formula = prepare(workload.op)
    x, *gradient = (view(tensor).flatten().detach() for tensor in workload.inputs)
    if gradient:
        return {name: partial(value_and_gradient, formula, x.requires_grad_(), *gradient)}
    workload.output.shape = [len(x)]
    return {name: partial(formula, x)}


def serve_formulas(name: str, prepare: Callable[[str], Formula], version: str) -> None:
    torch.set_num_threads(threads())
    serve(version, partial(find_ways, name, prepare), store)


if __name__ == "__main__":
    capability = torch.backends.cpu.get_cpu_capability()
    serve_formulas("eager", formula_of, f"PyTorch {torch.__version__} ({capability})")
