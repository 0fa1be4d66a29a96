"""What a Python user would run in place of `ogive apply gelu`, loading, saving and training.

It does one job and exits, printing the milliseconds that the job took after the imports.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors
import safetensors.torch
import torch
import torch_cnn
import torch_compare
from torch.nn import functional
from torch_decoder import fit_random


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1e3


def apply(source: str, target: str, sync: str = "") -> dict[str, float]:
    start = time.perf_counter()
    x = np.load(source)
    torch.ops.aten.gelu_(torch.from_numpy(x))  # in place, which halves the memory
    with Path(target).open("wb") as file:
        np.save(file, x)
        file.flush()
        spans = {"after imports": milliseconds_since(start)}
        if sync:
            os.fsync(file.fileno())
            spans["with sync"] = milliseconds_since(start)
    return spans


def load(model: str, source: str, target: str, way: str) -> dict[str, float]:
    """Load a block and run it on a row. Unless they are copied, tensors only map the file."""
    x = torch.from_numpy(np.load(source))
    start = time.perf_counter()
    tensors = safetensors.torch.load_file(model)
    weights = [tensors[f"model.layers.0.mlp.{name}_proj.weight"] for name in ("gate", "up", "down")]
    gate, up, down = [w.clone() for w in weights] if way == "copied" else weights
    loaded = milliseconds_since(start)
    x = x.to(gate.dtype)
    hidden = functional.silu(functional.linear(x, gate)) * functional.linear(x, up)
    y = functional.linear(hidden, down)
    spans = {"loaded": loaded, "to a row": milliseconds_since(start)}
    np.save(target, y.float().numpy())
    return spans


def state(source: str, layers: str, width: str, target: str) -> dict[str, float]:
    """Load a chain of Linear layers, run it on a row, and save it. As nn.Save does, it syncs."""
    size, copy = int(width), Path("saved.safetensors")
    chain = torch.nn.Sequential(*(torch.nn.Linear(size, size) for _ in range(int(layers))))
    start = time.perf_counter()
    chain.load_state_dict(safetensors.torch.load_file(source))
    spans = {"loaded": milliseconds_since(start)}
    with torch.inference_mode():
        row = chain(torch.ones(size))
    spans["to a result"] = milliseconds_since(start)

    start = time.perf_counter()
    safetensors.torch.save_file(chain.state_dict(), copy)
    with copy.open("rb") as file:
        os.fsync(file.fileno())
    spans["saved"] = milliseconds_since(start)
    copy.unlink()
    np.save(target, row.numpy())
    return spans


def decoder(*sizes: str) -> dict[str, float]:
    start = time.perf_counter()
    fit_random(*map(int, sizes))
    return {"training": milliseconds_since(start)}


def cnn(steps: str) -> dict[str, float]:
    start = time.perf_counter()
    torch_cnn.fit_random(int(steps))
    return {"training": milliseconds_since(start)}


def compare(path: str, *sizes: str) -> dict[str, float]:
    torch.optim.Adam([torch.zeros(1)]).step()  # the first optimiser imports much more of PyTorch
    start = time.perf_counter()
    torch_compare.compare(path, *map(int, sizes))
    return {"after imports": milliseconds_since(start)}


def main() -> None:
    job, *arguments = sys.argv[1:]
    jobs: dict[str, Callable[..., dict[str, float]]] = {
        "apply": apply,
        "load": load,
        "state": state,
        "decoder": decoder,
        "cnn": cnn,
        "compare": compare,
    }
    spans = jobs[job](*arguments)
    version = f"NumPy {np.__version__}, safetensors {safetensors.__version__}"
    print(json.dumps({"spans": spans, "version": f"{version} and PyTorch {torch.__version__}"}))


if __name__ == "__main__":
    main()
