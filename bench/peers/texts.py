"""The ways in which the peers batch texts of different lengths."""

from collections.abc import Callable
from typing import Any

import numpy as np
from worker import Call, Tensor, Workload

# An encoder takes padded ids and their mask, or None if there is no padding.
Encoder = Callable[[np.ndarray, np.ndarray | None], Any]
# The outputs of the batches, the order of the texts in them, and the texts' lengths.
Batches = tuple[list[Any], np.ndarray, np.ndarray]


def whole_numbers(tensor: Tensor) -> np.ndarray:
    return np.frombuffer(tensor.data, np.float32).astype(np.int64)


def in_batches(encode: Encoder, workload: Workload, size: int) -> Call:
    """Return a call that encodes the texts in batches of similar lengths, padded beforehand."""
    ids, lengths = map(whole_numbers, workload.inputs)
    texts = np.split(ids, np.cumsum(lengths)[:-1])
    order = np.argsort(lengths)
    batches = []
    for first in range(0, len(texts), size):
        members = order[first : first + size]
        mask = np.arange(lengths[members].max()) < lengths[members, None]
        padded = np.zeros(mask.shape, np.int64)
        padded[mask] = np.concatenate([texts[i] for i in members])
        batches.append((padded, None if mask.all() else mask.astype(np.int64)))
    return lambda: ([encode(*batch) for batch in batches], order, lengths)


def store_texts(output: Tensor, result: Batches) -> None:
    """Copy the result of in_batches to the output, in the texts' order and without padding."""
    batches, order, lengths = result
    rows = [np.asarray(text) for batch in batches for text in batch]
    texts = [rows[place][:n] for place, n in zip(np.argsort(order), lengths, strict=True)]
    np.frombuffer(output.data, np.float32)[:] = np.concatenate(texts).ravel()
