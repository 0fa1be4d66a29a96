"""oneDNN's primitives, called through its C API."""

from ctypes import c_float, c_void_p

import onednn
import onednn_images
import onednn_products
from onednn import FORWARD_INFERENCE, FORWARD_TRAINING, TYPES, Role, create, engine
from worker import Tensor, Ways, Workload, serve, store_later

# Values from dnnl_types.h.
SOFTMAX = {"softmax": 0x30000, "log_softmax": 0x30001}
# Each function's algorithm, alpha and beta.
ELTWISE = {
    "relu": (0x20, 0, 0),
    "leaky_relu": (0x20, 0.01, 0),
    "tanh": (0x21, 0, 0),
    "elu": (0x22, 1, 0),
    "celu": (0x22, 1, 0),
    "softplus": (0x27, 1, 0),
    "log_sigmoid": (0x27, -1, 0),
    "hardsigmoid": (0x28, 1 / 6, 0.5),
    "sigmoid": (0x29, 0, 0),
    "gelu_tanh": (0x2B, 0, 0),
    "silu": (0x2C, 1, 0),
    "swish": (0x2C, 1, 0),
    "quick_gelu": (0x2C, 1.702, 0),
    "hardtanh": (0x2F, -1, 1),
    "relu6": (0x2F, 0, 6),
    "gelu": (0x31, 0, 0),
    "mish": (0x33, 0, 0),
    "hardswish": (0x34, 1 / 6, 0.5),
}


def describe(tensor: Tensor) -> c_void_p:
    return onednn.strided(tensor.shape, dtype=tensor.dtype)


def describe_primitive(workload: Workload) -> tuple[c_void_p, list[Role]]:
    """Return a primitive's descriptor, and the roles of the inputs and the output."""
    op = workload.op.removesuffix("_backward")
    layout = describe(workload.output)
    parameters: tuple[object, ...]
    if op in SOFTMAX:
        kind, algorithm, saved = "softmax", SOFTMAX[op], Role.DST
        parameters = (workload.axis % len(workload.output.shape),)
    else:
        algorithm, alpha, beta = ELTWISE[op]
        kind, saved, parameters = "eltwise", Role.SRC, (c_float(alpha), c_float(beta))
    mode = FORWARD_INFERENCE if op == workload.op else FORWARD_TRAINING
    arguments = (engine, mode, algorithm, layout, layout, *parameters, None)
    forward = create(f"{kind}_forward_primitive_desc_create", *arguments)
    if op == workload.op:
        return forward, [Role.SRC, Role.DST]
    arguments = (engine, algorithm, layout, layout, layout, *parameters, forward, None)
    backward = create(f"{kind}_backward_primitive_desc_create", *arguments)
    return backward, [Role.DIFF_DST, saved, Role.DIFF_SRC]


def find_ways(workload: Workload) -> Ways:
    if "2d_" in workload.op:
        return onednn_images.find_ways(workload)
    if workload.op.removesuffix("_backward") not in SOFTMAX | ELTWISE:
        return onednn_products.find_ways(workload)
    if workload.output.dtype not in TYPES:
        return {}
    try:
        descriptor, roles = describe_primitive(workload)
    except NotImplementedError:
        return {}
    buffers = (
        create("memory_create", describe(tensor), engine, c_void_p(tensor.address))
        for tensor in (*workload.inputs, workload.output)
    )
    execute = onednn.bind(descriptor, dict(zip(roles, buffers, strict=True)))
    return {onednn.implementation(descriptor): execute}


if __name__ == "__main__":
    serve(f"oneDNN {onednn.version()}", find_ways, store_later)
