"""verify on tables that users bring. A correct one fails falsely under once in 1,000 runs."""

import numpy as np
import pytest


def write_curve(dtphase, path, deltas, factor):
    curve = dtphase.table("curve --delta", deltas)
    np.savetxt(path, np.column_stack([curve["delta"], curve["rho_dt"] * factor]),
               header="delta,rho", delimiter=",", comments="")


@pytest.mark.parametrize("factor, status", [(1, 0), (1.02, 1), (0.98, 1)])
def test_a_curve_two_per_cent_off_fails(dtphase, tmp_path, factor, status):
    write_curve(dtphase, tmp_path / "mine.csv", "0.5,0.8", factor)
    rows = dtphase.table("verify --curve mine.csv --rho-is k/n", status=status)
    assert list(rows["pass"]) == [1 - status] * 2
    assert all(rows["rho_stderr"] <= 0.003 * rows["rho"])


def test_one_wrong_row_of_a_long_table_is_found(dtphase, tmp_path):
    factors = np.ones(51)
    factors[23] = 1.03
    write_curve(dtphase, tmp_path / "mine.csv", "0.7:0.004:0.9", factors)
    rows = dtphase.table("verify --curve mine.csv --rho-is k/n", status=1)
    assert list(rows["delta"][rows["pass"] == 0]) == [0.792]


def test_refusals(dtphase, tmp_path):
    write_curve(dtphase, tmp_path / "mine.csv", "0,1", 1)
    dtphase.refuses("verify --curve mine.csv", saying="--rho-is")
    dtphase.refuses("verify --curve mine.csv --rho-is k/n", saying="no row with delta in")
    dtphase.refuses("verify --trials 2", saying="trials")
    dtphase.refuses("verify --size 1e8", saying="GB of memory", status=3)


def test_our_own_table_brings_its_settings(dtphase):
    dtphase("curve --delta 0.8 --signal nonneg -o weak.dat")
    assert "--signal nonneg" in dtphase("verify --curve weak.dat").stdout
    dtphase("curve --delta 0.8 --kind strong -o strong.dat")
    dtphase.refuses("verify --curve strong.dat", saying="not the weak l1 curve")
    dtphase("curve --delta 0.8 --iterations 50 -o budget.dat")
    dtphase.refuses("verify --curve budget.dat", saying="not the weak l1 curve")
