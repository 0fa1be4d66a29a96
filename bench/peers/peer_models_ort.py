"""ONNX Runtime running a BERT, whose folder is the operation.

The graph is written with the fused operators that onnxruntime.transformers' optimiser would
put into an exported one, so that no fusion can be missed.
"""

import json
from functools import lru_cache, partial
from pathlib import Path

import hide_avx512  # noqa: F401 - it must run before ONNX Runtime loads
import numpy as np
import onnx
import onnxruntime as ort
from ort_images import IR_VERSION
from peer_ort import OPSETS, external
from texts import in_batches, store_texts
from worker import Ways, Workload, serve, threads


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """Map the float32 tensors of a safetensors file."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    return {
        name: data[start:][slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
        for name, entry in header.items()
    }


class Bert:
    """A session. With flash, it uses the attention operator that is faster without padding."""

    def __init__(self, folder: Path, flash: bool) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = read_weights(folder / "model.safetensors")
        self.flash = flash
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, np.ndarray] = {}
        x = self.embeddings()
        for layer in range(self.config["num_hidden_layers"]):
            x = self.layer(x, f"encoder.layer.{layer}.")
        self.session = self.start(x)

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: float) -> str:
        """Add a node, whose inputs are names or constants, and return the name of its output."""
        output, names = f"node{len(self.nodes)}", []
        for i, value in enumerate(inputs):
            if isinstance(value, str):
                names.append(value)
            else:
                names.append(f"{output}.{i}")
                self.constants[names[-1]] = np.array(value, order="C")
        domain = "" if operator == "MatMul" else "com.microsoft"
        self.nodes.append(
            onnx.helper.make_node(operator, names, [output], domain=domain, **attributes)
        )
        return output

    def module(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[name + ".weight"].T, self.weights[name + ".bias"]

    def embeddings(self) -> str:
        kinds = ("word", "position", "token_type")
        tables = [self.weights[f"embeddings.{kind}_embeddings.weight"] for kind in kinds]
        norm = self.module("embeddings.LayerNorm")
        x = self.node(
            "EmbedLayerNormalization", "ids", "types", *tables, *norm, "mask", epsilon=1e-12
        )
        self.nodes[-1].output.append("lengths")
        return x

    def layer(self, x: str, prefix: str) -> str:
        modules = [self.module(f"{prefix}attention.self.{m}") for m in ("query", "key", "value")]
        weights, biases = zip(*modules, strict=True)
        bias, heads = np.concatenate(biases), self.config["num_attention_heads"]
        if self.flash:
            projected = [self.node("MatMul", x, weight) for weight in weights]
            y = self.node("MultiHeadAttention", *projected, bias, num_heads=heads)
        else:
            y = self.node("Attention", x, np.hstack(weights), bias, "lengths", num_heads=heads)
        x = self.add_and_normalise(x, y, prefix + "attention.output.")
        weight, bias = self.module(prefix + "intermediate.dense")
        y = self.node("BiasGelu", self.node("MatMul", x, weight), bias)
        return self.add_and_normalise(x, y, prefix + "output.")

    def add_and_normalise(self, x: str, y: str, prefix: str) -> str:
        (weight, bias), norm = self.module(prefix + "dense"), self.module(prefix + "LayerNorm")
        y = self.node("MatMul", y, weight)
        return self.node("SkipLayerNormalization", y, x, *norm, bias, epsilon=1e-12)

    def start(self, output: str) -> ort.InferenceSession:
        describe, shape = onnx.helper.make_tensor_value_info, ["texts", "tokens"]
        graph = onnx.helper.make_graph(
            self.nodes,
            "bert",
            [describe(name, onnx.TensorProto.INT32, shape) for name in ("ids", "types", "mask")],
            [describe(output, onnx.TensorProto.FLOAT, None)],
            [external(name, array.shape) for name, array in self.constants.items()],
        )
        opsets = [onnx.helper.make_opsetid(*opset) for opset in OPSETS.items()]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads()
        self.values = list(map(ort.OrtValue.ortvalue_from_numpy, self.constants.values()))
        options.add_external_initializers(list(self.constants), self.values)
        return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


@lru_cache(maxsize=2)
def load(folder: str, flash: bool) -> Bert:
    return Bert(Path(folder), flash)


def encode(model: Bert, ids: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    ids = ids.astype(np.int32)
    mask = np.ones_like(ids) if mask is None else mask.astype(np.int32)
    return model.session.run(None, {"ids": ids, "types": np.zeros_like(ids), "mask": mask})[0]


def find_ways(workload: Workload) -> Ways:
    masked, flash = (partial(encode, load(workload.op, flash)) for flash in (False, True))
    return {
        "Attention, batches of 4": in_batches(masked, workload, 4),
        "MultiHeadAttention, a text at a time": in_batches(flash, workload, 1),
    }


if __name__ == "__main__":
    serve(f"ONNX Runtime {ort.__version__}", find_ways, store_texts)
