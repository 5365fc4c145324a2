"""Noiseless soft-threshold AMP at delta = 0.5 in float32 NumPy: the baselines."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import scipy.fft

Vector = npt.NDArray[np.float32]
Product = Callable[[Vector], Vector]
Ensemble = Callable[[np.random.Generator, int, int, int], tuple[Product, Product]]

ALPHA = 0.876900985552862


def stored(matrix: Vector) -> tuple[Product, Product]:
    scale = np.float32(len(matrix) ** -0.5)
    return lambda z: matrix @ z * scale, lambda r: (r * scale) @ matrix


def gaussian(rng: np.random.Generator, n: int, size: int, _: int) -> tuple[Product, Product]:
    return stored(rng.standard_normal((n, size), dtype=np.float32))


def rademacher(rng: np.random.Generator, n: int, size: int, _: int) -> tuple[Product, Product]:
    bits = np.unpackbits(rng.integers(0, 256, (n, size // 8), dtype=np.uint8), axis=1)
    return stored((1 - 2 * bits.view(np.int8)).astype(np.float32))


def dct(rng: np.random.Generator, n: int, size: int, _: int) -> tuple[Product, Product]:
    rows = np.sort(rng.choice(size, n, replace=False))
    scale = np.float32((size / n) ** 0.5)
    full = np.zeros(size, np.float32)

    def adjoint(r: Vector) -> Vector:
        full[rows] = r * scale
        return np.asarray(scipy.fft.idct(full, norm="ortho"))

    def forward(z: Vector) -> Vector:
        return np.asarray(scipy.fft.dct(z, norm="ortho", overwrite_x=True)[rows] * scale)

    return forward, adjoint


def matrix_free(rng: np.random.Generator, n: int, size: int, steps: int) -> tuple[Product, Product]:
    basis, revealed = np.empty((2, steps, size), np.float32)
    scale = np.float32(n**-0.5)
    j = 0

    def forward(z: Vector) -> Vector:
        nonlocal j
        w = z - (basis[:j] @ z) @ basis[:j]
        w -= (basis[:j] @ w) @ basis[:j]
        basis[j] = w / np.linalg.norm(w)
        xi = rng.standard_normal(size, dtype=np.float32)
        along = basis[: j + 1] @ xi
        along[j] -= np.sqrt(rng.chisquare(n - j))
        revealed[j] = xi - along @ basis[: j + 1]
        j += 1
        out = np.zeros(steps, np.float32)
        out[:j] = revealed[:j] @ z * scale
        return out

    return forward, lambda r: np.asarray((r[:j] * scale) @ revealed[:j])


def trial(ensemble: Ensemble, size: int, steps: int, rho: float, seed: int) -> list[float]:
    """The mean squared error after each step."""
    rng = np.random.default_rng(seed)
    n, k = size // 2, round(rho * size)
    forward, adjoint = ensemble(rng, n, size, steps)
    signal = np.zeros(size, np.float32)
    signal[rng.choice(size, k, replace=False)] = rng.standard_normal(k, dtype=np.float32)
    x = np.zeros(size, np.float32)
    carried: Vector | float = 0.0
    errors = []
    error = signal - x
    for _ in range(steps):
        r = forward(error) + carried
        threshold = ALPHA * (float(r @ r) / n) ** 0.5
        u = x + adjoint(r)
        x = u - np.clip(u, -threshold, threshold)
        carried = r * np.float32(np.count_nonzero(x) / n)
        error = signal - x
        errors.append(float(error @ error) / size)
    return errors
