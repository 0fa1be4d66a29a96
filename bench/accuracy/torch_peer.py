"""Evaluate PyTorch's activations for the sweep, which measures their errors as it does ogive's.

    go run ./tools/sweep -stride 61 \
        -peer 'python bench/accuracy/torch_peer.py' gelu tanh

The requests are described in tools/sweep/peer.go.
"""

import sys
from collections.abc import Callable

import torch
from torch.nn import functional

# The Core group. PyTorch's selu has fixed parameters, and its only swish is silu.
FUNCTIONS: dict[str, Callable[..., torch.Tensor]] = {
    "identity": torch.clone,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": functional.relu,
    "leaky_relu": functional.leaky_relu,
    "elu": functional.elu,
    "selu": lambda x, _alpha, _scale: functional.selu(x),
    "gelu": functional.gelu,
    "gelu_tanh": lambda x: functional.gelu(x, approximate="tanh"),
    "silu": functional.silu,
}


def evaluate(direction: str, name: str, params: list[float], x: torch.Tensor) -> torch.Tensor:
    """Return the function's values at x, or its gradients for dy = 1."""
    if direction == "value":
        return FUNCTIONS[name](x, *params)
    y = FUNCTIONS[name](x.requires_grad_(), *params)
    return torch.autograd.grad(y, x, torch.ones_like(y))[0]


def main() -> None:
    """Answer requests until the input ends."""
    torch.set_num_threads(1)
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    for line in requests:
        type_name, count, direction, name, *params = line.decode().split()
        if name not in FUNCTIONS:
            sys.exit(f"torch_peer: {name} is not one of {', '.join(FUNCTIONS)}")
        dtype = getattr(torch, type_name)
        data = bytearray(requests.read(int(count) * dtype.itemsize))
        x = torch.frombuffer(data, dtype=dtype)
        y = evaluate(direction, name, [float(p) for p in params], x)
        answers.write(y.numpy().tobytes())
        answers.flush()


if __name__ == "__main__":
    main()
