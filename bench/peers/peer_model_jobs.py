"""What a user of transformers would run in place of hf.Load and `ogive inspect --swap relu`.

It does one job and exits, printing the milliseconds of its spans, which start after the imports.
"""

import json
import math
import sys
import time
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional
from transformers import BertModel, Qwen3ForCausalLM


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1e3


def from_pretrained(folder: str, dtype: str) -> torch.nn.Module:
    if json.loads(Path(folder, "config.json").read_text())["model_type"] == "bert":
        return BertModel.from_pretrained(folder, dtype=dtype, add_pooling_layer=False)
    return Qwen3ForCausalLM.from_pretrained(folder, dtype=dtype)


def load(folder: str, target: str) -> dict[str, float]:
    """Load a model in the type of its file, which is then only mapped, and encode a text."""
    start = time.perf_counter()
    model = from_pretrained(folder, "auto")
    loaded = milliseconds_since(start)
    hidden = model.get_submodule("model" if hasattr(model, "lm_head") else "")(
        torch.arange(16)[None]
    ).last_hidden_state
    spans = {"loaded": loaded, "to a result": milliseconds_since(start)}
    np.save(target, hidden.float().flatten().numpy())
    return spans


def describe(x: Tensor, y: Tensor) -> dict[str, object]:
    """Measure the input x of an activation and the input y of the next projection."""
    x, size = x.flatten(0, 1), y.flatten(0, 1).abs()
    least, most = map(float, x.aminmax())
    tail = x < -4  # the same work as with the activation's own edge
    return {
        "mean": float(x.mean()),
        "std": float(x.std(correction=0)),
        "negative": (x < 0).count_nonzero(),
        "histogram": x.histc(60, least, most),
        "dead": tail.all(0).count_nonzero(),
        "saturated": tail.count_nonzero(),
        "sparsity": (size <= 0.01 * size.amax(1, keepdim=True)).count_nonzero(),
        "largest": size.amax(0).topk(3),
    }


def run(model: torch.nn.Module, ids: Tensor) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Return the last hidden state and, for a decoder, the loss and the likeliest tokens."""
    if not hasattr(model, "lm_head"):
        return model(ids).last_hidden_state, None, None
    hidden = model.get_submodule("model")(ids, use_cache=False).last_hidden_state
    logits = model.get_submodule("lm_head")(hidden)
    labels = functional.pad(ids[:, 1:], (0, 1), value=-100)
    loss = functional.cross_entropy(logits.flatten(0, 1), labels.flatten())
    return hidden, loss, logits.argmax(-1)


def inspect(folder: str, source: str, report: str) -> dict[str, float]:
    """Run all the texts as one batch, in float32 as ogive does, and check against its report."""
    start = time.perf_counter()
    model, ids = from_pretrained(folder, "float32"), torch.from_numpy(np.load(source)).long()
    activations = [n for n, _ in model.named_modules() if n.endswith("act_fn")]
    inputs: list[Tensor] = []
    layers: list[dict[str, object]] = []
    hooks = []
    for name in activations:
        down = name.replace("mlp.act_fn", "mlp.down_proj")
        down = down.replace("intermediate.intermediate_act_fn", "output.dense")
        hooks += [
            model.get_submodule(name).register_forward_pre_hook(lambda _, x: inputs.append(x[0])),
            model.get_submodule(down).register_forward_pre_hook(
                lambda _, y: layers.append(describe(inputs.pop(), y[0]))
            ),
        ]
    hidden = run(model, ids)[0]
    for hook in hooks:
        hook.remove()
    for name in activations:
        model.set_submodule(name, torch.nn.ReLU())
    swapped, loss, _ = run(model, ids)
    change = (swapped - hidden).double().norm() / hidden.double().norm()
    spans = {"after imports": milliseconds_since(start)}

    want = json.loads(Path(report).read_text())
    for ours, theirs in (
        (layers[-1]["std"], want["layers"][-1]["std"]),
        (change.item(), want["swaps"][0]["change"]),
        (0 if loss is None else loss.item(), want["swaps"][0].get("loss", 0)),
    ):
        assert isinstance(ours, float | int)
        assert math.isclose(ours, theirs, rel_tol=1e-3), f"{ours}, but ogive has {theirs}"
    return spans


def main() -> None:
    job, *arguments = sys.argv[1:]
    transformers.logging.disable_progress_bar()
    with torch.inference_mode():
        spans = load(*arguments) if job == "load" else inspect(*arguments)
    version = f"transformers {transformers.__version__} on PyTorch {torch.__version__}"
    print(json.dumps({"spans": spans, "version": version}))


if __name__ == "__main__":
    main()
