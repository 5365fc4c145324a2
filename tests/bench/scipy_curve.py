"""The signed weak curve at 1,000 deltas, from the closed form and brentq: a whole process."""

import math
import sys

from scipy.optimize import brentq


def point(alpha: float) -> tuple[float, float]:
    density = math.exp(-alpha * alpha / 2) / math.sqrt(2 * math.pi)
    first = 2 * density - alpha * math.erfc(alpha / math.sqrt(2))
    return 2 * density / (alpha + first), first / (alpha + first)


for index in range(1, 1001):
    delta = (index - 0.5) / 1000
    best = brentq(lambda alpha: point(alpha)[0] - delta, 0, 10, xtol=1e-15)
    rho = point(best)[1]
    sys.stdout.write(f"{delta:.15g} {rho:.15g} {rho / delta:.15g} {best:.15g}\n")
