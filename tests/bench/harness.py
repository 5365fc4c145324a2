"""Times dtphase beside a baseline. Each bench_*.py yields comparisons from `comparisons()`."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("DTPHASE", ROOT / "build/dtphase"))


@dataclass
class Comparison:
    """The ratio is baseline / ours, and should reach `target` if there is one."""

    work: str
    baseline: float
    ours: float
    target: float | None
    unit: str = "s"


def dtphase(words: str, threads: int = 1) -> str:
    """Runs the whole command and returns what it printed."""
    command = [PROGRAM, *words.split(), "--threads", str(threads), "--quiet"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def best_times(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """The least wall time of each job. They take turns, so that all meet the same machine."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best
