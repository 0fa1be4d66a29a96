"""PyTorch's ways to run a layer on images: with channels first, and last."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch_cnn import LAYOUTS, laid_out
from worker import Call, Ways


def find_layer(name: str, settings: list[str], channels: int) -> Callable[..., Tensor]:
    size, stride, padding = map(int, settings[:3])
    mean, variance, trains = torch.zeros(channels), torch.ones(channels), settings[-1] == "train"
    layers: dict[str, Callable[..., Tensor]] = {
        "Conv2d": partial(functional.conv2d, stride=stride, padding=padding),
        "MaxPool2d": lambda x: functional.max_pool2d(x, size, stride, padding),
        "AvgPool2d": lambda x: functional.avg_pool2d(x, size, stride, padding),
        "GlobalAvgPool2d": lambda x: functional.adaptive_avg_pool2d(x, 1),
        "BatchNorm2d": lambda x, *affine: functional.batch_norm(x, mean, variance, *affine, trains),
    }
    return layers[name]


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
    trains = settings[-1] == "train"
    for i in (0, -1) if trains else (0,):
        inputs[i] = inputs[i].permute(0, 3, 1, 2)
    with torch.inference_mode(False):
        layer = find_layer(name, settings, inputs[0].shape[1])
        return {
            way: (training if trains else inference)(layer, [laid_out(t, layout) for t in inputs])
            for way, layout in LAYOUTS.items()
        }
