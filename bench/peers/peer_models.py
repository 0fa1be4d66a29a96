"""transformers on PyTorch in eager mode, running the model whose folder is the operation."""

from functools import lru_cache

import numpy as np
import torch
import transformers
from peer_torch import store
from texts import Batches, in_batches, store_texts, whole_numbers
from worker import Call, Tensor, Ways, Workload, serve, threads


@lru_cache(maxsize=2)
def load(folder: str, dtype: str) -> torch.nn.Module:
    if transformers.AutoConfig.from_pretrained(folder).model_type == "bert":
        model = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False)
    else:
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()  # aligned, and no longer a view of the file
    return model


def encoding(workload: Workload) -> Ways:
    model = load(workload.op, "float32")

    def encode(ids: np.ndarray, mask: np.ndarray | None) -> torch.Tensor:
        attention_mask = None if mask is None else torch.from_numpy(mask)
        return model(torch.from_numpy(ids), attention_mask=attention_mask).last_hidden_state

    # Padding all the texts to the longest would more than double the work.
    return {"batches of 4": in_batches(encode, workload, 4)}


def decoding(workload: Workload, dtype: str) -> Call:
    """Return a call that decodes one token, and gives the logits that followed the prompt."""
    model = load(workload.op, dtype)
    prompt, context = (torch.from_numpy(whole_numbers(tensor)) for tensor in workload.inputs)
    first = model(prompt[None], logits_to_keep=1)
    cache, length = first.past_key_values, int(context)
    for layer in cache.layers:
        layer.keys = layer.keys.repeat(1, 1, length // len(prompt), 1)
        layer.values = layer.values.repeat(1, 1, length // len(prompt), 1)

    def run() -> torch.Tensor:
        model(prompt[None, :1], past_key_values=cache)
        cache.crop(length)
        return first.logits[0, 0]

    return run


def find_ways(workload: Workload) -> Ways:
    if len(workload.output.shape) == 2:
        return encoding(workload)
    return {dtype: decoding(workload, dtype) for dtype in ("bfloat16", "float32")}


def store_result(output: Tensor, result: torch.Tensor | Batches) -> None:
    if isinstance(result, tuple):
        store_texts(output, result)
    else:
        store(output, result)


if __name__ == "__main__":
    torch.set_num_threads(threads())
    transformers.logging.disable_progress_bar()
    with torch.inference_mode():
        version = f"transformers {transformers.__version__} on PyTorch {torch.__version__}"
        serve(version, find_ways, store_result)
