"""The decoder of bench/internal/gpt in PyTorch, and its training."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

VOCABULARY, HEADS, BATCH, LENGTH = 65, 4, 12, 64
PARAMETERS_PER_BLOCK = 6

Loss = Callable[[Tensor, list[Tensor]], Tensor]


def block(x: Tensor, parameters: list[Tensor]) -> Tensor:
    attention_norm, in_proj, out_proj, feed_forward_norm, up, down = parameters
    projected = functional.linear(functional.layer_norm(x, x.shape[-1:], attention_norm), in_proj)
    q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in projected.chunk(3, -1))
    heads = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + functional.linear(heads.transpose(1, 2).flatten(2), out_proj)
    hidden = functional.linear(functional.layer_norm(x, x.shape[-1:], feed_forward_norm), up)
    return x + functional.linear(functional.gelu(hidden), down)


def loss_of(texts: Tensor, parameters: list[Tensor]) -> Tensor:
    tokens, positions, *blocks, norm = parameters
    x = functional.embedding(texts[:, :-1], tokens) + positions
    for first in range(0, len(blocks), PARAMETERS_PER_BLOCK):
        x = block(x, blocks[first : first + PARAMETERS_PER_BLOCK])
    logits = functional.linear(functional.layer_norm(x, x.shape[-1:], norm), tokens)
    return functional.cross_entropy(logits.flatten(0, 1), texts[:, 1:].flatten())


def fit(loss_function: Loss, parameters: list[Tensor], batches: Tensor) -> list[Tensor]:
    """Take a step of fused AdamW on each batch, and return the losses."""
    matrices, vectors = ([p for p in parameters if p.dim() == dim] for dim in (2, 1))
    optimizer = torch.optim.AdamW(matrices, 1e-3, (0.9, 0.99), weight_decay=0.1, fused=True)
    optimizer.add_param_group({"params": vectors, "weight_decay": 0})
    losses = []
    for texts in batches:
        loss = loss_function(texts, parameters)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1, foreach=True)
        optimizer.step()
        losses.append(loss.detach())
    return losses


def fit_random(layers: int, dim: int, steps: int) -> None:
    """Train a new decoder on random text."""
    shapes = [(dim,), (3 * dim, dim), (dim, dim), (dim,), (4 * dim, dim), (dim, 4 * dim)]
    shapes = [(VOCABULARY, dim), (LENGTH, dim), *shapes * layers, (dim,)]
    parameters = [(0.02 * torch.randn(shape)).requires_grad_() for shape in shapes]
    fit(loss_of, parameters, torch.randint(VOCABULARY, (steps, BATCH, LENGTH + 1)))
