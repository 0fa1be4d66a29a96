"""Formulas under torch.compile, which needs a C++ compiler."""

from functools import cache

import torch
from peer_formulas import Formula, formula_of, serve_formulas
from torch_compiler import prepare_compiler


@cache
def compiled(expression: str) -> Formula:
    # With dynamic sizes, the tiny call that measures overhead runs the same code as the real one.
    formula: Formula = torch.compile(formula_of(expression), dynamic=True, fullgraph=True)
    return formula


if __name__ == "__main__":
    serve_formulas("compiled", compiled, prepare_compiler())
