import os
import pty
import subprocess

import pytest
from conftest import PROGRAM


def test_the_recorded_command_gives_the_same_bytes_at_any_thread_count(dtphase):
    first = dtphase("train --prior Half-Gauss --rho 0.25 --steps 60 --seed 7 --threads 1").stdout
    title, command = first.splitlines()[:2]
    assert title == "dtphase weights format 1"
    assert command == "dtphase train --prior half-gauss --rho 0.25 --steps 60 --seed 7"
    dtphase(command.removeprefix("dtphase"), "--threads", 3, "-o", "my weights",
            env=os.environ | {"OPENBLAS_NUM_THREADS": "3"})
    assert (dtphase.folder / "my weights").read_text() == first


def test_another_seed_gives_other_weights(dtphase):
    one, other = (dtphase(f"train --rho 0.1 --steps 5 --seed {seed}").stdout for seed in (1, 2))
    assert one.splitlines()[3] != other.splitlines()[3]


def test_a_terminal_gets_a_progress_bar(dtphase):
    leader, follower = pty.openpty()
    command = [PROGRAM, "train", "--rho", "0.1", "--steps", "10000000", "-o", "w"]
    with subprocess.Popen(command, cwd=dtphase.folder, stderr=follower) as process:
        os.close(follower)
        shown = os.read(leader, 200)
        process.terminate()
    os.close(leader)
    assert b"train [" in shown
    assert not list(dtphase.folder.iterdir())


@pytest.mark.parametrize("words, saying", [
    ("", "--rho"),
    ("--rho 0", "rho = 0 is outside"),
    ("--rho 0.1 --steps 0", "--steps"),
    ("--rho 0.1 --prior worst", "cannot be drawn"),
    ("--rho 0.1 --prior cauchy", "choose from gauss"),
])
def test_bad_settings_leave_the_old_file(dtphase, words, saying):
    (dtphase.folder / "w").write_text("old")
    dtphase.refuses(f"train {words} -o w", saying=saying)
    assert (dtphase.folder / "w").read_text() == "old"


def test_an_unwritable_output_is_refused_before_training(dtphase):
    dtphase.refuses("train --rho 0.1 --steps 10000000 -o absent/w", saying="cannot write", status=3)
