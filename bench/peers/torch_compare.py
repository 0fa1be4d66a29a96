"""What a PyTorch user would write in place of `ogive compare`, for one activation and rate.

It reads a table, images or text, and for each seed trains, validates twice and tests.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch_decoder
from torch import Tensor, nn
from torch.nn import functional

RATE, SCORED_AT_ONCE, MOST_VALIDATION = 3e-3, 128, 5000


@dataclass
class Job:
    """A network on a split. loss takes the numbers of some examples."""

    parameters: list[Tensor]
    loss: Callable[[Tensor], Tensor]
    train: Tensor
    validation: Tensor
    test: Tensor
    set_training: Callable[[bool], object] = lambda _: None


def perceptron(x: Tensor, classes: int) -> nn.Module:
    hidden = [nn.Linear(x.shape[1], 128), nn.GELU(), nn.Linear(128, 128), nn.GELU()]
    return nn.Sequential(*hidden, nn.Linear(128, classes))


def convolutional(x: Tensor, classes: int) -> nn.Module:
    network = nn.Sequential()
    for i, (before, after) in enumerate(((1, 16), (16, 16), (16, 32), (32, 32))):
        network.append(nn.Conv2d(before, after, 3, padding=1, bias=False))
        network.extend([nn.BatchNorm2d(after), nn.GELU(), *[nn.MaxPool2d(2)] * (i % 2)])
    network.extend([nn.Flatten(), nn.Linear(32 * (x.shape[-1] // 4) ** 2, classes)])
    return network.to(memory_format=torch.channels_last)


def classifier(x: Tensor, y: Tensor, new_network: Callable[[Tensor, int], nn.Module]) -> Job:
    fifth = len(y) // 5
    held_out = fifth + min((len(y) - fifth) // 5, MOST_VALIDATION)
    test, validation, train = torch.randperm(len(y)).tensor_split([fifth, held_out])
    deviation, mean = torch.std_mean(x[train], 0 if x.dim() == 2 else None)
    x, network = (x - mean) / deviation, new_network(x, int(y.max()) + 1)

    def loss(rows: Tensor) -> Tensor:
        return functional.cross_entropy(network(x[rows]), y[rows])

    return Job(list(network.parameters()), loss, train, validation, test, network.train)


def language_model(tokens: Tensor) -> Job:
    width, length = 64, torch_decoder.LENGTH
    block = [(width,), (3 * width, width), (width, width)]
    block += [(width,), (4 * width, width), (width, 4 * width)]
    shapes = [(int(tokens.max()) + 1, width), (length, width), *block * 2, (width,)]
    starts = [0.02 * torch.randn(s) if len(s) == 2 else torch.ones(s) for s in shapes]
    parameters = [start.requires_grad_() for start in starts]
    windows, end = tokens.unfold(0, length + 1, 1), len(tokens) * 9 // 10
    first = min(end // 10, 1 << 14)
    return Job(
        parameters,
        lambda at: torch_decoder.loss_of(windows[at], parameters),
        torch.arange(first, end - length),
        torch.arange(0, first - length, length),
        torch.arange(end, len(windows), length),
    )


def read(path: str) -> Callable[[], Job]:
    if path.endswith(".csv"):
        cells = torch.from_numpy(np.loadtxt(path, np.float32, delimiter=",", skiprows=1))
        return partial(classifier, cells[:, :-1], cells[:, -1].long(), perceptron)
    if path.endswith(".npz"):
        x, y = (torch.from_numpy(np.load(path)[name]) for name in "xy")
        return partial(classifier, x.unsqueeze(1), y.long(), convolutional)
    text = np.frombuffer(Path(path).read_bytes(), np.uint8)
    return partial(language_model, torch.from_numpy(np.unique(text, return_inverse=True)[1]))


def score(job: Job, examples: Tensor) -> float:
    job.set_training(False)
    with torch.no_grad():
        total = sum(float(job.loss(some)) * len(some) for some in examples.split(SCORED_AT_ONCE))
    job.set_training(True)
    return total / len(examples)


def compare(path: str, seeds: int, steps: int, batch: int) -> list[float]:
    """Return each seed's two validation losses and its test loss."""
    new_job, losses = read(path), []
    for _ in range(seeds):
        job = new_job()
        optimizer = torch.optim.Adam(job.parameters, RATE, fused=True)
        batches = job.train[torch.randint(len(job.train), (steps, batch))]
        for step, examples in enumerate(batches, 1):
            optimizer.zero_grad()
            torch.autograd.backward(job.loss(examples))
            optimizer.step()
            if step in (steps // 2, steps):
                losses.append(score(job, job.validation))
        losses.append(score(job, job.test))
    return losses
