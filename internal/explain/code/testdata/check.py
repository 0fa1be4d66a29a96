"""Runs the code that `ogive show` prints, and compares it with `ogive eval`.

Usage: python check.py OGIVE torch|jax|keras|onnx

OGIVE is the path of the built command. Values and gradients are compared in
float64, and ONNX's values in float32. Gradients exactly at a corner are compared
only for PyTorch, whose convention ogive follows.
"""

import importlib
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Function: TypeAlias = Callable[[Any], Any]  # of a framework's tensor

CATALOGUE_VARIANTS = [
    "leaky_relu(0.2)",
    "leaky_relu(0)",
    "elu(2)",
    "selu(1.5,2)",
    "swish(1.702)",
    "swish(-2)",
    "softplus(2)",
    "celu(0.5)",
    "hardsigmoid(0.2,0.4)",
    "hardtanh(0,6)",
    "hardtanh(0,2)",
    "hardtanh(-2,3)",
    "hardshrink(1e-5)",
    "softshrink(2)",
    "threshold(2,2)",
    "threshold(0.5,-3)",
]

FORMULAS = """-x^2
x^-2 + 2^x - 2^-x
max(x, sigmoid(x))
max(x, 0.5)*min(x, -1)
clamp(x, min=-1) + clamp(x, max=0.5) + clamp(x, tanh(x), 2)
where(x > 0, sqrt(x), -log(1 - x))
where(x > 1, 2, 3)*x + where(1 > 2, x, sin(x))
where(x > 0, where(x > 1, log(x - 1), sqrt(1 - x)), 1/(x - 1))
where(x > 0, x^a, a*expm1(x/a)); learn a=1.5
x*erf(log1p(exp(x)))
log(1 + exp(100*x)) + 1/(1 + exp(-200*x))
sqrt(abs(x) + 0.1)*sign(x) + sinc(x) + erfc(x) + asinh(x)*atan(x) - sinh(x)/cosh(x/2)
x*gelu(1) + pi
x*sigmoid(lambda*x) + name; learn lambda=1.5; learn name=-1
leaky_relu(x, a) + hardtanh(x, -b, b); learn a=0.1; learn b=1.3
snake(snake(x, 2), 3)
x - x""".splitlines()

UNARY = [
    "sin",
    "cos",
    "tanh",
    "sigmoid",
    "abs",
    "relu",
    "gelu",
    "silu",
    "mish",
    "softplus",
    "erf",
    "atan",
    "asinh",
    "elu",
    "hardswish",
    "softsign",
]
BINARY = [
    "({} + {})",
    "({} - {})",
    "({}*{})",
    "max({}, {})",
    "min({}, {})",
    "{}/(1 + ({})^2)",
    "where(x > 0.3, {}, {})",
]

CORNERS = [-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 6]
SMOOTH = np.linspace(-7.03, 7.11, 41)


def random_formula(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["x", "(a*x)", "(x - 0.7)"])
    if rng.random() < 0.5:
        return f"{rng.choice(UNARY)}({random_formula(rng, depth - 1)})"
    return rng.choice(BINARY).format(random_formula(rng, depth - 1), random_formula(rng, depth - 1))


def ogive(*args: str) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(
        subprocess.run([sys.argv[1], *args, "--json"], check=True, stdout=subprocess.PIPE).stdout
    )
    return result


def specs() -> Iterator[str]:
    names = [entry["spec"] for entry in ogive("list")["activations"]] + CATALOGUE_VARIANTS
    yield from [
        *names,
        "softmax",
        "log_softmax",
        "prelu",
        "prelu(0.1)",
        "glu",
        "swiglu",
        "geglu",
        "reglu",
    ]
    if sys.argv[2] == "onnx":
        return
    yield from FORMULAS
    for name in names:  # each as a part of a formula
        function, _, params = name.rstrip(")").partition("(")
        yield f"1 + {function}(2*x - 1{', ' + params if params else ''})"
    rng = random.Random(1)
    for _ in range(60):
        text = random_formula(rng, 3)
        yield text + ("; learn a=1.3" if "a*x" in text else "")


def expected(spec: str, x: Array) -> tuple[Array, Array]:
    function = ogive("eval", spec, "--dtype", "float64", *map(repr, x.tolist()))["functions"][0]
    return np.array(function["value"], dtype=float), np.array(function["derivative"], dtype=float)


def load(code: str, names: dict[str, Any], ones_like: Function) -> Function:
    """Returns what a snippet defines, as something to call with x."""
    if "\n" in code:
        exec(code, names)  # noqa: S102 (running the printed code is the point)
        if "initial_params" in names:
            return lambda x: names["activation"](names["initial_params"], x)
        f: Function = names["Activation"]() if "Activation" in names else names["activation"]
        return f
    if re.search(r"\((x|gate)\b", code):
        return lambda x: eval(code, {**names, "x": x, "gate": x, "up": ones_like(x)})
    layer: Function = eval(code, names)
    return layer


def run_torch(spec: str, code: str, x: Array) -> tuple[Array, Array | None]:
    torch = importlib.import_module("torch")
    torch.set_default_dtype(torch.float64)
    weight = torch.tensor([0.1 if spec == "prelu(0.1)" else 0.25])
    f = load(code, {"torch": torch, "weight": weight}, torch.ones_like)
    inputs = torch.tensor(x, requires_grad=True)
    y = f(inputs)
    y.sum().backward()
    if code.startswith("import") and isinstance(f, torch.nn.Module):
        assert all(p.grad is not None and not p.grad.isnan() for p in f.parameters()), (
            "a parameter has no gradient"
        )
    return y.detach().numpy(), inputs.grad.numpy()


def run_jax(_: str, code: str, x: Array) -> tuple[Array, Array | None]:
    """Runs JAX code, or Keras code on its JAX backend."""
    os.environ["KERAS_BACKEND"] = "jax"
    jax, keras = importlib.import_module("jax"), importlib.import_module("keras")
    jax.config.update("jax_enable_x64", True)
    keras.config.set_floatx("float64")
    f = load(code, {"jax": jax, "keras": keras}, jax.numpy.ones_like)
    inputs = jax.numpy.array(x)[None]
    f(inputs)  # builds a Keras layer
    y, pull_back = jax.vjp(f, inputs)
    return np.array(y[0]), np.array(pull_back(jax.numpy.ones_like(y))[0][0])


def run_onnx(spec: str, code: str, x: Array) -> tuple[Array, Array | None]:
    onnx, runtime = importlib.import_module("onnx"), importlib.import_module("onnxruntime")
    slope = 0.1 if spec == "prelu(0.1)" else 0.25
    given = {"x": x, "gate": x, "up": np.ones_like(x), "slope": np.full_like(x, slope)}
    inputs = {
        name: value.astype(np.float32)
        for name, value in given.items()
        if re.search(rf"\b{name}\b", code)
    }
    opset = max([13, *map(int, re.findall(r"opset (\d+)", code))])
    signature = ", ".join(f"float[N] {name}" for name in inputs)
    header = f'<ir_version: 10, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{header} g ({signature}) => (float[N] y) {{\n{code}\n}}")
    onnx.checker.check_model(model, full_check=True)
    return runtime.InferenceSession(model.SerializeToString()).run(None, inputs)[0], None


def main() -> None:
    framework = sys.argv[2]
    run, targets = {
        "torch": (run_torch, ["torch.nn", "torch.nn.functional", "PyTorch"]),
        "jax": (run_jax, ["JAX"]),
        "keras": (run_jax, ["Keras"]),
        "onnx": (run_onnx, ["ONNX"]),
    }[framework]
    x = np.concatenate([SMOOTH, CORNERS]) if framework == "torch" else SMOOTH
    tolerance = (
        1e-5 if framework in ("onnx", "keras") else 1e-7
    )  # Keras rounds some constants to float32
    checked = failed = 0
    for spec in specs():
        value, derivative = expected(spec, x)
        for snippet in ogive("show", spec)["activations"][0]["code"]:
            if snippet["target"] not in targets or not snippet["code"]:
                continue
            checked += 1
            try:
                got_value, got_derivative = run(spec, snippet["code"], x)
                np.testing.assert_allclose(got_value, value, tolerance, tolerance)
                if got_derivative is not None and not spec.endswith(
                    "softmax"
                ):  # eval gives only its Jacobian's diagonal
                    defined = np.isfinite(value) & np.isfinite(derivative)
                    np.testing.assert_allclose(
                        got_derivative[defined], derivative[defined], tolerance, tolerance
                    )
            except Exception as error:  # noqa: BLE001 (each framework has its own)
                failed += 1
                print(f"{spec}:\n{snippet['code']}\n{error}\n")
    print(f"{checked} snippets, {failed} failed")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
