import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

import mlpviz as mv
from mlpviz.network.activations import sigmoid
from mlpviz.run.snapshot import SampledSnapshot
from tests.recording import models
from tests.recording.models import assert_close

DATA = models.moons()


def line(angle):
    return mv.Network([[[np.cos(angle)], [np.sin(angle)]]], [[0]], ["sigmoid"])


def test_fractional_epochs():
    rec = mv.Recorder(DATA, every=0.1)
    for step in range(8):
        rec(step * 0.05, line(step))
    assert rec.run.epochs == pytest.approx([0, 0.1, 0.2, 0.3, 0.35])


def test_epochs_may_be_tensors_and_need_not_start_at_zero():
    rec = mv.Recorder(DATA, every=10)
    for epoch in torch.arange(3, 24):
        rec(epoch, line(0))
    assert rec.run.epochs == [3, 10, 20, 23]


@pytest.mark.parametrize("calls", [19, 20, 21, 60, 20_000])
def test_frames_are_met_exactly_in_bounded_memory(calls):
    rec, networks, most = mv.Recorder(DATA, frames=20), [line(n / 50) for n in range(100)], 0
    for step in range(calls):
        rec(step, networks[100 * step // calls])
        most = max(most, len(rec._buffer.taken))
    assert len(rec.run) == min(calls, 20)
    assert (rec.run.epochs[0], rec.run.epochs[-1]) == (0, calls - 1)
    assert most <= 80


def test_reading_the_run_midway_changes_nothing():
    curious, patient = mv.Recorder(DATA, frames=5), mv.Recorder(DATA, frames=5)
    for step in range(60):
        curious(step, line(step / 20))
        patient(step, line(step / 20))
        assert curious.run.epochs[-1] == step
    assert curious.run.epochs == patient.run.epochs


def test_it_serves_as_a_callback_of_train():
    rec = mv.Recorder(DATA, every=4)
    run = mv.train(DATA, hidden=[3], epochs=10, every=4, callbacks=[rec], quiet=True)
    assert rec.run.epochs == run.epochs == [0, 4, 8, 10]
    assert_close(rec.run.networks[-1].outputs(DATA.X), run.networks[-1].outputs(DATA.X), 0)


def test_a_network_behind_a_scaler():
    rec = mv.Recorder(DATA, scale=lambda X: X / 2 + 1)
    rec(0, line(1))
    assert_close(rec.run.networks[0].outputs(DATA.X), line(1).outputs(DATA.X / 2 + 1))


def test_a_repeated_epoch_keeps_the_start_and_updates_the_end():
    rec = mv.Recorder(DATA, every=1)
    networks = [line(angle) for angle in range(4)]
    for epoch, network in zip([0, 0, 1, 1], networks, strict=True):
        rec(epoch, network)
    assert [id(kept.weights) for kept in rec.run.networks] == [
        id(networks[n].weights) for n in (0, 3)
    ]


def test_epochs_that_go_backwards_are_refused():
    rec = mv.Recorder(DATA)
    rec(0, line(0))
    rec(500, line(1))
    with pytest.raises(mv.MlpvizError, match=r"backwards, from 500 to 0.*new Recorder"):
        rec(0, line(0))
    assert rec.run.epochs == [0, 500]


@pytest.mark.parametrize("middle", [nn.ReLU(), nn.ELU()])
def test_weights_that_turn_nan_leave_a_valid_run(middle):
    model, rec = models.sequential(4, middle, 1), mv.Recorder(DATA, every=2)
    for epoch in range(3):
        rec(epoch, model)
    model[0].weight.detach()[0, 0] = torch.nan
    rec(3, model)
    with pytest.warns(UserWarning, match="At epoch 3 .* NaN"):
        assert rec.run.epochs == [0, 2]
    with pytest.raises(mv.MlpvizError, match=r"At epoch 4 .* Lower the learning rate") as error:
        rec(4, model)
    assert error.value.run.epochs == rec.run.epochs == [0, 2]
    assert rec.run.stopped == "diverged"


def test_a_function_that_changed_is_never_shown_under_an_earlier_epoch():
    weights, rec = np.ones(2), mv.Recorder(DATA, every=2)
    for epoch in range(4):
        rec(epoch, lambda X: sigmoid(X @ weights))
    weights *= -1
    with pytest.warns(UserWarning, match="changed since its call at epoch 3"):
        assert rec.run.epochs == [0, 2]


def test_a_function_whose_logits_start_between_0_and_1_is_read_again():
    rec, gains = mv.Recorder(DATA, every=1), [0.1, 0.4, 3]
    for epoch, gain in enumerate(gains):
        rec(epoch, lambda X, gain=gain: 0.5 + gain * np.tanh(X[:, 0]))
    for epoch, gain in enumerate(gains):
        wanted = sigmoid(0.5 + gain * np.tanh(DATA.X[:, 0]))
        assert_close(rec.run.networks[epoch].predict_proba(DATA.X)[:, 1], wanted)
        assert rec.run.metrics.at(epoch)["accuracy"] == np.mean((wanted >= 0.5) == DATA.y)


def test_a_function_may_take_tensors():
    model, rec = models.sequential(4, nn.Tanh(), 2), mv.Recorder(DATA)
    rec(0, lambda x: model(x).softmax(1))
    assert_close(rec.run.networks[0].outputs(DATA.X), models.predictions(model, DATA.X))


def test_sampled_metrics_count_every_row_and_the_plane_can_be_chosen():
    X = np.random.default_rng(0).normal(size=(5000, 3))
    data = mv.Dataset(X, X[:, 2] + X[:, 1] > 0)
    rec = mv.Recorder(data, plane="x3,x1")
    rec(0, lambda X: X[:, 2] > 0)
    assert isinstance(sampled := rec.run.networks[0], SampledSnapshot)
    assert sampled.sites.plane.labels == ("x3", "x1")
    assert sampled.grid_outputs[0, [0, -1], 1].tolist() == [0, 1]
    assert rec.run.metrics.at(0)["accuracy"] == np.mean((X[:, 2] > 0) == data.y)


def test_a_live_view_is_made_once_and_ticked_after_each_call(monkeypatch):
    seen = []

    class View:
        def __init__(self, source):
            seen.append("made")
            self.tick = lambda: seen.append(source().epochs[-1])

    monkeypatch.setattr("mlpviz.recording.recorder.LiveView", View)
    rec = mv.Recorder(DATA, every=10, live=True)
    for epoch in range(3):
        rec(epoch, line(0))
    assert seen == ["made", 0, 1, 2]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: mv.Recorder(DATA.X, DATA.y), r"Recorder\(Dataset\(X, y\)\)"),
        (lambda: mv.Recorder(DATA, every=0), "every must be a number above 0"),
        (lambda: mv.Recorder(DATA, every=1, frames=5), "not both"),
        (lambda: mv.Recorder(DATA, output="logit"), "Did you mean 'logits'"),
        (lambda: mv.Recorder(DATA, scale=True), "scale must be a fitted scaler"),
        (lambda: mv.Recorder(DATA, plane="x1,x9"), "Unknown feature 'x9'"),
        (lambda: mv.Recorder(DATA).run, "Nothing is recorded yet"),
        (lambda: mv.Recorder(DATA)(0, "model.pt"), "Cannot record str"),
        (lambda: mv.Recorder(DATA)(line(0), 0), r"rec\(epoch, model\)"),
        (lambda: mv.Recorder(DATA)(np.nan, line(0)), "finite number"),
        (lambda: mv.Recorder(DATA)(0, lambda X: np.ones((2, 3, 4))), "one result for each row"),
        (lambda: mv.Recorder(models.blobs())(0, line(0)), "2 classes, but the data has 3"),
    ],
)
def test_bad_input_gets_a_remedy(act, message):
    with pytest.raises(mv.MlpvizError, match=message):
        act()


def test_no_framework_is_imported_for_a_model_that_is_not_its_own():
    code = (
        "import sys, mlpviz as mv\n"
        "rec = mv.Recorder(mv.Dataset([[0, 0], [1, 1]], [0, 1]))\n"
        "rec(0, lambda X: X[:, 0] - 0.5); assert rec.run.metrics.at(0)['accuracy'] == 1\n"
        "assert not {'torch', 'keras', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("draws", [0, 1, 2])
def test_a_model_that_draws_from_numpy_moves_no_random_state(draws):
    """After an odd number of normal draws, NumPy holds a spare one outside its generator."""
    legacy = np.random.mtrand

    def drawn(rec):
        legacy.seed(0)
        found = []
        for epoch in range(4):
            found += legacy.normal(size=draws).tolist()
            rec(epoch, lambda X: X[:, 0] + 0 * legacy.normal())
        return found, legacy.normal()

    assert drawn(mv.Recorder(DATA, every=2)) == drawn(lambda epoch, model: None)
