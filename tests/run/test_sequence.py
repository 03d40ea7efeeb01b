"""Scenes of sequences that are not training runs."""

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.run.clock import Clock
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.scene.shown import layout_of
from tests.drawing import axes_of, line_of, words_of

DATA = mv.datasets.load("circles")
WIDTHS = [1, 4, 16]


@pytest.fixture(scope="module")
def widths():
    networks = [mv.train(DATA, hidden=n, epochs=40, frames=1).networks[-1] for n in WIDTHS]
    sequence = SnapshotSequence(Clock("width", WIDTHS, "log"), networks, DATA)
    sequence.metrics = sequence.measured()
    return sequence


def test_networks_of_different_sizes_are_drawn_along_their_own_clock(widths):
    scene = mv.Scene(widths, size=(400, 400))
    assert len(list(scene.frames())) == 3
    for width, network in zip(WIDTHS, widths.require_weights(""), strict=True):
        figure = scene.figure(width)
        right = np.mean(network.predict(DATA.X) == DATA.y)
        assert f"width {width} " in words_of(figure)
        assert mv.base.words.percent(right) in words_of(figure)
        assert "epoch" not in words_of(figure) + scene.alt
        boundary = line_of(axes_of(figure)["decision"], "boundary")
        chances = network.predict_proba(boundary[~np.isnan(boundary).any(axis=1)])
        assert np.abs(chances - 0.5).max() < 0.05


@pytest.mark.parametrize(
    ("panel", "reason"), [("neurons", "different layers"), ("loss", "follows a training")]
)
def test_a_panel_that_needs_more_says_so(widths, panel, reason):
    with pytest.raises(mv.MlpvizError, match=reason):
        mv.Scene(widths, panels=[panel])


def test_metrics_are_optional(widths):
    unscored = SnapshotSequence(widths.clock, widths.snapshots, DATA)
    scene = mv.Scene(unscored, size=(400, 400))
    assert len(scene) == 3
    assert "accuracy" not in words_of(scene.figure())


def test_a_log_clock_compares_by_ratio():
    assert [Clock("width", WIDTHS, scale).nearest(9) for scale in ("linear", "log")] == [1, 2]


def test_each_kind_of_film_names_its_own_clock():
    run = mv.train(DATA, hidden=2, epochs=5)
    scenes = [mv.Scene(run), mv.step(run), mv.Scene(run, morph=True), mv.Scene(run, build_up=True)]
    names = [layout_of(scene).figure.clock.name for scene in scenes]
    assert names == ["epoch", "act", "layer", "neuron"]
