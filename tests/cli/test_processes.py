"""What only a real process shows: exit statuses, signals, terminals and pipes."""

import os
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

import nnsim
from nnsim.files import PACKAGE


def launch(*arguments, stderr=PIPE):
    command = [sys.executable, "-m", "nnsim", *map(str, arguments)]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    return subprocess.Popen(command, stdout=PIPE, stderr=stderr, cwd=PACKAGE.parent, env=env)


@pytest.mark.parametrize(("arguments", "status"), [(["inspect", "gone.csv"], 1), (["train"], 2)])
def test_exit_statuses(arguments, status):
    process = launch(*arguments)
    out, err = process.communicate()
    assert (process.returncode, out) == (status, b"")
    assert err and b"Traceback" not in err


def test_another_process_and_the_api_get_the_same_weights(shop_csv, same_weights):
    path = shop_csv.with_suffix(".nnsim")
    launch("train", shop_csv, "--seed", 5, "--net", "dense:8 dropout", "-o", path).communicate()
    model = nnsim.train(shop_csv, seed=5, net="dense:8 dropout")
    assert same_weights(nnsim.load(path).weights, model.weights)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_ctrl_c_saves_the_best_model(shop_csv):
    path, (screen, terminal) = shop_csv.with_suffix(".nnsim"), os.openpty()
    with launch("train", shop_csv, "--epochs", 10**7, "-o", path, stderr=terminal) as process:
        try:
            os.close(terminal)
            shown = b""
            while b"Epoch" not in shown:  # the progress bar says that training is under way
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(screen)
    run = nnsim.load(path).project.current_run
    assert run.stop == "asked" and run.kept_epoch == run.history[:, 2].argmin() > 0


def test_a_reader_that_leaves_early_causes_no_traceback(shop_csv):
    with launch("inspect", shop_csv, "--csv") as process:
        process.stdout.close()
        assert process.stderr.read() == b""


IN_A_TERMINAL = """
import fcntl, os, signal, sys, termios
how = sys.argv[1]
if how != "disowned":
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGHUP, signal.SIG_IGN if how == "nohup" else signal.SIG_DFL)
os.execv(sys.executable, [sys.executable, "-m", "nnsim", *sys.argv[2:]])
"""


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("how", "command", "sign"),
    [
        ("plain", ["train", "--epochs", 10**7], b"Epoch"),
        ("plain", ["search", "--seconds", 3000], b"0:00:03"),
        ("nohup", ["train", "--epochs", 10**7], b"Epoch"),
        ("disowned", ["train", "--epochs", 10**7], b"Epoch"),
    ],
)
def test_closing_the_terminal_loses_no_training(shop_csv, how, command, sign):
    path, (screen, terminal) = shop_csv.with_suffix(".nnsim"), os.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", IN_A_TERMINAL, how, *map(str, command), shop_csv, "-o", path],
        **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
        cwd=PACKAGE.parent,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
        start_new_session=True,
    ) as process:
        try:
            os.close(terminal)
            shown = b""
            while sign not in shown:
                shown += os.read(screen, 4096)
            os.close(screen)
            if how != "plain":
                with pytest.raises(subprocess.TimeoutExpired):  # it goes on training
                    process.wait(1)
                process.terminate()
            assert process.wait(120) == 0 or how != "plain"
        finally:
            process.kill()
    assert nnsim.load(path).project.current_run.history[-1, 0] > 0
