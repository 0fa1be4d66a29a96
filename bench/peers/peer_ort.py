"""ONNX Runtime, running a graph on bound memory."""

import contextlib
from functools import partial

import hide_avx512  # noqa: F401 - it must run before ONNX Runtime loads
import numpy as np
import onnx
import onnxruntime as ort
import ort_images
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from ort_images import IR_VERSION, OPSET, as_array
from worker import Call, Tensor, Ways, Workload, serve, store_later, threads

OPSETS = {"": OPSET, "com.microsoft": 1}

TYPES = {
    "float64": onnx.TensorProto.DOUBLE,
    "float32": onnx.TensorProto.FLOAT,
    "float16": onnx.TensorProto.FLOAT16,
}

# The other float64 operators have constants that were rounded to float32.
RIGHT_IN_FLOAT64 = {"relu", "tanh", "sigmoid", "softmax", "log_softmax"}

# The operators, with their attributes, that compute each function.
OPERATORS: dict[str, dict[str, dict[str, object]]] = {
    "gelu": {"Gelu": {}, "com.microsoft.Gelu": {}, "com.microsoft.BiasGelu": {}},
    "gelu_tanh": {"Gelu": {"approximate": "tanh"}, "com.microsoft.FastGelu": {}},
    "tanh": {"Tanh": {}},
    "sigmoid": {"Sigmoid": {}},
    "silu": {"com.microsoft.QuickGelu": {"alpha": 1.0}},
    "elu": {"Elu": {}, "Celu": {}, "Selu": {"alpha": 1.0, "gamma": 1.0}},
    "softplus": {"Softplus": {}},
    "mish": {"Mish": {}},
    "softmax": {"Softmax": {}},
    "log_softmax": {"LogSoftmax": {}},
    "relu": {"Relu": {}},
    "leaky_relu": {"LeakyRelu": {}},
    "celu": {"Celu": {}, "Elu": {}},
    "selu": {"Selu": {}},
    "swish": {"com.microsoft.QuickGelu": {"alpha": 1.0}},
    "quick_gelu": {"com.microsoft.QuickGelu": {}},
    "hardsigmoid": {"HardSigmoid": {"alpha": 1 / 6}},
    "hardswish": {"HardSwish": {}},
    "softsign": {"Softsign": {}},
    "hardshrink": {"Shrink": {}},
    "softshrink": {"Shrink": {"bias": 0.5}},
    # Their other inputs are constants, which the session may pack once.
    "Linear": {"Gemm": {"transB": 1}},
    "LayerNorm": {"LayerNormalization": {}},
    "PReLU": {"PRelu": {}},
    "RReLU": {"LeakyRelu": {"alpha": 0.25}},
}


def one_node_graph(
    workload: Workload, operator: str, attributes: dict[str, object]
) -> onnx.GraphProto:
    domain, _, name = operator.rpartition(".")
    shape = workload.output.shape
    constants = [
        onnx.numpy_helper.from_array(as_array(tensor), f"parameter{i}")
        for i, tensor in enumerate(workload.inputs[1:])
    ]
    if name == "BiasGelu":
        zeros = np.zeros(shape[-1], workload.output.dtype)
        constants.append(onnx.numpy_helper.from_array(zeros, "bias"))
    if name.endswith("Softmax"):
        attributes = {"axis": workload.axis}
    inputs = ["x", *(constant.name for constant in constants)]
    node = onnx.helper.make_node(name, inputs, ["y"], domain=domain, **attributes)
    return make_graph([node], workload, constants)


def bind_block(workload: Workload) -> Call:
    """Bind the feed-forward block. Its weights are constants, which the session packs once."""
    node = onnx.helper.make_node
    arrays = list(map(as_array, workload.inputs[1:]))
    if len(arrays) == 3:
        names = ["gate", "up", "down"]
        nodes = [
            node("Gemm", ["x", "gate"], ["g"], transB=1),
            node("Gemm", ["x", "up"], ["u"], transB=1),
            node("Sigmoid", ["g"], ["s"]),
            node("Mul", ["g", "s"], ["a"]),  # the session fuses these two
            node("Mul", ["a", "u"], ["h"]),
            node("Gemm", ["h", "down"], ["y"], transB=1),
        ]
    else:
        names = ["up", "up_bias", "down", "down_bias"]
        nodes = [
            node("Gemm", ["x", "up"], ["u"], transB=1),
            node("BiasGelu", ["u", "up_bias"], ["h"], domain="com.microsoft"),
            node("Gemm", ["h", "down", "down_bias"], ["y"], transB=1),
        ]
    # Kept out of the model, they reach the session without half a dozen copies.
    constants = [external(name, array.shape) for name, array in zip(names, arrays, strict=True)]
    values = list(map(ort.OrtValue.ortvalue_from_numpy, arrays))
    options = ort.SessionOptions()
    options.add_external_initializers(names, values)
    return bind(make_graph(nodes, workload, constants), workload, options)


def external(name: str, shape: tuple[int, ...]) -> onnx.TensorProto:
    tensor = onnx.TensorProto(name=name, dims=shape, data_type=onnx.TensorProto.FLOAT)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=name)
    return tensor


def bind_product(workload: Workload, layouts: str) -> Call:
    """Bind a product of two matrices that are not constants."""
    first, second = (int(how == "t") for how in layouts)
    node = onnx.helper.make_node("Gemm", ["x", "w"], ["y"], transA=first, transB=second)
    return bind(make_graph([node], workload, []), workload, ort.SessionOptions())


def bind_attention(workload: Workload) -> Call:
    """Bind attention without projections. A cache keeps each head's keys and values together."""
    heads = workload.output.shape[2]
    names = dict(zip("qkv", workload.inputs, strict=True), y=workload.output)
    for name, tensor in names.items():
        texts, tokens, _, size = tensor.shape
        if workload.op == "CachedAttention" and name in "kv":
            array = as_array(tensor)
            array.flat = array.transpose(0, 2, 1, 3).flatten()
            tensor.shape = [texts, heads, tokens, size]
        else:
            tensor.shape = [texts, tokens, heads * size]
    node = onnx.helper.make_node(
        "MultiHeadAttention",
        ["q", "k", "v"],
        ["y"],
        domain="com.microsoft",
        num_heads=heads,
        unidirectional=int(workload.op == "CausalAttention"),
    )
    return bind(make_graph([node], workload, []), workload, ort.SessionOptions())


def variables(workload: Workload) -> dict[str, Tensor]:
    """Name the inputs that are not constants."""
    names = "xw" if workload.op.startswith("matmul") else "x"
    if workload.op.endswith("Attention"):
        names = "qkv"
    return dict(zip(names, workload.inputs, strict=False))


def make_graph(
    nodes: list[onnx.NodeProto], workload: Workload, constants: list[onnx.TensorProto]
) -> onnx.GraphProto:
    *inputs, y = (
        onnx.helper.make_tensor_value_info(name, TYPES[tensor.dtype], tensor.shape)
        for name, tensor in (*variables(workload).items(), ("y", workload.output))
    )
    return onnx.helper.make_graph(nodes, workload.op, inputs, [y], constants)


def bind(graph: onnx.GraphProto, workload: Workload, options: ort.SessionOptions) -> Call:
    opsets = [onnx.helper.make_opsetid(*opset) for opset in OPSETS.items()]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads()
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    for name, x in variables(workload).items():
        binding.bind_input(name, "cpu", 0, np.dtype(x.dtype), x.shape, x.address)
    y = workload.output
    binding.bind_output("y", "cpu", 0, np.dtype(y.dtype), y.shape, y.address)
    return partial(session.run_with_iobinding, binding)


def find_ways(workload: Workload) -> Ways:
    dtype = workload.output.dtype
    if dtype not in TYPES or (dtype == "float64" and workload.op not in RIGHT_IN_FLOAT64):
        return {}
    if "2d_" in workload.op:
        return ort_images.find_ways(workload)
    if workload.op.startswith("matmul"):
        return {"Gemm": bind_product(workload, workload.op.removeprefix("matmul_"))}
    if workload.op.endswith("Attention"):
        return {"MultiHeadAttention": bind_attention(workload)}
    if workload.op == "block":
        return {"Gemm": bind_block(workload)}
    ways: Ways = {}
    for operator, attributes in OPERATORS.get(workload.op, {}).items():
        # Many operators take only float32, or float16 through float32.
        with contextlib.suppress(errors.NotImplemented, errors.InvalidGraph):
            graph = one_node_graph(workload, operator, attributes)
            ways[operator] = bind(graph, workload, ort.SessionOptions())
    return ways


if __name__ == "__main__":
    serve(f"ONNX Runtime {ort.__version__}", find_ways, store_later)
