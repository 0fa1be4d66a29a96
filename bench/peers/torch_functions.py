"""PyTorch's ways to compute the activations, softmax, gated units and PReLU."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from worker import Call, Ways

aten = torch.ops.aten

SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805

# Functions that are another's kernel, or that need arguments.
KERNELS: dict[str, tuple[str, tuple[float, ...]]] = {
    "relu": ("clamp_min", (0,)),  # relu.out would allocate and copy
    "relu6": ("hardtanh", (0, 6)),
    "celu": ("elu", ()),
    "selu": ("elu", (SELU_ALPHA, SELU_SCALE)),
    "swish": ("silu", ()),
    "threshold": ("threshold", (0.5, -1)),
}

# The arguments that autograd gives a backward kernel after dy and x.
BACKWARD_KERNELS: dict[str, tuple[str, tuple[float, ...]]] = {
    "relu": ("threshold", (0,)),
    "relu6": ("hardtanh", (0, 6)),
    "hardtanh": ("hardtanh", (-1, 1)),
    "leaky_relu": ("leaky_relu", (0.01, False)),
    "softplus": ("softplus", (1, 20)),
    "swish": ("silu", ()),
    "hardshrink": ("hardshrink", (0.5,)),
    "softshrink": ("softshrink", (0.5,)),
    "threshold": ("threshold", (0.5,)),
}

# Functions that have no kernel, as PyTorch or transformers writes them.
COMPOSITES: dict[str, Callable[[Tensor], Tensor]] = {
    "quick_gelu": lambda x: x * torch.sigmoid(1.702 * x),
    "relu2": lambda x: torch.relu(x).square(),
    "softsign": functional.softsign,
    "tanhshrink": functional.tanhshrink,
}


def without_onednn(call: Call) -> Call:
    def run() -> object:
        torch._C._set_mkldnn_enabled(False)
        result = call()
        torch._C._set_mkldnn_enabled(True)
        return result

    return run


def in_onednn_layout(op: Callable[[Tensor], Tensor], x: Tensor) -> Ways:
    """Return the way through PyTorch's own oneDNN, if that has the type on this CPU."""

    def run() -> object:
        return op(x.to_mkldnn()).to_dense()

    try:
        run()
    except RuntimeError:
        return {}
    return {"to_mkldnn": run}


def leaves(*tensors: Tensor) -> list[Tensor]:
    """Return copies that autograd tracks."""
    with torch.inference_mode(False):
        return [tensor.clone().requires_grad_() for tensor in tensors]


def by_autograd(function: Callable[..., Tensor], dy: Tensor, *inputs: Tensor) -> Ways:
    """Return the backward pass alone, from what the forward pass saved."""
    tracked = leaves(*inputs)
    with torch.inference_mode(False), torch.enable_grad():
        y = function(*tracked)
    return {"autograd": partial(torch.autograd.grad, y, tracked, dy, retain_graph=True)}


def forward(op: str, out: Tensor, x: Tensor, axis: int) -> Ways:
    in_two_passes: Ways = {}
    match op:
        case "gelu" | "gelu_tanh":
            form = "none" if op == "gelu" else "tanh"
            gelu = partial(aten.gelu.out, x, approximate=form, out=out)
            return {"gelu": gelu, "gelu, mkldnn off": without_onednn(gelu)}
        case "tanh" | "sigmoid":
            function = getattr(torch, op)
            return {op: partial(function, x, out=out), **in_onednn_layout(function, x)}
        case "softmax":
            return {
                "softmax": partial(aten._softmax.out, x, axis, False, out=out),
                **in_onednn_layout(partial(torch.softmax, dim=axis), x),
            }
        case "log_softmax":
            return {op: partial(aten._log_softmax.out, x, axis, False, out=out)}
        case "relu2":
            return {"clamp_min, square_": lambda: torch.clamp_min(x, 0, out=out).square_()}
        case _ if op in COMPOSITES:
            return {op: partial(COMPOSITES[op], x)}
        case "silu":
            in_two_passes["sigmoid, mul_"] = lambda: torch.sigmoid(x, out=out).mul_(x)
        case "mish":
            in_two_passes["softplus, tanh_, mul_"] = lambda: (
                aten.softplus.out(x, out=out).tanh_().mul_(x)
            )
    name, arguments = KERNELS.get(op, (op, ()))
    kernel = getattr(torch, name) if name == "clamp_min" else getattr(aten, name).out
    ways: Ways = {name: partial(kernel, x, *arguments, out=out)}
    return ways if out.data_ptr() == x.data_ptr() else ways | in_two_passes


def backward(op: str, dx: Tensor, dy: Tensor, x: Tensor, axis: int) -> Ways:
    """Call the kernels that autograd calls, without autograd. For softmax, x is its output."""
    name, parameters = BACKWARD_KERNELS.get(op, (op, ()))
    arguments: tuple[object, ...] = (dy, x, *parameters)
    match op:
        case "gelu" | "gelu_tanh":
            form = "none" if op == "gelu" else "tanh"
            gelu = partial(aten.gelu_backward.grad_input, dy, x, approximate=form, grad_input=dx)
            return {"gelu_backward": gelu, "gelu_backward, mkldnn off": without_onednn(gelu)}
        case "mish" | "hardswish":  # their out= variants, if any, allocate too
            return {f"{op}_backward": partial(getattr(aten, f"{op}_backward").default, dy, x)}
        case "hardsigmoid" if x.dtype == torch.float64:  # its slope has only float32's digits
            return {}
        case "softmax":
            kernel = aten._softmax_backward_data.out
            return {"softmax_backward": partial(kernel, dy, x, axis, x.dtype, grad_input=dx)}
        case "log_softmax":
            kernel = aten._log_softmax_backward_data.out
            return {"log_softmax_backward": partial(kernel, dy, x, axis, x.dtype, out=dx)}
        case "sigmoid" | "tanh":
            kernel = getattr(aten, f"{op}_backward").grad_input
            return {"from saved output": partial(kernel, dy, getattr(torch, op)(x), grad_input=dx)}
        case _ if op in COMPOSITES:
            return by_autograd(COMPOSITES[op], dy, x)
        case "log_sigmoid":
            arguments = (dy, x, aten.log_sigmoid_forward(x)[1])
        case "elu" | "celu" | "selu":
            alpha, scale = (SELU_ALPHA, SELU_SCALE) if op == "selu" else (1.0, 1.0)
            name, arguments = "elu", (dy, alpha, scale, 1, False, x)
    name += "_backward"
    return {name: partial(getattr(aten, name).grad_input, *arguments, grad_input=dx)}


def backward_from_input(op: str, out: Tensor, dy: Tensor, x: Tensor, *up: Tensor) -> Ways:
    """Take a derivative with nothing saved, in few passes and no new memory."""
    match op:
        case "sigmoid" | "tanh":
            function, kernel = getattr(torch, op), getattr(aten, f"{op}_backward").grad_input
            return {f"{op}, backward": lambda: kernel(dy, function(x, out=out), grad_input=out)}
        case "log_sigmoid":
            softplus = aten.softplus_backward.grad_input
            return {
                "softplus_backward": partial(softplus, dy, x, -1, 20, grad_input=out),
                "neg, sigmoid_, mul_": lambda: torch.neg(x, out=out).sigmoid_().mul_(dy),
            }
        case "tanhshrink":
            return {"tanh, square_, mul_": lambda: torch.tanh(x, out=out).square_().mul_(dy)}
    assert op == "gated_sigmoid", op
    dgate, dup = out.chunk(2)

    def run() -> object:
        y = torch.sigmoid(x, out=dup)
        aten.sigmoid_backward.grad_input(torch.mul(dy, *up, out=dgate), y, grad_input=dgate)
        y.mul_(dy)
        return out

    return {"sigmoid, mul, backward, mul_": run}


def gated(op: str, out: Tensor, gate: Tensor, up: Tensor) -> Ways:
    def run(activate: Callable[[], Tensor]) -> object:
        return activate().mul_(up)

    ways = forward(op, out, gate, 0)
    return {f"{name}, mul_": partial(run, call) for name, call in ways.items()}


def gated_backward(op: str, dy: Tensor, gate: Tensor, up: Tensor) -> Ways:
    activate = getattr(functional, op)
    return by_autograd(lambda gate, up: activate(gate) * up, dy, gate, up)


def prelu(x: Tensor, slopes: Tensor, axis: int) -> Tensor:
    return aten._prelu_kernel(x, slopes.view(-1, *[1] * (x.dim() - axis - 1)))
