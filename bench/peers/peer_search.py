"""A search's short training as a PyTorch loop, in eager mode with fused Adam.

A workload's operation is the code that ogive prints for a formula.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from peer_torch import store, view
from torch.nn import functional
from worker import Ways, Workload, serve, threads

CHECKPOINTS = 4


def rate_factor(step: int, steps: int) -> float:
    """Return the share of the full rate: a warm-up, and then a cosine down to a tenth."""
    warm_up = steps // 20
    if step < warm_up:
        return (step + 1) / (warm_up + 1)
    return 0.1 + 0.45 * (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up)))


def find_ways(workload: Workload) -> Ways:
    xs, ys, validation_x, validation_y, rate, *flat = map(view, workload.inputs)
    names: dict[str, Any] = {}
    exec(workload.op, names)  # noqa: S102 - the driver sends only the code that ogive prints
    new_activation: Callable[[], Callable[[torch.Tensor], torch.Tensor]]
    new_activation = names.get("Activation", lambda: names["activation"])
    full_rate, steps = float(rate), len(xs)

    def run() -> torch.Tensor:
        layers = [
            (weight.view(len(bias), -1).clone().requires_grad_(), bias.clone().requires_grad_())
            for weight, bias in zip(flat[::2], flat[1::2], strict=True)
        ]
        activations = [new_activation() for _ in layers[:-1]]
        parameters = [parameter for layer in layers for parameter in layer]
        for activation in activations:
            if isinstance(activation, torch.nn.Module):
                parameters += activation.parameters()

        def loss(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
            for layer, activation in zip(layers, activations, strict=False):
                x = activation(functional.linear(x, *layer))
            return functional.mse_loss(functional.linear(x, *layers[-1]), y)

        optimizer = torch.optim.Adam(parameters, fused=True)
        losses = []
        for step, batch in enumerate(zip(xs, ys, strict=True)):
            optimizer.param_groups[0]["lr"] = full_rate * rate_factor(step, steps)
            optimizer.zero_grad()
            loss(*batch).backward()
            optimizer.step()
            if (step + 1) % (steps // CHECKPOINTS) == 0:
                with torch.no_grad():
                    losses.append(loss(validation_x, validation_y))
        return torch.stack(losses).min()

    return {"eager": run}


if __name__ == "__main__":
    torch.set_num_threads(threads())
    capability = torch.backends.cpu.get_cpu_capability()
    serve(f"PyTorch {torch.__version__} ({capability})", find_ways, store)
