"""Scenes of sequences that are not training runs."""

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.run.clock import Clock
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.scene.shown import layout_of
from tests.drawing import assert_same_picture, axes_of, dashed_line, line_of, pixels_of, words_of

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
    ("panel", "reason"), [("neuron-1-4", "no neuron-1-4"), ("loss", "epochs of a training")]
)
def test_a_panel_that_needs_more_says_so(widths, panel, reason):
    with pytest.raises(mv.MlpvizError, match=reason):
        mv.Scene(widths, panels=[panel])


def test_each_frame_has_the_tiles_and_the_lines_of_its_own_neurons(widths):
    scene = mv.Scene(widths)
    for width, network in zip(WIDTHS, widths.require_weights(""), strict=True):
        axes = axes_of(scene.figure(width))
        assert sum(label.startswith("neuron-") for label in axes) == width
        last = network.forward(dashed_line(axes[f"neuron-1-{width}"])).sums[0][:, -1]
        assert last == pytest.approx(0, abs=1e-4)
        dashed = [line for line in axes["decision"].lines if line.is_dashed()]
        assert bool(dashed) == (width <= 6)
        if dashed:
            nearest = np.abs(network.forward(dashed_line(axes["decision"])).sums[0]).min(axis=1)
            assert nearest == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("panels", [None, "hidden-space,diagram", "sum,activations"])
def test_frames_in_any_order_match_a_redraw_while_the_layers_change(panels):
    shapes = [[2], [2], [3, 2], [2]]
    networks = [
        mv.train(DATA, hidden=hidden, epochs=5 + n, frames=1).networks[-1]
        for n, hidden in enumerate(shapes)
    ]
    sequence = SnapshotSequence(Clock("round", range(4)), networks, DATA)
    scene, order = mv.Scene(sequence, panels=panels, size=(640, 640)), [1, 0, 2, 3, 1]
    for position, frame in zip(order, scene.film.draw(order), strict=True):
        assert_same_picture(frame, pixels_of(scene.figure(position)))


def test_only_the_artists_of_the_current_layers_stay_on_the_figure(widths):
    figure, show = layout_of(mv.Scene(widths)).figure.build()
    counts = []
    for position in (0, 2, 1, 0):
        show(position)
        counts.append(len(figure.get_children()))
    assert counts[0] == counts[-1] < counts[1]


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


@pytest.mark.parametrize(
    ("unit", "title"), [("width", "Networks with width 2 to 4"), ("epoch", "A network learns to")]
)
def test_the_title_suits_a_recorded_model_that_changes_size(unit, title):
    data = mv.datasets.load("moons")
    recorder = mv.Recorder(data, unit=unit)
    for width in (2, 4):
        recorder(width, mv.train(data, hidden=[width], epochs=20, frames=2).networks[-1])
    assert mv.Scene(recorder.run).alt.startswith(title)
