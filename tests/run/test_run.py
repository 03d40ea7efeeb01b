import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sklearn

import mlpviz as mv
from mlpviz.run.metrics import measure
from tests.network.published import published
from tests.run.runs import sampled, single_neuron

XOR = mv.datasets.load("xor")
NEURON = single_neuron(0)


def run_at(epochs):
    return mv.Run(XOR, epochs, [single_neuron(-0.01 * epoch) for epoch in epochs])


@pytest.mark.parametrize("name", ["moons", "blobs"])
def test_class_metrics_are_scikit_learns(name):
    run = mv.train(mv.datasets.load(name, holdout=0.3), epochs=2)
    final, found = run.networks[-1], run.metrics.at(2)
    for prefix, part in (("", run.data), ("test_", run.data.test)):
        shares = final.predict_proba(part.X)
        assert found[f"{prefix}loss"] == pytest.approx(sklearn.log_loss(part.y, shares))
        assert found[f"{prefix}accuracy"] == sklearn.accuracy_score(part.y, shares.argmax(axis=1))
    brier = sklearn.brier_score_loss(run.data.y, final.predict_proba(run.data.X))
    outputs = [final.outputs(part.X) for part in run.data.parts]
    assert measure(outputs, run.data, "squared")["loss"] == pytest.approx(brier)
    assert measure(outputs, run.data, "half-squared")["loss"] == pytest.approx(brier / 2)


@pytest.mark.parametrize(("loss", "factor"), [("squared", 1), ("half-squared", 0.5)])
def test_regression_metrics_are_scikit_learns(loss, factor):
    run = mv.train(mv.datasets.load("wave", holdout=0.3), epochs=20, loss=loss)
    y, answers = run.data.test.y, run.networks[-1].predict(run.data.test.X)
    found = run.metrics.at(20)
    assert found["test_loss"] == pytest.approx(factor * sklearn.mean_squared_error(y, answers))
    assert found["test_r2"] == pytest.approx(sklearn.r2_score(y, answers))


def test_a_certain_mistake_has_a_finite_loss():
    run = mv.Run(XOR, [0], [published("or-gate")])
    assert run.metrics.at(0) == {"loss": pytest.approx(-np.log(1e-15) / 4), "accuracy": 0.75}
    assert repr(run) == "<Run: 1 snapshot to epoch 0, train accuracy 75.0% (3 of 4)>"


def test_thinning_keeps_real_snapshots_both_ends_and_all_the_metrics():
    run = run_at(range(26))
    assert run.thinned(every=10).epochs == [0, 10, 20, 25]
    assert run.thinned(every=10).networks[1] is run.networks[10]
    assert run.thinned(frames=6).epochs == pytest.approx([0, 5, 10, 15, 20, 25], abs=1)
    assert len(run.thinned(frames=2).metrics.epochs) == len(run.thinned(frames=99)) == 26
    assert run_at([0, 3, 12, 14, 21, 22]).thinned(every=10).epochs == [0, 12, 21, 22]


@pytest.mark.parametrize("pace", [{"every": 0}, {"frames": 0}, {"every": 1, "frames": 2}], ids=str)
def test_bad_thinning_is_refused(pace):
    with pytest.raises(mv.MlpvizError, match=r"must be|not both"):
        run_at([0, 1, 2]).thinned(**pace)


def test_nearest():
    assert [run_at([0, 0.5, 10]).clock.nearest(epoch) for epoch in (-1, 0.4, 5, 6, 99)] == [
        0,
        1,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("epochs", "networks", "message"),
    [
        ([], [], "at least one snapshot"),
        ([0, 0], [NEURON] * 2, "numbers that rise"),
        ([0, np.nan], [NEURON] * 2, "numbers that rise"),
        ([0], [mv.Network([np.ones((2, 3))], [[0] * 3], ["softmax"])], "predicts 3 classes"),
    ],
)
def test_inconsistent_runs_are_refused(epochs, networks, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.Run(XOR, epochs, networks)


def test_sampled_values_answer_for_the_recorded_rows_and_never_guess():
    run = run_at([0, 50])
    final = sampled(run).networks[-1]
    assert_allclose(final.predict_proba(XOR.X), run.networks[-1].predict_proba(XOR.X), atol=1e-7)
    with pytest.raises(mv.MlpvizError, match="knows only the 4 rows"):
        final.predict([[0.5, 0.5]])


def test_a_run_in_steps_keeps_its_mismatch():
    xor, networks = mv.datasets.load("xor"), [single_neuron(0)] * 2
    run = mv.Run(xor, [0, 1], networks, settings={"batch_size": 2}, mismatch="Misread.")
    assert run.in_steps().mismatch == "Misread."
