"""The tables in data/ are what the command gives today, to the accuracy that they state."""

import os
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, read_table

KEPT = sorted(path.name for path in (ROOT / "data").glob("*.dat"))


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    environment = {**os.environ, "DTPHASE": PROGRAM}
    subprocess.run([ROOT / "data/make-tables", folder], env=environment, check=True)
    return folder


def test_the_script_makes_every_table(fresh):
    assert sorted(os.listdir(fresh)) == KEPT


@pytest.mark.parametrize("name", KEPT)
def test_table_is_current(fresh, name):
    texts = [(folder / name).read_text() for folder in (ROOT / "data", fresh)]
    kept_notes, new_notes = ([s for s in text.splitlines() if s[:1] == "#"] for text in texts)
    assert kept_notes == new_notes
    kept, new = map(read_table, texts)
    assert kept.dtype.names == new.dtype.names and kept.shape == new.shape
    value = "risk" if "risk" in kept.dtype.names else "rho"
    assert np.all(np.abs(kept[value] - new[value]) <= kept["error"] + new["error"])
    stated = 1e-8 if name.startswith("bayes") else 1e-9 if name.startswith("strong") else 1e-10
    for column in set(kept.dtype.names) - {"error"}:
        np.testing.assert_allclose(kept[column], new[column], rtol=stated, err_msg=column)
