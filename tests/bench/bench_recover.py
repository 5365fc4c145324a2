"""`recover` beside scikit-learn's Lasso and SciPy's HiGHS. Both sides start from .npy files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Comparison, best_times, dtphase
from numpy.typing import NDArray
from scipy.optimize import linprog
from sklearn.linear_model import Lasso

Array = NDArray[np.float64]


def make_matrix(rows: int, columns: int, condition: float) -> Array:
    """Gaussian or, given a condition number, with singular values in geometric steps."""
    random = np.random.default_rng(1)
    a = random.standard_normal((rows, columns))
    if condition:
        left = np.linalg.qr(random.standard_normal((rows, rows)))[0]
        a = (left * np.geomspace(1, 1 / condition, rows)) @ np.linalg.qr(a.T)[0].T
    return np.ascontiguousarray(a)


def save_problem(folder: Path, a: Array, nonzeros: int, noise: float) -> Array:
    random = np.random.default_rng(2)
    y: Array = a[:, random.permutation(a.shape[1])[:nonzeros]] @ random.standard_normal(nonzeros)
    y += noise * y.std() * random.standard_normal(len(y))
    np.save(folder / "a.npy", a)
    np.save(folder / "y.npy", y)
    return y


def recover(folder: Path, options: str = "") -> str:
    return dtphase(f"recover {folder}/a.npy {folder}/y.npy {options}")


def vector(table: str) -> Array:
    return np.loadtxt(table.splitlines(), skiprows=1)


def kkt_residual(a: Array, y: Array, penalty: float, x: Array) -> float:
    g = a.T @ (y - a @ x)
    return float(np.where(x != 0, abs(g - penalty * np.sign(x)), abs(g) - penalty).max())


def fit_lasso(folder: Path, penalty: float, tolerance: float) -> Array:
    a, y = np.load(folder / "a.npy"), np.load(folder / "y.npy")
    model = Lasso(penalty / len(y), fit_intercept=False, copy_X=False, tol=tolerance,
                  max_iter=100_000)
    x: Array = model.fit(np.asfortranarray(a), y, check_input=False).coef_
    return x


def compare_lasso(folder: Path, name: str, a: Array, share: float) -> Comparison:
    """scikit-learn gets the loosest tolerance, in decades, that meets our KKT tolerance."""
    y = save_problem(folder, a, len(a) // 10, noise=0.01)
    penalty = share * float(abs(a.T @ y).max())
    options = f"--lambda {penalty!r}"
    ours = vector(recover(folder, options))
    assert kkt_residual(a, y, penalty, ours) <= 1e-8 * penalty
    for tolerance in share * np.logspace(-5, -12, 8):
        theirs = fit_lasso(folder, penalty, tolerance)
        if kkt_residual(a, y, penalty, theirs) <= 1e-8 * penalty:
            break
    assert kkt_residual(a, y, penalty, theirs) <= 1e-8 * penalty
    assert np.linalg.norm(ours - theirs) <= 1e-5 * np.linalg.norm(ours)
    baseline, time = best_times(
        lambda: fit_lasso(folder, penalty, tolerance), lambda: recover(folder, options)
    )
    work = f"LASSO, {len(a)} x {a.shape[1]}, {name}, {share:g} lambda_max: sklearn"
    return Comparison(work, baseline, time, 2)


def solve_program(folder: Path) -> Array:
    a, y = np.load(folder / "a.npy"), np.load(folder / "y.npy")
    parts: Array = linprog(np.ones(2 * a.shape[1]), A_eq=np.hstack([a, -a]), b_eq=y,
                           method="highs-ipm", options={"presolve": False}).x
    return parts[: a.shape[1]] - parts[a.shape[1]:]


def compare_l1(folder: Path, name: str, nonzeros: int) -> Comparison:
    save_problem(folder, make_matrix(300, 600, 0), nonzeros, noise=0)
    ours, theirs = vector(recover(folder)), solve_program(folder)
    assert np.linalg.norm(ours - theirs) <= 1e-6 * np.linalg.norm(ours)
    baseline, time = best_times(lambda: solve_program(folder), lambda: recover(folder))
    return Comparison(f"noiseless l1, 300 x 600, {name} the curve: HiGHS", baseline, time, 2)


def comparisons() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gaussian = make_matrix(2000, 4000, 0)
        yield compare_lasso(folder, "Gaussian", gaussian, 0.1)
        yield compare_lasso(folder, "Gaussian", gaussian, 0.001)
        yield compare_lasso(folder, "condition 1000", make_matrix(2000, 4000, 1000), 0.01)
        yield compare_l1(folder, "below", 60)
        yield compare_l1(folder, "above", 180)
