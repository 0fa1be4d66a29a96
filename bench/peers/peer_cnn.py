"""PyTorch training a convolutional network in eager mode, with channels first and last."""

from functools import partial

import torch
from peer_torch import store, view
from torch_cnn import LAYOUTS, Loss, fit, laid_out, loss_of
from worker import Call, Ways, Workload, serve, threads


def training(loss: Loss, workload: Workload, layout: torch.memory_format) -> Call:
    images, *starts = map(view, workload.inputs)
    batches = [laid_out(batch, layout) for batch in images]
    parameters = [laid_out(start, layout).requires_grad_() for start in starts]

    def run() -> torch.Tensor:
        for parameter, start in zip(parameters, starts, strict=True):
            parameter.detach().copy_(start)
        return torch.stack(fit(loss, parameters, batches))

    return run


def find_ways(loss: Loss, workload: Workload) -> Ways:
    return {name: training(loss, workload, layout) for name, layout in LAYOUTS.items()}


def serve_cnn(loss: Loss, version: str) -> None:
    torch.set_num_threads(threads())
    serve(version, partial(find_ways, loss), store)


if __name__ == "__main__":
    serve_cnn(loss_of, f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()})")
