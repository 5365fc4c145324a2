"""Runs the built command as a user would. Meson names it in DTPHASE."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("DTPHASE", ROOT / "build/dtphase"))


def read_table(text):
    table = np.genfromtxt(io.StringIO(text), names=True, dtype=None, encoding="utf-8")
    return np.atleast_1d(table)


class Command:
    """Words are one string, split at spaces, then any that must stay whole."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, words, *whole, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            [PROGRAM, *words.split(), *map(str, whole)],
            cwd=self.folder, stderr=subprocess.PIPE, text=True, timeout=900, **options,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def table(self, words, *whole, **options):
        return read_table(self(words, *whole, **options).stdout)

    def refuses(self, words, *whole, saying, status=2, **options):
        done = self(words, *whole, status=status, **options)
        assert not done.stdout
        assert done.stderr.count("\n") == 1, done.stderr
        assert saying in done.stderr


@pytest.fixture
def dtphase(tmp_path):
    return Command(tmp_path)
