"""PyTorch training a decoder in eager mode."""

from functools import partial

import torch
from peer_torch import store, view
from torch_decoder import Loss, fit, loss_of
from worker import Ways, Workload, serve, threads


def find_ways(name: str, loss: Loss, workload: Workload) -> Ways:
    texts, *starts = map(view, workload.inputs)
    batches, parameters = texts.long(), [start.clone().requires_grad_() for start in starts]

    def run() -> torch.Tensor:
        for parameter, start in zip(parameters, starts, strict=True):
            parameter.detach().copy_(start)
        return torch.stack(fit(loss, parameters, batches))

    return {name: run}


def serve_decoder(name: str, loss: Loss, version: str) -> None:
    torch.set_num_threads(threads())
    serve(version, partial(find_ways, name, loss), store)


if __name__ == "__main__":
    capability = torch.backends.cpu.get_cpu_capability()
    serve_decoder("eager", loss_of, f"PyTorch {torch.__version__} ({capability})")
