"""State evolution for the Gaussian slab in vectorised NumPy, as a whole process.

scipy_evolution.py bayes COUNT | soft | mmse. Each job imports only what it needs.
"""

import sys

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

DELTAS, RHOS, SIGMA, ALPHA = np.linspace(0.1, 1, 100), np.linspace(0.005, 0.5, 100), 0.01, 2.0
STEP = 0.125
Z = np.arange(STEP / 2, 10, STEP)
WEIGHTS = 2 * STEP * Z**2 * np.exp(-(Z**2) / 2) / np.sqrt(2 * np.pi)


def bayes_risk(rho: Array, level: Array) -> Array:
    """mmse/tau^2 at level = ln tau^2, by the trapezoid rule."""
    tau2 = np.exp(level)
    shrink = 1 / (1 + tau2)
    odds = (1 - rho) / rho / np.sqrt(tau2 * shrink)
    slab = 1 / (1 + odds[..., None] * np.exp(shrink[..., None] * (-(Z**2) / 2)))
    risk: Array = rho * shrink + (1 - rho) * shrink**2 * (slab @ WEIGHTS)
    return risk


def bayes_curve(count: int) -> Array:
    """The risk's maximum, by Newton's method on differences."""
    rho = np.linspace(0.005, 0.95, count)
    level, h = 2 * np.log(0.3 * (1 - rho)), 1e-3
    for _ in range(5):
        low, middle, high = (np.log(bayes_risk(rho, level + k * h)) for k in (-1, 0, 1))
        level += np.clip(h * (high - low) / (2 * np.abs(2 * middle - low - high)), -1, 1)
    delta = bayes_risk(rho, level)
    return np.column_stack([delta, rho, rho / delta])


def soft_map() -> Array:
    """Newton's method on the closed form, from above; the map is concave."""
    from scipy.special import ndtr

    def second(a: Array) -> Array:
        value: Array = 2 * ((1 + a * a) * ndtr(-a) - a * np.exp(-a * a / 2) / np.sqrt(2 * np.pi))
        return value

    delta, rho = (axis.ravel() for axis in np.meshgrid(DELTAS, RHOS, indexing="ij"))
    zero = second(np.array(ALPHA))

    def error(tau2: Array) -> Array:
        a = ALPHA * np.sqrt(tau2 / (1 + tau2))
        value: Array = (1 - rho) * tau2 * zero + rho * (1 - 4 * ndtr(-a) + (1 + tau2) * second(a))
        return value

    tau2 = (SIGMA**2 + rho / delta) / (1 - zero / delta)
    for _ in range(50):
        mse = error(tau2)
        slope = (error(tau2 * 1.0001) - mse) / (1e-4 * tau2)
        step = (SIGMA**2 + mse / delta - tau2) / (1 - slope / delta)
        tau2 += step
        if np.all(np.abs(step) < 1e-10 * tau2):
            break
    return np.column_stack([delta, rho, rho / delta, np.full_like(rho, SIGMA), tau2, error(tau2)])


def mmse_map() -> Array:
    """One spline of the risk for each rho serves every delta, and its integral the potential."""
    from scipy.interpolate import CubicSpline

    levels = np.arange(2 * np.log(SIGMA), 2, 0.0125)
    noise = SIGMA**2 * np.exp(-levels)
    rows = []
    for rho in RHOS:
        risks = bayes_risk(np.array(rho), levels)
        risk = CubicSpline(levels, risks)
        unstable = noise + risks / DELTAS[:, None] > 1
        lowest = np.argmin(unstable, axis=1)
        highest = len(levels) - np.argmax(unstable[:, ::-1], axis=1)
        above = levels[np.array([highest, lowest])]
        level = above - 0.00625
        for _ in range(5):
            share = SIGMA**2 * np.exp(-level)
            step = (share + risk(level) / DELTAS - 1) / (share - risk(level, 1) / DELTAS)
            level = np.clip(level + step, above - 0.0125, above)
        potential = DELTAS * (level + SIGMA**2 * np.exp(-level)) - risk.antiderivative()(level)
        mse = np.exp(level) * risk(level)
        optimal = np.where(potential[0] < potential[1], mse[0], mse[1])
        columns = DELTAS, rho, rho / DELTAS, SIGMA, np.exp(level[0]), mse[0], optimal
        rows.append(np.column_stack(np.broadcast_arrays(*columns)))
    table: Array = np.stack(rows, axis=1).reshape(-1, 7)
    return table


if __name__ == "__main__":
    if sys.argv[1] == "bayes":
        table = bayes_curve(int(sys.argv[2]))
    else:
        table = soft_map() if sys.argv[1] == "soft" else mmse_map()
    np.savetxt(sys.stdout, table, fmt="%.15g")
