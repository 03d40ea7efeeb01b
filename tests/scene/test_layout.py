import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import (
    AWKWARD,
    assert_text_is_legible,
    awkward,
    axes_of,
    blobs,
    pixels_of,
    words_of,
)

FIVE = "decision,neurons,hidden-space,diagram,loss"


@pytest.mark.parametrize("size", [(600, 600), (820, 700), (853, 481), (1920, 1080)])
def test_frames_have_exactly_the_size_asked_for(size):
    scene = mv.Scene(awkward("one frame"), size=size)
    assert next(scene.frames()).shape == pixels_of(scene.figure()).shape == (size[1], size[0], 3)


@pytest.mark.parametrize("size", ["square", "slide", (400, 400)])
@pytest.mark.parametrize("name", AWKWARD)
def test_no_text_is_clipped_overlapping_or_tiny(name, size):
    assert_text_is_legible(mv.Scene(awkward(name), size=size).figure())


@pytest.mark.parametrize("hidden", [[1], [2], [7], [32], [16, 16], [2] * 6])
def test_1_to_32_neurons_stay_legible(hidden):
    figure = mv.Scene(mv.train(mv.Dataset(*blobs(3)), hidden=hidden, epochs=3, frames=2)).figure()
    assert len(figure.axes) == sum(hidden) + 1
    assert min(ax.bbox.width for ax in figure.axes) >= 90
    assert_text_is_legible(figure)


@pytest.mark.parametrize("letters", range(112, 117))
def test_a_title_of_any_length_keeps_the_same_gap_from_the_score(letters):
    figure = mv.Scene(awkward("one frame"), title="i" * letters, size=(600, 600)).figure()
    figure.draw_without_rendering()
    title = next(text for text in figure.texts if text.get_text().startswith("iii"))
    score = next(text for text in figure.texts if text.get_text().endswith("%"))
    gap = score.get_window_extent().x0 - title.get_window_extent().x1
    assert gap > 1.2 * title.get_fontsize()


def test_five_panels_on_a_slide_use_large_text():
    run = mv.train(mv.datasets.load("pets"), epochs=10, frames=2)
    figure = mv.Scene(run, panels=FIVE, size="slide").figure()
    assert_text_is_legible(figure)
    assert min(text.get_fontsize() for ax in figure.axes for text in ax.texts) >= 22
    boxes = [ax.bbox for ax in figure.axes]
    assert not any(box.overlaps(other) for i, box in enumerate(boxes) for other in boxes[:i])


def test_50_classes_with_long_names_and_a_long_title():
    X, y = blobs(50, 500)
    names = np.array([f"a rather long name for class {k}" for k in range(50)])
    run = mv.train(mv.Dataset(X, names[y]), epochs=1, frames=1)
    assert_text_is_legible(mv.Scene(run, title="A title that goes on " * 12).figure())


def test_on_a_phone_ticks_and_the_caption_go_before_text_shrinks():
    figure = mv.Scene(awkward("dead neuron"), size=(240, 320), panels="decision,neurons").figure()
    assert not axes_of(figure)["decision"].get_xticklabels()
    assert "dashed line" not in words_of(figure)
    assert_text_is_legible(figure)


@pytest.mark.parametrize("panels", [[["decision", "diagram"], ["loss"]], "decision,diagram/loss"])
def test_nested_lists_make_rows(panels):
    axes = axes_of(mv.Scene(awkward("dead neuron"), panels=panels).figure())
    decision, diagram, loss = (axes[name].bbox for name in ("decision", "diagram", "loss"))
    assert decision.x1 < diagram.x0
    assert loss.y1 < min(decision.y0, diagram.y0)


@pytest.mark.parametrize("count", [2, 3, 9])
def test_comparisons_stay_legible_and_share_their_limits(count):
    data = mv.Dataset(*blobs(2))
    runs = {
        f"{n} units": mv.train(data, hidden=[n], epochs=n, every=1) for n in range(1, count + 1)
    }
    figure = mv.compare(runs).figure()
    regions = [ax for ax in figure.axes if ax.get_label() == "decision"]
    assert len(regions) == count
    assert len({(ax.viewLim.bounds, tuple(ax.bbox.size.round())) for ax in regions}) == 1
    assert "ended at epoch 1" in words_of(figure)
    assert_text_is_legible(figure)


def test_runs_on_different_data_have_their_own_axes_and_keys():
    figure = mv.compare({"a": awkward("deep relu"), "b": awkward("curve")}).figure()
    assert len({ax.viewLim.bounds for ax in figure.axes if ax.get_label() == "decision"}) == 2
    assert "class 2" in words_of(figure)
    assert_text_is_legible(figure)


def test_a_phone_figure_is_centred():
    box = axes_of(mv.Scene(awkward("deep relu"), size="phone").figure())["decision"].bbox
    assert box.x0 == pytest.approx(720 - box.x1, abs=12)


def test_numbers_on_lines_keep_clear_of_the_points():
    run = mv.train(mv.datasets.load("moons"), frames=1)
    ax = axes_of(mv.compare({"a": run, "b": run}).figure())["decision"]
    discs = next(line for line in ax.lines if line.get_zorder() == 4)
    places, points = (ax.transData.transform(p) for p in (discs.get_xydata(), run.data.X))
    assert len(places) == 6
    assert (np.linalg.norm(places[:, None] - points, axis=2) < discs.get_markersize() / 2).sum() < 2


def test_bare_labels_take_their_columns_name():
    data = mv.Dataset(*blobs(2), label_name="survived")
    assert "survived: 1" in words_of(mv.Scene(mv.train(data, epochs=1, hidden=[2])).figure())


def test_the_legend_and_the_confusion_matrix_count_as_people_do():
    X, y = blobs(3)
    data = mv.Dataset(X, np.array(["kind 10", "kind 2", "kind 1"])[y])
    run = mv.train(data.with_rows(np.arange(119)), hidden=[3], frames=1)
    figure = mv.Scene(run, panels="hidden-space,confusion", size="slide").figure()
    ax, expected = axes_of(figure)["confusion"], ["kind 1", "kind 2", "kind 10"]
    assert " ".join(expected) in " ".join(text.get_text() for text in figure.texts)
    assert [label.get_text() for label in ax.get_yticklabels()] == expected
    assert sum(int(text.get_text() or 0) for text in ax.texts[:3]) == 39


def test_on_a_phone_narrow_layers_of_curves_share_rows_so_that_none_is_left_out():
    x = np.linspace(-1, 1, 50)
    run = mv.train(mv.Dataset(x[:, None], x**2, task="regression"), hidden=[2] * 4, epochs=2)
    scene = mv.Scene(run, size="phone", say="0@neuron 4.1:A long caption takes room, " * 2)
    assert sum(label.startswith("neuron-") for label in axes_of(scene.figure())) == 8
    assert_text_is_legible(scene.figure())
