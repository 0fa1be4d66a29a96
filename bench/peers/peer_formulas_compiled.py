"""Formulas under torch.compile, which needs a C++ compiler."""

from functools import cache

import torch
import torch_formulas as formulas
from peer_torch import store, view
from torch_compiler import prepare_compiler
from worker import Ways, Workload, serve, threads


@cache
def compiled(text: str) -> formulas.Formula:
    # With dynamic sizes, the tiny call that measures overhead runs the same code as the real one.
    formula: formulas.Formula = torch.compile(
        formulas.formula_of(text), dynamic=True, fullgraph=True
    )
    return formula


def find_ways(workload: Workload) -> Ways:
    # A single element would be compiled again, and eager mode has less overhead anyway.
    if not workload.op.startswith("formula_") or workload.inputs[0].shape == [1]:
        return {}
    return formulas.find_ways("compiled", compiled, workload.op, *map(view, workload.inputs))


if __name__ == "__main__":
    torch.set_num_threads(threads())
    serve(prepare_compiler(), find_ways, store)
