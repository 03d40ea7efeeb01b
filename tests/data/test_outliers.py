"""A few far values flatten neither the picture nor the scaling, and ordinary data has none."""

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.data.outliers import far_values
from tests.drawing import axes_of, words_of

RNG = np.random.default_rng(0)
NORMAL = RNG.normal(25, 4, 400)


@pytest.mark.parametrize(
    ("bulk", "far"),
    [
        (NORMAL, [999]),
        (NORMAL[:12], [-1e40]),
        (NORMAL, [-9999] * 80),
        (NORMAL, [-9999, 500, 1e4, 1e9]),
        (RNG.integers(1, 6, 300), [97, 98, 99, 99]),
        (RNG.integers(0, 2, 300), [-9999] * 5),
        (RNG.lognormal(0, 1, 5000), []),
        (RNG.random(1000) < 0.01, []),
        (np.append(np.zeros(950), RNG.uniform(100, 9000, 50)), []),
        (np.append(NORMAL, NORMAL[:100] + 1000), []),
        (np.full(50, 3.0), []),
        (np.array([0, 1, 2, 900]), []),
    ],
)
def test_only_a_few_values_past_a_wide_gap_are_far(bulk, far):
    values = np.append(bulk, far)
    assert values[far_values(values)].tolist() == far


def test_a_class_that_lies_far_away_stays_in_the_picture():
    values, classes = np.append(NORMAL, NORMAL[:8] + 900), np.arange(408) >= 400
    assert far_values(values).sum() == 8
    assert not far_values(values, classes.astype(int)).any()


def table(columns=2):
    X = np.random.default_rng(1).normal(25, 4, (300, columns))
    return X, (X[:, 0] + X[:, 1] > 50).astype(int)


def test_scaling_is_the_plain_one_on_ordinary_data():
    X, y = table()
    scaling = mv.train(mv.Dataset(X, y), epochs=0).networks[0].input_map
    np.testing.assert_allclose([scaling.center, scaling.scale], [X.mean(axis=0), X.std(axis=0)])


@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize(("columns", "plane"), [(2, None), (4, "pca"), (4, "lda"), (4, "1,2")])
def test_far_rows_are_counted_outside_a_picture_of_the_bulk(columns, plane, activation):
    X, y = table(columns)
    X[:3, 0], y[:3] = -9999, 0
    run = mv.train(mv.Dataset(X, y), activation=activation, frames=2)
    assert run.metrics["accuracy"][-1] >= 0.97
    figure = mv.Scene(run, plane=plane, panels="decision,hidden-space").figure()
    assert "3 points lie outside" in words_of(figure)
    for ax in axes_of(figure).values():
        drawn = np.vstack([line.get_xydata() for line in ax.lines if line.get_label() == "points"])
        assert np.ptp(drawn[:, 0]) > 0.4 * ax.viewLim.width


def test_a_far_target_leaves_the_colour_scale_to_the_rest():
    X, _ = table()
    data = mv.Dataset(X, np.append(X[1:, 0], 1e6), task="regression")
    shown = words_of(mv.Scene(data).figure())
    assert f"{X[1:, 0].max():.3g}" in shown
    assert "1 target beyond the colour scale" in shown


def test_the_read_names_the_cell(tmp_path, caplog):
    X, y = table()
    X[[6, 9], 1] = -9999
    np.savetxt(tmp_path / "a.csv", np.c_[X, y], "%g", ",", header="age,bmi,label", comments="")
    assert len(mv.read_table(tmp_path / "a.csv")) == 300
    assert "a.csv, line 8, column 2 (bmi): '-9999' is far" in caplog.text
    assert "1 more cell" in caplog.text


def test_limits_set_every_panel_on_the_plane():
    run = mv.train(mv.datasets.load("circles"), frames=2)
    figure = mv.Scene(run, limits="0,2,-1,0.5").figure()
    assert {(*ax.get_xlim(), *ax.get_ylim()) for ax in figure.axes} == {(0, 2, -1, 0.5)}
    x, y = run.data.X.T
    assert f"{((x < 0) | (y < -1) | (y > 0.5)).sum()} points lie outside" in words_of(figure)
    square = mv.Scene(run, limits="0,2,-1,1", equal_scale=True).figure().axes[0].bbox
    assert square.width == pytest.approx(square.height, abs=1)


@pytest.mark.parametrize("limits", ["0,1", "1,0,0,1", "0,1,2,2", "0,1,a,2", "0,inf,0,1"])
def test_bad_limits_are_refused(limits):
    with pytest.raises(mv.MlpvizError, match="left, right, bottom and top"):
        mv.Scene(mv.datasets.load("xor"), limits=limits)


def test_a_sampled_run_zooms_in_but_not_out():
    recorder = mv.Recorder(mv.Dataset(*table()))
    recorder(0, lambda X: X[:, 0] - 25)
    assert mv.Scene(recorder.run, limits=(20, 30, 20, 30)).figure().axes[0].get_xlim() == (20, 30)
    with pytest.raises(mv.MlpvizError, match="Keep limits inside"):
        mv.Scene(recorder.run, limits=(0, 99, 20, 30))
