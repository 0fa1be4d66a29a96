"""PyTorch in eager mode."""

from functools import partial

import torch
import torch_formulas as formulas
import torch_functions as functions
import torch_images as images
import torch_layers as layers
import torch_steps as steps
from worker import Tensor, Ways, Workload, serve, threads


def view(tensor: Tensor) -> torch.Tensor:
    return torch.frombuffer(tensor.data, dtype=getattr(torch, tensor.dtype)).view(tensor.shape)


def find_ways(workload: Workload) -> Ways:
    out, *inputs = map(view, [workload.output, *workload.inputs])
    op, axis = workload.op, workload.axis
    match op.split("_"):
        case ["identity", *_]:  # it returns its input, where ogive copies it
            return {}
        case ["formula", *_]:
            return formulas.find_ways("eager", formulas.formula_of, op, *inputs)
        case ["convert"]:
            return {"copy_": partial(out.copy_, *inputs)}
        case [layer, *settings] if layer.endswith("2d"):
            return images.find_ways(layer, settings, inputs)
        case ["step", name]:
            return steps.find_ways(name, out, *inputs)
        case ["matmul", layouts]:
            factors = [x.T if how == "t" else x for x, how in zip(inputs, layouts, strict=True)]
            return {"mm": partial(torch.mm, factors[0], factors[1], out=out)}
        case ["prelu"]:
            return {"prelu": partial(functions.prelu, inputs[0], inputs[1], axis)}
        case ["prelu", "backward"]:
            return functions.by_autograd(partial(functions.prelu, axis=axis), *inputs)
        case ["gated", function]:
            return functions.gated(function, out, *inputs)
        case ["gated", function, "backward"]:
            return functions.gated_backward(function, *inputs)
        case [*_, "backward", "unsaved"]:
            return functions.backward_from_input(op.removesuffix("_backward_unsaved"), out, *inputs)
        case [layer, "train"]:
            return layers.train(layer, *inputs)
        case [layer] if layer == "block" or layer[0].isupper():
            return layers.infer(layer, *inputs)
        case [*_, "backward"]:
            return functions.backward(op.removesuffix("_backward"), out, inputs[0], inputs[1], axis)
    return functions.forward(op, out, inputs[0], axis)


def store(output: Tensor, result: torch.Tensor | tuple[torch.Tensor, ...]) -> None:
    if isinstance(result, tuple):
        result = torch.cat([part.flatten() for part in result])
    view(output).copy_(result)


if __name__ == "__main__":
    torch.set_num_threads(threads())
    with torch.inference_mode():
        capability = torch.backends.cpu.get_cpu_capability()
        serve(f"PyTorch {torch.__version__} ({capability})", find_ways, store)
