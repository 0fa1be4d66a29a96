"""Formulas under torch.compile, which needs a C++ compiler."""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path

import torch
from peer_formulas import Formula, formula_of, serve_formulas
from torch._inductor import config
from torch._inductor.cpu_vec_isa import pick_vec_isa


@cache
def compiled(expression: str) -> Formula:
    # With dynamic sizes, the tiny call that measures overhead runs the same code as the real one.
    return torch.compile(formula_of(expression), dynamic=True, fullgraph=True)


if __name__ == "__main__":
    # Unless it can link SLEEF, conda-forge's torch.compile silently writes scalar code.
    # It tests that in a child process, which needs the library too.
    sleef = os.environ["LD_PRELOAD"] = str(Path(sys.prefix, "lib", "libsleef.so"))
    ctypes.CDLL(sleef, mode=ctypes.RTLD_GLOBAL)
    vectors = pick_vec_isa()
    if not vectors and torch.backends.cpu.get_cpu_capability() != "DEFAULT":
        sys.exit("torch.compile found no vector instruction set, and would be no fair rival")
    config.compile_threads = 1  # idle compiler processes would share the cores
    serve_formulas("compiled", compiled, f"torch.compile {torch.__version__} ({vectors})")
