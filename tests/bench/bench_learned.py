"""Training and inference of the learned denoiser, beside the same network in float32 NumPy."""

import ctypes
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import PROGRAM, ROOT, Comparison, best_times, dtphase
from numpy.typing import NDArray

Array = NDArray[Any]
SHAPES = [(6, 64), (64, 64), (64,), (2, 64), (2,)]
COUNT = sum(int(np.prod(shape)) for shape in SHAPES)
BATCH, RHO = 256, 0.1
ANCHORS = np.array([[-1], [0], [1]], np.float32)


def layers(values: Array) -> list[Array]:
    """Views of one flat array, so that Adam is a handful of calls."""
    ends = np.cumsum([np.prod(shape) for shape in SHAPES])
    return [part.reshape(shape) for part, shape in zip(np.split(values, ends), SHAPES)]


def read_values(text: str) -> Array:
    return np.array(text.partition("values")[2].split()[:COUNT], np.float32)


def encode(u: Array, tau: Any) -> tuple[Array, Array, Array, Array]:
    """The inputs, one row an entry, and w, c and v - c w."""
    s = np.sqrt(1 + tau * tau)
    inputs = np.ones((6, len(u)), np.float32)
    inputs[:3] = np.clip((u - ANCHORS) / (tau * s), -8, 8) / 4
    inputs[3] = (np.clip(np.log(tau), -12, 4) + 3) / 4
    inputs[4] = 2 * tau / s - 1
    w = 4 * inputs[1]
    return inputs.T, w, tau / s, u / (s * s) - tau / s * w


def forward(weights: list[Array], inputs: Array) -> tuple[Array, Array, Array, Array]:
    first = inputs @ weights[0]
    np.maximum(first, 0, out=first)
    second = first @ weights[1]
    second += weights[2]
    np.maximum(second, 0, out=second)
    gate, shift = weights[3] @ second.T + weights[4][:, None]
    return first, second, 0.5 + 0.5 * np.tanh(0.5 * gate), shift


def denoise(weights: list[Array], u: Array, tau: float) -> Array:
    """In blocks that stay in the cache, and that malloc does not hand back to the system."""
    inputs, w, c, x = encode(u, tau)
    for start in range(0, len(u), 448):
        block = slice(start, start + 448)
        _, _, opened, shift = forward(weights, inputs[block])
        x[block] += c * opened * (w[block] + shift)
    return x


def batches(rng: np.random.Generator, steps: int) -> Iterator[tuple[Array, ...]]:
    """The same importance sampling as dtphase's, drawn a hundred batches at a time."""
    slab = np.arange(100 * BATCH) % 2 == 0
    for _ in range(steps // 100):
        x, z, level = rng.standard_normal((3, 100 * BATCH), np.float32)
        x *= slab
        tau = np.exp(np.clip(3.5 * level - 3, -12, 4))
        importance = np.where(slab, 2 * RHO, 4 * (1 - RHO) * np.exp(-1.5 * z * z))
        inputs, w, c, far = encode(x + tau * np.where(slab, z, 2 * z).astype(float), tau)
        columns = inputs, w, (x - far) / c, importance * (2 / BATCH)
        yield from zip(*(np.split(np.ascontiguousarray(a, np.float32), 100) for a in columns))


def train(steps: int) -> Array:
    rng = np.random.default_rng(1)
    values, gradient, mean, square = (np.zeros(COUNT, np.float32) for _ in range(4))
    weights, by = layers(values), layers(gradient)
    for matrix in weights[:2]:
        matrix[:] = rng.standard_normal(matrix.shape) * np.sqrt(2 / len(matrix))
    by_outputs = np.empty((2, BATCH), np.float32)
    ones = np.ones(BATCH, np.float32)
    for step, (inputs, w, target, importance) in enumerate(batches(rng, steps), 1):
        first, second, opened, shift = forward(weights, inputs)
        estimate = opened * (w + shift)
        by_estimate = importance * (estimate - target)
        by_outputs[0] = by_estimate * estimate * (1 - opened)
        by_outputs[1] = by_estimate * opened
        by_second = by_outputs.T @ weights[3]
        by_second *= second > 0
        by_first = by_second @ weights[1].T
        by_first *= first > 0
        np.matmul(inputs.T, by_first, out=by[0])
        np.matmul(first.T, by_second, out=by[1])
        np.matmul(ones, by_second, out=by[2])
        np.matmul(by_outputs, second, out=by[3])
        np.matmul(by_outputs, ones, out=by[4])
        mean += 0.1 * (gradient - mean) + 1e-30
        square += 0.01 * (gradient * gradient - square) + 1e-30
        share = (step - 0.5) / steps
        rate = 3e-3 * min(50 * share, 1 - share) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        values -= rate * mean / np.sqrt(square)
    return values


def pairs(size: int, tau: float) -> tuple[Array, Array]:
    rng = np.random.default_rng(2)
    x = rng.standard_normal(size) * (rng.random(size) < RHO)
    return x, x + tau * rng.standard_normal(size)


def training(steps: int) -> Comparison:
    found: list[Array] = [np.empty(0)] * 2

    def baseline() -> None:
        found[0] = train(steps)

    def ours() -> None:
        found[1] = read_values(dtphase(f"train --rho {RHO} --steps {steps}"))

    times = best_times(baseline, ours)
    for tau in 0.001, 0.1:
        x, u = pairs(200_000, tau)
        errors = [np.mean((denoise(layers(values), u, tau) - x) ** 2) for values in found]
        assert abs(errors[1] / errors[0] - 1) < 0.02, errors
    return Comparison(f"train, {steps:,} steps, against float32 NumPy", times[0], times[1], 2)


def inference(size: int) -> Comparison:
    """Each call has another tau, so that dtphase cannot reuse its table."""
    path, taus = ROOT / "data/gauss-0.1.weights", np.linspace(0.04, 0.06, 2 + 200_000 // size)
    library = ctypes.CDLL(str(Path(PROGRAM).parent / "src/libdtphase.so"))
    library.dtp_set_threads(1)
    network = ctypes.c_void_p()
    assert library.dtp_network_load(bytes(path), ctypes.byref(network)) == 0
    weights = layers(read_values(path.read_text()))
    u = pairs(size, 0.05)[1]
    single, x = u.astype(np.float32), np.empty(size)
    arguments, result = (network, u.ctypes, ctypes.c_size_t(size)), x.ctypes

    def baseline() -> None:
        for tau in taus:
            denoise(weights, single, tau)

    def ours() -> None:
        for tau in taus:
            library.dtp_network_denoise(*arguments, ctypes.c_double(tau), result)

    times = [1e6 * time / len(taus) for time in best_times(baseline, ours, rounds=5)]
    library.dtp_network_free(network)
    assert np.abs(x - denoise(weights, single, taus[-1])).max() < 1e-5
    work = f"learned denoiser, N = {size:,}, against float32 NumPy"
    return Comparison(work, times[0], times[1], 2, "us")


def comparisons() -> Iterator[Comparison]:
    yield training(20_000)
    for size in 100, 1_000, 1_000_000:
        yield inference(size)
