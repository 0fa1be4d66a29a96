"""The setup that makes torch.compile a fair rival. It needs a C++ compiler."""

import ctypes
import os
import sys
from pathlib import Path

import torch
from torch._inductor import config
from torch._inductor.cpu_vec_isa import pick_vec_isa
from torch._inductor.runtime.cache_dir_utils import cache_dir


def prepare_compiler() -> str:
    """Make sure that torch.compile writes vector code, and return its version."""
    # Unless it can link SLEEF, conda-forge's torch.compile silently writes scalar code.
    # It tests that in a child process, which needs the library too.
    sleef = os.environ["LD_PRELOAD"] = str(Path(sys.prefix, "lib", "libsleef.so"))
    ctypes.CDLL(sleef, mode=ctypes.RTLD_GLOBAL)
    if limit := os.environ.get("ATEN_CPU_CAPABILITY"):
        # The cache would return code for wider vectors, which then gives wrong results.
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(Path(cache_dir(), limit))
    vectors = pick_vec_isa()
    if not vectors and torch.backends.cpu.get_cpu_capability() != "DEFAULT":
        sys.exit("torch.compile found no vector instruction set, and would be no fair rival")
    if vectors and "ATEN_CPU_CAPABILITY" in os.environ:
        # Its cache would otherwise serve code that was written for wider vectors.
        config.cpp.simdlen = vectors.bit_width()
    config.compile_threads = 1  # idle compiler processes would share the cores
    return f"torch.compile {torch.__version__} ({vectors})"
