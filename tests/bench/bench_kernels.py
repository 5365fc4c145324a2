"""The matrix kernels beside the hardware's limit, so a ratio of 1 is the most there can be."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import PROGRAM, Comparison


def comparisons() -> Iterator[Comparison]:
    program = Path(PROGRAM).parent / "tests/bench-kernels"
    for line in subprocess.check_output([program], text=True).splitlines():
        work, limit, ours = line.split("\t")
        yield Comparison(work, float(limit), float(ours), None)
