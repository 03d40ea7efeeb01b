"""The diagram's layout: it fills its panel, and its words fit."""

from functools import cache

import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import assert_text_is_legible, awkward, axes_of, blobs, words_of


@cache
def long_named(hidden):
    X, y = blobs(3)
    classes = np.array([f"{kind} penguin of the far south" for kind in ("Big", "Small", "Odd")])
    names = ["Length of the upper ridge of the bill (mm)", "body_mass_when_it_was_caught_in_grams"]
    return mv.train(mv.Dataset(X, classes[y], feature_names=names), hidden=hidden, epochs=1)


@pytest.mark.parametrize("size", ["400x300", "1200x400", "phone"])
@pytest.mark.parametrize(
    ("hidden", "settings"),
    [
        ((3,), {}),
        ((4,), {"edge_labels": "numbers", "neuron_names": ["The first of the neurons", "B"]}),
        ((3, 2), {"node_maps": True}),
        ((20, 5, 5, 5), {}),
    ],
)
def test_a_diagram_fills_its_panel_and_its_words_fit(size, hidden, settings):
    figure = mv.Scene(long_named(hidden), panels="diagram", size=size, **settings).figure()
    assert_text_is_legible(figure)
    ax = axes_of(figure)["diagram"]
    marks = [*ax.texts, *ax.images, *(line for line in ax.lines if line.get_marker() == "o")]
    drawn = ax.bbox.union([mark.get_window_extent() for mark in marks])
    assert (drawn.size > 0.9 * ax.bbox.size).all()
    assert (drawn.size < ax.bbox.size + 8).all()


def test_with_one_input_every_hidden_neuron_has_a_circle():
    run = awkward("curve")
    ax = axes_of(mv.Scene(run, panels="diagram").figure())["diagram"]
    circles = [line for line in ax.lines if line.get_label().startswith("node-1-")]
    assert len(circles) == run.networks[-1].hidden[0]


def test_bars_and_missing_labels_are_explained():
    crowded = mv.Scene(long_named((9,)), panels="diagram", edge_labels="numbers", size="400x300")
    figure = crowded.figure()
    edges, boxes = axes_of(figure)["diagram"].collections  # There is a box under each label.
    assert "Bars show the biases" in words_of(figure)
    assert f"{len(boxes.get_paths())} of {len(edges.get_paths())} labels fit" in words_of(figure)
