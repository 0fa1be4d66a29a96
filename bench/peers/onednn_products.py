"""oneDNN's ways to run matrix products, with packed weights and fused activations."""

from ctypes import c_float, c_void_p

import onednn
from onednn import Memory, Role, call, create, engine
from worker import Call, Tensor, Ways, Workload

# Values from dnnl_types.h.
GELU, SWISH, MULTIPLY = 0x31, 0x2C, 0x1FFF1
FIRST_POST_OP_FACTOR = 32768 | 2


def matrix(tensor: Tensor, transposed: bool = False) -> Memory:
    rows, columns = [1, *tensor.shape][-2:]
    shape, strides = ([columns, rows], [1, columns]) if transposed else ([rows, columns], [])
    return Memory(onednn.strided(shape, strides), tensor.address)


class Product:
    """A matmul primitive and its arguments."""

    def __init__(self, y: Memory, x: Memory, weights: Memory) -> None:
        self.arguments: dict[int, Memory] = {Role.DST: y, Role.SRC: x, Role.WEIGHTS: weights}
        self.post_ops = create("post_ops_create")

    def then_activate(self, algorithm: int) -> "Product":
        call("post_ops_append_eltwise", self.post_ops, algorithm, c_float(1), c_float(0))
        return self

    def then_multiply(self, factor: Memory) -> "Product":
        call("post_ops_append_binary", self.post_ops, MULTIPLY, factor.layout)
        self.arguments[FIRST_POST_OP_FACTOR] = factor
        return self

    def bind(self, weights_layout: c_void_p) -> Call:
        """Return the call. Weights that the primitive wants in another layout are packed now."""
        attributes = create("primitive_attr_create")
        call("primitive_attr_set_post_ops", attributes, self.post_ops)
        x, y, weights = (self.arguments[role] for role in (Role.SRC, Role.DST, Role.WEIGHTS))
        bias = self.arguments[Role.BIAS].layout if Role.BIAS in self.arguments else None
        layouts = (x.layout, weights_layout, bias, y.layout)
        descriptor = create("matmul_primitive_desc_create", engine, *layouts, attributes)
        if weights_layout is not weights.layout:
            self.arguments[Role.WEIGHTS] = Memory(onednn.layout_of(descriptor, Role.WEIGHTS))
            weights.copier(self.arguments[Role.WEIGHTS])()
        return onednn.bind(descriptor, {role: m.handle for role, m in self.arguments.items()})


class Layers:
    """Linear layers with constant weights, which run in the order in which they were added."""

    def __init__(self) -> None:
        self.products: list[tuple[Product, list[int]]] = []

    def add(self, y: Memory, x: Memory, weight: Tensor, bias: Tensor | None = None) -> Product:
        product = Product(y, x, matrix(weight, transposed=True))
        if bias:
            product.arguments[Role.BIAS] = matrix(bias)
        self.products.append((product, weight.shape[::-1]))
        return product

    def bind(self) -> Call:
        self.steps = [p.bind(onednn.tagged(onednn.ANY_LAYOUT, shape)) for p, shape in self.products]
        return self.run

    def run(self) -> None:
        for step in self.steps:
            step()


def bind_layers(workload: Workload) -> Call:
    """Bind a Linear, or a feed-forward block: gated if it has three weights, else with GELU."""
    x, parameters = matrix(workload.inputs[0]), workload.inputs[1:]
    y, layers = matrix(workload.output), Layers()
    hidden_layout = onednn.strided([workload.output.shape[0], parameters[0].shape[0]])
    match parameters:
        case [weight, bias]:
            layers.add(y, x, weight, bias)
        case [gate_weight, up, down]:
            gate, hidden = Memory(hidden_layout), Memory(hidden_layout)
            layers.add(gate, x, gate_weight).then_activate(SWISH)
            layers.add(hidden, x, up).then_multiply(gate)
            layers.add(y, hidden, down)
        case [up, up_bias, down, down_bias]:
            hidden = Memory(hidden_layout)
            layers.add(hidden, x, up, up_bias).then_activate(GELU)
            layers.add(y, hidden, down, down_bias)
    return layers.bind()


def find_ways(workload: Workload) -> Ways:
    match workload.op.split("_"):
        case ["Linear" | "Sequential" | "block"]:
            return {"matmul, packed": bind_layers(workload)}
        case ["matmul", layouts]:
            a, b = (matrix(x, how == "t") for x, how in zip(workload.inputs, layouts, strict=True))
            return {"matmul": Product(matrix(workload.output), a, b).bind(b.layout)}
    return {}
