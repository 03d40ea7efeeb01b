import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mlpviz as mv
from tests.training.oracle import flat

DATA = mv.datasets.load("spirals", samples=40)


def train(**settings):
    return mv.train(DATA, **{"hidden": [3], "batch_size": 10, "epochs": 25} | settings)


class Diary(mv.Callback):
    def __init__(self, every, stop_at=None):
        super().__init__(every=every)
        self.stop_at, self.seen = stop_at, {}

    def __call__(self, epoch, network):
        assert epoch not in self.seen
        self.seen[epoch] = network
        return epoch == self.stop_at


def test_each_callback_keeps_its_own_pace_and_sees_both_ends(path):
    tens, sevens = Diary(10), Diary(7)
    run = train(every=10, callbacks=[tens, sevens])
    assert (list(tens.seen), list(sevens.seen)) == ([0, 10, 20, 25], [0, 7, 14, 21, 25])
    assert_array_equal(flat(tens.seen[20]), flat(run.networks[2]))
    assert_array_equal(flat(sevens.seen[7]), flat(train(epochs=7).networks[-1]))


def test_a_stop_reaches_the_snapshots_and_the_other_callbacks(path):
    other = Diary(10)
    run = train(every=5, callbacks=[other, Diary(3, stop_at=12)])
    assert (run.stopped, run.epochs, list(other.seen)) == ("stopped", [0, 5, 10, 12], [0, 10, 12])


def test_a_stop_at_either_end():
    assert train(callbacks=[Diary(5, stop_at=0)]).epochs == [0]
    assert train(callbacks=[Diary(5, stop_at=25)]).stopped == ""


@pytest.mark.parametrize(("every", "epochs"), [(None, [0, 1, 2, 3]), (2, [0, 2, 3])])
def test_a_plain_function_follows_every(every, epochs):
    seen = []
    train(epochs=3, every=every, callbacks=[lambda epoch, network: seen.append(epoch)])
    assert seen == epochs


@pytest.mark.parametrize(
    ("answer", "last"), [(True, 0), (np.True_, 0), (12, 25), ("ok", 25), (np.ones(3), 25)], ids=str
)
def test_only_true_stops_the_run(answer, last):
    assert train(callbacks=[lambda epoch, network: answer]).epochs[-1] == last


def test_a_recorder_is_a_callback():
    recorder = mv.Recorder(DATA, every=10)
    run = train(every=5, callbacks=[recorder])
    assert recorder.run.epochs == [0, 10, 20, 25]
    assert_array_equal(flat(recorder.run.networks[1]), flat(run.networks[2]))


def test_a_trainer_alone_takes_the_same_callbacks():
    seen = []
    trainer = mv.Trainer(DATA, epochs=4, every=2)
    assert trainer.fit([lambda epoch, network: seen.append(epoch)]) == ""
    assert (seen, trainer.epoch) == ([0, 2, 4], 4)


def test_a_run_of_no_epochs_still_shows_its_start():
    diary = Diary(1)
    train(epochs=0, callbacks=[diary])
    assert list(diary.seen) == [0]


@pytest.mark.parametrize(
    "callbacks", [[5], print, [mv.Callback()]], ids=["number", "bare", "empty"]
)
def test_what_cannot_be_called_is_refused(callbacks):
    with pytest.raises(mv.MlpvizError, match="function"):
        train(callbacks=callbacks)


def test_ctrl_c_in_a_callback_keeps_what_was_recorded(caplog):
    def interrupt(epoch, network):
        if epoch == 12:
            raise KeyboardInterrupt

    run = train(every=5, callbacks=[mv.Callback(interrupt, every=1)])
    assert (run.stopped, run.epochs) == ("interrupted", [0, 5, 10])
    assert_array_equal(flat(run.networks[-1]), flat(train(epochs=10).networks[-1]))
    assert "up to epoch 10 are kept" in caplog.text


ENDLESS = """
import signal, sys
import mlpviz as mv

signal.signal(signal.SIGINT, signal.default_int_handler)
announce = mv.Callback(lambda epoch, network: epoch == 500 and print(flush=True), every=500)
run = mv.train(mv.datasets.load("pets"), batch_size=1, epochs=10**9, callbacks=[announce])
run.save(sys.argv[1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_real_ctrl_c_ends_an_endless_training(tmp_path):
    command = [sys.executable, "-c", ENDLESS, tmp_path / "run.npz"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            errors = child.communicate(timeout=120)[1].decode()
        finally:
            child.kill()
    assert child.returncode == 0, errors
    run = mv.load(tmp_path / "run.npz")
    assert (run.stopped, run.epochs[0], len(run)) == ("interrupted", 0, 120)
    assert run.epochs[-1] > 480
