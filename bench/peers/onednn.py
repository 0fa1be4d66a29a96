"""The parts of oneDNN's C API that its peer uses."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from enum import IntEnum
from functools import partial
from pathlib import Path

from worker import Call, Tensor

# Values from dnnl_types.h and dnnl_common_types.h.
CPU = 1
IN_ORDER = 1
TYPES = {"float16": 1, "bfloat16": 2, "float32": 3}
FORWARD_TRAINING, FORWARD_INFERENCE, BACKWARD = 64, 96, 128
UNIMPLEMENTED = 3
QUERY_IMPL_INFO, QUERY_ARGUMENT_LAYOUT = 8, 255
ANY_LAYOUT, BLOCKS_OF_8_CHANNELS, BLOCKS_OF_16_CHANNELS = 1, 102, 78
MAX_DIMS = 12


class Role(IntEnum):
    """What an argument is to a primitive."""

    SRC = 1
    DST = 17
    WEIGHTS = 33
    BIAS = 41
    MEAN = 49
    VARIANCE = 50
    SCALE = 51
    SHIFT = 52
    WORKSPACE = 64
    DIFF_SRC = 129
    DIFF_DST = 145
    DIFF_WEIGHTS = 161
    DIFF_BIAS = 169
    DIFF_SCALE = 255
    DIFF_SHIFT = 256


class ExecArg(ctypes.Structure):
    _fields_ = (("arg", c_int), ("memory", c_void_p))


dnnl = ctypes.CDLL(str(Path(sys.prefix, "lib", "libdnnl.so.3")))
dnnl.dnnl_version.restype = ctypes.POINTER(c_int)
dnnl.dnnl_primitive_desc_query_md.restype = c_void_p
dnnl.dnnl_memory_desc_get_size.restype = c_size_t


def call(function: str, *arguments: object) -> None:
    if status := getattr(dnnl, f"dnnl_{function}")(*arguments):
        kind = NotImplementedError if status == UNIMPLEMENTED else RuntimeError
        raise kind(f"dnnl_{function} failed with status {status}")


def create(function: str, *arguments: object) -> c_void_p:
    """Return a new handle. Handles are small, and live as long as the worker."""
    handle = c_void_p()
    call(function, byref(handle), *arguments)
    return handle


engine = create("engine_create", CPU, c_size_t(0))
stream = create("stream_create", engine, IN_ORDER)


def version() -> str:
    return "{}.{}.{}".format(*dnnl.dnnl_version()[:3])


def dims(sizes: Sequence[int]) -> object:
    return (c_int64 * MAX_DIMS)(*sizes)


def strided(shape: Sequence[int], strides: Sequence[int] = (), dtype: str = "float32") -> c_void_p:
    """Return the layout with these strides, or the row-major one."""
    arguments = (len(shape), dims(shape), TYPES[dtype], dims(strides) if strides else None)
    return create("memory_desc_create_with_strides", *arguments)


def tagged(tag: int, shape: Sequence[int]) -> c_void_p:
    """Return one of the float32 layouts that have a name."""
    return create("memory_desc_create_with_tag", len(shape), dims(shape), TYPES["float32"], tag)


def layout_of(descriptor: c_void_p, role: Role) -> c_void_p:
    """Return the layout that a primitive wants for an argument."""
    return c_void_p(dnnl.dnnl_primitive_desc_query_md(descriptor, QUERY_ARGUMENT_LAYOUT, role))


def implementation(descriptor: c_void_p) -> str:
    name = c_char_p()
    call("primitive_desc_query", descriptor, QUERY_IMPL_INFO, 0, byref(name))
    return (name.value or b"").decode()


def bind(descriptor: c_void_p, memory: Mapping[Role, c_void_p] | Mapping[int, c_void_p]) -> Call:
    """Return a call that runs a primitive. On a CPU, execution is over when it returns."""
    arguments = (ExecArg * len(memory))(*(ExecArg(*pair) for pair in memory.items()))
    primitive = create("primitive_create", descriptor)
    return partial(call, "primitive_execute", primitive, stream, len(arguments), arguments)


class Memory:
    """Data in some layout, at an address or in a buffer of its own."""

    def __init__(self, layout: c_void_p, address: int = 0) -> None:
        if not address:
            self.buffer = Tensor("float32", [dnnl.dnnl_memory_desc_get_size(layout) // 4 + 1], 0)
            address = self.buffer.address
        self.layout = layout
        self.handle = create("memory_create", layout, engine, c_void_p(address))

    def copier(self, target: "Memory") -> Call:
        arguments = (self.layout, engine, target.layout, engine, None)
        reorder = create("reorder_primitive_desc_create", *arguments)
        return bind(reorder, {Role.SRC: self.handle, Role.DST: target.handle})
