"""oneDNN's ways to run a layer on images: one for each layout that it has fast code for."""

import contextlib
import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_float, c_void_p
from functools import partial

import onednn
from onednn import Memory, Role, create, dims, dnnl, engine
from worker import Call, Ways, Workload

# Values from dnnl_types.h.
AUTOMATIC_CONVOLUTION = 3
MAX_POOLING, MEAN_WITH_PADDING = 0x1FF, 0x2FF
RUNNING_STATISTICS, SCALE_AND_SHIFT = 1, 6

Layout = Callable[[Sequence[int]], c_void_p]

GRADIENTS = {
    Role.SRC: Role.DIFF_SRC,
    Role.WEIGHTS: Role.DIFF_WEIGHTS,
    Role.BIAS: Role.DIFF_BIAS,
    Role.SCALE: Role.DIFF_SCALE,
    Role.SHIFT: Role.DIFF_SHIFT,
}


def channels_last(shape: Sequence[int]) -> c_void_p:
    _, channels, height, width = shape
    return onednn.strided(shape, (height * width * channels, 1, width * channels, channels))


blocks_of_8 = partial(onednn.tagged, onednn.BLOCKS_OF_8_CHANNELS)
blocks_of_16 = partial(onednn.tagged, onednn.BLOCKS_OF_16_CHANNELS)

# The layouts of the input and of the output.
LAYOUTS: dict[str, tuple[Layout, Layout]] = {
    "channels last": (channels_last, channels_last),
    "channels first": (onednn.strided, onednn.strided),
    "blocks of 8": (blocks_of_8, blocks_of_8),
    "blocks of 16": (blocks_of_16, blocks_of_16),
    "channels first to blocks of 8": (onednn.strided, blocks_of_8),
    "channels first to blocks of 16": (onednn.strided, blocks_of_16),
}


class Layer:
    """A workload as a sequence of primitives. Shapes have their channels first, as in oneDNN."""

    def __init__(self, workload: Workload) -> None:
        self.name, *settings = workload.op.split("_")
        self.size, self.stride, self.padding = map(int, settings[:3])
        self.trains = settings[-1] == "train"
        self.mode = onednn.FORWARD_TRAINING if self.trains else onednn.FORWARD_INFERENCE
        x, *parameters = workload.inputs
        y = parameters.pop() if self.trains else workload.output  # dy has the shape of y
        self.x_shape, self.y_shape = ([t.shape[i] for i in (0, 3, 1, 2)] for t in (x, y))
        roles = (Role.WEIGHTS, Role.BIAS) if self.name == "Conv2d" else (Role.SCALE, Role.SHIFT)
        self.inputs = {Role.SRC: x, **dict(zip(roles, parameters, strict=False))}

        self.steps: list[Call] = []
        self.implementations: list[str] = []
        self.kept: list[Memory] = []  # so that their buffers live as long as the steps
        self.values = {role: self.plain(role, t.address) for role, t in self.inputs.items()}
        self.values[Role.DIFF_DST] = self.plain(Role.DST, y.address)

        # The output holds y and then, in training, the gradient of each input.
        self.outputs = {Role.DST: self.plain(Role.DST, workload.output.address)}
        address = workload.output.address + len(y.data)
        for role, tensor in self.inputs.items() if self.trains else ():
            self.outputs[GRADIENTS[role]] = self.plain(role, address)
            address += len(tensor.data)

    def plain(self, role: Role, address: int) -> Memory:
        """Return the memory of an argument as ogive lays it out."""
        if role in {Role.SRC, Role.DST}:
            shape = self.x_shape if role == Role.SRC else self.y_shape
            return Memory(channels_last(shape), address)
        return Memory(onednn.strided(self.inputs[role].shape), address)

    def add(
        self, kind: str, arguments: Sequence[object], reads: Sequence[Role], writes: Sequence[Role]
    ) -> c_void_p:
        """Add a primitive to the steps, and return its descriptor."""
        descriptor = create(f"{kind}_primitive_desc_create", engine, *arguments, None)
        self.implementations.append(onednn.implementation(descriptor))
        if "ref" in self.implementations[-1]:
            raise NotImplementedError("only the slow reference code has this layout")
        for role in reads:
            # Weights change in training, so a second layout of them is made anew in each call.
            timed = role == Role.WEIGHTS and bool(self.steps)
            self.lay_out(role, onednn.layout_of(descriptor, role), timed)
        for role in writes:
            self.values[role] = Memory(onednn.layout_of(descriptor, role))
        self.kept += self.values.values()
        memory = {role: self.values[role].handle for role in (*reads, *writes)}
        self.steps.append(onednn.bind(descriptor, memory))
        return descriptor

    def lay_out(self, role: Role, layout: c_void_p, timed: bool) -> None:
        """Copy a value to another layout if it needs that: now, or as a step."""
        source = self.values[role]
        if not dnnl.dnnl_memory_desc_equal(source.layout, layout):
            self.values[role] = Memory(layout)
            copy = source.copier(self.values[role])
            if timed:
                self.steps.append(copy)
            else:
                copy()

    def add_convolution(self, x: c_void_p, y: c_void_p) -> None:
        weights = onednn.tagged(onednn.ANY_LAYOUT, self.inputs[Role.WEIGHTS].shape)
        bias, padding = self.values[Role.BIAS].layout, dims([self.padding] * 2)
        window = (dims([self.stride] * 2), None, padding, padding)
        arguments = (AUTOMATIC_CONVOLUTION, x, weights, bias, y, *window)
        reads = [Role.SRC, Role.WEIGHTS, Role.BIAS]
        forward = self.add("convolution_forward", (self.mode, *arguments), reads, [Role.DST])
        if self.trains:
            stored = self.values[Role.WEIGHTS].layout
            reads, writes = [Role.SRC, Role.DIFF_DST], [Role.DIFF_WEIGHTS, Role.DIFF_BIAS]
            self.add("convolution_backward_weights", (*arguments, forward), reads, writes)
            self.lay_out(Role.DIFF_WEIGHTS, stored, timed=True)  # as an optimiser needs it
            for_data = (AUTOMATIC_CONVOLUTION, x, weights, y, *window, forward)
            reads = [Role.WEIGHTS, Role.DIFF_DST]
            self.add("convolution_backward_data", for_data, reads, [Role.DIFF_SRC])

    def add_pooling(self, x: c_void_p, y: c_void_p) -> None:
        algorithm = MAX_POOLING if self.name == "MaxPool2d" else MEAN_WITH_PADDING
        sizes = (self.stride, self.size, 0, self.padding, self.padding)
        arguments = (algorithm, x, y, *(dims([size] * 2) for size in sizes))
        winners = [Role.WORKSPACE] if self.trains and algorithm == MAX_POOLING else []
        writes = [Role.DST, *winners]
        forward = self.add("pooling_forward", (self.mode, *arguments), [Role.SRC], writes)
        if self.trains:
            reads = [Role.DIFF_DST, *winners]
            self.add("pooling_backward", (*arguments, forward), reads, [Role.DIFF_SRC])

    def add_norm(self, x: c_void_p, y: c_void_p) -> None:
        kind, epsilon = "batch_normalization", c_float(1e-5)
        reads, statistics = [Role.SRC, Role.SCALE, Role.SHIFT], [Role.MEAN, Role.VARIANCE]
        if not self.trains:
            channels = self.x_shape[1]
            for role, start in zip(statistics, (0, 1), strict=True):
                self.values[role] = Memory(onednn.strided([channels]))
                starts = (c_float * channels)(*[start] * channels)
                ctypes.memmove(self.values[role].buffer.address, starts, ctypes.sizeof(starts))
            arguments = (self.mode, x, y, epsilon, SCALE_AND_SHIFT | RUNNING_STATISTICS)
            self.add(f"{kind}_forward", arguments, reads + statistics, [Role.DST])
            return
        arguments = (self.mode, x, y, epsilon, SCALE_AND_SHIFT)
        forward = self.add(f"{kind}_forward", arguments, reads, [Role.DST, *statistics])
        backward = (onednn.BACKWARD, x, y, x, epsilon, SCALE_AND_SHIFT, forward)
        writes = [GRADIENTS[role] for role in reads]
        reads = [Role.SRC, Role.SCALE, Role.DIFF_DST, *statistics]
        self.add(f"{kind}_backward", backward, reads, writes)

    def run(self) -> Call:
        for step in self.steps:
            step()
        return self.store

    def store(self) -> None:
        for role, output in self.outputs.items():
            self.values[role].copier(output)()


def find_ways(workload: Workload) -> Ways:
    ways: Ways = {}
    for name, (x_layout, y_layout) in LAYOUTS.items():
        layer = Layer(workload)
        adders = {"Conv2d": layer.add_convolution, "BatchNorm2d": layer.add_norm}
        add = adders.get(layer.name, layer.add_pooling)
        with contextlib.suppress(NotImplementedError):
            add(x_layout(layer.x_shape), y_layout(layer.y_shape))
            ways[f"{layer.implementations[0]}, {name}"] = layer.run
    return ways
