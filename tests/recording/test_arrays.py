"""Logged arrays, from the recorder's call to the run and its file."""

import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import torch

import mlpviz as mv
from mlpviz.base import limits

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("make", [np.zeros, torch.zeros], ids=["numpy", "torch"])
def test_an_array_that_changes_in_place_is_kept_as_it_was_in_each_call(make):
    rec, W = mv.Recorder(unit="step", frames=10), make((3, 2))
    for step in range(1000):
        rec(step, W=W, loss=1 / (step + 1))
        W += 1
    run = rec.run
    assert (len(run), run.epochs[0], run.epochs[-1], run.unit) == (10, 0, 999, "step")
    assert (run.arrays["W"] == np.array(run.epochs)[:, None, None]).all()
    assert run.metrics["loss"] == pytest.approx(1 / (np.array(run.epochs) + 1))
    assert run.verdict is None and not run.arrays["W"].flags.writeable


def test_arrays_of_every_framework_and_lists_of_them_are_taken():
    import jax.numpy as jnp
    import keras

    values = [[1, 2], [3, 4]]
    tensor = torch.tensor(values, dtype=torch.float32, requires_grad=True)
    given = {
        "plain": values,
        "tensor": tensor,
        "short": tensor.bfloat16(),
        "tensors": list(tensor),
        "jax": jnp.array(values),
        "keras": keras.Variable(np.float32(values)),
    }
    rec = mv.Recorder()
    rec(0, **given)
    assert {name: own.tolist() for name, own in rec.run.arrays.items()} == {
        name: [values] for name in given
    }


def test_a_function_runs_only_for_a_snapshot_and_without_gradients():
    rec, calls = mv.Recorder(every=100), []

    def noted():
        calls.append((step, torch.is_grad_enabled()))
        return [step, step]

    for step in range(251):
        rec(step, x=noted)
    assert rec.run.arrays["x"][:, 0].tolist() == rec.run.epochs == [0, 100, 200, 250]
    assert calls == [(step, False) for step in (0, 100, 200, 250)]


def test_a_function_leaves_the_random_states_as_they_were():
    def draws():
        return [random.random(), np.random.rand(), torch.rand(()).item()]  # noqa: NPY002

    def history(rec):
        random.seed(0), np.random.seed(0), torch.manual_seed(0)  # noqa: NPY002
        return [(rec(step, x=draws), draws())[1] for step in range(5)]

    assert history(mv.Recorder()) == history(lambda step, x: None)


def test_frames_go_where_an_array_changes():
    def frames_inside(start):
        rec = mv.Recorder(unit="step", frames=40)
        for step in range(2000):
            rec(step, x=np.full((3000, 2), np.clip(step, start, 1000)) * (0, 1))
        return sum(300 <= step <= 1000 for step in rec.run.epochs)

    assert frames_inside(300) >= 20 and frames_inside(300) > 1.4 * frames_inside(1000)


def test_memory_does_not_grow_with_the_calls():
    def peak(calls):
        rec, x = mv.Recorder(frames=10), np.zeros(20_000)
        tracemalloc.start()
        for step in range(calls):
            rec(step, x=x + step)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(5000) < 45 * 160_000 + 2_000_000  # Forty candidates, and a few copies.


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.zeros((2, 2)), "shape of x= changed from 3 × 2 to 2 × 2 at step 10"),
        (1.0, "changed from 3 × 2 to one number"),
        (np.full((3, 2), np.nan), "x= holds NaN or huge values at step 10"),
        (np.full((3, 2), 1e200), "x= holds NaN or huge values at step 10"),
        (lambda: None, "it returned nothing"),
        ("text", "must be a number, an array of real numbers"),
    ],
)
def test_a_bad_value_is_named_and_loses_nothing(bad, message):
    rec = mv.Recorder(every=5, unit="step")
    for step in range(10):
        rec(step, x=np.full((3, 2), step))
    with pytest.raises(mv.MlpvizError, match=message):
        rec(10, x=bad)
    assert rec.run.arrays["x"][:, 0, 0].tolist() == rec.run.epochs == [0, 5, 9]
    rec(11, x=np.full((3, 2), 11))
    assert rec.run.epochs == [0, 5, 11]


def test_a_bad_last_call_ends_the_run_before_it():
    rec = mv.Recorder(every=5)
    rec(0, x=np.zeros(4))
    rec(1, x=np.zeros(3))
    with pytest.warns(UserWarning, match="shape of x= changed"):
        assert rec.run.epochs == [0]


def test_a_function_is_not_called_late_for_an_earlier_step():
    rec, x = mv.Recorder(every=5), np.zeros(2)
    for step in range(5):
        rec(step, x=lambda: x)
    x += 7
    with pytest.raises(mv.Diverged):
        rec(5, x=lambda: x * np.nan)
    assert (rec.run.epochs, rec.run.stopped) == ([0], "diverged")


def late():
    rec = mv.Recorder()
    rec(0, loss=1)
    rec(1, x=np.zeros(2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (late, "Give every array from the first call on"),
        (lambda: mv.Recorder()(0, x=np.zeros(limits.ARRAY_VALUES.most + 1, bool)), "3,200,000"),
        (lambda: mv.Recorder()(0, x=np.zeros((2,) * 5)), "5 axes"),
        (lambda: mv.Recorder()(0, x=[np.zeros(2), np.zeros(3)]), "differ in shape"),
        (lambda: mv.Recorder()(0, torch.nn.Linear(2, 2)), r"Recorder\(Dataset\(X, y\)\)"),
        (lambda: mv.Recorder(mv.datasets.load("xor"))(0, loss=1), "needs the model"),
        (lambda: mv.Recorder().keras_callback(), "has no data"),
        (lambda: mv.Run.from_arrays([0, 1], x=np.zeros((3, 2))), r"its shape is \(3, 2\)"),
        (lambda: mv.Run.from_arrays([0, 2, 1], x=np.zeros((3, 2))), "only rise or only fall"),
        (lambda: mv.Run.from_arrays([0, 1], x=[[0, 0], [0, np.inf]]), r"x\[1\] holds NaN"),
        (lambda: mv.Run.from_arrays([0, 1]), "nothing to show"),
    ],
)
def test_a_wrong_call_gets_its_remedy(call, message):
    with pytest.raises(mv.MlpvizError, match=message):
        call()


def test_arrays_are_logged_beside_a_model_and_follow_its_snapshots(tmp_path):
    data, model = mv.datasets.load("moons"), torch.nn.Linear(2, 2)
    rec = mv.Recorder(data, frames=8)
    for epoch in range(300):
        rec(epoch, model, W=model.weight)
        model.weight.data += torch.tensor([[-0.01, 0.01], [0.01, -0.01]])
    rec.run.save(tmp_path / "run.npz")
    for run in (rec.run, mv.load(tmp_path / "run.npz"), rec.run.thinned(frames=3)):
        scores = [network.predict_proba([[1, 0]])[0, 1] for network in run.networks]
        logits = torch.tensor(run.arrays["W"][:, :, 0]) + model.bias.detach()
        assert scores == pytest.approx(logits.softmax(1)[:, 1].tolist(), abs=1e-5)


def sampler():
    times = np.float32([1, 0.7, 0.1])
    x = np.arange(24, dtype=np.float32).reshape(3, 4, 2)
    mask = x[:, :, 0] > 5
    return mv.Run.from_arrays(
        times, unit="t", x=x, mask=mask, **{"a/b": np.uint8(x)}, gap=[3, 2, 1]
    )


def test_a_run_of_arrays_opens_whole_from_a_new_file_and_from_version_4(tmp_path):
    run = sampler()
    run.save(tmp_path / "run.npz")
    for opened in map(mv.load, (tmp_path / "run.npz", FIXTURES / "arrays-v4.npz")):
        assert (opened.epochs, opened.unit) == ([1, 0.7, 0.1], "t")
        assert opened.metrics.at(0.7) == {"gap": 2}
        assert list(opened.arrays) == ["x", "mask", "a/b"]
        for name, values in run.arrays.items():
            np.testing.assert_array_equal(opened.arrays[name], values, strict=True)


@pytest.mark.parametrize("damaged", [np.zeros((3, 5, 2)), np.full((3, 4, 2), np.nan)])
def test_a_damaged_array_is_refused(tmp_path, damaged):
    with np.load(FIXTURES / "arrays-v4.npz") as arrays:
        np.savez(tmp_path / "run.npz", **{**arrays, "array_1": damaged})
    with pytest.raises(mv.MlpvizError, match="not a whole mlpviz run file: the array 'array_1'"):
        mv.load(tmp_path / "run.npz")


def test_a_logged_accuracy_keeps_its_name_and_finds_its_twin():
    alone = mv.Run.from_arrays([0, 1], accuracy=[0, 1], test_accuracy=[0, 0.5]).metrics
    assert alone.held_out_twin("accuracy") == "test_accuracy"
    measured = mv.train(mv.datasets.load("xor"), epochs=1, every=1).metrics
    both = measured.with_logged(alone.logged)
    assert both.held_out_twin("logged_accuracy") == "logged_test_accuracy"
    assert both.held_out_twin("accuracy") is None


def test_a_divergence_is_dated_in_the_recorders_own_unit():
    rec = mv.Recorder(mv.datasets.load("moons"), every=1, unit="step")
    rec(0, lambda rows: rows[:, 0])
    with pytest.raises(mv.MlpvizError, match="At step 1 the model's"):
        rec(1, lambda rows: rows[:, 0] * np.nan)
