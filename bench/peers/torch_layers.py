"""PyTorch's ways to run the layers of package nn, which have the same names."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch_functions import leaves
from worker import Ways

DROPOUT = 0.1
RRELU_SLOPES = (0.125, 0.375)


def block(x: Tensor, *parameters: Tensor) -> Tensor:
    """Compute the feed-forward block: gated if it has three weights, else with GELU and biases."""
    linear = functional.linear
    if len(parameters) == 3:
        gate, up, down = parameters
        return linear(functional.silu(linear(x, gate)) * linear(x, up), down)
    up, up_bias, down, down_bias = parameters
    return linear(functional.gelu(linear(x, up, up_bias)), down, down_bias)


def attention(*inputs: Tensor, causal: bool) -> Tensor:
    """Attend with queries, keys and values that have the heads of each token side by side."""
    q, k, v = (x.transpose(1, 2) for x in inputs)
    return functional.scaled_dot_product_attention(q, k, v, is_causal=causal).transpose(1, 2)


def find_layer(name: str, width: int, training: bool) -> Callable[..., Tensor] | None:
    """Return a layer as a function of its input and its parameters."""
    with torch.inference_mode(False):
        mean, variance = torch.zeros(width), torch.ones(width)
    layers: dict[str, Callable[..., Tensor]] = {
        "block": block,
        "Sequential": block,
        "Activation": functional.gelu,
        "Attention": partial(attention, causal=False),
        "CausalAttention": partial(attention, causal=True),
        "Linear": functional.linear,
        "PReLU": functional.prelu,
        "RReLU": lambda x: torch.rrelu(x, *RRELU_SLOPES, training),
        "LayerNorm": lambda x, scale, shift: torch.layer_norm(x, [width], scale, shift),
        "RMSNorm": lambda x, scale: torch.rms_norm(x, [width], scale),
        "BatchNorm": lambda x, *affine: functional.batch_norm(x, mean, variance, *affine, training),
    }
    if training:  # in inference they return their input, where ogive copies it
        layers["Dropout"] = lambda x: torch.dropout(x, DROPOUT, True)
        layers["AlphaDropout"] = lambda x: torch.alpha_dropout(x, DROPOUT, True)
    return layers.get(name)


def infer(name: str, x: Tensor, *parameters: Tensor) -> Ways:
    if name == "CachedAttention":  # a cache keeps each head's keys and values together
        cached = (p.transpose(1, 2).contiguous().transpose(1, 2) for p in parameters)
        return {"eager": partial(attention, x, *cached, causal=False)}
    layer = find_layer(name, x.shape[-1], False)
    return {"eager": partial(layer, x, *parameters)} if layer else {}


def train(name: str, *inputs: Tensor) -> Ways:
    """Return the output and every gradient, from autograd. The last input is dy."""
    layer = find_layer(name, inputs[0].shape[-1], True)
    assert layer, name
    *tracked, dy = leaves(*inputs)
    dy = dy.detach()

    def run() -> object:
        with torch.inference_mode(False), torch.enable_grad():
            y = layer(*tracked)
            return y.detach(), *torch.autograd.grad(y, tracked, dy)

    return {"eager": run}
