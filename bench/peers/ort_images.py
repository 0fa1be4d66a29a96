"""ONNX Runtime's way to run a layer on images, as it would inside a network.

Its optimiser moves the layer to a layout with blocks of channels (NCHWc) where it can, and puts a
change of layout before and after it. A network pays for those only at its ends, so the optimised
graph is cut into three here, and only the middle is timed.
"""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper
from worker import Call, Tensor, Ways, Workload, threads

IR_VERSION, OPSET = 10, 22
OPERATORS = {
    "Conv2d": "Conv",
    "MaxPool2d": "MaxPool",
    "AvgPool2d": "AveragePool",
    "GlobalAvgPool2d": "GlobalAveragePool",
    "BatchNorm2d": "BatchNormalization",
}


def as_array(tensor: Tensor) -> np.ndarray:
    return np.frombuffer(tensor.data, np.float32).reshape(tensor.shape)


def model_of(workload: Workload) -> onnx.ModelProto:
    """Return the layer as a model with channels first, whose parameters are constants."""
    name, *settings = workload.op.split("_")
    size, stride, padding = map(int, settings)
    x, *parameters = map(as_array, workload.inputs)
    attributes: dict[str, object] = {}
    if name == "BatchNorm2d":
        parameters += [np.zeros_like(parameters[0]), np.ones_like(parameters[0])]
    elif name != "GlobalAvgPool2d":
        attributes = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [padding] * 4}
    if name == "AvgPool2d":
        attributes["count_include_pad"] = 1
    constants = [onnx.numpy_helper.from_array(p, f"constant{i}") for i, p in enumerate(parameters)]
    names = ["x", *(constant.name for constant in constants)]
    node = helper.make_node(OPERATORS[name], names, ["y"], **attributes)
    graph = graph_of(node, x.transpose(0, 3, 1, 2).shape, constants)
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def graph_of(
    node: onnx.NodeProto, shape: Sequence[int], constants: Sequence[onnx.TensorProto]
) -> onnx.GraphProto:
    x = helper.make_tensor_value_info(node.input[0], onnx.TensorProto.FLOAT, shape)
    y = helper.make_tensor_value_info(node.output[0], onnx.TensorProto.FLOAT, None)
    return helper.make_graph(
        [node], "layer", [x], [y], [c for c in constants if c.name in node.input]
    )


def start(model: onnx.ModelProto, options: ort.SessionOptions) -> ort.InferenceSession:
    options.intra_op_num_threads = threads()
    options.log_severity_level = 3  # it warns that an optimised model suits only this machine
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def optimised(model: onnx.ModelProto) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as folder:
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.optimized_model_filepath = str(Path(folder, "model.onnx"))
        start(model, options)
        return onnx.load(options.optimized_model_filepath)


def aligned(values: np.ndarray) -> np.ndarray:
    """Return a copy that starts on a page boundary, as every contender's data does."""
    copy = as_array(Tensor("float32", list(values.shape), 0))
    copy[...] = values
    return copy


def bind(model: onnx.ModelProto, node: onnx.NodeProto, x: np.ndarray) -> tuple[Call, np.ndarray]:
    """Return a call that runs one node of a model on x, and the array that it writes."""
    graph = graph_of(node, x.shape, model.graph.initializer)
    part = helper.make_model(graph, opset_imports=model.opset_import, ir_version=IR_VERSION)
    session = start(part, ort.SessionOptions())
    y = aligned(session.run(None, {node.input[0]: x})[0])
    binding = session.io_binding()
    binding.bind_cpu_input(node.input[0], x)
    binding.bind_output(node.output[0], "cpu", 0, y.dtype, y.shape, y.ctypes.data)
    return partial(session.run_with_iobinding, binding), y


def find_ways(workload: Workload) -> Ways:
    if workload.op.endswith("_train"):
        return {}
    model = optimised(model_of(workload))
    calls, values = {}, [aligned(as_array(workload.inputs[0]).transpose(0, 3, 1, 2))]
    for node in model.graph.node:
        calls[node.op_type], y = bind(model, node, values[-1])
        values.append(y)
    layer = next(node for node in model.graph.node if not node.op_type.startswith("Reorder"))

    def store() -> None:
        if "ReorderOutput" in calls:
            calls["ReorderOutput"]()
        as_array(workload.output)[...] = values[-1].transpose(0, 2, 3, 1)

    def run(call: Call = calls[layer.op_type]) -> Call:
        call()
        return store

    return {"NCHWc" if "nchwc" in layer.domain else "channels first": run}
