"""Write torch.json: PyTorch's losses over 20 steps of training, with the weights and the batches.

Run it with a Python that has torch.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

INPUTS, HIDDEN, BATCH, BATCHES, STEPS = 5, [7, 6], 8, 4, 20
ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "gelu": nn.GELU,
    "selu": nn.SELU,
    "silu": nn.SiLU,
    "tanh": nn.Tanh,
    "prelu": nn.PReLU,
}
NORMS: dict[str, Callable[[int], nn.Module]] = {"batch": nn.BatchNorm1d, "layer": nn.LayerNorm}
KEYS = ("activation", "outputs", "norm", "optimizer", "rate", "clip")
CASES = [
    ("relu", 3, "none", "adam", 0.01, 0),
    ("gelu", 3, "layer", "adam", 0.01, 0.5),
    ("prelu", 2, "none", "adam", 0.02, 0),
    ("silu", 3, "batch", "sgd", 0.05, 0),
    ("selu", 1, "none", "adam", 0.01, 0),
    ("tanh", 1, "none", "sgd", 0.05, 0.3),
]


def rounded(t: Tensor) -> list[float]:
    """Round a tensor in place to a few digits, which keeps the file small, and list it."""
    values = [round(v, 3) for v in t.flatten().tolist()]
    t.data.copy_(torch.tensor(values).view_as(t))
    return values


def record(case: dict[str, Any]) -> dict[str, Any]:
    layers: list[nn.Module] = []
    for before, width in zip([INPUTS, *HIDDEN], HIDDEN, strict=False):
        norm = [NORMS[case["norm"]](width)] if case["norm"] in NORMS else []
        layers += [nn.Linear(before, width), *norm, ACTIVATIONS[case["activation"]]()]
    model = nn.Sequential(*layers, nn.Linear(HIDDEN[-1], case["outputs"]))
    x = torch.randn(BATCHES, BATCH, INPUTS)
    classify = case["outputs"] > 1
    y = x[..., : case["outputs"]].argmax(-1) if classify else x[..., :1] * x[..., 1:2]
    case |= {"parameters": [rounded(p) for p in model.parameters()]}
    case |= {"x": rounded(x), "y": rounded(y), "losses": []}

    optimizer = (
        torch.optim.Adam(model.parameters(), case["rate"])
        if case["optimizer"] == "adam"
        else torch.optim.SGD(model.parameters(), case["rate"], momentum=0.9)
    )
    criterion = nn.CrossEntropyLoss() if classify else nn.MSELoss()
    for step in range(STEPS):
        optimizer.zero_grad()
        loss = criterion(model(x[step % BATCHES]), y[step % BATCHES])
        loss.backward()
        if case["clip"]:
            nn.utils.clip_grad_norm_(model.parameters(), case["clip"])
        optimizer.step()
        case["losses"].append(round(loss.item(), 7))
    return case | {"inference": round(criterion(model.eval()(x[0]), y[0]).item(), 7)}


if __name__ == "__main__":
    torch.manual_seed(0)
    cases = (record(dict(zip(KEYS, case, strict=True))) for case in CASES)
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    Path(__file__).with_name("torch.json").write_text(f"[\n{lines}\n]\n")
