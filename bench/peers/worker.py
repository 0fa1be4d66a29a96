"""The loop that every peer runs: it loads and times what the Go driver asks for.

A request is a line of JSON on stdin and a reply one on stdout. Tensors follow as raw bytes.
"""

import ctypes
import gc
import io
import itertools
import json
import math
import mmap
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

ITEM_SIZES = {"float64": 8, "float32": 4, "bfloat16": 2, "float16": 2}


class Tensor:
    """Row-major data at the same offset from a page boundary as the Go driver's copy."""

    def __init__(self, dtype: str, shape: list[int], offset: int) -> None:
        self.dtype = dtype
        self.shape = shape
        size = offset + math.prod(shape) * ITEM_SIZES[dtype]
        self.data = memoryview(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE))[offset:]
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.data))


@dataclass
class Workload:
    """An operation and the memory that it works on."""

    op: str
    axis: int
    inputs: list[Tensor]
    output: Tensor


Call = Callable[[], object]
Ways = dict[str, Call]


def threads() -> int:
    """Return the number of threads that this worker may use."""
    return int(sys.argv[1])


def best_time(call: Call, turn: int, batch: int, batches: int, long_turn: int) -> float:
    """Return the nanoseconds per call of the fastest batch. It mirrors Best in internal/turn."""
    best, calls, done = math.inf, 1, 0
    began = time.perf_counter_ns()
    while True:
        spent = time.perf_counter_ns() - began
        if (done >= batches and spent >= turn) or (done > 0 and spent >= long_turn):
            return best
        start = time.perf_counter_ns()
        for _ in itertools.repeat(None, calls):
            call()
        elapsed = time.perf_counter_ns() - start
        if elapsed < batch:
            calls *= 2
        else:
            best = min(best, elapsed / calls)
            done += 1


def wait_until_idle() -> None:
    """Wait for the thread pool to stop spinning, so that the next contender has every core."""
    pause = 0.005
    while threads() > 1:
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return


def read_tensor(layout: dict[str, Any]) -> Tensor:
    tensor = Tensor(**layout)
    cast(io.BufferedReader, sys.stdin.buffer).readinto(tensor.data)
    return tensor


def read_workload(request: dict[str, Any], kept: dict[str, list[Tensor]]) -> Workload:
    """Read a workload's inputs. Weights with the same name as the last ones are not sent again."""
    name = request["weights"]
    if name in kept:
        inputs = [read_tensor(request["inputs"][0]), *kept[name]]
    else:
        inputs = list(map(read_tensor, request["inputs"]))
    if name:
        kept.clear()
        kept[name] = inputs[1:]
    return Workload(request["op"], request["axis"], inputs, Tensor(**request["output"]))


def in_place(find_ways: Callable[[Workload], Ways], workload: Workload) -> Ways:
    """Return ways that copy the first input to the output, and work there."""
    source, output = workload.inputs[0], workload.output
    workload.inputs[0] = output

    def run(call: Call) -> object:
        output.data[:] = source.data
        return call()

    return {name: partial(run, call) for name, call in find_ways(workload).items()}


def store_later(_: Tensor, result: Call | None) -> None:
    """Be serve's store, for ways that may return a call that brings their result to the output."""
    if result:
        result()


def send(reply: object) -> None:
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")


def serve(
    version: str,
    find_ways: Callable[[Workload], Ways],
    store: Callable[[Tensor, Any], None] | None = None,
) -> None:
    """Answer requests until stdin closes.

    find_ways names each way that the peer has to compute a workload, if any. For ways that return
    their result, store copies it to the output, outside the timing.
    """
    gc.disable()
    loaded: list[tuple[Workload, Call]] = []
    weights: dict[str, list[Tensor]] = {}
    send(version)
    sys.stdout.buffer.flush()
    for line in sys.stdin.buffer:
        match json.loads(line):
            case {"load": request}:
                workload = read_workload(request, weights)
                ways = in_place(find_ways, workload) if request["in_place"] else find_ways(workload)
                send([{"id": len(loaded) + i, "name": name} for i, name in enumerate(ways)])
                loaded += [(workload, call) for call in ways.values()]
            case {"output": index}:
                workload, call = loaded[index]
                output = workload.output
                call()  # a warm-up: allocators reuse memory only from the second call
                ctypes.memset(output.address, 0xFF, len(output.data))  # NaN in every type
                result = call()
                if store:
                    store(output, result)
                wait_until_idle()
                sys.stdout.buffer.write(output.data)
            case {"time": index, "schedule": schedule}:
                nanoseconds = best_time(loaded[index][1], **schedule)
                wait_until_idle()
                send(nanoseconds)
            case {"unload": True}:
                loaded.clear()
                send(None)
            case unknown:
                raise ValueError(f"unknown request {unknown}")
        sys.stdout.buffer.flush()
