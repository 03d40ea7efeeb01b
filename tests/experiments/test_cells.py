"""What the cells of a comparison, a sheet and a filmstrip say, and how they fill the figure."""

from functools import cache

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.style.theme import THEMES
from tests.drawing import assert_text_is_legible, blobs, shown_texts, words_of

WARNING = THEMES["light"].warning


@cache
def pets(width, **settings):
    return mv.train(mv.datasets.load("pets"), hidden=[width], epochs=20, frames=3, **settings)


def widths(*counts):
    return {f"run {index}": pets(count) for index, count in enumerate(counts)}


@cache
def sheet():
    """Two groups of five seeds, each with points of its own."""
    sets = [mv.datasets.load("moons", samples=40, seed=seed) for seed in range(5)]
    return {
        f"width {width}": {
            f"seed {seed}": mv.train(data, hidden=[width], epochs=3, frames=2)
            for seed, data in enumerate(sets)
        }
        for width in (2, 3)
    }


def axes_named(figure, start):
    return [ax for ax in figure.axes if ax.get_label().startswith(start)]


def in_warning(figure):
    return [text.get_text() for text in shown_texts(figure) if text.get_color() == WARNING]


def test_each_cell_leads_with_its_score_on_the_test_rows():
    runs = widths(1, 4)
    shown = words_of(mv.compare(runs, panels="decision").figure())
    for run in runs.values():
        test = run.data.test
        right = np.mean(run.networks[-1].predict(test.X) == test.y)
        assert f"{right:.0%} of test points right" in shown
    assert shown.count("%") == 2


def test_a_cross_validated_score_comes_only_with_the_trained_network():
    data = mv.datasets.load("moons", samples=100)
    run = mv.train(data, hidden=[4], epochs=20, every=10, cross_validate=True)
    shown = words_of(mv.Scene(run, panels="decision").figure([10, 20]))
    early, late = shown.split("Epoch 20")
    assert "of training points right" in early and "cross-validated" not in early
    assert f"{run.estimate.score:.0%}" in late and "cross-validated" in late


def test_a_fault_is_named_in_the_warning_colour_once_it_has_happened():
    runs = {"calm": pets(3), "still": pets(3, lr=1e-9, init_std=0)}
    scene = mv.compare(runs, panels="decision")
    assert [word.split()[0] for word in in_warning(scene.figure())] in (["stuck"], ["never"])
    assert in_warning(scene.figure(0)) == []


def test_hidden_parts_leave_only_the_names():
    hide = ["points", "score", "clock", "axes", "lines"]
    figure = mv.compare(widths(2, 2), panels="decision", hide=hide, title="").figure()
    assert {text.get_text() for text in shown_texts(figure)} == {"run 0", "run 1", "cat", "dog"}


def test_classes_are_named_in_roomy_cells_and_else_in_one_legend():
    def names(size):
        figure = mv.compare(widths(3, 3, 3), size=size).figure()
        return [text.axes for text in shown_texts(figure) if text.get_text() == "dog"]

    roomy = names("slide")
    assert len(roomy) == 3 and None not in roomy
    assert names((400, 300)) == [None]


def test_tiles_are_left_out_where_they_would_be_too_small_unless_asked_for():
    def tiles(runs, **settings):
        return len(axes_named(mv.compare(runs, **settings).figure(), "neuron-"))

    assert tiles(widths(3, 3)) == 6
    assert tiles(widths(20, 20, 20)) == 0
    assert tiles(widths(20, 20, 20), panels=["decision", "neurons"]) > 6


@pytest.mark.parametrize("size", ["slide", "square", "phone"])
def test_three_runs_fill_the_frame(size):
    figure = mv.compare(widths(1, 3, 8), size=size).figure()
    planes = sum(np.prod(ax.bbox.size) for ax in axes_named(figure, "decision"))
    assert planes > 0.33 * np.prod(figure.bbox.size)


def test_seeds_share_one_range_that_holds_all_points_and_has_ticks_along_the_edges():
    figure = mv.Scene(sheet()).figure()
    planes, edges = axes_named(figure, "decision"), axes_named(figure, "edge")
    [(left, right, bottom, top)] = {(*ax.get_xlim(), *ax.get_ylim()) for ax in planes + edges}
    X = np.vstack([run.data.X for run in sheet()["width 2"].values()])
    assert ((left, bottom) < X).all() and ((right, top) > X).all()
    for axis, side in (("yaxis", "x0"), ("xaxis", "y0")):
        outermost = min(getattr(ax.bbox, side) for ax in planes)
        outer = {ax.bbox.bounds for ax in planes if getattr(ax.bbox, side) == outermost}
        ticked = [ax for ax in edges if getattr(ax, axis).get_visible()]
        assert {ax.bbox.bounds for ax in ticked} == outer
        assert all(len(getattr(ax, axis).get_ticklocs()) >= 2 for ax in ticked)


def test_a_sheet_marks_just_the_seeds_that_miss_the_target():
    data = mv.datasets.load("moons", samples=60)
    vary = {"hidden": [[1], [8]]}
    result = mv.sweep(data, vary, seeds=2, epochs=150, frames=2, target=0.93, workers=1)
    missed = sum(found["seeds"] - found["solved"] for found in result)
    figure = result.scene().figure()
    assert 0 < missed < 4 and in_warning(figure) == ["unsolved"] * missed
    assert "must reach 93% in training" in words_of(figure)


def test_notes_are_under_the_cells_and_in_the_alt_text():
    scene = mv.compare(widths(2, 3), limits=(-2, 2, -2, 2))
    X = pets(2).data.all_rows()[0]
    note = f"{(np.abs(X) > 2).any(axis=1).sum()} points lie outside"
    assert note in words_of(scene.figure()) and f"{note}." in scene.alt


@pytest.mark.parametrize("size", [(400, 300), "phone", (1200, 400)])
@pytest.mark.parametrize("kind", ["two", "nine", "key", "boxes", "strip", "sheet"])
def test_long_names_never_overlap(kind, size):
    X, y = blobs(3, 60)
    classes = np.array(
        [f"{name} penguin (Pygoscelis {name})" for name in ("Adelie", "Gentoo", "X")]
    )
    names = ["Length of the upper ridge of the bill (mm)", "Body mass when it was caught (g)"]
    data = mv.Dataset(X * (5, 900) + (44, 4200), classes[y], feature_names=names)
    runs = [
        mv.train(data, hidden=[n], lr=lr, epochs=4, frames=2) for n, lr in ((3, 0.1), (1, 1e-9))
    ]
    count = {"nine": 9, "key": 5}.get(kind, 2)
    named = {f"The network that we tried in week {n}": runs[n % 2] for n in range(count)}
    panels = {"key": "loss", "boxes": "confusion"}.get(kind)
    scene = mv.Scene(sheet() if kind == "sheet" else named, size=size, panels=panels)
    assert_text_is_legible(scene.figure([0, 4] if kind == "strip" else None))
