"""PyTorch's ways to run a convolution or a pooling layer: with channels first, and last."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch_cnn import LAYOUTS, laid_out
from worker import Call, Ways


def find_layer(name: str, size: int, stride: int, padding: int) -> Callable[..., Tensor]:
    if name == "Conv2d":
        return partial(functional.conv2d, stride=stride, padding=padding)
    pool = {"MaxPool2d": functional.max_pool2d, "AvgPool2d": functional.avg_pool2d}[name]
    return partial(pool, kernel_size=size, stride=stride, padding=padding)  # type: ignore[arg-type,unused-ignore]


def as_ogive_has_it(images: Tensor) -> Tensor:
    """Return a view with channels last, so that no change of layout is timed."""
    return images.permute(0, 2, 3, 1)


def inference(layer: Callable[..., Tensor], inputs: list[Tensor]) -> Call:
    return lambda: as_ogive_has_it(layer(*inputs))


def training(layer: Callable[..., Tensor], inputs: list[Tensor]) -> Call:
    """Return the output and every gradient. The last input is dy."""
    tracked, dy = [t.requires_grad_() for t in inputs[:-1]], inputs[-1]

    def run() -> object:
        with torch.inference_mode(False), torch.enable_grad():
            y = layer(*tracked)
            dx, *others = torch.autograd.grad(y, tracked, dy)
        return as_ogive_has_it(y.detach()), as_ogive_has_it(dx), *others

    return run


def find_ways(name: str, settings: list[str], inputs: list[Tensor]) -> Ways:
    """Return the ways, for settings that are the size, stride and padding, and perhaps "train"."""
    layer, trains = find_layer(name, *map(int, settings[:3])), settings[-1] == "train"
    for i in (0, -1) if trains else (0,):
        inputs[i] = inputs[i].permute(0, 3, 1, 2)
    with torch.inference_mode(False):
        return {
            way: (training if trains else inference)(layer, [laid_out(t, layout) for t in inputs])
            for way, layout in LAYOUTS.items()
        }
