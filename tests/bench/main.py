"""Prints dtphase's speed beside each baseline: main.py [TOPIC...] runs bench_TOPIC.py."""

import importlib
import os
import sys
from pathlib import Path


def main() -> None:
    # Baselines run on one thread. This must come before NumPy is loaded.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    found = sorted(Path(__file__).parent.glob("bench_*.py"))
    topics = sys.argv[1:] or [path.stem.removeprefix("bench_") for path in found]
    print(f"{'work':66} {'baseline':>11} {'dtphase':>11} {'ratio':>7} {'target':>6}")
    for topic in topics:
        for row in importlib.import_module(f"bench_{topic}").comparisons():
            ratio = row.baseline / row.ours
            target = f" {row.target:6.3g}" if row.target else ""
            verdict = "  missed" if row.target and ratio < row.target else ""
            print(
                f"{row.work:66} {row.baseline:8.4g} {row.unit:2} {row.ours:8.4g} {row.unit:2}"
                f" {ratio:7.2f}{target}{verdict}",
                flush=True,
            )


if __name__ == "__main__":
    main()
