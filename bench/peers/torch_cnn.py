"""The convolutional network of bench/internal/cnn in PyTorch, and its training."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

BATCH, SIDE, CLASSES = 64, 28, 10
CHANNELS = (16, 16, 32, 32)
LAYOUTS = {"channels first": torch.contiguous_format, "channels last": torch.channels_last}

Loss = Callable[[Tensor, Tensor, list[Tensor], list[Tensor]], Tensor]


def loss_of(x: Tensor, classes: Tensor, parameters: list[Tensor], running: list[Tensor]) -> Tensor:
    for i in range(len(CHANNELS)):
        weight, scale, shift = parameters[3 * i : 3 * i + 3]
        x = functional.conv2d(x, weight, padding=1)
        x = functional.batch_norm(x, running[2 * i], running[2 * i + 1], scale, shift, True)
        x = functional.relu(x, inplace=True)
        if i % 2 == 1:
            x = functional.max_pool2d(x, 2)
    return functional.cross_entropy(functional.linear(x.flatten(1), *parameters[-2:]), classes)


def laid_out(t: Tensor, layout: torch.memory_format) -> Tensor:
    """Return a copy of t, in the given layout if it holds images or a convolution's weights."""
    return torch.empty(t.shape, memory_format=layout).copy_(t) if t.dim() == 4 else t.clone()


def fit(loss_function: Loss, parameters: list[Tensor], batches: list[Tensor]) -> list[Tensor]:
    """Take a step of fused AdamW on each batch, and return the losses."""
    optimizer = torch.optim.AdamW(parameters, 1e-3, weight_decay=0.01, fused=True)
    running = [start(channels) for channels in CHANNELS for start in (torch.zeros, torch.ones)]
    classes, losses = torch.arange(BATCH) % CLASSES, []
    for images in batches:
        loss = loss_function(images, classes, parameters, running)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        losses.append(loss.detach())
    return losses


def fit_random(steps: int) -> None:
    """Train a new network, with channels last, on one batch of noise."""
    shapes: list[tuple[int, ...]] = []
    for channels_in, channels in zip((1, *CHANNELS), CHANNELS, strict=False):
        shapes += [(channels, channels_in, 3, 3), (channels,), (channels,)]
    shapes += [(CLASSES, CHANNELS[-1] * (SIDE // 4) ** 2), (CLASSES,)]
    starts = [laid_out(0.1 * torch.randn(shape), torch.channels_last) for shape in shapes]
    images = laid_out(torch.randn(BATCH, 1, SIDE, SIDE), torch.channels_last)
    fit(loss_of, [start.requires_grad_() for start in starts], [images] * steps)
